title: Other kinds of transfer, with some labelled target documents
set: {method: liu2019, ingest.target_labels: 64}
baseline: ours
variants:
  projected vectors with features:
    set: {train.detector: features, train.liu2019.translated_share: [0, 0]}
    paper: 39.6
  machine-translated:
    set: {translate.sentences.$target: {from: apertium}, train.liu2019.translated_share: [1, 1]}
    paper: 43.7
    note: The paper's figure is its best, from a translator trained on 400,000 sentence pairs
  ours: {paper: 45.4}
