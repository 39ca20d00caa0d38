"""Where the last frame still speaks for this one, and how its labels resist change."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import GROUND, OBSTACLES, THIN, ClassSet

# A pixel whose grey level changed by more than this shows something else now.
_MAX_CHANGE_LEVELS = 45


@kernel
def unchanged(source: Array, grey: Array, earlier: Array) -> Array:
    """`source`, within the earlier frame. x is −1 where a pixel was outside or looked different."""
    height, width = grey.shape
    places = np.full_like(source, -1)
    for v in range(height):
        for u in range(width):
            x, y = source[v, u, 0] + 0.5, source[v, u, 1] + 0.5
            if (
                0 <= x < width
                and 0 <= y < height
                and abs(np.int32(grey[v, u]) - earlier[int(y), int(x)]) <= _MAX_CHANGE_LEVELS
            ):
                places[v, u, 0] = min(max(source[v, u, 0], 0), width - 1)
                places[v, u, 1] = min(max(source[v, u, 1], 0), height - 1)
    return places


def switching_odds(classes: ClassSet, odds: float) -> Array:
    """By the column of the old label and of the new.

    An obstacle takes over from ground at once. So does a pole or a person from anything else, since
    it is thin enough to have moved on before it could win.
    """
    ground, obstacle, thin = map(classes.within, (GROUND, OBSTACLES, THIN))
    return np.where(ground[:, None] & obstacle | ~thin[:, None] & thin, 1, odds)


@kernel
def hold(best: Array, before: Array, posterior: Array, odds: Array) -> None:
    """Stops borders trembling. `before` is not warped: what has really moved wins by the posterior."""
    for v in range(best.shape[0]):
        for u in range(best.shape[1]):
            old, new = before[v, u], best[v, u]
            if old != new and posterior[v, u, new] < odds[old, new] * posterior[v, u, old]:
                best[v, u] = old
