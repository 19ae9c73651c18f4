"""Summaries pass between the command line and Python."""

import subprocess
import sys

import numpy as np
import pandas as pd
from numpy.testing import assert_array_equal

import tepui
from helpers import blobs

SIZES = ["--bubbles", "80", "--min-samples", "10", "--min-cluster-size", "200"]


def clusters(folder, *args):
    command = [sys.executable, "-m", "tepui", *args, "-o", "out.csv"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return pd.read_csv(folder / "out.csv")["cluster"]


def test_a_file_in_batches_gives_the_fit_in_memory(tmp_path):
    X = blobs([(0, 0), (10, 0), (0, 7)], 1000)
    np.save(tmp_path / "rows.npy", X)
    fitted = tepui.BubbleHDBSCAN(200, 10, n_bubbles=80).fit(X)
    assert_array_equal(clusters(tmp_path, "cluster", "rows.npy", *SIZES, "--save", "model"), fitted.labels_)
    assert_array_equal(tepui.load(tmp_path / "model").predict(X), fitted.labels_)


def test_a_checkpoint_goes_on_in_either(tmp_path):
    rows = pd.DataFrame(blobs([(0, 0), (10, 0)], 400), columns=["x", "y"])
    rows.assign(kind=["left"] + [""] * 798 + ["right"]).to_csv(tmp_path / "rows.csv", index=False)
    first = clusters(tmp_path, "stream", "rows.csv", *SIZES, "--labels", "kind", "--save", "model")
    model = tepui.load(tmp_path / "model")
    assert (model.n_bubbles, model.guided) == (80, True)
    model.partial_fit(rows).save(tmp_path / "model")
    (rows + 0.01).to_csv(tmp_path / "more.csv", index=False)
    last = clusters(tmp_path, "stream", "more.csv", "--save", "model")
    assert (first == last).mean() > 0.95
    assert set(last) >= {0, 1}
    assert tepui.load(tmp_path / "model").n_samples_seen_ == 2400
