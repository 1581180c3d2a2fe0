stages:
  # Checks params.yaml, and links each stage's code and input files into .polyevent/links, so that DVC can watch them.
  link:
    cmd: polyevent stage link
    params:
      - params.yaml:
    outs:
      - .polyevent/links: {cache: false}
      # With one persisted output, DVC never restores this stage, which would bring the links back as copies.
      - reports/experiments/README.txt: {cache: false, persist: true}

  ingest:
    cmd: polyevent stage ingest
    params: [source, ingest]
    deps: [.polyevent/links/ingest,
           .polyevent/links/folders/1, .polyevent/links/folders/2, .polyevent/links/folders/3,
           .polyevent/links/folders/4, .polyevent/links/folders/5, .polyevent/links/folders/6,
           .polyevent/links/folders/7, .polyevent/links/folders/8, .polyevent/links/folders/9,
           .polyevent/links/folders/10, .polyevent/links/folders/11, .polyevent/links/folders/12]
    outs: [data/corpus, reports/gates/ingest.json]

  parse:
    cmd: polyevent stage parse
    params: [source, parser]
    deps: [.polyevent/links/parse, data/corpus/text.parquet]
    outs: [data/parsed, reports/gates/parse.json]

  lexicon:
    cmd: polyevent stage lexicon
    params: [source, lexicon]
    deps: [.polyevent/links/lexicon]
    outs: [data/lexicon, reports/gates/lexicon.json]

  features:
    cmd: polyevent stage features
    params: [source, lexicon, features]
    deps: [.polyevent/links/features, data/corpus/train.parquet, data/corpus/heldout.parquet, data/parsed, data/lexicon]
    outs: [data/features, reports/gates/features.json]

  train:
    cmd: polyevent stage train
    params: [source, method, parser, seed, maxent]
    deps:
      - .polyevent/links/train
      - data/corpus/card.json
      - data/corpus/train.parquet
      - data/corpus/heldout.parquet
      - data/lexicon
      - data/features
    outs: [models/accurate, reports/thresholds.json, reports/gates/train.json]

  score:
    cmd: polyevent stage score
    params: [source, score]
    deps: [.polyevent/links/score, data/corpus, models/accurate]
    outs: [data/predictions, reports/summary.json, reports/types.json, reports/gates/score.json]
    metrics: [reports/scores.json]

  report:
    cmd: polyevent stage report
    params: [source]
    deps:
      - .polyevent/links/report
      - data/corpus
      - data/predictions
      - models/accurate
      - reports/scores.json
      - reports/summary.json
      - reports/thresholds.json
      - reports/gates
      - reports/experiments
    outs: [reports/index.html, reports/figures]

plots:
  - thresholds:
      x: threshold
      y: {reports/thresholds.json: [precision, recall, f1]}
      title: Held-out scores at each threshold
  - types: {template: bar_horizontal, x: f1, y: {reports/types.json: type}, title: F1 by type}
