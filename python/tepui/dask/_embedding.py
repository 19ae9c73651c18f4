"""A frame's column of embeddings, as a matrix."""

from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ._cluster import connect

#: The rows of a partition that show what a column holds.
SAMPLE = 256


class Embedding(NamedTuple):
    """A column whose cells are lists of numbers, or text such as ``[0.1, 0.2]``."""

    column: Any
    width: int
    dtype: type[np.floating[Any]]
    is_float: bool

    def matrix(self, frame: pd.DataFrame) -> NDArray[Any]:
        """Return a partition's embeddings. A missing or empty one is a row of NaN."""
        matrix = np.full((len(frame), self.width), np.nan, self.dtype)
        for row, (index, cell) in enumerate(zip(frame.index, frame[self.column].to_numpy(), strict=True)):
            vector = _vector(cell)
            if vector is None or len(vector) not in (0, self.width):
                raise ValueError(
                    f"the column {self.column!r} has lists of {self.width} numbers, "
                    f"but at index {index!r} it has {str(cell)[:60]!r}"
                )
            matrix[row, : len(vector)] = vector
        return matrix


def find(frame: Any, address: str | None) -> list[Embedding]:
    """Return the embeddings of a Dask frame. Only one with text or objects has any rows computed."""
    columns = [name for name, dtype in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)]
    found: list[Embedding] = []
    for partition in frame.partitions if columns else ():
        with connect(address) if address else nullcontext() as client:
            sample = partition[columns].map_partitions(_sample).compute(scheduler=client)
        vectors = {name: [_vector(cell) for cell in sample[name].to_numpy()] for name in columns}
        shown = {name: [one for one in own if one is None or len(one)] for name, own in vectors.items()}
        found += [embedding for name, own in shown.items() if (embedding := _embedding(name, own))]
        columns = [name for name in columns if not shown[name]]
        if found or not columns:
            break
    # Whole numbers beside an embedding of floats are its tokens.
    return [one for one in found if one.is_float] or found


def _sample(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.iloc[:: max(1, len(frame) // SAMPLE)]


def _embedding(name: Any, cells: list[NDArray[Any] | None]) -> Embedding | None:
    """Floats of mostly one length are an embedding, so that its few bad rows are reported."""
    vectors = [cell for cell in cells if cell is not None]
    if 2 * len(vectors) <= len(cells):
        return None
    counts = np.bincount([len(vector) for vector in vectors])
    is_float = any(vector.dtype.kind == "f" for vector in vectors)
    if counts.max() < (len(vectors) / 2 if is_float else len(vectors)):
        return None
    is_narrow = all(vector.dtype in (np.float16, np.float32) for vector in vectors)
    return Embedding(name, int(counts.argmax()), np.float32 if is_narrow else np.float64, is_float)


def _vector(cell: Any) -> NDArray[Any] | None:
    """Return a cell's numbers, of which a missing cell has none, or None if it holds something else."""
    if pd.api.types.is_scalar(cell) and pd.isna(cell):
        return np.empty(0)
    try:
        if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
            return np.array(
                cell[1:-1].replace(",", " ").split(), float if "." in cell or "e" in cell else int
            )
        vector = np.asarray(cell)
    except (ValueError, OverflowError):
        return None
    return vector if vector.ndim == 1 and (vector.dtype.kind in "biuf" or not len(vector)) else None
