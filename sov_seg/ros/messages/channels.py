"""How each stage's output travels: its topics under `sov_seg/`, and a lossless way there and back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from geometry_msgs.msg import Pose, PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from sensor_msgs.msg import CameraInfo, CompressedImage, Image, LaserScan, PointCloud2
from stereo_msgs.msg import DisparityImage

from sov_seg.core.camera import IDENTITY, numbers
from sov_seg.core.labelling import Labelling
from sov_seg.correction.corrected import Corrected
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.ground.motion import Motion
from sov_seg.guidance.results import Guidance
from sov_seg.hazards.results import SCAN_BEARINGS_RAD, SCAN_STEP_RAD, Surroundings
from sov_seg.model.votes import Votes
from sov_seg.ros.messages.converting import (
    ODOM_FRAME,
    WEARER_FRAME,
    image_message,
    point_message,
    table_message,
)
from sov_seg.ros.messages.odometry import odometry_message
from sov_seg.ros.messages.packing import pack, unpack
from sov_seg.sensors.decoding import CAMERA_FRAME
from sov_seg.stereo.view import View

T = TypeVar("T")

# As in stereo_image_proc, a disparity below the minimum is invalid.
_NO_DISPARITY = np.float32(-1)


class Topic(NamedTuple):
    name: str
    kind: type
    frame_id: str
    message: Callable[[Any, Any], Any]  # from the stage's output and a header


@dataclass(frozen=True, eq=False)
class Channel(Generic[T]):
    """Our own nodes read `packed`. `public` are for other programs."""

    kind: type[T]
    name: str
    public: tuple[Topic, ...] = ()

    @property
    def packed(self) -> Topic:
        return Topic(f"packed/{self.name}", CompressedImage, CAMERA_FRAME, pack)

    def decode(self, message: Any) -> T:
        return unpack(self.kind, message)


def _table_topic(name: str, topic: str) -> Topic:
    return Topic(
        topic,
        PointCloud2,
        WEARER_FRAME,
        lambda value, head: table_message(getattr(value, name), head),
    )


def _image_topic(name: str, topic: str) -> Topic:
    return Topic(
        topic, Image, CAMERA_FRAME, lambda value, head: image_message(getattr(value, name), head)
    )


def _camera_info(view: View, head: Any) -> Any:
    camera = view.camera
    return CameraInfo(
        header=head,
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        k=numbers(camera.matrix),
        r=IDENTITY,
        p=numbers(np.column_stack([camera.matrix, np.zeros(3)])),
    )


def _disparity(view: View, head: Any) -> Any:
    camera, known = view.camera, np.fmax(view.disparity, _NO_DISPARITY)
    message = DisparityImage(
        header=head,
        image=image_message(known, head),
        f=camera.fx,
        t=camera.baseline_m,
        max_disparity=max(float(known.max()), 1.0),
        delta_d=1 / 32,
    )
    message.valid_window.width, message.valid_window.height = camera.width, camera.height
    return message


def _scan(value: Surroundings, head: Any) -> Any:
    free = value.free_space
    scan = LaserScan(
        header=head,
        angle_min=float(SCAN_BEARINGS_RAD[0]),
        angle_max=float(SCAN_BEARINGS_RAD[-1]),
        angle_increment=SCAN_STEP_RAD,
        range_min=free.range_min_m,
        range_max=free.range_max_m,
    )
    scan.ranges.frombytes(free.ranges_m.tobytes())
    scan.intensities.frombytes(free.blocked.astype(np.float32).tobytes())
    return scan


def _route(value: Guidance, head: Any) -> Any:
    poses = [Pose(position=point_message(place)) for place in value.route_m]
    return Path(header=head, poses=[PoseStamped(header=head, pose=pose) for pose in poses])


def _grid(value: Surroundings, head: Any) -> Any:
    grid, message = value.grid, OccupancyGrid(header=head)
    info = message.info
    info.map_load_time, info.resolution = head.stamp, grid.cell_m
    info.height, info.width = grid.values.shape
    info.origin.position.x, info.origin.position.y = grid.first_x_m, grid.first_y_m
    message.data.frombytes(grid.values.tobytes())
    return message


VIEW = Channel(
    View,
    "view",
    public=(
        Topic("left/camera_info", CameraInfo, CAMERA_FRAME, _camera_info),
        _image_topic("image", "left/image_rect"),
        Topic("disparity", DisparityImage, CAMERA_FRAME, _disparity),
    ),
)
MOTION = Channel(Motion, "motion", (Topic("odom", Odometry, ODOM_FRAME, odometry_message),))
SURROUNDINGS = Channel(
    Surroundings,
    "surroundings",
    public=(
        _table_topic("hazards", "hazards"),
        _table_topic("objects", "objects"),
        Topic("free_space", LaserScan, WEARER_FRAME, _scan),
        Topic("grid", OccupancyGrid, WEARER_FRAME, _grid),
    ),
)
GUIDANCE = Channel(
    Guidance,
    "guidance",
    public=(_table_topic("table", "guidance"), Topic("route", Path, WEARER_FRAME, _route)),
)
FUSED = Channel(Fused, "fused")
SUPERPIXELS = Channel(Superpixels, "superpixels", (_table_topic("table", "superpixels/features"),))
VOTES = Channel(Votes, "votes", (_table_topic("table", "superpixels/votes"),))
CORRECTED = Channel(Corrected, "corrected")
LABELLING = Channel(
    Labelling,
    "labelling",
    public=(_image_topic("labels", "labels"), _image_topic("confidence", "confidence")),
)
