"""How alike the settings of a sweep are."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from .._sweep import Sweep
from . import _style

_MOST_TICKS = 10


def agreement_map(sweep: Sweep, *, ax: Axes | None = None, index: Literal["hai", "ari"] = "hai") -> Axes:
    """Draw the agreement of every two values of ``min_samples``. A bright block is a stable range.

    Parameters
    ----------
    sweep : Sweep
        Its representatives and its recommendation are marked on the diagonal.
    ax : matplotlib.axes.Axes, optional
        By default, those of a new figure.
    index : {"hai", "ari"}, default="hai"
        Compare the hierarchies, or the flat clusters.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if not isinstance(sweep, Sweep):
        raise TypeError(
            f"an agreement map needs the Sweep from DensityGraph.sweep, not {type(sweep).__name__}"
        )
    if index not in ("hai", "ari"):
        raise ValueError(f'index must be "hai" or "ari", got {index!r}')
    order = np.argsort(sweep.min_samples, kind="stable")
    values = (sweep.agreement if index == "hai" else sweep.rand_indices)[np.ix_(order, order)]
    ax, positions = _style.axes(ax), np.argsort(order)
    scale = {"cmap": "viridis", "vmin": min(values.min(), 0.99), "vmax": 1}
    image = ax.imshow(values, origin="lower", interpolation="nearest", **scale)
    ax.figure.colorbar(image, ax=ax, label=index.upper()).outline.set_visible(False)

    typical, best = positions[sweep.representatives], positions[sweep.best]
    ax.plot(typical, typical, "o", mfc="white", mec="black", label="representative")
    ax.plot(best, best, "*", ms=14, mfc="black", mec="white", label=f"best: {sweep.min_samples[sweep.best]}")
    ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False, handletextpad=0)
    ticks = range(0, len(order), -(-len(order) // _MOST_TICKS))
    for axis in ax.xaxis, ax.yaxis:
        axis.set_ticks(ticks, [str(sweep.min_samples[order[tick]]) for tick in ticks])
        axis.set_label_text("min_samples")
    return ax
