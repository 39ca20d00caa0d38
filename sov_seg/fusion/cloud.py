"""A global point cloud in the odom frame, added to frame by frame.

In view there is one point per pixel. A measurement that agrees with it refines it, and one that
looks through it deletes it, so moving things leave no trails. Out of view, confident points are
remembered, thinned to one per voxel.
"""

import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.core.geometry import inverse
from sov_seg.fusion.parameters import FusionParameters

# A point's columns. HITS counts frames in which it was measured, VIEWS those in which it was in view.
X, Y, Z, HITS, VIEWS, COLOUR = range(6)

_TOLERANCE_PX, _TOLERANCE_SHARE = 0.6, 0.04
_MIN_DISPARITY_PX = 0.25
_MAX_AVERAGED = 3
_MAX_HITS = 30
_VOXEL_M = 0.06
_VOXEL_SLOTS = 1 << 19
_EMPTY = -1


class Cloud:
    def __init__(self, parameters: FusionParameters) -> None:
        self._parameters = parameters
        self._points = self._spare = np.empty((0, 6), np.float32)
        self._count = self._frames = 0
        self.changed_share = (
            1.0  # of the last frame's near measurements, those that contradicted the cloud
        )

    @property
    def points(self) -> Array:
        """(N, 6) float32, those of the last frame first. COLOUR is 0xRRGGBB."""
        return self._points[: self._count]

    @property
    def confidence(self) -> Array:
        """0 to 1: grows with the frames that measured a point, falls with those that failed to."""
        return self.points[:, HITS] / (self.points[:, VIEWS] + 1)

    def add(
        self, disparity: Array, image: Array, camera: Pinhole, odom_from_camera: Array
    ) -> Array:
        """Fuse one frame. Returns the depth of its confident points, NaN elsewhere."""
        p = self._parameters
        self._frames += 1
        if len(self._spare) != disparity.size + p.memory_points:
            self._spare = np.empty((disparity.size + p.memory_points, 6), np.float32)
        lens = (*camera.intrinsics, camera.focal_baseline)
        owner, predicted, remembered, changed = _associate(
            self.points, disparity, lens, inverse(odom_from_camera), p.memory_range_m
        )
        depth_m = np.full(disparity.shape, np.nan, np.float32)
        needed = min(p.min_frames, self._frames)
        count = _measure(
            self.points,
            owner,
            predicted,
            disparity,
            image,
            lens,
            odom_from_camera,
            needed,
            p.trusted_range_m,
            depth_m,
            self._spare,
        )
        self.changed_share = changed / max(count, 1) if self._frames > 1 else 1.0
        self._count = _remember(
            self.points, remembered, p.min_frames, self._spare, count, count + p.memory_points
        )
        self._points, self._spare = self._spare, self._points
        return depth_m


@inline
def _tolerance(disparity: float) -> float:
    return _TOLERANCE_PX + _TOLERANCE_SHARE * disparity


@kernel
def _project(
    points: Array, lens: tuple[float, ...], m: Array, range_m: float
) -> tuple[Array, Array, Array, Array]:
    """Each point's column, row and disparity, and whether it is within range."""
    fx, fy, cx, cy, focal_baseline = np.array(lens, np.float32)
    (xx, xy, xz, x0), (yx, yy, yz, y0), (zx, zy, zz, z0) = m[0], m[1], m[2]
    columns, rows, disparities = np.empty((3, len(points)), np.float32)
    near, flat, half = np.empty(len(points), np.bool_), points.ravel(), np.float32(0.5)
    for i in range(len(points)):
        a, b, c = flat[6 * i + X], flat[6 * i + Y], flat[6 * i + Z]
        x, y, z = (
            xx * a + xy * b + xz * c + x0,
            yx * a + yy * b + yz * c + y0,
            zx * a + zy * b + zz * c + z0,
        )
        nearness = np.float32(1) / z
        columns[i], rows[i] = fx * x * nearness + cx + half, fy * y * nearness + cy + half
        disparities[i], near[i] = focal_baseline * nearness, x * x + y * y + z * z < range_m**2
    return columns, rows, disparities, near


@kernel
def _associate(
    points: Array, disparity: Array, lens: tuple[float, ...], m: Array, range_m: float
) -> tuple[Array, Array, Array, int]:
    """Each pixel's point and that point's disparity; the points to remember; how many were refuted."""
    owner = np.full(disparity.shape, _EMPTY, np.int32)
    predicted = np.zeros(disparity.shape, np.float32)
    remembered = np.zeros(len(points), np.bool_)
    changed = 0
    columns, rows, disparities, near = _project(points, lens, m.astype(np.float32), range_m)
    for i in range(len(points)):
        column, row, expected, in_range = columns[i], rows[i], disparities[i], near[i]
        if not (expected > 0 and 0 <= column < disparity.shape[1] and 0 <= row < len(disparity)):
            remembered[i] = in_range
            continue
        u, v = np.uint32(column), np.uint32(row)
        excess = disparity[v, u] - expected
        if abs(excess) <= _tolerance(expected):
            rival = owner[v, u]
            if rival == _EMPTY or points[np.uintp(rival), HITS] < points[i, HITS]:
                owner[v, u], predicted[v, u] = i, expected
        elif np.isnan(excess):
            points[i, VIEWS] += 1
            remembered[i] = in_range and 2 * points[i, HITS] > points[i, VIEWS]
        else:
            changed += in_range
            # Hidden well behind something. Just behind it lies the past of something that approaches.
            remembered[i] = in_range and excess > 0.5 * expected
    return owner, predicted, remembered, changed


@kernel
def _measure(
    points: Array,
    owner: Array,
    predicted: Array,
    disparity: Array,
    image: Array,
    lens: tuple[float, ...],
    m: Array,
    needed: int,
    trusted_m: float,
    depth_m: Array,
    out: Array,
) -> int:
    fx, fy, cx, cy, focal_baseline = lens
    height, width = disparity.shape
    count = 0
    for v in range(height):
        for u in range(width):
            d = np.float64(disparity[v, u])
            if not d > _MIN_DISPARITY_PX:
                continue
            hits = views = 0.0
            if owner[v, u] != _EMPTY:
                point = np.uintp(owner[v, u])
                hits, views = points[point, HITS], points[point, VIEWS]
                d += (predicted[v, u] - d) * (1 - 1 / (min(hits, _MAX_AVERAGED) + 1))
            else:
                # As a surface comes nearer its points spread, and gaps open between them.
                for row, column in ((v, u - 1), (v, u + 1), (v - 1, u), (v + 1, u)):
                    inside = 0 <= row < height and 0 <= column < width
                    if (
                        inside
                        and owner[row, column] != _EMPTY
                        and abs(predicted[row, column] - d) <= _tolerance(d)
                    ):
                        hits, views = (
                            points[owner[row, column], HITS],
                            points[owner[row, column], VIEWS],
                        )
                        break
            if hits >= _MAX_HITS:
                hits, views = hits / 2, views / 2
            z = focal_baseline / d
            if hits + 1 >= needed or z < trusted_m:
                depth_m[v, u] = z
            x, y = (u - cx) / fx * z, (v - cy) / fy * z
            for axis in range(3):
                out[count, axis] = m[axis, 0] * x + m[axis, 1] * y + m[axis, 2] * z + m[axis, 3]
            out[count, HITS], out[count, VIEWS] = hits + 1, views + 1
            out[count, COLOUR] = (
                np.int32(image[v, u, 2]) << 16 | np.int32(image[v, u, 1]) << 8 | image[v, u, 0]
            )
            count += 1
    return count


@kernel
def _remember(
    points: Array, remembered: Array, min_hits: int, out: Array, count: int, limit: int
) -> int:
    """Points are in order of recency, so the limit drops the oldest."""
    taken = np.zeros(_VOXEL_SLOTS, np.bool_)
    for i in range(len(points)):
        if count == limit:
            break
        if remembered[i] and points[i, HITS] >= min_hits:
            x, y, z = (
                np.floor(points[i, X] / _VOXEL_M),
                np.floor(points[i, Y] / _VOXEL_M),
                np.floor(points[i, Z] / _VOXEL_M),
            )
            slot = np.uintp(
                (int(x) * 73856093 ^ int(y) * 19349663 ^ int(z) * 83492791) & (_VOXEL_SLOTS - 1)
            )
            if not taken[slot]:
                taken[slot] = True
                for column in range(6):
                    out[count, column] = points[i, column]
                count += 1
    return count
