import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

SHARED = Path(__file__).parents[3] / "shared"


def shared(name):
    if not (SHARED / name).exists():
        pytest.skip(f"../shared/{name} is not beside the repository")
    return SHARED / name


def blobs(centres, rows=30, deviation=0.5, seed=1):
    centres = np.repeat(np.array(centres, float), rows, axis=0)
    return centres + np.random.default_rng(seed).normal(0, deviation, centres.shape)


def groups(*sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def few(n_rows, known, unknown=-1):
    """Labels that are unknown but for the rows in `known`."""
    return [known.get(row, unknown) for row in range(n_rows)]


def assert_same_partition(labels, expected):
    def by_first_row(labels):
        numbers = {-1: -1}
        return [numbers.setdefault(label, len(numbers)) for label in np.asarray(labels).tolist()]

    assert_array_equal(by_first_row(labels), by_first_row(expected))


def run_python(code):
    """The output of `code` in a fresh interpreter."""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
