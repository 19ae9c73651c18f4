"""The layer with the hdbscan package's names."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tepui
from helpers import assert_same_partition, groups, run_python
from tepui.compat import hdbscan

LINE = np.array([[0], [1], [2], [10], [11], [13.0]])


@pytest.fixture
def model(noisy):
    return hdbscan.HDBSCAN(10).fit(noisy)


def test_min_samples_leaves_the_row_itself_out(model, noisy):
    assert_array_equal(model.probabilities_, tepui.HDBSCAN(10, 11).fit(noisy).probabilities_)
    assert_array_equal(hdbscan.hdbscan(noisy, 10, 3)[1], tepui.HDBSCAN(10, 4).fit(noisy).probabilities_)


def test_the_prediction_functions(model, noisy):
    np.testing.assert_equal(hdbscan.approximate_predict(model, noisy), (model.labels_, model.probabilities_))
    assert_array_equal(hdbscan.approximate_predict_scores(model, noisy), model.outlier_scores_)
    assert_array_equal(hdbscan.membership_vector(model, noisy), hdbscan.all_points_membership_vectors(model))
    assert_array_equal(hdbscan.membership_vector(hdbscan.HDBSCAN(200).fit(noisy), noisy[:2]), [0, 0])


def test_persistence_and_validity_of_a_worked_example():
    model = hdbscan.HDBSCAN(3, 1).fit(LINE)
    # The clusters part at 8, and end at 1 and at 2.
    assert_allclose(model.cluster_persistence_[model.labels_[[0, 3]]], [1 - 1 / 8, 1 / 2 - 1 / 8])
    assert model.relative_validity_ == pytest.approx((7 / 8 + 6 / 8) / 2)


def test_validity_index_is_dbcv(model, noisy):
    score, each = hdbscan.validity_index(noisy, model.labels_, per_cluster_scores=True)
    assert score == tepui.metrics.dbcv(noisy, model.labels_)
    assert_array_equal(each, tepui.metrics.dbcv_by_cluster(noisy, model.labels_))


def test_centres_and_exemplars_lie_in_their_blob(two_blobs):
    model = hdbscan.HDBSCAN().fit(two_blobs)
    label = model.labels_[30]
    assert_allclose(model.weighted_cluster_centroid(label), [10, 0], atol=0.3)
    assert_allclose(model.weighted_cluster_medoid(label), [10, 0], atol=0.3)
    assert np.abs(model.exemplars_[label] - [10, 0]).max() < 1
    with pytest.raises(ValueError, match="no cluster -1"):
        model.weighted_cluster_medoid(-1)


def test_the_trees_convert():
    model = hdbscan.HDBSCAN(3, 1).fit(LINE)
    condensed, linkage, spanning = (
        model.condensed_tree_,
        model.single_linkage_tree_,
        model.minimum_spanning_tree_,
    )
    assert condensed.to_pandas().query("child_size > 1").to_numpy().tolist() == [
        [6, 7, 1 / 8, 3],
        [6, 8, 1 / 8, 3],
    ]
    assert condensed.to_networkx().nodes[7] == {"size": 3}
    assert linkage.to_pandas().loc[4, ["parent", "distance", "size"]].tolist() == [10, 8, 6]
    assert linkage.to_networkx().nodes[10] == {"size": 6}
    assert_same_partition(linkage.get_clusters(5, 2), groups(3, 3))
    assert spanning.to_pandas()["distance"].tolist() == [1, 1, 1, 2, 8]
    assert spanning.to_networkx().edges[2, 3] == {"weight": 8}


@pytest.mark.filterwarnings("ignore:1 row takes no part")
@pytest.mark.parametrize("tree", ["condensed_tree_", "single_linkage_tree_", "minimum_spanning_tree_"])
def test_plots_are_finite_despite_copies_and_a_missing_row(two_blobs, tree):
    X = np.vstack([two_blobs, two_blobs[[0] * 8], [[np.nan, 0]]])
    paths = getattr(hdbscan.HDBSCAN().fit(X), tree).plot().collections[0].get_paths()
    assert (
        len(paths) == {"condensed_tree_": 27, "single_linkage_tree_": 68, "minimum_spanning_tree_": 67}[tree]
    )
    assert all(np.isfinite(path.vertices).all() for path in paths)


def test_an_option_that_would_change_the_result_is_refused(two_blobs):
    with pytest.raises(ValueError, match="match_reference_implementation must be False"):
        hdbscan.HDBSCAN(match_reference_implementation=True).fit(two_blobs)


def test_install_answers_to_the_packages_name():
    code = """
import tepui.compat.hdbscan as ours
ours.install()
import hdbscan.plots
from hdbscan.prediction import membership_vector
print(hdbscan is ours, membership_vector is ours.membership_vector)
"""
    assert run_python(code) == "True True"
