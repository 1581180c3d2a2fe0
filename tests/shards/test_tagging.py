"""The tagging job, in this process and on this disk."""

import gzip
import json
import shutil
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from polyevent import PolyeventError, corpora
from polyevent.detectors import loading
from polyevent.shards import on_worker, versions
from polyevent.shards.folder import Folder
from polyevent.shards.tagging import tag_corpus
from polyevent.shards.workers import Workers

SIZE = 2000


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def job(fast, news, out):
    def run(task=None, **changes):
        arguments = {"model": fast, "source": news.folder, "output": out, "shard_bytes": SIZE} | changes
        return tag_corpus(**arguments, workers=Workers(task=task))

    return run


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def rejects(folder):
    return [json.loads(line) for line in (folder / "_rejects.jsonl").read_text(encoding="utf-8").splitlines()]


def test_the_folder_reads_as_one_table_and_as_plain_tag_would_write_it(job, news, out, fast, cli, monkeypatch):
    loads, load = [], loading._load_folder
    monkeypatch.setattr(on_worker, "_loaded", {})
    monkeypatch.setattr(loading, "_load_folder", lambda *arguments: loads.append(1) or load(*arguments))
    summary = job()
    assert (summary.files_read, len(loads)) == (2, 1)
    assert summary.shards_tagged == summary.shards == len(list(out.glob("part-*"))) > 10
    assert news.rows(out) == news.expected()
    frame = pd.read_parquet(out)
    assert set(zip(frame.polyevent_source, frame.id.str[:2], strict=True)) == {("01.jsonl", "01"), ("02.jsonl", "02")}
    assert cli("tag", "--model", fast, news.folder, "-o", out.with_name("plain.jsonl"))[0] == 0
    documents = list(corpora.read(out))
    assert all(document.fields.pop("polyevent_source") for document in documents)
    assert documents == list(corpora.read(out.with_name("plain.jsonl")))


def test_a_daily_run_opens_only_the_days_file(job, news, out, monkeypatch):
    first = job()
    news.add("03")
    opened, open_path = [], type(out).open
    monkeypatch.setattr(type(out), "open", lambda path, *a, **k: opened.append(path) or open_path(path, *a, **k))
    second = job()
    assert {path.name for path in opened if path.parent == news.folder} == {"03.jsonl"}
    assert second.shards_tagged == second.shards - first.shards > 0
    assert news.rows(out) == news.expected()
    assert (job().files_read, job().shards_tagged) == (0, 0)


def test_edits_and_removals_redo_little_and_leave_what_a_first_run_would(job, news, out):
    job()
    lines = (path := news.folder / "01.jsonl").read_text().splitlines(keepends=True)
    path.write_text("".join([*lines[:30], '{"id": "new", "text": "Ella murió."}\n', *lines[31:]]), encoding="utf-8")
    assert 1 <= job().shards_tagged <= 2
    (news.folder / "02.jsonl").unlink()
    assert job().shards_tagged == 0
    assert news.rows(out) == news.expected()
    job(output=out.with_name("fresh"))
    assert visible(out) == visible(out.with_name("fresh"))
    assert {path.name for path in (out / ".shards").iterdir()} == {"manifest.json", "turn"}


@pytest.mark.parametrize("change", ["model", "lang", "code", "threshold"])
def test_another_model_option_or_version_redoes_everything(job, fast, tmp_path, out, monkeypatch, change):
    model = shutil.copytree(fast, tmp_path / "fast")
    job(model=model)
    if change == "model":
        (model / "card.json").write_text((model / "card.json").read_text() + "\n")
    if change == "code":
        monkeypatch.setitem(versions.installed_versions(), "polyevent", "another")
    summary = job(model=model, **{"lang": {"lang": "en"}, "threshold": {"threshold": 0.9}}.get(change, {}))
    assert summary.shards_tagged == summary.shards == len(list(out.glob("part-*")))


@pytest.mark.parametrize("harm", ["cut short", "removed", "manifest"])
def test_a_damaged_output_is_mended(job, out, harm):
    job()
    before, part = visible(out), sorted(out.glob("part-*"))[1]
    if harm == "removed":
        part.unlink()
    else:
        path = out / ".shards" / "manifest.json" if harm == "manifest" else part
        path.write_bytes(path.read_bytes()[:100])
    assert job().shards_tagged == (harm != "manifest")
    assert visible(out) == before


def test_a_failed_run_leaves_the_last_output_and_the_next_goes_on_from_it(job, news, out):
    first, before, calls = job(), visible(out), []
    news.add("03")

    def failing(shard):
        calls.append(shard)
        return shard() if len(calls) < 3 else 1 / 0

    with pytest.raises(ZeroDivisionError):
        job(failing)
    assert visible(out) == before
    last = job()
    assert last.shards_tagged == last.shards - first.shards - 2
    assert news.rows(out) == news.expected()


def test_a_run_that_dies_while_moving_parts_is_not_marked_whole(job, news, out, monkeypatch):
    job()
    news.add("03")
    move, moved = Folder.move, []
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Folder, "move", lambda *arguments: 1 / 0 if moved else moved.append(move(*arguments)))
        job()
    assert not (out / "_SUCCESS").exists()
    assert job().shards_tagged == 0
    assert (news.rows(out), (out / "_SUCCESS").exists()) == (news.expected(), True)


def test_a_second_job_waits_and_finds_the_work_done(job, news, out, caplog, servers):
    started = threading.Event()

    def until_the_other_waits(shard):
        started.set()
        servers.until(lambda: "another job has this output" in caplog.text)
        return shard()

    with ThreadPoolExecutor(1) as pool:
        first = pool.submit(job, until_the_other_waits)
        servers.until(lambda: started.is_set() or first.done())
        assert (job().files_read, first.result().files_read) == (0, 2)
    assert news.rows(out) == news.expected()


def test_small_files_share_shards_and_keep_plain_tags_ids(job, tmp_path, out):
    def add(name):
        (tmp_path / "texts" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "texts" / name).write_text("Ella murió.", encoding="utf-8")

    for number in range(20):
        add(f"a/{number}.txt")
    assert job(source=tmp_path / "texts").shards == 1
    add("a/00.txt")
    assert job(source=tmp_path / "texts").files_read == 1
    add("b/7.txt")
    job(source=tmp_path / "texts")
    assert sorted(pd.read_parquet(out).id) == sorted(document.id for document in corpora.read(tmp_path / "texts"))


@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.jsonl.gz", "a.zip", "*/0?.jsonl", "ne*"])
def test_other_forms_of_the_corpus_give_the_same_rows(job, news, out, tmp_path, name):
    if name == "a.zip":
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for path in news.folder.iterdir():
                archive.write(path, path.name)
    elif name.startswith("a."):
        corpora.write(corpora.read(news.folder), tmp_path / name)
    assert job(source=tmp_path / name).shards > 5
    assert news.rows(out) == news.expected()


def test_an_output_inside_the_source_is_not_read(job, news):
    job(output=news.folder / "tagged")
    assert job(output=news.folder / "tagged").files == 2


def test_an_empty_corpus_gives_an_empty_table(job, tmp_path, out):
    (tmp_path / "a.jsonl").touch()
    assert job(source=tmp_path / "a.jsonl").documents == job(source=tmp_path / "a.jsonl").documents == 0
    assert (len(frame := pd.read_parquet(out)), "triggers" in frame) == (0, True)


GOOD = b'{"id": "%d", "text": "Ella muri\xc3\xb3."}\n'


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        (b'{"id": "x", "text": "cut sho', "not JSON"),
        (b'{"id": "x",', "not JSON"),
        (b'{"text": "muri\xf3"}', "byte 0xf3 is not UTF-8"),
        (b"[1, 2]", "a record is [1, 2]"),
        (b'{"body": "Ella"}', 'no "text"'),
        (b'{"text": 7}', "the text is 7"),
        (b'{"text": "\\ud800"}', "unusable JSON"),
        (b'{"text": "", "dependency_trees": [[{}]]}', "does not fit"),
    ],
)
def test_a_bad_line_costs_only_itself(job, tmp_path, out, line, reason):
    (tmp_path / "a.jsonl").write_bytes(b"%b\n%b%b\n%b\n%b" % (line, GOOD % 1, line, line, GOOD % 2))
    assert job(source=tmp_path / "a.jsonl").rejected == 3
    assert list(pd.read_parquet(out).id) == ["1", "2"]
    assert [(r["file"], r["place"], reason in r["reason"], r["lost"]) for r in rejects(out)] == [
        ("a.jsonl", f"a.jsonl:{number}", True, "record") for number in (1, 3, 4)
    ]


def test_a_record_in_another_language_is_marked_and_counted_once(job, tmp_path, out, caplog):
    french = '{"id": "fr%d", "text": "Le ministre est mort hier après une longue maladie.", "desk": "A"}\n'
    (tmp_path / "a.jsonl").write_bytes((french % 1).encode() + GOOD % 1 + (french % 2).encode())
    assert job(source=tmp_path / "a.jsonl", shard_bytes=10).rejected == 0
    table = pd.read_parquet(out).set_index("id").sort_index()
    assert list(table.lang) == ["es", "fr", "fr"] and list(table.triggers.isna()) == [False, True, True]
    assert json.loads(table.fields["fr1"]) == {
        "desk": "A",
        "polyevent_untagged": "in fr, but the model knows only en, es",
    }
    assert caplog.text.count("Records not tagged") == 1 and "(fr 2)" in caplog.text


def test_a_bad_row_costs_only_itself(job, tmp_path, out):
    rows = [b"id,text", b'1,"two\nlines"', b'2,"open', b"3,calm", b"4,a,b", b"5,muri\xf3", b"3,again", b'6,"a, b"']
    (tmp_path / "a.csv").write_bytes(b"\n".join(rows))
    job(source=tmp_path / "a.csv")
    assert list(pd.read_parquet(out).id) == ["1", "3", "6"]
    reasons = {4: "a quote is out", 6: "3 cells under 2", 7: "byte 0xf3", 8: 'the id "3" was already used'}
    for reject, (number, reason) in zip(rejects(out), reasons.items(), strict=True):
        assert (reject["place"], reason in reject["reason"]) == (f"a.csv:{number}", True)


def test_a_file_that_is_cut_short_is_reported_and_tried_again(job, news, out):
    (news.folder / "03.jsonl.gz").write_bytes(gzip.compress(GOOD % 1)[:-12])
    job()
    assert [(r["file"], r["lost"]) for r in rejects(out)] == [("03.jsonl.gz", "the rest of the file")]
    assert (job().files_read, job().rejected, news.rows(out)) == (1, 1, news.expected())


@pytest.mark.parametrize("name", ["03.jsonl.gz", "03.jsonl.zst"])
def test_an_output_is_not_marked_whole_while_a_file_is_unread(job, news, out, name):
    job()
    (news.folder / name).write_bytes(b"\x28\xb5\x2f\xfd")
    for _ in range(2):
        assert (job().rejected, rejects(out)[0]["file"], (out / "_SUCCESS").exists()) == (1, name, False)
    assert news.rows(out) == news.expected()
    (news.folder / name).unlink()
    assert (job().rejected, (out / "_SUCCESS").exists()) == (0, True)


def test_an_archive_among_other_files_is_read(job, news, out):
    with zipfile.ZipFile(news.folder / "03.zip", "w") as archive:
        archive.writestr("03.jsonl", GOOD % 1)
    assert (job().files, job().rejected, (out / "_SUCCESS").exists()) == (3, 0, True)


def test_a_threshold_reaches_plain_and_sharded_tagging(cli, job, fast, news, out, tmp_path):
    news.add_unseen_forms()
    job()
    scores = sorted(trigger[-1] for *_, triggers in news.rows(out) for trigger in triggers)
    threshold = (scores[0] + scores[-1]) / 2
    for words in (["-o", out, "--sharded"], ["-o", tmp_path / "plain.parquet"]):
        assert cli("tag", "--model", fast, news.folder, "--threshold", threshold, *words)[0] == 0
        kept = sorted(trigger[-1] for *_, triggers in news.rows(words[1]) for trigger in triggers)
        assert kept == [score for score in scores if score >= threshold] != scores


def test_a_link_to_a_part_of_the_output_is_no_input(job, out, tmp_path):
    job()
    (tmp_path / "linked.parquet").symlink_to(next(out.glob("part-*")))
    (out / ".shards" / "manifest.json").unlink()
    before = visible(out)
    with pytest.raises(PolyeventError, match="would write over an input"):
        job(source=tmp_path / "linked.parquet")
    assert visible(out) == before


def test_the_exit_status_tells_of_rejects_until_they_are_mended(cli, fast, news, out):
    command = ["tag", "--model", fast, news.folder, "-o", out]
    (news.folder / "03.jsonl").write_bytes(GOOD % 1 + b"{oops\n")
    assert "Odd records: " in cli(*command[:-1], out.with_name("plain.jsonl"))[2]
    for read in (3, 0):
        status, _, err = cli(*command, "--sharded")
        assert (status, f"read {read} of 3 files" in err, f"{out}/_rejects.jsonl" in err) == (3, True, True)
        assert [reject["place"] for reject in rejects(out)] == ["03.jsonl:2"]
    (news.folder / "03.jsonl").write_bytes(GOOD % 1)
    assert (cli(*command, "--sharded")[0], (out / "_rejects.jsonl").exists()) == (0, False)


def test_mistakes_are_refused_and_lose_nothing(job, news, out, tmp_path):
    job()
    before = visible(out)
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.csv").write_text("text\nCalm.\n")
    for changes, message in [
        ({"source": news.folder / "02.jsonl"}, "would lose the rows of 01.jsonl"),
        ({"source": tmp_path / "absent"}, "absent: No such file"),
        ({"source": tmp_path / "empty"}, "holds no file"),
        ({"source": "sftp://ana:hunter2@127.0.0.1/news"}, r"^sftp://ana:\*\*\*@127.0.0.1/news: holds a password"),
        ({"source": "nonesuch://news"}, "Protocol not known"),
        ({"options": corpora.ReadOptions(text_column="body")}, 'no record could be tagged.*no "body"'),
        ({"lang": "fr"}, "knows only en, es"),
        ({"output": tmp_path}, "holds the input"),
        ({"output": news.folder}, "holds the input"),
        ({"output": tmp_path / "a.csv"}, "a folder is needed"),
        ({"source": tmp_path / "a.csv", "output": news.folder}, "holds 0..jsonl, and no job's output"),
    ]:
        with pytest.raises(PolyeventError, match=message):
            job(**changes)
    assert visible(out) == before
    (out / ".shards" / "manifest.json").write_text('{"format": 99}')
    with pytest.raises(PolyeventError, match="Upgrade polyevent"):
        job()


def test_a_local_job_imports_neither_dask_nor_prefect(fast, news, out):
    script = "import sys; from polyevent.cli import main; assert main() == 0; print(*sys.modules)"
    command = [sys.executable, "-c", script, "tag", "--sharded", "--model", fast, news.folder, "-o", out]
    modules = subprocess.run(command, cwd=out.parent, capture_output=True, text=True, check=True).stdout.split()
    assert {"pyarrow", "dask", "distributed", "prefect", "dvc", "torch"} & set(modules) == {"pyarrow"}
