title: Each event type, beside its training count
set: {method: wei2017}
split: test
seeds: 1
types: true
variants:
  BASE: {set: {maxent.groups: [base]}}
  BASE+LEX: {set: {maxent.groups: [base, lex]}}
  BASE+TRANS: {set: {maxent.groups: [base, trans]}}
  BASE+LEX+TRANS: {set: {maxent.groups: [base, lex, trans]}}
