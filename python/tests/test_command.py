"""The installed command, and the model files that it shares with Python."""

import io
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tepui
from helpers import few, run_python

COMMAND = Path(sys.executable).with_name("tepui")


def command(*arguments):
    done = subprocess.run([COMMAND, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return pd.read_csv(io.StringIO(done.stdout))


@pytest.fixture
def rows(noisy, tmp_path, monkeypatch):
    """The features of rows.csv, which are on very different scales. It also has a few labels."""
    monkeypatch.chdir(tmp_path)
    rows = pd.DataFrame((noisy * [1, 1000] + [50, 0]).round(4), columns=["age", "income"])
    rows.assign(kind=few(len(rows), {0: "oak", 60: "ash", 120: "elm"}, "")).to_csv("rows.csv", index=False)
    return rows


def test_the_version_and_the_exit_status():
    assert subprocess.check_output([COMMAND, "--version"], text=True) == f"tepui {tepui.__version__}\n"
    assert subprocess.run([COMMAND, "--no-such-option"], capture_output=True).returncode == 2


def test_it_loads_neither_numpy_nor_scikit_learn():
    assert run_python("import sys, tepui.__main__; print({'numpy', 'sklearn'} & set(sys.modules))") == "set()"


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ("", tepui.HDBSCAN),
        ("--labels kind", tepui.GuidedHDBSCAN),
        ("--method dbscan --eps 0.2", tepui.DBSCAN),
        ("--method optics", tepui.OPTICS),
    ],
)
def test_its_clusterers_load_with_their_scaling(rows, options, kind):
    output = command("cluster", "rows.csv", "--scale", "--save", "model.tepui", *options.split())
    tepui.load("model.tepui").save("again.tepui")
    for model in map(tepui.load, ["model.tepui", "again.tepui"]):
        assert type(model) is kind
        assert_array_equal(model.labels_, output["cluster"])
        assert_array_equal(model.predict(rows), output["cluster"])
        assert_allclose(model.clustering_.centroids[model.labels_[60]], [56, 0], rtol=0.02, atol=300)
    assert_array_equal(command("predict", "again.tepui", "rows.csv")["cluster"], output["cluster"])


@pytest.mark.parametrize(
    ("arguments", "kind"),
    [
        ("classify", tepui.DensityClassifier),
        ("cluster --method ssdbscan", tepui.SSDBSCAN),
        ("cluster --method hissclu", tepui.HISSCLU),
    ],
)
def test_its_classifiers_load_with_their_classes(rows, arguments, kind):
    output = command(*arguments.split(), "rows.csv", "--labels", "kind", "--scale", "--save", "model.tepui")
    model = tepui.load("model.tepui")
    assert type(model) is kind
    assert model.classes_.tolist() == ["ash", "elm", "oak"]
    assert [name or "" for name in model.predict(rows)] == output["predicted"].fillna("").tolist()


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ("--method peaks --min-delta 1 --halo", tepui.DensityPeaks),
        ("--method ssdpc --labels kind --n-clusters 3 --metric cosine", tepui.SSDPC),
        ("--smooth --metric cosine", tepui.HDBSCAN),
        ("--project --smooth --labels kind", tepui.GuidedHDBSCAN),
    ],
)
def test_its_transformers_are_applied_after_loading(rows, options, kind):
    y = few(len(rows), {0: "oak", 1: "oak", 60: "ash"}, "")
    rows.assign(kind=y).to_csv("rows.csv", index=False)
    labels = command("cluster", "rows.csv", "--scale", "--save", "model.tepui", *options.split())["cluster"]
    model = pickle.loads(pickle.dumps(tepui.load("model.tepui")))
    assert (type(model), model.n_features_in_) == (kind, 2)
    assert_array_equal(model.predict(rows), labels)
    model.save("again.tepui")
    assert_array_equal(command("predict", "again.tepui", "rows.csv")["cluster"], labels)
    if isinstance(model, tepui.DensityPeaks):
        assert_array_equal(model.fit_predict((rows - rows.mean()) / rows.std(ddof=0), y), labels)


def test_it_predicts_with_models_from_python_and_finds_their_columns_by_name(rows):
    X, y = rows[["income", "age"]], few(len(rows), {0: "oak", 60: "ash"})
    clusterer, classifier = tepui.HDBSCAN().fit(X), tepui.DensityClassifier().fit(X, y)
    clusterer.save("clusterer.tepui")
    classifier.save("classifier.tepui")
    assert_array_equal(command("predict", "clusterer.tepui", "rows.csv")["cluster"], clusterer.labels_)
    assert_array_equal(
        command("predict", "classifier.tepui", "rows.csv")["predicted"], classifier.transduction_
    )


def test_places_are_degrees_there_and_radians_here(noisy, tmp_path):
    pd.DataFrame(noisy, columns=["lat", "lon"]).to_csv(tmp_path / "places.csv", index=False)
    model = tepui.HDBSCAN(metric="haversine").fit(np.radians(noisy))
    model.save(tmp_path / "model.tepui")
    assert_array_equal(
        command("predict", tmp_path / "model.tepui", tmp_path / "places.csv")["cluster"], model.labels_
    )
