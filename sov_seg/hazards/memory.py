"""Remembers the places of hazards that the camera can no longer see."""

import numpy as np

from sov_seg.arrays import Array
from sov_seg.geometry import inverse, transform
from sov_seg.ground.motion import Motion
from sov_seg.hazards.planar import Stride
from sov_seg.hazards.results import Kind
from sov_seg.stereo.view import View

# Columns of a mark: one place on the near side of a hazard. For an edge, HIGH is its signed height.
X, Y, LOW, HIGH, KIND, ID, AGE = range(7)

_KEEP_RANGE_M = 6.0
_BEHIND_M = -1.5
_CELL_M = 0.03
# An edge is recognised only with some ground before it, and a thing only with some of it in view.
_EDGE_CONTEXT_M, _THING_CONTEXT_M = 0.45, 0.15
_SIDE_MARGIN_PX = 12


def no_marks() -> Array:
    return np.empty((0, 7))


class Memory:
    def __init__(self, memory_s: float) -> None:
        self._memory_s = memory_s
        self._marks = no_marks()

    def recall(self, stride: Stride | None, view: View, motion: Motion) -> Array:
        """The earlier marks that this frame cannot check. The others are looked for afresh."""
        if stride is None:
            return no_marks()
        marks = self._marks.copy()
        marks[:, :LOW] = stride.move(marks[:, :LOW])
        # Walking past makes a hazard irrelevant, waiting at it does not: edges do not move away.
        is_edge = marks[:, KIND] != Kind.obstacle
        marks[:, AGE] += stride.elapsed_s * np.where(is_edge, 0.1, 1)
        range_m = np.maximum(np.hypot(marks[:, X], marks[:, Y]), 1e-3)
        nearer = 1 - np.minimum(np.where(is_edge, _EDGE_CONTEXT_M, _THING_CONTEXT_M) / range_m, 1)
        heights = np.where(is_edge, 0, np.clip(motion.height_m, marks[:, LOW], marks[:, HIGH]))
        points = transform(
            inverse(motion.wearer_from_camera),
            np.column_stack([marks[:, :LOW] * nearer[:, None], heights]),
        )
        camera, depth_m = view.camera, np.maximum(points[:, 2], 1e-3)
        u, v = camera.project(np.column_stack([points[:, :2], depth_m])).T
        left_px = _SIDE_MARGIN_PX + camera.focal_baseline / depth_m  # the right eye must see it too
        inside = (
            (u > left_px)
            & (u < camera.width - _SIDE_MARGIN_PX)
            & (v >= 0)
            & (v < camera.height - 1)
        )
        disparity = view.disparity[
            np.where(inside, v, 0).astype(int), np.where(inside, u, 0).astype(int)
        ]
        # Without any depth there, the frame refutes nothing, but nor can it be trusted for long.
        marks[:, AGE] += np.where(
            inside & np.isnan(disparity), stride.elapsed_s * self._memory_s, 0
        )
        hidden = ~inside | ~(disparity < 1.3 * camera.focal_baseline / depth_m)
        return marks[
            hidden
            & (marks[:, AGE] < self._memory_s)
            & (range_m < _KEEP_RANGE_M)
            & (marks[:, X] > _BEHIND_M)
        ]

    def keep(self, marks: Array) -> None:
        """Newest first; one mark is kept for each small cell."""
        cells = np.floor(marks[:, :LOW] / _CELL_M) @ (1, 1e4) + 1e9 * marks[:, KIND]
        self._marks = marks[np.sort(np.unique(cells, return_index=True)[1])]
