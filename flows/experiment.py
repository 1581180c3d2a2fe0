"""An experiment as a Prefect flow: a task for each variant and seed, and one for the table."""

import json
import sys

from prefect import flow
from prefect.states import Failed

from polyevent import PolyeventError, workspace
from tasks.experiments import publish_table, run_variant


@flow(name="experiment", flow_run_name="{name}", persist_result=False)
def experiment(
    name: str,
    seeds: int | None = None,
    folds: int | None = None,
    split: str | None = None,
    settings: tuple[str, ...] | str = (),
) -> str:
    tables = []
    try:
        for plan in workspace.experiments(name, seeds, folds, split, settings):
            for variant, seed in plan.runs:
                run_variant(plan, variant, seed, return_state=True).result()  # which raises the task's error
            tables.append(publish_table(plan))
    except PolyeventError as error:  # bad input needs its message, not a traceback
        return Failed(message=str(error), data=error)
    return "\n\n".join(tables)


if __name__ == "__main__":
    try:
        print(experiment(**json.loads(sys.argv[1])))
    except PolyeventError as error:
        print(f"polyevent: error: {error}", file=sys.stderr)
        sys.exit(error.status)
