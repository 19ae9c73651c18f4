"""`tepui.dask` on real worker processes, over loopback."""

import importlib
import os
import pickle
import signal
import threading
import time
from pathlib import Path

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster, WorkerPlugin, get_task_stream
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import tepui
import tepui.dask
from helpers import run_python

SIZES = {"min_cluster_size": 15, "min_samples": 6}


@pytest.fixture(scope="module")
def cluster():
    http = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        host="127.0.0.1", n_workers=2, threads_per_worker=1, dashboard_address=None, scheduler_kwargs=http
    ) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


@pytest.fixture
def wide(rng):
    """Five groups and some noise, rounded so that distances tie, with copies far from their originals."""
    rows = rng.normal(0, 3, (5, 48))[rng.integers(5, size=900)] + rng.normal(size=(900, 48))
    rows[:60] = rng.normal(0, 4, (60, 48))
    rows[700:] = rows[rng.integers(100, size=200)]
    return rows.round().astype(np.float32)


def chunked(X, rows=250):
    return da.from_array(X, chunks=(rows, -1))


def assert_same_fit(model, X, **params):
    expected = tepui.HDBSCAN(**SIZES | params).fit(X)
    assert model.n_clusters_ == expected.n_clusters_ > 1
    for name in ("labels_", "probabilities_", "outlier_scores_"):
        assert_array_equal(getattr(model, name), getattr(expected, name), strict=True)
    for name in ("core_distances", "spanning_tree", "linkage", "condensed_tree"):
        assert_array_equal(getattr(model, f"{name}_"), getattr(expected.hierarchy_, name), strict=True)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    "params",
    [{}, {"metric": "cosine", "assign_noise": True}, {"metric": "minkowski", "metric_params": {"p": 3}}],
)
def test_the_result_is_that_of_one_process(client, wide, params):
    model = tepui.dask.HDBSCAN(**SIZES, **params).fit(da.from_array(wide, chunks=(200, 20)))
    assert_same_fit(model, wide, **params)


def test_an_address_joins_a_cluster_and_leaves_nothing_on_it(cluster, wide):
    model = tepui.dask.HDBSCAN(**SIZES, address=cluster.scheduler_address, block_size=130)
    assert_array_equal(model.fit_predict(wide), model.labels_)
    assert_same_fit(model, wide)
    wait_until(lambda: not cluster.scheduler.tasks)
    assert not [name for name in cluster.scheduler.plugins if name.startswith("block")]
    with pytest.raises(ValueError, match="No clients"):
        Client.current()


def test_a_frame_with_bad_rows_and_empty_partitions(client, wide):
    wide[[310, 880], 7], wide[500] = [np.nan, np.inf], 0
    frame = pd.DataFrame(wide, columns=[f"x{column}" for column in range(48)]).assign(row=range(900))
    lazy = dd.from_pandas(frame, npartitions=6)
    lazy = lazy[lazy.row >= 300][list(frame.columns[:-1])]
    with pytest.warns(UserWarning, match="3 rows take no part.*only zeros; the first is row 10$"):
        model = tepui.dask.HDBSCAN(**SIZES, metric="cosine").fit(lazy)
    with pytest.warns(UserWarning, match="3 rows take no part"):
        assert_same_fit(model, wide[300:], metric="cosine")
    assert model.feature_names_in_.tolist() == list(lazy.columns)


def test_narrow_rows_are_exact_too(client, noisy):
    assert_same_fit(tepui.dask.HDBSCAN(**SIZES).fit(chunked(noisy.round(1), 70)), noisy.round(1))


class CountBlocks(WorkerPlugin):
    """Notes the most blocks that a worker held at once."""

    def setup(self, worker):
        self.worker, self.most = worker, 0

    def transition(self, key, start, finish, **kwargs):
        self.most = max(self.most, sum(dask.utils.key_split(key) == "block" for key in self.worker.data))


def test_no_process_holds_all_the_vectors(client):
    X = da.random.default_rng(0).normal(size=(1600, 1000), chunks=(100, -1))
    client.run(lambda: importlib.import_module("tepui.dask").__name__)  # So that neither starts late.
    client.register_plugin(CountBlocks(), name="count")
    with get_task_stream(client) as stream:
        tepui.dask.HDBSCAN(block_size=100).fit(X)
    held = client.run(lambda dask_worker: dask_worker.plugins["count"].most)
    client.unregister_worker_plugin("count")
    # Each has its half, and the blocks of the tasks that it is at.
    assert max(held.values()) < 16
    assert max(task["nbytes"] for task in stream.data) < X.nbytes / 10


class KillOnce(WorkerPlugin):
    """The first worker to finish a task of the given name dies before it can say so."""

    def __init__(self, task, marker):
        self.task, self.marker = task, marker

    def transition(self, key, start, finish, **kwargs):
        if (start, finish) == ("executing", "memory") and dask.utils.key_split(key) == self.task:
            try:
                Path(self.marker).touch(exist_ok=False)
            except FileExistsError:
                return
            os.kill(os.getpid(), signal.SIGKILL)


@pytest.mark.parametrize("task", ["neighbours", "shortcuts"])
def test_a_killed_worker_changes_nothing(client, wide, tmp_path, task):
    before = set(client.run(os.getpid).values())
    client.register_plugin(KillOnce(task, tmp_path / "killed"), name="kill")
    model = tepui.dask.HDBSCAN(**SIZES).fit(chunked(wide))
    assert_same_fit(model, wide)
    client.wait_for_workers(2)
    client.unregister_worker_plugin("kill")
    assert len(before - set(client.run(os.getpid).values())) == 1


def test_ctrl_c_stops_the_workers_too(client, cluster):
    # One task of these would take minutes.
    X = da.random.default_rng(0).random((120_000, 64), chunks=(30_000, -1))
    model = tepui.dask.HDBSCAN(metric="minkowski", metric_params={"p": 2.5})

    def running():
        names = client.run(lambda dask_worker: [task.prefix for task in dask_worker.state.all_running_tasks])
        return [name for own in names.values() for name in own]

    def interrupt():
        wait_until(lambda: "assemble" in running())
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X)
    wait_until(lambda: not running() and not cluster.scheduler.tasks)
    assert not hasattr(model, "labels_")


def test_the_tree_serves_other_selections_without_the_cluster(client, wide):
    model = tepui.dask.HDBSCAN(6).fit(chunked(wide))
    client.close()
    leaves = {"min_cluster_size": 10, "cluster_selection_method": "leaf"}
    assert_same_fit(pickle.loads(pickle.dumps(model)).reselect(**leaves), wide, **leaves)
    assert_same_fit(model, wide, min_cluster_size=6)
    for change in ({"min_samples": 7}, {"metric": "cosine"}, {"assign_noise": True}):
        with pytest.raises(ValueError, match=f"{next(iter(change))} .* a new fit is needed"):
            model.reselect(**change)
    with pytest.raises(NotFittedError):
        clone(model).reselect()


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({"min_cluster_size": 1}, None, "min_cluster_size must be at least 2"),
        ({"metric": "precomputed"}, None, "metric cannot be precomputed"),
        ({"block_size": 0}, None, "block_size must be at least 1"),
        ({"address": 8786}, None, "address must be None or a scheduler's"),
        ({}, da.zeros(9), "two dimensions"),
        ({}, da.zeros((0, 40)), "no rows"),
        ({}, da.full((9, 40), np.nan), "no row can be used"),
        ({}, da.full((9, 40), 1e200), "rescale the data"),
        ({}, sparse.eye(40, format="csr"), "dense rows"),
        ({}, dd.from_pandas(pd.DataFrame({"x": [1, 2], "name": ["a", "b"]})), "column 'name' is not numeric"),
    ],
)
def test_bad_input_is_refused(client, params, X, message):
    with pytest.raises(ValueError, match=message):
        tepui.dask.HDBSCAN(**params).fit(da.ones((9, 40)) if X is None else X)


def test_the_default_cluster_listens_on_loopback_only_and_is_closed(wide):
    def listening(process):
        return [one.laddr.ip for one in process.net_connections() if one.status == psutil.CONN_LISTEN]

    def checked(rows):
        assert {*listening(psutil.Process()), *listening(psutil.Process().parent())} == {"127.0.0.1"}
        return rows

    before = len(listening(psutil.Process()))
    X = chunked(wide).map_blocks(checked, meta=wide[:0])
    assert_same_fit(tepui.dask.HDBSCAN(**SIZES).fit(X), wide)
    assert len(listening(psutil.Process())) == before


def test_without_dask_the_error_names_the_extra():
    code = "import sys, tepui\nsys.modules['distributed'] = None\n"
    code += "try: tepui.dask\nexcept ImportError as error: print(error)"
    assert run_python(code) == 'tepui.dask needs Dask: pip install "tepui[dask]"'


BUBBLES = {"min_cluster_size": 200, "min_samples": 40, "n_bubbles": 150}


@pytest.fixture
def many(rng):
    return rng.normal(size=(6000, 3)) + rng.uniform(-30, 30, (4, 3))[rng.integers(4, size=6000)]


@pytest.mark.parametrize("params", [{"bubble_distance": "paper"}, {"metric": "cosine", "assign_noise": True}])
def test_bubbles_give_the_result_of_one_process(client, many, params):
    model = tepui.dask.BubbleHDBSCAN(**BUBBLES, **params).fit(chunked(many, 900))
    expected = tepui.BubbleHDBSCAN(**BUBBLES, **params).fit(many)
    assert model.n_clusters_ == expected.n_clusters_ > 1
    for name in ("labels_", "probabilities_", "outlier_scores_"):
        assert getattr(model, name).chunks == chunked(many, 900).chunks[:1]
        assert_array_equal(getattr(model, name).compute(), getattr(expected, name), strict=True)


def test_bubbles_label_a_frame_lazily(client, many, tmp_path):
    many[3000, 1] = np.nan
    lazy = dd.from_pandas(pd.DataFrame(many, columns=list("xyz")), npartitions=6).reset_index()
    lazy = lazy[lazy["index"] >= 1000][list("xyz")]
    with pytest.warns(UserWarning, match="1 row takes no part"):
        model = tepui.dask.BubbleHDBSCAN(**BUBBLES).fit(lazy)
    with pytest.warns(UserWarning, match="1 row takes no part"):
        expected = tepui.BubbleHDBSCAN(**BUBBLES).fit(many[1000:])
    assert_array_equal(lazy.assign(cluster=model.predict(lazy)).compute().cluster, expected.labels_)

    never = da.ones((9, 3)).map_blocks(lambda rows: 1 / 0, meta=many[:0])
    assert model.predict(never).shape == (9,)
    with pytest.raises(ValueError, match="X has 2 columns, but the fitted rows have 3"):
        model.predict(never[:, :2])
    with pytest.raises(ValueError, match="the columns must be"):
        model.predict(lazy[list("zyx")])

    assert_array_equal(model.labels_.compute(scheduler="threads"), expected.labels_)
    model.model_.save(tmp_path / "model.tepui")
    rows = lazy.tail(50)
    assert_array_equal(tepui.load(tmp_path / "model.tepui").predict(rows), expected.labels_[-50:])


def test_bubbles_survive_a_killed_worker(client, many, tmp_path):
    client.register_plugin(KillOnce("tally", tmp_path / "killed"), name="kill")
    model = tepui.dask.BubbleHDBSCAN(**BUBBLES).fit(chunked(many, 900))
    client.wait_for_workers(2)
    client.unregister_worker_plugin("kill")
    assert (tmp_path / "killed").exists()
    assert_array_equal(model.labels_.compute(), tepui.BubbleHDBSCAN(**BUBBLES).fit(many).labels_)


@pytest.mark.parametrize(
    ("params", "X", "message"),
    [
        ({"metric": "manhattan"}, da.ones((9, 2)), "metric"),
        ({"n_bubbles": 0}, da.ones((9, 2)), "n_bubbles"),
        ({}, da.ones((0, 2)), "no row"),
        ({}, da.full((9, 2), np.nan), "no row"),
    ],
)
def test_bubbles_refuse_bad_input(client, params, X, message):
    with pytest.raises(ValueError, match=message):
        tepui.dask.BubbleHDBSCAN(**params).fit(X)


@pytest.mark.parametrize("as_text", [False, True])
def test_an_embedding_column_is_used_alone(client, wide, as_text):
    wide[:300] = wide[407] = np.nan
    lists = [None] * 300 + [[] if np.isnan(row[0]) else row.tolist() for row in wide[300:]]
    tokens = [[1] * (1 + row % 3) for row in range(900)]
    with dask.config.set({"dataframe.convert-string": as_text}):
        frame = dd.from_pandas(pd.DataFrame({"title": "a", "words": 7.5, "tokens": tokens, "e": lists}), 3)
        with pytest.warns(UserWarning, match="301"):
            model = tepui.dask.HDBSCAN(**SIZES).fit(frame)
        with pytest.warns(UserWarning, match="301"):
            assert_same_fit(model, wide.astype(float))
        with pytest.warns(UserWarning, match="301"):
            bubbles = tepui.dask.BubbleHDBSCAN(**SIZES, n_bubbles=100).fit(frame["e"])
        with pytest.warns(UserWarning, match="301"):
            expected = bubbles.model_.predict(wide)
        assert_array_equal(bubbles.predict(frame).compute(), expected)


@pytest.fixture
def topics(rng):
    """Twelve groups, each with few degrees of freedom, and so far apart that no neighbour list joins two."""
    groups = np.arange(6000) % 12
    spread = rng.normal(size=(6000, 6)) @ rng.normal(0, 0.2, (6, 48))
    return (rng.normal(size=(12, 48))[groups] + spread).astype(np.float32)


def test_an_approximate_fit_finds_the_exact_clusters_and_joins_its_pieces(client, topics):
    sizes = {"min_cluster_size": 100, "min_samples": 10}
    exact = tepui.HDBSCAN(**sizes).fit(topics)
    model = tepui.dask.HDBSCAN(**sizes, neighbors="approximate").fit(chunked(topics, 1500))
    assert 0.9 <= model.neighbor_recall_ <= 1
    assert model.n_clusters_ == exact.n_clusters_ == 12
    assert tepui.metrics.adjusted_rand_index(model.labels_, exact.labels_) > 0.99
    assert np.isfinite(model.spanning_tree_[:, 2]).all()
    assert len(model.spanning_tree_) == len(topics) - 1
    assert (model.core_distances_ >= exact.hierarchy_.core_distances).all()
    assert model.reselect(n_clusters=3).neighbor_recall_ == model.neighbor_recall_


def test_an_approximate_fit_depends_on_neither_the_blocks_nor_the_row_order(client, topics, rng):
    params = {"min_cluster_size": "auto", "metric": "cosine", "neighbors": "approximate"}
    order = rng.permutation(len(topics))
    first = tepui.dask.HDBSCAN(**params, block_size=1000).fit(chunked(topics, 1500))
    second = tepui.dask.HDBSCAN(**params, block_size=2500).fit(chunked(topics[order], 700))
    assert first.neighbor_recall_ == second.neighbor_recall_
    assert_array_equal(first.labels_[order], second.labels_)
    assert_array_equal(first.core_distances_[order], second.core_distances_)
