"""The pictures of docs/papers.md, from the figures of saved tables."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Panel = dict[str, Any]
_INK, _ACCENT = "#444444", "#332288"


def _grid(panels: list[Panel], columns: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    rows = -(-len(panels) // columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, at + 1) for at in range(len(panels))]


def critical_differences(panels: list[Panel]) -> Figure:
    """Draw the mean ranks, with a bar beside each run of methods that the test cannot tell apart."""
    figure, grid = _grid(panels, 2, (4.4, 3))
    for ax, panel in zip(grid, panels, strict=True):
        ranks, lines = np.array(list(panel["ranks"].values())), np.arange(len(panel["ranks"]))
        ax.hlines(lines, 1, ranks, color="#DDDDDD", linewidth=1)
        ax.plot(ranks, lines, "o", color=_ACCENT)
        ends, firsts = np.unique(np.searchsorted(ranks, ranks + panel["difference"]) - 1, return_index=True)
        for turn, (first, last) in enumerate(zip(firsts[ends > firsts], ends[ends > firsts], strict=True)):
            ax.plot([0.8 - 0.2 * turn] * 2, [first - 0.2, last + 0.2], color=_INK, linewidth=2)
        ax.plot([ranks[0], ranks[0] + panel["difference"]], [-1, -1], "|-", color=_INK)
        ax.annotate("  critical difference", (ranks[0] + panel["difference"], -1), va="center", size="small")
        ax.set_yticks(lines, list(panel["ranks"]))
        ax.set(title=panel["title"], xlabel="Mean rank", xticks=lines + 1, ylim=(len(lines) - 0.4, -1.6))
        ax.spines[["top", "right", "left"]].set_visible(False)
        ax.tick_params(left=False)
    return figure


def rand_maps(panels: list[Panel]) -> Figure:
    """Draw the ARI of each setting on bubbles against each exact one, a row for each kind of distance."""
    figure, grid = _grid(panels, len(panels) // 2, (2.5, 2.5))
    for ax, panel in zip(grid, panels, strict=True):
        values = np.array([line.split() for line in panel["percent"]], float) / 100
        first, second, *_, last = panel["min_samples"]
        ends = first - (second - first) / 2, last + (second - first) / 2
        image = ax.imshow(values, vmin=0, vmax=1, origin="lower", extent=(*ends, *ends), interpolation="none")
        ax.set_title(panel["title"], size="medium")
    figure.supxlabel("min_samples, exact", size="medium")
    figure.supylabel("min_samples, on bubbles", size="medium")
    figure.colorbar(image, ax=grid, label="ARI", shrink=0.75)
    return figure


#: The tables that have a picture, which takes their name.
PICTURES: dict[str, Callable[[list[Panel]], Figure]] = {
    "unified-classes-ranks": critical_differences,
    "unified-clusters-ranks": critical_differences,
    "core-ssg-maps": rand_maps,
}
