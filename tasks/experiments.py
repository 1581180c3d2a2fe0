"""Runs one variant of an experiment, and publishes the experiment's table."""

from prefect import get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from polyevent import workspace
from tasks.failures import without_traceback
from tasks.retries import RETRIES


# Results are kept by their fingerprints, so Prefect caches nothing.
@task(task_run_name="{variant}, seed {seed}", cache_policy=NO_CACHE, persist_result=False, **RETRIES)
@without_traceback
def run_variant(plan, variant: str, seed: int):
    with workspace.output_to(get_run_logger().info):
        plan.run(variant, seed)


@task(task_run_name="table", cache_policy=NO_CACHE, persist_result=False)
def publish_table(plan) -> str:
    table = plan.finish()
    create_markdown_artifact(table, key=workspace.artifact_key(f"experiment-{plan.name}"))
    return table
