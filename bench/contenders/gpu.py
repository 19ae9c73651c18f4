"""Fits and searches on an NVIDIA GPU, each from rows in host memory to results in host memory."""

# mypy: disable-error-code="import-not-found, import-untyped"

from typing import Any

import numpy as np

from ..data import Array, Data
from ..timing import Contender, Run
from .trees import MIN_CLUSTER_SIZE, MIN_SAMPLES, estimator, labelled

#: The distances that PyTorch takes at once: 4 GB of them.
_CHUNK = 1 << 30


def fit_on(device: str) -> Contender:
    """Time tepui's whole fit. The evidence is the tree's weights, then its ends and the labels."""

    def evidence(model: Any) -> Array:
        return np.concatenate([model.hierarchy_.spanning_tree.T[::-1].ravel(), model.labels_])

    return Contender(device, lambda data: lambda: labelled(estimator(data, device=device), data.X), evidence)


def _cuhc(data: Data) -> Run:
    from cuhc import HDBSCAN

    return lambda: HDBSCAN(MIN_CLUSTER_SIZE, MIN_SAMPLES, metric=data.metric).fit(data.X)


def _torch(data: Data) -> Run:
    import torch

    def run() -> Any:
        rows = torch.from_numpy(data.X).cuda()
        if data.metric == "cosine":
            rows = torch.nn.functional.normalize(rows)
        lengths = rows.square().sum(1)
        # A query's own length does not change its order. Products are in full float32, as by default.
        nearest = [
            torch.addmm(lengths, queries, rows.T, alpha=-2).topk(MIN_SAMPLES, largest=False).indices
            for queries in rows.split(_CHUNK // len(rows))
        ]
        return torch.cat(nearest).cpu()

    return run


CUHC = Contender("cuhc", _cuhc, lambda model: np.sort(model._single_linkage_tree_[:, 2]), single=True)
TORCH = Contender("PyTorch", _torch)
