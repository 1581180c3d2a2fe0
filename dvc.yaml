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
    params: [source, targets, ingest]
    deps:
      - .polyevent/fingerprints/ingest.json
    outs:
      - data/corpus: {persist: true}
      - reports/gates/ingest.json

  parse:
    cmd: polyevent stage parse
    params: [source, targets, parser]
    deps:
      - .polyevent/fingerprints/parse.json
      - data/corpus/text.parquet
    outs:
      - data/parsed/tokens.parquet
      - reports/gates/parse.json

  # Labels sentences of the unlabelled source text, if labels are few.
  expand:
    cmd: polyevent stage expand
    params: [source, targets]
    deps:
      - .polyevent/fingerprints/expand.json
      - data/corpus/card.json
      - data/corpus/text.parquet
      - data/corpus/train.parquet
      - data/corpus/heldout.parquet
      - data/parsed/tokens.parquet
    outs:
      - data/model_labelled.parquet
      - reports/expansion.json

  embed:
    cmd: polyevent stage embed
    params: [source, targets, embed, align.dictionaries]
    deps:
      - .polyevent/fingerprints/embed.json
      - data/parsed/tokens.parquet
    outs:
      - data/vectors: {persist: true}
      - reports/gates/embed.json

  align:
    cmd: polyevent stage align
    params: [source, targets, align]
    deps:
      - .polyevent/fingerprints/align.json
      - data/vectors
    outs:
      - models/alignment: {persist: true}
      - reports/gates/align.json
    metrics: [reports/alignment.json]

  index:
    cmd: polyevent stage index
    params: [source, targets, align.dictionaries, index]
    deps:
      - .polyevent/fingerprints/index.json
      - data/vectors
      - models/alignment
    outs:
      - data/candidates: {persist: true}
      - reports/gates/index.json

  translate:
    cmd: polyevent stage translate
    params: [source, targets]
    deps:
      - .polyevent/fingerprints/translate.json
      - data/corpus/card.json
      - data/corpus/train.parquet
      - data/parsed/tokens.parquet
      - data/model_labelled.parquet
      - data/vectors
      - models/alignment
      - data/candidates
    outs:
      - data/translated: {persist: true}
      - data/glossaries: {persist: true}
      - reports/gates/translate.json

  train:
    cmd: polyevent stage train
    params: [source, targets, method, parser, seed]
    deps:
      - .polyevent/fingerprints/train.json
      - data/corpus/card.json
      - data/corpus/text.parquet
      - data/corpus/train.parquet
      - data/corpus/heldout.parquet
      - data/parsed/tokens.parquet
      - data/model_labelled.parquet
      - data/vectors
      - models/alignment
      - data/translated
    outs:
      - models/trained/accurate.zip
      - data/choices.parquet
      - reports/training.json
      - reports/gates/train.json

  # Writes the thresholds into the model's card, so that changing one retrains nothing.
  package:
    cmd: polyevent stage package
    params: [train]
    deps:
      - .polyevent/fingerprints/package.json
      - data/glossaries
      - models/trained/accurate.zip
    outs:
      - models/accurate: {persist: true}

  distil:
    cmd: polyevent stage distil
    params: [source, targets, seed]
    deps:
      - .polyevent/fingerprints/distil.json
      - data/corpus/card.json
      - data/corpus/text.parquet
      - data/corpus/train.parquet
      - data/corpus/heldout.parquet
      - data/parsed/tokens.parquet
      - data/model_labelled.parquet
      - data/vectors
      - data/translated
      - data/choices.parquet
      - models/trained/accurate.zip
    outs:
      - models/trained/fast.zip
      - reports/distil.json
      - reports/gates/distil.json

  package_fast:
    cmd: polyevent stage package_fast
    deps:
      - .polyevent/fingerprints/package_fast.json
      - data/glossaries
      - models/trained/fast.zip
    outs:
      - models/fast: {persist: true}

  score:
    cmd: polyevent stage score
    params: [source, targets, score]
    deps:
      - .polyevent/fingerprints/score.json
      - data/corpus
      - models/accurate
      - models/fast
    outs:
      - data/predictions: {persist: true}
      - reports/summary.json
      - reports/types.json
      - reports/gates/score.json
    metrics: [reports/scores.json]

  report:
    cmd: polyevent stage report
    params: [source, targets, parser, align.dictionaries]
    deps:
      - .polyevent/fingerprints/report.json
      - data/corpus
      - data/predictions
      - models/accurate
      - reports/scores.json
      - reports/summary.json
      - reports/gates
      - reports/alignment.json
      - reports/training.json
      - reports/distil.json
      - data/parsed/tokens.parquet
      - data/translated
      - data/choices.parquet
    outs:
      - reports/figures: {persist: true}
      - reports/index.html

plots:
  - loss: {x: epoch, y: {reports/training.json: loss}, title: Training loss}
  - heldout: {x: epoch, y: {reports/training.json: heldout_f1}, title: Held-out source F1}
  - types: {template: bar_horizontal, x: f1, y: {reports/types.json: type}, title: F1 by type}
