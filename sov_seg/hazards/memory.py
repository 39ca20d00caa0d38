"""Remembers the places of hazards that the camera can no longer see."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.geometry import inverse, transform
from sov_seg.ground.motion import Motion
from sov_seg.hazards.planar import Stride
from sov_seg.hazards.results import Kind
from sov_seg.stereo.view import View

# Columns of a mark: one place on the near side of a hazard. For an edge, HIGH is its signed height.
# FRAMES counts the frames in a row that found something at this place.
X, Y, LOW, HIGH, KIND, ID, AGE, FRAMES = range(8)

_KEEP_RANGE_M = 6.0
_BEHIND_M = -1.5
_CELL_M = 0.03
_SAME_PLACE_M = 0.1
_ESTABLISHED_FRAMES = 3
# An edge is recognised only with some ground before it, and a thing only with some of it in view.
_EDGE_CONTEXT_M, _THING_CONTEXT_M = 0.45, 0.15
_SIDE_MARGIN_PX = 12


def no_marks() -> Array:
    return np.empty((0, 8))


class Memory:
    def __init__(self, memory_s: float) -> None:
        self._memory_s = memory_s
        self._marks = no_marks()

    def advance(self, lasting: Array, stride: Stride | None, view: View, motion: Motion) -> Array:
        """Takes this frame's marks of what does not move. Returns the earlier ones that it cannot check."""
        earlier = self._marks if stride else no_marks()
        if stride:
            earlier[:, :LOW] = stride.move(earlier[:, :LOW])
            _count_frames(lasting, earlier)
            earlier = self._unchecked(
                earlier[earlier[:, FRAMES] >= _ESTABLISHED_FRAMES], stride, view, motion
            )
        # Newest first, and one mark for each small cell.
        marks = np.vstack([lasting, earlier])
        cells = np.floor(marks[:, :LOW] / _CELL_M) @ (1, 1e4) + 1e9 * marks[:, KIND]
        self._marks = marks[np.sort(np.unique(cells, return_index=True)[1])]
        return earlier

    def _unchecked(self, marks: Array, stride: Stride, view: View, motion: Motion) -> Array:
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


@kernel
def _count_frames(marks: Array, earlier: Array) -> None:
    order = np.argsort(earlier[:, Y])
    ys = earlier[:, Y][order]
    for mark in marks:
        for k in order[
            np.searchsorted(ys, mark[Y] - _SAME_PLACE_M) : np.searchsorted(
                ys, mark[Y] + _SAME_PLACE_M
            )
        ]:
            if abs(earlier[k, X] - mark[X]) < _SAME_PLACE_M * (1 + abs(mark[X]) / 4) and (
                earlier[k, HIGH] > 0
            ) == (mark[HIGH] > 0):
                mark[FRAMES] = max(mark[FRAMES], earlier[k, FRAMES] + 1)
