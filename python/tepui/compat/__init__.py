"""Other packages' names for what tepui does."""

from . import hdbscan

__all__ = ["hdbscan"]
