"""How far off the disparity is likely to be, from the texture that it was matched on.

Faint texture drowns in noise. A line along the rows, such as a painted stripe, fits at any
disparity, and the least error in the rectification moves its match a long way.
"""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.stereo.view import ERROR_STEP, shrink

# Fitted to the errors on simulated ground, as half their 95th percentile.
BEST_ERROR_PX = 0.08
_NOISE_LEVELS = 1.6
_ERROR_PER_SLANT_PX = 0.15
_HARMLESS_SLANT = 1.3
_BOLD_LEVELS = 30
_PINNING_BLOCKS = 7
_WORST_ERROR_PX = 1.5


def disparity_error(grey: Array) -> Array:
    """A standard deviation in pixels for each block of ERROR_STEP × ERROR_STEP, float32."""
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
    return np.minimum(
        BEST_ERROR_PX + _NOISE_LEVELS / across + _ERROR_PER_SLANT_PX * slant, _WORST_ERROR_PX
    )
