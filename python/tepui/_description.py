"""A line for each cluster, as a data frame."""

from typing import Any

import numpy as np

from . import _native
from ._frames import TableLike, frame_of, in_memory, library_of, source_of
from ._result import Result


def as_frame(described: _native.Described, table: TableLike) -> TableLike:
    """Return a frame of the same library as `table`, whose typical rows are named as its index names them."""
    columns: list[Any] = described.columns()
    for at, (name, cells, _) in enumerate(columns):
        if name == "typical_rows":
            rows = [[int(row) for row in (cell or "").split()] for cell in cells]
            if library_of(table) == "pandas":
                rows = [table.index[own].tolist() for own in rows]
            columns[at] = name, rows, None
    return frame_of(columns, table)


def describe(
    result: Result[Any], saved: "_native.Saved", table: TableLike, text: Any, layers: bool
) -> TableLike:
    """Describe the clusters of an estimator. See `tepui.Clustering.describe`."""
    table, is_given = in_memory(table), text is not None and not isinstance(text, str)
    if table is None and isinstance(text, str):
        raise ValueError(f"text={text!r} names a column, so it needs the table; or give the texts themselves")
    rows = np.zeros((len(text), 1)) if table is None and is_given else table
    source = None if rows is None else source_of(rows, {"the texts": text} if is_given else {})
    described = _native.describe_model(
        result._context.runner, saved, source, "the texts" if is_given else text, layers
    )
    return as_frame(described, table)
