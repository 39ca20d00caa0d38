"""Colours what the rays hit: filtered textures, sun, shadows, haze and a sky.

Neighbouring pixels on one solid are shaded as a run, in short loops that compile to SIMD.
"""

import math
from typing import Any

import cv2
import numpy as np

from sov_seg.compute.kernels import THREADS, in_parallel, inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.simulation.raycast import NOTHING, Hits
from sov_seg.simulation.scene import SHADOW_CELL_M, Light, Shape, Solids, Triple
from sov_seg.simulation.textures import LEVELS, SIZE, TILE_M, Surface, texture_atlas
from sov_seg.simulation.vectors import Rows, matrix_of, row_of, times

_TEXELS_PER_M = SIZE / TILE_M
_HAZE_M = 500.0
_HORIZON = (235.0, 222.0, 210.0)
_ZENITH = (232.0, 165.0, 105.0)
_CLOUDS, _LAST_GROUND = int(Surface.CLOUDS), int(Standard.terrain)
_BOX, _CYLINDER = int(Shape.BOX), int(Shape.CYLINDER)

_LANES = 4
_LONGEST = 136  # not a power of two, which would put all columns in the same sets of the cache
_NUMBERS = (
    *("x", "y", "depth_m"),  # of the ray
    *("s", "r", "footprint"),  # where on the texture, and how much of it a pixel covers, in texels
    *("upward", "direct"),  # the normal's z, or in the sky the ray's; the share of direct sun
    *("scale", "blend"),  # of the finer mip-map level; the weight of the coarser
    *("fx", "fy"),  # the place between four texels
    *("blue", "green", "red"),
)
# One record holds a run's values, so the compiler knows that the columns do not overlap.
_RUN = np.dtype(
    [(name, np.float64, _LONGEST) for name in _NUMBERS]
    + [(name, np.int32, _LONGEST) for name in ("a", "b", "c", "d")]  # those four texels
)


def shade(
    solids: Solids,
    light: Light,
    world_from_camera: Array,
    rays: Array,
    hits: Hits,
    pixel_rad: float,
) -> Array:
    """(H, W, 3) uint8 BGR."""
    packed = np.empty(rays.shape[:2], np.int32)
    atlas, runs = texture_atlas().reshape(-1), np.empty(THREADS, _RUN)
    in_parallel(
        _shade_rows, solids, light, world_from_camera, rays, hits, atlas, pixel_rad, runs, packed
    )
    return cv2.cvtColor(packed.view(np.uint8).reshape(*packed.shape, 4), cv2.COLOR_BGRA2BGR)


@kernel
def _place_in_sky(run: Any, count: int, turn: Rows) -> None:
    for j in range(count):
        x, y = run.x[j], run.y[j]
        wx, wy, wz = times(turn, x, y, 1.0)
        length = math.sqrt(x * x + y * y + 1)
        run.upward[j] = max(wz / length, 0.0)
        far = 70 / (length * (run.upward[j] + 0.15))
        run.s[j], run.r[j], run.footprint[j] = wx * far, wy * far, 2.0


@kernel
def _place_on_solid(
    run: Any,
    count: int,
    shape: int,
    half: Triple,
    axes: Rows,
    origin: Triple,
    to_unit: Rows,
    turn: Rows,
    sun: Triple,
    pixel_rad: float,
) -> None:
    for j in range(count):
        x, y, t = run.x[j], run.y[j], run.depth_m[j]
        dx, dy, dz = times(to_unit, x, y, 1.0)
        px, py, pz = origin[0] + t * dx, origin[1] + t * dy, origin[2] + t * dz
        if shape == _BOX:
            face = max(abs(px), abs(py), abs(pz))
            nx = px if abs(px) == face else 0.0
            ny = py if abs(py) == face else 0.0
            nz = pz if abs(pz) == face else 0.0
        else:
            nx, ny, nz = px / half[0], py / half[1], pz / half[2]
            if shape == _CYLINDER:
                nx, ny, nz = (0.0, 0.0, pz) if abs(pz) > 1 - 1e-9 else (nx, ny, 0.0)
        scale = 1 / math.sqrt(nx * nx + ny * ny + nz * nz)
        nx, ny, nz = nx * scale, ny * scale, nz * scale
        # Metres from the solid's corner, on the face that the normal points to most.
        along, across, up = (px + 1) * half[0], (py + 1) * half[1], (pz + 1) * half[2]
        on_top = abs(nz) >= max(abs(nx), abs(ny))
        run.s[j] = _TEXELS_PER_M * (across if on_top | (abs(nx) > abs(ny)) else along)
        run.r[j] = _TEXELS_PER_M * (along if on_top else up)

        ax, ay, az = times(axes, nx, ny, nz)
        wx, wy, wz = times(turn, x, y, 1.0)
        facing = max(abs(ax * wx + ay * wy + az * wz) / math.sqrt(x * x + y * y + 1), 0.02)
        run.footprint[j] = t * pixel_rad * _TEXELS_PER_M / math.sqrt(facing)
        run.upward[j] = az
        run.direct[j] = max(ax * sun[0] + ay * sun[1] + az * sun[2], 0.0)


@inline
def _mix(run: Any, j: int, shift: int) -> float:
    """One byte of the four texels, interpolated."""
    a, b = np.int32(run.a[j] >> shift & 255), np.int32(run.b[j] >> shift & 255)
    c, d = np.int32(run.c[j] >> shift & 255), np.int32(run.d[j] >> shift & 255)
    fx, fy = run.fx[j], run.fy[j]
    return (1 - fx) * (1 - fy) * a + fx * (1 - fy) * b + (1 - fx) * fy * c + fx * fy * d


@inline
def _fetch(run: Any, count: int, values: Array) -> None:
    """Replace the indices of each pixel's four texels by their values."""
    for j in range(count):
        run.a[j], run.b[j] = values[np.uint32(run.a[j])], values[np.uint32(run.b[j])]
        run.c[j], run.d[j] = values[np.uint32(run.c[j])], values[np.uint32(run.d[j])]


@kernel
def _sample_texture(run: Any, count: int, atlas: Array, surface: int | np.int64) -> None:
    """Between the two mip-map levels whose texels are nearest to the footprint in size."""
    blended = 0
    for j in range(count):
        footprint, scale = min(max(run.footprint[j], 1.0), 2.0 ** (LEVELS - 1) - 1), 1.0
        scale = scale / 16 if footprint * scale >= 16 else scale
        scale = scale / 4 if footprint * scale >= 4 else scale
        scale = scale / 2 if footprint * scale >= 2 else scale
        run.scale[j], run.blend[j] = scale, footprint * scale - 1
        run.blue[j] = run.green[j] = run.red[j] = 0.0
        blended += footprint * scale > 1
    for coarser in range(2 if blended else 1):
        shrink = 0.5 if coarser else 1.0
        for j in range(count):
            scale = run.scale[j] * shrink
            x, y = run.s[j] * scale - 0.5, run.r[j] * scale - 0.5
            run.fx[j], run.fy[j] = x - np.floor(x), y - np.floor(y)
            column, row, size = np.int32(np.floor(x)), np.int32(np.floor(y)), np.int32(SIZE * scale)
            start = surface * 2 * SIZE * SIZE + 2 * (SIZE - size)
            left, right = start + (column & (size - 1)), start + ((column + 1) & (size - 1))
            upper, lower = 2 * SIZE * (row & (size - 1)), 2 * SIZE * ((row + 1) & (size - 1))
            run.a[j], run.b[j] = upper + left, upper + right
            run.c[j], run.d[j] = lower + left, lower + right
        _fetch(run, count, atlas)
        for j in range(count):
            weight = run.blend[j] if coarser else 1.0
            run.blue[j] += weight * (_mix(run, j, 0) - run.blue[j])
            run.green[j] += weight * (_mix(run, j, 8) - run.green[j])
            run.red[j] += weight * (_mix(run, j, 16) - run.red[j])


@kernel
def _cast_shadows(
    run: Any, count: int, turn: Rows, camera_m: tuple[float, float], shadows: Array, columns: int
) -> None:
    """`shadows` is flat, and `camera_m` is measured from its corner."""
    rows = len(shadows) // columns
    for j in range(count):
        wx, wy, _ = times(turn, run.x[j], run.y[j], 1.0)
        y = (camera_m[0] + run.depth_m[j] * wx) / SHADOW_CELL_M
        x = (camera_m[1] + run.depth_m[j] * wy) / SHADOW_CELL_M
        inside = (y >= 0) & (x >= 0) & (y < rows - 1) & (x < columns - 1)
        run.fx[j], run.fy[j], run.blend[j] = x - np.floor(x), y - np.floor(y), 1.0 if inside else 0
        first = np.int32(np.floor(y) * columns + np.floor(x) if inside else 0.0)
        run.a[j], run.b[j] = first, first + 1
        run.c[j], run.d[j] = first + columns, first + columns + 1
    _fetch(run, count, shadows)
    for j in range(count):
        run.direct[j] *= 1 - run.blend[j] * _mix(run, j, 0) / 255


@kernel
def _light_sky(run: Any, count: int, sunshine: float) -> None:
    for j in range(count):
        cloud = min(run.blue[j] / 255 + 1 - 1.6 * sunshine, 1.0)
        clear = min(2.5 * run.upward[j], 1.0) * (1 - max(cloud, 0.0))
        run.blue[j] = _HORIZON[0] + clear * (_ZENITH[0] - _HORIZON[0])
        run.green[j] = _HORIZON[1] + clear * (_ZENITH[1] - _HORIZON[1])
        run.red[j] = _HORIZON[2] + clear * (_ZENITH[2] - _HORIZON[2])


@kernel
def _light_solid(run: Any, count: int, sunshine: float, tint: Triple) -> None:
    for j in range(count):
        lit = (1 - 0.7 * sunshine) * (0.82 + 0.18 * run.upward[j]) + sunshine * run.direct[j]
        haze = run.depth_m[j] / (run.depth_m[j] + _HAZE_M)
        blue, green, red = run.blue[j] * tint[0], run.green[j] * tint[1], run.red[j] * tint[2]
        run.blue[j] = blue * lit + haze * (_HORIZON[0] - blue * lit)
        run.green[j] = green * lit + haze * (_HORIZON[1] - green * lit)
        run.red[j] = red * lit + haze * (_HORIZON[2] - red * lit)


@inline
def _level(brightness: float) -> Any:
    return np.int32(min(brightness, 255.0))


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
    runs: Array,
    packed: Array,
) -> None:
    shape, _, half, axes, surface, label, tint = solids
    solid, depth_m, origin, to_unit = hits
    (sun_x, sun_y, sun_z), sunshine, brightness, shadows, (shadow_x, shadow_y) = light
    turn = row_of(pose, 0), row_of(pose, 1), row_of(pose, 2)
    sun, flat_shadows = (sun_x, sun_y, sun_z), shadows.reshape(-1)
    camera_m = pose[0, 3] - shadow_x, pose[1, 3] - shadow_y
    run, (height, width) = runs[share], solid.shape
    for v in range(share, height, shares):
        start = 0
        while start < width:
            i, length, most = solid[v, start], 1, min(_LONGEST, width - start)
            while length < most and solid[v, np.uintp(start + length)] == i:
                length += 1
            # Padded with its last pixel to whole vectors, which is quicker than ending one by one.
            count = -(-length // _LANES) * _LANES
            for j in range(count):
                u = np.uintp(start + min(j, length - 1))
                run.x[j], run.y[j], run.depth_m[j] = rays[v, u, 0], rays[v, u, 1], depth_m[v, u]
            if i == NOTHING:
                _place_in_sky(run, count, turn)
                _sample_texture(run, count, atlas, np.int64(_CLOUDS))
                _light_sky(run, count, sunshine)
            else:
                form = shape[i], row_of(half, i), matrix_of(axes, i)
                ray = row_of(origin, i), matrix_of(to_unit, i)
                _place_on_solid(run, count, *form, *ray, turn, sun, pixel_rad)
                _sample_texture(run, count, atlas, surface[i])
                if label[i] <= _LAST_GROUND:
                    _cast_shadows(run, count, turn, camera_m, flat_shadows, shadows.shape[1])
                _light_solid(run, count, sunshine, row_of(tint, i))
            for j in range(length):
                blue, green = _level(brightness * run.blue[j]), _level(brightness * run.green[j])
                red = _level(brightness * run.red[j])
                packed[v, np.uintp(start + j)] = blue | green << 8 | red << 16
            start += length
