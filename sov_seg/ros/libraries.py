"""The one place that chooses between ROS 2's own libraries and the portable stand-ins."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any


def _choose(name: str) -> Any:
    return import_module(name if find_spec(name) else f"sov_seg.ros.portable.{name}")


message_filters = _choose("message_filters")
bridge = _choose("cv_bridge").CvBridge()
tf_transformations = _choose("tf_transformations")
# A message type cannot be stood in for. Without it the live graph reads no TF.
TFMessage = import_module("tf2_msgs.msg").TFMessage if find_spec("tf2_msgs") else None
