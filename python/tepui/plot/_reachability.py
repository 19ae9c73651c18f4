"""The reachability plot."""

import numpy as np
from matplotlib.axes import Axes

from .._bubbles import masses_as_rows
from .._clustering import Clustering
from .._palette import COLOURS, colour_of
from . import _style
from ._models import Model, number_of, tree_of

#: More than a plot is wide in pixels.
_BARS = 2000


def reachability(model: Model, *, ax: Axes | None = None) -> Axes:
    """Draw the rows in OPTICS order, each as high as the radius that reaches it. Clusters are valleys.

    Beyond 2,000 rows a bar stands for several and is as high as the highest, so no peak is lost.

    Parameters
    ----------
    model : fitted clusterer, Clustering or Hierarchy
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    tree = tree_of(model)
    hierarchy = tree.hierarchy if isinstance(tree, Clustering) else tree
    rows = hierarchy.ordering[~np.isnan(hierarchy.core_distances[hierarchy.ordering])]
    radii = hierarchy.reachability[rows]
    # Nothing reaches the first row, which is no peak.
    radii[0] = hierarchy.core_distances[rows[0]]
    edges = np.linspace(0, len(rows), min(len(rows), _BARS) + 1).astype(np.intp)
    heights, middles = np.maximum.reduceat(radii, edges[:-1]), rows[(edges[:-1] + edges[1:]) // 2]
    labels = np.zeros_like(middles)
    if isinstance(tree, Clustering):
        labels[:] = [number_of(model, label) for label in tree.labels[middles].tolist()]

    ax = _style.axes(ax)
    bottom, top = _style.radius_axis(ax, heights, "reachability")
    heights, turns = heights.clip(bottom, top), np.where(labels < 0, -1, labels % len(COLOURS))
    for turn in np.unique(turns).tolist():
        bars = np.where(turns == turn, heights, np.nan)
        ax.stairs(bars, edges, baseline=bottom, fill=True, color=colour_of(turn), linewidth=0)
    ax.set(
        xlim=(0, len(rows)),
        xlabel=f"{'rows' if masses_as_rows(tree._core.graph) is None else 'bubbles'} in order",
    )
    ax.locator_params("x", nbins=4, integer=True)
    ax.xaxis.set_major_formatter("{x:,.10g}")
    if isinstance(tree, Clustering):
        shown = np.flatnonzero(np.bincount(labels + 1)[1:] > _style.THIN * len(labels)).tolist()
        places = [(np.median((edges[:-1] + edges[1:])[labels == label]) / 2, bottom) for label in shown]
        _style.name_places(ax, shown, np.reshape(places, (-1, 2)), rise=7)
    return ax
