"""The processors and libraries that a run has."""

# mypy: disable-error-code="import-not-found, import-untyped"

import os
import platform
import re
from importlib.metadata import distributions
from pathlib import Path

_PACKAGES = (
    "tepui quitefastmst hdbscan-rs fast-plscan hdbscan scikit-learn faiss-cpu dbscan graphlearning pydpc "
    "umap-learn evoc pynndescent deglib lumbermark genieclust cuhc torch"
)


def confine(threads: int) -> None:
    """Give this process and its children that many cores, and tell every thread pool."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:threads])
    for pool in ("OMP", "OPENBLAS", "RAYON", "PARLAY", "NUMBA"):
        os.environ[f"{pool}_NUM_THREADS"] = str(threads)


def blas_kernel() -> str | None:
    """Return the kernel that NumPy's OpenBLAS runs, once NumPy is loaded."""
    from threadpoolctl import threadpool_info

    kernels = (pool.get("architecture") for pool in threadpool_info() if "numpy" in pool["filepath"])
    return next(kernels, None)


def describe() -> str:
    """Return the hardware and the versions, as a sentence."""
    info = Path("/proc/cpuinfo").read_text()
    model = re.search(r"model name\s*: (.*)", info)
    features = ", ".join(flag for flag in ("avx2", "avx512f", "avx512_vnni") if flag in info.split())
    installed = {package.name.lower().replace("_", "-"): package.version for package in distributions()}
    versions = ", ".join(f"{name} {installed[name]}" for name in _PACKAGES.split() if name in installed)
    return (
        f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else platform.machine()} ({features}), "
        f"BLAS kernel {blas_kernel()}, Python {platform.python_version()}; {versions}."
    )
