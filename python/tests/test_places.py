"""Places: in space and time, by group, from and to the formats of maps, and in people's units."""

from datetime import timedelta

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import DBSCAN
from sklearn.metrics.pairwise import haversine_distances

import tepui
from helpers import assert_same_partition, blobs, few, groups

EARTH_KM = 6371.0088


@pytest.fixture
def towns():
    """Amsterdam, Suva on the date line, and Quito: 50, 40 and 30 places, with the longitude first."""
    centres = np.repeat([(4.9, 52.4), (180, -17), (-78.5, -0.2)], [50, 40, 30], axis=0)
    longitude, latitude = (centres + np.random.default_rng(0).normal(0, 0.05, centres.shape)).T
    return pd.DataFrame(
        {"Longitude": (longitude + 180) % 360 - 180, "Latitude": latitude, "size": np.arange(120.0) % 7}
    )


def as_points(table):
    points = gpd.points_from_xy(table["Longitude"], table["Latitude"])
    return gpd.GeoDataFrame(table.drop(columns=["Longitude", "Latitude"]), geometry=points, crs=4326)


@pytest.mark.parametrize("on_earth", [True, False])
def test_space_and_time_equal_both_limits_on_all_pairs(rng, on_earth):
    """Days and the plane's coordinates are whole numbers, so many pairs are exactly at a limit."""
    days = rng.integers(0, 400, 900) + 3000 * rng.integers(0, 5, 900)
    if on_earth:
        table = pd.DataFrame(
            {"lat": rng.uniform(70, 71, 900), "lon": (rng.uniform(178, 182, 900) + 180) % 360 - 180}
        )
        near, within = EARTH_KM * haversine_distances(np.radians(table)) <= 50, ("50km", timedelta(days=7))
    else:
        table = pd.DataFrame(rng.integers(0, 14, (900, 2)) + 5_000_000, columns=["x", "y"])
        near, within = ((table.to_numpy()[:, None] - table.to_numpy()) ** 2).sum(axis=2) <= 25, "5,1w"
    near &= np.abs(np.subtract.outer(days, days)) <= 7
    expected = DBSCAN(0.5, min_samples=4, metric="precomputed").fit(1.0 - near)
    core = np.isin(np.arange(900), expected.core_sample_indices_)
    table["when"] = (pd.Timestamp("1980-01-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d")
    result = tepui.cluster(table, method="dbscan", min_samples=4, time="when", within=within)
    found = result.table["cluster"].to_numpy()
    assert 0.2 < core.mean() < 0.8
    assert_array_equal(result.model.core_sample_indices_, expected.core_sample_indices_)
    assert_same_partition(found[core], expected.labels_[core])
    assert_array_equal(found < 0, expected.labels_ < 0)
    assert_array_equal(result.model.predict(table), found)
    assert result.model._fitted._core.graph.engine == "kd-tree"


@pytest.mark.parametrize(
    "spelling",
    [
        "%Y-%m-%dT%H:%M:%SZ",
        "%Y/%m/%d %H:%M",
        "%d.%m.%Y %H:%M:%S",
        "%d/%m/%y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%b %d, %Y %H:%M",
        "%a, %d %B %Y %H:%M:%S GMT",
        "%d/%b/%Y:%H:%M:%S +0000",
        "zone",
        "typed",
        "apart",
    ],
)
def test_dates_come_in_their_usual_spellings(spelling):
    times = pd.to_datetime(
        ["1999-02-01 00:05", "1999-02-01 23:30", "2024-02-28 12:10", "2024-02-29 13:45"], utc=True
    )
    columns = {
        "zone": {"t": times.tz_convert("Asia/Kolkata").strftime("%Y-%m-%d %H:%M:%S%z")},
        "typed": {"t": times.tz_convert("America/Lima")},
        "apart": {"t": times.strftime("%Y%m%d").astype(int), "clock": times.strftime("%H:%M")},
    }.get(spelling) or {"t": times.strftime(spelling)}
    table = pd.DataFrame({"lat": 1.5, "lon": 2.5, **columns})
    lines = tepui.cluster(
        table, method="dbscan", min_samples=2, time=list(columns), within="1km,2d"
    ).describe()
    assert sorted([*lines["start"], *lines["end"]]) == times.strftime("%Y-%m-%dT%H:%M:%SZ").tolist()


def test_an_ambiguous_date_gets_a_question():
    def run(dates, **options):
        table = pd.DataFrame({"x": 0.5, "y": 0.5, "t": dates})
        return tepui.cluster(table, method="dbscan", min_samples=2, time="t", within="1,2d", **options)

    with pytest.raises(
        ValueError, match=r'"01/02/2003" could start with the day or with the month.*day_first'
    ):
        run(["01/02/2003", "02/02/2003"])
    assert run(["01/02/2003", "02/02/2003"], month_first=True).table["cluster"].tolist() == [-1, -1]
    fitted = run(["01/02/2003", "02/02/2003"], day_first=True)
    assert fitted.model.predict(pd.DataFrame({"x": [0.5], "y": 0.5, "t": "03/02/2003"})).tolist() == [0]
    with pytest.raises(ValueError, match="with the month first and with the day first"):
        run(["13/02/2003", "02/13/2003"])
    with pytest.raises(ValueError, match=r'row 2, column "t": "2003-02-30" is not a date'):
        run(["2003-02-03", "2003-02-30"])


@pytest.mark.filterwarnings("ignore:n_clusters is more than")
@pytest.mark.parametrize(
    "options", [{}, {"method": "dbscan", "eps": 1, "min_samples": 3}, {"method": "peaks", "n_clusters": 2}]
)
def test_each_group_is_fitted_as_if_it_were_alone(options, rng, tmp_path):
    parts = {
        "b": blobs([(0, 0), (5, 0)], 40),
        "a": blobs([(2, 0), (2, 50), (40, 0)], 30, 2),
        "": blobs([(0, 0)], 9),
        "one": [(0, 0)],
    }
    table = pd.concat(
        [pd.DataFrame(rows, columns=["x", "y"]).assign(shop=name) for name, rows in parts.items()],
        ignore_index=True,
    )
    table = table.sample(frac=1, random_state=0)
    result = tepui.cluster(table, by="shop", save=tmp_path / "model.tepui", **options)
    for _, own in result.table.groupby("shop"):
        alone = tepui.cluster(own[["x", "y"]], **options).table
        assert_same_partition(own["cluster"], alone["cluster"])
        assert_array_equal(own.iloc[:, -1], alone.iloc[:, -1])
    shops = result.table[result.table["cluster"] >= 0].groupby("cluster")["shop"]
    assert result.describe()["group"].fillna("").tolist() == shops.first().tolist() == shops.last().tolist()
    assert_array_equal(tepui.load(tmp_path / "model.tepui").predict(table), result.table["cluster"])
    with pytest.warns(UserWarning, match="no result for 2 rows"):
        assert result.predict(table[:2].assign(shop="new")).table["cluster"].isna().all()


def test_each_group_has_its_own_classes(two_blobs):
    table = pd.DataFrame(np.tile(two_blobs, (3, 1)), columns=["x", "y"]).assign(day=groups(60, 60, 60))
    with pytest.warns(UserWarning, match="no result for 60 rows"):
        result = tepui.classify(table, few(180, {0: "a", 59: "b", 60: "b", 119: "c"}, None), by="day")
    assert (
        result.table["predicted"].fillna("").tolist() == np.repeat(["a", "b", "b", "c", "", ""], 30).tolist()
    )


def test_each_group_has_its_own_outliers(rng, tmp_path):
    table = pd.DataFrame(rng.normal(size=(600, 2)), columns=["heat", "hum"]).assign(pump=groups(300, 300))
    table.loc[300:, "heat"] += 30
    table.loc[[5, 7], "heat"] = 30, np.nan
    table.loc[7, "hum"] = np.nan
    result = tepui.outliers(table, by="pump", save=tmp_path / "model.tepui")
    assert (result.table["outlier_rank"][5], result.table["outlier"][5]) == (1, 1)
    assert "heat" in result.table["outlier_reason"][5]
    assert (result.summary["groups"], result.summary["missing"]) == (2, 1)
    alone = tepui.outliers(table[300:], ignore="pump").table
    assert_array_equal(result.table["outlier_score"][300:], alone["outlier_score"])
    with pytest.warns(UserWarning, match="no result for 1 row"):
        again = tepui.predict(tmp_path / "model.tepui", table.assign(pump=[*table["pump"][:-1], 9]))
    assert_array_equal(again.table["outlier_score"], [*result.table["outlier_score"][:-1], np.nan])
    assert again.summary["missing"] == 1


def test_points_are_read_from_the_formats_of_maps(towns, tmp_path):
    points = as_points(towns)
    points.to_file(tmp_path / "a.geojson")
    points.to_file(tmp_path / "a.geojsons", driver="GeoJSONSeq")
    points.to_parquet(tmp_path / "a.parquet")
    points.to_parquet(tmp_path / "b.parquet", geometry_encoding="geoarrow")
    points[["geometry"]].to_csv(tmp_path / "a.csv")
    for table in [points, *sorted(tmp_path.iterdir())]:
        result = tepui.cluster(table, min_cluster_size=20, assign_noise=True)
        assert result.summary["metric"] == "haversine", table
        assert_array_equal(result.table["cluster"], groups(50, 40, 30))
    assert isinstance(tepui.cluster(points).table, gpd.GeoDataFrame)
    assert tepui.cluster(points, ignore="geometry").summary["columns"] == ["size"]
    on_a_map = tepui.cluster(points[:50].to_crs(28992)).summary
    assert (on_a_map["metric"], on_a_map["columns"], on_a_map["scaled"]) == ("euclidean", ["geometry"], False)
    points.to_crs(3857).buffer(1).to_crs(4326).to_file(tmp_path / "areas.geojson")
    with pytest.raises(ValueError, match="the Polygon of feature 1 cannot be read"):
        tepui.cluster(tmp_path / "areas.geojson")


def test_outlines_hold_their_places_on_both_sides_of_the_date_line(towns, rng, tmp_path):
    turn = np.linspace(0, 4.5, 300)
    others = [
        np.c_[30 + np.cos(turn), np.sin(turn)] + rng.normal(0, 0.01, (300, 2)),
        np.c_[rng.uniform(-180, 180, 200), rng.uniform(89.8, 90, 200)],
        np.c_[np.linspace(100, 101, 20), np.full(20, 10)],
        np.full((10, 2), -50),
        np.full((7, 2), [180, 40]),
    ]
    table = pd.concat(
        [towns.drop(columns="size"), *(pd.DataFrame(rows, columns=towns.columns[:2]) for rows in others)]
    )
    result = tepui.cluster(table, method="dbscan", eps="30km", describe=tmp_path / "spots.geojson")
    spots, points = gpd.read_file(tmp_path / "spots.geojson"), as_points(result.table)
    assert spots["rows"].tolist() == [300, 200, 50, 40, 30, 20, 10, 7]
    assert spots.is_valid.all()
    for spot in spots.itertuples():
        assert points[points["cluster"] == spot.cluster].covered_by(spot.geometry).all()
    arc, suva = spots.geometry[0], spots.iloc[3]
    assert arc.area < arc.convex_hull.area / 3
    assert (len(suva.geometry.geoms), suva.geometry.bounds[::2]) == (2, (-180, 180))
    assert suva.geometry.area < 0.2
    assert_allclose([suva["latitude"], abs(suva["longitude"])], [-17, 180], atol=0.03)
    assert 5 < suva["radius_km"] < 30


def test_distances_keep_their_unit(towns):
    in_miles = tepui.cluster(towns, method="optics", eps="20mi")
    in_degrees = tepui.cluster(towns, method="optics", eps=0.3, metric="haversine")
    assert "eps 20mi" in repr(in_miles)
    assert "radius_mi" in in_miles.describe()
    assert_array_equal(in_miles.table["cluster"], groups(50, 40, 30))
    assert_allclose(
        in_miles.table["reachability"], np.radians(in_degrees.table["reachability"]) * EARTH_KM / 1.609344
    )
    radians = np.radians(towns[["Latitude", "Longitude"]])
    with_unit, plain = (tepui.DBSCAN(eps, metric="haversine").fit(radians) for eps in ("4000m", 4 / EARTH_KM))
    assert_array_equal(with_unit.labels_, plain.labels_)
    assert_array_equal(with_unit.core_sample_indices_, plain.core_sample_indices_)
    with pytest.raises(ValueError, match="a distance with a unit needs metric=haversine"):
        tepui.DBSCAN("200m").fit(radians)


def test_a_large_distance_without_a_unit_gets_a_question(towns):
    for table, eps in [(towns, 200), (towns[:50], 2)]:
        with pytest.raises(ValueError, match=f"{eps} would be degrees.*write {eps}m, {eps}km or {eps}deg"):
            tepui.cluster(table, method="dbscan", metric="haversine", eps=eps)
    assert len(tepui.cluster(towns, method="dbscan", eps="200deg").summary["clusters"]) == 1
    with pytest.raises(ValueError, match="needs metric haversine"):
        tepui.cluster(towns.set_axis(["a", "b", "c"], axis=1)[["b", "c"]], method="dbscan", eps="5km")
