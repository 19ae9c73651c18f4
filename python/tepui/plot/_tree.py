"""The condensed tree. The core lays it out, and `tepui.compat.hdbscan` draws it with this too."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection

from .. import _native
from .._clustering import Clustering
from .._hierarchy import Hierarchy
from .._palette import colour_of
from .._types import Floats
from . import _style
from ._models import Model, number_of, tree_of

_TRUNK = "#BBBBBB"


class Icicle(NamedTuple):
    """A cluster down to its next split. It has a mass and a width from each lambda to the next."""

    parent: int
    #: The selected cluster that it is or lies within, or -1.
    cluster: int
    centre: float
    lambdas: Floats
    masses: Floats
    widths: Floats


def condensed_tree(
    model: Model, *, ax: Axes | None = None, max_leaves: int | None = None, log_size: bool = False
) -> Axes:
    """Draw how clusters narrow and split as the radius shrinks. Selected ones are coloured and numbered.

    Parameters
    ----------
    model : fitted clusterer, Clustering or Hierarchy
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.
    max_leaves : int, optional
        The most tips to draw, by default 64. The smallest branches go first, and selected clusters last.
    log_size : bool, default=False
        Make widths follow the logarithm of the number of rows, so that small clusters show.

    Returns
    -------
    matplotlib.axes.Axes
    """
    tree = tree_of(model)
    icicles = lay_out(tree, log_size=log_size, **({} if max_leaves is None else {"max_leaves": max_leaves}))
    icicles = [icicle._replace(cluster=number_of(model, icicle.cluster)) for icicle in icicles]
    ax, splits = _style.axes(ax), np.concatenate([icicle.lambdas[[0, -1]] for icicle in icicles])
    _, top = _style.radius_axis(ax, 1 / splits[splits > 0], "radius")

    def radii(lambdas: Floats) -> Floats:
        return 1 / np.maximum(lambdas, 0.95 / top)

    colours = [colour_of(icicle.cluster) if icicle.cluster >= 0 else _TRUNK for icicle in icicles]
    steps = [len(icicle.lambdas) - 1 for icicle in icicles]
    branches = [colours[icicle.parent] for icicle in icicles[1:]]
    draw(ax, icicles, radii, branches).set_color(np.repeat(colours, steps).tolist())
    marked = selected(icicles)
    named = {label: icicle for label, icicle in marked.items() if icicle.widths[0] > _style.THIN}
    middles = [(one.centre, np.sqrt(radii(one.lambdas[[0, -1]])).prod()) for one in named.values()]
    _style.name_places(ax, list(named), np.reshape(middles, (-1, 2)))
    if isinstance(tree, Clustering) and 0 < len(marked) < tree.n_clusters:
        ax.set_xlabel(f"{len(marked):,} of {tree.n_clusters:,} clusters")
    ax.spines["bottom"].set_visible(False)
    return ax


def lay_out(tree: Clustering | Hierarchy, **params: Any) -> list[Icicle]:
    """Return the icicles, each after its parent. `params` are the fields of the core's ``IcicleParams``."""
    icicles = _native.icicles(tree._context.runner, params, tree._core)
    return [Icicle(parent, cluster, centre, *steps.T) for parent, cluster, centre, steps, _ in icicles]


def selected(icicles: list[Icicle]) -> dict[int, Icicle]:
    """Return the topmost icicle of each selected cluster that is drawn, in the order of their labels."""
    tops = {icicle.cluster: icicle for icicle in reversed(icicles) if icicle.cluster >= 0}
    return dict(sorted(tops.items()))


def draw(
    ax: Axes, icicles: list[Icicle], height: Callable[[Floats], Floats], line_colours: Any
) -> PolyCollection:
    """Draw a bar for each step, at the `height` of its lambdas, and return the bars for colouring."""
    bars, branches = [], []
    for parent, _, centre, lambdas, _, widths in icicles:
        y, left, right = height(lambdas), centre - widths[:-1] / 2, centre + widths[:-1] / 2
        bars += list(
            np.transpose([(left, y[:-1]), (right, y[:-1]), (right, y[1:]), (left, y[1:])], (2, 0, 1))
        )
        if parent >= 0:
            branches.append([(icicles[parent].centre, y[0]), (centre, y[0])])
    # The edge closes the seams between bars, and keeps the thinnest visible.
    shapes = PolyCollection(bars, linewidths=0.7, edgecolors="face")
    ax.add_collection(shapes)
    ax.add_collection(LineCollection(branches, colors=line_colours, linewidths=0.7))
    ax.set(xlim=(-0.01, 1.01), xticks=[])
    return shapes
