title: The size of the seed dictionary, zero-shot
# Only the seed pairs may join the two languages: not the whole dictionary's bonus, nor a pull to an encoder's own space.
set:
  {method: liu2019, ingest.target_labels: 0, index.dictionary_bonus: 0, index.inflection_bonus: 0, align.identity_pull: 0}
baseline: "seed pairs: 5000"
x_label: seed pairs
measures: [alignment]
variants:
  seed pairs: {grid: {align.seed_pairs: [100, 300, 1000, 5000]}}
