# `persist` keeps DVC from emptying a folder before its stage runs. The stage replaces it, unless a file of yours is in it.
stages:
  # Checks params.yaml, and hashes each stage's code and the files that params.yaml names for it.
  fingerprint:
    cmd: polyevent stage fingerprint
    always_changed: true
    outs:
      - .polyevent/fingerprints: {cache: false, persist: true}

  ingest:
    cmd: polyevent stage ingest
    params: [source, ingest]
    deps:
      - .polyevent/fingerprints/ingest.json
    outs:
      - data/corpus: {persist: true}
      - reports/gates/ingest.json

  parse:
    cmd: polyevent stage parse
    params: [source, parser]
    deps:
      - .polyevent/fingerprints/parse.json
      - data/corpus/text.parquet
    outs:
      - data/parsed/tokens.parquet
      - reports/gates/parse.json

  lexicon:
    cmd: polyevent stage lexicon
    params: [source, lexicon]
    deps:
      - .polyevent/fingerprints/lexicon.json
    outs:
      - data/lexicon: {persist: true}
      - reports/gates/lexicon.json

  features:
    cmd: polyevent stage features
    params: [source, lexicon, features]
    deps:
      - .polyevent/fingerprints/features.json
      - data/corpus/train.parquet
      - data/corpus/heldout.parquet
      - data/parsed/tokens.parquet
      - data/lexicon
    outs:
      - data/features: {persist: true}
      - reports/gates/features.json

  train:
    cmd: polyevent stage train
    params: [source, method, parser, seed]
    deps:
      - .polyevent/fingerprints/train.json
      - data/corpus/card.json
      - data/corpus/train.parquet
      - data/corpus/heldout.parquet
      - data/lexicon
      - data/features
    outs:
      - models/trained/accurate.zip
      - reports/thresholds.json
      - reports/gates/train.json

  # Writes the thresholds into the model's card, so that changing one retrains nothing.
  package:
    cmd: polyevent stage package
    params: [maxent]
    deps:
      - .polyevent/fingerprints/package.json
      - models/trained/accurate.zip
    outs:
      - models/accurate: {persist: true}

  score:
    cmd: polyevent stage score
    params: [source, score]
    deps:
      - .polyevent/fingerprints/score.json
      - data/corpus
      - models/accurate
    outs:
      - data/predictions: {persist: true}
      - reports/summary.json
      - reports/types.json
      - reports/gates/score.json
    metrics: [reports/scores.json]

  report:
    cmd: polyevent stage report
    params: [source]
    deps:
      - .polyevent/fingerprints/report.json
      - data/corpus
      - data/predictions
      - models/accurate
      - reports/scores.json
      - reports/summary.json
      - reports/gates
      - reports/thresholds.json
    outs:
      - reports/figures: {persist: true}
      - reports/index.html

plots:
  - thresholds:
      x: threshold
      y: {reports/thresholds.json: [precision, recall, f1]}
      title: Held-out scores at each threshold
  - types: {template: bar_horizontal, x: f1, y: {reports/types.json: type}, title: F1 by type}
