"""The streams that a rig can have, by the names that launch arguments and commands give them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sov_seg.core.errors import InputError
from sov_seg.core.frames import BANDS
from sov_seg.core.parameters import refuse_unknown

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
INFO, IMU = "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/Imu"
FIX, TRANSFORMS = "sensor_msgs/msg/NavSatFix", "tf2_msgs/msg/TFMessage"
ROLES = ("left", "right", "depth")
# In place of a topic: do without this stream.
NONE = "none"
# How the names of their topics begin, as the makers' drivers have them.
CAMERAS = {"realsense": "/camera", "oak": "/oak", "zed": "/zed", "orbbec": "/camera"}


class Stream(NamedTuple):
    topic: str  # of the graph, unless it is remapped
    kind: str


STREAMS = {
    "tf_static": Stream("/tf_static", TRANSFORMS),
    **{f"{role}_info": Stream(f"{role}/camera_info", INFO) for role in ROLES},
    **{f"{role}_image": Stream(f"{role}/image_raw", IMAGE) for role in (*BANDS, *ROLES[::-1])},
    "imu": Stream("imu/data", IMU),
    "gyro": Stream("imu/gyro", IMU),
    "accel": Stream("imu/accel", IMU),
    "gps": Stream("gps/fix", FIX),
}


@dataclass(frozen=True)
class TopicChoice:
    """What the user has said of the topics. All else is found from their names."""

    camera: str = ""  # one of CAMERAS, or a namespace
    named: Mapping[str, str] = field(default_factory=dict)  # stream → topic

    def __post_init__(self) -> None:
        if self.camera and not self.camera.startswith("/") and self.camera not in CAMERAS:
            raise InputError(
                f"camera is {self.camera!r}; it must be {', '.join(CAMERAS)}, "
                "or a namespace such as /my_camera"
            )

    @staticmethod
    def parse(words: Iterable[str]) -> "TopicChoice":
        """From words such as `left_image:=/cam0/image`. A stream's own topic names it too."""
        by_topic = {stream.topic.lstrip("/"): name for name, stream in STREAMS.items()}
        given: dict[str, str] = {}
        for word in words:
            name, _, value = word.partition(":=")
            if not value:
                raise InputError(f"{word!r} names no topic; write as in left_image:=/cam0/image")
            name = by_topic.get(name.lstrip("/"), name)
            refuse_unknown("stream", name, ["camera", *STREAMS])
            if given.setdefault(name, value) != value:
                raise InputError(f"{name} is given twice: as {given[name]} and as {value}")
        return TopicChoice(given.pop("camera", ""), given)

    def __str__(self) -> str:
        given = {"camera": self.camera, **self.named}
        return " ".join(f"{name}:={value}" for name, value in given.items() if value)

    def includes(self, topic: str) -> bool:
        """Whether the topic is the chosen camera's."""
        start = CAMERAS.get(self.camera) or f"{self.camera.rstrip('/')}/"
        return f"/{topic.lstrip('/')}".startswith(start)
