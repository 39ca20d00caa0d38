"""The camera's motion as `nav_msgs/Odometry`."""

from typing import Any

import numpy as np
from nav_msgs.msg import Odometry

from sov_seg.ground.motion import Motion
from sov_seg.ros.messages.converting import pose_message
from sov_seg.sensors.decoding import CAMERA_FRAME

# Filters take a variance of 0 for "not given", or divide by it.
_LEAST_VARIANCE = 1e-6


def odometry_message(motion: Motion, head: Any) -> Any:
    """The pose's covariance is in odom and grows without bound. The twist is in the camera's axes."""
    message = Odometry(header=head, child_frame_id=CAMERA_FRAME)
    message.pose.pose = pose_message(motion.odom_from_camera)
    linear, angular = message.twist.twist.linear, message.twist.twist.angular
    linear.x, linear.y, linear.z = (motion.velocity_m_s @ motion.odom_from_camera[:3, :3]).tolist()
    angular.x, angular.y, angular.z = motion.turn_rate_rad_s.tolist()
    pose = [motion.travel_variance_m2] * 3 + [motion.tilt_variance_rad2] * 2
    twist = [motion.speed_variance_m2_s2] * 3 + [motion.turn_rate_variance_rad2_s2] * 3
    message.pose.covariance[::7] = np.maximum([*pose, motion.turn_variance_rad2], _LEAST_VARIANCE)
    message.twist.covariance[::7] = np.maximum(twist, _LEAST_VARIANCE)
    return message
