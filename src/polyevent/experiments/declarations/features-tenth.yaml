title: The four feature sets, with a tenth of the labels
set: {method: wei2017, maxent.label_share: 0.1}
split: test
seeds: 3 # each draws another tenth
variants:
  BASE: {set: {maxent.groups: [base]}}
  BASE+LEX: {set: {maxent.groups: [base, lex]}}
  BASE+TRANS: {set: {maxent.groups: [base, trans]}}
  BASE+LEX+TRANS: {set: {maxent.groups: [base, lex, trans]}}
