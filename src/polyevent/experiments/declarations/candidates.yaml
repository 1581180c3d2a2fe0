title: Candidates and the selector, zero-shot
set: {method: liu2019, ingest.target_labels: 0}
x_label: candidates (J)
measures: [pud]
variants:
  projected vectors: {set: {train.liu2019.translated_share: [0, 0]}, paper: 22.6}
  ours:
    set: {train.selector: context}
    grid: {index.candidates: [1, 2, 3, 4, 5]}
    paper: {1: 25.4, 2: 26.2, 3: 27.0, 4: 26.7, 5: 26.5}
  selector as printed: {set: {train.selector: printed, index.candidates: 3}, baseline: "ours: 3"}
  no selector: {set: {train.selector: prior, index.candidates: 3}, baseline: "ours: 3"}
