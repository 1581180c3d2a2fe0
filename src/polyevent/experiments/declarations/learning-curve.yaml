title: F1 by the number of labelled target documents
set: {method: liu2019}
baseline: projected vectors
x_label: labelled target documents
variants:
  projected vectors:
    set: {train.liu2019.translated_share: [0, 0]}
    grid: {ingest.target_labels: [0, 10, 30, 50]}
    paper: {0: 22.6}
  monolingual CNN:
    set: {train.lambda: 0, train.detector: cnn}
    grid: {ingest.target_labels: [10, 30, 50]}
    baseline: ours
  monolingual CNN+RNN:
    set: {train.lambda: 0, train.detector: cnn-rnn}
    grid: {ingest.target_labels: [10, 30, 50]}
    baseline: ours
  ours:
    grid: {ingest.target_labels: [0, 10, 30, 50]}
    paper: {0: 27.0}
