"""Efficient graph-based segmentation (Felzenszwalb and Huttenlocher, 2004)."""

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.compute.regions import find_root
from sov_seg.core.arrays import Array


def segment_by_graph(image: Array, scale: float) -> Array:
    """(h, w) region numbers for a BGR image. A larger `scale` (their k) gives larger regions."""
    colours = cv2.GaussianBlur(image.astype(np.float32), (0, 0), 0.6)
    pixels = np.arange(image.shape[0] * image.shape[1]).reshape(image.shape[:2])
    tails = np.concatenate([pixels[:, :-1].ravel(), pixels[:-1].ravel()])
    heads = np.concatenate([pixels[:, 1:].ravel(), pixels[1:].ravel()])
    weights = np.concatenate(
        [np.linalg.norm(np.diff(colours, axis=axis), axis=2).ravel() for axis in (1, 0)]
    )
    return _merge(tails, heads, weights, np.argsort(weights), pixels.size, scale).reshape(
        pixels.shape
    )


@kernel
def _merge(
    tails: Array, heads: Array, weights: Array, order: Array, count: int, scale: float
) -> Array:
    parents, sizes, limits = np.arange(count), np.ones(count), np.full(count, scale)
    for edge in order:
        a, b = find_root(parents, tails[edge]), find_root(parents, heads[edge])
        if a != b and weights[edge] <= min(limits[a], limits[b]):
            parents[b] = a
            sizes[a] += sizes[b]
            limits[a] = weights[edge] + scale / sizes[a]
    return np.array([find_root(parents, pixel) for pixel in range(count)])
