title: Detectors, zero-shot
set: {method: liu2019, ingest.target_labels: 0}
baseline: GCN
variants:
  MLP: {set: {train.detector: mlp}, paper: 18.1}
  CNN: {set: {train.detector: cnn}, paper: 21.7}
  CNN+RNN: {set: {train.detector: cnn-rnn}, paper: 22.3}
  self-attention: {set: {train.detector: self-attention}, paper: 24.0}
  GCN: {set: {train.detector: gcn}, paper: 27.0}
  GCN+self-attention: {set: {train.detector: gcn-self-attention}, paper: 26.8}
  GCN without trees: {set: {train.detector: gcn, parser: none}}
