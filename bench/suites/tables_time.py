"""What each feature for real tables costs, at its usual size and at ten times that."""

import json
import sys
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

import tepui

from ..data import blobs
from ..options import Options
from ..report import Table, duration, verdict
from ..tables import segments
from ..timing import Run, timed

#: The job, and what it is held against: the same rows without the feature, or for a description the fit.
Pair = tuple[Run, Run]
_RUNS, _SECONDS = 3, 1.0
_DBSCAN: dict[str, Any] = {"method": "dbscan", "eps": "20km"}


class Feature(NamedTuple):
    """One row of the table."""

    name: str
    usual: int
    against: str
    #: From the number of rows and a folder for files.
    prepare: Callable[[int, Path], Pair]


def _events(n: int) -> pd.DataFrame:
    """Return bursts of about 100 events, each of some kilometres and days, over the Earth and 20 years."""
    rng = np.random.default_rng(0)
    burst = rng.integers(0, n // 100, n)
    centres = rng.uniform([-60, -180, 0], [60, 180, 7300], (n // 100, 3))[burst]
    latitude, longitude, days = (centres + rng.normal(0, [0.1, 0.1, 2], (n, 3))).T
    times = pd.Timestamp("2000-01-01") + pd.to_timedelta(np.round(days * 86_400), "s")
    return pd.DataFrame(
        {"latitude": latitude, "longitude": longitude, "time": times, "size": rng.exponential(size=n)}
    )


def _mixed(n: int, folder: Path) -> Pair:
    segments(0, n)[0].to_csv(path := folder / "segments.csv", index=False)
    return partial(tepui.cluster, path, mixed=True), partial(tepui.cluster, path)


def _holes(n: int, _: Path) -> Pair:
    whole = blobs(n, 6).X * 10.0 ** np.arange(6)
    holed = np.where(np.random.default_rng(0).random(whole.shape) < 0.05, np.nan, whole)
    return partial(tepui.cluster, holed), partial(tepui.cluster, whole / whole.std(axis=0), scale=False)


def _frame(n: int, _: Path) -> Pair:
    frame = pd.DataFrame(blobs(n, 2).X, columns=["x", "y"])
    return lambda: tepui.cluster(frame).table, lambda: tepui.HDBSCAN("auto", "auto").fit(frame).labels_


def _described(table: Any, options: dict[str, Any], **describing: Any) -> Pair:
    fit = partial(tepui.cluster, table, **options)
    return partial(fit().describe, **describing), fit


def _columns(n: int, _: Path) -> Pair:
    return _described(segments(0, n)[0], {"mixed": True}, layers=True)


def _words(n: int, _: Path) -> Pair:
    """Each of 100 topics has an embedding of 128 values, and a third of the 12 words in each of its texts."""
    rng = np.random.default_rng(0)
    topic = rng.integers(0, 100, n)
    embeddings = (rng.normal(size=(100, 128))[topic] + rng.normal(size=(n, 128))).astype(np.float32)
    codes = np.where(
        rng.random((n, 12)) < 1 / 3,
        1000 + 20 * topic[:, None] + rng.zipf(2, (n, 12)) % 20,
        rng.zipf(1.3, (n, 12)) % 1000,
    )
    words = np.array(
        ["".join(letters) for letters in rng.choice(list("abcdefghijklmnopqrstuvwxyz"), (3000, 6))]
    )
    table = pd.DataFrame(
        {"text": [" ".join(row) for row in words[codes].tolist()], "embedding": list(embeddings)}
    )
    return _described(table, {}, text="text", layers=True)


def _space_time(n: int, _: Path) -> Pair:
    events = _events(n)
    in_time = partial(tepui.cluster, events, method="dbscan", time="time", within=("20km", "3d"))
    return in_time, partial(tepui.cluster, events, **_DBSCAN)


def _groups(options: dict[str, Any], n: int, _: Path) -> Pair:
    rng = np.random.default_rng(0)
    user = rng.permutation(n) // 20
    points = (
        rng.uniform(0, 1000, (n // 20, 2))[user] + rng.integers(0, 2, (n, 1)) * 3 + rng.normal(0, 0.3, (n, 2))
    )
    table = pd.DataFrame({"x": points[:, 0], "y": points[:, 1], "user": user})
    return partial(tepui.cluster, table, by="user", **options), partial(
        tepui.cluster, table, ignore="user", **options
    )


def _geojson(n: int, folder: Path) -> Pair:
    events = _events(n).drop(columns="time")
    features = [
        {
            "type": "Feature",
            "properties": {"size": size},
            "geometry": {"type": "Point", "coordinates": [x, y]},
        }
        for y, x, size in events.to_numpy().tolist()
    ]
    (folder / "events.geojson").write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    events.to_csv(folder / "events.csv", index=False)
    return partial(tepui.cluster, folder / "events.geojson", **_DBSCAN), partial(
        tepui.cluster, folder / "events.csv", **_DBSCAN
    )


def _outlines(n: int, folder: Path) -> Pair:
    fit = partial(tepui.cluster, _events(n), metric="haversine")
    return partial(fit, describe=folder / "outlines.geojson"), fit


FEATURES = [
    Feature("Mixed table of 16 columns, from CSV", 20_000, "its numbers alone", _mixed),
    Feature("Holes in a quarter of the rows, and units", 20_000, "whole, scaled rows", _holes),
    Feature("`tepui.cluster` on a pandas frame", 100_000, "the estimator", _frame),
    Feature("Describing every layer by columns", 20_000, "the fit", _columns),
    Feature("Describing every layer by words", 10_000, "the fit", _words),
    Feature("DBSCAN in space and time", 100_000, "space alone", _space_time),
    Feature(
        "`by`, groups of 20 rows, DBSCAN",
        200_000,
        "one fit",
        partial(_groups, {"method": "dbscan", "eps": 0.7}),
    ),
    Feature("`by`, groups of 20 rows, automatic sizes", 200_000, "one fit", partial(_groups, {})),
    Feature("Reading GeoJSON, and DBSCAN", 50_000, "from CSV", _geojson),
    Feature("A fit with outlines in GeoJSON", 50_000, "the fit alone", _outlines),
]


def _best(run: Run) -> float:
    times: list[float] = []
    while len(times) < _RUNS and sum(times) < _SECONDS:
        times.append(timed(run)[1][0])
    return min(times)


def tables(options: Options) -> Iterator[Table]:
    """Yield the times."""
    table = Table("tables-time")
    for feature in filter(lambda feature: options.only in feature.name, FEATURES):
        with TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            usual = _best(feature.prepare(feature.usual, Path(folder))[0])
            large, other = map(_best, feature.prepare(10 * feature.usual, Path(folder)))
        table.rows.append(
            {
                "Feature": feature.name,
                "Rows": f"{feature.usual:,}",
                "Time": duration(usual),
                "Ten times the rows": duration(large),
                "Against, at that size": f"{duration(other)} for {feature.against}",
                "Target": verdict("less", large < other) if feature.against == "the fit" else "",
            }
        )
        table.figures.append({"feature": feature.name, "usual": usual, "large": large, "against": other})
        print(*table.rows[-1].values(), sep=" | ", file=sys.stderr, flush=True)
    yield table
