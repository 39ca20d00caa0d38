"""Sensor messages as drivers send them, and bags of them as other tools write them."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from rosbags import rosbag1, rosbag2
from transforms3d.quaternions import mat2quat

from sov_seg.recordings.bag_files import ros1_typestore
from sov_seg.recordings.serialising import serialise, typestore


def image(pixels, encoding, padding=0, big_endian=False, stamp_ns=0):
    pixels = pixels.byteswap() if big_endian else pixels
    rows = np.pad(
        np.ascontiguousarray(pixels).view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding))
    )
    header = SimpleNamespace(stamp=SimpleNamespace(sec=stamp_ns // 10**9, nanosec=stamp_ns % 10**9))
    return SimpleNamespace(
        header=header,
        height=len(pixels),
        width=pixels.shape[1],
        encoding=encoding,
        is_bigendian=big_endian,
        step=rows.shape[1],
        data=rows.ravel(),
    )


def messages_of(frames):
    return [
        (f"/{topic}", typestore().deserialize_cdr(data, kind))
        for frame in frames
        for topic, kind, _, data in serialise(frame)
    ]


def write_bag(path, messages, storage="mcap", compression=None):
    ros1 = storage == "ros1"
    writer = (
        rosbag1.Writer(path)
        if ros1
        else rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
    )
    if compression and ros1:
        writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
    elif compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    store, links = ros1_typestore() if ros1 else typestore(), {}
    with writer:
        for order, (topic, message) in enumerate(messages):
            kind = message.__msgtype__
            if topic not in links:
                links[topic] = writer.add_connection(topic, kind, typestore=store)
            data = typestore().serialize_cdr(message, kind)
            writer.write(
                links[topic], order + 1, typestore().cdr_to_ros1(data, kind) if ros1 else data
            )
    return path


def delayed(message, delay_ns):
    seconds, nanoseconds = divmod(
        message.header.stamp.sec * 10**9 + message.header.stamp.nanosec + delay_ns, 10**9
    )
    return replace(
        message,
        header=replace(
            message.header, stamp=replace(message.header.stamp, sec=seconds, nanosec=nanoseconds)
        ),
    )


def make(kind, *values):
    return typestore().types[kind.replace("/", "/msg/")](*values)


def in_frame(message, frame_id):
    return replace(message, header=replace(message.header, frame_id=frame_id))


def static_tf(*links):
    """Each link is (parent, child, `parent_from_child` as 4×4)."""
    return "/tf_static", make(
        "tf2_msgs/TFMessage",
        [
            make(
                "geometry_msgs/TransformStamped",
                make("std_msgs/Header", make("builtin_interfaces/Time", 0, 0), parent),
                child,
                make(
                    "geometry_msgs/Transform",
                    make("geometry_msgs/Vector3", *motion[:3, 3]),
                    make("geometry_msgs/Quaternion", *np.roll(mat2quat(motion[:3, :3]), -1)),
                ),
            )
            for parent, child, motion in links
        ],
    )
