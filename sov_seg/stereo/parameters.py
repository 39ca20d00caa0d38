"""Parameters of the stereo stage."""

from dataclasses import dataclass

from sov_seg.core.parameters import Parameters, parameter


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
    orientation: str = parameter(
        "auto",
        "How the camera is mounted. `auto` follows TF, or an IMU that the pictures bear out.",
        choices=("auto", "upright", "upside_down"),
    )
    layout: str = parameter(
        "separate",
        "How the eyes arrive: on two topics, or both on the left one.",
        choices=("separate", "side_by_side", "luma_chroma"),
    )
    depth_scale: float = parameter(
        1.0,
        "Factor on the depth camera's values, which are read as uint16 millimetres or float metres."
        " 0.1 suits tenths of a millimetre.",
        "",
        (0.0001, 1000),
    )
    depth_time_offset_s: float = parameter(
        0.0,
        "How far depth is stamped ahead of its picture, until the head's motion has shown it.",
        "s",
        (-2, 2),
    )
    depth_forward_m: float = parameter(
        0.0,
        "How far the depth camera sits ahead of the left eye, beyond what its P says. Any of these six"
        " replaces TF.",
        "m",
        (-1, 1),
    )
    depth_left_m: float = parameter(
        0.0,
        "How far the depth camera sits to the left of the left eye, beyond what its P says.",
        "m",
        (-1, 1),
    )
    depth_up_m: float = parameter(
        0.0,
        "How far the depth camera sits above the left eye, beyond what its P says.",
        "m",
        (-1, 1),
    )
    depth_roll_deg: float = parameter(
        0.0, "Roll of the depth camera against the left eye.", "deg", (-180, 180)
    )
    depth_pitch_deg: float = parameter(0.0, "Its pitch, nose down positive.", "deg", (-180, 180))
    depth_yaw_deg: float = parameter(0.0, "Its yaw, to the left positive.", "deg", (-180, 180))

    @property
    def depth_place_m(self) -> tuple[float, float, float]:
        return self.depth_forward_m, self.depth_left_m, self.depth_up_m

    @property
    def depth_rpy_deg(self) -> tuple[float, float, float]:
        return self.depth_roll_deg, self.depth_pitch_deg, self.depth_yaw_deg
