title: Each language added to BASE
set:
  method: wei2017
  lexicon.languages: [ar, de, es, fi, hi, hu, ja, ko, nl, ru, tr, zh-hans, zh-hant]
split: dev
seeds: 1
variants:
  BASE: {set: {maxent.groups: [base]}}
  BASE+TRANS:
    set: {maxent.groups: [base, trans]}
    grid:
      maxent.languages: [[ar], [de], [es], [fi], [hi], [hu], [ja], [ko], [nl], [ru], [tr], [zh-hans], [zh-hant]]
