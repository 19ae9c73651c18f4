"""The caller's rows, as lazy partitions."""

from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.base import is_dask_collection
from dask.delayed import Delayed, delayed
from scipy import sparse

from .._table import Table, as_matrix, as_table, column_names
from .._types import MatrixLike
from ._embedding import Embedding, find


class Rows(NamedTuple):
    """Partitions of whole rows, in order."""

    partitions: list[Delayed]
    #: The rows of each; NaN where Dask does not know them.
    lengths: tuple[float, ...]
    n_columns: int
    columns: list[str] | None


def read(X: MatrixLike, address: str | None) -> Rows:
    """Take a Dask array, frame or series without computing it. Rows in memory are cut into chunks."""
    if is_dask_collection(X) and not isinstance(X, da.Array) and hasattr(X, "map_partitions"):
        frame = X.to_frame() if X.ndim == 1 else X
        if embeddings := find(frame, address):
            partitions = frame[[one.column for one in embeddings]].to_delayed()
            matrices = [delayed(_embedded)(partition, embeddings) for partition in partitions]
            return Rows(matrices, (float("nan"),) * len(matrices), sum(one.width for one in embeddings), None)
    columns = column_names(X)
    if not is_dask_collection(X):
        X = da.from_array(_dense(X), chunks=("auto", -1), name=False)
    if getattr(X, "ndim", None) != 2:
        raise ValueError(f"X must be a Dask array or data frame of two dimensions, got {X!r}")
    if isinstance(X, da.Array):
        X = X.rechunk({1: -1}) if X.numblocks[1] > 1 else X
        return Rows(list(X.to_delayed().ravel()), X.chunks[0], X.shape[1], None)
    partitions = X.to_delayed()
    return Rows(partitions, (float("nan"),) * len(partitions), len(X.columns), columns)


def _embedded(partition: MatrixLike, embeddings: list[Embedding]) -> MatrixLike:
    matrices = [embedding.matrix(partition) for embedding in embeddings]
    return matrices[0] if len(matrices) == 1 else np.hstack(matrices)


def table_of(partition: MatrixLike) -> Table | None:
    """Return a computed partition in the core's form, or None if it has no rows."""
    return as_table(_dense(partition)) if partition.shape[0] else None


def _dense(X: MatrixLike) -> Any:
    if sparse.issparse(X):
        raise ValueError("tepui.dask takes dense rows; tepui.HDBSCAN takes sparse ones as they are")
    return as_matrix(X)
