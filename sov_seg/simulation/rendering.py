"""A picture of a scene. A real pixel averages over its area, so sharp outlines get extra rays."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.core.frames import to_grey
from sov_seg.simulation.raycast import TILE_PX, Hits, cast
from sov_seg.simulation.scene import Light, Solids
from sov_seg.simulation.shading import shade

# With the pixel's own ray, five samples that no edge meets two at a time.
_OFFSETS_PX = np.array([(-0.2, -0.4), (0.4, -0.2), (0.2, 0.4), (-0.4, 0.2)])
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
    cross = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
    outline, contrast = (
        cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, cross)
        for plane in (hits.solid.astype(np.uint16), to_grey(image))
    )
    v, u = np.nonzero((outline > 0) & (contrast > _SHARP_LEVELS))
    if len(v):
        # Packed so that each tile of the caster holds rays that lie near each other.
        order = np.lexsort((u, v // TILE_PX))
        v, u = v[order], u[order]
        extra = (rays[v, u, None] + pixel_rad * _OFFSETS_PX).reshape(-1, 2)
        extra = np.pad(extra, ((0, -len(extra) % TILE_PX**2), (0, 0)), "edge")
        colours = trace(extra.reshape(-1, TILE_PX, 2))[0].reshape(-1, len(_OFFSETS_PX), 3)[: len(v)]
        image[v, u] = np.rint((image[v, u] + colours.sum(axis=1)) / (len(_OFFSETS_PX) + 1))
    if wetness:
        shares = wetness * _reflectance(world_from_camera, rays, hits)
        top = int(shares.any(axis=1).argmax())
        standing = Solids(*(values[solids.label > Standard.terrain] for values in solids))
        mirrored, _ = render(standing, light, _MIRROR @ world_from_camera, rays[top:])
        shares = np.minimum(shares[top:], 1, dtype=np.float32)
        image[top:] = cv2.blendLinear(mirrored, image[top:], shares, 1 - shares)
    return image, hits


def _reflectance(world_from_camera: Array, rays: Array, hits: Hits) -> Array:
    """Zero off the ground at z = 0. On it, 1 at a slope of 20° and more towards the horizon."""
    up_x, up_y, up_z, height_m = world_from_camera[2]
    fall = -(rays[..., 0] * up_x + rays[..., 1] * up_y + up_z)
    on_ground = np.abs(height_m - fall * hits.depth_m) < _WET_WITHIN_M
    return on_ground * (1.7 / (1 + 2 * np.abs(fall)))
