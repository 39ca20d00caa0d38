"""What the hazards stage publishes. Places are in the wearer frame."""

from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Findings
from sov_seg.core.table import Table


class Kind(IntEnum):
    obstacle = 1
    overhead = 2
    step_up = 3
    step_down = 4
    stairs_up = 5
    stairs_down = 6
    drop = 7
    road_edge = 8
    approaching = 9


OBJECT_COLUMNS = (
    "x", "y", "z", "id", "label", "confidence", "distance_m", "bearing_rad", "size_x_m", "size_y_m", "size_z_m",
    "bands", "velocity_x_m_s", "velocity_y_m_s", "time_to_contact_s", "companion",
)  # fmt: skip
HAZARD_COLUMNS = (
    "x",
    "y",
    "z",
    "id",
    "kind",
    "distance_m",
    "bearing_rad",
    "height_m",
    "time_to_contact_s",
    "label",
)
# Bits of `bands`.
FOOT, BODY, HEAD = 1, 2, 4

SCAN_STEP_RAD = float(np.radians(1.0))
SCAN_BEARINGS_RAD = SCAN_STEP_RAD * np.arange(-60, 61)


@dataclass(frozen=True)
class FreeSpace:
    """For each of SCAN_BEARINGS_RAD, the ground is clear from `range_min_m` to `ranges_m`."""

    range_min_m: float
    range_max_m: float
    ranges_m: Array  # float32, NaN where nothing is known
    blocked: Array  # bool: a hazard ends the range, not the limit of sight


@dataclass(frozen=True)
class Surroundings:
    objects: Table
    hazards: Table  # most urgent first
    free_space: FreeSpace
    course_rad: float  # the direction of walking, against the head's heading
    findings: Findings = field(default_factory=dict)


def hazard_records(hazards: Table) -> list[dict[str, object]]:
    """The rows as JSON can hold them: kinds by name, and null where there is no contact."""
    records = []
    for row in hazards.values.tolist():
        record: dict[str, object] = {
            name: round(value, 3) if np.isfinite(value) else None
            for name, value in zip(hazards.names, row, strict=True)
        }
        whole = {name: int(row[hazards.names.index(name)]) for name in ("kind", "id", "label")}
        records.append({"kind": None} | record | whole | {"kind": Kind(whole["kind"]).name})
    return records
