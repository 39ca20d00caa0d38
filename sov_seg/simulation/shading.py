"""Colours what the rays hit: filtered textures, sun, shadows, haze and a sky."""

import math

import numpy as np

from sov_seg.compute.kernels import in_parallel, inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.simulation.raycast import NOTHING, Hits
from sov_seg.simulation.scene import SHADOW_CELL_M, Light, Shape, Solids
from sov_seg.simulation.textures import LEVELS, SIZE, TILE_M, Surface, texture_atlas

_TEXELS_PER_M = SIZE / TILE_M
_HAZE_M = 500.0
_HORIZON = (235.0, 222.0, 210.0)
_ZENITH = (232.0, 165.0, 105.0)
_CLOUDS, _LAST_GROUND = int(Surface.CLOUDS), int(Standard.terrain)
_BOX, _CYLINDER = int(Shape.BOX), int(Shape.CYLINDER)


def shade(
    solids: Solids,
    light: Light,
    world_from_camera: Array,
    rays: Array,
    hits: Hits,
    pixel_rad: float,
) -> Array:
    """(H, W, 3) uint8 BGR."""
    image = np.empty((*rays.shape[:2], 3), np.uint8)
    in_parallel(
        _shade_rows, solids, light, world_from_camera, rays, hits, texture_atlas(), pixel_rad, image
    )
    return image


@inline
def _bilinear(
    atlas: Array, surface: int, level: int, u: float, v: float
) -> tuple[float, float, float]:
    size, scale = SIZE >> level, 1 / (1 << level)
    x, y = u * scale - 0.5, v * scale - 0.5
    column, row = math.floor(x), math.floor(y)
    fx, fy, start = x - column, y - row, 2 * (SIZE - size)
    x0, x1 = np.uintp(start + (column & (size - 1))), np.uintp(start + ((column + 1) & (size - 1)))
    y0, y1, s = np.uintp(row & (size - 1)), np.uintp((row + 1) & (size - 1)), np.uintp(surface)
    a, b, c, d = (1 - fx) * (1 - fy), fx * (1 - fy), (1 - fx) * fy, fx * fy
    return (
        a * atlas[s, y0, x0, 0]
        + b * atlas[s, y0, x1, 0]
        + c * atlas[s, y1, x0, 0]
        + d * atlas[s, y1, x1, 0],
        a * atlas[s, y0, x0, 1]
        + b * atlas[s, y0, x1, 1]
        + c * atlas[s, y1, x0, 1]
        + d * atlas[s, y1, x1, 1],
        a * atlas[s, y0, x0, 2]
        + b * atlas[s, y0, x1, 2]
        + c * atlas[s, y1, x0, 2]
        + d * atlas[s, y1, x1, 2],
    )


@inline
def _shadow(shadows: Array, row: float, column: float) -> float:
    y, x = int(row), int(column)
    if row < 0 or column < 0 or y >= shadows.shape[0] - 1 or x >= shadows.shape[1] - 1:
        return 0.0
    fy, fx = row - y, column - x
    upper = (1 - fx) * shadows[y, x] + fx * shadows[y, x + 1]
    return (
        (1 - fy) * upper + fy * ((1 - fx) * shadows[y + 1, x] + fx * shadows[y + 1, x + 1])
    ) / 255


@kernel
def _shade_rows(
    share: int,
    shares: int,
    solids: Solids,
    light: Light,
    pose: Array,
    rays: Array,
    hits: Hits,
    atlas: Array,
    pixel_rad: float,
    image: Array,
) -> None:
    shape, _, half, axes, surface, label, tint = solids
    solid, depth_m, origin, m = hits
    sun, sunshine, brightness, shadows, (shadow_x, shadow_y) = light
    for v in range(share, image.shape[0], shares):
        for u in range(image.shape[1]):
            x, y, i, t = rays[v, u, 0], rays[v, u, 1], solid[v, u], depth_m[v, u]
            wx = pose[0, 0] * x + pose[0, 1] * y + pose[0, 2]
            wy = pose[1, 0] * x + pose[1, 1] * y + pose[1, 2]
            wz = pose[2, 0] * x + pose[2, 1] * y + pose[2, 2]
            length = math.sqrt(x * x + y * y + 1)
            if i == NOTHING:
                rise = max(wz / length, 0.0)
                far = 70 / (length * (rise + 0.15))
                cloud = min(
                    _bilinear(atlas, _CLOUDS, 1, wx * far, wy * far)[0] / 255 + 1 - 1.6 * sunshine,
                    1.0,
                )
                blue = min(2.5 * rise, 1.0) * (1 - max(cloud, 0.0))
                for c in range(3):
                    image[v, u, c] = min(
                        brightness * (_HORIZON[c] + blue * (_ZENITH[c] - _HORIZON[c])), 255
                    )
                continue

            px = origin[i, 0] + t * (m[i, 0, 0] * x + m[i, 0, 1] * y + m[i, 0, 2])
            py = origin[i, 1] + t * (m[i, 1, 0] * x + m[i, 1, 1] * y + m[i, 1, 2])
            pz = origin[i, 2] + t * (m[i, 2, 0] * x + m[i, 2, 1] * y + m[i, 2, 2])
            nx, ny, nz = px / half[i, 0], py / half[i, 1], pz / half[i, 2]
            if shape[i] == _BOX:
                face = max(abs(px), abs(py), abs(pz))
                nx, ny, nz = px * (abs(px) == face), py * (abs(py) == face), pz * (abs(pz) == face)
            elif shape[i] == _CYLINDER:
                nx, ny, nz = (0.0, 0.0, pz) if abs(pz) > 1 - 1e-9 else (nx, ny, 0.0)
            scale = 1 / math.sqrt(nx * nx + ny * ny + nz * nz)
            nx, ny, nz = nx * scale, ny * scale, nz * scale
            # Metres from the solid's corner, on the face that the normal points to most.
            s, r = (px + 1) * half[i, 0], (pz + 1) * half[i, 2]
            if abs(nz) >= max(abs(nx), abs(ny)):
                s, r = (py + 1) * half[i, 1], s
            elif abs(nx) > abs(ny):
                s = (py + 1) * half[i, 1]
            ax = axes[i, 0, 0] * nx + axes[i, 0, 1] * ny + axes[i, 0, 2] * nz
            ay = axes[i, 1, 0] * nx + axes[i, 1, 1] * ny + axes[i, 1, 2] * nz
            az = axes[i, 2, 0] * nx + axes[i, 2, 1] * ny + axes[i, 2, 2] * nz

            facing = max(abs(ax * wx + ay * wy + az * wz) / length, 0.02)
            footprint = t * pixel_rad * _TEXELS_PER_M / math.sqrt(facing)
            mantissa, exponent = math.frexp(min(max(footprint, 1.0), 2.0 ** (LEVELS - 1) - 1))
            blend = 2 * mantissa - 1
            fine = _bilinear(atlas, surface[i], exponent - 1, s * _TEXELS_PER_M, r * _TEXELS_PER_M)
            coarse = _bilinear(atlas, surface[i], exponent, s * _TEXELS_PER_M, r * _TEXELS_PER_M)

            direct = max(ax * sun[0] + ay * sun[1] + az * sun[2], 0.0)
            if label[i] <= _LAST_GROUND:
                row, column = pose[0, 3] + t * wx - shadow_x, pose[1, 3] + t * wy - shadow_y
                direct *= 1 - _shadow(shadows, row / SHADOW_CELL_M, column / SHADOW_CELL_M)
            lit = (1 - 0.7 * sunshine) * (0.82 + 0.18 * az) + sunshine * direct
            haze = t / (t + _HAZE_M)
            for c in range(3):
                colour = (fine[c] + blend * (coarse[c] - fine[c])) * tint[i, c] * lit
                image[v, u, c] = min(brightness * (colour + haze * (_HORIZON[c] - colour)), 255)
