"""Parameters of the guidance stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class GuidanceParameters(Parameters):
    room_m: float = parameter(
        0.3,
        "Room to spare on each side of `hazards.corridor_width_m`, where there is any.",
        "m",
        (0, 1),
        live=True,
    )
    stop_range_m: float = parameter(
        1.1,
        "Stop is said this far before what bars the way, plus what is walked in `delay_s`.",
        "m",
        (0.6, 3),
        live=True,
    )
    delay_s: float = parameter(
        0.4, "From a frame until the wearer acts on its advice.", "s", (0, 1.5), live=True
    )
