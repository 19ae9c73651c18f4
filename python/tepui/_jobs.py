"""The commands' own jobs as functions: a table in, and the table with its results out."""

import json
import tempfile
from datetime import timedelta
from functools import cached_property
from html import escape
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from . import _frames, _native
from ._context import Runner
from ._description import as_frame
from ._frames import TableLike
from ._loading import restore
from ._messages import say, warn
from ._result import Result

#: The options that name one column, and may be given its values instead.
_ROLES = ("labels", "weights", "by", "time", "text")
_NAMING_COLUMNS = (*_ROLES, "columns", "ignore", "categories", "keep", "show", "coordinates")
_LINES_IN_NOTEBOOK = 30


class TableResult:
    """What `cluster`, `classify`, `outliers` and `predict` return. It prints as the command's summary.

    Attributes
    ----------
    table : data frame
        The rows with the command's columns added. A frame keeps its library, its index and its types. A file
        is read into pandas, or else polars or Arrow. For an array it holds the added columns alone.
    model : estimator
        What `tepui.load` would give for the saved model. It takes new rows as tables of the same kind.
    description : data frame
        `describe()`, for the result of `cluster`.
    summary : dict
        The facts that the command prints with ``--json``.
    """

    def __init__(self, outcome: _native.Outcome, table: TableLike, runner: Runner, layers: bool) -> None:
        self._outcome, self._given, self._runner, self._layers = outcome, table, runner, layers
        self.summary: dict[str, Any] = json.loads(outcome.facts)

    @cached_property
    def table(self) -> TableLike:
        added = self._outcome.added()
        if _frames.library_of(self._given):
            return _frames.with_columns(self._given, added)
        reader = _frames.reader()
        if not (reader and _frames.paths_of(self._given) and self._outcome.has_table):
            return _frames.frame_of(added, None)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / f"table{reader[0]}"
            self._outcome.write_table(self._runner, path)
            return _frames.with_columns(reader[1](path), added)

    @cached_property
    def model(self) -> Any:
        unpacked = self._outcome.model()
        return unpacked and restore(*unpacked, reads_tables=True, n_jobs=self._runner.n_jobs)

    @cached_property
    def description(self) -> TableLike:
        return self.describe()

    def describe(self, *, text: str | None = None, layers: bool | None = None) -> TableLike:
        """Return a line for each cluster: its name, its size, its typical rows, and what sets it apart.

        Parameters
        ----------
        text : str, optional
            The column of texts to take words from. By default it is the job's own ``text``, if any.
        layers : bool, optional
            Whether the clusters of every layer get a line. By default it is the job's own ``layers``.

        Returns
        -------
        data frame
            The columns that the command's ``--describe`` writes.
        """
        described = self._outcome.describe(self._runner, text, self._layers if layers is None else layers)
        return as_frame(described, self._given)

    def predict(self, table: TableLike, **options: Any) -> "TableResult":
        """Apply the model to new rows. See `tepui.predict`."""
        return predict(self.model, table, **options)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file, which `tepui.load`, `tepui.predict` and the command line read."""
        if self.model is None:
            raise ValueError("this job fitted no model")
        self.model.save(path)

    def __repr__(self) -> str:
        return self._outcome.summary.rstrip()

    def _repr_html_(self) -> str:
        lines = ""
        if self._outcome.has_clusters:
            lines = self._outcome.describe(self._runner, None, False).html(_LINES_IN_NOTEBOOK)
        # The classes keep MathJax from reading dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore"><pre>{escape(repr(self))}</pre>{lines}</div>'


def cluster(table: TableLike, **options: Any) -> TableResult:
    """Find clusters in a table as ``tepui cluster`` does, with its options and its defaults.

    Parameters
    ----------
    table : path, list of paths, data frame or array
        Whatever the command reads; a pandas, GeoPandas, polars or Arrow table; or an array.
    **options
        The command's options, with underscores for hyphens, as in ``mixed=True``, ``columns=["a", "b"]``,
        ``eps="200m"`` or ``within=("50km", "7d")``. ``scale=False`` is ``--no-scale``. A column is given
        by its name, or by its position from 0. Except with a path, ``labels``, ``weights``, ``by``, ``time``
        and ``text`` may be the values themselves. ``n_jobs`` is as in the estimators, and ``verbose`` prints
        the summary.

    Returns
    -------
    TableResult
        Its table has ``cluster``, which is -1 for noise and missing for a row that could not be placed.

    Examples
    --------
    >>> result = tepui.cluster(customers, mixed=True)  # doctest: +SKIP
    >>> result.table, result.model, result.describe()  # doctest: +SKIP
    """
    return _run("cluster", table, None, options)


def classify(table: TableLike, labels: Any = None, **options: Any) -> TableResult:
    """Spread a few labels to every row as ``tepui classify`` does, with its options and its defaults.

    Parameters
    ----------
    table, **options
        As in `cluster`.
    labels : str or array-like
        The column with the classes of some rows, or those classes.

    Returns
    -------
    TableResult
        Its table has ``predicted`` and ``confidence``.
    """
    return _run("classify", table, None, {"labels": labels, **options})


def outliers(table: TableLike, **options: Any) -> TableResult:
    """Find the unusual rows as ``tepui outliers`` does, with its options and its defaults.

    Parameters
    ----------
    table, **options
        As in `cluster`.

    Returns
    -------
    TableResult
        Its table has ``outlier_score``, ``outlier_rank``, ``outlier`` and ``outlier_reason``.
    """
    return _run("outliers", table, None, options)


def predict(model: Any, table: TableLike, **options: Any) -> TableResult:
    """Apply a model to the rows of a table as ``tepui predict`` does.

    The model's columns are found by name among any others, and are prepared as the fitted ones were.

    Parameters
    ----------
    model : path, estimator or TableResult
        A model file, or what was fitted.
    table, **options
        As in `cluster`.

    Returns
    -------
    TableResult
        Its table has the columns that the model's own command adds.
    """
    if isinstance(model, str | PathLike):
        return _run("predict", table, _native.load(Runner(), model), options)
    model = model.model if isinstance(model, TableResult) else model
    if not isinstance(model, Result) and not hasattr(model, "_saved_as"):
        raise TypeError(f"model must be a model file or a fitted model of tepui, got {model!r}")
    return _run("predict", table, model._saved(), options)


def _run(
    command: str, table: TableLike, model: "_native.Saved | None", options: dict[str, Any]
) -> TableResult:
    table, options = _frames.in_memory(table), {name: own for name, own in options.items() if own is not None}
    runner, verbose = Runner(options.pop("n_jobs", None)), options.pop("verbose", False)
    names, beside = _frames.names_of(table), {}
    for role in _ROLES:
        if _are_values(role, options.get(role), names):
            # No column of the caller's has this name, unless by design.
            beside[f"the {role}"], options[role] = options[role], f"the {role}"
    settings = [(name, _setting(name, value, names)) for name, value in options.items()]
    outcome = _native.run_job(runner, command, _frames.source_of(table, beside), model, settings)
    result = TableResult(outcome, table, runner, bool(options.get("layers")))
    if verbose:
        say(f"\n{result!r}")
    for warning in result.summary["warnings"]:
        warn(warning)
    return result


def _are_values(role: str, given: Any, names: list[Any]) -> bool:
    """Return whether an option holds a value for each row. ``time`` may name a date and a time of day."""
    if (
        isinstance(given, str)
        or not hasattr(given, "__len__")
        or (isinstance(given, tuple) and given in names)
    ):
        return False
    return not (role == "time" and isinstance(given, list | tuple) and len(given) <= 2)


def _setting(name: str, value: Any, names: list[Any]) -> bool | list[str]:
    """Spell an option's value as it would be typed."""
    if isinstance(value, bool | np.bool_):
        return bool(value)
    is_one = (
        isinstance(value, str | PathLike)
        or not hasattr(value, "__iter__")
        or (isinstance(value, tuple) and value in names)
    )

    def spelled(item: Any) -> str:
        if isinstance(item, PathLike):
            return str(fspath(item))
        if isinstance(item, timedelta | np.timedelta64):
            seconds = item.total_seconds() if isinstance(item, timedelta) else item / np.timedelta64(1, "s")
            return f"{seconds}s"
        if name in _NAMING_COLUMNS and isinstance(item, int | np.integer) and item not in names:
            # The command counts from 1, and would first look for a column of that name.
            return str(names[item] if -len(names) <= item < len(names) else item + 1)
        return str(item)

    return [spelled(item) for item in ([value] if is_one else value)]
