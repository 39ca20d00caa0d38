"""A frame that later ones are measured against: its corners with depth, and how to find them again."""

from functools import cached_property
from operator import attrgetter

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import rotation_matrix, transform, wearer_from_camera
from sov_seg.ground.step_fit import Matches
from sov_seg.ground.surfaces import Surfaces
from sov_seg.stereo.view import View, is_dark, shrink

_CELLS, _MAX_CELL_PX = 200, 20
_MIN_DISPARITY_PX = 1.0
# FAST's threshold in grey levels. The lower is for a dim or blurred picture with few corners.
_BOLD_LEVELS, _FAINT_LEVELS, _FEW_CORNERS = 8, 4, 400
# A corner is on the ground within this height, or within the noise of its disparity.
_GROUND_M, _GROUND_PX = 0.04, 0.3
# The road beyond a kerb is as still as the ground is.
_ROAD_BELOW_M = 0.3
# A corner is part of a thing that moves when it is this near one that did, as a share of its range.
_MOVER_REACH = 0.3
_THUMBNAIL_STEP = 4
# A disparity errs by up to a pixel, with the calibration's share, and a followed corner by a third.
_DISPARITY_PER_FLOW_ERROR = 3.0


class Keyframe:
    """`last_from_key` leads to the newest frame, which is `age_s` later.

    `measured_from_key` leads to the last one that was not coasted to.
    """

    def __init__(self, view: View) -> None:
        self.view = view
        self.grey, self._step = view.for_tracking
        self._camera = view.camera.shrunk(self._step)
        self.dark = is_dark(self.grey)
        self.last_from_key = self.measured_from_key = np.eye(4)
        self.age_s = 0.0
        self.pixels, self.points = np.zeros((0, 2), np.float32), np.zeros((0, 3))
        self.on_ground = self.moving = np.zeros(0, bool)

    @cached_property
    def surfaces(self) -> Surfaces:
        return Surfaces.of(self.view)

    def choose_corners(self, ground: Array | None, movers: Array) -> None:
        """`ground` is a plane as in `plane_fit`, and `movers` are (N, 3) points on things that move."""
        if self.dark:
            return
        self.pixels, self.points = self._corners()
        depths_m = self.points[:, 2]
        self.on_ground = np.zeros(len(depths_m), bool)
        if ground is not None:
            noise = _GROUND_PX * depths_m / self._camera.focal_baseline
            band = np.maximum(_GROUND_M * np.linalg.norm(ground), noise)
            below = self.points @ ground - 1  # in camera heights
            self.on_ground = (below > -band) & (below < _ROAD_BELOW_M * np.linalg.norm(ground))
        gaps_m = np.linalg.norm(self.points[:, None] - movers, axis=2).min(axis=1, initial=np.inf)
        self.moving = (gaps_m < _MOVER_REACH * depths_m) & ~self.on_ground

    def follow(self, now: "Keyframe", guess: Array) -> tuple[Matches, Array]:
        """The corners that are found in `now`, and their indices. `guess` is `now_from_key`."""
        camera = self._camera
        ahead = transform(guess, self.points)
        ahead[:, 2] = np.maximum(ahead[:, 2], 1e-3)
        expected = camera.project(ahead).astype(np.float32)
        inside = ((expected > 0) & (expected < (camera.width, camera.height))).all(axis=1)
        which = np.flatnonzero(inside & (not now.dark))
        found = expected[which]
        if len(which):
            found, status, _ = cv2.calcOpticalFlowPyrLK(
                self.grey,
                now.grey,
                self.pixels[which],
                found,
                winSize=(9, 9),
                maxLevel=3,
                flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
                criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.02),
            )
            which, found = which[status.ravel() == 1], found[status.ravel() == 1]
        rays = (found - np.array([camera.cx, camera.cy])) / (camera.fx, camera.fy)
        slack = _DISPARITY_PER_FLOW_ERROR / (self._step * camera.baseline_m)
        return Matches(self.points[which], rays, 1 / camera.fx, slack), which

    def turn_by_shift(self, now: "Keyframe", up: Array) -> Array:
        """A rough (3, 3) `now_from_key` for a turn that nothing foretold.

        On an upright cylinder around the camera, a turn of the head is a shift of the whole picture.
        """
        camera = self._camera.shrunk(_THUMBNAIL_STEP)
        axes = wearer_from_camera(up, 0)[:3, :3]
        half_rad = np.arctan(camera.width / 2 / camera.fx)
        bearings = np.linspace(half_rad, -half_rad, camera.width)
        pixel_rad = bearings[0] - bearings[1]
        elevations = np.arcsin(up[2]) - (np.arange(camera.height)[:, None] - camera.cy) * pixel_rad
        rays = np.dstack(
            np.broadcast_arrays(np.cos(bearings), np.sin(bearings), np.tan(elevations))
        )
        source = camera.project(rays.reshape(-1, 3) @ axes).reshape(*rays.shape[:2], 2)
        before, after = (
            cv2.remap(
                shrink(own.grey, _THUMBNAIL_STEP).astype(np.float32),
                *source.astype(np.float32).transpose(2, 0, 1),
                cv2.INTER_LINEAR,
                borderMode=cv2.BORDER_REPLICATE,
            )
            for own in (self, now)
        )
        window = np.sqrt(cv2.createHanningWindow(before.shape[::-1], cv2.CV_32F))
        (across, down), _ = cv2.phaseCorrelate(before - before.mean(), after - after.mean(), window)
        return rotation_matrix(pixel_rad * (-across * up - (down, 0, 0)))

    def _corners(self) -> tuple[Array, Array]:
        """The strongest corner of each grid cell that has depth and is not on a depth edge."""
        view, grey, step = self.view, self.grey, self._step
        corners = cv2.FastFeatureDetector_create(_BOLD_LEVELS).detect(grey)
        if len(corners) < _FEW_CORNERS:
            corners = cv2.FastFeatureDetector_create(_FAINT_LEVELS).detect(grey)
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
        spread = np.fmax.reduce(around) - np.fmin.reduce(around)
        usable = np.flatnonzero(
            (disparity > _MIN_DISPARITY_PX)
            & (spread < 1.5 + 0.05 * disparity)
            & (np.isnan(around).sum(axis=0) <= 1)
        )
        strengths = np.fromiter(map(attrgetter("response"), corners), np.float32, len(corners))
        usable = usable[np.argsort(-strengths[usable], kind="stable")]
        cell_px = min(np.sqrt(grey.size / _CELLS), _MAX_CELL_PX)
        cells = (pixels[usable] / cell_px).astype(int) @ (1, 1 << 16)
        chosen = usable[np.unique(cells, return_index=True)[1]]
        points = view.camera.unproject(
            full[chosen].astype(np.float64),
            view.camera.focal_baseline / disparity[chosen].astype(np.float64),
        )
        return pixels[chosen].astype(np.float32), points
