"""The pipeline as a Prefect flow: a task for each stage of dvc.yaml."""

import sys

from prefect import flow

from polyevent import PolyeventError, workspace
from tasks.stages import run_stage


@flow(name="pipeline", persist_result=False)
def pipeline() -> str:
    for stage in workspace.stage_names():
        state = run_stage(stage, return_state=True)
        if not state.is_completed():
            return state
    return workspace.summary()


if __name__ == "__main__":
    try:
        print(pipeline())
    except PolyeventError as error:
        sys.exit(f"polyevent: error: {error}")
