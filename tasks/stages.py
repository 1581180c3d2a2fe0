"""Runs one stage, and publishes its figures."""

from prefect import get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from polyevent import PolyeventError, workspace
from tasks.retries import RETRIES


# DVC alone decides what is stale, so Prefect caches nothing.
@task(task_run_name="{stage}", cache_policy=NO_CACHE, persist_result=False, **RETRIES)
def run_stage(stage: str):
    failure = None
    try:
        with workspace.output_to(get_run_logger().info):
            workspace.reproduce(stage)
    except PolyeventError as error:  # bad input needs its message, not a traceback
        failure = error
    if text := workspace.describe(stage, failure):
        create_markdown_artifact(text, key=workspace.artifact_key(stage))
    return Failed(message=str(failure), data=failure) if failure else None
