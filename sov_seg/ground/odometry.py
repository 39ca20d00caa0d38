"""Stereo odometry: corners with depth are followed into the next image, and PnP gives the motion."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import rigid, rotation_matrix, transform
from sov_seg.stereo.view import View

_CELLS, _MAX_CELL_PX = 200, 20
_MIN_INLIERS = 15
_INLIER_PX = 1.0
_MIN_DISPARITY_PX = 1.0


class Odometry:
    def __init__(self) -> None:
        self._previous: tuple[Array, Array, Array] | None = None  # image, pixels, points
        self._corners = cv2.FastFeatureDetector_create(8)

    def advance(self, view: View, guess: Array) -> Array | None:
        """`now_from_before`, or None where it cannot be measured. `guess` seeds the search."""
        grey, step = view.for_tracking
        camera = view.camera.shrunk(step)
        previous, self._previous = self._previous, self._landmarks(view, grey, step)
        if previous is None or len(previous[1]) < _MIN_INLIERS:
            return None
        before, pixels, points = previous
        moved = transform(guess, points)
        expected = np.where(moved[:, 2:] > 0.1, camera.project(moved), pixels).astype(np.float32)
        found, status, _ = cv2.calcOpticalFlowPyrLK(
            before,
            grey,
            pixels,
            expected,
            winSize=(9, 9),
            maxLevel=3,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02),
        )
        followed = status.ravel() == 1
        if followed.sum() < _MIN_INLIERS:
            return None
        points, found = points[followed], found[followed].astype(np.float64)
        solved, turn, shift, inliers = cv2.solvePnPRansac(
            points,
            found,
            camera.matrix,
            None,
            iterationsCount=100,
            reprojectionError=_INLIER_PX,
            flags=cv2.SOLVEPNP_AP3P,
        )
        if not solved or len(inliers) < max(_MIN_INLIERS, len(points) / 4):
            return None
        inliers = inliers.ravel()
        for limit_px in (_INLIER_PX, _INLIER_PX / 2):
            turn, shift = cv2.solvePnPRefineLM(
                points[inliers],
                found[inliers],
                camera.matrix,
                None,
                turn,
                shift,
                (cv2.TERM_CRITERIA_COUNT, 4, 0),
            )
            motion = rigid(rotation_matrix(turn), shift)
            inliers = np.flatnonzero(
                np.hypot(*(camera.project(transform(motion, points)) - found).T) < limit_px
            )
            if len(inliers) < _MIN_INLIERS:
                return None
        return motion

    def _landmarks(self, view: View, grey: Array, step: int) -> tuple[Array, Array, Array]:
        """The strongest corner of each grid cell that has depth and is not on a depth edge."""
        corners = self._corners.detect(grey)
        pixels = np.reshape(cv2.KeyPoint_convert(corners), (-1, 2))
        full = (pixels + 0.5) * step - 0.5
        u, v = full.astype(int).T
        around = np.array(
            [
                view.disparity[v + dv, u + du]
                for dv, du in ((0, 0), (1, 1), (-3, 0), (3, 0), (0, -3), (0, 3))
            ]
        )
        disparity = around[:2].mean(axis=0) if step > 1 else around[0]
        usable = np.flatnonzero(
            (disparity > _MIN_DISPARITY_PX) & (np.ptp(around, axis=0) < 1.5 + 0.05 * disparity)
        )
        usable = usable[np.argsort([-corners[i].response for i in usable], kind="stable")]
        cells = (pixels[usable] / min(np.sqrt(grey.size / _CELLS), _MAX_CELL_PX)).astype(int) @ (
            1,
            1 << 16,
        )
        chosen = usable[np.unique(cells, return_index=True)[1]]
        points = view.camera.unproject(
            full[chosen].astype(np.float64),
            view.camera.focal_baseline / disparity[chosen].astype(np.float64),
        )
        return grey, pixels[chosen].astype(np.float32), points
