"""The `device` parameter. The core's tests run the host's part against an emulated card."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import tepui
from helpers import blobs, run_python

X = blobs(np.eye(6, 80) * 8, rows=500, deviation=1)
FEW = np.where(np.arange(len(X)) % 100 == 0, np.arange(len(X)) // 500, -1)


def refusal():
    try:
        tepui.HDBSCAN(device="cuda").fit(X[:10])
    except RuntimeError as error:
        return str(error)
    return None


REFUSAL = refusal()
with_gpu = pytest.mark.skipif(REFUSAL is not None, reason=str(REFUSAL))


@pytest.mark.parametrize("device", ["auto", pytest.param("cuda", marks=with_gpu)])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (tepui.HDBSCAN, {"metric": "cosine"}),
        (tepui.GuidedHDBSCAN, {"min_cluster_size": "auto"}),
        (tepui.DBSCAN, {"eps": 11}),
        (tepui.OPTICS, {}),
        (tepui.DensityPeaks, {}),
        (tepui.DensityClassifier, {}),
        (tepui.HISSCLU, {}),
    ],
)
def test_the_device_changes_no_result(kind, settings, device):
    found, expected = (kind(**settings, device=name).fit(X, FEW).predict(X + 0.1) for name in (device, "cpu"))
    assert_array_equal(found, expected)


@pytest.mark.skipif(REFUSAL is None, reason="there is a GPU")
def test_cuda_without_a_gpu_is_a_clear_error():
    assert REFUSAL.startswith("cannot use device cuda: ")


def test_wrong_devices_and_metrics_are_refused():
    with pytest.raises(ValueError, match="device must be one of cpu, cuda, auto"):
        tepui.HDBSCAN(device="gpu").fit(X)
    with pytest.raises(ValueError, match="device must be one of cpu, cuda, auto"):
        tepui.explore(X, device="gpu", open_browser=False, block=False)
    with pytest.raises(ValueError, match="use auto or cpu"):
        tepui.HDBSCAN(device="cuda", metric="manhattan").fit(X)


def test_a_model_from_a_gpu_opens_without_one(tmp_path):
    model = tepui.HDBSCAN().fit(X).set_params(device="cuda")
    assert_array_equal(pickle.loads(pickle.dumps(model)).labels_, model.labels_)
    model.save(tmp_path / "model.tepui")
    assert_array_equal(tepui.load(tmp_path / "model.tepui").predict(X), model.labels_)


@with_gpu
def test_a_forked_child_is_told_to_spawn_and_auto_goes_on():
    code = """
import os, warnings, numpy as np, tepui
warnings.simplefilter("ignore")
X = np.random.default_rng(0).random((30_000, 256))
tepui.HDBSCAN(device="cuda").fit(X)
if os.fork() == 0:
    try:
        tepui.HDBSCAN(device="auto").fit(X)
        tepui.HDBSCAN(device="cuda").fit(X)
    except RuntimeError as error:
        print(error, flush=True)
    os._exit(0)
os.wait()
"""
    assert "spawn processes instead" in run_python(code)


@with_gpu
def test_a_card_with_little_free_memory_works_in_pages():
    pytest.importorskip("torch")
    code = """
import numpy as np, tepui, torch
X = np.random.default_rng(0).random((40_000, 2048), np.float32)
expected = tepui.HDBSCAN(device="cuda").fit(X).hierarchy_.spanning_tree
taken = [torch.empty(torch.cuda.mem_get_info()[0] - 200_000_000, dtype=torch.uint8, device="cuda")]
print(np.array_equal(tepui.HDBSCAN(device="cuda").fit(X).hierarchy_.spanning_tree, expected))
taken.append(torch.empty(torch.cuda.mem_get_info()[0] - 20_000_000, dtype=torch.uint8, device="cuda"))
try:
    tepui.HDBSCAN(device="cuda").fit(X)
except RuntimeError as error:
    print(error)
print(np.array_equal(tepui.HDBSCAN(device="auto").fit(X).hierarchy_.spanning_tree, expected))
"""
    paged, error, fallen_back = run_python(code).splitlines()
    assert (paged, fallen_back) == ("True", "True")
    assert "too little free memory" in error
