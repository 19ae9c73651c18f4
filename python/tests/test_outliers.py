"""The default outlier score and its detector."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tepui
from helpers import shared
from tepui import OutlierDetector


def planted(kind):
    """Usual rows, and outliers of one kind."""
    rng = np.random.default_rng(3)
    normal, turns = rng.standard_normal, rng.uniform(0, 2 * np.pi, 2000)
    circle = np.column_stack([np.cos(turns), np.sin(turns)])
    related = normal((2000, 2)) @ normal((2, 8)) + 0.1 * normal((2000, 8))
    return {
        "lone": (normal((2000, 2)), 7 * circle[:5]),
        "inside a ring": (circle + 0.03 * normal((2000, 2)), 0.3 * circle[:5]),
        "local": (np.vstack([0.05 * normal((1000, 2)), 2 * normal((1000, 2)) + [12, 0]]), 0.8 * circle[:5]),
        "in line with clusters": (
            normal((2000, 2)) + np.arange(2000)[:, None] % 4 * [20, 0],
            [[-9, 0], [30, 0]],
        ),
        "group": (normal((2000, 6)), 0.2 * normal((150, 6)) + 5),
        "one column": (normal((2000, 30)), normal((5, 30)) + 9 * np.eye(30)[:5]),
        "combination": (related, related[:5] + rng.choice([-1.5, 1.5], (5, 8))),
    }[kind]


@pytest.mark.parametrize(
    "kind", ["lone", "inside a ring", "local", "in line with clusters", "group", "one column", "combination"]
)
def test_each_kind_of_outlier_is_flagged_in_the_fit_and_among_new_rows(kind):
    usual, odd = planted(kind)
    for fitted in (np.vstack([usual, odd]), usual):
        detector = OutlierDetector().fit(fitted)
        assert_array_equal(detector.predict(odd), -1)
        assert np.mean(detector.predict(usual) < 0) < 0.03
        assert np.median(detector.outlier_scores(usual)) < 0.15


def arrays_of(path):
    content = path.read_bytes()
    start = 8 + int.from_bytes(content[:8], "little")
    types = {"F32": "<f4", "F64": "<f8", "U32": "<u4", "U64": "<u8"}
    return {
        name: np.frombuffer(content[start:][slice(*entry["data_offsets"])], types[entry["dtype"]])
        for name, entry in json.loads(content[8:start]).items()
        if entry.get("dtype") in types
    }


def test_scores_match_a_naive_version(tmp_path):
    """It takes the model's random choices from its file, and refits the covariance without each row."""
    rng = np.random.default_rng(0)
    X = rng.standard_t(3, (320, 4)) @ rng.standard_normal((4, 4))
    detector = OutlierDetector().fit(X[:240])
    detector.save(tmp_path / "model")
    saved = arrays_of(tmp_path / "model")

    def lower(values, share):
        return np.quantile(values, share, axis=0, method="lower")

    deviations = abs(X[:240] - lower(X[:240], 0.5))
    scales = deviations.sum(axis=0) / np.sqrt(240 * (deviations > 0).sum(axis=0))
    standard = (X - lower(X[:240], 0.5)) / scales
    rows = standard / (1 + standard**2) ** 0.25
    steps = np.diff(np.sort(rows[:240], axis=0)[np.arange(2, 39) * 239 // 40], axis=0)
    rows *= steps.sum(axis=0) / np.minimum(steps, 3 * lower(steps, 0.5)).sum(axis=0)
    references = cdist(saved["references.values"].reshape(-1, 4), X).argmin(axis=1)
    distances = cdist(rows, rows[references], "cityblock")
    distances[references, np.arange(240)] = np.inf

    isolation = distances[:, saved["neighbourhoods.groups"].reshape(64, 16)].min(axis=2).mean(axis=1)
    nearest = distances.reshape(320, 8, 30).argmin(axis=2) + 30 * np.arange(8)
    spacing = np.take_along_axis(distances, nearest, axis=1).mean(axis=1)
    spacing += 0.25 * lower(spacing[:240], 0.25)
    ratio = spacing * (1 / spacing[references[nearest]]).mean(axis=1)

    core = references[np.argsort(isolation[references])[:144]]
    ridge = (0.01 + 4 / 144) * rows[core].var(axis=0).mean() * 144 + 1e-6 * 144

    def mahalanobis(row):
        others = rows[core[core != row]]
        centred, offset = others - others.mean(axis=0), rows[row] - others.mean(axis=0)
        return np.sqrt(offset @ np.linalg.solve(centred.T @ centred + ridge * np.eye(4), offset))

    def z_scores(measure):
        logs = np.log(measure + 0.1 * lower(measure[:240], 0.5))
        first, median, third = (lower(logs[:240], share) for share in (0.25, 0.5, 0.75))
        return (logs - median) / ((third - first) / 1.35)

    measures = isolation, np.linalg.norm(standard, 4, axis=1), np.array(list(map(mahalanobis, range(320))))
    z = np.max([np.log(ratio / 2) / 0.15, *map(z_scores, measures)], axis=0)
    median, high = lower(z[:240], 0.5), lower(z[:240], 0.9)
    beyond = 2 * (z / np.clip(median + 1.75 * (high - median), 2.75, 6) - 1)
    assert_allclose(detector.outlier_scores(X), 0.5 + 0.5 * beyond / np.hypot(1, beyond), atol=1e-4)


def test_units_do_not_matter_and_a_pipeline_does_not_depend_on_the_order_of_rows():
    X = np.vstack(planted("combination"))
    scores = tepui.outlier_scores(X)
    # Other units draw another sample.
    assert np.corrcoef(scores, tepui.outlier_scores(X * 10.0 ** np.arange(8) + 1e6))[0, 1] > 0.95
    pipeline = make_pipeline(StandardScaler(), OutlierDetector())
    assert_allclose(pipeline.fit(X).score_samples(X), pipeline.fit(X[::-1]).score_samples(X), atol=1e-5)


@pytest.mark.parametrize("metric", ["cosine", "precomputed", "sparse", "jaccard", "haversine"])
def test_other_kinds_of_rows(metric, tmp_path):
    rng = np.random.default_rng(0)
    X = (rng.random((301, 60)) < np.where(np.arange(60) < 20, 0.8, 0.01)).astype(float)
    X[-1] = np.arange(60) >= 40
    if metric == "haversine":
        X = np.vstack([rng.normal(0.5, 1e-6, (300, 2)), [0.5, 0.50002]])
    X = {"precomputed": lambda: cdist(X, X), "sparse": lambda: sparse.csr_array(X)}.get(metric, lambda: X)()
    OutlierDetector(metric=metric.replace("sparse", "euclidean")).fit(X).save(tmp_path / "model")
    detector = tepui.load(tmp_path / "model")
    assert detector.outlier_scores(X).argmax() == 300
    assert_array_equal(detector.predict(X[300:]), [-1])
    if metric in ("cosine", "jaccard"):
        assert np.sign(detector.explain(X[300:])[0, [0, 59]]).tolist() == [-1, 1]
    else:
        with pytest.raises(ValueError, match="no column can be blamed"):
            detector.reasons(X)


def test_a_given_share_is_flagged():
    X = planted("lone")[0][:100]
    assert np.sum(OutlierDetector(contamination=0.29).fit_predict(X) < 0) == 29
    for wrong in (0, 0.6, "all", None):
        with pytest.raises(ValueError, match="contamination must be"):
            OutlierDetector(contamination=wrong).fit(X)


def test_reasons_name_the_columns():
    rng = np.random.default_rng(0)
    height = rng.normal(170, 10, 1000)
    people = pd.DataFrame({"age": rng.uniform(20, 70, 1000), "height": height, "span": rng.normal(height, 2)})
    new = pd.DataFrame(
        [[45, 170, 170], [450, 170, 170], [45, 185, 155], [45, None, 1]], columns=people.columns
    )
    detector = pickle.loads(pickle.dumps(OutlierDetector().fit(people)))
    with pytest.warns(UserWarning, match="missing"):
        reasons = detector.reasons(new)
    assert reasons[[0, 1, 3]].tolist() == ["", "age high", ""]
    assert set(reasons[2].split("; ")) == {"height high", "span low"}
    assert_allclose(abs(detector.explain(new)).sum(axis=1), [1, 1, 1, np.nan])


def test_the_command_and_python_share_their_models(tmp_path):
    def command(*args):
        done = subprocess.run(
            [sys.executable, "-m", "tepui", *args, "--json"], cwd=tmp_path, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)["results"]["outlier_score"]

    X = np.vstack(planted("lone"))
    np.save(tmp_path / "rows.npy", X)
    expected = OutlierDetector().fit(X)
    expected.save(tmp_path / "python")
    assert_array_equal(command("predict", "python", "rows.npy"), tepui.outlier_scores(X))
    scores = command("outliers", "rows.npy", "--scale", "--save", "command")
    assert_array_equal(tepui.load(tmp_path / "command").outlier_scores(X), scores)


def test_glosh_stays_available():
    X = np.vstack(planted("lone"))[-300:]
    pooled = np.max([tepui.HDBSCAN(size).fit(X).outlier_scores_ for size in (16, 64)], axis=0)
    assert_array_equal(tepui.outlier_scores(X, method="glosh"), pooled)
    graph = sparse.csr_array(cdist(X, X))
    assert_allclose(tepui.outlier_scores(graph, metric="precomputed"), pooled)
    with pytest.raises(ValueError, match="sparse graph"):
        OutlierDetector(metric="precomputed").fit(graph)


def test_it_beats_isolation_forest_on_public_sets():
    gaps = []
    for name in ("cardio", "glass", "musk", "pima", "vowels", "wbc", "wilt"):
        X, y = (np.load(shared(f"data/outliers/{name}.npz"))[key] for key in "Xy")
        forest = -IsolationForest(random_state=0).fit(X).score_samples(X)
        gaps.append(roc_auc_score(y, tepui.outlier_scores(X)) - roc_auc_score(y, forest))
    assert np.mean(gaps) > 0.03
    assert min(gaps) > -0.15


def test_glosh_uses_the_covariance_that_is_given():
    X = np.random.default_rng(0).normal(size=(100, 3)) * [1, 5, 25]
    given = tepui.outlier_scores(X, 5, metric="mahalanobis", metric_params={"VI": np.eye(3)})
    assert_allclose(given, tepui.outlier_scores(X, 5), atol=1e-9)
