"""The explorer, started from Python."""

import json
import sys
import time
import zlib
from dataclasses import replace
from html import escape
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._clustering import Clustering
from ._context import Context
from ._frames import Cells, cells_of
from ._labels import decode, is_blank, read_guidance
from ._messages import say, warn_of_missing
from ._table import Table, as_matrix, as_table, column_names
from ._types import Classes, Floats, Indices, LabelsLike, MatrixLike, Path, Size, Smooth, Unknown

#: A wider ``X`` is an embedding, whose columns would tell nothing in a row's card.
_MAX_SHOWN_FEATURES = 32
_FRAME_PIXELS = 760


class Shown(NamedTuple):
    """What the page shows of the rows."""

    title: str
    columns: list[tuple[str, Cells]]
    features: list[str]
    #: The column that clusters are named from, unless that is left to the explorer.
    text: str | None
    coordinates: list[tuple[str, Floats]] | None
    classes: list[str]
    #: The caller's label for an unlabelled row, or None for the usual ones.
    unknown: str | None


class Explorer:
    """The rows, labels and settings of a page that `explore` has opened.

    Attributes
    ----------
    url : str or None
        The page's address with its token, or None once it is closed.
    """

    def __init__(self, core: _native.Explorer, context: Context) -> None:
        self._core, self._context = core, context
        self.url: str | None = None
        self._shown_by_cell: int | None = None

    @property
    def selection(self) -> Indices:
        """The numbers of the rows that are selected in the page now, ascending."""
        return self._core.selection(self._context.runner)

    @property
    def y(self) -> Classes:
        """Each row's label as it is now. They are numbers, with -1 for unknown, if all are numbers."""
        codes, classes = self._core.labels(self._context.runner)
        return decode(codes, _classes(classes), self._context.unknown)

    @property
    def unknown(self) -> Unknown:
        """The label of an unlabelled row, as it was given."""
        return self._context.unknown

    @property
    def must_link(self) -> list[tuple[int, int]]:
        """The pairs of rows that belong together."""
        return self._core.pairs()[0]

    @property
    def cannot_link(self) -> list[tuple[int, int]]:
        """The pairs of rows that belong apart."""
        return self._core.pairs()[1]

    def clusters(self) -> Clustering:
        """Return the clusters of HDBSCAN at the page's present settings and labels."""
        core, classes = self._core.clusters(self._context.runner)
        return Clustering(core, replace(self._context, classes=_classes(classes)))

    def report(self, path: Path) -> None:
        """Write the views at the present settings and labels as one HTML file that works offline."""
        self._core.report(self._context.runner, path)

    def wait(self) -> None:
        """Serve the page until Ctrl-C, and then close it."""
        try:
            while self.url:
                time.sleep(0.1)
        except KeyboardInterrupt:
            self.close()

    def close(self) -> None:
        """Stop the server. The labels and the clusters can still be read."""
        self._core.close()
        self.url = None
        _serving.discard(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<tepui.Explorer {f'at {self.url}' if self.url else 'without a server'}>"

    def _ipython_display_(self) -> None:
        """Show the page in a notebook's cell. `explore` has done so if it is that cell's last line."""
        notebook, display = _notebook(), sys.modules["IPython.display"].display
        bundle = {"text/plain": repr(self)}
        if notebook and self.url:
            if self._shown_by_cell == notebook.execution_count:
                return
            self._shown_by_cell = notebook.execution_count
            bundle["text/html"] = _frame(self.url)
        display(bundle, raw=True)


def _notebook() -> Any:
    """Return IPython's shell if it is the kernel of a notebook, and otherwise None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


def _frame(url: str) -> str:
    address, size = escape(url), f"width:100%;height:{_FRAME_PIXELS}px;border:0"
    return (
        f'<iframe src="{address}" title="tepui explorer" style="{size}" allow="clipboard-write"></iframe>'
        f'<a href="{address}" target="_blank" rel="noreferrer">Open in a tab</a>'
    )


#: A page stays open even if the caller drops its explorer.
_serving: set[Explorer] = set()


def explore(
    X: MatrixLike,
    y: LabelsLike = None,
    *,
    unknown: Unknown = "auto",
    table: Any = None,
    text: str | None = None,
    coordinates: MatrixLike | None = None,
    must_link: ArrayLike | None = None,
    cannot_link: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    min_samples: Size = "auto",
    min_cluster_size: Size = "auto",
    max_min_samples: int | None = None,
    metric: str = "euclidean",
    metric_params: dict[str, float] | None = None,
    smooth: Smooth = False,
    neighbors: str = "auto",
    label_file: Path | None = None,
    report: Path | None = None,
    title: str = "X",
    port: int = 0,
    open_browser: bool = True,
    block: bool | None = None,
    n_jobs: int | None = None,
    verbose: bool | int = False,
    device: str = "cpu",
) -> Explorer:
    """Open the rows in the browser or in a notebook's cell, to read them, change settings and label them.

    Parameters
    ----------
    X, y, must_link, cannot_link, sample_weight
        As in `GuidedHDBSCAN.fit`.
    unknown : "auto", None, number or str, default="auto"
        As in `GuidedHDBSCAN`.
    table : data frame or dict of columns, optional
        More columns to show for each row and to export, such as the texts behind embeddings.
    text : str, optional
        The column of ``table`` whose words name the clusters. By default it is the one that holds sentences.
    coordinates : array-like of shape (n_samples, 2), optional
        Where to draw the rows. By default that is ``X`` if it has two columns, and otherwise a projection.
    min_samples, min_cluster_size : int or "auto", default="auto"
        Where the sliders start.
    max_min_samples : int, optional
        Where the first slider ends: 50, or ``min_samples`` if that is more.
    label_file : str or path, optional
        Where labels and pairs are saved as they are made, and read from if it exists. By default it is
        ``tepui-CHECKSUM.labels.csv`` in the current folder, so the same ``X`` finds its labels again.
    report : str or path, optional
        Write the views as one HTML file that works offline, and start no server.
    title : str, default="X"
        What the page calls the rows.
    port : int, default=0
        The port to listen on, at 127.0.0.1. With 0 it is any free one.
    open_browser : bool, default=True
        Whether to show the page, which in a notebook is in the cell, or only to print its address.
    block : bool, optional
        Whether to return only after Ctrl-C. By default a script waits, and a prompt or notebook does not.
    metric, metric_params, smooth, neighbors, n_jobs, verbose, device
        As in `HDBSCAN`.

    Returns
    -------
    Explorer
    """
    matrix = as_matrix(X)
    context = Context(n_jobs, verbose, columns=column_names(X), device=device, unknown=unknown)
    rows = as_table(matrix, sample_weight, distances=metric == "precomputed")
    known, classes = read_guidance(y, must_link, cannot_link, unknown)
    features = {} if metric == "precomputed" else _features(matrix, context.columns)
    columns = {name: cells_of(values) for name, values in (_columns_of(table) | features).items()}
    labels = [] if classes is None else [_text(label) for label in classes.tolist()]
    marker = None if unknown == "auto" else "" if is_blank(unknown) else _text(unknown)
    shown = Shown(title, list(columns.items()), list(features), text, _axes(coordinates), labels, marker)
    params = {
        "min_samples": min_samples,
        "min_cluster_size": min_cluster_size,
        "max_min_samples": max_min_samples,
        "smooth": smooth,
        "neighbors": neighbors,
        "metric": metric,
        "metric_params": metric_params,
        "is_weighted": sample_weight is not None,
    }
    label_file = label_file or f"tepui-{_checksum(rows):08x}.labels.csv"
    core = _native.Explorer(context.runner, params, rows, known, shown, label_file)
    warn_of_missing(core.graph.missing_rows(), metric)
    explorer = Explorer(core, context)
    if report is not None:
        explorer.report(report)
        return explorer

    is_notebook = _notebook() is not None
    explorer.url, is_shown = core.serve(context.runner, port, open_browser and not is_notebook, is_notebook)
    _serving.add(explorer)
    if is_notebook and open_browser:
        explorer._ipython_display_()
        is_shown = True
    block = not (is_notebook or hasattr(sys, "ps1") or sys.flags.interactive) if block is None else block
    if block or not is_shown:
        say(f"the explorer is at {explorer.url}{' until Ctrl-C' if block else ''}")
    if block:
        explorer.wait()
    return explorer


def _features(matrix: MatrixLike, names: list[str] | None) -> dict[str, Any]:
    if matrix.shape[1] > _MAX_SHOWN_FEATURES:
        return {}
    dense = matrix if isinstance(matrix, np.ndarray) else matrix.toarray()
    return dict(zip(names or (f"x{at}" for at in range(dense.shape[1])), dense.T, strict=False))


def _columns_of(table: Any) -> dict[str, Any]:
    if table is None:
        return {}
    if not isinstance(table, dict) and not hasattr(table, "columns"):
        raise ValueError('table must be a data frame or a dict of columns, such as {"text": texts}')
    return {str(name): table[name] for name in getattr(table, "columns", table)}


def _axes(coordinates: MatrixLike | None) -> list[tuple[str, Floats]] | None:
    if coordinates is None:
        return None
    values = np.asarray(coordinates, np.float64)
    if values.ndim != 2 or values.shape[1] != 2:
        raise ValueError(f"coordinates must have two columns, got the shape {values.shape}")
    return list(zip(column_names(coordinates) or "xy", np.ascontiguousarray(values.T), strict=True))


def _text(label: object) -> str:
    """Spell a class as it would be typed, so that 1.0 and a typed 1 are one class."""
    return str(int(label) if isinstance(label, float) else label)


def _classes(labels: str) -> Classes:
    values = json.loads(labels)
    return np.array(values, int if all(isinstance(value, int) for value in values) else object)


def _checksum(rows: Table) -> int:
    checksum = rows.n_columns
    # Compact rows count as float32, so that a change of type alone does not lose the labels.
    values = rows.values.view(np.float16) if rows.values.dtype == np.uint16 else rows.values
    values = values.astype(np.float32) if values.dtype in (np.float16, np.int8) else values
    for part in (values, *(rows.pattern or ())):
        checksum = zlib.crc32(part.data, checksum)
    return checksum
