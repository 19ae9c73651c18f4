"""CORE-SSG, section 4.3: the time for a graph and its clusterings, exact and on bubbles."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stderr
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import tepui

from ..data import Array, blobs
from ..options import Options
from ..process import isolated
from ..report import Table
from ..timing import Run
from . import claims, curves
from .claims import Claim
from .curves import Curves


@dataclass(frozen=True)
class _Job:
    rows: int = 100_000
    columns: int = 4
    min_samples: int = 40
    bubbles_percent: float = 1

    def graph(self, X: Array, rule: str, verbose: bool = False) -> tepui.DensityGraph:
        count = round(self.rows * self.bubbles_percent / 100)
        bubbles: dict[str, Any] = {} if rule == "exact" else {"n_bubbles": count, "bubble_distance": rule}
        return tepui.DensityGraph(self.min_samples, verbose=verbose, **bubbles).fit(X)

    def labels(self, X: Array, rule: str) -> Array:
        return self.graph(X, rule).sweep(range(2, self.min_samples + 1, 2)).labels


#: For each field of the job, its heading and its values.
_VARIED: dict[str, tuple[str, tuple[float, ...]]] = {
    "rows": ("Rows", (10_000, 30_000, 100_000, 300_000, 1_000_000)),
    "columns": ("Columns", (2, 4, 8, 16, 32)),
    "min_samples": ("Largest min_samples", (10, 20, 40, 80, 160)),
    "bubbles_percent": ("Bubbles, % of rows", (0.1, 0.3, 1, 3, 10)),
}
#: The stages that turn rows into bubbles, as a verbose fit names them.
_SUMMARISING = re.compile(r"(?:choosing seeds|summarising) ([\d.]+) (ms|s)")


def _runs(field: str, value: Any) -> dict[str, Run]:
    job = replace(_Job(), **{field: value})
    X, rules = blobs(job.rows, job.columns).X, ("exact", "paper", "cloud")[field == "bubbles_percent" :]
    return {rule: partial(job.labels, X, rule) for rule in rules}


def _summarising_seconds() -> float:
    job = _Job()
    with redirect_stderr(io.StringIO()) as said:
        job.graph(blobs(job.rows, job.columns).X, "paper", verbose=True)
    if not (stages := _SUMMARISING.findall(said.getvalue())):
        raise ValueError(f"no stage of summarising in {said.getvalue()!r}")
    return sum(float(time) / (1000 if unit == "ms" else 1) for time, unit in stages)


def _gains(found: Curves) -> list[float]:
    return [
        exact / rough for exact, rough in zip(found.seconds["exact"], found.seconds["paper"], strict=True)
    ]


def _claims(found: dict[str, Curves]) -> Iterator[Claim]:
    def powers(field: str) -> str:
        return "Powers: " + "; ".join(
            f"{name} {found[field].growth(name):.1f}" for name in found[field].seconds
        )

    linear = all(abs(found["min_samples"].growth(name) - 1) < 0.3 for name in ("exact", "paper"))
    yield Claim("Both take time in proportion to min_samples", powers("min_samples"), linear)
    gains = _gains(found["min_samples"])
    yield Claim(
        "Bubbles are then about 20x as fast", f"{min(gains):.1f}x to {max(gains):.1f}x", min(gains) > 15
    )
    yield Claim(
        "The exact graph is quadratic in the rows", powers("rows"), found["rows"].growth("exact") > 1.7
    )
    yield Claim("Bubbles are far below quadratic", powers("rows"), found["rows"].growth("paper") < 1.3)
    gains = _gains(found["columns"])
    yield Claim(
        "They are faster in every dimension, by up to 15x",
        f"{min(gains):.1f}x to {max(gains):.1f}x",
        min(gains) > 1 and max(gains) >= 15,
    )
    yield Claim(
        "Time grows at most in proportion to the share of bubbles",
        powers("bubbles_percent"),
        found["bubbles_percent"].growth("paper") < 1.3,
    )
    whole = found["rows"].seconds["paper"][_VARIED["rows"][1].index(_Job.rows)]
    share = isolated(_summarising_seconds) / whole
    yield Claim("Summarising is a small part of it", f"{share:.0%}", share < 0.25)


def tables(options: Options) -> Iterator[Table]:
    """Yield the times against each setting, and the claims."""
    found = {}
    for field, (heading, values) in _VARIED.items():
        found[field] = curves.measure(heading, values, partial(_runs, field))
        yield found[field].table(f"core-ssg-time-{field}")
    yield claims.tabulate("core-ssg-time-claims", _claims(found))
