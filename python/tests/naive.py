"""Results straight from their definitions."""

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial import distance


def tree_weights(distances, min_samples, alpha=1):
    cores = np.sort(distances)[:, min_samples - 1]
    mutual = np.maximum(distances / alpha, np.maximum.outer(cores, cores))
    return linkage(distance.squareform(mutual, checks=False), "single")[:, 2]
