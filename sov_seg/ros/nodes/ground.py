"""The ground stage, with the IMU's topic and the public odometry."""

from typing import Any

from sov_seg.ground.motion import Motion
from sov_seg.ground.stage import Ground
from sov_seg.ros.libraries import TFMessage
from sov_seg.ros.messages.channels import MOTION, VIEW
from sov_seg.ros.runtime.sensors import Sensors
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.sensors.imu_buffer import ImuBuffer
from sov_seg.sensors.imu_feed import ImuFeed
from sov_seg.sensors.transforms import StaticTransforms
from sov_seg.stereo.view import View


class GroundNode(StageNode):
    name, inputs, output = "ground", (VIEW,), MOTION

    def create_stage(self) -> Ground:
        return Ground(self.config.ground)

    def setup(self) -> None:
        self._transforms = StaticTransforms()
        self._feed, self._imu = ImuFeed(self.given, self._transforms), ImuBuffer()
        super().setup()
        # CameraInfo names the frame to which TF relates the IMU.
        for_tf = ("tf_static", "left_info", "depth_info") if TFMessage else ()
        self.sensors = [Sensors(self, ("imu", "gyro", "accel", *for_tf), self._take, depth=1)]

    def _take(self, stream: str, message: Any) -> None:
        if stream == "tf_static":
            self._transforms.add(message)
        else:
            self._feed.add(stream, message)

    def process(self, view: View) -> Motion:
        for reading in self._feed.drain():
            self._imu.add(reading)
        return self.stage.process(view, self._imu.take())

    def published(self, stamp_ns: int, value: Motion) -> None:
        self.values |= {
            "camera_height_m": round(value.height_m, 3),
            "ground": value.support.name.lower(),
        }


NODE = GroundNode
