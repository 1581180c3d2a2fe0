"""Runs one variant of an experiment, and publishes the experiment's table."""

import re

from prefect import task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from polyevent import PolyeventError


# Results are kept by their fingerprints, so Prefect caches nothing.
@task(task_run_name="{variant}, seed {seed}", cache_policy=NO_CACHE, persist_result=False)
def run_variant(plan, variant: str, seed: int):
    try:
        plan.run(variant, seed)
    except PolyeventError as error:
        return Failed(message=str(error), data=error)
    return None


@task(task_run_name="table", cache_policy=NO_CACHE, persist_result=False)
def publish_table(plan) -> str:
    table = plan.finish()
    create_markdown_artifact(table, key=re.sub("[^a-z0-9]+", "-", f"experiment-{plan.name.lower()}"))
    return table
