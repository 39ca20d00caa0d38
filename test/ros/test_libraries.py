"""What the nodes need of message_filters, cv_bridge and tf_transformations, whichever is installed."""

import numpy as np
import pytest
from scenes import motion
from sensor_msgs.msg import Image

from sov_seg.core.geometry import rigid, rotation_matrix
from sov_seg.ros.messages.converting import header, image_message, pose_message
from sov_seg.ros.nodes.tf import transforms
from sov_seg.ros.runtime.inputs import Synchroniser
from sov_seg.sensors.decoding import raw_pixels, stamp_ns


@pytest.mark.parametrize(
    ("shape", "kind", "encoding"),
    [
        ((3, 5, 3), "u1", "bgr8"),
        ((3, 5), "u1", "mono8"),
        ((3, 5), "f4", "32FC1"),
    ],
)
def test_an_image_goes_there_and_back(shape, kind, encoding):
    pixels = np.arange(np.prod(shape)).reshape(shape).astype(kind)[:, ::-1]
    message = image_message(pixels, header(1_500_000_000, "eye"))
    assert (message.encoding, message.step * 3, stamp_ns(message)) == (
        encoding,
        pixels.nbytes,
        1_500_000_000,
    )
    np.testing.assert_array_equal(raw_pixels(message), pixels)


def test_quaternions_are_x_y_z_w():
    q = pose_message(rigid(rotation_matrix([0, 0, np.pi / 2]))).orientation
    assert (q.x, q.y, q.z * q.w) == pytest.approx((0, 0, 0.5))


def test_the_second_lap_pairs_as_well_as_the_first_despite_leftovers():
    pairs = []
    synchroniser = Synchroniser(
        2, lambda left, right: pairs.append(stamp_ns(right) - stamp_ns(left)), waiting=4
    )
    for lap in range(2):
        for index in range(1, 31):
            for eye in (0, 1) if lap or index <= 20 else (0,):
                synchroniser.add(eye, Image(header=header(index * 33_000_000, "")))
    assert pairs == [0] * 50


def test_the_transforms_put_the_wearer_under_the_camera():
    camera, wearer = transforms(1, motion(forward_m=2))
    assert (camera.header.frame_id, wearer.header.frame_id, wearer.child_frame_id) == (
        "odom",
        camera.child_frame_id,
        "wearer",
    )
    assert (camera.transform.translation.x, wearer.transform.translation.y) == pytest.approx(
        (2, 1.65)
    )
