"""The features that come from the confident points. They are NaN where there are too few."""

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.geometry import transform
from sov_seg.features.graph import neighbour_means, neighbour_sums
from sov_seg.features.protrusion import protrusions
from sov_seg.fusion.fused import Fused
from sov_seg.ground.motion import Support

MIN_POINTS = 5
_DISPARITY_ERROR_PX = 0.25

# Sums over a superpixel. x and y are a point's direction and w is 1 / depth.
_N, _X, _Y, _W, _XX, _XY, _YY, _XW, _YW, _WW, _DEPTH, _HEIGHT, _LOW, _HIGH, _PIXELS, _U, _V = range(
    17
)


def geometric_features(segments: Array, count: int, edges: Array, fused: Fused) -> dict[str, Array]:
    camera, motion = fused.camera, fused.motion
    sums = _accumulate(
        segments, count, fused.depth_m, camera.intrinsics, motion.up, motion.height_m
    )
    points = np.where(sums[:, _N] >= MIN_POINTS, sums[:, _N], np.nan)
    # Multiplying by these blanks what would rest on a guess.
    with_gravity = 1.0 if motion.support >= Support.GRAVITY else np.nan
    with_ground = points / points * (1.0 if motion.has_ground else np.nan)

    depth_m, height_m = sums[:, _DEPTH] / points, sums[:, _HEIGHT] / points * with_ground
    orientation, planarity_m = _fit_planes(sums, motion.up)
    wide = np.ascontiguousarray(sums[:, :_DEPTH])
    wide_orientation, _ = _fit_planes(wide + neighbour_sums(wide, edges)[0], motion.up)
    around = neighbour_means(np.column_stack([planarity_m, height_m]), edges)
    centres = sums[:, _U:] / sums[:, _PIXELS, None]
    rays = camera.unproject(centres, np.ones(count))
    place = transform(motion.wearer_from_camera, rays * depth_m[:, None])
    return {
        "x": place[:, 0],
        "y": place[:, 1],
        "z": place[:, 2],
        "pixels": sums[:, _PIXELS],
        "orientation": orientation * with_gravity,
        "height_m": height_m,
        "planarity_m": planarity_m,
        "neighbour_planarity_m": around[:, 0],
        "depth_m": depth_m,
        "wide_orientation": wide_orientation * with_gravity,
        "lowest_m": sums[:, _LOW] * with_ground,
        "highest_m": sums[:, _HIGH] * with_ground,
        "neighbour_height_m": around[:, 1],
        # What this rig's disparity error does to the height here, so that no forest learns one rig.
        "height_error_m": np.abs(motion.height_m - height_m)
        * depth_m
        * _DISPARITY_ERROR_PX
        / camera.focal_baseline,
        "protrusion": protrusions(fused.depth_m, camera.fx, centres, depth_m),
        "depth_share": sums[:, _N] / sums[:, _PIXELS],
        "elevation_deg": np.degrees(
            np.arcsin(np.clip(rays @ motion.up / np.linalg.norm(rays, axis=1), -1, 1))
        )
        * with_gravity,
    }


@kernel
def _accumulate(
    segments: Array,
    count: int,
    depth_m: Array,
    lens: tuple[float, ...],
    up: Array,
    camera_height_m: float,
) -> Array:
    fx, fy, cx, cy = lens
    sums = np.zeros((count, 17))
    sums[:, _LOW], sums[:, _HIGH] = 1e9, -1e9
    for v in range(segments.shape[0]):
        y = (v - cy) / fy
        for u in range(segments.shape[1]):
            s, z = segments[v, u], np.float64(depth_m[v, u])
            sums[s, _PIXELS] += 1
            sums[s, _U] += u
            sums[s, _V] += v
            if z > 0:
                x, w = (u - cx) / fx, 1 / z
                height = camera_height_m + z * (up[0] * x + up[1] * y + up[2])
                terms = (1.0, x, y, w, x * x, x * y, y * y, x * w, y * w, w * w, z, height)
                for k in range(_LOW):
                    sums[s, k] += terms[k]
                sums[s, _LOW], sums[s, _HIGH] = (
                    min(sums[s, _LOW], height),
                    max(sums[s, _HIGH], height),
                )
    return sums


@kernel
def _fit_planes(sums: Array, up: Array) -> tuple[Array, Array]:
    """F1 and F3: |cos| between each closest plane's normal and `up`, and the RMS distance to it.

    The plane is w = a x + b y + c. Fitted in 3D instead, it would follow the noise along the ray.
    """
    orientation, planarity_m = np.full(len(sums), np.nan), np.full(len(sums), np.nan)
    for s in range(len(sums)):
        n = sums[s, _N]
        if n < MIN_POINTS:
            continue
        x, y, w = sums[s, _X] / n, sums[s, _Y] / n, sums[s, _W] / n
        # The tiny ridge gives points on one line the plane that faces the camera.
        xx, xy, yy = (
            sums[s, _XX] / n - x * x + 1e-9,
            sums[s, _XY] / n - x * y,
            sums[s, _YY] / n - y * y + 1e-9,
        )
        xw, yw, ww = sums[s, _XW] / n - x * w, sums[s, _YW] / n - y * w, sums[s, _WW] / n - w * w
        a, b = (xw * yy - yw * xy) / (xx * yy - xy * xy), (yw * xx - xw * xy) / (xx * yy - xy * xy)
        c = w - a * x - b * y
        length = np.sqrt(a * a + b * b + c * c)
        orientation[s] = abs(a * up[0] + b * up[1] + c * up[2]) / length
        planarity_m[s] = np.sqrt(max(ww - a * xw - b * yw, 0.0)) / (w * length)
    return orientation, planarity_m
