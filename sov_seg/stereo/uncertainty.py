"""How far off the disparity is likely to be. The sensor's noise is measured, never assumed.

Texture says where the error is larger: faint texture drowns in noise, and a line along the rows,
such as a painted stripe, fits at any disparity. How rough the disparity is says how large it is.
"""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.stereo.view import ERROR_STEP, shrink

# No sensor is finer than this, although one that rounds or smooths its depth may look so.
BEST_ERROR_PX = 0.05
# The shape of the error, fitted on simulated ground with a noise of two grey levels.
_BOLD_TEXTURE_PX, _FAINT_TEXTURE_LEVELS = 0.08, 1.6
_ERROR_PER_SLANT_PX = 0.15
_HARMLESS_SLANT = 1.3
_BOLD_LEVELS = 30
_PINNING_BLOCKS = 7
_WORST_ERROR_PX = 1.5
# Further apart than a matcher's window, so that the errors of two samples are their own.
_SAMPLE_SPACING_BLOCKS = 3
_MIN_SAMPLES = 50
# Edges and foliage are rough in truth, so only the smoothest samples speak for the noise.
_SMOOTH_SHARE, _SMOOTH_SIGMAS = 0.4, 0.524
_MEDIAN_SIGMAS = 0.6745
_CURVATURE = np.array([1.0, -2, 1])


def image_noise_levels(grey: Array) -> float:
    """The standard deviation of an image's noise, from its finest detail (Immerkær 1996)."""
    rows = grey[: len(grey) // 24 * 24].reshape(-1, 24, grey.shape[1])[:, :3]
    detail = np.diff(np.diff(rows.astype(np.int16), 2, axis=1), 2, axis=2)[..., ::4]
    return float(np.median(np.abs(detail)) / _MEDIAN_SIGMAS / (_CURVATURE @ _CURVATURE))


def matching_error(grey: Array, disparity: Array) -> Array:
    """For two eyes: a standard deviation in pixels for each block of ERROR_STEP pixels, float32."""
    return _as_measured(_by_texture(grey), disparity)


def depth_camera_error(disparity: Array) -> Array:
    """The same for a depth camera, whose error is even in disparity as a triangulation's is."""
    return _as_measured(
        np.ones(np.floor_divide(disparity.shape, ERROR_STEP), np.float32), disparity
    )


def _as_measured(shape_px: Array, disparity: Array) -> Array:
    """Scales `shape_px` to the curvature of the disparity, which on a plane is all noise."""
    rows, columns = shape_px.shape
    step, middle = ERROR_STEP * _SAMPLE_SPACING_BLOCKS, ERROR_STEP // 2
    samples = disparity[middle : rows * ERROR_STEP : step, middle : columns * ERROR_STEP : step]
    expected = shape_px[::_SAMPLE_SPACING_BLOCKS, ::_SAMPLE_SPACING_BLOCKS]
    ratios = np.abs(np.diff(samples, 2, axis=1)) / expected[:, 1:-1]
    ratios = ratios[np.isfinite(ratios)]
    if len(ratios) < _MIN_SAMPLES:
        return shape_px
    smooth = int(_SMOOTH_SHARE * len(ratios))
    scale = np.partition(ratios, smooth)[smooth] / _SMOOTH_SIGMAS / np.linalg.norm(_CURVATURE)
    return np.maximum(shape_px * np.float32(scale), np.float32(BEST_ERROR_PX))


def _by_texture(grey: Array) -> Array:
    across, down = (
        cv2.blur(
            shrink(shrink(cv2.convertScaleAbs(response), 2), ERROR_STEP // 2).astype(np.float32),
            (3, 3),
        )
        + 0.5
        for response in cv2.spatialGradient(grey)
    )
    # A bold line outweighs the texture around it, unless a corner nearby pins the match down.
    pinning = cv2.dilate(across, np.ones((1, _PINNING_BLOCKS), np.uint8))
    slant = np.maximum(down / pinning - _HARMLESS_SLANT, 0) * np.clip(down / _BOLD_LEVELS, 0.7, 3)
    slant = cv2.dilate(slant, np.ones((3, 1), np.uint8))
    error_px = _BOLD_TEXTURE_PX + _FAINT_TEXTURE_LEVELS / across + _ERROR_PER_SLANT_PX * slant
    return np.minimum(error_px, _WORST_ERROR_PX)
