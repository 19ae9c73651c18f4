"""The peers for topics. Each gives named labellings of a set, the same on every run."""

# mypy: disable-error-code="import-not-found, import-untyped"

import random
from collections.abc import Callable

import numpy as np
from sklearn.cluster import KMeans
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from ..data import Array, Data

Labellings = dict[str, Array]
MIN_SAMPLES, MIN_CLUSTER_SIZE = 10, 30


def evoc(data: Data) -> Labellings:
    """Return EVoC's own choice, and each of its layers."""
    from evoc import EVoC

    model = EVoC(random_state=0).fit(data.X)
    return {"labels": model.labels_, **{f"layer {at}": one for at, one in enumerate(model.cluster_layers_)}}


def leiden(data: Data) -> Labellings:
    """Return the communities of highest modularity in the graph of 15 neighbours."""
    import igraph

    random.seed(0)
    arcs = kneighbors_graph(data.X, 15, metric=data.metric).nonzero()
    graph = igraph.Graph(len(data.X), np.column_stack(arcs)).simplify()
    return {"labels": np.array(graph.community_leiden("modularity", n_iterations=-1).membership)}


def umap_hdbscan(data: Data) -> Labellings:
    """Return the hdbscan package's clusters of UMAP's five dimensions."""
    from hdbscan import HDBSCAN
    from umap import UMAP

    space = UMAP(n_components=5, min_dist=0, metric=data.metric, random_state=0, n_jobs=1).fit_transform(
        data.X
    )
    return {"labels": HDBSCAN(MIN_CLUSTER_SIZE, MIN_SAMPLES - 1, core_dist_n_jobs=1).fit_predict(space)}


def k_means(data: Data) -> Labellings:
    """Return the best of three runs, with as many clusters as there are classes."""
    X = normalize(data.X) if data.metric == "cosine" else data.X
    return {"labels": KMeans(len(np.unique(data.y)), n_init=3, random_state=0).fit_predict(X)}


Peer = Callable[[Data], Labellings]
