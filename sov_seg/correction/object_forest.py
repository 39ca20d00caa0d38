"""CObj: a forest that may give a whole object any other label."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED, ClassSet
from sov_seg.correction.objects import Objects
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.features.superpixels import Superpixels
from sov_seg.model.forest import Forest

_SOURCES = ("planarity_m", "height_m", "depth_m", "colour_a", "colour_b")


def object_features(objects: Objects, superpixels: Superpixels) -> tuple[Array, Array]:
    """The paper's nine features (N, 9), and each object's valid area in pixels of the full image."""
    values = superpixels.table.select(_SOURCES)
    valid = np.isfinite(values.sum(axis=1))
    counts, sums, low, high = _summarise(
        objects.index, len(objects.labels), superpixels.segments, values, valid
    )
    mean, spread = sums / np.maximum(counts, 1)[:, None], high - low
    columns = (
        mean[:, 0],
        low[:, 1],
        high[:, 1],
        low[:, 2],
        high[:, 2],
        mean[:, 3],
        mean[:, 4],
        spread[:, 3],
        spread[:, 4],
    )
    return np.column_stack(columns), counts * superpixels.step**2


def object_forest(
    objects: Objects,
    superpixels: Superpixels,
    confidence: Array,
    forest: Forest,
    classes: ClassSet,
    parameters: CorrectionParameters,
) -> Array:
    features, valid_px = object_features(objects, superpixels)
    judged = np.flatnonzero(
        (valid_px >= max(parameters.object_area_px, 1)) & (objects.labels != UNDECIDED)
    )
    shares = forest.predict(features[judged])
    needed = np.maximum(objects.means(confidence)[judged] / 255, parameters.object_threshold)
    accepted = shares.max(axis=1) > needed
    labels = objects.labels.copy()
    labels[judged[accepted]] = classes.ids[shares.argmax(axis=1)[accepted]]
    return labels[objects.index]


@kernel
def _summarise(
    index: Array, count: int, segments: Array, values: Array, valid: Array
) -> tuple[Array, Array, Array, Array]:
    shape = count, values.shape[1]
    counts, sums, low, high = (
        np.zeros(count, np.int64),
        np.zeros(shape),
        np.full(shape, 1e9),
        np.full(shape, -1e9),
    )
    for v in range(index.shape[0]):
        for u in range(index.shape[1]):
            i, segment = np.uintp(index[v, u]), segments[v, u]
            if valid[segment]:
                counts[i] += 1
                for k in range(values.shape[1]):
                    value = values[segment, k]
                    sums[i, k] += value
                    low[i, k], high[i, k] = min(low[i, k], value), max(high[i, k], value)
    return counts, sums, low, high
