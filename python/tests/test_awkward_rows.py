"""Rows that take a path of their own through the engines, to save time or memory."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial import distance

import tepui
from naive import tree_weights


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
@pytest.mark.parametrize("dtype", [np.float16, np.int8, np.uint8])
def test_compact_rows_give_the_bits_of_their_floats(dtype, metric):
    X = np.random.default_rng(0).normal(0, 25, (400, 48)) * (1e-6 if dtype == np.float16 else 1)
    X = (abs(X) if dtype == np.uint8 else X).astype(dtype)
    compact, wide = (tepui.HDBSCAN(metric=metric).fit(rows) for rows in (X, X.astype(np.float32)))
    assert (compact.hierarchy_.spanning_tree == wide.hierarchy_.spanning_tree).all()
    new = X[:30].astype(float) * 1.01
    assert (compact.place(new).outlier_scores == wide.place(new).outlier_scores).all()


@pytest.mark.parametrize(("metric", "n_columns"), [("cosine", 3000), ("jaccard", 3000), ("jaccard", 2**20)])
def test_rows_that_mostly_share_nothing_get_the_exact_tree(metric, n_columns):
    rng = np.random.default_rng(0)
    columns = rng.choice(n_columns, 3000, replace=False)[rng.integers(3000, size=2700)]
    X = sparse.csr_matrix((rng.random(2700) + 0.5, (np.arange(2700) // 3, columns)), (900, n_columns))
    dense = X[:, np.unique(columns)].toarray()
    distances = distance.cdist(*[dense > 0 if metric == "jaccard" else dense] * 2, metric)
    for min_samples in (1, 3, 6):
        model = pickle.loads(pickle.dumps(tepui.HDBSCAN(5, min_samples, metric=metric).fit(X)))
        assert model.hierarchy_.spanning_tree[:, 2] == pytest.approx(tree_weights(distances, min_samples))
    assert (model.predict(X[:50]) == model.labels_[:50]).all()


@pytest.mark.parametrize("count", [2, 3])
def test_near_copies_of_a_few_rows_get_the_exact_tree(count):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(count, 64))[rng.integers(count, size=1500)] + rng.normal(0, 1e-6, (1500, 64))
    X = X.astype(np.float32)
    weights = tepui.HDBSCAN().fit(X).hierarchy_.spanning_tree[:, 2]
    assert weights == pytest.approx(tree_weights(distance.cdist(X, X), 5), rel=1e-13, abs=0)


def test_among_many_clusters_a_row_has_shares_in_the_nearest():
    X = np.random.default_rng(0).random((6000, 2))
    model = tepui.HDBSCAN(4, cluster_selection_method="leaf").fit(X)
    shares, top, is_member = model.membership(), model.membership(top_k=3), model.labels_ >= 0
    assert model.n_clusters_ > 256
    assert set((shares > 0).sum(axis=1)) <= {16, 17}
    assert (top.clusters[is_member, 0] == model.labels_[is_member]).all()
    assert (top.shares == -np.sort(-shares)[:, :3]).all()
