"""Finds what each ray of a camera hits."""

from typing import NamedTuple

import numpy as np

from sov_seg.compute.kernels import in_parallel, inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.simulation.scene import Solids

NOTHING = -1
TILE_PX = 16
_BOX, _CYLINDER = 0, 1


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
    hits = Hits(
        np.full(rays.shape[:2], NOTHING, np.int32), np.full(rays.shape[:2], np.inf), origin, to_unit
    )
    in_parallel(_cast_tiles, solids.shape, centre, spans, nearest, np.argsort(nearest), rays, hits)
    return hits


@kernel
def _within(rays: Array, candidates: Array, centre: Array, spans: Array) -> Array:
    """The candidates whose boxes reach into the pyramid around `rays`."""
    x, y = rays[:, :, 0], rays[:, :, 1]
    walls = (
        (1.0, 0.0, -x.min()),
        (-1.0, 0.0, x.max()),
        (0.0, 1.0, -y.min()),
        (0.0, -1.0, y.max()),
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
def _slab(o: float, d: float) -> tuple[float, float]:
    a, b = (-1 - o) / d, (1 - o) / d
    return min(a, b), max(a, b)


@inline
def _quadric(a: float, half_b: float, c: float) -> tuple[float, float]:
    square = half_b * half_b - a * c
    root = np.sqrt(max(square, 0.0))
    return (-half_b - root) / a, (-half_b + root) / a if square >= 0 else -1.0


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
    solid, depth_m = hits.solid, hits.depth_m
    height, width = solid.shape
    for top in range(share * TILE_PX, height, shares * TILE_PX):
        band = _within(rays[top : top + TILE_PX], order, centre, spans)
        bottom = min(top + TILE_PX, height)
        for left in range(0, width, TILE_PX):
            right = min(left + TILE_PX, width)
            for i in _within(rays[top:bottom, left:right], band, centre, spans):
                ox, oy, oz = hits.origin[i, 0], hits.origin[i, 1], hits.origin[i, 2]
                m, kind = hits.to_unit[i], shape[i]
                for v in range(top, bottom):
                    for u in range(left, right):
                        if depth_m[v, u] < nearest[i]:
                            continue
                        x, y = rays[v, u, 0], rays[v, u, 1]
                        dx = m[0, 0] * x + m[0, 1] * y + m[0, 2]
                        dy = m[1, 0] * x + m[1, 1] * y + m[1, 2]
                        dz = m[2, 0] * x + m[2, 1] * y + m[2, 2]
                        if kind == _BOX:
                            (a, b), (c, d), (e, f) = _slab(ox, dx), _slab(oy, dy), _slab(oz, dz)
                            enter, leave = max(a, c, e), min(b, d, f)
                        elif kind == _CYLINDER:
                            a, b = _quadric(
                                dx * dx + dy * dy, ox * dx + oy * dy, ox * ox + oy * oy - 1
                            )
                            e, f = _slab(oz, dz)
                            enter, leave = max(a, e), min(b, f)
                        else:
                            enter, leave = _quadric(
                                dx * dx + dy * dy + dz * dz,
                                ox * dx + oy * dy + oz * dz,
                                ox * ox + oy * oy + oz * oz - 1,
                            )
                        if 0 < enter <= leave and enter < depth_m[v, u]:
                            solid[v, u], depth_m[v, u] = i, enter
