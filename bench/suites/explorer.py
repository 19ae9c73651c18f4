"""The explorer: how long its server takes to answer, from the question to the last byte."""

import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from statistics import median
from urllib.parse import urlsplit

import numpy as np

from ..contenders.trees import MIN_CLUSTER_SIZE, MIN_SAMPLES
from ..data import Data, blobs
from ..options import Options
from ..report import Table, duration, verdict

#: Rows and columns. The targets are for 100,000 rows.
_SHAPES = ((100_000, 2), (100_000, 5), (100_000, 64), (1_000_000, 2))
_MIN_SAMPLES = (49, 2, 30, 5, 40, 3, 20, 48, 8, 15)
_MIN_CLUSTER_SIZES = (2, 5, 10, 50, 100, 500, 2000, 10_000)
_TIMED_LABELS = 6
_LASSOS = 4
_TARGETS = {"min_samples": 0.1, "min_cluster_size": 0.1, "Label": 0.1, "Lasso": 0.1, "Classes": 1.0}


class _Page:
    """Asks a running explorer what the page would."""

    def __init__(self, url: str) -> None:
        self._url = urlsplit(url)
        self._connection = HTTPConnection(self._url.netloc)

    def ask(self, name: str, **details: object) -> float:
        """Return the seconds that the answer took."""
        start = time.perf_counter()
        self._connection.request("POST", f"/ask?{self._url.query}", json.dumps({"ask": name, **details}))
        response = self._connection.getresponse()
        answer = response.read()
        if response.status != 200:
            raise RuntimeError(answer.decode())
        return time.perf_counter() - start

    def view(
        self, name: str, samples: int = MIN_SAMPLES, size: int = MIN_CLUSTER_SIZE, **more: object
    ) -> float:
        sizes = {"min_samples": samples, "min_cluster_size": size}
        return self.ask(name, **sizes, leaves=False, assign_noise=False, **more)


@contextmanager
def _running(data: Data) -> Iterator[tuple[_Page, float, int]]:
    """Start the wheel's command. Yield its page, the seconds until that had its rows, and its process."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(source := Path(folder, "rows.npy"), data.X)
        command = [str(Path(sys.executable).with_name("tepui")), "explore", str(source), "--no-browser"]
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        ) as process:
            try:
                assert process.stdout
                page = _Page(process.stdout.readline().strip())
                page.ask("overview")
                yield page, time.perf_counter() - start, process.pid
            finally:
                process.kill()


def _measure(data: Data) -> tuple[dict[str, list[float]], int]:
    """Return the times of each action, and the server's peak memory in MB."""
    with _running(data) as (page, start, process):
        times = {
            "Start": [start],
            "min_samples": [page.view("clusters", samples) for samples in _MIN_SAMPLES],
        }
        page.view("clusters")
        times["min_cluster_size"] = [page.view("clusters", size=size) for size in _MIN_CLUSTER_SIZES]
        page.view("clusters")
        times["Names"] = [page.view("names", of="clusters")]
        times["Outliers"] = [page.ask("outliers")]
        times["Column"] = [page.ask("column", column=0)]
        times["Label"], times["Classes"] = [], []
        classes = np.unique(data.y[data.y >= 0]).tolist()
        for label in classes:
            rows = np.flatnonzero(data.y == label)[:3].tolist()
            saving = page.ask("edit", action="label", rows=rows, label=str(label))
            if label in classes[-_TIMED_LABELS:]:
                times["Label"].append(saving + page.view("clusters"))
                times["Classes"].append(saving + page.ask("classes"))
        times["Lasso"] = []
        for label, rows in enumerate(np.array_split(np.argsort(data.X[:, 0]), _LASSOS)):
            saving = page.ask("edit", action="label", rows=rows.tolist(), label=f"lasso {label}")
            times["Lasso"].append(saving + page.view("clusters"))
        times["Sweep"] = [page.view("sweep")]
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
        return times, int(peak[1]) // 1000 if peak else 0


def tables(options: Options) -> Iterator[Table]:
    """Yield the median and the slowest answer of each kind."""
    table, slowest = Table("explorer"), dict[str, float]()
    for n, d in _SHAPES:
        if options.only not in (name := f"blobs, {n:,} x {d}"):
            continue
        times, memory = _measure(blobs(n, d))
        cells = {
            action: duration(median(all_)) + (f" ({duration(max(all_))})" if len(all_) > 1 else "")
            for action, all_ in times.items()
        }
        table.rows.append({"Data": name, **cells, "Memory": f"{memory} MB"})
        table.figures.append({"data": name, "memory_mb": memory, **times})
        if n == 100_000:
            slowest = {action: max(slowest.get(action, 0), *times[action]) for action in _TARGETS}
    for action, seconds in slowest.items():
        target = f"Target for the slowest `{action}` at 100,000 rows, under {duration(_TARGETS[action])}"
        table.notes.append(f"{verdict(target, seconds < _TARGETS[action])}.")
    yield table
