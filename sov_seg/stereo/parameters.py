"""Parameters of the stereo stage."""

from dataclasses import dataclass

from sov_seg.parameters import Parameters, parameter


@dataclass(frozen=True)
class StereoParameters(Parameters):
    max_disparity: int = parameter(
        128, "End of the search range. Nearer things get no depth.", "px", (16, 1000)
    )
    mode: str = parameter(
        "auto",
        "Source of depth. `auto` takes stereo outdoors, both indoors and the depth camera in the dark.",
        choices=("auto", "stereo", "depth", "fused"),
    )
    layout: str = parameter(
        "separate",
        "How the eyes arrive: on two topics, or both on the left one.",
        choices=("separate", "side_by_side", "luma_chroma"),
    )
