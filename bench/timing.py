"""Time one contender on one data set."""

import ctypes
import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .data import Array, Data
from .process import ChildError, child

Run = Callable[[], Any]
#: Runs are repeated until they have taken this long together, or are this many.
_SECONDS, _RUNS = 1.5, 30


@dataclass(frozen=True)
class Contender:
    """One way to do a job."""

    name: str
    #: Does whatever is not timed, and returns what is.
    prepare: Callable[[Data], Run]
    #: Turns a run's result into numbers that every exact contender shares.
    evidence: Callable[[Any], Array] | None = None
    #: Whether it rounds to float32, whatever the rows' type.
    single: bool = False
    #: Whether it works in a further process, whose memory and cores are not seen.
    external: bool = False


@dataclass
class Timing:
    """The best run. If the contender was stopped, `seconds` is only a lower bound."""

    name: str
    seconds: float = 0
    megabytes: float | None = None
    cores: float | None = None
    stopped: bool = False
    error: str = ""
    #: How far its evidence is from tepui's, and whether rounding explains that.
    deviation: float | None = None
    agrees: bool | None = None


def measure(contender: Contender, data: Data, limit: float | None) -> tuple[Timing, Array | None]:
    """Return the timing and the evidence. The first full run is stopped at the limit."""
    try:
        with child(lambda: _runs(contender, data)) as receive:
            receive(None)
            receive(limit)
            result: tuple[Timing, Array | None] = receive(None)
            return result
    except TimeoutError:
        return Timing(contender.name, limit or 0, stopped=True), None
    except ChildError as error:
        return Timing(contender.name, error=str(error)), None


def _runs(contender: Contender, data: Data) -> Iterator[Any]:
    contender.prepare(data.small())()
    run = contender.prepare(data)
    reset_peak()
    before = peak_megabytes()
    yield "started"
    result, first = timed(run)
    megabytes = peak_megabytes() - before
    yield "finished"
    evidence = contender.evidence(result) if contender.evidence else None
    del result
    times = [first]
    while len(times) < _RUNS and sum(wall for wall, _ in times) < _SECONDS:
        times.append(timed(run)[1])
    wall, busy = min(times)
    usage = (None, None) if contender.external else (megabytes, busy / wall)
    yield Timing(contender.name, wall, *usage), evidence


def timed(run: Run) -> tuple[Any, tuple[float, float]]:
    """Return the result, with the elapsed time and the processor time."""
    busy, wall = time.process_time(), time.perf_counter()
    result = run()
    return result, (time.perf_counter() - wall, time.process_time() - busy)


def reset_peak() -> None:
    """Forget earlier peaks, and give back freed memory, which a run would otherwise reuse unseen."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
    Path("/proc/self/clear_refs").write_text("5")


def peak_megabytes() -> float:
    """Return the most resident memory that this process has had."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e6
