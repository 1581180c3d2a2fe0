"""What `polyevent-runtime` says when it is asked for more than it has."""

from polyevent.errors import PolyeventError

RUNTIME_COMMANDS = ("tag", "serve", "review", "score", "compare", "convert")


def is_runtime_only() -> bool:
    from importlib import metadata

    runtime, whole = (any(metadata.distributions(name=name)) for name in ("polyevent-runtime", "polyevent"))
    return runtime and not whole


def not_in_runtime(what: str) -> PolyeventError:
    return PolyeventError(
        f"{what}, which polyevent-runtime does not have. Install the whole package in its place. "
        "In Polyevent's checkout: `pip uninstall polyevent-runtime && pip install .`"
    )
