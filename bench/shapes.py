"""Generated groups that touch, cross or differ in size, as harder cases for the automatic choice."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from .data import Array, Data

Parts = list[Array]


def _centres(rng: Generator, count: int, d: int, gap: float) -> Parts:
    """Return points of which each is `gap` from an earlier one, and no nearer to any."""
    centres = [np.zeros(d)]
    while len(centres) < count:
        step = rng.standard_normal(d)
        centre = centres[rng.integers(len(centres))] + gap * step / np.linalg.norm(step)
        if min(np.linalg.norm(centre - other) for other in centres) > 0.999 * gap:
            centres.append(centre)
    return centres


def _gaussians(rng: Generator, sizes: list[int], d: int, gap: float) -> Parts:
    centres = _centres(rng, len(sizes), d, gap)
    return [centre + rng.standard_normal((n, d)) for centre, n in zip(centres, sizes, strict=True)]


def _arc(rng: Generator, n: int, radius: float, turns: float, deviation: float) -> Array:
    angles = rng.uniform(0, 2 * np.pi * turns, n)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(radius * circle + rng.normal(0, deviation, (n, 2)))


def _turned(rng: Generator, rows: Array) -> Array:
    return np.asarray(rows @ np.linalg.qr(rng.standard_normal((rows.shape[1],) * 2))[0])


def _spiral(rng: Generator, phase: float) -> Array:
    angles = np.sqrt(rng.uniform(4, 90, 700))
    arm = angles[:, None] * np.column_stack([np.cos(angles + phase), np.sin(angles + phase)])
    return np.asarray(arm + rng.normal(0, 0.35, arm.shape))


#: The kinds that the constants were chosen on.
TUNED: dict[str, Callable[[Generator], Parts]] = {
    "touching": lambda rng: _gaussians(rng, [300] * 6, 2, 4),
    "touching, 8 columns": lambda rng: _gaussians(rng, [300] * 5, 8, 5),
    "uneven sizes": lambda rng: _gaussians(rng, [2000, 800, 300, 100, 50], 2, 6),
    "uneven spreads": lambda rng: [
        rng.normal(centre, deviation, (400, 2))
        for centre, deviation in [((0, 0), 1.5), ((6, 0), 0.3), ((6, 2.5), 0.5), ((0, 9), 1.5)]
    ],
    "side by side": lambda rng: [
        rng.normal((rng.uniform(-3, 3), 2.6 * row), (6, 0.5), (400, 2)) for row in range(4)
    ],
    "moons": lambda rng: [_arc(rng, 600, 1, 0.5, 0.13), (1, 0.5) - _arc(rng, 600, 1, 0.5, 0.13)],
    "rings": lambda rng: [_arc(rng, 300 * radius, radius, 1, 0.15) for radius in (1, 2, 3)],
    "crossing": lambda rng: [
        centre + _turned(rng, rng.normal(0, (3, 0.3), (400, 2))) for centre in _centres(rng, 4, 2, 6)
    ],
    "heavy tails": lambda rng: [centre + rng.standard_t(3, (400, 3)) for centre in _centres(rng, 5, 3, 7)],
}

#: Kinds that were first run once the constants were fixed.
HELD_OUT: dict[str, Callable[[Generator], Parts]] = {
    "touching, 20 groups": lambda rng: _gaussians(rng, [150] * 20, 3, 4.5),
    "touching and uneven": lambda rng: _gaussians(rng, [1500, 700, 400, 200], 4, 5),
    "skewed": lambda rng: [
        centre + _turned(rng, rng.gamma(2, 0.8, (400, 2)) - 1.6) for centre in _centres(rng, 5, 2, 5)
    ],
    "spirals": lambda rng: [_spiral(rng, phase) for phase in (0, np.pi)],
    "ring around blobs": lambda rng: [
        _arc(rng, 900, 7, 1, 0.5),
        *(rng.normal((x, 0), 0.9, (300, 2)) for x in (-2.2, 2.2)),
    ],
    "crossing, 3 columns": lambda rng: [
        centre + _turned(rng, rng.normal(0, (4, 0.4, 0.4), (400, 3))) for centre in _centres(rng, 5, 3, 4)
    ],
    "flat, 16 columns": lambda rng: [
        centre + _turned(rng, rng.normal(0, 2 * 0.75 ** np.arange(16), (n, 16)))
        for centre, n in zip(_centres(rng, 6, 16, 4), (600, 500, 400, 300, 200, 100), strict=True)
    ],
    "dense in sparse": lambda rng: [
        rng.normal((0, 0), 3, (1000, 2)),
        *(rng.normal(centre, 0.4, (250, 2)) for centre in ((7, 0), (-5, 5))),
    ],
}


def drawn(kind: Callable[[Generator], Parts], seed: int) -> Data:
    """Return one draw of a kind, with each part as a class."""
    parts = kind(np.random.default_rng(seed))
    return Data(np.vstack(parts), np.repeat(np.arange(len(parts)), [len(part) for part in parts]))
