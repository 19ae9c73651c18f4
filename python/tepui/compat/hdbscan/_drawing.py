"""The Matplotlib behind the tree objects' ``plot``."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.collections import Collection, LineCollection, PolyCollection
from matplotlib.patches import Ellipse
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import dendrogram
from sklearn.decomposition import PCA

from ..._types import Floats, MatrixLike


class Box(NamedTuple):
    """Where a cluster is drawn."""

    centre: float
    width: float
    birth: float
    death: float


def draw_icicles(
    tree: NDArray[np.void], gap: float, log_size: bool, steps: int, axis: Any, cmap: str, colorbar: bool
) -> tuple[Any, dict[int, Box]]:
    nodes, starts = np.unique(tree["parent"], return_index=True)
    leaving = dict(zip(nodes.tolist(), np.split(tree, starts[1:]), strict=True))
    children, births = defaultdict(list), {nodes[0]: 0.0}
    for parent, child, birth, _ in tree[tree["child"] >= nodes[0]].tolist():
        children[parent].append(child)
        births[child] = birth
    scale: Any = np.log1p if log_size else np.asarray
    widths = {node: float(scale(rows["child_size"].sum())) for node, rows in leaving.items()}
    centres = _centres(int(nodes[0]), children, widths, gap)

    boxes, bars, sizes = {}, [], []
    for node, rows in leaving.items():
        box = boxes[node] = Box(centres[node], widths[node], births[node], rows["lambda_val"][-1])
        for top, bottom in pairwise(np.linspace(box.birth, box.death, steps + 1)):
            sizes.append(scale(rows["child_size"][rows["lambda_val"] > top].sum()))
            left, right = box.centre - sizes[-1] / 2, box.centre + sizes[-1] / 2
            bars.append([(left, top), (right, top), (right, bottom), (left, bottom)])
    label = "log(rows)" if log_size else "rows"
    axis = _add(axis, PolyCollection(bars, linewidth=0), sizes, cmap, label if colorbar else None)
    for family in children.values():
        axis.hlines(
            births[family[0]], *(end(centres[node] for node in family) for end in (min, max)), color="k"
        )
    axis.set(ylabel=r"$\lambda$")
    axis.invert_yaxis()
    return axis, boxes


def _centres(
    root: int, children: dict[int, list[int]], widths: dict[int, float], gap: float
) -> dict[int, float]:
    """Put the leaves side by side, and each parent over its children."""
    centres, edge, stack = {}, 0.0, [root]
    while stack:
        node = stack.pop()
        stack.extend(children.get(node, ()))
        if node not in children:
            centres[node] = edge + widths[node] / 2
            edge += widths[node] + gap * widths[root] / 10
    for node in sorted(children, reverse=True):
        centres[node] = float(np.mean([centres[child] for child in children[node]]))
    return centres


def mark_clusters(axis: Any, boxes: list[Box], palette: Sequence[Any] | None, numbered: bool) -> None:
    for label, box in enumerate(boxes):
        colour = "r" if palette is None else palette[label % len(palette)]
        middle, height = (box.centre, (box.birth + box.death) / 2), box.death - box.birth
        axis.add_patch(
            Ellipse(middle, 1.4 * box.width, 1.2 * height, fill=False, edgecolor=colour, linewidth=2)
        )
        if numbered:
            axis.annotate(str(label), (box.centre - 0.7 * box.width, box.death), ha="right")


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
    if cmap == "none":
        shapes.set_color("k")
    else:
        shapes.set(array=np.asarray(values), cmap=cmap)
        if legend:
            axis.figure.colorbar(shapes, ax=axis, label=legend)
    axis.add_collection(shapes)
    axis.autoscale_view()
    axis.set(xticks=[])
    return axis
