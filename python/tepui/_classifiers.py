"""Classification from a few labels."""

from typing import Any

from ._classifier import Classifier
from ._clustering import Clustering
from ._estimator import fitted
from ._types import Codes, Metric, Unknown


class DensityClassifier(Classifier):
    """Spreads a few labels over the density graph, and gives each row a class and a confidence.

    Parameters
    ----------
    method : {"auto", "diffusion", "expansion", "gfhf", "rmgt", "lapsvm"}, default="auto"
        "auto" learns from the graph and from the features, by as much as held-out labels show to help, and
        its confidence is the chance of being right. "diffusion" runs over each row's ten nearest, and
        "expansion" along the spanning tree. The rest are Gaussian fields, robust multi-class graph
        transduction, and the Laplacian SVM, which takes at most 4,000 distinct rows.
    min_samples : int, default=4
        For expansion: the number of rows, itself included, that a row's core distance reaches.
    core_distance : {"knn", "all_points"}, default="knn"
        For expansion: how density is measured.
    weighting : {"tree", "pairwise"}, optional
        For expansion: stretch the tree's edges, or all distances, towards the borders between classes.
    rho : float, default=50.0
        The largest stretch.
    xi : float, default=5.0
        How sharply the stretch peaks at a border.
    unknown : "auto", None, number or str, default="auto"
        The label of an unlabelled row, beside None, NaN and "". "auto" is -1. With any other, -1 is a class.
    metric, metric_params, neighbors, n_jobs, verbose, device
        As in `HDBSCAN`.

    Examples
    --------
    >>> X = [[0], [1], [2], [3], [13], [14], [15], [16]]
    >>> DensityClassifier().fit(X, [7, -1, -1, -1, -1, -1, -1, 9]).transduction_.tolist()
    [7, 7, 7, 7, 9, 9, 9, 9]
    """

    _estimator = "DensityClassifier"

    def __init__(
        self,
        method: str = "auto",
        *,
        min_samples: int = 4,
        core_distance: str = "knn",
        weighting: str | None = None,
        rho: float = 50.0,
        xi: float = 5.0,
        unknown: Unknown = "auto",
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        neighbors: str = "auto",
        n_jobs: int | None = None,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.method = method
        self.min_samples = min_samples
        self.core_distance = core_distance
        self.weighting = weighting
        self.rho = rho
        self.xi = xi
        self.unknown = unknown
        self.metric = metric
        self.metric_params = metric_params
        self.neighbors = neighbors
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.device = device


class _GroupingClassifier(Classifier):
    """A classifier that also finds groups. One class can own several."""

    @fitted
    def clustering_(self) -> Clustering:
        """The groups with all that follows from them, such as their ``predict``."""
        groups = self._fitted.groups
        if groups is None:
            raise AttributeError("the model file holds no groups")
        return groups

    @fitted
    def labels_(self) -> Codes:
        """The group of each row, numbered from the largest down. Noise is -1."""
        return self.clustering_.labels


class SSDBSCAN(_GroupingClassifier):
    """SSDBSCAN++: each largest dense group whose labelled rows all have one class takes that class.

    The other rows are noise, and their class is unknown.

    Parameters
    ----------
    min_samples : int, default=4
        The number of rows, itself included, that a row's core distance reaches.
    assign_noise : bool, default=False
        Give each noise row a group, and so a class, through the neighbour graph.
    unknown : "auto", None, number or str, default="auto"
        The label of an unlabelled row, beside None, NaN and "". "auto" is -1. With any other, -1 is a class.
    metric, metric_params, n_jobs, verbose, device
        As in `HDBSCAN`.
    """

    _estimator = "SSDBSCAN"

    def __init__(
        self,
        min_samples: int = 4,
        *,
        assign_noise: bool = False,
        unknown: Unknown = "auto",
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.min_samples = min_samples
        self.assign_noise = assign_noise
        self.unknown = unknown
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.device = device


class HISSCLU(_GroupingClassifier):
    """HISSCLU: labels expand over distances stretched between the classes, and a cut gives the groups.

    Parameters
    ----------
    min_samples : int, default=4
        The number of rows, itself included, that a row's core distance reaches, and the fewest in a group.
    rho : float, default=10.0
        The largest stretch.
    xi : float, default=5.0
        How sharply the stretch peaks at a border.
    cut : float, default=0.2
        Groups are cut at this share of the largest reachability.
    unknown : "auto", None, number or str, default="auto"
        The label of an unlabelled row, beside None, NaN and "". "auto" is -1. With any other, -1 is a class.
    assign_noise, metric, metric_params, n_jobs, verbose, device
        As in `HDBSCAN`.
    """

    _estimator = "HISSCLU"

    def __init__(
        self,
        min_samples: int = 4,
        *,
        rho: float = 10.0,
        xi: float = 5.0,
        cut: float = 0.2,
        assign_noise: bool = False,
        unknown: Unknown = "auto",
        metric: Metric = "euclidean",
        metric_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool | int = False,
        device: str = "cpu",
    ) -> None:
        self.min_samples = min_samples
        self.rho = rho
        self.xi = xi
        self.cut = cut
        self.assign_noise = assign_noise
        self.unknown = unknown
        self.metric = metric
        self.metric_params = metric_params
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.device = device
