"""Progress reports and warnings."""

import inspect
import sys
import time
import warnings

from ._types import Indices

_SECONDS_BETWEEN_UPDATES = 0.5


class Reporter:
    """Keeps one line of progress on standard error, and replaces it with the time of each stage."""

    def __init__(self) -> None:
        self._updated = time.monotonic()
        self._width = 0

    def advance(self, stage: str, fraction: float, seconds_left: float | None) -> None:
        if time.monotonic() - self._updated < _SECONDS_BETWEEN_UPDATES:
            return
        left = "" if seconds_left is None else f", {_duration(seconds_left)} left"
        line = f"tepui: {stage} {fraction:.0%}{left}".ljust(self._width)
        print(f"\r{line}", end="", file=sys.stderr, flush=True)
        self._updated, self._width = time.monotonic(), len(line)

    def finish(self, timings: list[tuple[str, float]]) -> None:
        if self._width:
            print("\r" + " " * self._width, end="\r", file=sys.stderr)
        if timings:
            say(", ".join(f"{stage} {_duration(seconds)}" for stage, seconds in timings))


def _duration(seconds: float) -> str:
    if seconds < 1:
        return f"{1000 * seconds:.1f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def say(message: str) -> None:
    print(f"tepui: {message}", file=sys.stderr, flush=True)


def warn(message: str) -> None:
    """Warn at the first caller outside this package."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").partition(".")[0] == "tepui":
        level, frame = level + 1, frame.f_back
    warnings.warn(message, UserWarning, stacklevel=level)


def warn_of_missing(rows: Indices, metric: str) -> None:
    if len(rows):
        warn_of_missing_count(len(rows), metric, f"; the first is row {rows[0]}")


def warn_of_missing_count(n_rows: int, metric: str, first: str = "") -> None:
    if n_rows:
        also = {"cosine": ", or only zeros", "correlation": ", or only one value"}.get(metric.lower(), "")
        count = "1 row takes" if n_rows == 1 else f"{n_rows:,} rows take"
        warn(f"{count} no part for having a missing or infinite value{also}{first}")


def warn_of_long_search(seconds_left: float) -> None:
    left = _duration(seconds_left)
    warn(f'the exact search needs about {left} more; neighbors="approximate" is far quicker')


def warn_of_count(wanted: int | None, found: int) -> None:
    if wanted is not None and wanted != found:
        warn(f"n_clusters={wanted} does not exist in this hierarchy; the nearest count that does is {found}")
