"""Inputs with ties, near-copies or skew, against ordinary rows of their size."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

import tepui

from ..data import Data
from ..options import Options
from ..report import Table, duration, verdict
from ..timing import Contender, Run, measure

_MOST = 3
Job = Callable[[], Run]


def _normal(*shape: int) -> Any:
    return np.random.default_rng(0).standard_normal(shape)


def _near_copies(count: int) -> Any:
    return (_normal(count, 64)[np.arange(20_000) % count] + 1e-6 * _normal(20_000, 64)).astype(np.float32)


def _texts(n: int, words: int, vocabulary: int, is_packed: bool = False) -> Any:
    rng = np.random.default_rng(0)
    cells = np.arange(n * words) // words, rng.integers(vocabulary, size=n * words)
    X = sparse.csr_matrix((rng.random(n * words) + 0.5, cells), (n, vocabulary))
    return X[:, np.unique(X.indices)] if is_packed else X


def _fit(rows: Callable[[], Any], weight: float | None = None, **params: Any) -> Job:
    return lambda: partial(tepui.HDBSCAN(**params).fit, rows(), sample_weight=weight)


def _peaks(n: int, fits: int) -> Job:
    X = _normal(n, 2)
    return lambda: lambda: [tepui.DensityPeaks().fit(X) for _ in range(fits)]


def _membership() -> Run:
    return partial(tepui.HDBSCAN().fit(_normal(100_000, 2)).membership, top_k=1)


def tables(options: Options) -> Iterator[Table]:
    """Yield the time of each input and of its ordinary counterpart."""
    plane, wide = partial(_normal, 30_000, 2), _fit(lambda: _normal(20_000, 64).astype(np.float32))
    auto = {"min_cluster_size": "auto", "min_samples": "auto"}
    jobs: dict[tuple[str, str], tuple[Job, Job]] = {
        ("Near-copies of 3 rows, 20,000 x 64", "normal rows"): (_fit(partial(_near_copies, 3)), wide),
        ("Near-copies of 2 rows", "normal rows"): (_fit(partial(_near_copies, 2)), wide),
        ("Jaccard, 2,000 sparse rows of 2^20 columns", "no empty columns"): (
            _fit(partial(_texts, 2000, 30, 2**20), metric="jaccard"),
            _fit(partial(_texts, 2000, 30, 2**20, is_packed=True), metric="jaccard"),
        ),
        ("Cosine, 10,000 texts of 3 words", "40 words"): (
            _fit(partial(_texts, 10_000, 3, 30_000), metric="cosine"),
            _fit(partial(_texts, 10_000, 40, 30_000), metric="cosine"),
        ),
        ("`membership(top_k=1)`, 100,000 x 2", "the fit"): (_membership, _fit(partial(_normal, 100_000, 2))),
        ("Weights of 0.01, 30,000 x 2", "weights of 1"): (_fit(plane, 0.01), _fit(plane)),
        ("The same, automatic sizes", "weights of 1"): (_fit(plane, 0.01, **auto), _fit(plane, None, **auto)),
        ("`DensityPeaks()`, 200,000 x 2", "ten fits of 20,000"): (_peaks(200_000, 1), _peaks(20_000, 10)),
    }
    table, nothing = Table("awkward"), Data(np.zeros((1, 1)), np.zeros(1, int))
    for (name, against), pair in jobs.items():
        own, usual = (
            measure(Contender(name, partial(_prepared, job)), nothing, None)[0].seconds for job in pair
        )
        cells = {
            "Time": duration(own),
            "Against": f"{duration(usual)} for {against}",
            "Ratio": f"{own / usual:.1f}x",
        }
        table.rows.append(
            {"Input": name, **cells, "Target": verdict(f"at most {_MOST}x", own <= _MOST * usual)}
        )
    yield table


def _prepared(job: Job, _: Data) -> Run:
    return job()
