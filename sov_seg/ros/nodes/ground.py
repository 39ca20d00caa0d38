"""The ground stage, with the IMU's topic and the public odometry."""

from sensor_msgs.msg import Imu

from sov_seg.ground.motion import Motion
from sov_seg.ground.stage import Ground
from sov_seg.ros.messages.channels import MOTION, VIEW
from sov_seg.ros.runtime.inputs import SensorInput
from sov_seg.ros.runtime.stage_node import StageNode
from sov_seg.sensors.calibration import Calibration
from sov_seg.sensors.decoding import decode_imu
from sov_seg.sensors.imu_buffer import ImuBuffer
from sov_seg.stereo.view import View

_IMU_DEPTH = 1000


class GroundNode(StageNode):
    name, inputs, output = "ground", (VIEW,), MOTION

    def create_stage(self) -> Ground:
        return Ground(self.config.ground)

    def setup(self) -> None:
        files = self.options.calibration_files
        rig = Calibration(files).any_rig if files else None
        super().setup()
        self._imu = ImuBuffer()
        self.sensors = [
            SensorInput(
                self,
                "imu/data",
                Imu,
                lambda message: self._imu.add(decode_imu(message, rig)),
                _IMU_DEPTH,
            )
        ]

    def process(self, view: View) -> Motion:
        return self.stage.process(view, self._imu.take())

    def published(self, stamp_ns: int, value: Motion) -> None:
        self.values |= {
            "camera_height_m": round(value.height_m, 3),
            "ground": value.support.name.lower(),
        }


NODE = GroundNode
