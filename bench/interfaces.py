"""Time one feature through Rust, Python or the command line."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .contenders.features import Feature, Inputs
from .options import ROOT
from .process import isolated
from .timing import peak_megabytes, reset_peak, timed

#: `bench/run breadth` builds these two.
BINARY, _EXAMPLE = ROOT / "target/release/tepui", ROOT / "target/release/examples/breadth"
#: The command as the wheel installs it.
SCRIPT = Path(sys.executable).with_name("tepui")
#: Runs are repeated until they have taken this long together, or are this many.
_SECONDS, _RUNS = 0.15, 30


@dataclass(frozen=True)
class Cost:
    """The best time, the peak memory, and the sum of the main result if there is one."""

    seconds: float
    megabytes: float
    total: float | None


def through_rust(feature: Feature, inputs: Inputs, warm_up: Inputs) -> Cost:
    """Go from rows in memory to results in memory."""
    return Cost(*_numbers([_EXAMPLE, feature.name, warm_up.folder, inputs.folder, _SECONDS], inputs.folder))


def through_python(feature: Feature, inputs: Inputs, warm_up: Inputs) -> Cost:
    """Go from an array to arrays, once the modules are imported."""

    def runs() -> Cost:
        feature.prepare(warm_up)()
        run = feature.prepare(inputs)
        reset_peak()
        before = peak_megabytes()
        result, (first, _) = timed(run)
        megabytes, times = peak_megabytes() - before, [first]
        while len(times) < _RUNS and sum(times) < _SECONDS:
            times.append(timed(run)[1][0])
        return Cost(min(times), megabytes, float(np.sum(result)))

    return isolated(runs)


def through_command(arguments: str, column: str, folder: Path, program: Path = BINARY) -> Cost:
    """Go from one CSV file to another. The time and the memory are those of the whole process."""
    launcher = [sys.executable, "-IS", Path(__file__).with_name("launcher.py"), _SECONDS]
    seconds, megabytes = _numbers([*launcher, program, *arguments.split(), "-o", "out.csv"], folder)
    if not column:
        return Cost(seconds, megabytes, None)
    with (folder / "out.csv").open() as file:
        values = np.loadtxt(file, delimiter=",", usecols=file.readline().strip().split(",").index(column))
    return Cost(seconds, megabytes, float(values.sum()))


def _numbers(command: list[object], folder: Path) -> list[float]:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return list(map(float, done.stdout.split()))
