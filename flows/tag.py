"""Tagging a corpus as a Prefect flow: a task for each new or changed shard."""

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.states import Failed

from polyevent import workspace
from polyevent.corpora import ReadOptions
from polyevent.shards.tagging import RejectsError
from tasks.shards import run_job


@flow(name="tag", persist_result=False)
def tag(
    model: str,
    source: str,
    output: str,
    lang: str | None = None,
    format: str | None = None,
    text_column: str | list[str] | None = None,
    id_column: str | None = None,
    lang_column: str | None = None,
    shard_bytes: int | None = None,
    trust_code: bool = False,
    threshold: float | None = None,
    lines: bool = False,
) -> str:
    """Bring a folder of tagged documents up to date with a corpus.

    Args:
        model: A model's folder or URL.
        source: A file, folder or glob, here or at an fsspec URL.
        output: A folder, here or at an fsspec URL.
        lang: The language of the records that state none.
        format: As `polyevent tag --from`.
        text_column: The column or key that holds the text, or several to join as paragraphs.
        id_column: The one that holds ids.
        lang_column: The one that holds languages.
        shard_bytes: A shard's usual size.
        trust_code: Run the model's own detector class, if it has one.
        threshold: The least score of a trigger, in place of the model's threshold.
        lines: Make each line of a text file a document.
    """
    *leading, last = text_column if text_column and isinstance(text_column, list) else [text_column or None]
    options = ReadOptions(last, id_column, lang_column, lines=lines, leading_columns=tuple(leading))
    job = {"model": model, "source": source, "output": output, "lang": lang, "shard_bytes": shard_bytes}
    job |= {"format": format, "options": options, "trust_code": trust_code}
    job |= {"threshold": threshold}
    if not (state := run_job(job, return_state=True)).is_completed():
        return state
    summary = state.result()
    create_markdown_artifact(f"    {summary}", key="tag")
    if summary.rejected:
        return Failed(name="Rejects", message=str(summary), data=RejectsError(str(summary)))
    return str(summary)


if __name__ == "__main__":
    workspace.run_flow(tag)
