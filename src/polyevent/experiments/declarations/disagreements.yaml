title: Where lexicons and translations disagree
set: {method: wei2017}
split: test
seeds: 1
variants:
  BASE+LEX: {set: {maxent.groups: [base, lex]}}
  BASE+TRANS: {set: {maxent.groups: [base, trans]}}
cases: {between: [BASE+LEX, BASE+TRANS], sample: 20}
