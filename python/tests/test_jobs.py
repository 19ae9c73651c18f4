"""`tepui.cluster`, `classify`, `outliers` and `predict`: the commands' own jobs on any table."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tepui
from helpers import assert_same_partition, blobs, few, groups, run_python
from tepui import _frames


@pytest.fixture
def frame(rng):
    rows = blobs([(0, 0, 0), (6, 6, 0), (0, 6, 6)], 50) * [1, 1000, 1]
    table = pd.DataFrame(
        rows, columns=["a", "b, in mm", "c"], index=pd.Index([f"r{row}" for row in range(150)], name="key")
    )
    table.iloc[7, 0] = table.iloc[8, :] = np.nan
    return table.assign(
        kind=pd.Categorical(np.repeat(["x", "y", "z"], 50)), known=few(150, {0: "p", 50: "q", 100: "r"}, None)
    )


@pytest.mark.parametrize(
    ("command", "typed", "options"),
    [
        ("cluster", "--mixed --ignore known", {"mixed": True, "ignore": "known"}),
        (
            "cluster",
            "--method optics --min-samples 4 --no-scale",
            {"method": "optics", "min_samples": 4, "scale": False},
        ),
        ("classify", "--labels known --suggest 2", {"labels": "known", "suggest": 2}),
        ("outliers", "", {}),
    ],
)
def test_every_form_of_a_table_gives_what_the_command_gives(frame, tmp_path, command, typed, options):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    arguments = [sys.executable, "-m", "tepui", command, path, "--json", *typed.split()]
    expected = json.loads(subprocess.run(arguments, capture_output=True, check=True).stdout)["results"]
    polars, arrow = pl.read_csv(path), pa.Table.from_pandas(frame, preserve_index=False)
    for table, kind in [
        (path, pd.DataFrame),
        (frame, pd.DataFrame),
        (polars.lazy(), pl.DataFrame),
        (arrow.to_reader(), pa.Table),
    ]:
        found = getattr(tepui, command)(table, **options).table
        assert isinstance(found, kind)
        found = pa.Table.from_pandas(found, preserve_index=False) if kind is pd.DataFrame else pa.table(found)
        assert found.column_names == [*frame.columns, *expected]
        for name, values in expected.items():  # JSON has no infinity.
            assert [None if value == np.inf else value for value in found[name].to_pylist()] == values


def test_a_frame_keeps_its_index_and_its_types(frame, capfd):
    before = frame.copy()
    result = tepui.cluster(frame)
    pd.testing.assert_frame_equal(result.table[frame.columns], before)
    pd.testing.assert_frame_equal(frame, before)
    assert isinstance(result.model, tepui.HDBSCAN)
    assert set(result.description["typical_rows"][0]) < set(
        frame.index[result.table["cluster"].eq(0).fillna(False)]
    )
    assert "cluster_2" in tepui.cluster(result.table).table
    assert capfd.readouterr() == ("", "")


def test_pandas_needs_no_pyarrow(frame, monkeypatch, tmp_path, rng):
    frame.to_csv(path := tmp_path / "rows.csv", index=False)
    embedded = pd.DataFrame({"e": list(blobs(rng.normal(0, 9, (2, 1200)), 8))})
    expected = tepui.cluster(frame, mixed=True).table
    monkeypatch.setattr(_frames, "find_spec", lambda name: name == "pandas")
    pd.testing.assert_frame_equal(tepui.cluster(frame, mixed=True).table, expected)
    assert tepui.cluster(path, mixed=True).table["cluster"].tolist() == expected["cluster"].tolist()
    assert_same_partition(
        tepui.cluster(embedded, min_cluster_size=4, min_samples=2).table["cluster"], groups(8, 8)
    )


def test_arrays_need_no_data_frames():
    code = """
import sys
sys.modules.update(pandas=None, polars=None, pyarrow=None)
import tepui
result = tepui.cluster([[0.0], [0.1], [0.3], [9.0], [9.1], [9.3], [9.4]], min_cluster_size=3, min_samples=2)
print(result.table["cluster"].tolist(), result.describe()["rows"].tolist())
"""
    assert run_python(code) == "[1, 1, 1, 0, 0, 0, 0] [4, 3]"


def test_columns_may_be_values_or_positions(two_blobs, frame):
    classes = tepui.classify(two_blobs, few(60, {0: "left", 59: "right"}, None))
    assert classes.table["predicted"].tolist() == ["left"] * 30 + ["right"] * 30
    assert classes.model.predict([[10, 0]]).tolist() == ["right"]
    weighted = tepui.cluster(two_blobs, weights=np.r_[np.ones(30), np.zeros(30)], allow_single_cluster=True)
    assert weighted.table["cluster"][30:].eq(-1).all()
    assert tepui.cluster(two_blobs, columns=[0]).summary["columns"] == ["column_1"]
    assert tepui.cluster(frame, columns=[1, "a"]).summary["columns"] == ["b, in mm", "a"]
    assert tepui.cluster(pd.DataFrame(two_blobs), ignore=1).summary["columns"] == ["0"]


def test_embeddings_get_the_metric_and_the_smoothing_of_the_command(rng):
    rows = blobs(rng.normal(size=(4, 40)), 60, 0.3).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    for table in [rows, pl.DataFrame({"embedding": rows}), pd.DataFrame({"embedding": list(rows)})]:
        result = tepui.cluster(table, assign_noise=True)
        assert (result.summary["metric"], result.summary["smooth"]) == ("cosine", True)
        assert_same_partition(result.table["cluster"], groups(60, 60, 60, 60))


def test_the_model_is_saved_and_pickled_with_its_preparation(frame, tmp_path):
    result = tepui.cluster(frame.dropna(subset="a"), mixed=True, ignore="known", output=tmp_path / "rows.csv")
    assert_allclose(pd.read_csv(tmp_path / "rows.csv")["probability"], result.table["probability"])
    result.save(tmp_path / "model.tepui")
    for model in [tepui.load(tmp_path / "model.tepui"), pickle.loads(pickle.dumps(result.model))]:
        assert_array_equal(model.predict(result.table), result.table["cluster"])
    with pytest.raises(ValueError, match="encodes categories"):
        result.model.clustering_.place(np.zeros((1, 5)))


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"min_clustersize": 5}, TypeError, "cluster has no option min_clustersize"),
        ({"min_cluster_size": 1}, ValueError, "^min_cluster_size must be"),
        ({"eps": 1}, ValueError, "^eps belongs to method dbscan or optics"),
        ({"mixed": "yes"}, ValueError, "mixed must be True or False, got yes"),
        ({"columns": ["--help"]}, ValueError, 'there is no column "--help"'),
        ({"labels": [1, 2]}, ValueError, "labels has 2 values for 150 rows"),
        ({"bubbles": 10}, ValueError, "give its path"),
        ({"save": "/no/such/folder/model"}, OSError, "its folder does not exist"),
    ],
)
def test_refusals_speak_of_keywords(frame, options, error, message):
    with pytest.raises(error, match=message):
        tepui.cluster(frame, **options)


def test_a_missing_file_is_not_found(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        tepui.cluster(tmp_path / "absent.csv")


def test_ctrl_c_stops_the_job_and_leaves_the_interpreter():
    code = """
import os, signal, threading
import numpy as np, tepui
cluster, rows = tepui.cluster, np.random.default_rng(0).normal(size=(300_000, 12))
threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    cluster(rows, core_distance="all_points")
except KeyboardInterrupt:
    print(len(cluster(rows[:50]).table))
"""
    assert run_python(code) == "50"
