import os
import sys

import numpy as np
import pytest

from helpers import blobs
from tepui import BubbleHDBSCAN

os.environ["MPLBACKEND"] = "Agg"


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def two_blobs():
    """30 rows around (0, 0), then 30 around (10, 0)."""
    return blobs([(0, 0), (10, 0)])


@pytest.fixture
def four_blobs():
    """Two close pairs of blobs, 30 rows each."""
    return blobs([(0, 0), (2, 0), (20, 0), (22, 0)], deviation=0.2)


@pytest.fixture
def noisy(rng):
    """Three blobs of 60 rows, then 40 scattered rows."""
    return np.vstack([blobs([(0, 0), (6, 0), (0, 7)], 60, 0.7), rng.uniform(-6, 12, (40, 2))])


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture
def stripes():
    """Two upright stripes of 30 rows, closer to each other than their rows are."""
    return blobs([(0, 0), (1, 0)], deviation=0.01) * [1, 0] + np.tile(np.arange(30.0), 2)[:, None] * [0, 10]


@pytest.fixture
def overtaken():
    """A stream whose newest cluster has become its largest, and the batch that brought it."""
    model = BubbleHDBSCAN(80, 10, n_bubbles=60).partial_fit(blobs([(0, 0)] * 3 + [(20, 0)], 100))
    batch = blobs([(0, 90)], 1000)
    return model.partial_fit(batch), batch
