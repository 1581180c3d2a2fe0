title: Co-training in both directions, with all the target's labels
set: {method: liu2019, ingest.target_labels: all}
types: true
variants:
  $source to $target, monolingual:
    set: {targets: [$target], train.lambda: 0}
    baseline: $source to $target, monolingual
  $source to $target, projected vectors:
    set: {targets: [$target], train.liu2019.translated_share: [0, 0]}
    baseline: $source to $target, monolingual
  $source to $target, co-training:
    set: {targets: [$target]}
    baseline: $source to $target, monolingual
    note: The paper gains 3.8 over monolingual training from English to Chinese, and 1.6 over projected vectors
  $target to $source, monolingual:
    set: {source: $target, targets: [$source], train.lambda: 0}
    baseline: $target to $source, monolingual
  $target to $source, projected vectors:
    set: {source: $target, targets: [$source], train.liu2019.translated_share: [0, 0]}
    baseline: $target to $source, monolingual
  $target to $source, co-training:
    set: {source: $target, targets: [$source]}
    baseline: $target to $source, monolingual
    note: The paper gains 2.1 over monolingual training from Chinese to English
