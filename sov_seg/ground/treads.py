"""The vertical from a flight of stairs: seen along it, the treads stack into a few sharp levels."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.ground.plane_fit import Samples

_PITCHES_RAD = np.radians(np.arange(-20, 61, 3.0))
_ROLLS_RAD = np.radians(np.arange(-12, 12.1, 1.5))
_UPS = np.array(
    [
        (np.sin(roll) * np.cos(pitch), -np.cos(roll) * np.cos(pitch), -np.sin(pitch))
        for pitch in _PITCHES_RAD
        for roll in _ROLLS_RAD
    ]
)
_POINTS, _MIN_POINTS, _RANGE_M = 400, 200, 4.0
# Heights are counted in thin layers, and in groups of layers that are about a riser high.
_LAYER_M, _LAYERS_PER_RISER = 0.02, 8
# How much the points of a group gather in one layer: 1/4 if they are spread, and 1 on perfect treads.
_MIN_SHARPNESS = 0.65
# One sharp level alone may be any slope.
_MAX_LEVEL_SHARE = 0.55
# At least this part of the points rise no more than this to the next row, as a share of the way.
_MIN_LEVEL_PART, _MAX_RISE = 0.45, 0.3


def up_from_treads(samples: Samples) -> Array | None:
    near = np.flatnonzero(samples.distance_m < _RANGE_M)
    if len(near) < _MIN_POINTS:
        return None
    near = near[np.linspace(0, len(near) - 1, _POINTS).astype(int)]
    points = samples.rays[near] / samples.inverse_depth[near, None]
    count = round(2 * _RANGE_M / _LAYER_M)
    layers = ((_UPS @ points.T + _RANGE_M) / _LAYER_M).astype(int)
    layers += count * np.arange(len(_UPS))[:, None]
    thin = np.bincount(layers.ravel(), minlength=count * len(_UPS)).reshape(len(_UPS), -1)
    thick = thin.reshape(len(_UPS), -1, _LAYERS_PER_RISER).sum(axis=2)
    # A tread may lie on the border of two layers.
    paired = np.einsum("ij,ij->i", thin[:, 1:], thin[:, 1:] + thin[:, :-1])
    sharpness = paired / np.square(thick).sum(axis=1)
    sharpness[thick.max(axis=1) > _MAX_LEVEL_SHARE * _POINTS] = 0
    up = _UPS[sharpness.argmax()]
    return up if sharpness.max() > _MIN_SHARPNESS and _runs_level(samples, near, up) else None


def _runs_level(samples: Samples, chosen: Array, up: Array) -> bool:
    """Whether the surface runs level from row to row. On a wall, the rows themselves look like levels."""
    points = samples.rays / samples.inverse_depth[:, None]
    joined = (np.diff(samples.places, axis=0, append=[[-1, -1]]) == (0, 1)).all(axis=1)
    starts = chosen[joined[chosen]]
    steps = points[starts + 1] - points[starts]
    level = np.abs(steps @ up) < _MAX_RISE * np.linalg.norm(steps, axis=1)
    return bool(level.sum() > _MIN_LEVEL_PART * len(chosen))
