"""Where the stages keep their outputs, relative to the workspace. `dvc.yaml` names the same paths."""

from pathlib import Path

TEXT = Path("data/corpus/text.parquet")  # all training text in every language, without triggers
TRAIN = Path("data/corpus/train.parquet")  # the labelled documents to learn from
HELDOUT = Path("data/corpus/heldout.parquet")  # labelled source documents, for early stopping
GOLD = {"dev": Path("data/corpus/dev.parquet"), "test": Path("data/corpus/test.parquet")}
CORPUS_CARD = Path("data/corpus/card.json")  # the event types, and the training data with its licences
GOLD_CARD = Path("data/corpus/gold.json")  # per language, a note on its gold data and the types that are scored
PARSED = Path("data/parsed/tokens.parquet")
MODEL_LABELLED = Path("data/model_labelled.parquet")  # source sentences, where labels are few
VECTORS = Path("data/vectors")
ALIGNMENT = Path("models/alignment")
ALIGNMENT_CARD = ALIGNMENT / "card.json"  # the dictionaries used, and each target's trust
CANDIDATES = Path("data/candidates")
TRANSLATED = Path("data/translated")
GLOSSARIES = Path("data/glossaries")
GLOSSARY_CARD = GLOSSARIES / "card.json"  # entries for a model's card
LEXICON = Path("data/lexicon")  # wei2017's tables to look words up in
CREDITS = "credits.json"  # in it: the data behind each table
FEATURES = Path("data/features")  # wei2017's features, and the models that made them
FEATURE_TABLE, FEATURE_SET = "words.parquet", "features.json"  # in it
ACCURATE = Path("models/accurate")
FAST = Path("models/fast")
MODELS = {"accurate": ACCURATE, "fast": FAST}
TRAINED = {name: Path(f"models/trained/{name}.zip") for name in MODELS}  # before their thresholds are set
CHOICES = Path("data/choices.parquet")  # the selector's; it spells out the training text
PREDICTIONS = Path("data/predictions")
REPORTS = Path("reports")
EXPANSION = REPORTS / "expansion.json"  # each scarce type's trigger words in the model-labelled sentences
EXPERIMENTS = REPORTS / "experiments"  # a table of results for each

FINGERPRINTS = Path(".polyevent/fingerprints")
HASHES = Path(".polyevent/hashes.json")  # of the input files, with their sizes and times
CHECKPOINTS = Path(".polyevent/checkpoints")  # outside the outputs, which DVC deletes before a stage starts
TEACHER = Path(".polyevent/teacher")  # the trained model, unpacked while it teaches the fast one


def fingerprint_path(stage: str) -> Path:
    return FINGERPRINTS / f"{stage}.json"
