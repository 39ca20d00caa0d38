"""The map along the wearer's way, as rows ahead and lanes across."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.hazards.mapping.local_map import LocalMap
from sov_seg.hazards.walking import turning

# Close enough together to meet every cell, however the corridor lies on the map.
SPACING_M = 0.07
_BESIDE_M = 1.1


@dataclass(frozen=True)
class Corridor:
    """Arrays are (row, lane). Lanes reach well beyond the path on both sides."""

    spots: Array  # of SPOT
    along_m: Array  # (rows, 1), from the wearer's feet
    across_m: Array  # (lanes,), left positive
    axes: Array  # (2, 2): its columns are along and across, in odom
    origin_m: Array
    ground_m: float  # under the wearer, in odom

    @staticmethod
    def of(local_map: LocalMap, angle_rad: float, length_m: float, width_m: float) -> "Corridor":
        """`angle_rad` is in the wearer frame."""
        stance = local_map.moment.stance
        lanes = int((width_m / 2 + _BESIDE_M) / SPACING_M)
        along_m = np.arange(0, length_m + SPACING_M, SPACING_M)[:, None]
        across_m = SPACING_M * np.arange(-lanes, lanes + 1)
        axes = turning(stance.heading_rad + angle_rad)
        places_m = (
            stance.position_m + along_m[..., None] * axes[:, 0] + across_m[:, None] * axes[:, 1]
        )
        return Corridor(
            local_map.at(places_m), along_m, across_m, axes, stance.position_m, stance.ground_m
        )

    @cached_property
    def places_m(self) -> Array:
        """(rows, lanes, 2): along and across, of what each spot holds."""
        return (self.spots["place_m"] - self.origin_m) @ self.axes


def grown(mask: Array, by_m: float) -> Array:
    side = 2 * round(by_m / SPACING_M) + 1
    return cv2.dilate(mask.view(np.uint8), np.ones((side, side), np.uint8)).view(bool)


def groups(mask: Array, gap_m: float) -> Array:
    """Numbers, from 1, the parts of `mask` that are more than `gap_m` apart. 0 outside it."""
    return cv2.connectedComponents(grown(mask, gap_m / 2).view(np.uint8))[1] * mask
