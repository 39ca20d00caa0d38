"""The parameters of nodes, beyond those of their stages."""

from dataclasses import dataclass
from pathlib import Path

from sov_seg.core.parameters import Parameters, parameter


@dataclass(frozen=True)
class NodeParameters(Parameters):
    preset: str = parameter("default", "A shipped set of parameters.")
    config: str = parameter("", "A parameter file, applied on top of the preset.")
    set: str = parameter(
        "", "Single parameters, as `stereo.max_disparity=192; hazards.alert_range_m=5`."
    )
    model: str = parameter("", "A model file in place of the preset's.")
    calibration: str = parameter(
        "", "One calibration file, or `left,right`, in place of CameraInfo."
    )
    camera: str = parameter("", "realsense, oak, zed, orbbec or a namespace: whose topics to find.")
    replay_waits: bool = parameter(
        False, "Frames come from a replay that waits for each, so a wait is no blind spell."
    )

    @property
    def calibration_files(self) -> list[Path]:
        return [
            Path(name.strip()).expanduser() for name in self.calibration.split(",") if name.strip()
        ]


@dataclass(frozen=True)
class ReplayParameters(NodeParameters):
    bag: str = parameter("", "The recording to play.")
    rate: float = parameter(
        1.0,
        "Speed against real time. 0 waits for each frame's labels, so that none is dropped.",
        "",
        (0, 100),
    )
    topics: str = parameter("", "The bag's topics to take, as `left_image:=/cam0/image imu:=none`.")
    loop: bool = parameter(False, "Start again at the end.")
    fps: float = parameter(
        0.0,
        "Take a folder as a sequence at this rate. 0 leaves it as it is.",
        "Hz",
        (0, 1000),
    )


@dataclass(frozen=True)
class OutputParameters(NodeParameters):
    out: str = parameter("", "The folder to write to.")
    source: str = parameter("", "What the report calls its input.")


@dataclass(frozen=True)
class RecorderParameters(OutputParameters):
    sensors: bool = parameter(True, "Save the sensors' topics, beside what the wearer was told.")
