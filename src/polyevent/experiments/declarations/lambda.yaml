title: The weight of translated text, beside some labelled target documents
set: {method: liu2019, ingest.target_labels: 50}
x_label: λ
variants:
  lambda: {grid: {train.lambda: [0, 0.1, 0.3, 0.7, 2]}}
