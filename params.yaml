# docs/params.md in Polyevent's repository explains every key.
source: en
targets: [zh, es]
method: encoder # or liu2019
parser: none # or stanza, given, a folder of Stanza models; or one for each language
seed: 13
device: null # cpu, cuda or cuda:1; null uses a GPU when there is one

ingest:
  schema: minion16
  target_labels: 0 # labelled documents of each target to learn from: 0, a number, or all
  heldout: 0.1
  benchmark: null
  corpora:
    en: {train: data/sample/en.train.jsonl}
    zh: {unlabelled: data/sample/zh.unlabelled.jsonl, dev: data/sample/zh.dev.jsonl}
    es: {unlabelled: data/sample/es.unlabelled.jsonl, dev: data/sample/es.dev.jsonl}

embed:
  vectors:
    default: {from: encoder, name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2}
  frequent_words: 10000
  max_words: 200000

align:
  dictionaries:
    en-zh: [data/sample/en-zh.tsv]
    en-es: [data/sample/en-es.tsv]
  test: null # null holds out a tenth of the dictionary's words
  neighbours: 10

index:
  candidates: 3
  dictionary_bonus: 0.3
  attested_bonus: 0.05

train:
  lambda: 0.7
  selector: context
  encoder:
    name: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    batch_words: 128
    learning_rate: 0.0001
    negatives: 1.0
  liu2019:
    epochs: 8

distil:
  words: 500000 # of each language's unlabelled text, at most
  epochs: 6

score:
  split: dev # or test, to report
