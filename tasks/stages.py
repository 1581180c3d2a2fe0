"""Runs one stage, and publishes its figures."""

from prefect import get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from polyevent import PolyeventError, workspace
from tasks.failures import without_traceback
from tasks.retries import RETRIES


# DVC alone decides what is stale, so Prefect caches nothing.
@task(task_run_name="{stage}", cache_policy=NO_CACHE, persist_result=False, **RETRIES)
@without_traceback
def run_stage(stage: str):
    try:
        with workspace.output_to(get_run_logger().info):
            workspace.reproduce(stage)
    except PolyeventError as error:
        publish_figures(stage, error)
        raise
    publish_figures(stage)


def publish_figures(stage: str, error: PolyeventError | None = None) -> None:
    if text := workspace.describe(stage, error):
        create_markdown_artifact(text, key=workspace.artifact_key(stage))
