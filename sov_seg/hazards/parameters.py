"""Parameters of the hazards stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class HazardParameters(Parameters):
    corridor_width_m: float = parameter(
        0.8, "Width of the path that must be clear.", "m", (0.3, 5), live=True
    )
    wearer_height_m: float = parameter(
        1.75,
        "What hangs lower than this, plus `head_room_m`, is in the way.",
        "m",
        (0.8, 2.5),
        live=True,
    )
    head_room_m: float = parameter(0.2, "Clearance kept above the head.", "m", (0, 1), live=True)
    alert_range_m: float = parameter(
        4.0, "Standing hazards are reported within this distance.", "m", (1, 15), live=True
    )
    object_range_m: float = parameter(
        14.0, "Objects and free ground are looked for within this distance.", "m", (3, 40)
    )
    approach_time_s: float = parameter(
        4.0, "Moving things are reported this long before contact.", "s", (1, 15), live=True
    )
    companion_range_m: float = parameter(
        1.8,
        "What keeps pace within this distance is a dog, a guide or a cane. 0 reports them all.",
        "m",
        (0, 3),
        live=True,
    )
    memory_s: float = parameter(
        20.0,
        "How long ground and things are remembered out of view; edges ten times as long.",
        "s",
        (0, 600),
    )

    def head_m(self, camera_height_m: float) -> float:
        """The top of the head. A camera above the usual one's is on a taller wearer."""
        taller = camera_height_m > HazardParameters.wearer_height_m
        return max(self.wearer_height_m, camera_height_m if taller else 0)
