"""Runs one stage, and publishes its figures."""

import json

from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from polyevent import PolyeventError, workspace


# DVC alone decides what is stale, so Prefect caches nothing.
@task(task_run_name="{stage}", cache_policy=NO_CACHE, persist_result=False)
def run_stage(stage: str):
    try:
        workspace.reproduce(stage)
    except PolyeventError as error:  # bad input needs its message, not a traceback
        return Failed(message=str(error), data=error)
    if figures := workspace.figures(stage):
        create_markdown_artifact(f"```json\n{json.dumps(figures, ensure_ascii=False, indent=2)}\n```", key=stage)
    return None
