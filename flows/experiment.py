"""An experiment as a Prefect flow: a task for each variant and seed, and one for the table."""

from prefect import flow

from polyevent import workspace
from tasks.experiments import publish_table, run_variant
from tasks.failures import without_traceback


@flow(name="experiment", flow_run_name="{name}", persist_result=False)
@without_traceback
def experiment(
    name: str,
    seeds: int | None = None,
    folds: int | None = None,
    split: str | None = None,
    settings: tuple[str, ...] | str = (),
) -> str:
    tables = []
    for plan in workspace.experiments(name, seeds, folds, split, settings):
        for variant, seed in plan.runs:
            run_variant(plan, variant, seed, return_state=True).result()  # which raises the task's error
        tables.append(publish_table(plan))
    return "\n\n".join(tables)


if __name__ == "__main__":
    workspace.run_flow(experiment)
