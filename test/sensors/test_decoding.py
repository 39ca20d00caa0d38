from dataclasses import replace
from itertools import takewhile
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from drivers import image, messages_of
from scenes import texture

from sov_seg.core.camera import Rig
from sov_seg.core.errors import InputError
from sov_seg.sensors.context import ContextBuffer
from sov_seg.sensors.decoding import BitDepth, decode_camera, decode_depth, decode_image, raw_pixels
from sov_seg.sensors.layouts import split_eyes
from sov_seg.sensors.pairing import Pairer

BGR = cv2.resize(np.random.default_rng(0).integers(60, 200, (3, 4, 3), dtype=np.uint8), (750, 64))
GREY = texture(64, 750)


def compressed(pixels, suffix, form="", prefix=b""):
    return SimpleNamespace(format=form, data=prefix + cv2.imencode(suffix, pixels)[1].tobytes())


def bayer(pattern):
    mosaic = np.empty(BGR.shape[:2], np.uint8)
    for place, colour in zip(np.ndindex(2, 2), pattern, strict=True):
        mosaic[place[0] :: 2, place[1] :: 2] = BGR[
            place[0] :: 2, place[1] :: 2, "bgr".index(colour)
        ]
    return image(mosaic, f"bayer_{pattern}8")


def yuv(encoding):
    b, g, r = BGR.transpose(2, 0, 1).astype(float)
    y, u, v = (
        16 + 0.257 * r + 0.504 * g + 0.098 * b,
        128 - 0.148 * r - 0.291 * g + 0.439 * b,
        128 + 0.439 * r - 0.368 * g - 0.071 * b,
    )
    u[:, 1::2] = v[:, ::2]
    return image(
        np.rint(np.dstack([y, u] if "yuy" in encoding else [u, y])).astype(np.uint8), encoding
    )


@pytest.mark.parametrize(
    "message",
    [
        image(BGR, "bgr8", padding=2),
        image(BGR[..., ::-1], "rgb8"),
        image(np.dstack([BGR, GREY]), "bgra8"),
        image(BGR.astype(np.uint16) * 257, "bgr16", big_endian=True),
        *map(bayer, ("rggb", "bggr", "gbrg", "grbg")),
        *map(yuv, ("yuv422", "yuv422_yuy2", "uyvy", "yuyv")),
        compressed(BGR, ".png"),
        compressed(BGR.astype(np.uint16) * 16, ".png"),
        compressed(raw_pixels(bayer("grbg")), ".png", "bayer_grbg8; png compressed "),
        SimpleNamespace(**vars(image(BGR, "bgr8", padding=2)) | {"step": 0}),
        compressed(BGR, ".jpg"),
    ],
    ids=lambda message: getattr(message, "encoding", "compressed"),
)
def test_every_encoding_gives_the_same_picture(message):
    assert cv2.absdiff(*BitDepth().narrow(decode_image(message), BGR)).mean() < 1.5


def test_any_padding_and_byte_order_gives_the_same_grey():
    rng, bits = np.random.default_rng(0), BitDepth()
    bits.narrow(np.uint16([65535]))
    for _ in range(60):
        grey, wide = GREY[: rng.integers(1, 64), : rng.integers(1, 99)], rng.random() < 0.5
        pixels = grey.astype(np.uint16) * 257 if wide else grey
        message = image(pixels, "mono16" if wide else "mono8", rng.integers(8), rng.random() < 0.5)
        np.testing.assert_array_equal(*bits.narrow(decode_image(message), grey))


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        (SimpleNamespace(**vars(image(BGR, "bgr8")) | {"data": bytes(100)}), "came with 100 bytes"),
        (SimpleNamespace(format="jpeg", data=b"\xff\xd8 nothing"), "does not decode"),
        (SimpleNamespace(format="jpeg", data=b""), "does not decode"),
        (image(GREY, "hologram"), "'hologram'"),
    ],
)
def test_a_broken_image_is_named(message, cause):
    with pytest.raises(InputError, match=cause):
        decode_image(message)


@pytest.mark.parametrize("bits", [10, 12, 14, 16])
def test_mono16_of_any_depth_gives_the_same_grey_also_when_the_light_then_fails(bits):
    camera = BitDepth()
    for grey in (GREY, GREY // 20):
        message = image(grey.astype(np.uint16) << (bits - 8), "mono16")
        np.testing.assert_array_equal(*camera.narrow(decode_image(message), grey))


def rvl(depth_mm):
    """As Wilson's paper describes it, one number at a time."""
    numbers, previous, rest = [], 0, depth_mm.ravel().tolist()
    while rest:
        zeros = len(list(takewhile(lambda value: not value, rest)))
        values = list(takewhile(bool, rest[zeros:]))
        numbers += [zeros, len(values)]
        for value in values:
            numbers.append(2 * abs(value - previous) - (value < previous))
            previous = value
        rest = rest[zeros + len(values) :]
    digits = ""
    for number in numbers:
        *first, last = reversed(f"{number:o}")
        digits += "".join(f"{int(digit) + 8:x}" for digit in first) + last
    words = [int(digits[k : k + 8].ljust(8, "0"), 16) for k in range(0, len(digits), 8)]
    return bytes(12) + np.array([*depth_mm.shape[::-1], *words], "<u4").tobytes()


@pytest.mark.parametrize("holes", [0, 0.3, 1])
def test_rvl_depth_is_the_same_depth_and_is_refused_when_cut(holes):
    rng = np.random.default_rng(0)
    depth_mm = rng.integers(1, 65535, (20, 30), np.uint16) * (rng.random((20, 30)) >= holes)
    message = SimpleNamespace(format="16UC1; compressedDepth rvl", data=rvl(depth_mm))
    np.testing.assert_array_equal(decode_depth(message), decode_depth(image(depth_mm, "16UC1")))
    with pytest.raises(InputError, match="does not decode"):
        decode_depth(SimpleNamespace(format=message.format, data=message.data[:-8]))


def test_both_eyes_in_one_frame_are_split():
    other = GREY[::-1]
    for message, layout in (
        (image(np.hstack([GREY, other]), "mono8"), "side_by_side"),
        (image(np.dstack([GREY, other]), "yuv422_yuy2"), "luma_chroma"),
    ):
        np.testing.assert_array_equal(split_eyes(message, layout), (GREY, other))


def test_depth_follows_rep_117_and_118():
    millimetres, metres = np.uint16([[0, 1500]]), np.float32([[0, 1.5, np.nan, np.inf, -np.inf]])
    np.testing.assert_array_equal(
        decode_depth(image(metres, "32FC1")), [[np.nan, 1.5, np.nan, np.inf, -np.inf]]
    )
    inverse = compressed(
        np.uint16([[0, 1000]]),
        ".png",
        "32FC1; compressedDepth",
        bytes(4) + np.float32([1800, -200]).tobytes(),
    )
    for message in (
        image(millimetres, "16UC1"),
        compressed(millimetres, ".png", "16UC1; compressedDepth png", bytes(12)),
        inverse,
    ):
        np.testing.assert_array_equal(decode_depth(message), [[np.nan, 1.5]])


@pytest.fixture
def infos(frames):
    messages = dict(messages_of(frames[:1]))
    return messages["/left/camera_info"], messages["/right/camera_info"]


def test_binning_and_roi_are_applied_once_to_tx_too(infos):
    roi = replace(infos[0].roi, x_offset=100, y_offset=20, width=600, height=300)
    camera = Rig(
        *(decode_camera(replace(info, binning_x=2, binning_y=2, roi=roi)) for info in infos)
    ).pinhole
    assert (camera.width, camera.height, camera.fx, camera.cx, camera.baseline_m) == pytest.approx(
        (300, 150, 200, 148.75, 0.12)
    )


def test_rectified_input_needs_only_p_and_raw_input_needs_k(infos):
    zeros = np.zeros(9)
    assert decode_camera(
        replace(infos[1], k=zeros, r=zeros, d=zeros[:0], distortion_model="")
    ) == decode_camera(infos[1], rectified=True)
    with pytest.raises(InputError, match="field K is all zeros"):
        decode_camera(replace(infos[1], k=zeros))
    with pytest.raises(InputError, match="'double_sphere'"):
        decode_camera(replace(infos[1], distortion_model="double_sphere"))


@pytest.mark.parametrize(
    ("left_tx", "right_tx", "outcome"),
    [
        (48, 0, None),
        (20, -28, None),
        (0, 0, "of 0 m"),
        (-48, -48, "of 0 m"),
        (-48, 0, "swapped"),
        (0, -3584, "8.96 m"),
    ],
)
def test_the_baseline_is_the_difference_of_the_two_tx(infos, left_tx, right_tx, outcome):
    eyes = [
        decode_camera(replace(info, p=np.r_[info.p[:3], tx, info.p[4:]]))
        for info, tx in zip(infos, (left_tx, right_tx), strict=True)
    ]
    if outcome is None:
        assert Rig(*eyes).baseline_m == pytest.approx(0.12)
    else:
        with pytest.raises(InputError, match=outcome):
            Rig(*eyes)


@pytest.mark.parametrize("seed", range(20))
def test_eyes_pair_within_5_ms_never_across_frames_and_again_on_the_next_lap(seed):
    rng, pairer = np.random.default_rng(seed), Pairer(2, 8)
    for lap in range(2):
        sent = [
            (k + rng.uniform(0, 3), eye, k)
            for k in range(100)
            for eye in (0, 1)
            if lap or rng.random() > 0.05
        ]
        pairs = [
            pair
            for _, eye, k in sorted(sent)
            if (pair := pairer.add(eye, k * 33_000_000 + eye * 2_000_000, k))
        ]
        assert all(left == right for left, right in pairs)
        assert len(pairs) >= len(sent) - 100


def test_a_faster_camera_is_registered_in_time():
    buffer, period_ns = ContextBuffer(), round(100_000_000 / 3.1)
    for index in range(40):
        buffer.add(
            "i0", image(np.full((2, 2), index, np.uint8), "mono8", stamp_ns=index * period_ns)
        )
    assert [buffer.at(frame * 100_000_000).bands["i0"].pixels[0, 0] for frame in (1, 5, 10)] == [
        3,
        15,
        31,
    ]
    assert not buffer.at(5_000_000_000).bands
