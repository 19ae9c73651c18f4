"""The Matplotlib behind the tree objects' ``plot``."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import Collection, LineCollection
from matplotlib.patches import Ellipse
from scipy import sparse
from scipy.cluster.hierarchy import dendrogram
from sklearn.decomposition import PCA

from ..._clustering import Clustering
from ..._types import Floats, MatrixLike
from ...plot import _tree


def draw_icicles(
    clustering: Clustering, gap: float, log_size: bool, steps: int, axis: Any, cmap: str, colorbar: bool
) -> tuple[Any, dict[int, _tree.Icicle]]:
    """Draw the whole tree against lambda. Return the axes, and the selected clusters by label."""
    every = len(clustering.labels)
    icicles = _tree.lay_out(clustering, max_leaves=every, gap=gap, log_size=log_size, steps=steps)
    axis = plt.gca() if axis is None else axis
    sizes = np.concatenate([icicle.masses[:-1] for icicle in icicles])
    values, label = (np.log1p(sizes), "log(rows)") if log_size else (sizes, "rows")
    _colour(axis, _tree.draw(axis, icicles, np.asarray, "k"), values, cmap, label if colorbar else None)
    axis.autoscale_view()
    axis.set(ylabel=r"$\lambda$")
    axis.invert_yaxis()
    return axis, _tree.selected(icicles)


def mark_clusters(
    axis: Any, clusters: dict[int, _tree.Icicle], palette: Sequence[Any] | None, numbered: bool
) -> None:
    for label, (_, _, centre, lambdas, _, widths) in clusters.items():
        colour = "r" if palette is None else palette[label % len(palette)]
        middle, height = (centre, lambdas[[0, -1]].mean()), lambdas[-1] - lambdas[0]
        axis.add_patch(
            Ellipse(middle, 1.4 * widths[0], 1.2 * height, fill=False, edgecolor=colour, linewidth=2)
        )
        if numbered:
            axis.annotate(str(label), middle, ha="center", va="center", bbox={"fc": "w", "lw": 0, "pad": 1})


def draw_dendrogram(
    linkage: Floats, truncate_mode: str | None, p: int, vary: bool, axis: Any, cmap: str, colorbar: bool
) -> Any:
    linkage[:, 2] = _capped(linkage[:, 2])
    merges: list[int] = []

    # SciPy asks for each link's colour in the order that it returns the links in.
    def note(merge: int) -> str:
        merges.append(merge - len(linkage) - 1)
        return "k"

    links = dendrogram(linkage, p, truncate_mode, no_plot=True, link_color_func=note)
    sizes = np.log2(linkage[merges, 3])
    lines = LineCollection(
        list(np.dstack([links["icoord"], links["dcoord"]])), linewidths=sizes / 2 if vary else 1
    )
    axis = _add(axis, lines, sizes, cmap, "log2(rows)" if colorbar else None)
    axis.set(ylabel="distance")
    return axis


def plane(rows: MatrixLike) -> Floats:
    """Return two coordinates for each row; NaN for one with a missing value."""
    rows = np.asarray(rows.toarray() if sparse.issparse(rows) else rows, float)
    if rows.shape[1] <= 2:
        return np.pad(rows, [(0, 0), (0, 2 - rows.shape[1])])
    places, finite = np.full((len(rows), 2), np.nan), np.isfinite(rows).all(axis=1)
    places[finite] = PCA(2, random_state=0).fit_transform(rows[finite])
    return places


def draw_edges(
    places: Floats, tree: Floats, width: float, vary: bool, alpha: float, axis: Any, cmap: str, colorbar: bool
) -> Any:
    weights = _capped(tree[:, 2])
    widths = width * (1.5 - weights / (weights.max() or 1)) if vary else width
    lines = LineCollection(list(places[tree[:, :2].astype(np.intp)]), linewidths=widths, alpha=alpha)
    axis = _add(axis, lines, weights, cmap, "mutual reachability" if colorbar else None)
    axis.set(yticks=[])
    return axis


def _capped(distances: Floats) -> Floats:
    """Draw what joins only at infinity a little above all the rest."""
    return np.nan_to_num(distances, posinf=1.1 * distances[np.isfinite(distances)].max(initial=0))


def _add(axis: Any, shapes: Collection, values: Any, cmap: str, legend: str | None) -> Any:
    axis = plt.gca() if axis is None else axis
    _colour(axis, shapes, values, cmap, legend)
    axis.add_collection(shapes)
    axis.autoscale_view()
    axis.set(xticks=[])
    return axis


def _colour(axis: Any, shapes: Collection, values: Any, cmap: str, legend: str | None) -> None:
    if cmap == "none":
        shapes.set_color("k")
    else:
        shapes.set(array=np.asarray(values), cmap=cmap)
        if legend:
            axis.figure.colorbar(shapes, ax=axis, label=legend)
