"""Grows forests with scikit-learn and turns them into plain arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.model.forest import Forest
from sov_seg.model.layers import Layers

# Below every real value, so that a missing one goes left, as NaN does in `Forest`.
_MISSING = -1e6


@dataclass(frozen=True)
class Growth:
    trees: int
    depth: int = 24
    leaf_samples: int = 1


def grow(
    samples: Array,
    targets: Array,
    classes: int,
    growth: Growth,
    seed: int,
    weights: Array | None = None,
) -> Forest:
    """A class without samples keeps its column and gets no votes. With no samples, all share alike."""
    if not len(targets):
        zero = np.zeros(1, np.int32)
        return Forest(
            zero,
            zero,
            np.full(1, np.inf, np.float32),
            zero,
            np.full((1, classes), 1 / classes, np.float32),
        )
    learner = RandomForestClassifier(
        growth.trees,
        max_depth=growth.depth,
        min_samples_leaf=growth.leaf_samples,
        random_state=seed,
    )
    return from_scikit_learn(
        learner.fit(np.nan_to_num(samples, nan=_MISSING), targets, weights), classes
    )


def from_scikit_learn(learner: Any, classes: int) -> Forest:
    parts, roots, offset = [], [], 0
    for tree in (estimator.tree_ for estimator in learner.estimators_):
        # Breadth first, which puts each node's two children side by side.
        levels = [np.zeros(1, np.int64)]
        while len(inner := levels[-1][tree.children_left[levels[-1]] >= 0]):
            levels.append(
                np.column_stack([tree.children_left[inner], tree.children_right[inner]]).ravel()
            )
        order = np.concatenate(levels)
        leaf, place = tree.children_left[order] < 0, np.argsort(order) + offset
        # Rounded down, so that a float32 is above it exactly when it is above the original.
        threshold = tree.threshold[order].astype(np.float32)
        threshold = np.where(
            threshold > tree.threshold[order],
            np.nextafter(threshold, np.float32(-np.inf)),
            threshold,
        )
        shares = np.zeros((len(order), classes), np.float32)
        counts = tree.value[order, 0]
        shares[:, learner.classes_] = leaf[:, None] * counts / counts.sum(axis=1, keepdims=True)
        child = place[np.where(leaf, order, tree.children_left[order])]
        parts.append(
            (
                np.where(leaf, 0, tree.feature[order]),
                np.where(leaf, np.inf, threshold),
                child,
                shares,
            )
        )
        roots.append(offset)
        offset += len(order)
    feature, threshold, child, shares = (
        np.concatenate(column) for column in zip(*parts, strict=True)
    )
    return Forest(
        np.array(roots, np.int32),
        feature.astype(np.int32),
        threshold.astype(np.float32),
        child.astype(np.int32),
        shares,
    )


def grow_layers(
    samples: Array,
    targets: Array,
    classes: ClassSet,
    growth: Growth,
    seed: int,
    weights: Array | None = None,
) -> Layers:
    groups = classes.membership.argmax(axis=1)[targets]
    second = {}
    for group, columns in enumerate(classes.groups.values()):
        if len(columns) > 1:
            rows = groups == group
            within = (targets[rows, None] == columns).argmax(axis=1)
            second[group] = grow(
                samples[rows],
                within,
                len(columns),
                growth,
                seed,
                None if weights is None else weights[rows],
            )
    return Layers(grow(samples, groups, len(classes.groups), growth, seed, weights), second)
