"""Parameters of the guidance stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class GuidanceParameters(Parameters):
    stop_range_m: float = parameter(
        1.2, "Stop is said this far before what bars the way.", "m", (0.5, 4), live=True
    )
