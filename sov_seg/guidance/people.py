"""What moves: company to follow, oncoming people to step aside for, and others to wait for."""

import math
from itertools import compress

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.table import Table
from sov_seg.hazards.walking import turning

# Slower or briefer than this may be the noise in a standing thing's speed.
_MOVING_M_S, _MOVING_S = 0.5, 0.25
# Nearer than this, even someone who walks away is in the way.
_FOLLOWING_M = 1.5
# An arm that swings out of the measured outline.
_MARGIN_M = 0.15
# Half a person's width, and half a car's.
_RADII_M = (0.25, 1.0)


class Movers:
    """Which things have moved for long enough to be believed."""

    def __init__(self) -> None:
        self._since_s: dict[float, float] = {}

    def among(self, objects: Table, clock_s: float) -> Array:
        ids = objects["id"].tolist()
        fast = np.hypot(objects["velocity_x_m_s"], objects["velocity_y_m_s"]) > _MOVING_M_S
        self._since_s = {own: self._since_s.get(own, clock_s) for own in compress(ids, fast)}
        since_s = np.array([self._since_s.get(own, clock_s) for own in ids])
        return clock_s - since_s > _MOVING_S


class People:
    """Places are in the wearer frame."""

    def __init__(self, objects: Table, moving: Array, wanted_rad: float) -> None:
        self._places_m = objects.select("xy")
        self._halves_m = objects.select(("size_x_m", "size_y_m")) / 2 + _MARGIN_M
        self._velocities_m_s = objects.select(("velocity_x_m_s", "velocity_y_m_s"))
        along_m_s, across_m_s = (self._velocities_m_s @ turning(wanted_rad)).T
        company = objects["companion"] > 0
        moving = moving & ~company
        self._leaving = (
            moving & (along_m_s > 2 * np.abs(across_m_s)) & (objects["distance_m"] > _FOLLOWING_M)
        )
        self._followed = company | self._leaving
        self._oncoming = moving & (-along_m_s > np.abs(across_m_s))
        self._crossing = moving & (np.abs(along_m_s) <= np.abs(across_m_s))

    @property
    def leaving_m(self) -> Array:
        """(N, 2, 2) the least and the greatest corner of each who walks on ahead."""
        places_m, halves_m = self._places_m[self._leaving], self._halves_m[self._leaving]
        return np.stack([places_m - halves_m, places_m + halves_m], axis=1)

    def hide(self, places_m: Array, margin_m: float) -> Array:
        """Whether each of (..., 2) places is under or behind someone whom the wearer follows."""
        hidden = np.zeros(places_m.shape[:-1], bool)
        for index in np.flatnonzero(self._followed):
            (x_m, y_m), radius_m = self._places_m[index], self._halves_m[index].max()
            away_m = math.hypot(x_m, y_m)
            along_m, across_m = np.moveaxis(places_m @ turning(math.atan2(y_m, x_m)), -1, 0)
            wide_m = radius_m * np.maximum(along_m / max(away_m, radius_m), 1)
            hidden |= (along_m > away_m - radius_m - margin_m) & (
                np.abs(across_m) < wide_m + margin_m
            )
        return hidden

    def from_oncoming_m(self, places_m: Array, times_s: Array) -> Array:
        """How far each place will be from anyone who comes the other way, at its time."""
        return self._apart_m(self._oncoming, places_m, times_s)

    def from_anyone_m(self, places_m: Array, times_s: Array) -> Array:
        return self._apart_m(self._oncoming | self._crossing, places_m, times_s)

    def _apart_m(self, which: Array, places_m: Array, times_s: Array) -> Array:
        apart_m = np.full(places_m.shape[:-1], np.inf, np.float32)
        for index in np.flatnonzero(which):
            then_m = self._places_m[index] + self._velocities_m_s[index] * times_s[..., None]
            radius_m = np.clip(self._halves_m[index].max() - _MARGIN_M, *_RADII_M)
            offsets_m = places_m - then_m
            apart_m = np.minimum(apart_m, np.hypot(offsets_m[..., 0], offsets_m[..., 1]) - radius_m)
        return apart_m
