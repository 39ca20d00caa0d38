"""Depth whose stamps are wrong, and depth that is stamped rightly but comes late."""

from dataclasses import replace

import numpy as np
import pytest
from drivers import delayed, in_frame, messages_of

from sov_seg import open_recording
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.conditions import Condition
from sov_seg.core.frames import DepthImage
from sov_seg.sensors.assembly import Assembler
from sov_seg.sensors.given import Given
from sov_seg.sensors.streams import STREAMS
from sov_seg.sensors.transforms import StaticTransforms

PERIOD_NS = 66_666_667


def assembled(frames, offset_s=0.0, late_frames=0, every=1):
    """Each shot, with how many frames older than its picture its depth is. None if it has none."""
    names = {stream: topic for stream, (topic, _) in STREAMS.items()}
    assembler, sent, shots, index_of = Assembler(names, Given(), StaticTransforms()), [], [], {}
    for index, frame in enumerate(frames):
        for topic, message in messages_of([frame]):
            if topic.startswith("/depth") and index % every == 0:
                message = in_frame(delayed(message, round(offset_s * 1e9)), "depth")
                sent.append((index + late_frames + 0.5, topic, message))
            elif topic.startswith(("/left", "/right")):
                sent.append((index, topic, message))
            index_of[id(message)] = index
    for _, topic, message in sorted(sent, key=lambda item: item[0]):
        role = topic.split("/")[1]
        if "info" in topic:
            assembler.cameras.add_info(role, message)
        else:
            roles = {"left", "depth"} | ({"right"} if frames[0].rig.right else set())
            shots += assembler.add_image(role, message, roles)
    shots = [shot for shot in shots if "left" in shot.images]
    ages = [
        index_of[id(shot.images["left"])] - index_of[id(shot.images["depth"])]
        if "depth" in shot.images
        else None
        for shot in shots
    ]
    return assembler.clock, shots, ages


@pytest.mark.parametrize("offset_s", [-1, -0.4, -0.133, -0.05, 0.025, 0.067, 0.3, 1, 3600])
def test_a_wrong_clock_is_measured_and_removed(rgbd_frames, offset_s):
    clock, shots, ages = assembled(rgbd_frames, offset_s)
    assert clock.measured_ns / 1e9 == pytest.approx(offset_s, abs=0.015)
    assert ages[-20:] == [0] * 20
    assert "removed" in shots[-1].findings[Condition.DEPTH_OFFSET]
    # Only an offset too small to show in the arrivals gives the depth before, until it is measured.
    assert max(age for age in ages if age is not None) <= (0 < offset_s < 0.1)


@pytest.mark.parametrize("late_frames", [0, 1, 3])
def test_depth_that_comes_a_little_late_is_waited_for(rgbd_frames, late_frames):
    clock, shots, ages = assembled(rgbd_frames, late_frames=late_frames)
    assert (clock.measured_ns, ages) == (0, [0] * len(rgbd_frames))
    assert not any(shot.findings for shot in shots)


def test_depth_that_comes_much_too_late_is_named_and_never_used(rgbd_frames):
    _, shots, ages = assembled(rgbd_frames, late_frames=9)
    assert set(ages[:-9]) == {None}
    assert "too old" in shots[-10].findings[Condition.DEPTH_OFFSET]


def test_a_slower_depth_camera_sets_the_pace_and_adds_no_blind_frame(rgbd_frames):
    assert assembled(rgbd_frames, every=2)[2] == [0] * (len(rgbd_frames) // 2)


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 2)])
def test_images_of_any_shape_are_left_for_the_stage_to_refuse(rgbd_frames, size):
    camera = Camera.guessed(*size)
    depth = DepthImage(np.ones(size[::-1], np.float32), camera)
    frames = [
        replace(frame, rig=Rig(camera), left=np.zeros(size[::-1], np.uint8), depth=depth)
        for frame in rgbd_frames[:3]
    ]
    assert assembled(frames)[2] == [0] * 3


def test_a_steady_gait_does_not_pass_for_an_offset_of_one_stride(rgbd_frames):
    """Depth gets noisier towards the end, so the stride's offset, tried on less, seems to fit best."""
    stride = [*rgbd_frames[20:28], *rgbd_frames[28:20:-1]]
    rng, frames = np.random.default_rng(0), []
    for k in range(60):
        frame = stride[k % len(stride)]
        noise = rng.normal(1, 0.03 * (k > 24), frame.depth.depth_m.shape).astype(np.float32)
        depth = replace(frame.depth, depth_m=frame.depth.depth_m * noise)
        frames.append(replace(frame, stamp_ns=10**12 + k * PERIOD_NS, depth=depth))
    assert set(assembled(frames)[2]) == {0}


def test_no_picture_is_lost_where_depth_falls_midway_between_two(rgbd_frames):
    first = rgbd_frames[0]
    frames = [replace(first, stamp_ns=10**12 + k * PERIOD_NS + k % 2 * 10**6) for k in range(30)]
    ages = assembled(frames, PERIOD_NS / 2e9)[2]
    assert len(ages) >= 29 and None not in ages[1:]


def test_standing_still_measures_nothing(rgbd_frames):
    first, rng = rgbd_frames[0], np.random.default_rng(0)
    still = [
        replace(
            first,
            stamp_ns=first.stamp_ns + k * PERIOD_NS,
            left=first.left // 2 + rng.integers(4, size=first.left.shape, dtype=np.uint8),
            depth=replace(
                first.depth, depth_m=first.depth.depth_m * np.float32(rng.normal(1, 0.002))
            ),
        )
        for k in range(45)
    ]
    clock, _, ages = assembled(still, 0.5)
    assert (clock.measured_ns, set(ages[2:])) == (None, {0})


@pytest.mark.parametrize("walk", ["office", "corridor"])
@pytest.mark.parametrize("offset_s", [0, -0.5, 0.25])
def test_real_depth(data, walk, offset_s):
    frames = list(open_recording(data / "rgbd" / walk, fps=12))[:80]
    clock, _, ages = assembled(frames, offset_s)
    assert clock.measured_ns / 1e9 == pytest.approx(offset_s, abs=0.04)
    assert ages[-20:] == [0] * 20
