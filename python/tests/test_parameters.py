"""Python's signatures against the core's one list of each estimator's parameters."""

import inspect
import json

import pytest

import tepui
import tepui.dask
from tepui import _native

ENTRIES = json.loads(_native.default_params().replace('"Infinity"', "Infinity"))
CORE = {entry["estimator"]: entry["params"] for entry in ENTRIES}
#: These are used in Python, or only accepted for the sake of scikit-learn's signatures.
PYTHON_ONLY = {
    *("n_jobs", "verbose", "device", "store_centers", "guided", "unknown", "address", "block_size"),
    *("algorithm", "leaf_size", "copy", "memory", "p"),
}
#: The core's parameters that could have no effect on an estimator.
NO_EFFECT = {
    "HDBSCAN": {"criterion", "stability_weight"},
    "BubbleHDBSCAN": {
        *("criterion", "stability_weight", "smooth", "n_components", "neighbors"),
        *("cluster_selection_persistence", "cluster_selection_epsilon_max"),
    },
    "SSDPC": {"metric_params"},
    "ConstraintProjection": {"metric_params"},
    "GraphSmoothing": {"metric_params"},
}


def defaults(kind):
    parameters = inspect.signature(kind).parameters.values()
    return {own.name: own.default for own in parameters if own.name not in PYTHON_ONLY}


@pytest.mark.parametrize("name", CORE)
def test_python_has_each_parameter_with_the_default_of_the_core(name):
    expected = {key: value for key, value in CORE[name].items() if key not in NO_EFFECT.get(name, ())}
    assert defaults(getattr(tepui, name)) == expected


@pytest.mark.parametrize("name", ["HDBSCAN", "BubbleHDBSCAN"])
def test_dask_has_the_defaults_of_the_core(name):
    assert defaults(getattr(tepui.dask, name)).items() <= CORE[name].items()


def test_a_metric_in_capitals_keeps_its_power():
    X = [[0, 0], [1, 1], [9, 9]]
    assert tepui.DBSCAN(1.3, min_samples=2, metric="Minkowski", p=3).fit(X).labels_.tolist() == [0, 0, -1]
