"""Broadcasts odom → camera → wearer on /tf. Nothing else depends on it."""

from importlib.util import find_spec
from typing import Any

from geometry_msgs.msg import TransformStamped

from sov_seg.core.errors import InputError
from sov_seg.core.geometry import inverse
from sov_seg.ground.motion import Motion
from sov_seg.ros.messages.channels import MOTION
from sov_seg.ros.messages.converting import ODOM_FRAME, WEARER_FRAME, header, pose_message
from sov_seg.ros.runtime.inputs import ChannelInputs
from sov_seg.ros.runtime.node import Worker
from sov_seg.sensors.decoding import CAMERA_FRAME


class Tf(Worker):
    name = "tf"

    def setup(self) -> None:
        if not find_spec("tf2_ros"):
            raise InputError("tf:=true needs tf2_ros, which only a system install of ROS 2 has")
        from tf2_ros import TransformBroadcaster

        self._broadcaster = TransformBroadcaster(self.node)
        ChannelInputs(
            self,
            [MOTION],
            lambda stamp_ns, decode: self._broadcaster.sendTransform(
                transforms(stamp_ns, *decode())
            ),
        )


def transforms(stamp_ns: int, motion: Motion) -> list[Any]:
    messages = []
    for parent, child, matrix in (
        (ODOM_FRAME, CAMERA_FRAME, motion.odom_from_camera),
        (CAMERA_FRAME, WEARER_FRAME, inverse(motion.wearer_from_camera)),
    ):
        messages.append(
            message := TransformStamped(header=header(stamp_ns, parent), child_frame_id=child)
        )
        shift = message.transform.translation
        shift.x, shift.y, shift.z = matrix[:3, 3].tolist()
        message.transform.rotation = pose_message(matrix).orientation
    return messages


NODE = Tf
