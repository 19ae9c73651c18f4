"""Clustering on a Dask cluster: exactly, by pairs of blocks, or approximately, by data bubbles."""

try:
    import distributed  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError('tepui.dask needs Dask: pip install "tepui[dask]"', name=error.name) from error

from ._bubble_hdbscan import BubbleHDBSCAN
from ._hdbscan import HDBSCAN

__all__ = ["HDBSCAN", "BubbleHDBSCAN"]
