"""Whole fits and spanning trees. The evidence is the tree's sorted weights.

`k` is min_samples with the row itself, which quitefastmst, fast_plscan and hdbscan leave out.
"""

# mypy: disable-error-code="import-not-found, import-untyped"

import os
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import cluster

import tepui

from ..data import Array, Data
from ..machine import blas_kernel
from ..timing import Contender, Run

MIN_SAMPLES, MIN_CLUSTER_SIZE = 10, 25


def estimator(data: Data, **settings: Any) -> tepui.HDBSCAN:
    """Return tepui's estimator, with the benchmark's sizes unless others are given."""
    sizes: dict[str, Any] = {"min_samples": MIN_SAMPLES, "min_cluster_size": MIN_CLUSTER_SIZE}
    return tepui.HDBSCAN(metric=data.metric, metric_params=_power(data) or None, **sizes | settings)


def labelled(model: Any, *arguments: Any) -> Any:
    """Fit a model and read its labels, which tepui would otherwise leave for later."""
    model.fit(*arguments).labels_  # noqa: B018
    return model


def weights(hierarchy: tepui.Hierarchy) -> Array:
    """Return the sorted weights of tepui's tree."""
    return hierarchy.spanning_tree[:, 2]


def fit(name: str = "tepui", **settings: Any) -> Contender:
    """Time tepui's whole fit."""
    return Contender(
        name,
        lambda data: lambda: labelled(estimator(data, **settings), data.X),
        lambda model: weights(model.hierarchy_),
    )


def quitefastmst(k: int = MIN_SAMPLES, algorithm: str = "auto") -> Contender:
    """Time the Euclidean tree alone."""

    def prepare(data: Data) -> Run:
        from quitefastmst import mst_euclid

        # Its kd-tree needs two columns, and it would otherwise compare all pairs.
        X = np.pad(data.X, ((0, 0), (0, 1))) if data.X.shape[1] == 1 else data.X
        return lambda: mst_euclid(X, M=k - 1, algorithm=algorithm)[0]

    return Contender("quitefastmst" + f" ({algorithm})" * (algorithm != "auto"), prepare, np.sort)


def hdbscan_rs(k: int = MIN_SAMPLES) -> Contender:
    """Time its whole fit. It does not show its tree, so it is taken to be exact."""

    def prepare(data: Data) -> Run:
        from hdbscan_rs import HDBSCAN

        X = data.X.astype(np.float64, copy=False)
        return lambda: HDBSCAN(MIN_CLUSTER_SIZE, k, data.metric, **_power(data)).fit(X)

    return Contender("hdbscan-rs", prepare)


def fast_plscan(k: int = MIN_SAMPLES) -> Contender:
    """Time its whole fit, which selects clusters in its own way from the same tree."""

    def prepare(data: Data) -> Run:
        from fast_plscan import PLSCAN

        X = (sparse.csr_array(data.X) if sparse.issparse(data.X) else data.X).astype(np.float32, copy=False)
        settings: dict[str, Any] = {
            "min_cluster_size": max(k, MIN_CLUSTER_SIZE),
            "metric_kws": _power(data) or None,
        }
        return lambda: PLSCAN(min_samples=k - 1, metric=data.metric, **settings).fit(X)

    return Contender("fast_plscan", prepare, lambda m: np.sort(m.minimum_spanning_tree_[:, 2]), True)


def scikit_learn(k: int = MIN_SAMPLES) -> Contender:
    """Time its whole fit on the full matrix of distances."""

    def prepare(data: Data) -> Run:
        given = data.metric == "precomputed"
        # In a sparse graph it counts stored edges, and so not the row itself.
        count = k - (given and sparse.issparse(data.X))
        settings = {"metric": data.metric, "metric_params": _power(data), "algorithm": "brute", "copy": given}
        # Its threads only help where SciPy, and not BLAS, finds the distances.
        jobs = None if data.metric in ("euclidean", "cosine") else -1
        return lambda: cluster.HDBSCAN(MIN_CLUSTER_SIZE, count, n_jobs=jobs, **settings).fit(data.X)

    return Contender("scikit-learn", prepare, lambda model: np.sort(model._single_linkage_tree_["value"]))


def hdbscan_estimator(data: Data, **settings: Any) -> Any:
    """Return the hdbscan package's estimator, with its approximation off."""
    from hdbscan import HDBSCAN

    settings |= {"approx_min_span_tree": False, "core_dist_n_jobs": 1, **_power(data)}
    return HDBSCAN(MIN_CLUSTER_SIZE, MIN_SAMPLES - 1, metric=data.metric, **settings)


def hdbscan(algorithm: str) -> Contender:
    """Time the hdbscan package's whole fit."""

    def prepare(data: Data) -> Run:
        model = hdbscan_estimator(data, algorithm=algorithm)
        return lambda: model.fit(data.X)

    return Contender("hdbscan", prepare, lambda model: np.sort(model.single_linkage_tree_.to_numpy()[:, 2]))


def _faiss(data: Data) -> Run:
    # Its wheel holds an old OpenBLAS, which takes processors newer than itself for ones without AVX.
    if kernel := blas_kernel():
        os.environ.setdefault("OPENBLAS_CORETYPE", kernel)
    import faiss

    X = data.X.astype(np.float32)
    if data.metric == "cosine":
        faiss.normalize_L2(X)
    # Between unit rows, the cosine distance is half of the squared Euclidean one.
    convert = (lambda squares: squares / 2) if data.metric == "cosine" else np.sqrt
    return lambda: convert(faiss.knn(X, X, MIN_SAMPLES)[0][:, -1])


def _power(data: Data) -> dict[str, float]:
    return {"p": data.p} if data.p else {}


#: faiss finds only neighbours, so these two are compared by each row's core distance.
FAISS = Contender("faiss", _faiss, np.asarray, single=True)
FIT_BY_CORES = replace(fit(), evidence=lambda model: model.hierarchy_.core_distances)
