"""Runs shards: here, or through prefect-dask when params.yaml gives `cluster.scheduler`."""

import contextlib
import importlib

import cloudpickle
import httpx
from prefect import task
from prefect.cache_policies import NO_CACHE
from prefect.settings import get_current_settings

from polyevent import PolyeventError
from polyevent.shards.settings import cluster_settings
from polyevent.shards.workers import Workers
from tasks.failures import without_traceback
from tasks.retries import RETRIES


# Shards are kept by their fingerprints, so Prefect caches nothing.
@task(task_run_name="{shard.name}", cache_policy=NO_CACHE, persist_result=False)
def run_shard(shard) -> bytes:
    return shard()


def workers() -> Workers:
    """Dask's workers cannot reach a flow's temporary server, so without a real one their shards are not task runs."""
    settings = cluster_settings()
    return Workers(settings, run_shard if get_current_settings().api.url or not settings.scheduler else None, connect)


@contextlib.contextmanager
def connect(settings):
    from prefect_dask import DaskTaskRunner

    for package in ("flows", "tasks"):  # the workers do not have these folders
        cloudpickle.register_pickle_by_value(importlib.import_module(package))
    with DaskTaskRunner(address=settings.scheduler, client_kwargs={"timeout": settings.wait_seconds}) as runner:
        if url := get_current_settings().api.url:
            for worker, reached in runner.client.run(reaches, url, on_error="ignore").items():
                if not reached:
                    raise PolyeventError(
                        f"{worker}: cannot reach Prefect. Give PREFECT_API_URL an address that it can."
                    )
        yield runner.client


def reaches(url: str) -> bool:
    with contextlib.suppress(httpx.ConnectError, httpx.ConnectTimeout), httpx.Client(timeout=30) as client:
        return bool(client.get(f"{url.rstrip('/')}/health"))
    return False


# A second try does only the shards that the first did not finish.
@task(task_run_name="tag", cache_policy=NO_CACHE, persist_result=False, **RETRIES)
@without_traceback
def run_job(arguments: dict):
    from polyevent.shards.tagging import tag_corpus

    return tag_corpus(**arguments, workers=workers())


@task(task_run_name="parse on the cluster", cache_policy=NO_CACHE, persist_result=False, **RETRIES)
@without_traceback
def run_parsing():
    from polyevent.workspace.parsing_ahead import parse_ahead

    return parse_ahead(workers())


def parse_on_cluster() -> None:
    """Call it before the `parse` stage, which then only joins the shards and checks them."""
    if cluster_settings().scheduler:
        run_parsing()
