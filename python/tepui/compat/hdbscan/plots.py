"""The ``hdbscan`` package's tree objects. pandas, NetworkX and Matplotlib are imported when needed."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ... import _native
from ..._clustering import Clustering
from ..._hierarchy import Hierarchy
from ..._types import Codes, Floats, Indices, MatrixLike


class CondensedTree:
    """The clusters of at least ``min_cluster_size``, and the lambda at which each row leaves them."""

    def __init__(self, clustering: Clustering) -> None:
        self._clustering = clustering
        tree, self._root = clustering.hierarchy.condensed_tree.copy(), len(clustering.labels)
        self._numbers = _numbers_by_label(tree, self._root, clustering.nodes)
        tree["parent"], tree["child"] = self._numbers[tree["parent"]], self._numbers[tree["child"]]
        self._raw_tree = tree[np.lexsort((tree["child"], tree["lambda_val"], tree["parent"]))]

    def _select_clusters(self) -> Indices:
        """Return the node of each label, which ascend. Private in ``hdbscan`` too, but widely used."""
        return np.where(self._clustering.nodes < 0, -1, self._numbers[self._clustering.nodes])

    def get_plot_data(
        self, leaf_separation: float = 1, log_size: bool = False, max_rectangle_per_icicle: int = 20
    ) -> dict[str, Any]:
        """Return the bars and lines of `plot`, and the left, right, bottom and top of each cluster.

        As in ``hdbscan``, a bar's top is its height, and its width is its number of rows or their logarithm.
        """
        shape = {"gap": leaf_separation, "log_size": log_size, "steps": max_rectangle_per_icicle}
        runner, core = self._clustering._context.runner, self._clustering._core
        icicles = _native.icicles(runner, {"max_leaves": self._root, **shape}, core)
        _, mass, width = icicles[0][3][0]
        unit = (np.log1p(mass) if log_size else mass) / width
        data: dict[str, Any] = {f"bar_{part}": [] for part in ("centers", "tops", "bottoms", "widths")}
        data |= {"line_xs": [], "line_ys": [], "cluster_bounds": {}}
        for parent, _, centre, steps, node in icicles:
            lambdas, widths, x = steps[:, 0], unit * steps[:-1, 2], unit * centre
            data["bar_centers"] += [x] * len(widths)
            data["bar_tops"] += np.diff(lambdas).tolist()
            data["bar_bottoms"] += lambdas[:-1].tolist()
            data["bar_widths"] += widths.tolist()
            half = unit * steps[0, 2] / 2
            bounds = [x - half, x + half, lambdas[0], lambdas[-1]]
            data["cluster_bounds"][int(self._numbers[self._root + node])] = bounds
            if parent >= 0:
                data["line_xs"].append([unit * icicles[parent][2], x])
                data["line_ys"].append([lambdas[0]] * 2)
        return data

    def to_numpy(self) -> NDArray[np.void]:
        """Return the records of ``parent``, ``child``, ``lambda_val`` and ``child_size``."""
        return self._raw_tree.copy()

    def to_pandas(self) -> Any:
        """Return the same as a frame."""
        import pandas as pd

        return pd.DataFrame(self._raw_tree)

    def to_networkx(self) -> Any:
        """Return a directed graph, with lambda as the edges' ``weight`` and a ``size`` on each child."""
        tree = self._raw_tree
        graph = _network(tree["parent"], tree["child"], tree["lambda_val"], directed=True)
        graph.add_nodes_from((child, {"size": size}) for _, child, _, size in tree.tolist())
        return graph

    def plot(
        self,
        leaf_separation: float = 1,
        cmap: str = "viridis",
        select_clusters: bool = False,
        label_clusters: bool = False,
        selection_palette: Sequence[Any] | None = None,
        axis: Any = None,
        colorbar: bool = True,
        log_size: bool = False,
        max_rectangles_per_icicle: int = 20,
    ) -> Any:
        """Draw each cluster as an icicle that narrows as its rows leave, and return the axes."""
        from ._drawing import draw_icicles, mark_clusters

        shape = leaf_separation, log_size, max_rectangles_per_icicle
        axis, selected = draw_icicles(self._clustering, *shape, axis, cmap, colorbar)
        if select_clusters:
            mark_clusters(axis, selected, selection_palette, label_clusters)
        return axis


class SingleLinkageTree:
    """The dendrogram under mutual reachability."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy

    def to_numpy(self) -> Floats:
        """Return the linkage matrix in SciPy's layout."""
        return self._hierarchy.linkage.copy()

    def to_pandas(self) -> Any:
        """Return a frame of ``parent``, ``left_child``, ``right_child``, ``distance`` and ``size``."""
        import pandas as pd

        frame = pd.DataFrame(self.to_numpy(), columns=["left_child", "right_child", "distance", "size"])
        frame.insert(0, "parent", self._parents())
        return frame

    def to_networkx(self) -> Any:
        """Return a directed graph, with distances as ``weight`` and a ``size`` on each merge."""
        linkage, parents = self._hierarchy.linkage, self._parents()
        graph = _network(parents.repeat(2), linkage[:, :2].ravel(), linkage[:, 2].repeat(2), directed=True)
        graph.add_nodes_from((parent, {"size": n}) for parent, n in zip(parents, linkage[:, 3], strict=True))
        return graph

    def _parents(self) -> Indices:
        n_merges = len(self._hierarchy.linkage)
        return np.arange(n_merges + 1, 2 * n_merges + 1)

    def get_clusters(self, cut_distance: float, min_cluster_size: int = 5) -> Codes:
        """Return the labels of DBSCAN* at one radius."""
        return self._hierarchy.cut(cut_distance, min_cluster_size=min_cluster_size).labels

    def plot(
        self,
        axis: Any = None,
        truncate_mode: str | None = None,
        p: int = 0,
        vary_line_width: bool = True,
        cmap: str = "viridis",
        colorbar: bool = True,
    ) -> Any:
        """Draw the dendrogram, and return the axes. ``truncate_mode`` and ``p`` are SciPy's."""
        from ._drawing import draw_dendrogram

        return draw_dendrogram(self.to_numpy(), truncate_mode, p, vary_line_width, axis, cmap, colorbar)


class MinimumSpanningTree:
    """The minimum spanning tree under mutual reachability."""

    def __init__(self, mst: Floats, data: MatrixLike) -> None:
        self._mst = mst
        self._data = data

    def to_numpy(self) -> Floats:
        """Return rows of (from, to, distance)."""
        return self._mst.copy()

    def to_pandas(self) -> Any:
        """Return a frame of ``from``, ``to`` and ``distance``."""
        import pandas as pd

        return pd.DataFrame(self._mst, columns=["from", "to", "distance"]).astype({"from": int, "to": int})

    def to_networkx(self) -> Any:
        """Return a graph, with the distance as the edges' ``weight``."""
        return _network(self._mst[:, 0], self._mst[:, 1], self._mst[:, 2], directed=False)

    def plot(
        self,
        axis: Any = None,
        node_size: float = 40,
        node_color: Any = "k",
        node_alpha: float = 0.8,
        edge_alpha: float = 0.5,
        edge_cmap: str = "viridis_r",
        edge_linewidth: float = 2,
        vary_line_width: bool = True,
        colorbar: bool = True,
    ) -> Any:
        """Draw the tree over the rows' first two principal components, and return the axes."""
        from ._drawing import draw_edges, plane

        if self._data is None:
            raise ValueError("precomputed distances have no coordinates to draw the tree over")
        places = plane(self._data)
        axis = draw_edges(
            places, self._mst, edge_linewidth, vary_line_width, edge_alpha, axis, edge_cmap, colorbar
        )
        axis.scatter(*places.T, c=node_color, alpha=node_alpha, s=node_size)
        return axis


def _persistences(clustering: Clustering) -> Floats:
    """Return each cluster's stability per row, as a share of the highest density in the tree."""
    highest: float = clustering.hierarchy.condensed_tree["lambda_val"].max()
    return clustering.stabilities / (clustering.sizes * highest)


def _numbers_by_label(tree: NDArray[np.void], root: int, selected: Indices) -> Indices:
    """Return new numbers for rows and nodes, by which selected nodes ascend with their labels.

    Their ancestors come before them and all other nodes after, so each parent is still below its children.
    """
    clusters, selected = tree[tree["child"] > root], selected[selected >= 0]
    parent_of = dict(zip(clusters["child"].tolist(), clusters["parent"].tolist(), strict=True))
    ancestors: set[int] = set()
    for node in selected.tolist():
        while (node := parent_of.get(node, -1)) >= 0 and node not in ancestors:
            ancestors.add(node)
    ordered = [
        *dict.fromkeys([*sorted(ancestors), *selected.tolist(), *range(root, root + len(clusters) + 1)])
    ]
    return np.concatenate([np.arange(root), root + np.argsort(ordered)])


def _network(starts: NDArray[Any], ends: NDArray[Any], weights: NDArray[Any], directed: bool) -> Any:
    import networkx as nx

    graph = nx.DiGraph() if directed else nx.Graph()
    edges = zip(starts.astype(int).tolist(), ends.astype(int).tolist(), weights.tolist(), strict=True)
    graph.add_weighted_edges_from(edges)
    return graph
