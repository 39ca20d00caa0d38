"""What the calibration and the rig file say of the sensors. It goes before what the messages say."""

from dataclasses import dataclass
from typing import Any

from sov_seg.sensors.calibration import Calibration


@dataclass(frozen=True)
class Given:
    calibration: Calibration | None = None
    layout: str = "separate"
    depth_offset_s: float = 0.0
    # Whether the rig file has the mounting, which a stage then applies in place of TF's.
    places_depth: bool = False
    places_imu: bool = False

    @staticmethod
    def of(calibration: Calibration | None, config: Any) -> "Given":
        """`config` is a `sov_seg.Config`."""
        stereo, ground = config.stereo, config.ground
        return Given(
            calibration,
            stereo.layout,
            stereo.depth_time_offset_s,
            any((*stereo.depth_rpy_deg, *stereo.depth_place_m)),
            any((ground.imu_roll_deg, ground.imu_pitch_deg, ground.imu_yaw_deg)),
        )
