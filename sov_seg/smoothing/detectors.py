"""Letham's binary detectors. Each returns an (h, w) boolean mask."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.smoothing.graph_segmentation import segment_by_graph

# What each detector claims. "other" is whatever none of the three detects.
DETECTS = {
    "sky": frozenset({Standard.sky}),
    "road": frozenset({Standard.road}),
    "vegetation": frozenset({Standard.terrain, Standard.vegetation}),
}
DETECTS["other"] = frozenset(Standard).difference(*DETECTS.values())

_MEDIAN_PX = 5
_SKY_WIDTH_PX = 200
_SKY_SCALE = 300.0
_SKY_BRIGHTNESS = 1.3
_MIN_POLARISATION = 4.0


def detect_sky(image: Array) -> Array:
    """The largest region of a graph-based segmentation that touches the top of the image.

    On the paper's country road that is always sky. In a street it is mostly a house, so only
    regions that are bright and not reddish are considered.
    """
    height, width = image.shape[:2]
    size = min(width, _SKY_WIDTH_PX), max(height * min(width, _SKY_WIDTH_PX) // width, 1)
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    regions = segment_by_graph(small, _SKY_SCALE)
    top = np.unique(regions[0])
    areas, blue, red = (
        np.bincount(regions.ravel(), weights)[top]
        for weights in (None, small[..., 0].ravel(), small[..., 2].ravel())
    )
    skylike = (blue >= 0.98 * red) & (blue / areas > _SKY_BRIGHTNESS * small.mean())
    sky = (regions == top[(areas * skylike).argmax()]) & skylike.any()
    return (
        cv2.resize(sky.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT) > 0
    )


def detect_road(i0: Array, i90: Array) -> Array:
    """Stokes Q = i0 − i90 (equation 1), above a threshold that Otsu's method adapts to each frame."""
    q = cv2.subtract(i0, i90)
    threshold, _ = cv2.threshold(q, 0, 255, cv2.THRESH_OTSU)
    return _median(q > max(threshold, _MIN_POLARISATION))


def detect_vegetation(image: Array, nir: Array, threshold: float) -> Array:
    """NDVI = (NIR − red) / (NIR + red) (equation 2), above `threshold`."""
    red, infrared = image[..., 2].astype(np.float32), nir.astype(np.float32)
    return _median(infrared - red > threshold * (infrared + red))


def _median(mask: Array) -> Array:
    return cv2.medianBlur(mask.view(np.uint8), _MEDIAN_PX) > 0
