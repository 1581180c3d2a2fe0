"""Training small Stanza models from treebanks, with Stanza's own trainers."""

import contextlib
import io
import logging
import math
import random
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from stanza.models import lemmatizer, mwt_expander, parser, tagger, tokenizer

from polyevent.compute.devices import choose_device
from polyevent.errors import PolyeventError
from polyevent.io.files import atomic_output
from polyevent.parsing import training_data as data
from polyevent.parsing.folders import EMBEDDINGS, PROCESSORS
from polyevent.parsing.stanza_parser import silence_stanza
from polyevent.parsing.treebank import Tree, read_treebank
from polyevent.text.script import unspaced

log = logging.getLogger(__name__)

DEV_SIZE = 200  # items held out to choose a checkpoint: a twentieth of the data, at most this many
CHECKS = 5  # times that a model is scored on them
MODEL = "model.pt"


def train_parser(
    treebanks: Sequence[Path], lang: str, folder: Path, seed: int = 0, effort: float = 1.0, device: str | None = None
) -> None:
    """Write `folder/lang`, atomically. `effort` scales the number of training steps."""
    target = (folder / lang).absolute()
    _check_replaceable(target)
    trees = data.to_model_script([tree for path in treebanks for tree in read_treebank(path, lang)], lang)
    random.Random(seed).shuffle(trees)
    log.info(f"{lang}: {len(trees):,} sentences, {sum(len(tree.words) for tree in trees):,} words")
    silence_stanza()
    with atomic_output(target) as models, tempfile.TemporaryDirectory() as scratch:
        # Stanza stores its arguments in each model, so relative names keep the user's paths out of them.
        with contextlib.chdir(scratch):
            _ParserTraining(lang, seed, effort, trees, str(choose_device(device))).train()
        for trained in Path(scratch).glob(f"*/{MODEL}"):
            (models / trained.parent.name).mkdir(parents=True)
            shutil.copyfile(trained, models / trained.parent.name / MODEL)


def _check_replaceable(target: Path) -> None:
    if target.is_file():
        raise PolyeventError(f"{target}: is a file, where the models' folder would go. Choose another -o.")
    for path in sorted(target.glob("[!.]*")):
        if path.name not in (*PROCESSORS, *EMBEDDINGS):
            raise PolyeventError(f"{target}: holds {path.name}, which training would delete. Choose another -o.")


def _split(items: list[Tree]) -> tuple[list[Tree], list[Tree]]:
    """With too few items to hold any out, the training items also choose the checkpoint."""
    held = min(DEV_SIZE, len(items) // 20)
    return (items[held:], items[:held]) if held >= 10 else (items, items)


@dataclass(frozen=True)
class _ParserTraining:
    lang: str
    seed: int
    effort: float
    trees: list[Tree]
    device: str

    def train(self) -> None:
        train, dev = _split(self.trees)
        multiwords = data.multiword_types(self.trees)
        self._tokenizer(train, dev, multiwords)
        if multiwords:
            self._expander(multiwords)
        if lemmas := data.lemma_types(self.trees):
            self._lemmatizer(lemmas)
        files = self._conllu(train, dev)
        self._tagger(files)
        self._parser(files)

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    def _interval(self, steps: int) -> int:
        return self._scaled(steps // CHECKS)

    def _conllu(self, train: list[Tree], dev: list[Tree]) -> str:
        data.write_conllu(train, Path("train.conllu"))
        data.write_conllu(dev, Path("dev.conllu"))
        return "--train_file train.conllu --eval_file dev.conllu"

    def _fit(self, processor: str, trainer: ModuleType, options: str) -> None:
        log.info(f"{self.lang}: training {processor}")
        started = time.monotonic()
        common = f"--shorthand {self.lang}_polyevent --seed {self.seed} --save_dir {processor} --save_name {MODEL}"
        with contextlib.redirect_stdout(io.StringIO()):
            trainer.main(f"{common} --device {self.device} {options}".split())
        if not Path(processor, MODEL).is_file():  # Stanza only logs a failure to save
            raise PolyeventError(f"{Path.cwd()}: Stanza saved no {processor} model. Check that the disk has room.")
        log.info(f"{self.lang}: trained {processor} in {time.monotonic() - started:.0f} s")

    def _tokenizer(self, train: list[Tree], dev: list[Tree], multiwords: list[Tree]) -> None:
        lengths = data.write_characters(train, Path("train.txt"), Path("train.labels"))
        # Stanza leaves longer sentences out, and fails if that empties the first paragraph.
        longest = max(60 if unspaced(self.lang) else 100, min(lengths[: data.PARAGRAPH]))
        used = sum(length <= longest for length in lengths)
        share = f"{used:,} of {len(train):,} sentences"
        log.info(f"{self.lang}: the tokenizer learns from {share}: those of at most {longest} characters")
        data.write_characters(dev, Path("dev.txt"), Path("dev.labels"))
        data.write_expansions(multiwords, Path("mwt.json"))
        lexicon = unspaced(self.lang) and data.write_lexicon(train, Path("lexicon.txt"))
        interval = self._interval(1000 if unspaced(self.lang) else 600)
        self._fit(
            "tokenize",
            tokenizer,
            f"""--lang {self.lang} --txt_file train.txt --label_file train.labels --mwt_json_file mwt.json
            --dev_txt_file dev.txt --dev_label_file dev.labels --steps {interval * CHECKS} --eval_steps {interval}
            --batch_size {min(32, used)} --max_seqlen {longest} --lr0 0.008
            --no-hierarchical --conv_res 3 --dropout 0.1 --unit_dropout 0.03 --feat_unit_dropout 0.1
            {"--use_dictionary --external_dict lexicon.txt" if lexicon else ""}""",
        )

    def _expander(self, multiwords: list[Tree]) -> None:
        files = self._conllu(multiwords, multiwords[-DEV_SIZE:])
        self._fit(
            "mwt",
            mwt_expander,
            f"""--lang {self.lang} {files} --gold_file dev.conllu --num_epoch {self._scaled(12)} --batch_size 32
            --hidden_dim 64 --emb_dim 32 --lr 0.005 --dropout 0.1 --emb_dropout 0.1 --max_dec_len 30""",
        )

    def _lemmatizer(self, lemmas: list[Tree]) -> None:
        inflected = sum(tree.words[0].form != tree.words[0].lemma for tree in lemmas) > len(lemmas) / 20
        files = self._conllu(lemmas, lemmas[-DEV_SIZE:])
        # The dictionary knows every word at hand, so only the network alone can be scored; the parser uses both.
        self._fit(
            "lemma",
            lemmatizer,
            f"""{files} --num_epoch {self._scaled(2)} --hidden_dim 96 --emb_dim 32 --pos_dim 32 --lr 0.005 --no_dict
            --batch_size 64 --dropout 0.1 --emb_dropout 0.1 --pos_dropout 0.1 {"" if inflected else "--dict_only"}""",
        )

    def _tagger(self, files: str) -> None:
        interval = self._interval(600)
        self._fit(
            "pos",
            tagger,
            f"""--lang {self.lang} {files} --max_steps {interval * CHECKS} --eval_interval {interval}
            --fix_eval_interval --max_steps_before_stop {interval * CHECKS + 1} --batch_size 32 --lr 0.006
            --no_pretrain --share_hid --num_layers 1 --hidden_dim 96 --deep_biaff_hidden_dim 64 --word_emb_dim 48
            --char_emb_dim 32 --char_hidden_dim 48 --char_bidirectional --transformed_dim 64
            --word_cutoff 3 --dropout 0.15 --word_dropout 0.05""",
        )

    def _parser(self, files: str) -> None:
        interval = self._interval(1300)
        self._fit(
            "depparse",
            parser,
            f"""--lang {self.lang} {files} --max_steps {interval * CHECKS} --eval_interval {interval} --no_checkpoint
            --max_steps_before_stop {interval * CHECKS + 1} --batch_size 700 --optim adam --lr 0.004 --beta2 0.95
            --no_plateau --second_optim_start_step {interval * (CHECKS - 1)} --second_lr 0.001 --second_warmup_steps 0
            --no_pretrain --no_char --no_xpos --no_ufeats --num_layers 2 --hidden_dim 100 --deep_biaff_hidden_dim 64
            --word_emb_dim 32 --tag_emb_dim 32 --word_cutoff 5 --dropout 0.15 --word_dropout 0.05""",
        )
