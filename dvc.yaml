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
    params: [source, targets, ingest]
    deps: [.polyevent/links/ingest,
           .polyevent/links/folders/1, .polyevent/links/folders/2, .polyevent/links/folders/3,
           .polyevent/links/folders/4, .polyevent/links/folders/5, .polyevent/links/folders/6,
           .polyevent/links/folders/7, .polyevent/links/folders/8, .polyevent/links/folders/9,
           .polyevent/links/folders/10, .polyevent/links/folders/11, .polyevent/links/folders/12]
    outs: [data/corpus, reports/gates/ingest.json]

  parse:
    cmd: polyevent stage parse
    params: [source, targets, parser]
    deps: [.polyevent/links/parse, data/corpus/text.parquet]
    outs: [data/parsed, reports/gates/parse.json]

  embed:
    cmd: polyevent stage embed
    params: [source, targets, embed, align.dictionaries]
    deps: [.polyevent/links/embed, data/parsed]
    outs: [data/vectors, reports/gates/embed.json]

  align:
    cmd: polyevent stage align
    params: [source, targets, align]
    deps: [.polyevent/links/align, data/vectors]
    outs: [models/alignment, reports/gates/align.json]
    metrics: [reports/alignment.json]

  index:
    cmd: polyevent stage index
    params: [source, targets, align.dictionaries, index]
    deps: [.polyevent/links/index, data/vectors, models/alignment]
    outs: [data/candidates, reports/gates/index.json]

  translate:
    cmd: polyevent stage translate
    params: [source, targets]
    deps: [.polyevent/links/translate, data/corpus/train.parquet, data/parsed, data/candidates]
    outs: [data/translated, reports/gates/translate.json]

  train:
    cmd: polyevent stage train
    params: [source, targets, method, parser, seed, train]
    deps:
      - .polyevent/links/train
      - data/corpus/card.json
      - data/corpus/train.parquet
      - data/corpus/heldout.parquet
      - data/parsed
      - data/vectors
      - models/alignment
      - data/translated
    outs: [models/accurate, reports/training.json, reports/gates/train.json]

  distil:
    cmd: polyevent stage distil
    params: [source, targets, seed]
    deps: [.polyevent/links/distil, data/corpus/text.parquet, data/corpus/train.parquet, data/corpus/heldout.parquet,
           data/parsed, data/vectors, data/translated, models/accurate]
    outs: [models/fast, reports/distil.json, reports/gates/distil.json]

  score:
    cmd: polyevent stage score
    params: [source, targets, score]
    deps: [.polyevent/links/score, data/corpus, models/accurate, models/fast]
    outs: [data/predictions, reports/summary.json, reports/types.json, reports/gates/score.json]
    metrics: [reports/scores.json]

  report:
    cmd: polyevent stage report
    params: [source, targets, parser, align.dictionaries]
    deps: [.polyevent/links/report, data/corpus, data/parsed, data/translated, data/predictions, models/accurate,
           reports/scores.json, reports/summary.json, reports/training.json, reports/distil.json,
           reports/alignment.json, reports/gates, reports/experiments]
    outs: [reports/index.html, reports/figures]

plots:
  - loss: {x: epoch, y: {reports/training.json: loss}, title: Training loss}
  - heldout: {x: epoch, y: {reports/training.json: heldout_f1}, title: Held-out source F1}
  - types: {template: bar_horizontal, x: f1, y: {reports/types.json: type}, title: F1 by type}
