"""The pipeline as a Prefect flow: a task for each stage of dvc.yaml, and one that publishes the models."""

import sys

from prefect import flow, get_run_logger
from prefect.settings import get_current_settings

from polyevent import workspace
from tasks.failures import without_traceback
from tasks.publishing import publish_models
from tasks.shards import parse_on_cluster
from tasks.stages import run_stage


@flow(name="pipeline", persist_result=False)
@without_traceback
def pipeline(
    settings: tuple[str, ...] | str = (),
    publish_to: str | None = None,
    min_f1: float | dict[str, float] | None = None,
    measure: str | None = None,
    models: tuple[str, ...] | str = (),
) -> str:
    """Bring the workspace's stages up to date.

    Args:
        settings: KEY=VALUE overrides of params.yaml, for this run alone.
        publish_to: A folder for numbered versions of the models.
        min_f1: The F1, from 0 to 100, that they must reach: one for all targets, or one for each language.
        measure: dev (the default), or heldout for the source language's held-out F1.
        models: accurate, fast or both (the default).
    """
    publication = workspace.publication(publish_to, min_f1, measure, models, settings)
    with workspace.output_to(get_run_logger().info), workspace.opened(settings) as stages:
        for stage in stages:
            if stage == "parse":
                parse_on_cluster()
            run_stage(stage, return_state=True).result()  # which raises the task's error
        if publication:
            publish_models(publication, return_state=True).result()
        return workspace.summary()


if __name__ == "__main__":
    # A temporary server takes seconds to start. With no parameters and no stale stage, the flow above is not run.
    if sys.argv[1:] or get_current_settings().api.url or not workspace.is_up_to_date():
        workspace.run_flow(pipeline)
    else:
        print(f"Every stage is up to date.\n\n{workspace.summary()}")
