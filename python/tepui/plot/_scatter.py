"""The rows as dots."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from numpy.typing import NDArray
from scipy import sparse

from .. import _native
from .._classification import Classification
from .._clustering import Clustering
from .._context import Runner
from .._graph import DensityGraph
from .._labels import as_labels, encode
from .._numbering import Numbered
from .._palette import NOISE, colour_of, colours_of
from .._peaks import Peaks
from .._result import Result
from .._table import as_matrix, as_table, column_names
from .._types import Floats, LabelsLike, MatrixLike
from . import _style
from ._models import Model, result_of

_SHADES = 32
#: The layout reads this many of each row's neighbours, so that one search serves it.
_NEIGHBOURS = 30
#: Names are tried for this many of the largest groups.
_NAMED = 100


def scatter(
    X: MatrixLike,
    color: Model | LabelsLike = None,
    *,
    metric: str | None = None,
    layer: int | None = None,
    ax: Axes | None = None,
    max_rows: int = 20_000,
) -> Axes:
    """Draw the rows, coloured by cluster, class or score.

    Parameters
    ----------
    X : array, frame or sparse matrix of shape (n_samples, n_features)
        Two columns are drawn as they are. More are laid out from their neighbours, so that clusters lie
        apart and have room in proportion to their rows.
    color : fitted model, or array-like of shape (n_samples,), optional
        A model gives its clusters or classes. Floats, such as ``outlier_scores_``, go on a colour scale.
        Anything else is taken as labels, with -1, None or "" in grey.
    metric : str, optional
        How rows are compared. By default that of the model, or else cosine for embeddings.
    layer : int, optional
        Colours by this one of a clusterer's ``layers_``, and not by its ``labels_``.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.
    max_rows : int, default=20000
        With more than two columns, only a sample of this many rows is laid out and drawn.

    Returns
    -------
    matplotlib.axes.Axes
    """
    matrix, result = as_matrix(X), result_of(color)
    n_rows, n_columns = matrix.shape
    values, fitted_metric = _values(color, layer, n_rows)
    if max_rows < 1:
        raise ValueError(f"max_rows must be at least 1, got {max_rows}")
    is_map = (metric or fitted_metric) == "haversine"
    if n_columns <= 2:
        places = np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, float)
        places, names = np.pad(places, [(0, 0), (0, 2 - n_columns)]), [*(column_names(X) or []), "", ""]
        if is_map:
            places, names = np.degrees(places[:, ::-1]), ["longitude", "latitude"]
    elif (metric or fitted_metric) == "precomputed" and n_rows == n_columns:
        raise ValueError(
            "distances have no coordinates to draw; pass the rows, or two columns to draw them at"
        )
    else:
        rows = np.sort(np.random.default_rng(0).permutation(n_rows)[:max_rows])
        places, values, names = _picture(matrix[rows], metric, fitted_metric), values[rows], ["", ""]

    ax, finite = _style.axes(ax), np.isfinite(places).all(axis=1)
    _style.name_axes(ax, *names[:2])
    if is_map:
        ax.set_aspect("equal")
    if n_columns > 2:
        ax.set(xticks=[], yticks=[], xlabel=f"{len(places):,} of {n_rows:,} rows" * (len(places) < n_rows))
    if color is None:
        _style.dots(ax, places[finite], colour_of(0), len(places))
    elif values.dtype.kind == "f" and not isinstance(result, Result):
        _by_score(ax, places[finite], values[finite])
    else:
        grey = "unknown" if isinstance(result, Classification) or values.dtype.kind != "i" else "noise"
        unknown = result._context.unknown if isinstance(result, Classification) else "auto"
        _by_group(ax, places[finite], *encode(values[finite], unknown), grey)
    return ax


def _picture(matrix: MatrixLike, metric: str | None, fitted_metric: str | None) -> Floats:
    # These need more than the rows: a power, the distances themselves, or the caller's function.
    if metric is None and fitted_metric not in ("minkowski", "precomputed", "function"):
        metric = fitted_metric
    runner = Runner()
    graph = DensityGraph(_NEIGHBOURS + 1, metric=metric or _native.natural_metric(runner, as_table(matrix)))
    return graph.fit(matrix)._fitted._core.picture(runner)


def _values(color: object, layer: int | None, n_rows: int) -> tuple[NDArray[Any], str | None]:
    """Return what colours each row, and the metric of the model that it comes from."""
    values: NDArray[Any]
    result, metric = result_of(color), None
    if layer is not None:
        if not isinstance(result, Clustering):
            raise TypeError("layer needs color to be a fitted clusterer, such as HDBSCAN")
        layers = result.layers.labels
        if not -len(layers) <= layer < len(layers):
            raise ValueError(f"layer must be from 0 to {len(layers) - 1}, got {layer}")
        values, metric = layers[layer], result._core.graph.metric
    elif isinstance(result, Clustering | Classification | Peaks):
        # A stream's labels are those of its last batch, under its own numbers.
        values = color.labels_ if isinstance(color, Numbered) else result.labels
        metric = result._core.graph.metric
    elif isinstance(result, Result):
        raise TypeError("color must be a model with clusters or classes, or have a value for each row")
    else:
        values = np.zeros(n_rows) if result is None else as_labels(result)
    if len(values) != n_rows:
        raise ValueError(f"color has {len(values):,} rows, but X has {n_rows:,}")
    return values, metric


def _by_score(ax: Axes, places: Floats, scores: Floats) -> None:
    known = np.isfinite(scores)
    _style.dots(ax, places[~known], NOISE, len(places))
    if known.any():
        scale = ScalarMappable(Normalize(scores[known].min(), scores[known].max()), "viridis_r")
        ax.figure.colorbar(scale, ax=ax).outline.set_visible(False)
        shades = np.where(known, np.round(np.asarray(scale.norm(scores)) * _SHADES), -1)
        for shade in range(_SHADES + 1):
            _style.dots(ax, places[shades == shade], scale.cmap(shade / _SHADES), len(places))


def _by_group(ax: Axes, places: Floats, codes: NDArray[Any], names: NDArray[Any], grey: str) -> None:
    colours = colours_of(names)
    by_code = np.array([*colours, NOISE])
    for colour in dict.fromkeys([NOISE, *colours]):
        _style.dots(ax, places[(by_code == colour)[codes]], colour, len(places))
    if len(set(colours)) == len(colours):
        rest = int((codes < 0).any())
        _style.legend(ax, names.tolist() + [grey] * rest, colours + [NOISE] * rest)
        return
    # Colours repeat, so a legend would not tell the groups apart.
    largest = np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:_NAMED]
    middles = np.reshape([_middle(places[codes == code]) for code in largest], (-1, 2))
    _style.name_places(ax, names[largest].tolist(), middles)


def _middle(places: Floats) -> Floats:
    """Return a row, since the median of a ring is not on it."""
    middle: Floats = places[np.abs(places - np.median(places, axis=0)).sum(axis=1).argmin()]
    return middle
