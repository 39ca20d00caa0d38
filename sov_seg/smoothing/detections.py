"""Runs whichever detectors have their cameras."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.frames import Context, to_grey
from sov_seg.fusion.fused import Fused
from sov_seg.smoothing.detectors import detect_road, detect_sky, detect_vegetation
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.smoothing.registration import match_features, read_control_points

_RETRY_NS = 1_000_000_000


class Detection(NamedTuple):
    found: Array  # (h, w) bool
    seen: Array  # (h, w) bool: within this camera's view


class Detectors:
    """`unregistered` names the cameras that send images which cannot be placed yet."""

    def __init__(self, parameters: SmoothingParameters) -> None:
        self._parameters = parameters
        path = parameters.control_points
        self._given = read_control_points(Path(path).expanduser()) if path else {}
        self._matched: dict[tuple[str, bool], Array] = {}
        self._tried_ns: dict[str, int] = {}
        self.unregistered: list[str] = []

    def detect(self, fused: Fused, context: Context) -> dict[str, Detection]:
        bands, detections = context.bands, {}
        self.unregistered = []
        if fused.skipped:
            return {}
        if self._parameters.sky_detector and not fused.dark:
            detections["sky"] = Detection(
                detect_sky(fused.image), np.ones(fused.depth_m.shape, bool)
            )
        if (
            "nir" in bands
            and not fused.dark
            and (warped := self._register("nir", [bands["nir"].pixels], fused))
        ):
            seen, nir = warped
            detections["vegetation"] = Detection(
                detect_vegetation(fused.image, nir, self._parameters.ndvi_threshold), seen > 0
            )
        if {"i0", "i90"} <= bands.keys() and (
            warped := self._register(
                "polarisation", [bands["i0"].pixels, bands["i90"].pixels], fused
            )
        ):
            seen, i0, i90 = warped
            detections["road"] = Detection(detect_road(i0, i90), seen > 0)
        if len(detections) == 3:
            masks, views = zip(*detections.values(), strict=True)
            detections["other"] = Detection(~np.any(masks, axis=0), np.all(views, axis=0))
        return detections

    def _register(self, camera: str, images: list[Array], fused: Fused) -> list[Array]:
        """Where the camera sees, then its images, all in the working image's pixels."""
        if camera in self._given:
            homography = (
                fused.camera.matrix @ np.linalg.inv(fused.full_camera.matrix) @ self._given[camera]
            )
        else:
            # The cameras are bolted together, so one good match serves from then on.
            key = camera, fused.camera.half_turned
            due = abs(fused.stamp_ns - self._tried_ns.get(camera, -_RETRY_NS)) >= _RETRY_NS
            if key not in self._matched and due:
                self._tried_ns[camera] = fused.stamp_ns
                if (found := match_features(images[0], to_grey(fused.image))) is not None:
                    self._matched[key] = found
            if key not in self._matched:
                self.unregistered.append(camera)
                return []
            homography = self._matched[key]
        size = fused.camera.width, fused.camera.height
        return [
            cv2.warpPerspective(image, homography, size)
            for image in (np.ones_like(images[0]), *images)
        ]
