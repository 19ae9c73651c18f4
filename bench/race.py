"""Race tepui against peers, check that they agree, and make the table."""

import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from .data import Array, Data
from .options import Options
from .process import isolated
from .report import Table, duration, verdict
from .timing import Contender, Timing, measure

#: What rounding may explain. Peers that expand |a - b|^2 lose half of their digits on close rows.
_DOUBLE_TOLERANCE, _SINGLE_TOLERANCE = 1e-6, 1e-3
#: A peer gets this much past the best so far, since its first run may not be its best.
_GRACE_FACTOR, _GRACE_SECONDS = 1.1, 0.2


@dataclass(frozen=True)
class Row:
    """One race. Put the peer that is likely to win first, since it sets the limit for the others."""

    name: str
    data: Callable[[], Data]
    ours: Contender
    peers: Sequence[Contender] = ()
    #: The least that the fastest peer's time, over tepui's, should be.
    target: float | None = None
    #: Shown, and used as a check, but not raced.
    witnesses: Sequence[Contender] = ()


@dataclass
class Result:
    """The timings of a row."""

    row: str
    target: float | None
    ours: Timing
    peers: list[Timing] = field(default_factory=list)
    witnesses: list[Timing] = field(default_factory=list)

    @property
    def rival(self) -> Timing | None:
        """The fastest peer that neither failed nor differs from a result that another confirms."""
        usable = [p for p in self.peers if not p.error and not (p.agrees is False and self.exact)]
        return min(usable, key=lambda peer: (peer.stopped, peer.seconds), default=None)

    @property
    def check(self) -> Timing | None:
        """The contender whose evidence is closest to tepui's."""
        checked = [other for other in self.peers + self.witnesses if other.deviation is not None]
        return min(checked, key=lambda other: (not other.agrees, other.deviation), default=None)

    @property
    def exact(self) -> bool | None:
        """Whether a peer confirms the result, or None if none could."""
        return self.check.agrees if self.check else None

    @property
    def ratio(self) -> float | None:
        """How many times as fast as its rival tepui is."""
        return self.rival.seconds / self.ours.seconds if self.rival and not self.ours.error else None


def race(name: str, rows: Iterable[Row], options: Options) -> tuple[Table, dict[str, Result]]:
    """Run the rows, and return their table and their results by name."""
    table, results = Table(name), {}
    for row in rows:
        if (data := load(row.name, row.data, table, options)) is None:
            continue
        result = results[row.name] = _run(row, data, options.limit)
        table.rows.append(_cells(result))
        table.figures.append(asdict(result))
        everyone = [result.ours, *result.peers, *result.witnesses]
        table.notes += [f"{row.name}: {one.name} failed with {one.error}" for one in everyone if one.error]
        print(" | ".join(filter(None, table.rows[-1].values())), file=sys.stderr, flush=True)
    return table, results


def load(name: str, data: Callable[[], Data], table: Table, options: Options) -> Data | None:
    """Return a row's data, unless the row is not asked for or its file is absent, which the table notes."""
    try:
        return isolated(data) if options.only in name else None
    except FileNotFoundError as error:
        missing = str(error.filename).removeprefix(f"{options.data}/")
        table.notes.append(f"{name}: skipped, since the data folder has no {missing}.")
        return None


def _run(row: Row, data: Data, limit: float) -> Result:
    ours, expected = measure(row.ours, data, None)
    result = Result(row.name, row.target, ours)

    def checked(other: Contender, seconds: float) -> Timing:
        timing, evidence = measure(other, data, seconds)
        if evidence is not None and expected is not None:
            single = other.single or data.X.dtype == np.float32
            timing.deviation = deviation(expected, evidence)
            timing.agrees = timing.deviation <= (_SINGLE_TOLERANCE if single else _DOUBLE_TOLERANCE)
        return timing

    result.witnesses = [checked(witness, limit) for witness in row.witnesses]
    for peer in row.peers:
        best, needed = result.rival, peer.evidence and expected is not None and not result.exact
        allowed = limit if needed or not best else best.seconds * _GRACE_FACTOR + _GRACE_SECONDS
        result.peers.append(checked(peer, min(limit, allowed)))
    return result


def deviation(ours: Array, theirs: Array) -> float:
    """Return the largest difference, relative to the value plus the mean so that zeros can be compared."""
    if ours.shape != theirs.shape:
        return 1.0
    size = np.abs(ours) + np.abs(ours).mean()
    return float(np.nan_to_num(np.abs(ours - theirs) / np.where(size > 0, size, 1), nan=1).max())


def _cells(result: Result) -> dict[str, str]:
    ours, rival, ratio, check = result.ours, result.rival, result.ratio, result.check
    met = ratio is not None and ratio >= (result.target or 0) and result.exact is not False
    memory = [one.megabytes for one in (ours, rival) if one and one.megabytes is not None]
    cores = [one.cores for one in (ours, rival) if one and one.cores is not None]
    others = [other for other in result.peers + result.witnesses if other is not rival]
    return {
        "Row": result.row,
        "tepui": _time(ours),
        "Fastest peer": f"{_time(rival)} {rival.name}" if rival else "",
        "Ratio": f"{'> ' * rival.stopped}{ratio:,.{2 if ratio < 10 else 0}f}x" if rival and ratio else "",
        "Target": verdict(f"{result.target:g}x", met) if result.target else "",
        "MB": " / ".join(f"{value:.0f}" for value in memory) if ours.megabytes is not None else "",
        "Cores": " / ".join(f"{value:.1f}" for value in cores) if ours.cores is not None else "",
        "Check": _agreement(check) if check else "",
        "Others": ", ".join(f"{o.name} {_time(o)}{' (differs)' * (o.agrees is False)}" for o in others),
    }


def _time(timing: Timing) -> str:
    return "failed" if timing.error else "> " * timing.stopped + duration(timing.seconds)


def _agreement(check: Timing) -> str:
    difference = f"{check.deviation:.0e} from" if check.deviation else "equals"
    return f"{'' if check.agrees else '**differs** '}{difference} {check.name}"
