# Each recipe's changes to the sample's params.yaml, or with that method, to wei2017.params.yaml.
sample: {}

minion:
  targets: [es, pl, tr, ja]
  method: encoder
  ingest.benchmark: minion
  ingest.corpora: {}
  align.dictionaries: {default: [muse, wiktionary]}
  index.candidates: 8
  index.dictionary_bonus: 0.15
  index.inflection_bonus: 0.35
  index.attested_bonus: 0.1
  train.encoder: {name: FacebookAI/xlm-roberta-base, ample_threshold: 0.7}

minion-liu2019:
  targets: [es]
  method: liu2019
  parser: stanza
  ingest.benchmark: minion
  ingest.corpora: {}
  align.dictionaries: {default: [muse, wiktionary]}

ace2005:
  targets: [zh]
  method: liu2019
  parser: stanza
  ingest.schema: ace33
  ingest.corpora:
    en:
      all: {path: data/raw/ace2005/data/English, format: ace, options: {annotator: timex2norm}}
      split:
        train: splits/omnievent/ace2005-en/train.txt
        dev: splits/omnievent/ace2005-en/dev.txt
        test: splits/omnievent/ace2005-en/test.txt
    zh:
      all: {path: data/raw/ace2005/data/Chinese, format: ace, options: {annotator: adj}}
      split: {folds: 10, fold: 1}
  embed.vectors: {default: {from: fasttext}}
  align.dictionaries: {default: [muse-seed]}
  align.test: {default: [muse-test]}
  index.dictionary_bonus: 0
  index.attested_bonus: 0
  train.liu2019.translated_share: [1, 1]

kbp2017:
  targets: [zh]
  method: liu2019
  parser: stanza
  ingest.schema: kbp18
  ingest.drop_unknown: true
  ingest.corpora:
    en:
      all: {path: data/raw/kbp2017/en/rest, format: ere}
      split: {train: 0.9, dev: 0.1}
      test: {path: data/raw/kbp2017/en/test, format: ere}
    zh:
      all: {path: data/raw/kbp2017/zh/rest, format: ere}
      split: {train: 0.9, dev: 0.1}
      test: {path: data/raw/kbp2017/zh/test, format: ere}
  embed.vectors: {default: {from: fasttext}}
  align.dictionaries: {default: [muse-seed]}
  align.test: {default: [muse-test]}
  index.dictionary_bonus: 0
  index.attested_bonus: 0
  train.liu2019.translated_share: [1, 1]

custom:
  targets: [es]
  method: encoder
  ingest.schema: found
  ingest.corpora:
    en: {train: data/raw/en}
    es: {unlabelled: data/raw/es}
  align.dictionaries: {default: [muse, wiktionary, gatitos]}
  index.candidates: 8
  index.dictionary_bonus: 0.15
  index.inflection_bonus: 0.35
  index.attested_bonus: 0.1
  train.encoder: {name: FacebookAI/xlm-roberta-base, ample_threshold: 0.7}

minion-english:
  method: wei2017
  ingest.corpora:
    en:
      all: minion/en/dev.json
      split: {train: 0.8, dev: 0.2}
      test: minion/en/test.json

kbp2015:
  method: wei2017
  ingest.schema: kbp38
  ingest.corpora:
    en:
      all: {path: data/raw/kbp2015/train.tbf, format: tbf, options: {texts: data/raw/kbp2015/train}}
      split: {train: 0.8, dev: 0.2}
      test: {path: data/raw/kbp2015/eval.tbf, format: tbf, options: {texts: data/raw/kbp2015/eval}}
  translate.sentences:
    zh-hans: {from: model, name: Helsinki-NLP/opus-mt-en-zh, prefix: '>>cmn_Hans<<'}
    zh-hant: {from: model, name: Helsinki-NLP/opus-mt-en-zh, prefix: '>>cmn_Hant<<'}
