"""The marks, names and axes that the plots share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke
from matplotlib.ticker import LogLocator, NullFormatter

from .._palette import shortened
from .._types import Floats

#: Matplotlib would read a caller's name with dollar signs as a formula.
_LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
#: From this many rows, vector formats get one image and not a shape for each row.
_RASTER_ROWS = 5000
_MOST_NAMES = 30
#: Clusters narrower than this share of a plot are not numbered.
THIN = 0.006
#: A name's height, and the width of a letter, in points.
_LINE, _LETTER = 13, 6


def axes(ax: Axes | None) -> Axes:
    """Return the axes, or those of a new figure, without their upper and right edges."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def dots(ax: Axes, places: Floats, colour: Any, n_rows: int, size: float | None = None) -> None:
    """Draw rows of one colour, smaller the more the whole plot has. `Axes.scatter` is far slower."""
    size = float(np.clip(250 / np.sqrt(n_rows + 1), 0.8, 6)) if size is None else size
    ax.plot(*places.T, "o", color=colour, ms=size, mew=0, rasterized=n_rows >= _RASTER_ROWS)


def name_axes(ax: Axes, x: object, y: object) -> None:
    """Label the axes with a caller's names."""
    ax.set_xlabel(shortened(x), **_LITERAL)
    ax.set_ylabel(shortened(y), **_LITERAL)


def name_places(ax: Axes, names: Sequence[object], places: Floats, rise: float = 0) -> None:
    """Write names at their places, the first ones first, and leave out any that would cover another."""
    ax.autoscale_view()
    ax.apply_aspect()
    taken: list[tuple[float, float, float]] = []
    points = ax.transData.transform(places) * 72 / ax.figure.dpi
    for name, place, (x, y) in zip(map(shortened, names), places, points, strict=True):
        half = _LETTER * (len(name) + 1.5) / 2
        if all(abs(x - u) > half + other or abs(y - v) > _LINE for u, v, other in taken):
            taken.append((x, y, half))
            style = {"ha": "center", "va": "center", "size": "small", "color": "black", **_LITERAL}
            text = ax.annotate(name, place, (0, rise), textcoords="offset points", **style)
            text.set_path_effects([withStroke(linewidth=2.5, foreground="white")])
        if len(taken) == _MOST_NAMES:
            break


def legend(ax: Axes, names: Sequence[object], colours: Sequence[str]) -> None:
    """Name the colours, to the right of the axes."""
    handles = [Line2D([], [], color=colour, marker="o", ls="") for colour in colours]
    # The names are set afterwards, since some versions drop those that begin with an underscore.
    key = ax.legend(handles, colours, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, handletextpad=0)
    for text, name in zip(key.get_texts(), names, strict=True):
        text.set(text=shortened(name), **_LITERAL)


def radius_axis(ax: Axes, radii: Floats, label: str) -> tuple[float, float]:
    """Make the y axis logarithmic, with room around the finite radii above 0, and return its ends."""
    shown = radii[np.isfinite(radii) & (radii > 0)]
    low, high = (float(shown.min()), float(shown.max())) if len(shown) else (1.0, 1.0)
    room = max((high / low) ** 0.08, 1.1)
    ax.set(yscale="log", ylim=(low / room, high * room), ylabel=label)
    ticks = (1,) if high > 300 * low else (1, 2, 5) if high > 8 * low else range(1, 10)
    ax.yaxis.set_major_locator(LogLocator(subs=ticks))
    ax.yaxis.set_major_formatter("{x:g}")
    ax.yaxis.set_minor_formatter(NullFormatter())
    return low / room, high * room
