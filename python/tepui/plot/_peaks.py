"""The decision graph of density peaks."""

import numpy as np
from matplotlib.axes import Axes

from .._palette import colour_of
from .._peaks import DensityPeaks
from . import _style

_OTHERS = "#999999"


def decision_graph(model: DensityPeaks, *, ax: Axes | None = None) -> Axes:
    """Draw each row's distance to a denser one against its density. The centres are coloured and numbered.

    Parameters
    ----------
    model : fitted DensityPeaks or SSDPC
        Its ``min_density`` and ``min_delta``, if it has them, are drawn as lines.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if not isinstance(model, DensityPeaks):
        raise TypeError(f"only DensityPeaks and SSDPC have a decision graph, not {type(model).__name__}")
    places = np.column_stack([model.density_, model.delta_])
    # A row in a pile, or in a piece of its own, can be infinitely dense or far. It goes just past the rest.
    ends = np.where(np.isfinite(places), places, 0).max(axis=0)
    places = np.minimum(places, np.where(ends > 0, 1.1 * ends, 1))
    ax, centres = _style.axes(ax), places[model.centers_]
    _style.dots(ax, places, _OTHERS, len(places), size=3)
    ax.scatter(
        centres[:, 0], centres[:, 1], s=50, c=[colour_of(label) for label in model.cluster_numbers_], zorder=3
    )
    for line, threshold in (ax.axvline, model.min_density), (ax.axhline, model.min_delta):
        if threshold is not None:
            line(threshold, color=_OTHERS, linestyle="--", linewidth=1)
    ax.set(xlabel="density", ylabel="distance to a denser row", ymargin=0.08)
    _style.name_places(ax, model.cluster_numbers_.tolist(), centres, rise=9)
    return ax
