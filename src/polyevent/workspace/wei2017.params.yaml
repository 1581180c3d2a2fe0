# docs/wei2017.md in Polyevent's repository explains this method's keys, and docs/params.md the others.
source: en
method: wei2017
parser: stanza # or given, none, a folder of Stanza models
seed: 13

ingest:
  schema: minion16
  heldout: 0.1
  corpora:
    en: {all: data/sample/en.train.jsonl, split: {train: 0.8, dev: 0.2}}

lexicon:
  resources: [nomlex, brown, wordnet]
  languages: [zh-hans, zh-hant, ja, ko]
  dictionaries: {default: [muse, wiktionary]}
  encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2

translate:
  sentences: {} # a language that is not named here uses each word's most likely translation

features:
  entities: dslim/bert-base-NER

maxent:
  groups: [base, lex, trans]
  languages: all # or some of lexicon.languages

score:
  split: dev # or test, to report
