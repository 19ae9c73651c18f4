"""The ``hdbscan`` package's object for the graph that branches are found in."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ..._hierarchy import as_records
from ..._types import Floats
from .plots import _network

if TYPE_CHECKING:
    from .branches import BranchDetector

#: The fields of a point beside its number, and the detector's attribute for each.
_FIELDS = {
    "label": "labels_",
    "probability": "probabilities_",
    "centrality": "centralities_",
    "cluster_label": "cluster_labels_",
    "cluster_probability": "cluster_probabilities_",
    "branch_label": "branch_labels_",
    "branch_probability": "branch_probabilities_",
}


class ApproximationGraph:
    """The rows of the clusters, and those edges that their branches depend on.

    The whole graph can have edges quadratic in the rows, so this is its spanning tree under centrality.
    """

    def __init__(self, detector: "BranchDetector", trees: list[Floats]) -> None:
        self._rows = detector._clusterer_._rows_
        ids = np.flatnonzero(detector.labels_ >= 0)
        columns = {"id": ids} | {field: getattr(detector, name)[ids] for field, name in _FIELDS.items()}
        kinds = {field: values.dtype.type for field, values in columns.items()}
        self._points = as_records(np.column_stack([*columns.values()]), **kinds)
        self._by_cluster = [
            np.column_stack([points[tree[:, :2].astype(np.intp)], tree[:, 2], np.full(len(tree), cluster)])
            for cluster, (points, tree) in enumerate(zip(detector.cluster_points_, trees, strict=True))
        ]
        edges = np.vstack([np.empty((0, 4)), *self._by_cluster])
        self._edges = as_records(edges, parent=np.intp, child=np.intp, centrality=float, component=np.intp)

    def to_numpy(self) -> tuple[NDArray[np.void], NDArray[np.void]]:
        """Return the records of the points, and those of the edges."""
        return self._points.copy(), self._edges.copy()

    def to_pandas(self) -> tuple[Any, Any]:
        """Return the same as two frames."""
        import pandas as pd

        return pd.DataFrame(self._points), pd.DataFrame(self._edges)

    def to_networkx(self, feature_names: list[str] | None = None) -> Any:
        """Return a graph with the points' fields and values, and centrality as the edges' ``weight``."""
        graph = _network(
            self._edges["parent"], self._edges["child"], self._edges["centrality"], directed=False
        )
        names = [*_FIELDS, *(feature_names or (f"feature {at}" for at in range(self._rows.shape[1])))]
        for row, *fields in self._points.tolist():
            graph.add_node(row, **dict(zip(names, [*fields, *self._rows[row]], strict=True)))
        return graph

    def plot(
        self,
        positions: Floats | None = None,
        feature_names: list[str] | None = None,
        node_color: Any = "label",
        node_cmap: str = "viridis",
        node_alpha: float = 1,
        node_size: float = 1,
        edge_color: Any = "k",
        edge_cmap: str = "viridis",
        edge_alpha: float = 1,
        edge_width: float = 1,
    ) -> Any:
        """Draw it at ``positions``, or over two principal components. A colour may name a column."""
        import matplotlib.pyplot as plt
        from matplotlib.collections import LineCollection

        from ._drawing import plane

        places, ids, axis = (
            plane(self._rows if positions is None else positions),
            self._points["id"],
            plt.gca(),
        )
        lines = LineCollection(list(places[np.column_stack([self._edges["parent"], self._edges["child"]])]))
        lines.set(alpha=edge_alpha, linewidth=edge_width, zorder=0)
        if isinstance(edge_color, str) and edge_color not in (self._edges.dtype.names or ()):
            lines.set_color(edge_color)
        else:
            lines.set(
                array=self._edges[edge_color] if isinstance(edge_color, str) else edge_color, cmap=edge_cmap
            )
        axis.add_collection(lines)
        if not isinstance(node_color, str):
            node_color = np.asarray(node_color)[ids]
        elif node_color in _FIELDS:
            node_color = self._points[node_color]
        elif feature_names and node_color in feature_names:
            node_color = self._rows[ids, feature_names.index(node_color)]
        cmap = None if isinstance(node_color, str) else node_cmap
        axis.scatter(places[ids, 0], places[ids, 1], c=node_color, cmap=cmap, alpha=node_alpha, s=node_size)
        return axis
