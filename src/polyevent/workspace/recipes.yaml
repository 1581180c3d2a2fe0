# Each recipe's changes to the sample's params.yaml, or with that method, to wei2017.params.yaml.
sample: {}

minion:
  targets: [es, pl, tr, ja]
  method: encoder
  ingest.benchmark: minion
  ingest.corpora: {}
  embed.vectors.default.layer_share: 0.6
  align.dictionaries: {default: [muse, wiktionary]}
  align.search_words: 10000
  index.candidates: 8
  index.dictionary_bonus: 0.15
  index.inflection_bonus: 0.35
  index.attested_bonus: 0.1
  train.encoder: {name: sentence-transformers/LaBSE, layer_share: 0.67, frozen_share: 0.38, learning_rate: 0.00007,
                  epochs: 3, min_updates: 160, ample_threshold: 0.7}

news:
  targets: [zh, hi, es, ar, fr, bn, pt, ru, id, ur, de, ja, vi, tr, ko, fa, it, pl, uk, th, sw, ha, ta, am]
  method: encoder
  ingest.heldout: 0.03
  ingest.drop_unknown: true
  ingest.labelled_languages: [es, tr, pl, ja, vi, bn]
  ingest.corpora:
    en:
      train:
        - {path: data/news/en.jsonl, weight: 2, terms: "Polyevent's fictional news, model-written and model-labelled: Apache-2.0"}
        - {path: minion/en/dev.json, weight: 0.4}
        - {path: minion/en/test.json, weight: 0.4}
        - path: m2e2/m2e2_annotations.zip/m2e2_annotations/text_only_event.json
          covers: [Attack, Demonstrate, Meet, Phone-Write, Arrest-Jail, Die, Transport, Transfer-Money]
          drop_roles: [Police]
          heads_only: true
          exhaustive: false
          weight: 0.6
        - &wikievents
          path: wikievents/dev.jsonl
          map:
            Conflict.Attack.Unspecified: Attack
            Conflict.Attack.DetonateExplode: Attack
            Conflict.Demonstrate.Unspecified: Demonstrate
            Justice.ArrestJailDetain.Unspecified: Arrest-Jail
            Life.Die.Unspecified: Die
            Life.Injure.Unspecified: Injure
          drop: [Contact.Contact.Meet, Contact.RequestCommand.Meet]
          covers: [Attack, Demonstrate, Arrest-Jail, Die, Injure]
          map_roles: {ExplosiveDevice: Instrument, Demonstrator: Entity, Detainee: Person, Jailer: Agent,
                      Killer: Agent, Injurer: Agent}
          heads_only: true
          exhaustive: false
        - {<<: *wikievents, path: wikievents/test.jsonl}
        - &geneva
          path: geneva/val.json
          map: {Arrest: Arrest-Jail, Death: Die, Killing: Die, Commerce_buy: Transfer-Ownership,
                Commerce_sell: Transfer-Ownership, Commerce_pay: Transfer-Money}
          covers: [Arrest-Jail, Die]
          drop_roles: [Assailant, Authorities, Buyer, Cause, Deceased, Goods, Instrument, Killer, Means, Money, Offense,
                       Seller, Suspect, Victim, Weapon]
          exhaustive: false
        - {<<: *geneva, path: geneva/test.json}
    es: {train: {path: minion/es/train.json, weight: 0.1}, dev: minion/es/dev.json, test: minion/es/test.json}
    tr: {train: {path: minion/tr/train.json, weight: 0.1}, dev: minion/tr/dev.json, test: minion/tr/test.json}
    pl: {train: {path: minion/pl/dev.json, weight: 0.3}, test: minion/pl/test.json}
    ja: {train: {path: minion/ja/train.json, weight: 0.1}, dev: minion/ja/dev.json, test: minion/ja/test.json}
    vi: {train: {path: bkee/data.tar.gz/train, format: bkee, weight: 0.1}}
    bn:
      train:
        path: bangla/train.jsonl.gz
        covers: [Demonstrate, Meet, Phone-Write, Arrest-Jail, Injure, Transport, Start-Position, End-Position,
                 Transfer-Money, Transfer-Ownership]
        weight: 0.3
  embed.vectors.default.layer_share: 0.6
  align.dictionaries: {default: [muse, wiktionary, gatitos]}
  align.search_words: 10000
  index.candidates: 4
  index.dictionary_bonus: 0.15
  index.inflection_bonus: 0.35
  index.attested_bonus: 0.1
  index.frequency_bonus: 0.1
  translate.targets_per_document: 3
  translate.glossaries: all
  distil.listed_words: 5000
  train.encoder: {name: sentence-transformers/LaBSE, layer_share: 0.67, frozen_share: 0.38, learning_rate: 0.00007,
                  epochs: 2, target_epochs: 0, translated_share: [0, 0.7], lowercase_share: 0.1, threshold: 0.5}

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
  train.arguments: false
  train.attributes: false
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
  train.arguments: false
  train.attributes: false
  train.liu2019.translated_share: [1, 1]

custom:
  targets: [es]
  method: encoder
  ingest.schema: found
  ingest.reviewed: data/raw/reviewed
  ingest.corpora:
    en: {train: data/raw/en}
    es: {unlabelled: data/raw/es}
  embed.vectors.default.layer_share: 0.6
  align.dictionaries: {default: [muse, wiktionary, gatitos]}
  align.search_words: 10000
  index.candidates: 8
  index.dictionary_bonus: 0.15
  index.inflection_bonus: 0.35
  index.attested_bonus: 0.1
  train.encoder: {name: sentence-transformers/LaBSE, layer_share: 0.67, frozen_share: 0.38, learning_rate: 0.00007,
                  min_updates: 160, ample_threshold: 0.7}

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
