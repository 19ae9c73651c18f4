"""The wheel's `tepui cluster`, from the start of its process to the end."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from ..data import Array, Data
from ..timing import Contender, Run
from .trees import MIN_CLUSTER_SIZE, MIN_SAMPLES

SIZES = ("--min-samples", str(MIN_SAMPLES), "--min-cluster-size", str(MIN_CLUSTER_SIZE))


def cluster(*options: str, suffix: str = "csv") -> Contender:
    """Time the command from a file of the rows to a file of the same format."""

    def prepare(data: Data) -> Run:
        folder = Path(tempfile.mkdtemp())  # It goes with the process's scratch folder.
        source, output = folder / f"rows.{suffix}", folder / f"clusters.{suffix}"
        if suffix == "npy":
            np.save(source, data.X)
        else:
            header = ",".join(f"v{column}" for column in range(data.X.shape[1]))
            source.write_text("\n".join([header, *(",".join(map(repr, row)) for row in data.X.tolist()), ""]))
        command = [str(Path(sys.executable).with_name("tepui")), "cluster", str(source), "-o", str(output)]

        def run() -> Path:
            done = subprocess.run(
                [*command, "--metric", data.metric, *options], capture_output=True, text=True
            )
            if done.returncode:
                raise RuntimeError(done.stderr)
            return output

        return run

    return Contender("tepui", prepare, _labels if suffix == "csv" else None, external=True)


def _labels(output: Path) -> Array:
    with output.open() as file:
        return np.loadtxt(file, delimiter=",", usecols=file.readline().strip().split(",").index("cluster"))
