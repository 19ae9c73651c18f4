"""Tables of pandas, polars and Arrow on their way to the commands' own reader, and results on their way back.

None of the three is a dependency, so each is recognised by its module and imported only then.
"""

import io
import json
import os
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ._table import as_matrix

#: A path or several, a pandas, polars or Arrow table, or an array.
TableLike: TypeAlias = Any
Library: TypeAlias = Literal["pandas", "polars", "pyarrow"]
#: Numbers, or texts with ``None`` for missing ones.
Cells: TypeAlias = NDArray[Any] | list[str | None]
#: Paths, the content of a file, or a matrix with further columns beside it.
Source: TypeAlias = list[str] | bytes | tuple[NDArray[Any], list[tuple[str, Cells]]]
#: A name, the values, and for whole numbers which are missing.
Column: TypeAlias = tuple[str, Cells, NDArray[np.bool_] | None]


def library_of(table: TableLike) -> Library | None:
    """Return the library of a data frame, or ``None`` for anything else."""
    modules = {kind.__module__.partition(".")[0] for kind in type(table).__mro__}
    if "pandas" in modules:
        return "pandas" if table.ndim == 2 else None
    if "polars" in modules:
        return "polars" if hasattr(table, "collect_schema") else None
    return "pyarrow" if hasattr(table, "__arrow_c_stream__") else None


def paths_of(table: TableLike) -> list[str] | None:
    given = table if isinstance(table, list | tuple) else [table]
    if given and all(isinstance(path, str | os.PathLike) for path in given):
        return [os.fspath(path) for path in given]
    return None


def in_memory(table: TableLike) -> TableLike:
    """Return a lazy frame or a stream as a table, which can be read twice."""
    if isinstance(table, Mapping):
        return _of_mapping(table)
    if library_of(table) == "polars":
        return table.lazy().collect()
    return import_module("pyarrow").table(table) if library_of(table) == "pyarrow" else table


def _of_mapping(columns: Mapping[str, Any]) -> TableLike:
    library = _installed()
    if library is None:
        raise ValueError("a dict of columns needs pandas, polars or pyarrow; give a path or an array")
    module = import_module(library)
    return module.table(dict(columns)) if library == "pyarrow" else module.DataFrame(dict(columns))


def names_of(table: TableLike) -> list[Any]:
    """Return the labels of a frame's columns, and none for anything else."""
    library = library_of(table)
    return [] if library is None else list(table.column_names if library == "pyarrow" else table.columns)


def source_of(table: TableLike, beside: Mapping[str, Any] | None = None) -> Source:
    """Return a table for the core, with the columns `beside` it after its own."""
    extra = [(name, cells_of(values)) for name, values in (beside or {}).items()]
    if paths := paths_of(table):
        if extra:
            raise ValueError(f"with a path, {extra[0][0]} must be the name of one of its columns")
        return paths
    library = library_of(table)
    if library is None:
        return _matrix(table), extra
    for name, cells in extra:
        if len(cells) != len(table):
            raise ValueError(f"{name} has {len(cells):,} values for {len(table):,} rows")
    table = with_columns(table, [(name, cells, None) for name, cells in extra])
    if library == "polars":
        return bytes(table.write_ipc_stream(None).getbuffer())
    if library == "pandas" and not find_spec("pyarrow"):
        return _as_text(table)
    arrow, content = import_module("pyarrow"), io.BytesIO()
    table = _as_arrow(table) if library == "pandas" else table
    with arrow.ipc.new_stream(content, table.schema) as stream:
        stream.write_table(table)
    return content.getvalue()


def _matrix(rows: Any) -> NDArray[Any]:
    if sparse.issparse(rows):
        raise ValueError("a sparse matrix is not a table; fit it with an estimator, such as tepui.HDBSCAN")
    matrix = as_matrix(np.reshape(rows, (-1, 1)) if np.ndim(rows) == 1 else rows)
    return np.require(
        matrix, np.float32 if matrix.dtype in (np.float16, np.float32) else np.float64, ("C", "A")
    )


def cells_of(values: Any) -> Cells:
    """Return a list, an array or a series as numbers, or else as texts."""
    # An array of strings would give every row the room of the longest.
    is_text = isinstance(values, list) and any(isinstance(value, str) for value in values)
    array = np.asarray(values, object if is_text else None)
    if array.ndim == 1 and array.dtype.kind in "biuf" and array.dtype != np.uint64:
        return np.ascontiguousarray(array, np.float64 if array.dtype.kind == "f" else np.int64)
    return [None if _is_missing(value) else str(value) for value in array]


def _is_missing(value: object) -> bool:
    return (
        value is None
        or type(value).__name__ in ("NAType", "NaTType")
        or (isinstance(value, float) and np.isnan(value))
    )


def _as_arrow(frame: Any) -> Any:
    """Convert column by column, so that one of mixed objects becomes text and the index stays out."""
    arrow = import_module("pyarrow")

    def column(series: Any) -> Any:
        if series.dtype.name == "geometry":
            return arrow.array(series.to_wkb(), arrow.binary())
        try:
            return arrow.array(series, from_pandas=True)
        except (arrow.ArrowException, OverflowError, TypeError, ValueError):
            return arrow.array(
                [None if _is_missing(value) else str(value) for value in series], arrow.string()
            )

    table = arrow.table([column(series) for _, series in frame.items()], names=[str(name) for name in frame])
    if name := getattr(type(frame), "active_geometry_name", None) and frame.active_geometry_name:
        crs = frame.crs and frame.crs.to_json_dict()
        geo = {"primary_column": str(name), "columns": {str(name): {"encoding": "WKB", "crs": crs}}}
        return table.replace_schema_metadata({"geo": json.dumps(geo)})
    return table


def _as_text(frame: Any) -> bytes:
    """NumPy would print an embedding cut short, and a list is printed whole."""
    frame = frame.set_axis([str(name) for name in frame], axis=1)
    for at in np.flatnonzero(frame.dtypes == "object"):
        frame.isetitem(
            at, [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in frame.iloc[:, at]]
        )
    return str(frame.to_csv(index=False)).encode()


def _installed() -> Library | None:
    libraries: list[Library] = ["pandas", "polars", "pyarrow"]
    return next((library for library in libraries if find_spec(library)), None)


def _values(library: Library | None, cells: Cells, missing: NDArray[np.bool_] | None) -> Any:
    """Return a column in a library's own form, with its own mark for missing values."""
    if library is None:
        return (
            np.array(cells, object)
            if isinstance(cells, list)
            else np.ma.array(cells, mask=missing)
            if missing is not None
            else cells
        )
    module = import_module(library)
    if library == "pandas":
        return cells if missing is None else module.arrays.IntegerArray(cells, missing)
    if library == "pyarrow":
        return module.array(cells, mask=missing, from_pandas=True)
    series = module.Series(cells, nan_to_null=True)
    return series if missing is None else series.set(module.Series(missing), None)


def frame_of(columns: list[Column], like: TableLike) -> TableLike:
    """Return the columns as a frame of the library of `like`, or else of any, or else as a dict of arrays."""
    library = library_of(like) or _installed()
    values = {name: _values(library, cells, missing) for name, cells, missing in columns}
    if library is None:
        return values
    module = import_module(library)
    return module.table(values) if library == "pyarrow" else module.DataFrame(values)


def with_columns(table: TableLike, columns: list[Column]) -> TableLike:
    """Return a frame with more columns. As in the command's output, a name that is taken gets a number."""
    library, taken, values = library_of(table), {str(name) for name in names_of(table)}, {}
    for stem, cells, missing in columns:
        names = (f"{stem}_{copy}" if copy > 1 else stem for copy in range(1, len(taken) + 2))
        values[next(name for name in names if name not in taken)] = _values(library, cells, missing)
    if library == "pandas":
        return table.assign(**values) if values else table
    if library == "polars":
        return table.with_columns(**values)
    for name, array in values.items():
        table = table.append_column(name, array)
    return table


def reader() -> tuple[str, Any] | None:
    """Return the ending of a file that an installed library can read, and its function for that."""
    library = _installed()
    if library == "pandas" and not find_spec("pyarrow"):
        return ".tsv", lambda path: import_module("pandas").read_csv(path, sep="\t")
    if library == "pyarrow":
        return ".parquet", import_module("pyarrow.parquet").read_table
    return library and (".parquet", import_module(library).read_parquet)
