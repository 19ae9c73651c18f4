"""A full disk, a kill, shared models and forks. Nothing hangs or damages a file."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import tepui
from helpers import blobs

pytestmark = [
    pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and resource limits"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning", "ignore:.*fork.*:RuntimeWarning"),
]


@pytest.fixture(scope="module")
def rows():
    return blobs([(0, 0), (10, 0)], 2000)


def in_child(work):
    """Start `work` in a forked child, whose status is 0 if it returns true."""
    if pid := os.fork():
        return pid
    status = 1
    try:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(20)
        status = 0 if work() else 2
    finally:
        os._exit(status)


def status_of(pid):
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def test_a_full_disk_is_an_os_error_and_leaves_the_old_file(rows, tmp_path):
    import resource

    model, path = tepui.HDBSCAN().fit(rows), tmp_path / "model.tepui"
    path.write_text("old")

    def save():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
        with pytest.raises(OSError, match=r"cannot write .*model\.tepui"):
            model.save(path)
        return True

    assert status_of(in_child(save)) == 0
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_kill_during_a_save_leaves_a_whole_model(rows, tmp_path):
    model, path = tepui.HDBSCAN().fit(rows), tmp_path / "model.tepui"
    model.save(path)

    def save_forever():
        while True:
            model.save(path)

    for delay in range(10):
        pid = in_child(save_forever)
        time.sleep(0.02 + 0.003 * delay)
        os.kill(pid, signal.SIGKILL)
        assert status_of(pid) == -signal.SIGKILL
        np.testing.assert_equal(tepui.load(path).labels_, model.labels_)


def test_threads_share_a_model(rows, tmp_path):
    fresh, shared = (tepui.HDBSCAN(25).fit(rows) for _ in range(2))

    def ask(model):
        model.save(tmp_path / "model.tepui")
        loaded = tepui.load(tmp_path / "model.tepui")
        return model.outlier_scores_, model.predict(rows + 0.1), model.membership(rows[:50]), loaded.labels_

    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(ask, [shared] * 12))
    np.testing.assert_equal(answers, [ask(fresh)] * 12)


def test_threads_predict_while_another_feeds_a_stream(rows):
    model = tepui.BubbleHDBSCAN(200, n_bubbles=50).partial_fit(rows)
    expected = model.predict([[0, 0], [10, 0]])
    with ThreadPoolExecutor(4) as pool:
        fed = pool.submit(lambda: [model.partial_fit(rows) for _ in range(10)])
        answers = list(pool.map(model.predict, [[[0, 0], [10, 0]]] * 300))
        fed.result()
    np.testing.assert_equal(answers, [expected] * 300)
    assert sorted(expected) == [0, 1]
    assert model.n_samples_seen_ == 11 * len(rows)


def test_threads_that_feed_one_stream_lose_no_rows(rows):
    model, other = (tepui.BubbleHDBSCAN(200, n_bubbles=50) for _ in range(2))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(model.partial_fit, [rows] * 8))
        list(pool.map(model.merge, [other.fit(rows)] * 8))
    assert model.n_samples_seen_ == model.bubbles_.masses.sum() == 16 * len(rows)


def test_a_child_forked_while_a_batch_is_taken_in_can_feed_its_copy(rows):
    model = tepui.BubbleHDBSCAN(200, n_bubbles=50).partial_fit(rows)
    begun, forked = threading.Event(), threading.Event()

    class Slow:
        def __array__(self, dtype=None, copy=None):
            begun.set()
            forked.wait()
            return rows

    with ThreadPoolExecutor(1) as pool:
        fed = pool.submit(model.partial_fit, Slow())
        begun.wait()
        child = in_child(lambda: model.partial_fit(rows).n_samples_seen_ == 2 * len(rows))
        forked.set()
        fed.result()
    assert status_of(child) == 0


def test_a_child_forked_while_other_threads_fit_can_fit(rows):
    few, done = rows[::100], threading.Event()
    expected = tepui.HDBSCAN().fit_predict(few)

    # Changing the number of threads makes each fit start a pool, which is when a fork is most harmful.
    def churn():
        while not done.is_set():
            for n_jobs in (7, 8):
                tepui.HDBSCAN(n_jobs=n_jobs).fit(few)

    thread = threading.Thread(target=churn)
    thread.start()
    try:
        for _ in range(30):
            assert status_of(in_child(lambda: (tepui.HDBSCAN().fit_predict(few) == expected).all())) == 0
    finally:
        done.set()
        thread.join()


def test_the_packaged_command_is_quiet_on_a_closed_pipe(rows, tmp_path):
    np.save(tmp_path / "rows.npy", rows)
    command = [sys.executable, "-m", "tepui", "cluster", tmp_path / "rows.npy", "--bubbles", "50"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


def test_a_large_file_that_is_no_model_is_refused_unread():
    with pytest.raises(ValueError, match="not a tepui model"):
        tepui.load("/dev/zero")
