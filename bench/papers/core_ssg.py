"""CORE-SSG, sections 4.1 and 4.2: how far the clusters of data bubbles are from the exact ones."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import tepui
from tepui.metrics import adjusted_rand_index

from ..data import Array, Data, blobs, unscaled
from ..options import Options
from ..process import isolated
from ..report import Table
from . import claims, trials
from .claims import Claim, listing

#: The rows and the clusters of the paper's three sets.
_GENERATED = ((38_000, 13), (43_000, 10), (49_000, 12))
_ROWS_PER_BUBBLE = 10
#: The paper's equations, by which its claims are judged, and tepui's default.
_RULES = ("paper", "cloud")
#: Every other one of the paper's values, which quarters the work of the map.
_MIN_SAMPLES = np.arange(4, 201, 4)
#: The paper does not say where its "small" and its "medium and high" values end.
_SMALL, _LARGE = _MIN_SAMPLES <= 12, _MIN_SAMPLES >= 50
_BRIGHT = 0.85


class _Comparison(NamedTuple):
    #: Settings on bubbles by exact settings.
    rand: Array
    exact_clusters: Array
    bubble_clusters: Array
    #: The positions of the settings that stand for all the hierarchies on bubbles.
    representatives: Array

    @property
    def bright(self) -> float:
        return float(np.mean(self.rand[np.ix_(_LARGE, _LARGE)] > _BRIGHT))

    def on_diagonal(self, settings: Array) -> float:
        return float(self.rand.diagonal()[settings].mean())


def _compare(data: Data) -> dict[str, _Comparison]:
    def sweep(**bubbles: Any) -> tepui.Sweep:
        return tepui.DensityGraph(_MIN_SAMPLES[-1], **bubbles).fit(data.X).sweep(_MIN_SAMPLES)

    exact, found = sweep(), {}
    for rule in _RULES:
        rough = sweep(n_bubbles=len(data.X) // _ROWS_PER_BUBBLE, bubble_distance=rule)
        rand = np.array(
            [[adjusted_rand_index(truth, ours) for truth in exact.labels] for ours in rough.labels]
        )
        found[rule] = _Comparison(rand, exact.n_clusters, rough.n_clusters, np.sort(rough.representatives))
    return found


def _row(name: str, rule: str, found: _Comparison) -> dict[str, str]:
    typical = (f"{_MIN_SAMPLES[at]} ({found.bubble_clusters[at]:,})" for at in found.representatives)
    return {
        "Set": name,
        "Distances": rule,
        **{f"At {_MIN_SAMPLES[at]}": f"{found.rand[at, at]:.2f}" for at in np.flatnonzero(_SMALL)},
        "Mean, from 50": f"{found.on_diagonal(_LARGE):.2f}",
        "Lowest, from 50": f"{found.rand.diagonal()[_LARGE].min():.2f}",
        "Representatives (clusters)": ", ".join(typical),
    }


def _claims(found: dict[str, _Comparison]) -> Iterator[Claim]:
    bright = {name: one.bright for name, one in found.items()}
    yield Claim(
        f"For medium and high values, most of the map is above {_BRIGHT}",
        f"From 50: {listing(bright, '.0%')}",
        min(bright.values()) > 0.5,
    )
    worse = sum(one.on_diagonal(_SMALL) < one.on_diagonal(_LARGE) for one in found.values())
    yield Claim("Small values agree less", f"On {worse} of {len(found)} sets", worse == len(found))
    counts = [(one.bubble_clusters[0], one.exact_clusters[0]) for one in found.values()]
    yield Claim(
        "There, bubbles merge small clusters",
        f"Clusters at {_MIN_SAMPLES[0]}: " + "; ".join(f"{rough:,} for {exact:,}" for rough, exact in counts),
        all(rough < exact for rough, exact in counts),
    )


def tables(options: Options) -> Iterator[Table]:
    """Yield the agreement at equal settings, the whole maps, and the claims."""
    sets = {f"blobs {n // 1000}k": blobs(n, 2, groups) for n, groups in _GENERATED}
    sets |= {name: unscaled(options.data, name) for name in trials.listed(options, "ukc*")}
    found = {name: isolated(partial(_compare, data)) for name, data in sets.items()}
    yield Table("core-ssg", [_row(name, rule, found[name][rule]) for name in found for rule in _RULES])
    maps = [
        {
            "title": f"{name}, {rule}",
            "min_samples": _MIN_SAMPLES.tolist(),
            "percent": [" ".join(f"{100 * value:.0f}" for value in line) for line in found[name][rule].rand],
        }
        for rule in _RULES
        for name in found
    ]
    yield Table("core-ssg-maps", figures=maps)
    yield claims.tabulate("core-ssg-claims", _claims({name: found[name]["paper"] for name in found}))
