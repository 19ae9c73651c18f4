"""The constraint projection and graph smoothing."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import pdist
from sklearn.pipeline import make_pipeline

from helpers import assert_same_partition, blobs, few, groups
from tepui import DBSCAN, HDBSCAN, ConstraintProjection, DensityClassifier, GraphSmoothing


def test_the_projection_equals_its_definition(rng):
    X, y = rng.normal(size=(30, 5)), groups(10, 10, 10)
    a, b = np.triu_indices(30, 1)
    must, cannot = ((X[a] - X[b])[(y[a] == y[b]) == same] for same in (True, False))
    values, vectors = np.linalg.eigh(cannot.T @ cannot / np.sum(cannot**2) - must.T @ must / np.sum(must**2))
    assert_allclose(pdist(ConstraintProjection().fit_transform(X, y)), pdist(X @ vectors[:, values >= 0]))
    assert_allclose(pdist(ConstraintProjection(1).fit_transform(X, y)), pdist(X @ vectors[:, -1:]))


def test_a_pipeline_gives_the_projection_labels_or_pairs(stripes):
    classifier = make_pipeline(ConstraintProjection(), DensityClassifier())
    classifier.fit(stripes, few(60, {0: "a", 29: "a", 30: "b", 59: "b"}))
    assert classifier.predict([[0, 155], [1, 155]]).tolist() == ["a", "b"]
    labels = make_pipeline(ConstraintProjection(), DBSCAN(0.3)).fit_predict(
        stripes,
        constraintprojection__must_link=[(0, 29), (30, 59)],
        constraintprojection__cannot_link=[(0, 30)],
    )
    assert_same_partition(labels, groups(30, 30))


@pytest.mark.parametrize(
    ("known", "message"),
    [({}, "give labels, or must_link"), ({"must_link": [(0, 1)]}, "needs cannot-link pairs")],
)
def test_the_projection_says_what_it_lacks(stripes, known, message):
    with pytest.raises(ValueError, match=message):
        ConstraintProjection().fit(stripes, **known)


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_smoothing_keeps_communities_and_places_new_rows(metric):
    X, new = blobs(6 * np.eye(40)[:3], 100), blobs(6 * np.eye(40)[:3], 1, seed=2)
    pipeline = make_pipeline(GraphSmoothing(metric=metric), HDBSCAN(60, 5, assign_noise=True))
    labels = pipeline.fit_predict(X)
    assert_same_partition(labels, groups(100, 100, 100))
    assert_array_equal(pipeline.predict(new), labels[::100])
    assert_array_equal(GraphSmoothing(metric=metric, n_jobs=1).fit_transform(X), pipeline[0].transform(X))


def test_smoothing_names_its_columns_and_passes_a_missing_row_on(two_blobs):
    two_blobs[3, 0] = np.nan
    with pytest.warns(UserWarning, match="the first is row 3") as warnings:
        rows = GraphSmoothing(2).set_output(transform="pandas").fit_transform(two_blobs)
    assert len(warnings) == 1
    assert list(rows) == ["graphsmoothing0", "graphsmoothing1"]
    assert np.flatnonzero(rows.isna().all(axis=1)).tolist() == [3]
