"""The metrics, parameters and modules that programs for scikit-learn and hdbscan use."""

import pickle

import numpy as np
import pytest
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial import distance
from sklearn import cluster
from sklearn.base import clone
from sklearn.datasets import make_blobs

import tepui
from naive import tree_weights
from tepui.compat import hdbscan
from tepui.metrics import adjusted_rand_index, dbcv


def blobs(n_rows=240, n_columns=3, seed=0):
    X = make_blobs(n_rows, n_columns, centers=4, center_box=(5, 25), random_state=seed)[0]
    return X * np.arange(1, n_columns + 1)


def star(n_arms, n_rows, rng):
    angles = 2 * np.pi * rng.integers(n_arms, size=n_rows) / n_arms
    along = rng.random(n_rows)
    return np.c_[along * np.cos(angles), along * np.sin(angles)] + rng.normal(0, 0.02, (n_rows, 2)), angles


@pytest.mark.parametrize("n_columns", [3, 40])
@pytest.mark.parametrize("metric", ["seuclidean", "mahalanobis", "canberra", "braycurtis"])
def test_metrics_are_scipys_for_fitted_and_new_rows_in_any_order(metric, n_columns, tmp_path):
    X = blobs(n_columns=n_columns)
    model = tepui.HDBSCAN(10, 4, metric=metric, store_centers="centroid", allow_single_cluster=True).fit(X)
    expected = tree_weights(distance.squareform(distance.pdist(X, metric)), 4)
    assert model.hierarchy_.spanning_tree[:, 2] == pytest.approx(expected)
    backwards = tepui.HDBSCAN(10, 4, metric=metric).fit(X[::-1])
    assert (backwards.hierarchy_.core_distances[::-1] == model.hierarchy_.core_distances).all()
    members = model.labels_ == 0
    assert model.centroids_[0] == pytest.approx(np.average(X[members], 0, model.probabilities_[members]))
    model.save(tmp_path / "model")
    assert (tepui.load(tmp_path / "model").predict(X[:7]) == model.labels_[:7]).all()


def test_a_given_covariance_is_used_and_a_bad_one_is_named(tmp_path):
    X, V = blobs(), np.array([[4.0, 1, 0], [1, 3, 1], [0, 1, 9]])
    expected = tree_weights(distance.cdist(X, X, "mahalanobis", VI=np.linalg.inv(V)), 5)
    for given in ({"V": V}, {"VI": np.linalg.inv(V)}):
        model = tepui.HDBSCAN(metric="mahalanobis", metric_params=given).fit(X)
        assert model.hierarchy_.spanning_tree[:, 2] == pytest.approx(expected)
    model.save(tmp_path / "model")
    assert (clone(tepui.load(tmp_path / "model")).fit(X).labels_ == model.labels_).all()
    scaled = clone(hdbscan.HDBSCAN(metric="seuclidean", V=np.diag(V))).fit(X)
    assert (scaled.labels_ == hdbscan.HDBSCAN().fit(X / np.sqrt(np.diag(V))).labels_).all()
    with pytest.raises(ValueError, match="column 3 is constant or follows"):
        tepui.HDBSCAN(metric="mahalanobis").fit(np.c_[X, X[:, 0] - X[:, 1]])
    with pytest.raises(ValueError, match="V must have 3 values"):
        tepui.HDBSCAN(metric="seuclidean", metric_params={"V": [1, 2]}).fit(X)


def test_a_function_gives_the_results_of_its_metric_and_its_faults_are_told():
    X = blobs(80)
    own = tepui.HDBSCAN(metric=lambda a, b, p: (abs(a - b) ** p).sum() ** (1 / p), metric_params={"p": 1})
    named = tepui.HDBSCAN(metric="manhattan").fit(X)
    assert adjusted_rand_index(own.fit(X).labels_, named.labels_) == 1
    assert own.place(X[:9] + 0.1).probabilities == pytest.approx(named.place(X[:9] + 0.1).probabilities)
    with pytest.raises(OSError, match="its metric is a function"):
        pickle.dumps(own._fitted)
    for function, message in [(lambda a, b: 1 / 0, "ZeroDivisionError"), (lambda a, b: -1, "it gave -1")]:
        with pytest.raises(ValueError, match=message):
            tepui.DBSCAN(metric=function).fit(X)
    bits = np.random.default_rng(0).random((40, 30)) < 0.4
    dice = tepui.HDBSCAN(metric="dice").fit(bits).hierarchy_.spanning_tree[:, 2]
    assert dice == pytest.approx(tree_weights(distance.cdist(bits, bits, "dice"), 5))


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("n_columns", [3, 40])
@pytest.mark.parametrize("alpha", [0.6, 1.5])
def test_alpha_divides_distances_and_not_core_distances(alpha, n_columns, metric):
    X = blobs(n_columns=n_columns)
    model = tepui.HDBSCAN(10, 6, alpha=alpha, metric=metric).fit(X)
    expected = tree_weights(distance.cdist(X, X, metric), 6, alpha)
    for fitted in (model, pickle.loads(pickle.dumps(model))):
        assert fitted.hierarchy_.spanning_tree[:, 2] == pytest.approx(expected)
    robust = hdbscan.RobustSingleLinkage(np.median(expected), 5, alpha, 1, metric).fit(X)
    assert robust.cluster_hierarchy_.to_numpy()[:, 2] == pytest.approx(expected)
    assert (robust.labels_ == model.dbscan_clustering(robust.cut, 1)).all()


@pytest.mark.parametrize("least", [0.5, 2, 6])
def test_persistence_leaves_only_the_peaks_that_stand_so_high(least):
    X = np.random.default_rng(1).random((400, 2))
    plain, model = (
        tepui.HDBSCAN(cluster_selection_method="leaf", cluster_selection_persistence=own).fit(X)
        for own in (0, least)
    )
    tree = model.hierarchy_.condensed_tree
    assert 1 < model.n_clusters_ < plain.n_clusters_
    for label, node in enumerate(model.cluster_nodes_):
        birth, within = tree["lambda_val"][tree["child"] == node][0], tree[tree["parent"] == node]
        assert within["lambda_val"].max() - birth >= least
        assert model.clustering_.stabilities[label] == pytest.approx((within["lambda_val"] - birth).sum())
    assert (pickle.loads(pickle.dumps(model)).probabilities_ == model.probabilities_).all()


def test_no_cluster_is_born_above_epsilon_max():
    X = np.concatenate([blobs(200, 2), blobs(200, 2) + 500])
    model = tepui.HDBSCAN(120, 5, cluster_selection_epsilon_max=100).fit(X)
    assert (tepui.HDBSCAN(120, 5).fit(X).n_clusters_, model.n_clusters_) == (2, 0)
    with pytest.raises(ValueError, match="alpha needs numbers"):
        tepui.HDBSCAN("auto", alpha=2).fit(X)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"min_samples": 9, "xi": 0.02, "min_cluster_size": 4},
        {"max_eps": 1.1, "predecessor_correction": False},
        {"cluster_method": "dbscan", "eps": 0.9, "max_eps": 3},
        {"p": 1, "min_samples": 3, "xi": 0.2},
    ],
)
def test_optics_is_scikit_learns(params, seed):
    X = blobs(150, 2, seed)
    ours, theirs = tepui.OPTICS(**params).fit(X), cluster.OPTICS(**params).fit(X)
    for model in (ours, pickle.loads(pickle.dumps(ours))):
        for name in ("ordering_", "predecessor_", "labels_"):
            assert getattr(model, name).tolist() == getattr(theirs, name).tolist()
        assert model.reachability_ == pytest.approx(theirs.reachability_)
        assert model.core_distances_ == pytest.approx(theirs.core_distances_)
    if "eps" not in params:
        assert ours.cluster_hierarchy_.tolist() == theirs.cluster_hierarchy_.tolist()


def test_each_step_of_optics_is_the_lightest_among_ties_and_repeats():
    X = np.random.default_rng(0).integers(12, size=(200, 2))
    model, distances = tepui.OPTICS(min_samples=4).fit(X), distance.cdist(X, X)
    reached = np.full(len(X), np.inf)
    for place, row in enumerate(model.ordering_):
        assert model.reachability_[row] == pytest.approx(reached[row])
        assert reached[row] == reached[model.ordering_[place:]].min()
        reached = np.minimum(reached, np.maximum(distances[row], model.core_distances_[row]))


def test_flat_gives_each_count_by_an_epsilon_that_repeats_it():
    X = np.random.default_rng(2).random((300, 2))
    for count in range(2, 9):
        flat = hdbscan.flat.HDBSCAN_flat(X, count, cluster_selection_method="leaf")
        assert flat.n_clusters_ == count
        assert (clone(flat).fit(X).labels_ == flat.labels_).all()
    assert hdbscan.flat.approximate_predict_flat(flat, X, 3)[0].max() == 2
    assert hdbscan.flat.all_points_membership_vectors_flat(flat, n_clusters=4).shape == (300, 4)


@pytest.mark.parametrize("method", ["full", "core"])
def test_branches_are_the_arms_of_a_star(method):
    rng = np.random.default_rng(0)
    arms, angles = star(4, 1200, rng)
    X = np.concatenate([arms, rng.normal(9, 0.1, (100, 2)), arms[:5]])
    model = hdbscan.HDBSCAN(60, 15, cluster_selection_epsilon=0.5).fit(X)
    found = hdbscan.BranchDetector(method).fit(model)
    outer = np.flatnonzero(np.hypot(*arms.T) > 0.3)
    assert adjusted_rand_index(found.labels_[outer], np.unique(angles[outer], return_inverse=True)[1]) > 0.97
    assert len(set(found.labels_[1200:1300])) == 1
    assert (found.labels_[-5:] == found.labels_[:5]).all()
    assert (hdbscan.approximate_predict_branch(found, X)[0] == found.labels_).all()
    assert [len(tips or ()) for tips in found.exemplars_] == [4, 0]
    assert found.weighted_medoid(1) == pytest.approx(found.weighted_centroid(1), abs=0.1)


def test_the_full_graph_of_branches_is_that_of_all_close_pairs():
    X = star(3, 400, np.random.default_rng(1))[0]
    model = hdbscan.HDBSCAN().fit(X)
    found = hdbscan.BranchDetector().fit(model, np.zeros(400, int))
    centralities = 1 / np.hypot(*(X - X.mean(axis=0)).T)
    are_close = distance.cdist(X, X) <= model.hierarchy_.spanning_tree[-1, 2] * (1 + 1e-12)
    tree = minimum_spanning_tree(np.triu(are_close, 1) * np.maximum.outer(centralities, centralities))
    assert found.centralities_ == pytest.approx(centralities)
    assert found.linkage_trees_[0].to_numpy()[:, 2] == pytest.approx(np.sort(tree.data))


def test_the_calls_that_other_packages_make():
    X = blobs(400, 2, 3)
    model = hdbscan.HDBSCAN(cluster_selection_method="leaf").fit(X)
    tree, nodes = model.condensed_tree_.to_numpy(), model.condensed_tree_._select_clusters()
    assert (np.diff(nodes) > 0).all()
    assert (tree["parent"] < tree["child"])[tree["child"] >= 400].all()
    for label, node in enumerate(nodes):
        assert set(tree["child"][tree["parent"] == node]) == set(np.flatnonzero(model.labels_ == label))
    drawn = model.condensed_tree_.get_plot_data()
    assert max(drawn["bar_widths"]) == pytest.approx(400)
    left, right, bottom, _ = drawn["cluster_bounds"][nodes[0]]
    assert (right - left, bottom) == pytest.approx(tree[tree["child"] == nodes[0]][0].tolist()[:1:-1])
    assert hdbscan.approximate_predict(model, X[:20], return_connecting_points=True)[2].tolist() == [
        *range(20)
    ]
    assert hdbscan.validity_index(X, np.full(400, -1)) == 0
    given = hdbscan.validity_index(distance.cdist(X, X), model.labels_, "precomputed", d=2)
    assert given == pytest.approx(dbcv(X, model.labels_))
