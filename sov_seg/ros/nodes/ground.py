"""The ground stage, with the IMU's topic and the public odometry."""

from nav_msgs.msg import Odometry
from sensor_msgs.msg import Imu

from sov_seg.ground.motion import Motion
from sov_seg.ground.stage import Ground
from sov_seg.recordings.assembly import ImuBuffer
from sov_seg.recordings.calibration import Calibration
from sov_seg.recordings.sensor_messages import CAMERA_FRAME, decode_imu
from sov_seg.ros.channels import MOTION, VIEW
from sov_seg.ros.inputs import SensorInput
from sov_seg.ros.messages import ODOM_FRAME, header, pose_message
from sov_seg.ros.node import QUEUE
from sov_seg.ros.stage_node import StageNode
from sov_seg.stereo.view import View

_IMU_DEPTH = 1000
# robot_localization's way of saying "do not trust this".
_UNTRACKED_VARIANCE = 1e6


class GroundNode(StageNode):
    name, inputs, output = "ground", (VIEW,), MOTION

    def create_stage(self) -> Ground:
        return Ground(self.config.ground)

    def setup(self) -> None:
        files = self.options.calibration_files
        rig = Calibration(files).any_rig if files else None
        self._odometry = self.node.create_publisher(Odometry, "sov_seg/odom", QUEUE)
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
        return self.stage.process(view, self._imu.take(view.stamp_ns))

    def published(self, stamp_ns: int, value: Motion) -> None:
        self.values |= {
            "camera_height_m": round(value.height_m, 3),
            "ground": value.support.name.lower(),
        }
        if self._odometry.get_subscription_count():
            message = Odometry(header=header(stamp_ns, ODOM_FRAME), child_frame_id=CAMERA_FRAME)
            message.pose.pose, linear = (
                pose_message(value.odom_from_camera),
                message.twist.twist.linear,
            )
            linear.x, linear.y, linear.z = (
                value.velocity_m_s @ value.odom_from_camera[:3, :3]
            ).tolist()
            if value.track == stamp_ns / 1e9:
                message.pose.covariance[::7] = message.twist.covariance[::7] = _UNTRACKED_VARIANCE
            self._odometry.publish(message)


NODE = GroundNode
