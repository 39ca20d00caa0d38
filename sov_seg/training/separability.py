"""The paper's training aids: which features go together, and which classes are hard to separate."""

from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.stats import mannwhitneyu

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet

# Classes stay apart once some feature ranks them correctly this far beyond chance (0 to 1).
_SEPARABLE = 0.85


def correlations(samples: Array) -> Array:
    """Pearson's r between the features, each pair over the rows that have both."""
    matrix = np.eye(samples.shape[1])
    for a, b in combinations(range(len(matrix)), 2):
        both = samples[:, [a, b]][np.isfinite(samples[:, [a, b]]).all(axis=1)]
        varied = len(both) and np.ptp(both, axis=0).all()
        matrix[a, b] = matrix[b, a] = np.corrcoef(both.T)[0, 1] if varied else np.nan
    return matrix


def rank_sum_tests(samples: Array, targets: Array, classes: int) -> dict[tuple[int, int], Array]:
    """For each pair of classes, (features, 2): Wilcoxon's p for equal medians, and |2 AUC − 1|."""
    results = {}
    for a, b in combinations(range(classes), 2):
        results[a, b] = np.full((samples.shape[1], 2), np.nan)
        for feature, values in enumerate(samples.T):
            x, y = (values[(targets == c) & np.isfinite(values)] for c in (a, b))
            if len(x) and len(y) and np.ptp(np.append(x, y)):
                test = mannwhitneyu(x, y, method="asymptotic")
                results[a, b][feature] = (
                    test.pvalue,
                    abs(2 * test.statistic / (len(x) * len(y)) - 1),
                )
    return results


def propose_groups(tests: dict[tuple[int, int], Array], classes: ClassSet) -> ClassSet:
    """Joins the classes that no single feature separates. With thousands of samples every p is
    tiny, so the size of the effect decides."""
    if not tests:
        return classes
    distances = [np.nan_to_num(np.fmax.reduce(result[:, 1]), nan=1) for result in tests.values()]
    clusters = fcluster(linkage(distances, "complete"), _SEPARABLE, "distance")
    groups = [
        tuple(np.flatnonzero(clusters == cluster).tolist()) for cluster in dict.fromkeys(clusters)
    ]
    return replace(
        classes, groups={"+".join(classes.names[c] for c in group): group for group in groups}
    )
