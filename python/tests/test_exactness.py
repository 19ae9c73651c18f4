"""Results against scikit-learn and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, is_valid_linkage
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.metrics import pairwise_distances

import tepui
from helpers import assert_same_partition, shared

METRICS = ["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "correlation", "hamming", "jaccard"]


def assert_tree_is_scikit_learns(X, metric, dense=None):
    params = {"p": 3} if metric == "minkowski" else {}
    rows = X if dense is None else dense
    distances = (
        pairwise_distances(rows, metric=metric, **params) if metric != "euclidean" else cdist(rows, rows)
    )
    theirs = cluster.HDBSCAN(min_samples=6, metric="precomputed", copy=True).fit(distances)
    ours = tepui.HDBSCAN(min_samples=6, metric=metric, metric_params=params).fit(X)
    expected = np.sort(theirs._single_linkage_tree_["value"])
    assert_allclose(ours.hierarchy_.spanning_tree[:, 2], expected, rtol=1e-9, atol=1e-14)
    assert_array_equal(ours._single_linkage_tree_["value"], ours.hierarchy_.spanning_tree[:, 2])
    assert ours._single_linkage_tree_.dtype == theirs._single_linkage_tree_.dtype


@pytest.mark.parametrize("n_columns", [4, 70])
@pytest.mark.parametrize("metric", METRICS)
def test_tree_weights(rng, metric, n_columns):
    X = rng.normal(size=(300, n_columns)) + 3 * rng.normal(size=(5, n_columns)).repeat(60, axis=0)
    assert_tree_is_scikit_learns(X > 0 if metric in ("hamming", "jaccard") else X, metric)


def test_tree_weights_on_a_sphere(rng):
    assert_tree_is_scikit_learns(rng.uniform([-1.5, -3], [1.5, 3], (300, 2)), "haversine")


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_tree_weights_of_sparse_rows(rng, metric):
    dense = rng.random((200, 150)) * (rng.random((200, 150)) < 0.1)
    assert_tree_is_scikit_learns(sparse.csr_array(dense), metric, dense)


@pytest.mark.parametrize("method", ["eom", "leaf"])
def test_labels_strengths_and_centres_where_no_weights_tie(noisy, method):
    params = {"min_samples": 1, "min_cluster_size": 12, "cluster_selection_method": method, "copy": True}
    ours = tepui.HDBSCAN(**params, store_centers="both").fit(noisy)
    theirs = cluster.HDBSCAN(**params, store_centers="both").fit(noisy)
    assert_same_partition(ours.labels_, theirs.labels_)
    assert_allclose(ours.probabilities_, theirs.probabilities_)
    their_labels = theirs.labels_[ours.medoid_indices_]
    assert_allclose(ours.centroids_, theirs.centroids_[their_labels])
    assert_array_equal(ours.medoids_, theirs.medoids_[their_labels])


@pytest.mark.parametrize("size", [2, 5, 30])
def test_dbscan_clustering(noisy, size):
    ours, theirs = tepui.HDBSCAN().fit(noisy), cluster.HDBSCAN(copy=True).fit(noisy)
    assert_same_partition(ours.dbscan_clustering(0.4, size), theirs.dbscan_clustering(0.4, size))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize(("eps", "min_samples"), [(0.3, 4), (0.8, 10), (1.0, 5), (2.0, 1), (50.0, 5)])
@pytest.mark.parametrize("decimals", [0, 9])
def test_dbscan(noisy, metric, eps, min_samples, decimals):
    X, params = noisy.round(decimals), {"eps": eps, "min_samples": min_samples, "metric": metric}
    ours, theirs = tepui.DBSCAN(**params).fit(X), cluster.DBSCAN(**params).fit(X)
    core = theirs.core_sample_indices_
    assert_array_equal(ours.core_sample_indices_, core)
    assert_array_equal(ours.components_, theirs.components_)
    assert_same_partition(ours.labels_[core], theirs.labels_[core])
    assert_array_equal(ours.labels_ < 0, theirs.labels_ < 0)
    assert_array_equal(np.flatnonzero(tepui.DBSCAN(**params, border=False).fit_predict(X) >= 0), core)


def test_optics(noisy):
    ours, theirs = tepui.OPTICS(eps=0.6).fit(noisy), cluster.OPTICS().fit(noisy)
    assert_allclose(ours.core_distances_, theirs.core_distances_)
    assert sorted(ours.ordering_) == list(range(len(noisy)))
    rows = ours.ordering_[1:]
    before, cores = ours.predecessor_[rows], ours.core_distances_
    steps = np.linalg.norm(noisy[rows] - noisy[before], axis=1)
    assert_allclose(ours.reachability_[rows], np.max([steps, cores[rows], cores[before]], axis=0))
    assert_allclose(np.sort(ours.reachability_[rows]), ours.hierarchy_.spanning_tree[:, 2])
    assert_array_equal(ours.labels_, tepui.DBSCAN(0.6, border=False).fit_predict(noisy))


def test_optics_takes_a_share_of_the_rows(noisy):
    ours, theirs = tepui.OPTICS(min_samples=0.05).fit(noisy), cluster.OPTICS(min_samples=0.05).fit(noisy)
    assert_allclose(ours.core_distances_, theirs.core_distances_)


def test_scipy_cuts_the_linkage_into_the_same_clusters(noisy):
    tree = tepui.HDBSCAN().fit(noisy).hierarchy_
    assert is_valid_linkage(tree.linkage)
    flat = fcluster(tree.linkage, 0.6, "distance")
    assert_same_partition(tree.cut(0.6).labels, np.where(np.bincount(flat)[flat] >= 5, flat, -1))


@pytest.mark.parametrize("name", ["blobs", "moons", "cosine5", "seeds", "wine"])
def test_the_papers_own_outputs(name):
    folder, metric = shared(f"reference-outputs/{name}"), "cosine" if name == "cosine5" else "euclidean"
    X = np.loadtxt(folder / "data.csv", delimiter=",")[:, :-1]
    plain, labels, guided = (
        np.genfromtxt(folder / f"{file}.csv", delimiter=",", names=True)
        for file in ("unsupervised", "labels", "result_s3")
    )
    model, y = tepui.HDBSCAN(4, metric=metric).fit(X), labels["s3"] - 1
    assert_same_partition(model.labels_, plain["un"] - 1)
    assert_allclose(model.outlier_scores_, plain["glosh"], atol=1e-9)
    assert_same_partition(
        tepui.GuidedHDBSCAN(4, metric=metric, criterion="bcubed").fit_predict(X, y), guided["bc"] - 1
    )
    assert_array_equal(tepui.SSDBSCAN(metric=metric).fit_predict(X, y), guided["ssdbscanpp"] - 1)
    assert (
        np.mean(tepui.DensityClassifier("rmgt", metric=metric).fit_predict(X, y) == guided["rmgt"] - 1) > 0.98
    )
