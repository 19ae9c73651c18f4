import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.exceptions import NotFittedError

from helpers import blobs, few
from tepui import HDBSCAN, DensityClassifier, DensityGraph, GuidedHDBSCAN, metrics

Y = few(220, {0: "a", 60: "b", 120: "b"}, None)


@pytest.fixture
def graph(noisy):
    return DensityGraph(max_min_samples=20).fit(noisy)


@pytest.mark.parametrize("min_samples", [1, 7, 20, "auto"])
def test_a_hierarchy_equals_a_fresh_fit(graph, noisy, min_samples):
    tree, fresh = graph.hierarchy(min_samples, 10), HDBSCAN(10, min_samples).fit(noisy)
    assert_allclose(tree.core_distances, np.sort(cdist(noisy, noisy))[:, tree.min_samples - 1])
    assert_array_equal(tree.condensed_tree, fresh.hierarchy_.condensed_tree)
    assert_array_equal(tree.clusters().labels, fresh.labels_)


def test_a_selection_equals_a_fresh_guided_fit(graph, noisy):
    options = {"criterion": "recall", "stability_weight": 0.5, "assign_noise": True}
    clustering, fresh = graph.hierarchy().clusters(y=Y, **options), GuidedHDBSCAN(**options).fit(noisy, Y)
    assert_array_equal(clustering.labels, fresh.labels_)
    assert clustering.classes == fresh.cluster_classes_


@pytest.mark.parametrize("size", [None, 15])
def test_a_sweep_equals_fresh_fits(graph, noisy, size):
    sweep = graph.sweep(range(2, 21, 3), min_cluster_size=size)
    assert sweep.min_samples.tolist() == [2, 5, 8, 11, 14, 17, 20]
    assert_array_equal(sweep.labels, [HDBSCAN(size or k, k).fit_predict(noisy) for k in sweep.min_samples])
    assert_array_equal(sweep.n_clusters, sweep.labels.max(axis=1) + 1)
    assert_allclose(sweep.noise, (sweep.labels < 0).mean(axis=1))
    assert sweep.scores[sweep.best] == sweep.scores.max()
    assert {*sweep.representatives} < {*range(7)}
    assert sweep.rand_indices[0, 6] == pytest.approx(metrics.adjusted_rand_index(*sweep.labels[[0, 6]]))
    ends = [graph.hierarchy(k, size or k) for k in (2, 20)]
    assert sweep.agreement[0, 6] == pytest.approx(metrics.hai(*ends), abs=0.01)


def test_a_guided_sweep_scores_by_the_labels(graph, noisy):
    sweep = graph.sweep([4, 9], 10, y=Y)
    assert_allclose(sweep.scores, [GuidedHDBSCAN(10, k).fit(noisy, Y).score_ for k in (4, 9)])


@pytest.mark.parametrize("method", ["auto", "expansion"])
def test_classifying_equals_a_fresh_fit(graph, noisy, method):
    classification, fresh = graph.classify(Y, method=method), DensityClassifier(method).fit(noisy, Y)
    assert_array_equal(classification.labels, fresh.transduction_)
    assert_array_equal(classification.distributions, fresh.label_distributions_)


def test_suggestions_go_to_the_groups_without_a_label():
    graph = DensityGraph().fit(blobs([(0, 0), (10, 0), (0, 10), (10, 10)]))
    assert sorted(graph.suggest(few(120, {0: 0, 30: 1}), n=2) // 30) == [2, 3]
    assert sorted(graph.suggest(n=4) // 30) == [0, 1, 2, 3]


def test_fractional_weights_give_fractional_sizes(noisy):
    tree = DensityGraph().fit(noisy, sample_weight=1.5).hierarchy().condensed_tree
    assert_array_equal(tree["child_size"][tree["child"] < len(noisy)], 1.5)


def test_mistakes_say_what_to_do(graph):
    with pytest.raises(ValueError, match="refit with max_min_samples=21"):
        graph.hierarchy(21)
    with pytest.raises(ValueError, match="min_samples must be a sequence"):
        graph.sweep(5)
    with pytest.raises(TypeError, match=r"'epsilon'.*cluster_selection_epsilon"):
        graph.hierarchy().clusters(epsilon=1)
    with pytest.raises(NotFittedError):
        DensityGraph().hierarchy()
