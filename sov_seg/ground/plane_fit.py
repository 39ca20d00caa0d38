"""Fits planes in disparity space, where stereo noise is the same at every range.

A plane is a vector m with 1 / depth = m · (x, y, 1). So m = −up / height.
"""

import math
from dataclasses import dataclass

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.stereo.view import View

_SAMPLES = 5000
_HYPOTHESES = 96
_MAX_RANGE_M = 25.0
# A sample is on the plane within this height, or within the noise of its disparity.
_BAND_M, _BAND_PX = 0.025, 0.2
_MIN_SHARE = 0.015
_MIN_THICKNESS_RAD = 0.012


def up_and_height(plane: Array) -> tuple[Array, float]:
    height_m = 1 / math.hypot(*plane)
    return -plane * height_m, height_m


@dataclass(frozen=True)
class Samples:
    """Pixels that slope roughly as a floor would. Walls are left out, however much they fill."""

    rays: Array  # (N, 3)
    inverse_depth: Array
    band: Array  # in inverse depth
    distance_m: Array

    @staticmethod
    def of(view: View, up: Array, height_m: float) -> "Samples":
        camera = view.camera
        step = max(round(np.sqrt(view.disparity.size / _SAMPLES)), 1)
        grid = view.disparity[step // 2 :: step, step // 2 :: step] / camera.focal_baseline
        slope = (grid[2:] - grid[:-2]) * camera.fy / (2 * step)
        rays, grid = camera.rays()[step // 2 :: step, step // 2 :: step][1:-1], grid[1:-1]
        keep = (np.abs(slope * height_m + up[1]) < 0.65) & (grid > 1 / _MAX_RANGE_M)
        rays, inverse_depth = rays[keep].astype(np.float64), grid[keep].astype(np.float64)
        band = np.maximum(inverse_depth * _BAND_M / height_m, _BAND_PX / camera.focal_baseline)
        return Samples(rays, inverse_depth, band, np.linalg.norm(rays, axis=1) / inverse_depth)

    def share_on(self, plane: Array) -> float:
        """Of the whole image."""
        return (
            _moments(self.rays, self.inverse_depth, self.band, self.distance_m, plane)[1] / _SAMPLES
        )

    def refine(self, plane: Array) -> Array | None:
        """Least squares on the samples near `plane`, or None if they do not pin it down."""
        for _ in range(3):
            moments, count = _moments(
                self.rays, self.inverse_depth, self.band, self.distance_m, plane
            )
            if count < _MIN_SHARE * _SAMPLES:
                return None
            spread = (
                moments[:2, :2] / moments[2, 2]
                - np.outer(moments[:2, 2], moments[:2, 2]) / moments[2, 2] ** 2
            )
            if np.linalg.eigvalsh(spread)[0] < _MIN_THICKNESS_RAD**2:
                return None
            plane = np.linalg.solve(moments[:, :3], moments[:, 3])
        return plane

    def search(
        self, up: Array, max_tilt_deg: float, height_m: float, tolerance_m: float, spread_m: float
    ) -> Array | None:
        """The plane that owns the nearest samples ahead, at about the right height and tilt."""
        if len(self.rays) < _MIN_SHARE * _SAMPLES:
            return None
        nearness = np.minimum(np.percentile(self.distance_m, 2) / self.distance_m, 1) ** 6
        weights = nearness * np.exp(-2 * self.rays[:, 0] ** 2)
        chances = np.sqrt(weights) / np.sqrt(weights).sum()
        picks = np.random.default_rng(0).choice(len(weights), (_HYPOTHESES, 3), p=chances)
        picks = picks[np.abs(np.linalg.det(self.rays[picks])) > 1e-4]
        planes = np.linalg.solve(self.rays[picks], self.inverse_depth[picks, None])[..., 0]

        def plausibility(planes: Array) -> Array:
            heights = 1 / np.linalg.norm(planes, axis=1)
            upright = -(planes @ up) * heights > np.cos(np.radians(max_tilt_deg))
            error_m = np.abs(heights - height_m)
            return (
                upright
                * (error_m < tolerance_m)
                * (np.exp(-0.5 * (error_m / spread_m) ** 2) + 1e-3)
            )

        planes = planes[plausibility(planes) > 0]
        scores = _support(self.rays, self.inverse_depth, self.band, weights, planes) * plausibility(
            planes
        )
        for best in np.argsort(-scores)[:3]:
            plane = self.refine(planes[best])
            if plane is not None and plausibility(plane[None])[0]:
                return plane
        return None


@kernel
def _moments(
    rays: Array, inverse_depth: Array, band: Array, distance_m: Array, plane: Array
) -> tuple[Array, int]:
    moments, count = np.zeros((3, 4)), 0
    for i in range(len(rays)):
        error = (inverse_depth[i] - plane[0] * rays[i, 0] - plane[1] * rays[i, 1] - plane[2]) / (
            1.5 * band[i]
        )
        if abs(error) < 1:
            count += 1
            # Tukey's weight, and more for what is near: the wearer stands at the near end.
            weight = ((1 - error * error) / distance_m[i]) ** 2
            for row in range(3):
                for column in range(3):
                    moments[row, column] += weight * rays[i, row] * rays[i, column]
                moments[row, 3] += weight * rays[i, row] * inverse_depth[i]
    return moments, count


@kernel
def _support(
    rays: Array, inverse_depth: Array, band: Array, weights: Array, planes: Array
) -> Array:
    support = np.zeros(len(planes))
    for k in range(len(planes)):
        total = 0.0
        for i in range(len(rays)):
            error = (
                inverse_depth[i]
                - planes[k, 0] * rays[i, 0]
                - planes[k, 1] * rays[i, 1]
                - planes[k, 2]
            )
            total += weights[i] * max(1 - abs(error) / band[i], 0.0)
        support[k] = total
    return support
