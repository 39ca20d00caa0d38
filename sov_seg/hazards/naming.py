"""What the latest labels add: names for things, and the edge of the road."""

from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED, ClassSet, Standard
from sov_seg.core.geometry import inverse, transform
from sov_seg.core.labelling import Labelling
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.ground.motion import Motion
from sov_seg.hazards.planar import turning
from sov_seg.stereo.view import View

_SPACING_M = 0.1
_PAVEMENT_M, _ROAD_M = 0.4, 1.2
_LANES = np.linspace(-0.4, 0.4, 5)  # as shares of the corridor's width
_SURE_SHARE = 0.9
_SURE_CONFIDENCE = 190


@dataclass(frozen=True)
class LatestLabels:
    stamp_ns: int
    motion: Motion  # of the frame that was labelled
    labelling: Labelling
    classes: ClassSet

    def at(self, points: Array, view: View, motion: Motion) -> tuple[Array, Array] | None:
        """Label and confidence of (N, 3) points in `view`'s camera. None if the labels are too old."""
        then_from_now = motion.into(self.motion)
        labels, confidence = self.labelling.labels, self.labelling.confidence
        if (
            then_from_now is None
            or not 0 <= view.stamp_ns - self.stamp_ns <= MAX_GAP_NS
            or labels.shape != view.disparity.shape
        ):
            return None
        moved = transform(then_from_now, points)
        moved[:, 2] = np.maximum(moved[:, 2], 1e-3)
        u, v = np.rint(view.camera.project(moved)).astype(int).T
        inside = (u >= 0) & (u < labels.shape[1]) & (v >= 0) & (v < labels.shape[0])
        u, v = u * inside, v * inside
        return np.where(inside, labels[v, u], UNDECIDED), confidence[v, u] * inside

    def road_edge_m(
        self, view: View, motion: Motion, course_rad: float, width_m: float, range_m: float
    ) -> float | None:
        """How far along the corridor sure pavement turns into sure road."""
        along = np.arange(0.5, range_m + _ROAD_M, _SPACING_M)
        ahead, left = turning(course_rad).T
        points = np.zeros((len(along), len(_LANES), 3))
        points[..., :2] = along[:, None, None] * ahead + (_LANES * width_m)[:, None] * left
        points = transform(inverse(motion.wearer_from_camera), points.reshape(-1, 3))
        found = self.at(points, view, motion)
        if found is None:
            return None
        columns = np.where(found[1] >= _SURE_CONFIDENCE, self.classes.columns[found[0]], -1)
        road, pavement = (
            np.append(self.classes.within(frozenset({kind})), False)[columns]
            .reshape(len(along), -1)
            .mean(axis=1)
            for kind in (Standard.road, Standard.pavement)
        )
        before, after = round(_PAVEMENT_M / _SPACING_M), round(_ROAD_M / _SPACING_M)
        for start in np.flatnonzero(road[: len(road) - after] > 0.5):
            # The border itself is unsure, so the pavement is looked for a little earlier.
            earlier = pavement[max(start - before - 3, 0) : max(start - 3, 0)]
            if (
                len(earlier)
                and min(earlier.mean(), road[start : start + after].mean()) >= _SURE_SHARE
            ):
                return float(along[np.flatnonzero(pavement[:start] > 0.5)[-1]])
        return None
