"""What a paper claims, beside what we measured."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ..report import Table


class Claim(NamedTuple):
    """A claim in our words, the figures that bear on it, and whether they bear it out."""

    text: str
    evidence: str
    holds: bool

    @property
    def verdict(self) -> str:
        """The answer, for a table."""
        return "yes" if self.holds else "**no**"


def tabulate(name: str, claims: Iterable[Claim]) -> Table:
    """Give each claim a row."""
    return Table(name, [{"Claim": c.text, "Holds": c.verdict, "Here": c.evidence} for c in claims])


def listing(figures: Mapping[str, float], style: str = ".3f") -> str:
    """Return names with their figures, for a cell."""
    return "; ".join(f"{name} {figure:{style}}" for name, figure in figures.items())
