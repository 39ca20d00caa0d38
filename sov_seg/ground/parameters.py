"""Parameters of the ground stage."""

from dataclasses import dataclass

from sov_seg.core.arrays import Array
from sov_seg.core.geometry import mounted
from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class GroundParameters(Parameters):
    camera_height_m: float = parameter(
        0.0,
        "Height of the camera when the wearer stands, as a strong prior. 0 finds it from the floor.",
        "m",
        (0, 3),
    )
    height_tolerance_m: float = parameter(
        0.4,
        "A surface further than this from the known height is not the ground until it is walked on.",
        "m",
        (0.05, 2),
    )
    max_slope_deg: float = parameter(
        12.0, "Steepest surface, against gravity, that is taken for the ground.", "deg", (1, 45)
    )
    max_carry_s: float = parameter(
        10.0, "How long a ground that is out of view is carried along a walk.", "s", (0, 120)
    )
    imu_roll_deg: float = parameter(
        0.0, "Roll of the IMU on the headset, on top of any calibration file.", "deg", (-180, 180)
    )
    imu_pitch_deg: float = parameter(
        0.0, "Pitch of the IMU against the camera, nose down positive.", "deg", (-180, 180)
    )
    imu_yaw_deg: float = parameter(
        0.0, "Yaw of the IMU against the camera, to the left positive.", "deg", (-180, 180)
    )
    imu_offset_s: float = parameter(
        0.0,
        "The IMU's stamp minus the image's, for one instant. Refined against the images.",
        "s",
        (-1.1, 1.1),
    )
    level_camera: bool = parameter(
        False, "Where nothing measures which way is up, take the camera as level."
    )

    @property
    def camera_from_imu(self) -> Array:
        return mounted((self.imu_roll_deg, self.imu_pitch_deg, self.imu_yaw_deg))[:3, :3]
