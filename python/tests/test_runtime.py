"""Threads, signals, forks, memory and progress."""

import multiprocessing
import os
import re
import signal
import sys
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

import tepui
from helpers import blobs
from tepui import HDBSCAN

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@posix
@pytest.mark.parametrize("core_distance", ["knn", "all_points"])
def test_ctrl_c_stops_a_long_fit_within_a_second(rng, capsys, core_distance):
    X, sent = rng.random((200_000, 48), np.float32), []

    # That this thread runs at all shows that the fit has released the GIL.
    def interrupt():
        sent.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    model, timer = (
        HDBSCAN(core_distance=core_distance, n_jobs=1, verbose=True),
        threading.Timer(1.5, interrupt),
    )
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        timer.start()
        with pytest.raises(KeyboardInterrupt):
            model.fit(X)
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, handler)
    assert time.monotonic() - sent[0] < 1
    assert re.search(r"\rtepui: [a-z ]+ \d+%", capsys.readouterr().err)
    assert not hasattr(model, "labels_")


def fit_and_read(X):
    model = HDBSCAN().fit(X)
    return model.labels_, model.outlier_scores_, model.predict(X[:100]), tepui.metrics.bcubed([0, 1], [0, 1])


@posix
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning", "ignore:.*fork.*:RuntimeWarning")
def test_a_forked_child_can_fit():
    X = blobs([(0, 0), (10, 0)], 10_000)
    expected = fit_and_read(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        np.testing.assert_equal(pool.apply_async(fit_and_read, (X,)).get(30), expected)


def test_threads_can_fit_and_share_a_graph(noisy):
    graph = tepui.DensityGraph(12).fit(noisy)

    def both(size):
        return graph.hierarchy(size, size).clusters().labels, HDBSCAN(size, n_jobs=size % 3 + 1).fit_predict(
            noisy
        )

    with ThreadPoolExecutor(4) as pool:
        for from_graph, fresh in pool.map(both, range(2, 13)):
            assert_array_equal(from_graph, fresh)


def numpy_peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_floats_are_not_copied(rng, dtype, metric):
    X = rng.random((400, 400))
    X = (cdist(X, X) if metric == "precomputed" else X).astype(dtype)
    X.flags.writeable = False
    assert numpy_peak(lambda: HDBSCAN(metric=metric).fit(X)) < X.nbytes / 10


@pytest.mark.parametrize("dtype", [bool, np.uint8])
def test_fingerprints_are_not_copied(rng, dtype):
    bits = (rng.random((500, 1024)) < 0.1).astype(dtype)
    assert numpy_peak(lambda: HDBSCAN(metric="jaccard").fit(bits)) < bits.size / 10


def test_sparse_rows_are_never_made_dense(noisy):
    wide = sparse.hstack([noisy, sparse.csr_array((len(noisy), 5_000_000))], "csr")
    assert numpy_peak(lambda: HDBSCAN().fit(wide)) < 1_000_000


def test_a_model_keeps_its_distance_matrix_alive_and_then_lets_go(noisy):
    distances = cdist(noisy, noisy)
    alone = sys.getrefcount(distances)
    model = HDBSCAN(metric="precomputed").fit(distances)
    assert sys.getrefcount(distances) > alone
    del model
    assert sys.getrefcount(distances) == alone


def test_verbose_gives_the_stages_the_engine_and_the_result(two_blobs, capsys):
    HDBSCAN().fit(two_blobs)
    assert capsys.readouterr().err == ""
    HDBSCAN(verbose=True).fit(two_blobs)
    stages, summary = capsys.readouterr().err.splitlines()
    assert re.search(r"neighbours [\d.]+ ms, .*spanning tree [\d.]+ ms", stages)
    assert (
        summary
        == "tepui: 60 rows, engine: kd-tree, min_samples=5, min_cluster_size=5, 2 clusters, 0.0% noise"
    )


@pytest.mark.parametrize("name", tepui.__all__)
def test_every_public_name_loads(name):
    assert getattr(tepui, name).__name__.endswith(name)
