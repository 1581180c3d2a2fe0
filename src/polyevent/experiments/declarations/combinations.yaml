title: Languages added to BASE in the order of their own scores
set:
  method: wei2017
  lexicon.languages: [ar, de, es, fi, hi, hu, ja, ko, nl, ru, tr, zh-hans, zh-hant]
split: dev
seeds: 1
x_label: languages
variants:
  BASE: {set: {maxent.groups: [base]}}
  BASE+TRANS:
    set: {maxent.groups: [base, trans]}
    cumulative: {key: maxent.languages, order: languages}
