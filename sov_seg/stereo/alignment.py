"""Checks the calibration against the images. A matcher fed misaligned eyes is confidently wrong."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array

_PATCH_RADIUS_PX = 7
_SEARCH_ROWS = 12
_GRID = (4, 8)
_MIN_MATCHES = 8
_AGREEMENT = 0.7
_MAX_ROW_ERROR_PX = 1.5


def misalignment(left: Array, right: Array, max_disparity: int) -> str | None:
    """What is wrong with a rectified grey pair; "" if nothing is, None if it cannot be told."""
    offsets = _offsets(left, right, max_disparity)
    if len(offsets) < _MIN_MATCHES:
        return None
    disparities, rows = offsets.T
    faults = []
    if np.mean(disparities < -1) > _AGREEMENT:
        faults.append(
            f"the eyes are swapped (median disparity {np.median(disparities):.0f} px): exchange the two streams"
        )
    if np.mean(np.abs(rows) > _MAX_ROW_ERROR_PX) > _AGREEMENT - 0.1:
        faults.append(f"the eyes' rows are {np.median(np.abs(rows)):.1f} px apart: calibrate again")
    return "; ".join(faults)


def _offsets(left: Array, right: Array, reach: int) -> Array:
    """(N, 2): disparity and row offset of the sharpest corner in each cell, where it is unique."""
    radius, margin = _PATCH_RADIUS_PX, _PATCH_RADIUS_PX + _SEARCH_ROWS
    inner = left[margin:-margin:2, margin:-margin:2]
    height, width = np.floor_divide(inner.shape, _GRID)
    if not (height and width):
        return np.empty((0, 2))
    corners, offsets = cv2.cornerMinEigenVal(np.ascontiguousarray(inner), 5), []
    for row, column in np.ndindex(_GRID):
        x, y = cv2.minMaxLoc(
            corners[row * height : (row + 1) * height, column * width : (column + 1) * width]
        )[3]
        x, y = margin + 2 * (column * width + x), margin + 2 * (row * height + y)
        start = max(x - radius - reach, 0)
        patch = left[y - radius : y + radius + 1, x - radius : x + radius + 1]
        scores = cv2.matchTemplate(
            right[y - margin : y + margin + 1, start : x + radius + reach],
            patch,
            cv2.TM_CCOEFF_NORMED,
        )
        _, best, _, (u, v) = cv2.minMaxLoc(scores)
        above, below = scores[max(v - 1, 0), u], scores[min(v + 1, len(scores) - 1), u]
        scores[max(v - 3, 0) : v + 4, max(u - 3, 0) : u + 4] = 0
        if best > 0.8 and scores.max() < best - 0.08:
            shift = (below - above) / (2 * (2 * best - above - below) + 1e-6)
            offsets.append((x - (start + u + radius), v + shift - _SEARCH_ROWS))
    return np.reshape(offsets, (-1, 2))
