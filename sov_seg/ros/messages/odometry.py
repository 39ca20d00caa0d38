"""The camera's motion as `nav_msgs/Odometry`."""

from typing import Any

from nav_msgs.msg import Odometry

from sov_seg.ground.motion import Motion
from sov_seg.ros.messages.converting import pose_message
from sov_seg.sensors.decoding import CAMERA_FRAME, nanoseconds

# robot_localization's way of saying "do not trust this".
_UNTRACKED_VARIANCE = 1e6


def odometry_message(motion: Motion, head: Any) -> Any:
    message = Odometry(header=head, child_frame_id=CAMERA_FRAME)
    message.pose.pose = pose_message(motion.odom_from_camera)
    linear = message.twist.twist.linear
    linear.x, linear.y, linear.z = (motion.velocity_m_s @ motion.odom_from_camera[:3, :3]).tolist()
    if motion.track == nanoseconds(head.stamp) / 1e9:
        message.pose.covariance[::7] = message.twist.covariance[::7] = _UNTRACKED_VARIANCE
    return message
