"""Check that BERTopic works end to end with tepui, ``transform`` and probability matrices included.

Usage: ``python scripts/bertopic_check.py TEXTS.csv EMBEDDINGS.npz``. The table has the columns ``text`` and
``label``, and the archive holds one embedding per row as ``X``. It needs ``bertopic``, but neither UMAP
nor a language model.
"""

import sys
import time
from typing import Any

import numpy as np
import pandas as pd

import tepui
from tepui.compat import hdbscan

HELD_OUT = 1000


def check(name: str, clusterer: Any, table: Any, embeddings: Any, matrices: bool) -> None:
    """Fit on most rows, transform the rest, and require topics that agree with the labels."""
    from bertopic import BERTopic
    from bertopic.dimensionality import BaseDimensionalityReduction

    texts, labels = table["text"].tolist(), table["label"].to_numpy()
    reducer = BaseDimensionalityReduction()
    model = BERTopic(umap_model=reducer, hdbscan_model=clusterer, calculate_probabilities=matrices)
    began = time.perf_counter()
    topics, strengths = model.fit_transform(texts[HELD_OUT:], embeddings[HELD_OUT:])
    new_topics, new_strengths = model.transform(texts[:HELD_OUT], embeddings[:HELD_OUT])

    n_topics = max(topics) + 1
    fitted = tepui.metrics.adjusted_rand_index(labels[HELD_OUT:], topics)
    new = tepui.metrics.adjusted_rand_index(labels[:HELD_OUT], new_topics)
    seconds = time.perf_counter() - began
    print(f"{name}: {n_topics} topics, ARI {fitted:.2f} fitted and {new:.2f} new, {seconds:.0f} s")
    assert n_topics == clusterer.n_clusters_
    assert min(fitted, new) > 0.3
    if matrices:
        for rows, shares in ((np.array(topics), strengths), (np.array(new_topics), new_strengths)):
            assert shares.shape == (len(rows), n_topics)
            assert np.array_equal(shares.argmax(axis=1)[rows >= 0], rows[rows >= 0])


def main(texts: str, embeddings: str) -> None:
    """Check the plain estimator and the layer."""
    hdbscan.install()
    table = pd.read_csv(texts).sample(frac=1, random_state=0)
    rows = np.load(embeddings)["X"][table.index].astype(np.float32)
    topics: dict[str, Any] = {"metric": "cosine", "smooth": True}
    check("tepui.HDBSCAN", tepui.HDBSCAN(**topics), table, rows, matrices=False)
    check("tepui.compat.hdbscan", hdbscan.HDBSCAN(**topics), table, rows, matrices=True)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
