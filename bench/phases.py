"""The time of each stage of a fit, on one thread and on two."""

import io
import re
import time
from collections import defaultdict
from collections.abc import Iterable
from contextlib import redirect_stderr
from functools import partial

from .contenders.trees import estimator
from .data import Data
from .options import Options
from .process import isolated
from .race import Row, load
from .report import Table

_UNITS = {"ms": 1, "s": 1e3, "min": 6e4}


def phases(name: str, rows: Iterable[Row], options: Options) -> Table:
    """Tabulate the stages, and the serial share that Amdahl's law gives for the two totals."""
    table = Table(name)
    for row in rows if options.threads > 1 else ():
        if (data := load(row.name, row.data, table, options)) is None:
            continue
        one, two = (isolated(partial(best_stages, data, threads)) for threads in (1, 2))
        serial = min(1, max(0, 2 * two["all"] / one["all"] - 1))
        cells = {stage.capitalize(): f"{one[stage]:.0f} / {two.get(stage, 0):.0f}" for stage in one}
        table.rows.append({"Row": row.name, "Serial share": f"{serial:.0%}", **cells})
        table.figures.append({"row": row.name, "one thread, ms": one, "two threads, ms": two})
    return table


def best_stages(data: Data, threads: int) -> dict[str, float]:
    """Return the milliseconds of a whole fit, as "all", and of each stage."""
    _stages(data.small(), threads)
    runs = [_stages(data, threads)]
    if runs[0]["all"] < 1500:
        runs.append(_stages(data, threads))
    return min(runs, key=lambda stages: stages["all"])


def _stages(data: Data, threads: int) -> dict[str, float]:
    start = time.perf_counter()
    with redirect_stderr(io.StringIO()) as said:
        estimator(data, n_jobs=threads, verbose=True).fit(data.X)
    total = 1000 * (time.perf_counter() - start)
    # Progress lines end in a carriage return, and the stages follow the last of them.
    line = said.getvalue().rpartition("\r")[2].splitlines()[0]
    stages: dict[str, float] = defaultdict(float)
    for stage, number, unit in re.findall(r"[:,] ([^,:]+?) ([\d.]+) (ms|s|min)\b", line):
        stages[stage] += float(number) * _UNITS[unit]
    return {"all": total, **stages}
