"""Finds what each ray of a camera hits."""

from typing import Any, NamedTuple

import numpy as np

from sov_seg.compute.kernels import in_parallel, inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.simulation.scene import Solids, Triple
from sov_seg.simulation.vectors import Rows, matrix_of, row_of, times

NOTHING = -1
TILE_PX = 16
_BOX, _CYLINDER = 0, 1
_TILES_IN_BLOCK = 6
_RAYS = TILE_PX**2
# One record holds a tile's rays, so the compiler knows that the columns do not overlap and uses SIMD.
_TILE = np.dtype([(name, np.float64, _RAYS) for name in ("x", "y", "depth_m", "solid")])
# Keeps rounding from culling a solid that a ray grazes.
_SLACK = 1 + 1e-9

Bounds = tuple[float, float, float, float]
"""The least and the greatest x, then y, of some rays."""


class Hits(NamedTuple):
    solid: Array  # (H, W) int32, or NOTHING
    depth_m: Array  # (H, W) along the optical axis, inf for nothing
    # A ray (x, y, 1) at depth t is at origin + t × (to_unit @ ray), where the solid spans −1 to 1.
    origin: Array  # (N, 3)
    to_unit: Array  # (N, 3, 3)


def cast(solids: Solids, world_from_camera: Array, rays: Array) -> Hits:
    """`rays` is (H, W, 2): each pixel's x and y at a depth of 1 m."""
    rotation, position = world_from_camera[:3, :3], world_from_camera[:3, 3]
    centre, axes = (solids.centre - position) @ rotation, rotation.T @ solids.axes
    to_unit = np.ascontiguousarray(axes.transpose(0, 2, 1) / solids.half_size[..., None])
    origin = -(to_unit @ centre[..., None])[..., 0]
    spans = axes * solids.half_size[:, None]
    nearest = centre[:, 2] - np.abs(spans[:, 2]).sum(axis=1)
    hits = Hits(np.empty(rays.shape[:2], np.int32), np.empty(rays.shape[:2]), origin, to_unit)
    in_parallel(_cast_tiles, solids.shape, centre, spans, nearest, np.argsort(nearest), rays, hits)
    return hits


@kernel
def _within(bounds: Bounds, candidates: Array, centre: Array, spans: Array) -> Array:
    """The candidates whose boxes reach into the pyramid around some rays."""
    left, right, top, bottom = bounds
    walls = (
        (1.0, 0.0, -left),
        (-1.0, 0.0, right),
        (0.0, 1.0, -top),
        (0.0, -1.0, bottom),
        (0.0, 0.0, 1.0),
    )
    kept, count = np.empty_like(candidates), 0
    for i in candidates:
        for a, b, c in walls:
            reach = a * centre[i, 0] + b * centre[i, 1] + c * centre[i, 2]
            for k in range(3):
                reach += abs(a * spans[i, 0, k] + b * spans[i, 1, k] + c * spans[i, 2, k])
            if reach < 0:
                break
        else:
            kept[count] = i
            count += 1
    return kept[:count]


@inline
def _may_hit(bounds: Bounds, origin: Array, m: Array, i: int, before_m: float) -> bool:
    """False if no ray within `bounds` can enter the box around solid `i` before that depth."""
    left, right, top, bottom = bounds
    enter, leave = 0.0, before_m
    for k in range(3):
        middle = m[i, k, 0] * (left + right) / 2 + m[i, k, 1] * (top + bottom) / 2 + m[i, k, 2]
        spread = (abs(m[i, k, 0]) * (right - left) + abs(m[i, k, 1]) * (bottom - top)) / 2
        towards, away = (-middle if origin[i, k] > 0 else middle), abs(origin[i, k])
        if away > 1:
            if towards + spread <= 0:
                return False
            enter = max(enter, (away - 1) / (towards + spread))
        if towards > spread:
            leave = min(leave, (away + 1) / (towards - spread))
        elif towards < -spread:
            leave = min(leave, (away - 1) / (towards + spread))
    return enter <= leave * _SLACK


@inline
def _slab(o: float, d: float) -> tuple[float, float]:
    a, b = (-1 - o) / d, (1 - o) / d
    return min(a, b), max(a, b)


@inline
def _quadric(a: float, half_b: float, c: float) -> tuple[float, float]:
    square = half_b * half_b - a * c
    root = np.sqrt(max(square, 0.0))
    return (-half_b - root) / a, (-half_b + root) / a if square >= 0 else -1.0


@inline
def _take(tile: Any, j: int, i: int, enter: float, leave: float) -> None:
    so_far_m, owner = tile.depth_m[j], tile.solid[j]
    met_m = enter if (enter > 0) & (enter <= leave) else np.inf
    tile.depth_m[j] = min(met_m, so_far_m)
    tile.solid[j] = owner + (met_m < so_far_m) * (i - owner)


@kernel
def _intersect(tile: Any, i: int, kind: int, origin: Triple, to_unit: Rows) -> None:
    """Let solid `i` take the rays that meet it first."""
    ox, oy, oz = origin
    if kind == _BOX:
        for j in range(_RAYS):
            dx, dy, dz = times(to_unit, tile.x[j], tile.y[j], 1.0)
            (a, b), (c, d), (e, f) = _slab(ox, dx), _slab(oy, dy), _slab(oz, dz)
            _take(tile, j, i, max(a, c, e), min(b, d, f))
    elif kind == _CYLINDER:
        for j in range(_RAYS):
            dx, dy, dz = times(to_unit, tile.x[j], tile.y[j], 1.0)
            a, b = _quadric(dx * dx + dy * dy, ox * dx + oy * dy, ox * ox + oy * oy - 1)
            e, f = _slab(oz, dz)
            _take(tile, j, i, max(a, e), min(b, f))
    else:
        for j in range(_RAYS):
            dx, dy, dz = times(to_unit, tile.x[j], tile.y[j], 1.0)
            enter, leave = _quadric(
                dx * dx + dy * dy + dz * dz,
                ox * dx + oy * dy + oz * dz,
                ox * ox + oy * oy + oz * oz - 1,
            )
            _take(tile, j, i, enter, leave)


@inline
def _span(values: Array) -> tuple[float, float]:
    """The least and the greatest of a tile's values. Four at a time do not wait for each other."""
    low = high = values[0]
    for j in range(0, _RAYS, 4):
        a, b, c, d = values[j], values[j + 1], values[j + 2], values[j + 3]
        low, high = min(low, min(min(a, b), min(c, d))), max(high, max(max(a, b), max(c, d)))
    return low, high


@kernel
def _load(tile: Any, rays: Array, top: int, left: int) -> Bounds:
    """Start a tile. Beyond the image's edge, it repeats the last rays."""
    last_row, last_column = rays.shape[0] - 1, rays.shape[1] - 1
    for down in range(TILE_PX):
        v = np.uintp(min(top + down, last_row))
        for across in range(TILE_PX):
            u, j = np.uintp(min(left + across, last_column)), down * TILE_PX + across
            tile.x[j], tile.y[j] = rays[v, u, 0], rays[v, u, 1]
    for j in range(_RAYS):
        tile.depth_m[j], tile.solid[j] = np.inf, NOTHING
    return _span(tile.x) + _span(tile.y)


@kernel
def _store(tile: Any, top: int, left: int, solid: Array, depth_m: Array) -> None:
    for down in range(min(TILE_PX, solid.shape[0] - top)):
        for across in range(min(TILE_PX, solid.shape[1] - left)):
            v, u, j = np.uintp(top + down), np.uintp(left + across), down * TILE_PX + across
            solid[v, u], depth_m[v, u] = tile.solid[j], tile.depth_m[j]


@inline
def _around(bounds: Array) -> Bounds:
    return bounds[:, 0].min(), bounds[:, 1].max(), bounds[:, 2].min(), bounds[:, 3].max()


@kernel
def _cast_tiles(
    share: int,
    shares: int,
    shape: Array,
    centre: Array,
    spans: Array,
    nearest: Array,
    order: Array,
    rays: Array,
    hits: Hits,
) -> None:
    """Solids are culled for a band of tiles, then for a block of them, and then for each."""
    solid, depth_m, origin, to_unit = hits
    height, width = solid.shape
    count = -(-width // TILE_PX)
    tiles, bounds = np.empty(count, _TILE), np.empty((count, 4))
    for top in range(share * TILE_PX, height, shares * TILE_PX):
        for n in range(count):
            bounds[n] = _load(tiles[n], rays, top, n * TILE_PX)
        band = block = _within(_around(bounds), order, centre, spans)
        for n in range(count):
            if n % _TILES_IN_BLOCK == 0:
                block = _within(_around(bounds[n : n + _TILES_IN_BLOCK]), band, centre, spans)
            own = bounds[n, 0], bounds[n, 1], bounds[n, 2], bounds[n, 3]
            tile, furthest_m = tiles[n], np.inf
            for i in _within(own, block, centre, spans):
                if nearest[i] > furthest_m:
                    break
                if _may_hit(own, origin, to_unit, i, furthest_m):
                    _intersect(tile, i, shape[i], row_of(origin, i), matrix_of(to_unit, i))
                    furthest_m = _span(tile.depth_m)[1]
            _store(tile, top, n * TILE_PX, solid, depth_m)
