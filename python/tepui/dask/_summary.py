"""The task graphs of data bubbles: two passes to summarise the rows, and one to label them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.delayed import Delayed, delayed
from distributed import Client

from .. import _native
from .._bubble_hdbscan import BubbleHDBSCAN
from .._new_rows import WithNovelty
from .._result import Result
from .._types import MatrixLike
from ._cluster import gather, merged, task_job
from ._rows import Rows, table_of


class _LazyClusters(NamedTuple):
    labels: da.Array
    probabilities: da.Array
    outlier_scores: da.Array


class LazyPrediction(_LazyClusters, WithNovelty[da.Array]):
    """Dask arrays with a chunk for each partition. Computing them together takes one pass over the rows."""


_TYPES = (np.int32, np.float64, np.float64, np.float64)


def tally(client: Client, rows: Rows, params: Mapping[str, object], verbose: bool | int) -> bytes:
    """Return the sums of all rows around their seeds."""
    surveys = [delayed(_survey)(partition, dict(params)) for partition in rows.partitions]
    # Each pass is a computation of its own. In one graph, every partition would be kept for the second.
    seeds = client.compute(delayed(_start)(_merged(_native.merge_surveys, surveys)))
    try:
        gather(client, [client.submit(len, seeds)], verbose)
        tallies = [delayed(_tally)(partition, seeds) for partition in rows.partitions]
        total: bytes = gather(client, [client.compute(_merged(_native.merge_tallies, tallies))], verbose)[0]
    finally:
        seeds.release()
    return total


def place(
    model: BubbleHDBSCAN, rows: Rows, *, max_novelty: float | None = None, are_fitted: bool = False
) -> LazyPrediction:
    """Label the rows lazily. The model is one task, so each worker receives and indexes it once."""
    stream = delayed(model._stream, traverse=False)
    placed = [delayed(_place)(stream, partition, max_novelty, are_fitted) for partition in rows.partitions]

    def column(field: int, dtype: type) -> Any:
        parts = zip(placed, rows.lengths, strict=True)
        return da.concatenate([da.from_delayed(part[field], (length,), dtype) for part, length in parts])

    return LazyPrediction.of(*(column(field, dtype) for field, dtype in enumerate(_TYPES)))


def _merged(merge: Callable[..., bytes], parts: list[Delayed]) -> Delayed:
    return merged(parts, lambda group: delayed(_merge)(merge, *group))


def _merge(merge: Callable[..., bytes], first: bytes, *others: bytes) -> bytes:
    return merge(task_job(), first, others)


def _survey(partition: MatrixLike, params: Mapping[str, object]) -> bytes:
    return _native.survey_rows(task_job(), params, table_of(partition))


def _start(survey: bytes) -> bytes:
    return _native.start_tally(task_job(), survey)


def _tally(partition: MatrixLike, seeds: bytes) -> bytes:
    return _native.tally_rows(task_job(), seeds, table_of(partition))


def _place(
    stream: Result[_native.Stream], partition: MatrixLike, max_novelty: float | None, are_fitted: bool
) -> tuple[Any, ...]:
    if table := table_of(partition):
        table = table.as_fitted() if are_fitted else table._replace(max_novelty=max_novelty)
        return stream._core.predict(task_job(), table)
    return tuple(np.empty(0, dtype) for dtype in _TYPES)
