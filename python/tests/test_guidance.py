import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits

from helpers import assert_same_partition, blobs, few, groups
from tepui import HDBSCAN, DensityClassifier, DensityGraph, GuidedHDBSCAN
from tepui.metrics import adjusted_rand_index

ROW = [(0, 0), (10, 0), (20, 0), (30, 0)]


@pytest.fixture(scope="module")
def digits():
    X, y = load_digits(return_X_y=True)
    return X[:900], y[:900]


def test_a_must_link_joins_its_two_clusters_and_none_between():
    model = GuidedHDBSCAN(15, 5, assign_noise=True).fit(blobs(ROW), must_link=[(0, 90)])
    assert_same_partition(model.labels_, np.repeat([0, 1, 2, 0], 30))
    assert model.violation_causes_ == {}


def test_a_pair_that_cannot_be_met_has_its_cause():
    X = blobs(ROW)
    X[1] = X[0]
    model = GuidedHDBSCAN(15, 5).fit(X, cannot_link=[(0, 1), (2, 3)])
    assert model.violation_causes_ == {(0, 1): "its rows are equal, or in one data bubble"}
    assert pickle.loads(pickle.dumps(model)).violation_causes_ == model.violation_causes_


def test_right_labels_only_help_the_topics_of_digits(digits):
    X, y = digits
    hierarchy = HDBSCAN("auto", "auto", smooth=True).fit(X).hierarchy_
    known = (np.where(np.arange(len(y)) < count, y, -1) for count in (0, 2, 20, 200))
    scores = [adjusted_rand_index(y, hierarchy.clusters(some, assign_noise=True).labels) for some in known]
    assert min(np.diff(scores)) > -0.005
    assert scores[-1] > scores[0] + 0.03


def test_digits_without_a_label_get_a_low_confidence(digits):
    X, y = digits
    model = DensityClassifier().fit(X, np.where((np.arange(len(y)) < 200) & (y < 8), y, -1))
    confidences = model.confidences_[200:]
    assert np.median(confidences[y[200:] >= 8]) < 0.4
    assert np.median(confidences[y[200:] < 8]) > 0.9


def test_the_audit_gives_classes_back_as_they_were_given():
    X, names = blobs(ROW[:2]), np.array(["ash", "elm"], object)[groups(30, 30)]
    given = names.copy()
    given[3], given[40] = "elm", None
    model = DensityClassifier().fit(X, given)
    assert np.flatnonzero(model.label_doubts_ > 0.5).tolist() == [3]
    assert np.flatnonzero(np.isnan(model.label_doubts_)).tolist() == [40]
    assert model.suggested_labels_.tolist() == [*names[:40], None, *names[41:]]
    assert model.transduction_[3] == "elm"
    assert_array_equal(DensityGraph().fit(X).audit(given).doubts, model.label_doubts_)
    assert_array_equal(pickle.loads(pickle.dumps(model)).label_doubts_, model.label_doubts_)


def test_the_only_label_of_a_class_is_not_doubted():
    audit = DensityGraph().fit(blobs(ROW[:2])).audit(few(60, {0: -1, 30: 1}, 0), unknown=0)
    assert audit.suggested[[0, 1, 30]].tolist() == [-1, 0, 1]
    assert np.nanmax(audit.doubts) < 0.1
