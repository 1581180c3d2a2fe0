title: The four feature sets
set: {method: wei2017}
split: test
seeds: 1
variants:
  BASE: {set: {maxent.groups: [base]}, paper: 34.4}
  BASE+LEX: {set: {maxent.groups: [base, lex]}, paper: 52.0}
  BASE+TRANS: {set: {maxent.groups: [base, trans]}, paper: 51.8}
  BASE+LEX+TRANS: {set: {maxent.groups: [base, lex, trans]}, paper: 55.0}
