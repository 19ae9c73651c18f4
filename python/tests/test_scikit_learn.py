"""scikit-learn's conventions."""

import doctest
from importlib import import_module

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.base import clone, is_classifier
from sklearn.metrics import make_scorer
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

import tepui
from helpers import assert_same_partition, few, groups
from tepui.compat import hdbscan

ESTIMATORS = [
    tepui.HDBSCAN(),
    tepui.GuidedHDBSCAN(),
    tepui.BubbleHDBSCAN(),
    tepui.DBSCAN(),
    tepui.OPTICS(),
    tepui.OPTICS(cluster_method="mutual"),
    tepui.DensityGraph(),
    tepui.DensityClassifier(),
    tepui.SSDBSCAN(),
    tepui.HISSCLU(),
    tepui.DensityPeaks(),
    tepui.SSDPC(),
    tepui.ConstraintProjection(),
    tepui.GraphSmoothing(),
    tepui.OutlierDetector(),
    hdbscan.HDBSCAN(),
]
FOLDS = KFold(3, shuffle=True, random_state=0)


def exceptions(estimator):
    if is_classifier(estimator):
        return {"check_classifiers_classes": "it uses -1 as a class, which here means unknown"}
    if isinstance(estimator, tepui.OPTICS) and estimator.cluster_method is None:
        checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
        return dict.fromkeys(checks, "it shuffles the rows, whose order decides scikit-learn's plot")
    if not get_tags(estimator).target_tags.required:
        return {}
    failures = {"check_fit2d_1sample": "the refusal names the missing pairs, not the number of rows"}
    return failures | {"check_clustering": "it fits without labels or pairs"}


@pytest.mark.filterwarnings("ignore:.*no part for having a missing", "ignore:n_clusters=")
@parametrize_with_checks(ESTIMATORS, expected_failed_checks=exceptions)
def test_estimator_checks(estimator, check):
    if isinstance(estimator, tepui.SSDPC) and "weight_equivalence" in check.func.__name__:
        pytest.skip("rounding in the projection decides the numbers of clusters of equal size")
    check(estimator)


@pytest.mark.parametrize("name", ["HDBSCAN", "DBSCAN"])
def test_scikit_learns_parameters_and_defaults_are_kept(name):
    ours, theirs = getattr(tepui, name)().get_params(), getattr(cluster, name)().get_params()
    assert theirs.keys() <= ours.keys()
    assert all(ours[name] == theirs[name] for name in theirs.keys() - {"copy"})


def test_a_pipeline_passes_labels_and_pairs_on(four_blobs):
    pipeline = make_pipeline(StandardScaler(with_std=False), tepui.GuidedHDBSCAN())
    y, pairs = few(120, {0: 0, 30: 0, 60: 1, 90: 2}), [(0, 30), (60, 90)]
    assert_same_partition(pipeline.fit_predict(four_blobs, y), groups(60, 30, 30))
    assert_same_partition(pipeline.fit_predict(four_blobs, guidedhdbscan__must_link=pairs), groups(60, 60))
    assert_same_partition(pipeline.predict(four_blobs), groups(60, 60))


def test_a_grid_search_tunes_a_clusterer(four_blobs):
    scorer, grid = make_scorer(tepui.metrics.adjusted_rand_index), {"cluster_selection_epsilon": [0, 5]}
    search = GridSearchCV(tepui.HDBSCAN(), grid, scoring=scorer, cv=FOLDS).fit(four_blobs, groups(60, 60))
    assert search.best_params_ == {"cluster_selection_epsilon": 5}
    assert search.best_score_ == 1


def test_a_grid_search_scores_only_the_labelled_rows(two_blobs):
    y = np.where(np.arange(60) % 3 == 0, groups(30, 30), -1)
    search = GridSearchCV(tepui.DensityClassifier(), {"method": ["auto", "expansion"]}, cv=FOLDS)
    assert_array_equal(search.fit(two_blobs, y).cv_results_["mean_test_score"], 1)


def test_cross_validation_splits_a_distance_matrix(two_blobs):
    model = tepui.DensityClassifier(metric="precomputed")
    assert_array_equal(cross_val_score(model, cdist(two_blobs, two_blobs), groups(30, 30), cv=FOLDS), 1)


def test_a_clone_has_the_parameters_and_no_fit(two_blobs):
    model = tepui.GuidedHDBSCAN("auto", criterion="recall").fit(two_blobs)
    assert clone(model).get_params() == model.get_params()
    assert not hasattr(clone(model), "labels_")


@pytest.mark.parametrize(
    "name",
    [
        "HDBSCAN",
        "GuidedHDBSCAN",
        "BubbleHDBSCAN",
        "DensityGraph",
        "DensityClassifier",
        "DensityPeaks",
        "ConstraintProjection",
        "OutlierDetector",
    ],
)
def test_the_examples_in_docstrings(name):
    results = doctest.testmod(import_module(getattr(tepui, name).__module__))
    assert results.attempted
    assert not results.failed
