"""Density peaks and SSDPC."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist, pdist

from helpers import assert_same_partition, blobs, groups
from tepui import SSDPC, DensityPeaks


@pytest.mark.parametrize(
    ("params", "density"),
    [
        ({"cutoff": 0.8}, lambda d: np.exp(-((d / 0.8) ** 2)).sum(axis=1) - 1),
        ({"kernel": "knn", "min_samples": 4}, lambda d: 1 / np.sort(d)[:, 3]),
        ({"kernel": "cutoff", "cutoff": 0.8}, lambda d: (d < 0.8).sum(axis=1) - 1),
    ],
)
def test_densities_equal_their_definitions(noisy, params, density):
    model = DensityPeaks(3, **params).fit(noisy)
    assert_allclose(model.density_, density(cdist(noisy, noisy)), atol=1e-9)
    assert model.cutoff_ == params.get("cutoff")
    assert_same_partition(model.labels_[:180], groups(60, 60, 60))
    assert_array_equal(model.predict(noisy), model.labels_)


def test_deltas_centres_and_the_cutoff_equal_their_definitions(noisy):
    model, distances = DensityPeaks(3, neighbor_fraction=0.1).fit(noisy), cdist(noisy, noisy)
    deltas = np.where(model.density_ > model.density_[:, None], distances, np.inf).min(axis=1)
    assert_allclose(model.delta_, np.minimum(deltas, distances.max(axis=1)))
    assert set(model.centers_) == set(np.argsort(model.density_ * model.delta_)[-3:])
    assert model.labels_[model.centers_].tolist() == [0, 1, 2]
    assert np.mean(pdist(noisy) <= model.cutoff_) == pytest.approx(0.1, abs=1e-3)


def test_other_centres_equal_a_new_fit(noisy):
    model = DensityPeaks(cutoff=1.0).fit(noisy)
    assert model.n_clusters_ == 3
    for change, params in [
        ({"n_clusters": 5}, {"n_clusters": 5}),
        ({"halo": True}, {"n_clusters": 5, "halo": True}),
        ({"min_delta": 3, "min_density": 5}, {"min_delta": 3, "min_density": 5, "halo": True}),
        ({"n_clusters": None, "halo": False}, {}),
    ]:
        fresh = DensityPeaks(cutoff=1.0, **params).fit(noisy)
        assert model.select_centers(**change).get_params() == fresh.get_params()
        assert_array_equal(model.labels_, fresh.labels_)
    assert -1 in model.select_centers(n_clusters=5, halo=True).labels_
    with pytest.raises(TypeError, match="unexpected keyword 'cutoff'"):
        model.select_centers(cutoff=2)
    with pytest.raises(ValueError, match="n_clusters does not go with"):
        model.select_centers(n_clusters=2, min_delta=1)
    assert model.n_clusters == model.n_clusters_ == 5


def test_only_an_automatic_cutoff_reads_the_labels(two_blobs):
    assert_same_partition(DensityPeaks(2).fit_predict(two_blobs, [0.5]), groups(30, 30))
    model = DensityPeaks(2, cutoff="auto")
    assert_same_partition(model.fit_predict(two_blobs, groups(30, 30)), groups(30, 30))
    with pytest.raises(ValueError, match="2 labels for 60 rows"):
        model.fit(two_blobs, [0, 1])


def test_too_many_clusters_are_warned_of():
    with pytest.warns(UserWarning, match="number of distinct rows, 2"):
        assert DensityPeaks(3).fit_predict([[0], [0], [1]]).tolist() == [0, 0, 1]


@pytest.mark.parametrize(
    "known",
    [{"y": groups(30, 30)}, {"must_link": [(0, 29), (30, 59)], "cannot_link": [(0, 30)]}],
)
def test_ssdpc_separates_stripes(stripes, known):
    model = SSDPC(2)
    assert_same_partition(model.fit_predict(stripes, **known), groups(30, 30))
    assert model.n_components_ == 1
    assert_array_equal(model.predict([[0, 400], [1, -100]]), model.labels_[::30])


def test_ssdpc_takes_weights_as_repeated_rows(rng):
    X, y, weights = blobs(2 * np.eye(3)), groups(30, 30, 30), rng.integers(1, 4, 90)
    weighted, repeated = SSDPC(3).fit(X, y, weights), SSDPC(3).fit(X.repeat(weights, 0), y.repeat(weights))
    assert_allclose(weighted.density_.repeat(weights), repeated.density_)
    assert_same_partition(weighted.labels_.repeat(weights), repeated.labels_)


@pytest.mark.parametrize("kernel", ["gaussian", "cutoff", "knn"])
def test_a_new_row_that_is_denser_than_its_centre_stays_in_its_cluster(rng, kernel):
    places = np.repeat(30.0 * np.arange(4), 200)[:, None]
    X, new = (places + rng.normal(scale=scale, size=(800, 2)) for scale in (1, 0.3))
    model = DensityPeaks(4, kernel=kernel).fit(X)
    assert_same_partition(model.labels_, groups(200, 200, 200, 200))
    assert_array_equal(model.predict(new), model.labels_)
    weighted = DensityPeaks(4, kernel=kernel).fit(np.r_[X, new], sample_weight=np.repeat([1, 0], 800))
    assert_array_equal(weighted.labels_[800:], weighted.labels_[:800])
