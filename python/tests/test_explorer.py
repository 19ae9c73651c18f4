"""`tepui.explore`, asked as its page asks it."""

import base64
import csv
import json
import signal
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.neighbors import kneighbors_graph

import tepui

SETTINGS = {"min_samples": 4, "min_cluster_size": 12, "leaves": False, "assign_noise": False}


@pytest.fixture
def explore(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    opened = []

    def start(*arguments, **options):
        opened.append(tepui.explore(*arguments, open_browser=False, block=False, **options))
        return opened[-1]

    yield start
    for explorer in opened:
        explorer.close()


def ask(url, name, **details):
    """Return the facts of the answer, and the bytes of its arrays."""
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    try:
        connection.request("POST", f"/ask?{address.query}", json.dumps({"ask": name, **details}))
        response = connection.getresponse()
        packet = response.read()
    finally:
        connection.close()
    assert response.status == 200, packet
    end = 4 + int.from_bytes(packet[:4], "little")
    return json.loads(packet[4:end]), packet[end:]


def test_labels_and_settings_come_back_to_python(explore, four_blobs):
    y = np.full(120, np.nan)
    y[0] = 7
    explorer = explore(four_blobs, y, cannot_link=[(1, 100)])
    ask(explorer.url, "edit", action="label", rows=[30], label="7")
    ask(explorer.url, "edit", action="link", rows=[60, 90], together=True)
    ask(explorer.url, "clusters", **SETTINGS)
    assert explorer.y[[0, 1, 30]].tolist() == [7, -1, 7]
    assert (explorer.must_link, explorer.cannot_link) == ([(60, 90)], [(1, 100)])
    assert len(set(explorer.clusters().labels[:60])) == len(set(explorer.clusters().labels[60:])) == 1

    ask(explorer.url, "edit", action="label", rows=[119], label="far")
    url = explorer.url
    explorer.close()
    assert explorer.y[[0, 1, 119]].tolist() == ["7", None, "far"]
    with pytest.raises(ConnectionError):
        ask(url, "known")


def test_the_same_rows_find_their_labels_again(explore, two_blobs):
    ask(explore(two_blobs).url, "edit", action="label", rows=[3], label="a")
    assert explore(two_blobs.copy()).y[3] == "a"
    assert (explore(two_blobs[::-1]).y == -1).all()


@pytest.mark.parametrize(
    ("subject", "column", "attribute"),
    [
        ({"of": "clusters", **SETTINGS, "leaves": True, "assign_noise": True}, "cluster", "labels_"),
        (
            {"of": "peaks", "kernel": "knn", "min_samples": 6, "corner": [0.5, 3], "halo": True},
            "cluster",
            "labels_",
        ),
        ({"of": "classes"}, "predicted", "transduction_"),
    ],
)
def test_the_exported_code_gives_the_exported_table(explore, noisy, rng, subject, column, attribute):
    weights, texts = rng.integers(1, 4, len(noisy)), [f"row {row}" for row in range(len(noisy))]
    options = {"metric": "minkowski", "metric_params": {"p": 3}, "sample_weight": weights}
    explorer = explore(noisy, table={"text": texts}, **options)
    for row, label in [(0, "b"), (60, "a"), (120, "a")]:
        ask(explorer.url, "edit", action="label", rows=[row], label=label)
    ask(explorer.url, "edit", action="link", rows=[1, 61], together=False)
    code = ask(explorer.url, "command", **subject)[0]
    model = eval(code, {"tepui": tepui, "X": noisy, "explorer": explorer, "sample_weight": weights})
    table = list(csv.DictReader(ask(explorer.url, "table", **subject)[1].decode().splitlines()))
    assert [row["text"] for row in table] == texts
    assert_array_equal([row[column] for row in table], getattr(model, attribute).astype(str))


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_card_shows_the_callers_columns(explore, two_blobs, frame):
    X = frame({"east": two_blobs[:, 0].round(1), "north": two_blobs[:, 1].round(1)})
    table = frame({"name": [None, *["<b>"] * 59], "id": np.arange(60) + 2**60})
    explorer = explore(X, table=table)
    overview = ask(explorer.url, "overview")[0]
    assert overview["picture"]["names"] == ["east", "north"]
    assert [heading["name"] for heading in overview["headings"]] == ["name", "id", "east", "north"]
    cells = [row[:2] for row in ask(explorer.url, "cells", rows=[0, 1])[0]]
    assert cells == [["", str(2**60)], ["<b>", str(2**60 + 1)]]


def test_the_outlier_scores_are_the_default_ones(explore, noisy):
    scores = np.frombuffer(ask(explore(noisy).url, "outliers")[1], np.float32)
    assert_array_equal(scores, tepui.outlier_scores(noisy).astype(np.float32))


def test_a_sparse_graph_of_distances_opens_without_outlier_scores(explore, two_blobs):
    distances = kneighbors_graph(two_blobs, 20, mode="distance")
    explorer = explore(distances.maximum(distances.T), metric="precomputed", max_min_samples=10)
    assert not ask(explorer.url, "overview")[0]["has_outliers"]


def test_a_named_column_of_texts_names_the_clusters(explore, two_blobs):
    table = {"tag": ["red"] * 30 + ["blue"] * 30, "note": [f"one more line {row}" for row in range(60)]}
    names = ask(explore(two_blobs, table=table, text="tag").url, "names", of="clusters", **SETTINGS)[0]
    assert {cluster["name"] for cluster in names["layers"][names["selected"]]["clusters"]} == {"red", "blue"}


def test_the_selection_comes_back_to_python(explore, two_blobs):
    explorer = explore(two_blobs)
    assert explorer.selection.tolist() == []
    bits = np.packbits(np.isin(np.arange(60), [0, 9, 59]), bitorder="little")
    ask(explorer.url, "select", bits=base64.b64encode(bits).decode())
    assert explorer.selection.tolist() == [0, 9, 59]


def ancestors(url):
    address = urlsplit(url)
    with closing(HTTPConnection(address.netloc)) as connection:
        connection.request("GET", f"/?{address.query}")
        return connection.getresponse().headers["content-security-policy"].split()[1:]


def test_only_a_notebook_gets_a_frame_and_each_cell_gets_one(explore, two_blobs, monkeypatch):
    assert ancestors(explore(two_blobs).url) == ["'none'"]
    shell, shown = SimpleNamespace(kernel=None, execution_count=1), []
    display = SimpleNamespace(display=lambda bundle, raw: shown.append(bundle))
    monkeypatch.setitem(sys.modules, "IPython", SimpleNamespace(get_ipython=lambda: shell))
    monkeypatch.setitem(sys.modules, "IPython.display", display)
    with tepui.explore(two_blobs) as explorer:
        explorer._ipython_display_()
        assert len(shown) == 1
        assert f'<iframe src="{explorer.url}"' in shown[0]["text/html"]
        assert ancestors(explorer.url)[:2] == ["http://localhost:*", "http://127.0.0.1:*"]
        shell.execution_count = 2
        explorer._ipython_display_()
        assert len(shown) == 2


def test_wide_rows_are_projected_unless_coordinates_are_given(explore, rng, tmp_path):
    X = sparse.random(80, 100, 0.3, "csr", random_state=0)
    assert ask(explore(X, metric="cosine").url, "overview")[0]["picture"]["names"] is None
    picture = ask(explore(X, coordinates=np.arange(160).reshape(80, 2)).url, "overview")[0]["picture"]
    assert picture["extents"] == [[0, 158], [1, 159]]
    assert explore(X, report="page.html").url is None
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"coordinates": np.zeros((60, 3))}, ValueError, "two columns"),
        ({"coordinates": np.zeros((59, 2))}, ValueError, "coordinates must have 60 rows, got 59"),
        ({"table": {"name": ["a"]}}, ValueError, '"name" has 1 values for 60 rows'),
        ({"table": ["a"] * 60}, ValueError, "dict of columns"),
        ({"text": "words"}, ValueError, 'no column "words"'),
        ({"y": [0, 1]}, ValueError, "2 labels for 60 rows"),
        ({"min_cluster_size": 1}, ValueError, "at least 2"),
        ({"label_file": "nowhere/labels.csv"}, OSError, "its folder does not exist"),
        ({"report": "nowhere/page.html"}, OSError, "its folder does not exist"),
    ],
)
def test_bad_arguments_are_named(explore, two_blobs, options, error, words):
    with pytest.raises(error, match=words):
        explore(two_blobs, **options)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_a_script_serves_until_ctrl_c_and_then_goes_on(tmp_path):
    script = (
        "import signal, tepui; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "print(tepui.explore([[0], [1], [5]], open_browser=False).y.tolist())"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path, text=True, **pipes) as process:
        try:
            url = next(word for word in process.stderr.readline().split() if word.startswith("http"))
            ask(url, "edit", action="label", rows=[2], label="4")
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20)[0] == "[-1, -1, 4]\n"
        finally:
            process.kill()
