"""Remembers where the labels put the road, since its border is out of view by the time it matters."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.results import Kind, Surroundings
from sov_seg.hazards.walking import Stance, turning

# The roadside is kept for as far as a detour may be from where it was last in view.
_KEPT_M, _CELL_M = 4.0, 0.2
# An edge across the way is reported until it is about this near. One that goes sooner was none.
_OUT_OF_VIEW_M = 3.0
# Only a point of it is known, so it is taken to run across the whole way.
_ACROSS_M = np.column_stack([np.zeros(121), np.linspace(-3, 3, 121)])
_NONE = np.empty((0, 2))


class Road:
    def __init__(self) -> None:
        self._beside: dict[tuple[int, int], float] = {}  # cells of odom, and `_walked_m` when seen
        self._walked_m = 0.0
        self._edge_m = _NONE  # in odom

    def take(self, surroundings: Surroundings, stance: Stance, walked_m: float) -> None:
        self._walked_m += walked_m
        since_m = self._walked_m - _KEPT_M
        cells = np.rint(stance.to_odom(surroundings.roadside_m) / _CELL_M).astype(int)
        self._beside = {cell: seen_m for cell, seen_m in self._beside.items() if seen_m > since_m}
        self._beside |= dict.fromkeys(map(tuple, cells.tolist()), self._walked_m)

        hazards = surroundings.hazards
        edges_m = hazards.select("xy")[hazards["kind"] == Kind.road_edge]
        if len(edges_m):
            across_m = _ACROSS_M @ turning(surroundings.course_rad).T
            self._edge_m = stance.to_odom(edges_m[0] + across_m)
        elif len(self._edge_m) and np.hypot(*self.edge_m(stance).T).min() > _OUT_OF_VIEW_M:
            self._edge_m = _NONE

    def edge_m(self, stance: Stance) -> Array:
        """(N, 2) places in the wearer frame, which bar the way as a kerb would."""
        return stance.to_wearer(self._edge_m)

    def beside_m(self, stance: Stance) -> Array:
        """(N, 2) places in the wearer frame, which no detour may lead on to."""
        return stance.to_wearer(np.reshape(list(self._beside), (-1, 2)) * _CELL_M)
