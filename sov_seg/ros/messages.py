"""Arrays and tables as standard messages, and back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header

from sov_seg.arrays import Array
from sov_seg.ros.libraries import bridge, tf_transformations
from sov_seg.table import Table

WEARER_FRAME, ODOM_FRAME = "wearer", "odom"

_ENCODINGS = {"uint8": "mono8", "uint16": "mono16", "float32": "32FC1"}
_DATATYPES = {
    "uint8": PointField.UINT8,
    "float32": PointField.FLOAT32,
    "float64": PointField.FLOAT64,
}


def header(stamp_ns: int, frame_id: str) -> Any:
    seconds, nanoseconds = divmod(stamp_ns, 1_000_000_000)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame_id)


def image_message(pixels: Array, head: Any) -> Any:
    """(H, W, 3) goes as bgr8."""
    return bridge.cv2_to_imgmsg(
        pixels, "bgr8" if pixels.ndim == 3 else _ENCODINGS[pixels.dtype.name], head
    )


def image_array(message: Any) -> Array:
    return bridge.imgmsg_to_cv2(message)


def cloud_message(points: Array, head: Any) -> Any:
    """From a structured array with a row per point."""
    fields = [
        PointField(
            name=name,
            offset=offset,
            datatype=_DATATYPES[kind.base.name],
            count=kind.itemsize // kind.base.itemsize,
        )
        for name, (kind, offset, *_) in (points.dtype.fields or {}).items()
    ]
    message = PointCloud2(
        header=head,
        height=1,
        width=len(points),
        fields=fields,
        point_step=points.itemsize,
        row_step=points.nbytes,
    )
    message.data.frombytes(points.tobytes())
    return message


def table_message(table: Table, head: Any) -> Any:
    row = np.dtype([(name, np.float32) for name in table.names])
    return cloud_message(np.frombuffer(table.values.tobytes(), row), head)


def table_of(message: Any) -> Table:
    names = tuple(field.name for field in message.fields)
    return Table(names, np.frombuffer(message.data, np.float32).reshape(-1, len(names)))


def record_message(values: Mapping[str, Any], head: Any) -> Any:
    """A few named numbers and small arrays, exactly, as a table of one row."""
    arrays = [np.ravel(value).astype(np.float64) for value in values.values()]
    row = np.dtype(
        [(name, np.float64, len(array)) for name, array in zip(values, arrays, strict=True)]
    )
    return cloud_message(np.concatenate(arrays).view(row), head)


def record_of(message: Any) -> dict[str, Any]:
    """Single numbers come back as floats, the rest as flat arrays."""
    numbers = np.frombuffer(message.data, np.float64)
    parts = {field.name: numbers[field.offset // 8 :][: field.count] for field in message.fields}
    return {name: part.item() if len(part) == 1 else part for name, part in parts.items()}


def point_message(place: Array) -> Any:
    x, y, z = (*place.tolist(), 0.0)[:3]
    return Point(x=x, y=y, z=z)


def pose_message(pose: Array) -> Any:
    x, y, z, w = map(float, tf_transformations.quaternion_from_matrix(pose))
    return Pose(position=point_message(pose[:3, 3]), orientation=Quaternion(x=x, y=y, z=z, w=w))
