"""Makes one disparity, with its error, of what two eyes and a depth camera have measured."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Pinhole, Rig
from sov_seg.core.frames import DepthImage
from sov_seg.core.geometry import mounted
from sov_seg.stereo.coverage import beyond_picture, blocks_beyond_picture, blocks_of
from sov_seg.stereo.depth_camera import TOO_NEAR_M, DepthCamera
from sov_seg.stereo.parameters import StereoParameters
from sov_seg.stereo.uncertainty import depth_camera_error, matching_error
from sov_seg.stereo.view import ERROR_STEP

# Where the eyes see something this much nearer, theirs is the safe one. Elsewhere the depth
# camera is finer.
_NEARER = 1.25


class Sources:
    def __init__(self, parameters: StereoParameters) -> None:
        self._mounting = mounted(parameters.depth_rpy_deg, parameters.depth_place_m)
        self._scale = np.float32(parameters.depth_scale)
        self._sensor: DepthCamera | None = None

    def combine(
        self, rig: Rig, grey: Array, matched: Array | None, depth: DepthImage | None, mode: str
    ) -> tuple[Array, Array]:
        """The disparity and error_px of a View. `matched` is the two eyes' disparity."""
        camera = rig.pinhole
        unseen = blocks_beyond_picture(rig.left, camera)
        measured = self._measure(depth, camera, mode) if depth else None
        if matched is None:
            disparity = np.full(grey.shape, np.nan, np.float32) if measured is None else measured
            error_px = depth_camera_error(disparity)
            if depth:
                unseen = unseen | self._sensor_of(depth.camera, camera).blocks_beyond_field
        else:
            if unseen.any():
                matched[beyond_picture(rig.left, camera)] = np.nan
            disparity, error_px = matched, matching_error(grey, matched)
            if measured is not None:
                disparity, error_px = _fused(matched, error_px, measured)
        if unseen.any():
            error_px[unseen & ~blocks_of(np.isfinite(disparity))] = np.nan
        return disparity, error_px

    def _measure(self, depth: DepthImage, camera: Pinhole, mode: str) -> Array | None:
        """The depth camera's disparity. Beside two eyes outdoors, it adds only what is too near."""
        if mode == "stereo" and not (depth.depth_m == -np.inf).any():
            return None
        depth_m = depth.depth_m if self._scale == 1 else depth.depth_m * self._scale
        reach_m = 1.01 * TOO_NEAR_M if mode == "stereo" else np.inf
        return self._sensor_of(depth.camera, camera).register(depth_m, reach_m)

    def _sensor_of(self, depth_camera: Camera, camera: Pinhole) -> DepthCamera:
        if self._sensor is None or self._sensor.cameras != (depth_camera, camera):
            self._sensor = DepthCamera(depth_camera, camera, self._mounting)
        return self._sensor


def _fused(matched: Array, error_px: Array, measured: Array) -> tuple[Array, Array]:
    middle = ERROR_STEP // 2
    covered = np.isfinite(measured[middle::ERROR_STEP, middle::ERROR_STEP])
    covered = covered[: error_px.shape[0], : error_px.shape[1]]
    return (
        np.where(np.isnan(measured) | (matched > _NEARER * measured), matched, measured),
        np.where(covered, depth_camera_error(measured), error_px),
    )
