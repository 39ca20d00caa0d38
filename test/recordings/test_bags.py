import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
import yaml
from drivers import delayed, messages_of, write_bag

from sov_seg import Config, InputError, open_recording
from sov_seg.core.frames import BandImage, Context
from sov_seg.recordings.serialising import typestore

SIDE_BY_SIDE = Config.load(settings=["stereo.layout=side_by_side"])


@pytest.fixture(scope="module")
def sent(small_walk):
    return list(small_walk.recording(1))


def assert_same(recording, frames):
    got = list(recording)
    assert [(frame.stamp_ns, frame.rig) for frame in got] == [
        (frame.stamp_ns, frame.rig) for frame in frames
    ]
    for one, other in zip(got, frames, strict=True):
        np.testing.assert_array_equal((one.left, one.right), (other.left, other.right))
        np.testing.assert_array_equal(one.imu.gyro_rad_s, other.imu.gyro_rad_s)
        np.testing.assert_array_equal(one.depth.depth_m, other.depth.depth_m)


@pytest.mark.parametrize(
    ("storage", "compression"),
    [
        ("mcap", None),
        ("mcap", "STORAGE"),
        ("sqlite3", None),
        ("sqlite3", "FILE"),
        ("sqlite3", "MESSAGE"),
        ("ros1", None),
    ],
)
def test_every_kind_of_bag_gives_back_its_frames(sent, tmp_path, storage, compression):
    assert_same(
        open_recording(write_bag(tmp_path / "x.bag", messages_of(sent[:3]), storage, compression)),
        sent[:3],
    )


def test_the_optional_streams_survive_a_bag(sent, tmp_path):
    context = Context(
        {"nir": BandImage(sent[0].stamp_ns - 7, np.eye(40, dtype=np.uint8))}, (47.1, 27.5)
    )
    (frame,) = open_recording(
        write_bag(tmp_path / "bag", messages_of([replace(sent[0], context=context)]))
    )
    assert frame.context.position_deg == (47.1, 27.5)
    np.testing.assert_array_equal(frame.context.bands["nir"].pixels, np.eye(40))


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_bare_file_and_a_bag_cut_short_are_read_and_left_unchanged(sent, tmp_path, storage):
    folder = write_bag(tmp_path / "bag", messages_of(sent), storage)
    (folder / "metadata.yaml").unlink()
    (file,) = folder.iterdir()
    assert_same(open_recording(file), sent)
    file.write_bytes(cut := file.read_bytes()[: file.stat().st_size * 2 // 3])
    recording = open_recording(folder)
    count = len(list(recording))
    assert 3 <= count < len(sent)
    assert_same(recording, sent[:count])
    assert f"{count} frames" in recording.problems[0]
    assert (list(folder.iterdir()), file.read_bytes()) == ([file], cut)


@pytest.mark.parametrize("compression", [None, "STORAGE"])
def test_a_split_bag_whose_last_files_end_in_zeros_or_are_empty(sent, tmp_path, compression):
    (folder := tmp_path / "bag").mkdir()
    for index, frames in enumerate((sent[:2], sent[2:])):
        part = write_bag(tmp_path / f"walk_{index}", messages_of(frames), "mcap", compression)
        file = next(part.glob("*.mcap")).rename(folder / f"walk_{index}.mcap")
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3] + bytes(4096))
    (folder / "walk_2.mcap").touch()
    frames = list(open_recording(folder))
    assert 4 <= len(frames) < len(sent)
    assert_same(frames, sent[: len(frames)])


@pytest.mark.parametrize("compression", [None, "LZ4"])
def test_a_ros_1_bag_cut_short_is_read_up_to_the_damage(sent, tmp_path, compression):
    file = write_bag(tmp_path / "walk.bag.active", messages_of(sent), "ros1", compression)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3] + bytes(4096))
    recording = open_recording(file)
    count = len(list(recording))
    assert 3 <= count < len(sent)
    assert_same(list(recording)[:-1], sent[: count - 1])
    assert f"{count} frames" in recording.problems[0]


def test_eyes_2_ms_apart_pair_and_camera_info_may_come_once_and_late(sent, tmp_path):
    messages = [
        (topic, delayed(message, 2_000_000 * (topic == "/right/image_raw")))
        for topic, message in messages_of(sent[:3])
    ]
    once = {
        topic: delayed(message, -sent[2].stamp_ns) for topic, message in messages if "info" in topic
    }
    assert_same(
        open_recording(
            write_bag(
                tmp_path / "bag",
                [pair for pair in messages if "info" not in pair[0]] + [*once.items()],
            )
        ),
        sent[:3],
    )


def test_eyes_that_never_pair_are_explained(sent, tmp_path):
    messages = [
        (topic, delayed(message, 12_000_000 * ("right" in topic)))
        for topic, message in messages_of(sent)
    ]
    with pytest.raises(
        InputError,
        match=r"10 images on /left/image_raw and 10 images on /right/image_raw.*12\.0 ms",
    ):
        list(open_recording(write_bag(tmp_path / "bag", messages)))


def test_a_broken_frame_is_dropped_and_counted(sent, tmp_path):
    messages = messages_of(sent[:3])
    messages[-1] = (messages[-1][0], replace(messages[-1][1], data=np.zeros(9, np.uint8)))
    recording = open_recording(write_bag(tmp_path / "bag", messages))
    assert_same(recording, sent[:2])
    assert [problem.endswith("9 bytes") for problem in recording.problems] == [True]


@pytest.mark.parametrize(
    ("lost", "remaining"),
    [(("right", "depth"), "left"), (("right",), "both"), (("left", "right"), "depth")],
)
def test_when_a_camera_dies_the_others_go_on(sent, tmp_path, lost, remaining):
    later = [replace(sent[0], stamp_ns=sent[0].stamp_ns + k * 10**8) for k in range(1, 17)]
    messages = messages_of(sent[:1]) + [
        pair for pair in messages_of(later) if pair[0].split("/")[1] not in lost
    ]
    last = list(open_recording(write_bag(tmp_path / "bag", messages)))[-1]
    assert (last.stamp_ns, last.right) == (later[-1].stamp_ns, None)
    assert (last.left.any(), last.depth is not None) == (remaining != "depth", remaining != "left")


def test_one_compressed_side_by_side_topic_with_a_calibration_file(sent, tmp_path):
    header, frame = messages_of(sent[:1])[-1][1].header, sent[0]
    png = cv2.imencode(".png", np.hstack([frame.left, frame.right]))[1].ravel()
    path = write_bag(
        tmp_path / "bag",
        [
            (
                "/stereo/image_raw/compressed",
                typestore().types["sensor_msgs/msg/CompressedImage"](header, "png", png),
            )
        ],
    )
    files = [tmp_path / f"{eye}.yaml" for eye in ("left", "right")]
    for file, eye in zip(files, (frame.rig.left, frame.rig.right), strict=True):
        matrices = {
            "camera_matrix": eye.k,
            "distortion_coefficients": eye.d,
            "rectification_matrix": eye.r,
            "projection_matrix": eye.p,
        }
        file.write_text(
            yaml.safe_dump(
                {"image_width": eye.width, "image_height": eye.height}
                | {key: {"data": list(values)} for key, values in matrices.items()}
            )
        )
    with pytest.raises(InputError, match=r"stereo\.layout"):
        open_recording(path, files)
    with pytest.raises(InputError, match="no CameraInfo"):
        list(open_recording(path, config=SIDE_BY_SIDE))
    (got,) = open_recording(path, files, config=SIDE_BY_SIDE)
    assert got.rig == frame.rig
    np.testing.assert_array_equal(got.right, frame.right)


def test_other_tools_bags_say_what_they_hold(data):
    for path in set((data / "bags").iterdir()) - {data / "bags/realsense_sdk.bag"}:
        with pytest.raises(InputError, match=r"it holds /.*Needed are"):
            open_recording(path)


def test_a_file_that_is_no_bag_is_refused(tmp_path):
    for name in ("notes.txt", "empty.mcap", "empty.db3"):
        shutil.copy(__file__, path := tmp_path / name)
        with pytest.raises(InputError, match=name):
            open_recording(path)


def test_eyes_that_are_split_already_are_not_split_again(sent, tmp_path):
    path = write_bag(tmp_path / "bag", messages_of(sent[:2]))
    assert_same(open_recording(path, config=SIDE_BY_SIDE), sent[:2])
