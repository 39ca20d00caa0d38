"""A picture of a scene. A real pixel averages over its area, so sharp outlines get extra rays."""

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.core.frames import to_grey
from sov_seg.simulation.raycast import TILE_PX, Hits, cast
from sov_seg.simulation.scene import Light, Solids
from sov_seg.simulation.shading import shade

# With the pixel's own ray, five samples that no edge meets two at a time.
_OFFSETS_PX = np.array([(-0.2, -0.4), (0.4, -0.2), (0.2, 0.4), (-0.4, 0.2)])
_EXTRA = len(_OFFSETS_PX)
_TILES_ACROSS = 8
_SHARP_LEVELS = 25
_MIRROR = np.diag([1.0, 1, -1, 1])
_WET_WITHIN_M = 0.005


def render(
    solids: Solids, light: Light, world_from_camera: Array, rays: Array, wetness: float = 0
) -> tuple[Array, Hits]:
    """(H, W, 3) uint8 BGR, and what each pixel's centre sees."""
    pixel_rad = float(rays[0, -1, 0] - rays[0, 0, 0]) / rays.shape[1]

    def trace(rays: Array) -> tuple[Array, Hits]:
        hits = cast(solids, world_from_camera, rays)
        return shade(solids, light, world_from_camera, rays, hits, pixel_rad), hits

    image, hits = trace(rays)
    sharp = _sharp_outlines(hits.solid, to_grey(image))
    if len(sharp):
        _average(image, sharp, trace(_extra_rays(rays, sharp, pixel_rad))[0])
    if wetness:
        shares = wetness * _reflectance(world_from_camera, rays, hits)
        top = int(shares.any(axis=1).argmax())
        standing = Solids(*(values[solids.label > Standard.terrain] for values in solids))
        mirrored, _ = render(standing, light, _MIRROR @ world_from_camera, rays[top:])
        shares = np.minimum(shares[top:], 1, dtype=np.float32)
        image[top:] = cv2.blendLinear(mirrored, image[top:], shares, 1 - shares)
    return image, hits


@kernel
def _sharp_outlines(solid: Array, grey: Array) -> Array:
    """(N, 2) rows and columns, in an order that keeps neighbours together."""
    height, width = solid.shape
    found, count = np.empty((solid.size, 2), np.int16), 0
    for top in range(0, height, TILE_PX):
        for u in range(width):
            left, right = np.uintp(max(u - 1, 0)), np.uintp(min(u + 1, width - 1))
            for row in range(top, min(top + TILE_PX, height)):
                v, up = np.uintp(row), np.uintp(max(row - 1, 0))
                down = np.uintp(row + 1 if row + 1 < height else row)
                own = solid[v, u]
                if solid[up, u] == solid[down, u] == solid[v, left] == solid[v, right] == own:
                    continue
                levels = grey[v, u], grey[up, u], grey[down, u], grey[v, left], grey[v, right]
                if max(levels) - min(levels) > _SHARP_LEVELS:
                    found[count, 0], found[count, 1] = v, u
                    count += 1
    return found[:count]


@inline
def _slot(index: int) -> tuple[int, int]:
    """Where a pixel's extra rays start in their image, which is filled a tile at a time."""
    tile, within = divmod(index * _EXTRA, TILE_PX**2)
    band, across = divmod(tile, _TILES_ACROSS)
    return band * TILE_PX + within // TILE_PX, across * TILE_PX + within % TILE_PX


@kernel
def _extra_rays(rays: Array, sharp: Array, pixel_rad: float) -> Array:
    bands = _slot(len(sharp) - 1)[0] // TILE_PX + 1
    extra = np.empty((bands * TILE_PX, _TILES_ACROSS * TILE_PX, 2))
    for index in range(extra.size // 2 // _EXTRA):
        pixel = min(index, len(sharp) - 1)
        (row, column), v, u = _slot(index), sharp[pixel, 0], sharp[pixel, 1]
        for k in range(_EXTRA):
            for axis in range(2):
                extra[row, column + k, axis] = rays[v, u, axis] + pixel_rad * _OFFSETS_PX[k, axis]
    return extra


@kernel
def _average(image: Array, sharp: Array, extra: Array) -> None:
    for index in range(len(sharp)):
        (row, column), v, u = _slot(index), sharp[index, 0], sharp[index, 1]
        for channel in range(3):
            total = np.int64(image[v, u, channel])
            for k in range(_EXTRA):
                total += extra[row, column + k, channel]
            image[v, u, channel] = np.rint(total / (_EXTRA + 1))


def _reflectance(world_from_camera: Array, rays: Array, hits: Hits) -> Array:
    """Zero off the ground at z = 0. On it, 1 at a slope of 20° and more towards the horizon."""
    up_x, up_y, up_z, height_m = world_from_camera[2]
    fall = -(rays[..., 0] * up_x + rays[..., 1] * up_y + up_z)
    on_ground = np.abs(height_m - fall * hits.depth_m) < _WET_WITHIN_M
    return on_ground * (1.7 / (1 + 2 * np.abs(fall)))
