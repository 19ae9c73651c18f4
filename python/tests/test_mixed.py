"""Tables as they are: categories, holes and units, through the commands' own job."""

import numpy as np
import pandas as pd
import pytest
from bench.tables import credit_approval, house_votes, penguins, segments
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_moons

import tepui
from helpers import assert_same_partition, blobs, groups, shared
from tepui.metrics import adjusted_rand_index


def labels_of(table, **options):
    return tepui.cluster(table, **options).table["cluster"].to_numpy()


@pytest.fixture
def customers(rng):
    """Three segments of 150. Age and income set the first apart, and only categories part the others."""
    segment = groups(150, 150, 150)

    def mostly(*favourites):
        return np.where(rng.random(450) < 0.95, np.take(favourites, segment), rng.choice(favourites, 450))

    return pd.DataFrame(
        {
            "age": np.take([25, 55, 55], segment) + rng.normal(0, 3, 450),
            "income": np.take([20_000, 60_000, 60_000], segment) + rng.normal(0, 4000, 450),
            "plan": mostly("basic", "plus", "family"),
            "channel": mostly("app", "shop", "phone"),
            "payment": mostly("card", "debit", "cheque"),
            "renews": mostly(False, True, False),
            "gender": rng.choice(["f", "m"], 450),
            "name": [f"customer {row}" for row in range(450)],
        }
    )


def test_categories_part_what_numbers_cannot_and_an_unrelated_one_parts_nothing(customers):
    plain, mixed = tepui.cluster(customers), tepui.cluster(customers, mixed=True)
    assert len(plain.summary["clusters"]) == 2
    assert any("mixed" in note and "plan" in note for note in plain.summary["notes"])
    assert adjusted_rand_index(groups(150, 150, 150), mixed.table["cluster"]) > 0.95
    assert mixed.summary["skipped"] == [{"name": "name", "reason": "text"}]
    named = labels_of(customers, columns=[name for name in customers if name != "name"])
    assert_array_equal(named, mixed.table["cluster"])


def test_shapes_survive_beside_categories(rng):
    X, moon = make_moons(800, noise=0.05, random_state=0)
    table = pd.DataFrame(X, columns=["a", "b"]).assign(
        colour=rng.choice(["red", "green", "blue"], 800), year=rng.choice([2007, 2008, 2009], 800)
    )
    assert_same_partition(labels_of(table, mixed=True, assign_noise=True), moon)


def test_one_cloud_with_unrelated_categories_is_one_group(rng):
    cloud = rng.normal(size=(1000, 1)) + rng.normal(0, 0.5, (1000, 3))
    table = pd.DataFrame(cloud, columns=list("abc")).assign(
        d=rng.choice(list("xy"), 1000), e=rng.choice(list("xyz"), 1000)
    )
    assert len(tepui.cluster(table, mixed=True).summary["clusters"]) == 1


@pytest.mark.parametrize(("load", "least"), [(penguins, 0.52), (credit_approval, 0.12), (house_votes, 0.53)])
def test_real_tables_are_level_with_k_means(load, least):
    table, classes = load(shared("data").parent)
    assert adjusted_rand_index(classes, labels_of(table, mixed=True, assign_noise=True)) > least


def test_results_ignore_the_order_of_rows_and_the_threads(rng):
    table = segments(3)[0]
    table = table.mask(rng.random(table.shape) < 0.05)
    first = tepui.cluster(table, mixed=True, n_jobs=1).table
    pd.testing.assert_frame_equal(
        tepui.cluster(table.sample(frac=1, random_state=0), mixed=True).table.sort_index(), first
    )


def test_dates_and_codes_are_features(rng):
    days = pd.to_timedelta(np.r_[rng.normal(0, 9, 100), rng.normal(400, 9, 100)].round(), "D")
    dates = pd.Timestamp("2020-03-01") + days
    table = pd.DataFrame({"signed": dates.strftime("%d %b %Y"), "size": rng.normal(size=200)})
    result = tepui.cluster(table, mixed=True, min_cluster_size=60, assign_noise=True)
    assert tepui.metrics.adjusted_rand_index(result.table["cluster"], groups(100, 100)) > 0.95
    assert "signed 2020-0" in " ".join(result.description["differences"])
    codes = pd.DataFrame({"region": np.repeat([1, 2, 900], 30), "shop": np.repeat([5, 6, 7], 30)})
    model = tepui.cluster(codes, categories=["region", "shop"], metric="gower", method="dbscan", eps=0.9)
    assert_same_partition(model.table["cluster"], groups(30, 30, 30))


def test_gower_matches_its_definition(customers):
    table = customers.drop(columns="name")[::3]
    parts = [
        np.abs(np.subtract.outer(own := cells.to_numpy(), own)) / np.ptp(own)
        if cells.dtype == float
        else np.not_equal.outer(own := cells.to_numpy(str), own)
        for _, cells in table.items()
    ]
    expected = tepui.HDBSCAN(5, metric="precomputed").fit(np.mean(parts, axis=0))
    found = tepui.cluster(table, metric="gower", min_cluster_size=5, min_samples=5).model
    assert_allclose(found.hierarchy_.core_distances, expected.hierarchy_.core_distances, atol=1e-12)


@pytest.mark.parametrize("options", [{"mixed": True}, {"metric": "gower"}, {}])
def test_all_is_saved_with_the_model(customers, options, tmp_path):
    customers.loc[::20, "age"] = np.nan
    customers["visits"] = customers["income"] / 1000
    result = tepui.cluster(customers, save=tmp_path / "model.tepui", **options)
    new = customers[customers.columns[::-1]].assign(extra=1.0)
    assert_array_equal(tepui.predict(tmp_path / "model.tepui", new).table["cluster"], result.table["cluster"])
    assert_array_equal(result.model.predict(new), result.table["cluster"])
    loaded = tepui.load(tmp_path / "model.tepui")
    assert_array_equal(loaded.predict(customers[result.summary["columns"]]), result.table["cluster"])
    loaded.save(tmp_path / "again.tepui")
    assert_array_equal(tepui.predict(tmp_path / "again.tepui", new).table["cluster"], result.table["cluster"])


def test_an_unseen_category_is_placed_by_the_rest_of_its_row(customers):
    result = tepui.cluster(customers, mixed=True, assign_noise=True)
    new = customers.assign(plan="unheard of", channel=customers["channel"].str.upper())
    assert np.mean(result.predict(new).table["cluster"] == result.table["cluster"]) > 0.95


def test_a_row_with_a_few_holes_is_placed_and_one_with_many_is_no_noise():
    table = pd.DataFrame(blobs([(0, 0, 0, 0), (9, 9, 9, 9), (0, 9, 0, 9)], 60), columns=list("abcd"))
    table.loc[[3, 70, 130], "a"] = np.nan
    table.loc[10, ["b", "c", "d"]] = np.nan
    table.loc[11, "c"] = np.inf
    table["notes"] = np.where(np.arange(180) % 3, np.nan, 1e6 + np.arange(180) ** 2)
    result = tepui.cluster(table, assign_noise=True)
    found = result.table["cluster"]
    assert found.isna().to_numpy().nonzero()[0].tolist() == [10, 11]
    assert_same_partition(found.dropna(), np.delete(groups(60, 60, 60), [10, 11]))
    assert result.summary["skipped"] == [{"name": "notes", "reason": "mostly empty"}]
    assert (result.summary["filled"], result.summary["filled_in"]) == (3, {"a": 3})
    assert (result.summary["missing"], result.summary["missing_in"]) == (2, {"b": 1, "c": 2, "d": 1})
    assert result.summary["noise"] == 0


def test_holes_are_filled_in_new_rows_although_the_fit_had_none():
    result = tepui.cluster(blobs([(0, 0, 0), (9, 9, 9)], 60))
    assert (
        result.model.predict([[9, np.nan, 9], [np.nan, 0, 0]]).tolist()
        == result.table["cluster"][[60, 0]].tolist()
    )


def test_all_earthquakes_are_ranked():
    result = tepui.outliers(shared("data/tables/quakes.csv.gz"), scale=True)
    assert result.table["outlier_rank"].notna().all()
    assert result.summary["columns"] == ["Latitude", "Longitude", "Depth", "Magnitude", "Root Mean Square"]


def test_columns_in_different_units_are_scaled_unless_told_otherwise(rng):
    table = pd.DataFrame(
        {"metres": np.repeat([1.5, 1.9], 100) + rng.normal(0, 0.02, 200), "grams": rng.normal(7e4, 9e3, 200)}
    )
    result = tepui.cluster(table, assign_noise=True)
    assert adjusted_rand_index(groups(100, 100), result.table["cluster"]) > 0.95
    assert "grams and metres are in different units" in repr(result)
    for options in [
        {"scale": False},
        {"min_cluster_size": 5},
        {"method": "dbscan"},
        {"cluster_selection_epsilon": 1},
    ]:
        assert not tepui.cluster(table, **options).summary["scaled"]
    assert tepui.cluster(table, min_cluster_size=5, scale="auto").summary["scaled"]


def test_coordinates_and_columns_of_one_unit_are_not_scaled(rng):
    strip = rng.uniform(0, [1000, 10], (300, 2))
    for names in [["x", "y"], ["Easting", "Northing"], ["PC1", "PC2"]]:
        assert not tepui.cluster(pd.DataFrame(strip, columns=names)).summary["scaled"]
    assert tepui.cluster(strip).summary["scaled"]
    far_apart, with_outlier = (
        blobs([(0, 0), (500, 0), (1000, 0)], 100),
        np.vstack([blobs([(0, 0)], 300), [1e6, 0]]),
    )
    pixels = rng.random((100, 64)) * np.geomspace(1, 255, 64)
    for rows in [far_apart, with_outlier, pixels]:
        assert not tepui.cluster(rows).summary["scaled"]


def test_coordinates_beside_other_columns_share_one_scale(rng):
    table = pd.DataFrame(rng.normal(0, [100, 10, 0.01], (200, 3)), columns=["x", "y", "depth"])
    x, y, depth = tepui.cluster(table).model._fitted._context.scaling[1]
    assert x == y > 1000 * depth
