"""A few corners matched across the eyes in both directions, without trusting the calibration."""

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array

# Rows and columns of cells.
COARSE_GRID, FINE_GRID = (8, 12), (12, 16)
# The search runs at half size, and so these four are in pairs of pixels.
_SEARCH_RADIUS, _SEARCH_ROWS, _PEAK_RADIUS, _SHADING = 4, 6, 2, 9
_MIN_CORRELATION, _MIN_LEAD = 0.7, 0.08
_FINE_RADIUS_PX, _FINE_STEPS = 7, 4
_MAX_FINE_SHIFT_PX = 2.0
# A patch whose row is less sure than this shows noise, or only an upright line.
_MAX_ROW_SIGMA_PX = 0.12
_DOWN, _ACROSS = np.mgrid[
    -_FINE_RADIUS_PX - 1 : _FINE_RADIUS_PX + 2, -_FINE_RADIUS_PX - 1 : _FINE_RADIUS_PX + 2
].astype(np.float32)


def match_corners(
    left: Array, right: Array, reach_px: int, grid: tuple[int, int] = COARSE_GRID
) -> tuple[Array, Array]:
    """(N, 2) pixels in each grey eye: the sharpest corner of each cell, where its match is unique."""
    small_left, small_right = cv2.pyrDown(left), cv2.pyrDown(right)
    corners = _corners(small_left, grid)
    detail_left, detail_right = _detail(small_left), _detail(small_right)
    side = 2 * _SEARCH_RADIUS + 1
    # One grey level of contrast is added, so that a blank patch matches nothing.
    weights = 1 / np.sqrt(
        cv2.sqrBoxFilter(detail_right, -1, (side, side), normalize=False) + side**2
    )
    found = _search(detail_left, detail_right, weights, corners, reach_px // 2)
    unique = found[:, 0] >= 0
    if not unique.any():
        return np.empty((0, 2)), np.empty((0, 2))
    return _refine(left, right, 2.0 * corners[unique], 2.0 * found[unique])


def _corners(image: Array, grid: tuple[int, int]) -> Array:
    margin = _SEARCH_RADIUS + _SEARCH_ROWS
    rows, columns = grid
    height, width = (np.array(image.shape) - 2 * margin) // grid
    if min(height, width) < 1:
        return np.empty((0, 2), np.int64)
    inner = image[margin : margin + rows * height, margin : margin + columns * width]
    cells = cv2.cornerMinEigenVal(inner, 5).reshape(rows, height, columns, width).swapaxes(1, 2)
    down, across = np.divmod(cells.reshape(rows, columns, -1).argmax(axis=2), width)
    row, column = np.indices(grid)
    return margin + np.dstack([column * width + across, row * height + down]).reshape(-1, 2)


def _detail(image: Array) -> Array:
    return cv2.subtract(image, cv2.blur(image, (_SHADING, _SHADING)), dtype=cv2.CV_32F)


@kernel
def _search(left: Array, right: Array, weights: Array, corners: Array, reach: int) -> Array:
    """For each corner the pixel that correlates best, or −1 if another is about as good."""
    found = np.full(corners.shape, -1)
    radius = _SEARCH_RADIUS
    for index in range(len(corners)):
        x, y = corners[index, 0], corners[index, 1]
        first, end = max(x - reach, radius), min(x + reach + 1, right.shape[1] - radius)
        scores = np.zeros((2 * _SEARCH_ROWS + 1, end - first), np.float32)
        best, best_row, best_column, energy = -np.inf, 0, 0, 0.0
        for row in range(len(scores)):
            line, centre = scores[row], y + row - _SEARCH_ROWS
            energy = 0.0
            for v in range(-radius, radius + 1):
                for u in range(-radius, radius + 1):
                    own, others = left[y + v, x + u], right[centre + v, first + u : end + u]
                    energy += own * own
                    for column in range(len(line)):
                        line[column] += own * others[column]
            for column in range(len(line)):
                line[column] *= weights[centre, first + column]
                if line[column] > best:
                    best, best_row, best_column = line[column], row, column
        rival = 0.0
        for row in range(len(scores)):
            for column in range(end - first):
                if max(abs(row - best_row), abs(column - best_column)) > _PEAK_RADIUS:
                    rival = max(rival, scores[row, column])
        perfect = np.sqrt(energy)
        if best > _MIN_CORRELATION * perfect and best - rival > _MIN_LEAD * perfect:
            found[index, 0], found[index, 1] = first + best_column, y + best_row - _SEARCH_ROWS
    return found


def _refine(left: Array, right: Array, corners: Array, found: Array) -> tuple[Array, Array]:
    """Lucas and Kanade's steps, with the stretch and the shear of a slanted surface."""
    patches = _patches(left, corners[:, :1, None] + _ACROSS, corners[:, 1:, None] + _DOWN)
    inner = np.s_[..., 1:-1, 1:-1]
    across, down = _ACROSS[inner], _DOWN[inner]
    by_x, by_y = (slope[inner] for slope in np.gradient(patches, axis=(2, 1)))
    wanted = patches[inner]
    # The last two are the contrast and the brightness, in which the eyes may differ.
    effects = [by_x, by_y, by_x * across, by_x * down, wanted, np.ones_like(wanted)]
    jacobian = np.stack(effects, axis=1).reshape(len(corners), len(effects), -1).astype(np.float64)
    covariance = np.linalg.inv(jacobian @ jacobian.swapaxes(1, 2) + np.eye(len(effects)))
    warps = np.column_stack([found, np.ones(len(found)), np.zeros(len(found))])
    for _ in range(_FINE_STEPS):
        x, y, stretch, shear = warps.T[..., None, None]
        seen = _patches(right, x + stretch * across + shear * down, y + down)
        seen *= wanted.std(axis=(1, 2), keepdims=True) / (
            seen.std(axis=(1, 2), keepdims=True) + 0.1
        )
        misfit = (wanted - seen).reshape(len(corners), -1, 1)
        steps = covariance @ (jacobian @ misfit)
        warps += steps[:, :4, 0]
    noise_levels = (misfit - jacobian.swapaxes(1, 2) @ steps).std(axis=(1, 2))
    sure = noise_levels * np.sqrt(covariance[:, 1, 1]) < _MAX_ROW_SIGMA_PX
    sure &= np.abs(warps[:, :2] - found).max(axis=1) < _MAX_FINE_SHIFT_PX
    return corners[sure], warps[sure, :2]


def _patches(image: Array, x: Array, y: Array) -> Array:
    """(N, side, side) float32 samples of `image`, each patch less its mean."""
    maps = (own.reshape(len(own), -1).astype(np.float32) for own in (x, y))
    samples = cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return (samples - samples.mean(axis=1, keepdims=True, dtype=np.float32)).reshape(x.shape)
