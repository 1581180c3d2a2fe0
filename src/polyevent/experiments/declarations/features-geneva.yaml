title: The four feature sets on GENEVA, whose types have a long tail
set:
  method: wei2017
  source: en
  ingest:
    schema: found
    corpora:
      en: {train: geneva/val.json, test: geneva/test.json}
split: test
seeds: 1
types: true
variants:
  BASE: {set: {maxent.groups: [base]}}
  BASE+LEX: {set: {maxent.groups: [base, lex]}}
  BASE+TRANS: {set: {maxent.groups: [base, trans]}}
  BASE+LEX+TRANS: {set: {maxent.groups: [base, lex, trans]}}
