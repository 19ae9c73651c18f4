"""Every feature through Rust, Python and the command line, at three sizes."""

import math
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

import tepui

from ..contenders.features import FEATURES, SAVE_MODEL, Feature, Inputs
from ..data import Array, Data, ribbons
from ..interfaces import SCRIPT, Cost, through_command, through_python, through_rust
from ..options import Options
from ..report import Table, duration, verdict

_FEW, _SMALL_COMMAND_SECONDS = 100, 0.05
#: What ten times the rows may cost, over the job's own power of ten. It allows for n log n, and for caches.
_SLACK = 1.5


@dataclass(frozen=True)
class Costs:
    """Those of one feature by interface, each at the few, the usual and ten times the usual rows."""

    feature: Feature
    rust: list[Cost]
    python: list[Cost]
    command: list[Cost]


def _write(path: Path, X: Array, **more: Array) -> None:
    header = ",".join([*(f"v{column}" for column in range(X.shape[1])), *more])
    np.savetxt(path, np.column_stack([X, *more.values()]), "%.10g", ",", header=header, comments="")


def _inputs(n: int, folder: Path) -> Inputs:
    both = ribbons(2 * n)
    X, groups, new = both.X[:n], both.y[:n], both.X[n:]
    y = Data(X, groups).sparsely_labelled(max(0.01, 30 / n)).y
    folder.mkdir()
    _write(folder / "rows.csv", X, label=y, group=groups)
    _write(folder / "new.csv", new, label=y, group=groups)
    through_command(SAVE_MODEL, "", folder)
    return Inputs(X, y, groups, new, folder)


def _measure(feature: Feature, sizes: list[Inputs]) -> Costs:
    costs = Costs(feature, [], [], [])
    for inputs in sizes:
        costs.rust.append(through_rust(feature, inputs, sizes[0]))
        costs.python.append(through_python(feature, inputs, sizes[0]))
        if feature.command:
            costs.command.append(through_command(feature.command, feature.column, inputs.folder))
    return costs


def _marked(text: str, met: bool) -> str:
    return text if met else f"**{text}**"


def _work(costs: Costs) -> dict[str, str]:
    few, usual, tenfold = costs.rust
    growth, memory_growth = tenfold.seconds / usual.seconds, tenfold.megabytes / max(usual.megabytes, 0.1)
    return {
        "Feature": costs.feature.name + {2: " (n²)", 3: " (n³)"}.get(costs.feature.power, ""),
        "Usual rows": f"{costs.feature.usual_rows:,}",
        "100 rows": duration(few.seconds),
        "Usual": duration(usual.seconds),
        "Ten times": duration(tenfold.seconds),
        "Growth": _marked(f"{growth:.1f}x", growth <= _SLACK * 10**costs.feature.power),
        "MB": f"{usual.megabytes:.1f} / {tenfold.megabytes:.1f}",
        "Growth of MB": _marked(
            f"{memory_growth:.1f}x", memory_growth <= _SLACK * 10**costs.feature.memory_power
        ),
    }


def _milliseconds(seconds: float) -> str:
    digits = 2 if abs(seconds) < 0.001 else 1 if abs(seconds) < 0.01 else 0
    return f"{seconds * 1000:z.{digits}f}"


def _added(interface: list[Cost], rust: list[Cost]) -> str:
    pairs = ((own.seconds - work.seconds, work.seconds) for own, work in zip(interface, rust, strict=False))
    return " / ".join(_marked(_milliseconds(added), added <= work) for added, work in pairs)


def _agrees(costs: Costs) -> bool:
    pairs = (pair for own in (costs.python, costs.command) for pair in zip(own, costs.rust, strict=False))
    return all(
        own.total is None or math.isclose(own.total, rust.total or 0, rel_tol=1e-6) for own, rust in pairs
    )


def _interfaces(costs: Costs) -> dict[str, str]:
    return {
        "Feature": costs.feature.name,
        "Python adds, ms": _added(costs.python, costs.rust),
        "The command adds, ms": _added(costs.command, costs.rust),
        "Python, MB": f"{costs.python[-1].megabytes:.0f}",
        "Command, MB": " / ".join(f"{cost.megabytes:.0f}" for cost in costs.command),
        "Check": "equal" if _agrees(costs) else "**differs**",
    }


def _small_commands(measured: list[Costs], folder: Path) -> Iterator[str]:
    commands = [costs for costs in measured if costs.command]
    if not commands:
        return
    slowest = max(commands, key=lambda costs: costs.command[0].seconds)
    quickest = min(commands, key=lambda costs: costs.command[0].seconds)
    native = [costs.command[0].seconds for costs in (quickest, slowest)]
    script = [
        through_command(costs.feature.command, "", folder, SCRIPT).seconds for costs in (quickest, slowest)
    ]
    for name, (least, most) in {"the binary": native, "the wheel's script": script}.items():
        yield (
            f"A command on 100 rows, by {name}: from {duration(least)} ({quickest.feature.name}) to "
            f"{duration(most)} ({slowest.feature.name}). "
            f"{verdict('Target under 50 ms', most < _SMALL_COMMAND_SECONDS)}."
        )


def tables(options: Options) -> Iterator[Table]:
    """Yield the work itself, and what the interfaces add to it."""
    for name in tepui.__all__:  # Imported once, and not in each child.
        getattr(tepui, name)
    work, interfaces, measured = Table("breadth"), Table("breadth-interfaces"), []
    with tempfile.TemporaryDirectory() as scratch:
        inputs = cache(lambda n: _inputs(n, Path(scratch, str(n))))
        for feature in (feature for feature in FEATURES if options.only in feature.name):
            costs = _measure(
                feature, [inputs(n) for n in (_FEW, feature.usual_rows, 10 * feature.usual_rows)]
            )
            measured.append(costs)
            work.rows.append(_work(costs))
            interfaces.rows.append(_interfaces(costs))
            work.figures.append({**asdict(costs), "feature": feature.name})
            print(" | ".join((work.rows[-1] | interfaces.rows[-1]).values()), file=sys.stderr, flush=True)
        interfaces.notes += _small_commands(measured, inputs(_FEW).folder)
    yield work
    yield interfaces
