"""Time against one setting."""

import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from math import log

from ..process import isolated
from ..report import Table, duration
from ..timing import Run

#: Runs are repeated until they have taken this long together. That is brief, since there are many.
_SECONDS = 0.2


@dataclass(frozen=True)
class Curves:
    """Each method's seconds at each value. A curve ends where its method can go no further."""

    setting: str
    values: Sequence[float]
    seconds: dict[str, list[float]]

    def growth(self, method: str) -> float:
        """Return the power of the setting that the time follows, over the second half of the curve."""
        times, last = self.seconds[method], len(self.seconds[method]) - 1
        return log(times[last] / times[last // 2]) / log(self.values[last] / self.values[last // 2])

    def ratio(self, method: str, other: str) -> float:
        """Return the ratio of two methods' times, at the last value that both reach."""
        mine, theirs = list(zip(self.seconds[method], self.seconds[other], strict=False))[-1]
        return mine / theirs

    def table(self, name: str) -> Table:
        """Give each method a row, and each value a column."""
        rows = [
            {
                self.setting: method,
                **{f"{x:,}": duration(t) for x, t in zip(self.values, times, strict=False)},
                "Power": f"{self.growth(method):.1f}",
            }
            for method, times in self.seconds.items()
        ]
        return Table(name, rows, figures=[asdict(self)])


def measure(setting: str, values: Sequence[float], runs: Callable[[float], Mapping[str, Run]]) -> Curves:
    """Time whatever `runs` gives for each value, after a warm-up on the first."""

    def at(value: float) -> dict[str, float]:
        for run in runs(values[0]).values():
            run()
        return {method: _best(run) for method, run in runs(value).items()}

    seconds: dict[str, list[float]] = {}
    for value in values:
        for method, best in isolated(partial(at, value)).items():
            seconds.setdefault(method, []).append(best)
        print(setting, f"{value:,}", file=sys.stderr, flush=True)
    return Curves(setting, values, seconds)


def _best(run: Run) -> float:
    times: list[float] = []
    while sum(times) < _SECONDS:
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)
