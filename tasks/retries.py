"""Options for a task that is tried again, but only after a failure that may succeed on retry."""

from polyevent import workspace

RETRIES = {
    "retries": 3,
    "retry_delay_seconds": [2, 20, 120],
    "retry_condition_fn": lambda task, run, state: workspace.is_transient(state.data),
}
