"""Friedman's and Nemenyi's tests on the results of trials, with a block for each set and setting."""

from collections.abc import Sequence
from typing import Any

from . import ranks
from .trials import Trials


class Ranking:
    """The mean ranks of some methods among themselves."""

    def __init__(self, trials: Trials, methods: Sequence[str], settings: Sequence[str] | None = None) -> None:
        blocks = trials.blocks(methods, settings)
        self.blocks, self.test = len(blocks), ranks.friedman(blocks)
        pairs = zip(methods, self.test.mean_ranks.tolist(), strict=True)
        #: Best first.
        self.ranks: dict[str, float] = dict(sorted(pairs, key=lambda pair: pair[1]))
        self.best = next(iter(self.ranks))
        self.difference = ranks.critical_difference(len(blocks), len(methods))

    def of(self, *methods: str) -> dict[str, float]:
        """Return the ranks of some of the methods."""
        return {method: self.ranks[method] for method in methods}

    def level(self, *methods: str) -> bool:
        """Return whether Nemenyi's test tells no two of the methods apart."""
        return max(self.of(*methods).values()) - min(self.of(*methods).values()) < self.difference

    def cell(self, method: str) -> str:
        """Return a method's rank, if it has one."""
        return f"{self.ranks[method]:.2f}" if method in self.ranks else ""

    def summary(self) -> str:
        """Return the two tests' figures."""
        friedman = (
            f"Friedman's χ² = {self.test.statistic:.1f} over {self.blocks} blocks, p = {self.test.p:.0e}"
        )
        return f"{friedman}; critical difference {self.difference:.2f}"

    def panel(self, title: str) -> dict[str, Any]:
        """Return what `pictures.critical_differences` draws."""
        return {"title": title, "ranks": self.ranks, "difference": self.difference}
