"""Smoothing inside the estimators, and layers."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import tepui
from tepui import DBSCAN, HDBSCAN, BubbleHDBSCAN, GuidedHDBSCAN
from tepui.compat import hdbscan
from tepui.metrics import adjusted_rand_index as ari

NARROW = np.arange(720) % 12
BROAD = NARROW % 4


def embeddings(seed=0):
    """Four broad topics of three narrow ones, in rows of uneven length."""
    rng = np.random.default_rng(seed)
    X = 9 * np.eye(64)[BROAD] + 6 * np.eye(64)[4 + NARROW] + rng.standard_normal((720, 64))
    return X * rng.uniform(0.5, 2, (720, 1))


@pytest.fixture(scope="module")
def model():
    return HDBSCAN(metric="cosine", smooth=True).fit(embeddings())


def test_one_fit_gives_nested_topics(model):
    best = model.best_layer_
    assert_array_equal(model.layers_[best], model.labels_)
    assert min(ari(NARROW, model.labels_), ari(BROAD, model.layers_[best + 1])) > 0.95
    kept = model.labels_ >= 0
    assert_array_equal(model.layer_parents_[best][model.labels_[kept]], model.layers_[best + 1][kept])
    assert ari(BROAD, model.hierarchy_.clusters(n_clusters=4).labels) > 0.95


def test_results_are_in_the_space_of_the_rows_as_given(model):
    X = embeddings()
    assert_allclose(model.outlier_scores_, HDBSCAN(metric="cosine").fit(X).outlier_scores_)
    assert model.clustering_.centroids.shape == (12, 64)
    assert_array_equal(model.predict_layers(X), model.layers_)
    assert ari(NARROW, model.predict(embeddings(1))) > 0.85
    kept = model.labels_ >= 0
    assert_array_equal(model.membership().argmax(axis=1)[kept], model.labels_[kept])


def test_a_saved_model_keeps_its_layers_and_can_select_again(model, tmp_path):
    model.save(tmp_path / "topics.tepui")
    for loaded in tepui.load(tmp_path / "topics.tepui"), pickle.loads(pickle.dumps(model)):
        assert loaded.smooth is True
        assert_array_equal(loaded.predict_layers(embeddings(1)), model.predict_layers(embeddings(1)))
        again = [one.hierarchy_.clusters(n_clusters=7).labels for one in (loaded, model)]
        assert_array_equal(*again)


def test_auto_smooths_only_wide_rows():
    X = embeddings()
    assert HDBSCAN(smooth="auto").fit(X).hierarchy_.smoothed
    assert not HDBSCAN(smooth="auto").fit(X[:, :16]).hierarchy_.smoothed
    assert not HDBSCAN().fit(X).hierarchy_.smoothed
    with pytest.raises(ValueError, match="smooth must be"):
        HDBSCAN(smooth="yes").fit(X)


def test_sparse_rows_and_labels_can_be_smoothed():
    X = embeddings()
    assert ari(NARROW, HDBSCAN(metric="cosine", smooth=True).fit(sparse.csr_array(X)).labels_) > 0.9
    y = np.where(np.arange(720) < 120, NARROW, -1)
    guided = GuidedHDBSCAN(metric="cosine", smooth=True).fit(X, y)
    assert ari(NARROW, guided.labels_) > 0.9
    assert {next(iter(classes)) for classes in guided.cluster_classes_ if classes} == set(range(12))


def test_the_hdbscan_layer_smooths_too():
    fitted = hdbscan.HDBSCAN(metric="cosine", smooth=True).fit(embeddings())
    assert ari(BROAD, fitted.layers_[fitted.best_layer_ + 1]) > 0.95
    assert ((fitted.cluster_persistence_ > 0) & (fitted.cluster_persistence_ <= 1)).all()
    assert hdbscan.all_points_membership_vectors(fitted).shape == (720, 12)


@pytest.mark.parametrize("clusterer", [HDBSCAN(20), DBSCAN(1.0), BubbleHDBSCAN(20, n_bubbles=200)], ids=repr)
def test_every_clusterer_has_layers(clusterer):
    places = np.column_stack([100 * BROAD, 8 * (NARROW // 4)])
    fitted = clusterer.fit(places + np.random.default_rng(0).uniform(-1, 1, (720, 2)))
    assert [ari(*pair) for pair in zip((NARROW, BROAD), fitted.layers_, strict=True)] == [1, 1]
