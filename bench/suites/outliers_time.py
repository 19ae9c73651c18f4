"""The time of the default outlier score, against IsolationForest."""

# mypy: disable-error-code="import-untyped"

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from joblib import parallel_backend
from sklearn.ensemble import IsolationForest

import tepui

from ..data import Data, blobs
from ..options import Options
from ..race import Row, race
from ..report import Table
from ..timing import Contender, Run

_TARGET = 3
_SHAPES = [(1000, 10), (1000, 100), (30_000, 30), (30_000, 384), (1_000_000, 10)]


def _contender(name: str, detector: Callable[[], Any], threads: int, *, fits: bool) -> Contender:
    """Time a fit and the scores of its rows, or else only the scores of rows that were not in the fit."""

    def prepare(data: Data) -> Run:
        fitted = None if fits else detector().fit(data.X[:10_000] + 0.01)

        def run() -> Any:
            # IsolationForest scores on several threads only within this context.
            with parallel_backend("threading", n_jobs=threads):
                return (detector().fit(data.X) if fitted is None else fitted).score_samples(data.X)

        return run

    return Contender(name, prepare)


def _row(n: int, d: int, threads: int, *, fits: bool) -> Row:
    contender, forest = partial(_contender, fits=fits), partial(IsolationForest, random_state=0)
    # Its threads cost more than they give on few rows, so it is also raced on one.
    counts = {threads} if n > 100_000 else {1, threads}
    peers = [contender(f"IsolationForest, n_jobs={count}", forest, count) for count in sorted(counts)]
    name = f"{'fit and scores' if fits else 'new rows'}, {n:,} x {d}"
    return Row(name, partial(blobs, n, d), contender("tepui", tepui.OutlierDetector, threads), peers, _TARGET)


def tables(options: Options) -> Iterator[Table]:
    """Yield the race."""
    rows = [_row(n, d, options.threads, fits=fits) for fits in (True, False) for n, d in _SHAPES]
    yield race("outlier-time", rows, options)[0]
