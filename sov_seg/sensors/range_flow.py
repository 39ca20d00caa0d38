"""The camera's motion as two pictures show it, and how well a motion explains two depth images.

A motion is a twist: three speeds and three rates of turn, in optical axes. Both the optical flow
(Longuet-Higgins and Prazdny 1980) and the change of inverse depth (Horn and Harris 1991) are
linear in it. The images are thumbnails, and the two cameras are taken as one.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole

_PICTURE_WIDTH_PX, _DEPTH_WIDTH_PX = 160, 48
_MIN_SIDE_PX = 8
_CORNERS, _MIN_CORNERS, _MIN_DEPTH_PIXELS = 80, 15, 60
_FLOW_NOISE_PX = 0.3
_NEAREST_M = 0.2
# Inverse depth that bends or changes by more than this share lies on an edge, and is not linear.
_SMOOTH_SHARE, _STEADY_SHARE = 0.1, 0.25


@dataclass(frozen=True)
class Thumbnail:
    stamp_ns: int
    camera: Pinhole
    pixels: Array  # grey, or inverse depth

    @staticmethod
    def can_shrink(image: Array, camera: Pinhole) -> bool:
        """Whether the image fits its camera, and leaves enough pixels for a gradient."""
        small = camera.shrunk(max(camera.width // _DEPTH_WIDTH_PX, 1))
        fits = image.shape[:2] == (camera.height, camera.width)
        return fits and min(small.width, small.height) >= _MIN_SIDE_PX

    @staticmethod
    def of_picture(stamp_ns: int, grey: Array, camera: Pinhole) -> "Thumbnail":
        step = max(camera.width // _PICTURE_WIDTH_PX, 1)
        small = camera.shrunk(step)
        whole = grey[: small.height * step, : small.width * step]
        size = small.width, small.height
        return Thumbnail(stamp_ns, small, cv2.resize(whole, size, interpolation=cv2.INTER_AREA))

    @staticmethod
    def of_depth(stamp_ns: int, depth_m: Array, camera: Pinhole) -> "Thumbnail":
        step = max(camera.width // _DEPTH_WIDTH_PX, 1)
        small = camera.shrunk(step)
        sampled = depth_m[step // 2 :: step, step // 2 :: step][: small.height, : small.width]
        return Thumbnail(stamp_ns, small, 1 / np.where(sampled > _NEAREST_M, sampled, np.nan))


class DepthChange(NamedTuple):
    """The normal equations of a twist, given how inverse depth changed each second."""

    normal: Array  # (6, 6)
    moment: Array  # (6,)
    energy: float


def twist_between(before: Thumbnail, after: Thumbnail, depth: Thumbnail) -> Array | None:
    """Any recent `depth` serves, since it only has to tell the near from the far."""
    corners = cv2.goodFeaturesToTrack(before.pixels, _CORNERS, 0.01, 8)
    if corners is None:
        return None
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before.pixels, after.pixels, corners, None, winSize=(11, 11)
    )
    start, end = corners.reshape(-1, 2), moved.reshape(-1, 2)
    rays = before.camera.unproject((start + end) / 2, np.ones(len(start)))
    column, row = np.rint(depth.camera.project(rays)).astype(int).T
    height, width = depth.pixels.shape
    nearness = depth.pixels[row.clip(0, height - 1), column.clip(0, width - 1)]
    usable = (found.ravel() == 1) & np.isfinite(nearness)
    if usable.sum() < _MIN_CORNERS:
        return None
    model = np.vstack(_flow_model(rays[usable, 0], rays[usable, 1], nearness[usable]))
    flow = ((end - start)[usable] / (before.camera.fx, before.camera.fy)).T.ravel()
    weights = np.ones(len(flow))
    for _ in range(3):
        twist = np.linalg.lstsq(model * weights[:, None], flow * weights, rcond=None)[0]
        weights = 1 / np.hypot(1, (model @ twist - flow) * before.camera.fx / _FLOW_NOISE_PX)
    return twist / ((after.stamp_ns - before.stamp_ns) / 1e9)


def change_between(before: Thumbnail, after: Thumbnail) -> DepthChange | None:
    camera = before.camera
    nearness, change = (before.pixels + after.pixels) / 2, after.pixels - before.pixels
    down, across = np.gradient(nearness)
    bend = abs(cv2.Laplacian(nearness, cv2.CV_32F))
    usable = (bend < _SMOOTH_SHARE * nearness) & (abs(change) < _STEADY_SHARE * nearness)
    usable &= np.isfinite(down + across)
    if usable.sum() < _MIN_DEPTH_PIXELS:
        return None
    x, y, _ = camera.rays()[usable].T
    w, zero = nearness[usable], np.zeros(len(x))
    flow_x, flow_y = _flow_model(x, y, w)
    model = np.column_stack([zero, zero, w * w, w * y, -w * x, zero])
    model -= flow_x * (across[usable] * camera.fx)[:, None]
    model -= flow_y * (down[usable] * camera.fy)[:, None]
    rate = change[usable] / ((after.stamp_ns - before.stamp_ns) / 1e9)
    return DepthChange(model.T @ model, model.T @ rate, float(rate @ rate))


def _flow_model(x: Array, y: Array, w: Array) -> tuple[Array, Array]:
    """Two (N, 6): the flow across and down for each part of a twist, at inverse depth `w`."""
    zero = np.zeros(len(x))
    return (
        np.column_stack([-w, zero, x * w, x * y, -1 - x * x, y]),
        np.column_stack([zero, -w, y * w, 1 + y * y, -x * y, -x]),
    )
