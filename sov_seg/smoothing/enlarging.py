"""Brings labels from the working size to the full size."""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED

# The pixel's own label wins ties.
_OWN_LEAD = 0.1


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
    large, sureness = (_repeated(small, step, height, width) for small in (labels, confidence))
    _place_borders(labels, confidence, posterior, columns, step, large, sureness)
    return large, sureness


@kernel
def _repeated(small: Array, step: int, height: int, width: int) -> Array:
    """The last row and column also fill what the step leaves over."""
    large = np.empty((height, width), small.dtype)
    columns = np.minimum(np.arange(width) // step, small.shape[1] - 1).astype(np.uint32)
    for v in range(height):
        line, row = large[v], small[min(v // step, len(small) - 1)]
        if v % step:
            above = large[v - 1]
            for u in range(width):
                line[u] = above[u]
        else:
            for u in range(width):
                line[u] = row[columns[u]]
    return large


@kernel
def _place_borders(
    labels: Array,
    confidence: Array,
    posterior: Array,
    columns: Array,
    step: int,
    large: Array,
    sureness: Array,
) -> None:
    """In each square between the centres of four small pixels that do not agree."""
    for y in range(labels.shape[0] - 1):
        upper, lower = labels[y], labels[y + 1]
        for x in range(labels.shape[1] - 1):
            if (upper[x] == upper[x + 1]) & (upper[x] == lower[x]) & (upper[x] == lower[x + 1]):
                continue
            for v in range(y * step + step // 2, (y + 1) * step + step // 2):
                for u in range(x * step + step // 2, (x + 1) * step + step // 2):
                    down, along = (v + 0.5) / step - 0.5 - y, (u + 0.5) / step - 0.5 - x
                    row, column = _likeliest(labels, posterior, columns, y, x, down, along)
                    large[v, u], sureness[v, u] = labels[row, column], confidence[row, column]


@inline
def _likeliest(
    labels: Array, posterior: Array, columns: Array, y: int, x: int, down: float, along: float
) -> tuple[int, int]:
    """Which of the four small pixels from (y, x) on gives its label to this place between them."""
    v, u = y + int(down > 0.5), x + int(along > 0.5)
    own, best, winner = labels[v, u], -1.0, (v, u)
    for row, column in ((y, x), (y, x + 1), (y + 1, x), (y + 1, x + 1)):
        label = labels[row, column]
        if own != UNDECIDED and label != UNDECIDED:
            c = np.uintp(columns[label])
            top = (1 - along) * posterior[y, x, c] + along * posterior[y, x + 1, c]
            bottom = (1 - along) * posterior[y + 1, x, c] + along * posterior[y + 1, x + 1, c]
            # A label that history or the depth has kept against the posterior stands.
            overruled = max(posterior[v, u, c] - posterior[v, u, columns[own]], 0)
            chance = (1 - down) * top + down * bottom + _OWN_LEAD * (label == own) - overruled
            if chance > best:
                best, winner = chance, (row, column)
    return winner
