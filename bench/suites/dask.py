"""Dask: a worker process for each core against one process with as many threads."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import tepui
import tepui.dask

from ..data import Array, Data, blobs, embeddings
from ..options import Options
from ..process import isolated
from ..race import load
from ..report import Table, duration, verdict
from .million import passages

_EXACT = {"min_samples": 10, "min_cluster_size": 25}
_BUBBLES = {"min_samples": 2000, "min_cluster_size": 20_000}
_TARGET, _PARTITIONS = 1.5, 8
#: A fit is repeated until it has taken this long.
_SECONDS = 6


@dataclass(frozen=True)
class _Row:
    name: str
    data: Callable[[], Data]
    estimator: str = "HDBSCAN"


_ROWS = (
    _Row("generated embeddings, 50k x 384", lambda: embeddings(50_000, 384).cast("float32")),
    _Row("generated embeddings, 100k x 384", lambda: embeddings(100_000, 384).cast("float32")),
    _Row("generated embeddings, 200k x 384", lambda: embeddings(200_000, 384).cast("float32")),
    _Row("blobs, 200k x 128", lambda: blobs(200_000, 128).cast("float32")),
    _Row("bubbles of blobs, 10M x 3", lambda: blobs(10_000_000, 3), "BubbleHDBSCAN"),
)


def tables(options: Options) -> Iterator[Table]:
    """Yield the comparison."""
    table = Table("dask")
    for row in _ROWS:
        if (data := load(row.name, row.data, table, options)) is None:
            continue
        figures = isolated(partial(_compare, row.estimator, data.X, options.threads))
        ratio = figures["workers"] / figures["threads"]
        met = ratio <= _TARGET and figures["equal"]
        table.figures.append({"row": row.name, **figures})
        table.rows.append(
            {
                "Row": row.name,
                f"{options.threads} threads": duration(figures["threads"]),
                f"{options.threads} workers": duration(figures["workers"]),
                "Ratio": f"{ratio:.2f}x",
                "Target": verdict(f"at most {_TARGET}x", met) if row.estimator == "HDBSCAN" else "",
                "Check": "equal" if figures["equal"] else "**differs**",
            }
        )
    if table.figures:
        start = duration(min(figures["start"] for figures in table.figures))
        table.notes.append(f"Dask {version('dask')}. Starting the workers and a first small fit add {start}.")
    yield table
    yield _approximate(options)


def _approximate(options: Options) -> Table:
    table = Table("dask-approximate")
    for n in (100_000, 400_000):
        name = f"approximate, text embeddings, {n // 1000}k x 384"
        if (data := load(name, partial(passages, options.data, n), table, options)) is not None:
            cells = isolated(partial(_compare_approximate, data.X, options.threads))
            table.rows.append({"Row": name, **cells})
    return table


def _compare_approximate(X: Array, cores: int) -> dict[str, str]:
    def cell(module: Any, rows: Any) -> str:
        model = module.HDBSCAN(**_EXACT, metric="cosine", neighbors="approximate")
        seconds, _ = _best(lambda: model.fit(rows).labels_)
        return f"{duration(seconds)}, recall {model.neighbor_recall_:.2f}"

    threads = cell(tepui, X)
    with _workers(cores) as client:
        return {f"{cores} threads": threads, f"{cores} workers": cell(tepui.dask, _scattered(X, client))}


@contextmanager
def _workers(cores: int) -> Iterator[Client]:
    with (
        LocalCluster(
            host="127.0.0.1",
            n_workers=cores,
            threads_per_worker=1,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


def _scattered(X: Array, client: Client) -> Any:
    parts = np.array_split(X, _PARTITIONS)
    held = zip(client.scatter(parts), parts, strict=True)
    rows = da.concatenate([da.from_delayed(there, part.shape, X.dtype) for there, part in held]).persist()
    wait(rows)
    return rows


def _compare(estimator: str, X: Array, cores: int) -> dict[str, Any]:
    params = _EXACT if estimator == "HDBSCAN" else _BUBBLES

    def labels(module: Any, rows: Any) -> Array:
        return np.asarray(getattr(module, estimator)(**params).fit(rows).labels_)

    labels(tepui, X[:500])
    threads, expected = _best(lambda: labels(tepui, X))
    began = time.perf_counter()
    with _workers(cores) as client:
        labels(tepui.dask, da.from_array(X[:500], chunks=(100, -1)))
        start, rows = time.perf_counter() - began, _scattered(X, client)
        workers, found = _best(lambda: labels(tepui.dask, rows))
    return {"threads": threads, "workers": workers, "start": start, "equal": np.array_equal(found, expected)}


def _best(fit: Callable[[], Array]) -> tuple[float, Array]:
    times: list[float] = []
    while sum(times) < _SECONDS:
        began = time.perf_counter()
        result = fit()
        times.append(time.perf_counter() - began)
    return min(times), result
