"""Where sure pavement turns into sure road. It is the only hazard that needs labels."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.core.geometry import inverse, transform
from sov_seg.ground.motion import Motion
from sov_seg.hazards.alerts.sighting import Sighting
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import Kind
from sov_seg.hazards.things.naming import LatestLabels
from sov_seg.hazards.walking import Course, turning
from sov_seg.stereo.view import View

_SPACING_M, _NEAREST_M = 0.1, 0.5
# In samples: pavement before the border, the border itself, which is unsure, and road beyond it.
_PAVEMENT, _BORDER, _ROAD = 4, 3, 12
_LANES = np.linspace(-0.4, 0.4, 5)  # as shares of the corridor's width
_SURE_SHARE = 0.9
SURE_CONFIDENCE = 190


def road_edge(
    labels: LatestLabels, view: View, motion: Motion, course: Course, parameters: HazardParameters
) -> Sighting | None:
    along_m = np.arange(_NEAREST_M, parameters.alert_range_m + _ROAD * _SPACING_M, _SPACING_M)
    (ahead, left), width_m = turning(course.angle_rad).T, parameters.corridor_width_m
    points = np.zeros((len(along_m), len(_LANES), 3))
    points[..., :2] = along_m[:, None, None] * ahead + (_LANES * width_m)[:, None] * left
    points = transform(inverse(motion.wearer_from_camera), points.reshape(-1, 3))
    if (found := labels.at(points, view, motion)) is None:
        return None
    ids, confidence = (values.reshape(len(along_m), -1) for values in found)
    columns = np.where(confidence >= SURE_CONFIDENCE, labels.classes.columns[ids], -1)
    road, pavement = (
        np.append(labels.classes.within(frozenset({kind})), False)[columns].mean(axis=1)
        for kind in (Standard.road, Standard.pavement)
    )
    row = last_pavement(road, pavement)
    return None if row is None else Sighting(Kind.road_edge, ahead * along_m[row], 0.0, width_m)


def last_pavement(road: Array, pavement: Array) -> int | None:
    """From the share of each along the corridor, the last sample of pavement before the road."""
    for start in np.flatnonzero(road[: len(road) - _ROAD] > 0.5):
        before = pavement[max(start - _PAVEMENT - _BORDER, 0) : max(start - _BORDER, 0)]
        if len(before) and min(before.mean(), road[start : start + _ROAD].mean()) >= _SURE_SHARE:
            return int(np.flatnonzero(pavement[:start] > 0.5)[-1])
    return None
