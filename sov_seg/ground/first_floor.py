"""Tells the ground from a table top, when nothing is known of the wearer's height."""

from sov_seg.core.geometry import angle_deg
from sov_seg.ground.plane_fit import Floor

# From a small child's chest to a tall adult's head, and the fit's error.
LOWEST_M, HIGHEST_M = 0.6 - 0.06, 2.2 + 0.1
# Furniture stands higher than a kerb or two steps do.
_FURNITURE_M = 0.38
# An adult has a table top up to this far below the camera, and a bed or a bench up to this.
_TABLE_BELOW_M, _BED_BELOW_M = 1.22, 1.45
_LONGEST_TABLE_M = 4.2
_AMPLE_SHARE, _LONGEST_FLIGHT_M = 0.03, 10.0


def level_ones(floors: list[Floor], max_tilt_deg: float) -> list[Floor]:
    """Without gravity: from above, a flight looks like a smooth slope, but the level reaches further."""
    ample = [
        floor for floor in floors if floor.share > _AMPLE_SHARE and floor.far_m > _LONGEST_FLIGHT_M
    ]
    if not ample:
        return floors
    level = max(ample, key=lambda floor: floor.far_m)
    return [floor for floor in floors if angle_deg(floor.plane, level.plane) < max_tilt_deg]


def first_floor(floors: list[Floor]) -> tuple[Floor | None, bool]:
    """The likeliest ground among `Samples.floors`, and whether it is plain that it is the ground.

    A low camera over a small floor sees what a high one sees over a table, so that is not plain.
    """
    if not floors:
        return None, False
    nearest = floors[0]
    runs_on = any(
        floor.far_m > _LONGEST_TABLE_M and abs(floor.height_m - nearest.height_m) < _FURNITURE_M
        for floor in floors
    )
    lower = [
        floor for floor in floors if nearest.height_m + _FURNITURE_M < floor.height_m < HIGHEST_M
    ]
    too_high = nearest.height_m < LOWEST_M
    if too_high or (nearest.height_m < _BED_BELOW_M and not runs_on):
        # Ground that is seen only beyond the edge may as well lie at the foot of a drop.
        beside = [floor for floor in lower if too_high or floor.near_m < nearest.far_m]
        if beside:
            return first_floor([floor for floor in floors if floor.height_m >= beside[0].height_m])
    plain = runs_on or nearest.height_m > _TABLE_BELOW_M
    return nearest, plain and LOWEST_M < nearest.height_m < HIGHEST_M
