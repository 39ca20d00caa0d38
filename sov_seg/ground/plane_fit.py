"""Fits planes in disparity space, where stereo noise is the same at every range.

A plane is a vector m with 1 / depth = m · (x, y, 1). So m = −up / height.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from sov_seg.compute.kernels import inline, kernel
from sov_seg.core.arrays import Array
from sov_seg.core.geometry import wearer_from_camera
from sov_seg.stereo.view import View

_SAMPLES = 5000
_HYPOTHESES = 96
_MAX_RANGE_M = 25.0
# A sample is on the plane within this height, or within the noise of its disparity.
_BAND_M, _MIN_BAND_PX, _MAX_BAND_PX = 0.025, 0.2, 1.0
_MIN_SHARE = 0.015
# Far away a road lies within the noise of the pavement's plane, and would tilt it. So a fit ends
# where the noise is this high, or between these multiples of the range at which it begins. Where
# even the nearest ground is as noisy, the tilt needs all the reach that it can get.
_REACH_NOISE_M, _MIN_REACH, _MAX_REACH = 0.04, 1.6, 3.0
# A strip this thick has as much say in the tilt as a carried plane has.
_EVEN_THICKNESS_RAD = 0.05
_MIN_THICKNESS_RAD = 0.012
# A floor's inverse depth grows down the image, by at least this share of itself in a radian.
_MIN_FLOOR_SLOPE = 0.25
# A floor runs on unbroken for longer than a tread is deep. A plane through a flight does not.
_MIN_RUN_M, _MIN_RUN_SAMPLES, _NEIGHBOURS = 0.45, 4, 5
_MIN_SOLID_SHARE, _MIN_SOLID_PART = 0.008, 0.4
# So many samples in long runs are no stray match.
_MIN_PROVING_SAMPLES = 10
_MOST_FLOORS = 4
# Well below a plane is this share of its inverse depth, and more than stray matches is this of the image.
_BELOW, _MIN_BELOW_SHARE = 0.85, 0.05
# A strip is most of the last rows, to this angle aside, and up to three steps above a floor.
_STRIP_ROWS, _STRIP_RAD, _MIN_STRIP_PART, _MAX_STRIP_M = 2, 0.55, 0.7, 0.55
# Noise leaves a twentieth as much beside a band as in it, and a wet or cambered road a few times that.
_MAX_SHOULDER = 0.6

Plausibility = Callable[[Array], Array]
"""From (K, 3) planes to their weights. 0 rules a plane out."""


def up_and_height(plane: Array) -> tuple[Array, float]:
    height_m = 1 / math.hypot(*plane)
    return -plane * height_m, height_m


def within_tilt(up: Array, max_tilt_deg: float) -> Plausibility:
    least = math.cos(math.radians(max_tilt_deg))
    return lambda planes: -(planes @ up) > least * np.linalg.norm(planes, axis=1)


@dataclass(frozen=True)
class Floor:
    """An unbroken surface that could be stood on."""

    plane: Array
    share: float  # of the whole image
    near_m: float  # how far ahead it begins and ends
    far_m: float

    @property
    def height_m(self) -> float:
        return up_and_height(self.plane)[1]


@dataclass(frozen=True)
class Samples:
    """Pixels that slope roughly as a floor would. Walls are left out, however much they fill."""

    rays: Array  # (N, 3)
    inverse_depth: Array
    distance_m: Array
    places: Array  # (N, 2) column and row in the grid
    noise: float  # in inverse depth
    last_row: int  # of the grid

    @staticmethod
    def of(view: View, expected: Array | None) -> "Samples":
        """`expected` is a plane about as tilted and as far as the ground, if one is known."""
        camera = view.camera
        step = max(round(np.sqrt(view.disparity.size / _SAMPLES)), 1)
        grid = view.disparity[step // 2 :: step, step // 2 :: step].T / camera.focal_baseline
        slope = (grid[:, 2:] - grid[:, :-2]) * camera.fy / (2 * step)
        rays = camera.rays()[step // 2 :: step, step // 2 :: step][1:-1].transpose(1, 0, 2)
        grid = grid[:, 1:-1]
        if expected is None:
            keep = slope > _MIN_FLOOR_SLOPE * grid
        else:
            keep = np.abs(slope - expected[1]) < 0.65 * math.hypot(*expected)
        keep &= grid > 1 / _MAX_RANGE_M
        rays, inverse_depth = rays[keep].astype(np.float64), grid[keep].astype(np.float64)
        # The median second difference of noise is 1.65 deviations: a fair width for the band.
        bends = np.abs(grid[2:] - 2 * grid[1:-1] + grid[:-2])[keep[1:-1]] * camera.focal_baseline
        bends = bends[np.isfinite(bends)]
        noise_px = np.clip(np.median(bends) if len(bends) else 0, _MIN_BAND_PX, _MAX_BAND_PX)
        return Samples(
            rays,
            inverse_depth,
            np.sqrt(np.einsum("ij,ij->i", rays, rays)) / inverse_depth,
            np.argwhere(keep),
            float(noise_px) / camera.focal_baseline,
            grid.shape[1] - 1,
        )

    def refine(self, plane: Array, carried: bool = False) -> Array | None:
        """Least squares on the samples near `plane`, or None if they do not pin it down.

        A plane that odometry has `carried` keeps its tilt against a thin strip.
        """
        hold = np.diag([1.0, 1, 0]) * _EVEN_THICKNESS_RAD**2 * carried
        prior = np.column_stack([hold, hold @ plane])
        for _ in range(3 if carried else 6):
            moments, count = _moments(
                self.rays, self.inverse_depth, self.noise, self.distance_m, plane
            )
            if count < _MIN_SHARE * _SAMPLES:
                return None
            thickness_rad = _thickness_rad(moments)
            if thickness_rad < _MIN_THICKNESS_RAD:
                return None
            moments += moments[2, 2] * (_EVEN_THICKNESS_RAD / thickness_rad) ** 4 * prior
            plane = np.linalg.solve(moments[:, :3], moments[:, 3])
        return plane

    def stands_out(self, plane: Array) -> bool:
        """Whether the samples gather at `plane`, and not at a surface just above or below it."""
        errors = self._signed_errors(plane)
        weights = np.square(self.inverse_depth**2)  # what is near counts most
        below, on, above = (weights @ (np.abs(errors - middle) < 1) for middle in (-2, 0, 2))
        return bool(max(below, above) < _MAX_SHOULDER * on)

    def underfoot(self, floor: Floor) -> Floor:
        """`floor`, or the higher level that the bottom of the image shows: a kerb's last strip."""
        rows = self.places[:, 1]
        lowest = (rows > rows.max() - _STRIP_ROWS) & (np.abs(self.rays[:, 0]) < _STRIP_RAD)
        heights_m = floor.height_m * (self.rays[lowest] @ floor.plane) / self.inverse_depth[lowest]
        if len(heights_m) < _MIN_SOLID_SHARE * _SAMPLES:
            return floor
        height_m = float(np.median(heights_m))
        level = np.mean(np.abs(heights_m - height_m) < _BAND_M) > _MIN_STRIP_PART
        if not (level and 2 * _BAND_M < floor.height_m - height_m < _MAX_STRIP_M):
            return floor
        nearer = height_m / floor.height_m
        return replace(floor, plane=floor.plane / nearer, near_m=floor.near_m * nearer)

    def nearest_floor(self, plausibility: Plausibility) -> Floor | None:
        """The plausible floor that owns the nearest samples ahead."""
        floors = map(self._as_floor, self._planes(plausibility))
        return next(filter(None, floors), None)

    def floors(self, plausibility: Plausibility) -> list[Floor]:
        """The plausible floors in view. Those that own the nearest samples ahead come first."""
        floors, rest = [], self
        for _ in range(_MOST_FLOORS):
            planes = list(rest._planes(plausibility))
            floor = next(filter(None, map(rest._as_floor, planes)), None)
            if floor:
                floors.append(floor)
                rest = rest._only(rest._errors(floor.plane) > 2)
            elif planes:
                rest = rest._only(rest._errors(planes[0]) > 2)
            elif len(rest.rays):
                # Clutter that is near has drawn all the tries.
                rest = rest._only(rest.distance_m > np.median(rest.distance_m))
        return floors

    def _planes(self, plausibility: Plausibility) -> Iterator[Array]:
        if len(self.rays) < _MIN_SHARE * _SAMPLES:
            return
        # On any floor, what is lower in the image is nearer. Range would favour hedges and walls.
        rows = self.places[:, 1] + 1
        weights = (rows / rows.max()) ** 6 * np.exp(-2 * self.rays[:, 0] ** 2)
        chances = np.sqrt(weights) / np.sqrt(weights).sum()
        picks = np.random.default_rng(0).choice(len(weights), (_HYPOTHESES, 3), p=chances)
        picks = picks[np.abs(np.linalg.det(self.rays[picks])) > 1e-4]
        planes = np.linalg.solve(self.rays[picks], self.inverse_depth[picks, None])[..., 0]
        planes = planes[plausibility(planes) > 0]
        support = _support(self.rays, self.inverse_depth, self.noise, weights, planes)
        for best in np.argsort(-support * plausibility(planes))[:3]:
            plane = self.refine(planes[best])
            if plane is not None and plausibility(plane[None])[0]:
                yield plane

    def _signed_errors(self, plane: Array) -> Array:
        """In bands."""
        band = np.maximum(self.inverse_depth * _BAND_M * math.hypot(*plane), self.noise)
        return (self.inverse_depth - self.rays @ plane) / band

    def _errors(self, plane: Array) -> Array:
        return np.abs(self._signed_errors(plane))

    def _only(self, keep: Array) -> "Samples":
        names = ("rays", "inverse_depth", "distance_m", "places")
        return replace(self, **{name: getattr(self, name)[keep] for name in names})

    def _as_floor(self, plane: Array) -> Floor | None:
        if not self.stands_out(plane):
            return None
        on = self._only(self._errors(plane) < 1)
        heading = wearer_from_camera(*up_and_height(plane))[0, :3]
        ahead_m = on.rays @ heading / (on.rays @ plane)
        # Noise leaves single samples out, and a riser a whole row. So a sample stands for its neighbours.
        grid = np.zeros(self.places.max(axis=0) + 2, np.uint8)
        grid[tuple(on.places.T)] = 1
        grid = cv2.dilate(grid, np.ones((_NEIGHBOURS, 1), np.uint8))
        runs = np.cumsum(grid == 0).reshape(grid.shape)[tuple(on.places.T)]
        starts = np.flatnonzero(np.diff(runs, prepend=-1))
        lengths = np.diff(starts, append=len(runs))
        runs_m = np.abs(ahead_m[starts] - ahead_m[starts + lengths - 1])
        solid = np.repeat((runs_m > _MIN_RUN_M) & (lengths >= _MIN_RUN_SAMPLES), lengths)
        # The image's lower edge cuts runs short. They are of one floor with the long runs among them.
        cut = np.repeat(on.places[starts + lengths - 1, 1] >= self.last_row - 1, lengths)
        if (solid & cut).sum() >= _MIN_PROVING_SAMPLES:
            solid |= cut
        if solid.sum() < max(_MIN_SOLID_SHARE * _SAMPLES, _MIN_SOLID_PART * len(solid)):
            return None
        near_m, far_m = np.quantile(ahead_m[solid], (0.02, 0.98)).tolist()
        return Floor(plane, float(solid.sum()) / _SAMPLES, near_m, far_m)


def is_raised(view: View, floor: Floor) -> bool:
    """Whether lower things show between the wearer and `floor`, as before a terrace or a table."""
    step = max(round(np.sqrt(view.disparity.size / _SAMPLES)), 1)
    rays = view.camera.rays()[::step, ::step]
    on_plane = rays @ floor.plane
    heading = wearer_from_camera(*up_and_height(floor.plane))[0, :3]
    before = rays @ heading < floor.near_m * on_plane
    below = view.disparity[::step, ::step] / view.camera.focal_baseline < _BELOW * on_plane
    return bool(np.mean(before & below & (on_plane > 0)) > _MIN_BELOW_SHARE)


@kernel
def _thickness_rad(moments: Array) -> float:
    """The deviation of the fitted rays, across the direction in which they spread least."""
    x, y = moments[0, 2] / moments[2, 2], moments[1, 2] / moments[2, 2]
    xx, yy = moments[0, 0] / moments[2, 2] - x * x, moments[1, 1] / moments[2, 2] - y * y
    xy = moments[0, 1] / moments[2, 2] - x * y
    return math.sqrt(max((xx + yy) / 2 - math.hypot((xx - yy) / 2, xy), 0.0))


@inline
def _error(rays: Array, inverse_depth: Array, noise: float, plane: Array, i: int) -> float:
    """Of one sample, in bands."""
    size = math.sqrt(plane[0] ** 2 + plane[1] ** 2 + plane[2] ** 2)
    error = inverse_depth[i] - plane[0] * rays[i, 0] - plane[1] * rays[i, 1] - plane[2]
    return abs(error) / max(inverse_depth[i] * _BAND_M * size, noise)


@kernel
def _moments(
    rays: Array, inverse_depth: Array, noise: float, distance_m: Array, plane: Array
) -> tuple[Array, int]:
    moments, count, nearest_m = np.zeros((3, 4)), 0, np.inf
    for i in range(len(rays)):
        if _error(rays, inverse_depth, noise, plane, i) < 1:
            nearest_m = min(nearest_m, distance_m[i])
    clear_m = _REACH_NOISE_M * math.sqrt(plane[0] ** 2 + plane[1] ** 2 + plane[2] ** 2) / noise
    reach_m = max(clear_m, _MIN_REACH * nearest_m) if clear_m > nearest_m else np.inf
    reach_m = min(reach_m, _MAX_REACH * nearest_m)
    for i in range(len(rays)):
        error = _error(rays, inverse_depth, noise, plane, i) / 1.5
        if error < 1 and distance_m[i] < reach_m:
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
    rays: Array, inverse_depth: Array, noise: float, weights: Array, planes: Array
) -> Array:
    support = np.zeros(len(planes))
    for k in range(len(planes)):
        plane, total = planes[k], 0.0
        for i in range(len(rays)):
            total += weights[i] * max(1 - _error(rays, inverse_depth, noise, plane, i), 0.0)
        support[k] = total
    return support
