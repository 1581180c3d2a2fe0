"""Publishes the run's models, if they score well enough."""

from prefect import get_run_logger, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from polyevent import PolyeventError, workspace


@task(task_run_name="publish", cache_policy=NO_CACHE, persist_result=False)
def publish_models(publication):
    try:
        with workspace.output_to(get_run_logger().info):
            text = publication.publish()
    except PolyeventError as error:
        return Failed(message=str(error), data=error)
    create_markdown_artifact(text, key="published")
    return None
