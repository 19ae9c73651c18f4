"""Rank tests over a table of scores, with a row for each block and a column for each method."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from ..data import Array

ALPHA = 0.05


class Outcome(NamedTuple):
    """A test of whether the methods differ at all. Rank 1 is the highest score."""

    statistic: float
    p: float
    mean_ranks: Array


def friedman(scores: Array) -> Outcome:
    """Rank within each block, with the correction for ties."""
    found = stats.friedmanchisquare(*scores.T)
    return Outcome(found.statistic, found.pvalue, stats.rankdata(-scores, axis=1).mean(axis=0))


def critical_difference(blocks: int, methods: int) -> float:
    """Return the gap in mean rank from which Nemenyi's test tells two methods apart."""
    q = stats.studentized_range.ppf(1 - ALPHA, methods, np.inf)
    return float(q * np.sqrt(methods * (methods + 1) / (12 * blocks)))


def aligned_ranks(scores: Array) -> Array:
    """Rank all scores together, each less its block's mean."""
    aligned = scores - scores.mean(axis=1, keepdims=True)
    # The subtraction's rounding must not break ties.
    return np.reshape(stats.rankdata(-aligned.round(12)), scores.shape)


def aligned_friedman(ranks: Array) -> Outcome:
    """Run Friedman's aligned-ranks test."""
    (n, k), cells = ranks.shape, ranks.size
    between = np.sum(ranks.sum(axis=0) ** 2) - k * n**2 * (cells + 1) ** 2 / 4
    total = cells * (cells + 1) * (2 * cells + 1) / 6 - np.sum(ranks.sum(axis=1) ** 2) / k
    statistic = (k - 1) * between / total
    return Outcome(statistic, stats.chi2.sf(statistic, k - 1), ranks.mean(axis=0))
