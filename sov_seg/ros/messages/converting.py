"""Arrays and tables as standard messages, and back."""

from functools import lru_cache
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from sov_seg.core.arrays import Array
from sov_seg.core.table import Table
from sov_seg.ros.libraries import bridge, tf_transformations

WEARER_FRAME, ODOM_FRAME = "wearer", "odom"

_DATATYPES = {
    "uint8": PointField.UINT8,
    "float32": PointField.FLOAT32,
}


def header(stamp_ns: int, frame_id: str) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 1_000_000_000)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def image_message(pixels: Array, head: Any) -> Any:
    """From uint8: (H, W, 3) goes as bgr8. From float32: (H, W)."""
    encoding = "bgr8" if pixels.ndim == 3 else "mono8" if pixels.itemsize == 1 else "32FC1"
    return bridge.cv2_to_imgmsg(pixels, encoding, head)


def cloud_message(points: Array, head: Any) -> Any:
    """From a structured array with a row per point."""
    message = PointCloud2(
        header=head, height=1, width=len(points), point_step=points.itemsize, row_step=points.nbytes
    )
    message.fields.extend(_fields(points.dtype))
    message.data.frombytes(points.tobytes())
    return message


@lru_cache(maxsize=8)
def _fields(row: np.dtype[Any]) -> list[Any]:
    return [
        PointField(name=name, offset=offset, datatype=_DATATYPES[kind.name], count=1)
        for name, (kind, offset, *_) in (row.fields or {}).items()
    ]


def table_message(table: Table, head: Any) -> Any:
    row = np.dtype([(name, np.float32) for name in table.names])
    return cloud_message(np.frombuffer(table.values.tobytes(), row), head)


def point_message(place: Array) -> Any:
    x, y, z = (*place.tolist(), 0.0)[:3]
    return Point(x=x, y=y, z=z)


def pose_message(pose: Array) -> Any:
    x, y, z, w = map(float, tf_transformations.quaternion_from_matrix(pose))
    return Pose(position=point_message(pose[:3, 3]), orientation=Quaternion(x=x, y=y, z=z, w=w))
