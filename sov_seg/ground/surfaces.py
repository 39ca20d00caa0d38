"""The motion that lays one frame's depth on another's, for where the picture is blurred or bare.

Point-to-plane ICP with projective association, in inverse depth, where the noise is even.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.ground.step_fit import Equations, add_row, moved
from sov_seg.stereo.view import View, shrink

_CELLS, _MIN_FILLED = 2500, 0.7
# In inverse depth, 1/m. Neighbouring cells err together, so one counts for less than its noise says.
FITTING_LIMIT, _CELL_ERROR = 0.012, 0.007
_MAX_BEND = 0.012
_MIN_CELLS = 150
# A bare corridor says nothing of the travel along it, though its noise seems to. Directions that
# are this much weaker than the strongest are left to the prior (Zhang, Kaess and Singh 2016).
_MIN_STRENGTH = 0.004


@dataclass(frozen=True)
class Surfaces:
    camera: Pinhole  # of the cells
    planes: Array  # (H, W, 3) as in `plane_fit`; NaN where the cell is not flat
    points: Array  # (N, 3) of the flat cells

    @staticmethod
    def of(view: View) -> "Surfaces":
        step = view.camera.step_for(_CELLS)
        camera = view.camera.shrunk(step)
        measured = np.isfinite(view.disparity)
        filled = shrink(measured.astype(np.float32), step)
        grid = shrink(np.where(measured, view.disparity, np.float32(0)), step)
        grid = grid / np.where(filled > _MIN_FILLED, filled, np.nan) / view.camera.focal_baseline
        across, down = (
            cv2.Sobel(grid, -1, *order, scale=focal / 8)
            for order, focal in (((1, 0), camera.fx), ((0, 1), camera.fy))
        )
        rays = camera.rays()
        planes = np.dstack([across, down, grid - across * rays[..., 0] - down * rays[..., 1]])
        bend = sum(np.abs(cv2.Sobel(grid, -1, *order, scale=1 / 4)) for order in ((2, 0), (0, 2)))
        flat = (bend < _MAX_BEND) & (grid > 0)
        flat[[0, -1]] = flat[:, [0, -1]] = False
        planes[~flat] = np.nan
        points = rays[flat] / grid[flat, None]
        return Surfaces(camera, planes.astype(np.float64), points.astype(np.float64))

    def equations(self, key: "Surfaces", motion: Array, limit: float) -> tuple[Equations, float]:
        """With the share of the overlap that is within `limit`: 0 if they hardly overlap."""
        sums, overlap, near = _sums(key.points, self.planes, self.camera.intrinsics, motion, limit)
        if near < _MIN_CELLS:
            return Equations(np.zeros((6, 6)), np.zeros(6)), 0.0
        # Radians are weighed against metres by how far they move the surfaces.
        lever_m = np.sqrt(np.trace(sums[:3, :3]) / np.trace(sums[3:, 3:6]))
        scale = np.repeat([lever_m, 1], 3)
        strengths, directions = np.linalg.eigh(sums[:, :6] / np.outer(scale, scale))
        firm = directions[:, strengths > _MIN_STRENGTH * strengths[-1]]
        keep = scale[:, None] * (firm @ firm.T) / scale
        sums = keep @ sums / _CELL_ERROR**2
        return Equations(sums[:, :6], sums[:, 6]), near / overlap


@kernel
def _sums(
    points: Array, planes: Array, intrinsics: tuple[float, ...], motion: Array, limit: float
) -> tuple[Array, int, int]:
    fx, fy, cx, cy = intrinsics
    sums, overlap, near = np.zeros((6, 7)), 0, 0
    for i in range(len(points)):
        x, y, z = point = moved(motion, points[i])
        u, v = fx * x / z + cx + 0.5, fy * y / z + cy + 0.5
        if not (z > 0 and 0 <= u < planes.shape[1] and 0 <= v < planes.shape[0]):
            continue
        plane = planes[int(v), int(u)]
        error = (1 - plane[0] * x - plane[1] * y - plane[2] * z) / z
        overlap += not np.isnan(error)
        if abs(error) < limit:
            near += 1
            weight = (1 - (error / limit) ** 2) ** 2  # Tukey's
            add_row(sums, point, (plane[0] / z, plane[1] / z, plane[2] / z), error, weight)
    return sums, overlap, near
