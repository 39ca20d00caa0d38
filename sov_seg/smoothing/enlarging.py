"""Brings labels from the working size to the full size."""

import numpy as np

from sov_seg.arrays import Array
from sov_seg.classes import UNDECIDED
from sov_seg.kernels import kernel


@kernel
def enlarge(
    labels: Array,
    confidence: Array,
    posterior: Array,
    columns: Array,
    step: int,
    height: int,
    width: int,
) -> tuple[Array, Array]:
    """To full size. Where labels meet, the border falls where their interpolated posteriors cross."""
    rows, across = labels.shape
    large, sureness = np.empty((height, width), np.uint8), np.empty((height, width), np.uint8)
    places = np.minimum(np.maximum((np.arange(max(height, width)) + 0.5) / step - 0.5, 0), 1e9)
    firsts = places.astype(np.uint32)
    for v in range(height):
        top, fy = min(firsts[v], rows - 1), places[v] - firsts[v]
        ys = np.uintp(top), np.uintp(min(top + 1, rows - 1))
        near_y = ys[1] if fy > 0.5 else ys[0]
        for u in range(width):
            left, fx = min(firsts[u], across - 1), places[u] - firsts[u]
            xs = np.uintp(left), np.uintp(min(left + 1, across - 1))
            y, x = near_y, xs[1] if fx > 0.5 else xs[0]
            label = labels[y, x]
            mixed = (labels[ys[0], xs[0]] != labels[ys[1], xs[1]]) | (
                labels[ys[0], xs[1]] != labels[ys[1], xs[0]]
            )
            if mixed and label != UNDECIDED:
                best = -1.0
                for row in ys:
                    for column in xs:
                        c = columns[labels[row, column]]
                        upper = (1 - fx) * posterior[ys[0], xs[0], c] + fx * posterior[
                            ys[0], xs[1], c
                        ]
                        chance = (1 - fy) * upper + fy * (
                            (1 - fx) * posterior[ys[1], xs[0], c] + fx * posterior[ys[1], xs[1], c]
                        )
                        # The pixel's own label wins ties, and stands where the depth has kept it.
                        chance += 0.1 * (labels[row, column] == label)
                        if c >= 0 and chance > best:
                            best, y, x = chance, row, column
            large[v, u], sureness[v, u] = labels[y, x], confidence[y, x]
    return large, sureness
