"""The exported folder's README, in the form of a Hugging Face model card."""

import json

from polyevent.detectors.card import NetworkCard
from polyevent.lexicon.credits import WORDFREQ_LICENCE

NEWS_LICENCE = "Polyevent's fictional news, model-written and model-labelled: Apache-2.0"

README = """\
---
library_name: transformers
pipeline_tag: token-classification
license: other
language: {languages}
tags: [event-detection, polyevent]
---

# Event triggers

This model marks the words that express events. It was exported from the Polyevent model `{name}`.

```python
from transformers import pipeline

tag = pipeline("token-classification", model="PATH/TO/THIS/FOLDER", aggregation_strategy="{strategy}", stride={stride})
tag(["Two soldiers died in the attack."])
```

Keep both options. Without `aggregation_strategy`, each subword gets a label of its own. Without `stride`, the pipeline
cuts a text off after {length} subwords. The model learnt from single sentences.

## Labels

`O`, and `B-` and `I-` before each of these types:

{types}

## What the export loses

It finds other triggers than the Polyevent model does, above all in scripts without spaces, such as Japanese. Score it
on your own labels before you rely on it.

- **The graph layer, and the pooling of subwords into words.** One linear layer on each subword replaces them. It was
  fitted to the full model's outputs on {words:,} words of {text}.
- **The thresholds.** They are folded into one bias for all languages, so scores are not on the full model's scale.
- **Glossaries,** through which Polyevent reads languages that the encoder does not know. {glossaries}
- **Arguments and attributes.** {arguments}
- **Normalising,** of headlines in capitals and other untidy text, and Polyevent's splitting into sentences and words.
- **A second type** on the same words.

## Licences

The weights derive from all of these, so check each one's terms before you use or share them.

{licences}
"""


def readme(card: NetworkCard, name: str, strategy: str, length: int, words: int, has_user_text: bool) -> str:
    described = [*card.role_names, *card.attributes]
    credits = [
        entry.get("terms") or f"{entry.get('name') or entry.get('role')}: no licence on record"
        for entry in card.model_dump()["data"]
    ]
    credits += [NEWS_LICENCE, WORDFREQ_LICENCE]
    credits += ["The text given at export: no licence on record"] * has_user_text
    return README.format(
        languages=json.dumps([card.source, *card.targets]),
        name=name,
        strategy=strategy,
        stride=length // 4,
        length=length,
        types="\n".join(f"- `{kind}`" for kind in card.types),
        words=words,
        text="text given at export, " * has_user_text + "English news and lists of common words",
        glossaries=f"The full model has {len(card.glossaries) or 'none'}.",
        arguments=f"The full model gives {', '.join(f'`{label}`' for label in described) or 'none'}.",
        licences="\n".join(f"- {' '.join(str(credit).split())}" for credit in dict.fromkeys(credits)),
    )
