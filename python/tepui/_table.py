"""The caller's rows, in the form that the core reads."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.utils import check_array

from ._metric import Measure
from ._types import Floats, MatrixLike


class Table(NamedTuple):
    """Flat views of a dense or sparse matrix."""

    values: NDArray[Any]
    n_columns: int
    #: Where each row starts and the column of each value, if the matrix is sparse.
    pattern: tuple[NDArray[np.uintp], NDArray[np.uint32]] | None
    weights: Floats | None
    #: For new rows: the novelty that they had before smoothing, and the most with which they get a label.
    novelty: Floats | None = None
    max_novelty: float | None = None
    measure: Measure = None

    def as_fitted(self) -> "Table":
        """Mark these as rows that the model was made from, none of which is novel."""
        n_rows = len(self.values) // self.n_columns if self.pattern is None else len(self.pattern[0]) - 1
        return self._replace(novelty=np.zeros(n_rows))


def as_matrix(X: MatrixLike) -> MatrixLike:
    """Return a two-dimensional array or a CSR matrix of numbers, without a look at the values."""
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype.kind in "biuf":
        return X
    if isinstance(X, np.ma.MaskedArray):
        X = np.where(np.ma.getmaskarray(X), np.nan, X.data)
    elif isinstance(X, np.matrix):
        X = np.asarray(X)
    try:
        return _checked(X)
    except (TypeError, ValueError):
        _blame_a_column(X)
        raise


def column_names(X: MatrixLike) -> list[str] | None:
    """Return the names of a frame's columns, if all are text. Older scikit-learn misses those of polars."""
    names = list(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def _blame_a_column(X: MatrixLike) -> None:
    """Name the column of a frame that is not numeric, which scikit-learn's message does not."""
    for name in getattr(X, "columns", ()) if getattr(X, "shape", (0,))[0] else ():
        try:
            _checked(X[[name]])
        except (TypeError, ValueError) as error:
            raise ValueError(f"the column {name!r} is not numeric ({error}); drop or encode it") from None


def _checked(X: MatrixLike) -> MatrixLike:
    matrix = check_array(X, accept_sparse="csr", ensure_all_finite=False, input_name="X")
    if matrix.dtype == object:
        return check_array(matrix, dtype=np.float64, ensure_all_finite=False)
    if matrix.dtype.kind not in "biuf":
        raise ValueError(f"X must hold numbers, got {matrix.dtype}")
    return matrix


def as_table(matrix: MatrixLike, sample_weight: ArrayLike | None = None, *, distances: bool = False) -> Table:
    """View the result of `as_matrix`. Floats, bytes and booleans in row order are not copied."""
    weights = None if sample_weight is None else _weights(sample_weight, matrix.shape[0])
    if not sparse.issparse(matrix):
        return Table(_flat(matrix), matrix.shape[1], None, weights)
    if matrix.shape[1] >= 2**32:
        raise ValueError(f"X has {matrix.shape[1]} columns, and the limit is {2**32 - 1}")
    # The core sorts a graph of distances itself, in parallel.
    if not distances and not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    columns = np.ascontiguousarray(matrix.indices[: matrix.nnz], np.int32).view(np.uint32)
    pattern = (matrix.indptr.astype(np.uintp), columns)
    return Table(_flat(matrix.data[: matrix.nnz]), matrix.shape[1], pattern, weights)


def _flat(values: NDArray[Any]) -> NDArray[Any]:
    """Flatten into the narrowest of the core's types that loses nothing. Half precision goes as its bits."""
    if values.dtype == bool:
        values = values.view(np.uint8)
    kinds = (np.uint8, np.int8, np.float16, np.float32)
    dtype = next((kind for kind in kinds if np.can_cast(values.dtype, kind)), np.float64)
    flat = np.require(values, dtype, ("C", "A")).reshape(-1)
    return flat.view(np.uint16) if dtype == np.float16 else flat


def _weights(sample_weight: ArrayLike, n_rows: int) -> Floats:
    weights = np.asarray(sample_weight, np.float64)
    if weights.ndim > 1:
        raise ValueError(f"sample_weight must have one dimension, got the shape {weights.shape}")
    return np.require(weights, np.float64, ("C", "A")) if weights.ndim else np.full(n_rows, weights)
