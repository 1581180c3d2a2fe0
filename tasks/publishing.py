"""Publishes the run's models, if they score well enough."""

from prefect import get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from polyevent import workspace
from tasks.failures import without_traceback


@task(task_run_name="publish", cache_policy=NO_CACHE, persist_result=False)
@without_traceback
def publish_models(publication):
    with workspace.output_to(get_run_logger().info):
        text = publication.publish()
    create_markdown_artifact(text, key="published")
