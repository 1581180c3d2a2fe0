"""Where the stages keep their outputs, relative to the workspace. `dvc.yaml` names the same paths."""

from pathlib import Path

TEXT = Path("data/corpus/text.parquet")  # all training text in every language, without triggers
TRAIN = Path("data/corpus/train.parquet")  # the labelled documents to learn from
HELDOUT = Path("data/corpus/heldout.parquet")  # labelled source documents, for stopping
GOLD = {"dev": Path("data/corpus/dev.parquet"), "test": Path("data/corpus/test.parquet")}
CORPUS_CARD = Path("data/corpus/card.json")  # the event types, and the training data with its terms
GOLD_CARD = Path("data/corpus/gold.json")  # per language, a note on its gold data and the types that are scored
PARSED = Path("data/parsed/tokens.parquet")
VECTORS = Path("data/vectors")
ALIGNMENT = Path("models/alignment")
CANDIDATES = Path("data/candidates")
TRANSLATED = Path("data/translated")
LEXICON = Path("data/lexicon")  # wei2017's tables to look words up in
CREDITS = "credits.json"  # in it: the data behind each table
FEATURES = Path("data/features")  # wei2017's features, and the models that made them
FEATURE_TABLE, FEATURE_SET = "words.parquet", "features.json"  # in it
ACCURATE = Path("models/accurate")
CHOICES = ACCURATE / "choices.parquet"
FAST = Path("models/fast")
MODELS = {"accurate": ACCURATE, "fast": FAST}
PREDICTIONS = Path("data/predictions")
REPORTS = Path("reports")
EXPERIMENTS = REPORTS / "experiments"  # a table of results for each

LINKS = Path(".polyevent/links")  # for each stage, links to the code and the files that it reads
CHECKPOINTS = Path(".polyevent/checkpoints")  # outside the outputs, which DVC deletes before a stage starts
