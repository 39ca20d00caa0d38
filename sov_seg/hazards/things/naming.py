"""What the latest labels add: names for things."""

from dataclasses import dataclass

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import GROUND, UNDECIDED, ClassSet, Standard
from sov_seg.core.geometry import transform
from sov_seg.core.labelling import Labelling
from sov_seg.core.timeline import MAX_GAP_NS
from sov_seg.ground.motion import Motion
from sov_seg.stereo.view import View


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
        moved = transform(then_from_now, np.nan_to_num(points, nan=-1))
        moved[:, 2] = np.maximum(moved[:, 2], 1e-3)
        u, v = np.rint(view.camera.project(moved)).astype(int).T
        inside = (u >= 0) & (u < labels.shape[1]) & (v >= 0) & (v < labels.shape[0])
        u, v = u * inside, v * inside
        return np.where(inside, labels[v, u], UNDECIDED), confidence[v, u] * inside

    def of_things(self, points: Array, view: View, motion: Motion) -> tuple[Array, Array] | None:
        """As `at`, for points that the depth shows to stand up, and so are neither ground nor sky."""
        if (found := self.at(points, view, motion)) is None:
            return None
        labels, confidence = found
        return labels, confidence * _may_name_things(self.classes)[labels]


def _may_name_things(classes: ClassSet) -> Array:
    """By id, for classes and groups."""
    allowed = np.ones(256, bool)
    for own in (classes, classes.of_groups):
        allowed[own.ids_within(GROUND | {Standard.sky})] = False
    return allowed
