"""Measures how each thing moved over the ground between two frames.

Following points of its surface, not its centre, keeps a wall that slides out of view standing.
"""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import transform
from sov_seg.ground.motion import Motion
from sov_seg.hazards.things.blobs import SAMPLES, Blob
from sov_seg.stereo.view import View

_MIN_POINTS = 4
_MAX_SPEED_M_S = 20.0
_MAX_RESIDUAL_LEVELS = 14


class SceneFlow:
    def __init__(self) -> None:
        self._before: tuple[View, Motion] | None = None

    def shifts_m(self, view: View, motion: Motion, blobs: list[Blob]) -> tuple[Array, float]:
        """(blobs, 2) in the wearer frame, NaN where it could not be measured; and in what time."""
        camera, (grey, step) = view.camera, view.for_tracking
        before, self._before = self._before, (view, motion)
        before_from_now = motion.into(before[1]) if before else None
        if before is None or before_from_now is None or not blobs:
            return np.full((len(blobs), 2), np.nan), 0.0

        points = view.points_at(np.concatenate([blob.pixels for blob in blobs]))
        known = np.isfinite(points[:, 2])
        points[~known] = 1
        pixels, if_standing = camera.project(points), transform(before_from_now, points)
        start, guess = (
            ((points + 0.5) / step - 0.5).astype(np.float32)
            for points in (pixels, camera.project(if_standing))
        )
        found, status, residual = cv2.calcOpticalFlowPyrLK(
            grey,
            before[0].for_tracking[0],
            start,
            guess,
            winSize=(7, 7),
            maxLevel=2,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        )
        found = (found.astype(np.float64) + 0.5) * step - 0.5
        u, v = (
            np.clip(np.rint(np.nan_to_num(found)), 0, (camera.width - 1, camera.height - 1))
            .astype(int)
            .T
        )
        was = camera.unproject(
            found, camera.focal_baseline / np.maximum(before[0].disparity[v, u], 0.1)
        )
        shifts = (
            (if_standing - was) @ before_from_now[:3, :3] @ motion.wearer_from_camera[:3, :3].T
        )[:, :2]
        # A point that slipped onto the background lands much further away.
        elapsed_s = (view.stamp_ns - before[0].stamp_ns) / 1e9
        good = (
            known
            & (status.ravel() == 1)
            & (residual.ravel() < _MAX_RESIDUAL_LEVELS)
            & (np.hypot(*shifts.T) < _MAX_SPEED_M_S * elapsed_s)
        )
        return _medians(
            np.where(good[:, None], shifts, np.nan).reshape(len(blobs), SAMPLES, 2)
        ), elapsed_s


def _medians(values: Array) -> Array:
    """Along axis 1, without the NaNs, which sort last."""
    ordered, counts = np.sort(values, axis=1), np.isfinite(values).sum(axis=1, keepdims=True)
    low, high = (
        np.take_along_axis(ordered, np.maximum(place, 0), axis=1)
        for place in ((counts - 1) // 2, counts // 2)
    )
    return np.where(counts >= _MIN_POINTS, (low + high) / 2, np.nan)[:, 0]
