"""Rows unlike the fitted ones, and cluster numbers across refits."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.pipeline import make_pipeline

import tepui
from helpers import blobs, groups


@pytest.fixture(scope="module")
def topics():
    """Unit rows of six topics to fit, more of the same, and rows of no topic."""
    rng = np.random.default_rng(0)
    rows = rng.standard_normal((6, 64))[np.arange(900) % 6] + 0.7 * rng.standard_normal((900, 64))
    rows = np.vstack([rows, rng.standard_normal((100, 64))])
    return np.split(rows / np.linalg.norm(rows, axis=1, keepdims=True), [600, 900])


MODELS = {
    "noise assigned": tepui.HDBSCAN(20, assign_noise=True),
    "count given": tepui.HDBSCAN("auto", "auto", n_clusters=6, assign_noise=True),
    "smoothed": tepui.HDBSCAN("auto", "auto", metric="cosine", smooth=True, assign_noise=True),
    "bubbles": tepui.BubbleHDBSCAN(30, 5, n_bubbles=100, assign_noise=True),
    "peaks": tepui.DensityPeaks(6),
    "classes": tepui.DensityClassifier(),
    "classes along the tree": tepui.DensityClassifier(method="expansion"),
    "pipeline": make_pipeline(tepui.GraphSmoothing(), tepui.HDBSCAN(30, assign_noise=True)),
    "pipeline to classes": make_pipeline(tepui.GraphSmoothing(), tepui.DensityClassifier()),
}


@pytest.mark.parametrize("name", MODELS)
def test_foreign_rows_get_nothing_and_like_rows_a_label(name, topics):
    X, like, foreign = topics
    model = MODELS[name]
    labels = model.fit_predict(X, np.where(np.arange(600) < 30, np.arange(600) % 6, -1))
    assert_array_equal(model.predict(X), labels)
    assert np.mean(model.predict(like) >= 0) > 0.9
    assert_array_equal(model.predict(foreign), -1)
    if hasattr(model, "place"):
        assert np.median(model.place(like).novelty) < 0.4
        assert model.place(foreign).novelty.min() > 0.9
        assert model.predict(foreign, max_novelty=1).min() >= 0


def test_wide_bubbles_refuse_every_unusual_row(topics):
    X, like, foreign = topics
    model = MODELS["bubbles"].fit(X)
    between = like[:100] + np.linspace(0, 2, 100)[:, None] * foreign
    new = model.place(between / np.linalg.norm(between, axis=1, keepdims=True))
    assert ((new.novelty > 0.5) & (new.novelty < 0.7)).any()
    assert_array_equal(new.labels < 0, new.novelty > 0.5)


def test_all_results_of_a_foreign_row_agree(topics):
    X, _, foreign = topics
    model = tepui.HDBSCAN("auto", "auto", smooth=True).fit(X)
    labels, probabilities, _ = new = model.place(foreign)
    assert (labels.max(), probabilities.max(), np.max(model.predict_layers(foreign))) == (-1, 0, -1)
    assert model.membership(foreign).max() < 1e-9
    assert_array_equal(pickle.loads(pickle.dumps(new)).novelty, new.novelty)
    # Rounding does not make the most remote of the fitted rows novel.
    assert model.place(X.astype(np.float32)).novelty.max() < 1e-3
    for wrong in (2, "auto"):
        with pytest.raises(ValueError, match="max_novelty must be"):
            model.predict(foreign, max_novelty=wrong)


def test_a_small_sparse_cluster_still_takes_its_rows():
    dense, thin = blobs([(0, 0)], 3000, 0.1), blobs([(50, 0)], 200, 3)
    model = tepui.DensityClassifier().fit(np.vstack([dense, thin[:100]]), groups(3000, 100))
    assert np.mean(model.predict(thin[100:]) == 1) > 0.95


def test_a_few_wild_rows_in_the_fit_do_not_make_everything_familiar():
    X = np.vstack([blobs([(0, 0), (10, 0)], 200), [[1e6, 0], [0, 1e7]]])
    assert tepui.DensityPeaks(2).fit(X).predict([[5, 40]]).tolist() == [-1]


@pytest.mark.parametrize(
    "refit",
    [tepui.HDBSCAN(20), tepui.DBSCAN(3.0), tepui.DensityPeaks(3), tepui.BubbleHDBSCAN(20, n_bubbles=100)],
    ids=lambda model: type(model).__name__,
)
def test_a_refit_keeps_the_numbers_of_an_earlier_model(refit, tmp_path):
    def rows(*places):
        return np.vstack([blobs([(x, 0)], count, seed=count) for x, count in places])

    earlier = tepui.HDBSCAN(20).fit(rows((0, 50), (20, 40), (40, 30)))
    X = rows((-20, 90), (40, 60), (0, 30))
    refit.fit(X).keep_numbers(earlier, X)
    expected = np.repeat([3, 2, 0], [90, 60, 30])
    assert refit.changes_ == [("new", [], [3]), ("gone", [1], [])]
    refit.save(tmp_path / "model")
    for model in (refit, tepui.load(tmp_path / "model"), pickle.loads(pickle.dumps(refit))):
        assert_array_equal(model.labels_, expected)
        assert_array_equal(model.predict(X), expected)
        assert model.cluster_numbers_.tolist() == [3, 2, 0]
    assert_array_equal(refit.fit(X).labels_, groups(90, 60, 30))
    assert not hasattr(refit, "changes_")


def test_splits_and_merges_are_reported(four_blobs, tmp_path):
    fine, coarse = tepui.HDBSCAN(10).fit(four_blobs), tepui.HDBSCAN(10, cluster_selection_epsilon=5)
    merges = coarse.fit(four_blobs).keep_numbers(fine, four_blobs).changes_
    assert [(change.kind, len(change.before)) for change in merges] == [("merged", 2)] * 2
    coarse.save(tmp_path / "coarse")
    loaded = tepui.load(tmp_path / "coarse")
    splits = fine.keep_numbers(loaded, four_blobs).changes_
    assert [(change.kind, len(change.after)) for change in splits] == [("split", 2)] * 2
    assert set(fine.labels_) == {*coarse.labels_, 4, 5}

    # Other clusters of the same hierarchy do not inherit the numbers.
    loaded.hierarchy_.clusters().save(tmp_path / "other")
    assert tepui.load(tmp_path / "other").n_clusters == 4
    with pytest.raises(ValueError, match="must label the same rows"):
        fine.keep_numbers(coarse, four_blobs[:5])
