"""What true poses and depth put in a walker's path. It takes the floor as level and things as still."""

from dataclasses import dataclass

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.core.geometry import transform, unit

_VOXEL_M = 0.05
_DEPTH_PIXELS = 5000  # at 2 m, a point or more for each voxel
_TRUSTED_DEPTH_M = 4.0
_EDGE_SHARE = 0.05  # of the depth, across three pixels; a floor at 4 m has less
_CAMERA_HEIGHTS_M = (0.5, 2.3)
_FLOOR_TRIES, _FLOOR_POINTS = 500, 5000
_ON_FLOOR_M = 0.04
_MAX_TILT_DEG = 60  # of the camera's mean attitude
# A table top has the floor beneath it, and the floor has nothing.
_BENEATH_M, _BENEATH_WEIGHT = 0.15, 5
_SAME_STOREY_M = 0.3  # a camera further than this from its usual height has left that floor
_THINGS_M = (0.2, 1.75)  # from above a kerb to the top of the head
_COURSE_S = 0.25  # before and after a frame: together one step, over which the sway cancels
_WALKING_M_S = 0.2
_MEMORY_S = 5.0
# Fewer than this are stray depth: a voxel's sightings, and the voxels of a thing.
_MIN_SIGHTINGS, _MIN_VOXELS = 2, 5


@dataclass(frozen=True)
class Floor:
    up: Array
    level_m: float

    def heights_m(self, points: Array) -> Array:
        return points @ self.up - self.level_m


class Survey:
    """Add every frame of one unbroken walk, and then ask for the distances."""

    def __init__(self) -> None:
        self._times_s: list[float] = []
        self._poses: list[Array] = []
        self._voxels: list[Array] = []

    def add(self, time_s: float, world_from_camera: Array, camera: Pinhole, depth_m: Array) -> None:
        step = camera.step_for(_DEPTH_PIXELS)
        rays, depth_m = camera.rays()[::step, ::step], _away_from_edges(depth_m)[::step, ::step]
        near = (depth_m > 0) & (depth_m < _TRUSTED_DEPTH_M)
        points = transform(world_from_camera, rays[near] * depth_m[near, None].astype(np.float64))
        self._voxels.append(np.unique(np.rint(points / _VOXEL_M).astype(np.int32), axis=0))
        self._times_s.append(time_s)
        self._poses.append(world_from_camera)

    def distances_m(self, width_m: float, range_m: float) -> Array:
        """For each frame, along the ground to the nearest thing seen so far in a strip along the course.

        Infinite where there is none within range, and NaN where the walker has no course or floor.
        """
        times_s, poses = np.array(self._times_s), np.array(self._poses)
        distances_m = np.full(len(times_s), np.nan)
        floor = find_floor(np.concatenate(self._voxels) * _VOXEL_M, poses)
        if floor is None:
            return distances_m
        things = []
        for voxels in self._voxels:
            heights_m = floor.heights_m(voxels * _VOXEL_M)
            things.append(voxels[(heights_m > _THINGS_M[0]) & (heights_m < _THINGS_M[1])])
        places = poses[:, :3, 3]
        camera_heights_m = floor.heights_m(places)
        on_floor = np.abs(camera_heights_m - np.median(camera_heights_m)) < _SAME_STOREY_M
        for index, velocity in enumerate(_velocities(times_s, places)):
            velocity = velocity - (velocity @ floor.up) * floor.up
            if on_floor[index] and np.linalg.norm(velocity) > _WALKING_M_S:
                first = np.searchsorted(times_s, times_s[index] - _MEMORY_S)
                seen = np.concatenate(things[first : index + 1])
                axes = np.column_stack([unit(velocity), np.cross(floor.up, unit(velocity))])
                distances_m[index] = _nearest_m(seen, places[index], axes, width_m, range_m)
        return distances_m


def find_floor(points: Array, poses: Array) -> Floor | None:
    """The plane at a wearer's height below the cameras with most points on it, and few beneath."""
    if len(points) < 3:
        return None
    rng = np.random.default_rng(0)
    points = points[rng.integers(len(points), size=_FLOOR_POINTS)]
    head_up, places = unit(-poses[:, :3, 1].mean(axis=0)), poses[:, :3, 3]
    best, best_score = None, 0
    for a, b, c in points[rng.integers(len(points), size=(_FLOOR_TRIES, 3))]:
        normal = np.cross(b - a, c - a)
        if abs(normal @ head_up) <= np.cos(np.radians(_MAX_TILT_DEG)) * np.linalg.norm(normal):
            continue
        up = unit(normal) * np.sign(normal @ head_up)
        floor = Floor(up, float(a @ up))
        heights_m = floor.heights_m(points)
        on_floor = np.abs(heights_m) < _ON_FLOOR_M
        score = on_floor.sum() - _BENEATH_WEIGHT * (heights_m < -_BENEATH_M).sum()
        low_m, high_m = _CAMERA_HEIGHTS_M
        if score > best_score and low_m < np.median(floor.heights_m(places)) < high_m:
            best, best_score = points[on_floor], score
    if best is None:
        return None
    middle = best.mean(axis=0)
    normal = np.linalg.svd(best - middle, full_matrices=False)[2][-1]
    up = normal * np.sign(normal @ head_up)
    return Floor(up, float(middle @ up))


def _away_from_edges(depth_m: Array) -> Array:
    """Zero at outlines, where a camera makes up points between the near and the far surface."""
    known_m = np.nan_to_num(depth_m.astype(np.float32), posinf=0, neginf=0)
    spread_m = cv2.morphologyEx(known_m, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return np.where(spread_m < _EDGE_SHARE * known_m, known_m, 0)


def _velocities(times_s: Array, places: Array) -> Array:
    before_s, after_s = (np.clip(times_s + s, *times_s[[0, -1]]) for s in (-_COURSE_S, _COURSE_S))
    moves = [np.interp(after_s, times_s, x) - np.interp(before_s, times_s, x) for x in places.T]
    return np.transpose(moves) / np.maximum(after_s - before_s, _COURSE_S)[:, None]


def _nearest_m(voxels: Array, place: Array, axes: Array, width_m: float, range_m: float) -> float:
    ahead_m, aside_m = ((voxels * _VOXEL_M - place) @ axes).T
    ranges_m = np.hypot(ahead_m, aside_m)
    # A voxel counts only if all of it is inside.
    inside = (ahead_m > 0) & (np.abs(aside_m) < (width_m - _VOXEL_M) / 2) & (ranges_m < range_m)
    _, first, sightings = np.unique(voxels[inside], return_index=True, return_counts=True, axis=0)
    ranges_m = np.sort(ranges_m[inside][first[sightings >= _MIN_SIGHTINGS]])
    return float(ranges_m[_MIN_VOXELS // 2]) if len(ranges_m) >= _MIN_VOXELS else np.inf
