import pytest

from sov_seg import InputError
from sov_seg.sensors.streams import COMPRESSED, IMAGE, IMU, INFO, TopicChoice
from sov_seg.sensors.topics import find_topics

REALSENSE = """color/image_raw color/image_raw/compressed color/camera_info depth/image_rect_raw
    depth/camera_info infra1/image_rect_raw infra1/camera_info infra2/image_rect_raw
    infra2/camera_info gyro/sample accel/sample"""
ZED_4 = """left/image_rect_color left/camera_info right/image_rect_color right/camera_info
    left_raw/image_raw_color left_raw/camera_info right_raw/image_raw_color left_gray/image_rect_gray
    right_gray/image_rect_gray stereo/image_rect_color confidence/confidence_map imu/data imu/data_raw"""


def found(topics, *words, under="", one_image=False):
    def kind(topic):
        if "imu" in topic or "sample" in topic:
            return IMU
        return INFO if "camera_info" in topic else COMPRESSED if "compr" in topic else IMAGE

    types = {under + topic: kind(topic) for topic in topics}
    streams = find_topics(types, TopicChoice.parse(words), one_image)
    return {stream: topic.removeprefix(under) for stream, topic in streams.items()}


@pytest.mark.parametrize(
    ("left", "right", "others"),
    [
        ("/cam0/image_raw", "/cam1/image_raw", []),
        ("/zed/left_raw/image_raw_color", "/zed/right_raw/image_raw_color", []),
        ("/bright_rig/camLeft", "/bright_rig/camRight", []),
        ("/left_unit/left/image", "/left_unit/right/image", ["/rear/image"]),
        (
            "/left/image_raw",
            "/right/image_raw",
            [
                "/left/image_raw/compressed",
                "/left/image_rect",
                "/sov_seg/left/image_rect",
                "/sov_seg/fused/depth",
            ],
        ),
    ],
)
def test_the_eyes_are_told_apart_whatever_surrounds_their_names(left, right, others):
    assert found([*others, right, left]) == {"left_image": left, "right_image": right}


@pytest.mark.parametrize("under", ["/", "/camera/camera/", "/left_depth_unit/zed_node/"])
@pytest.mark.parametrize(
    ("published", "taken"),
    [
        (
            REALSENSE,
            """color/image_raw color/camera_info depth/image_rect_raw depth/camera_info
            gyro/sample accel/sample""",
        ),
        (
            f"{REALSENSE} aligned_depth_to_color/image_raw aligned_depth_to_infra1/image_raw imu",
            "color/image_raw color/camera_info aligned_depth_to_color/image_raw imu",
        ),
        (
            "infra1/image_rect_raw infra2/image_rect_raw color/image_raw gyro/sample",
            "infra1/image_rect_raw infra2/image_rect_raw",
        ),
        (
            """rgb/image_raw rgb/image_rect rgb/preview/image_raw stereo/image_raw
            stereo/camera_info left/image_raw right/image_raw imu/data""",
            "rgb/image_raw stereo/image_raw stereo/camera_info imu/data",
        ),
        (
            ZED_4,
            """left/image_rect_color left/camera_info right/image_rect_color right/camera_info
            imu/data""",
        ),
        (
            f"""{ZED_4} rgb/image_rect_color rgb_raw/image_raw_color rgb_gray/image_rect_gray
            depth/depth_registered depth/camera_info""",
            "rgb/image_rect_color depth/depth_registered depth/camera_info imu/data",
        ),
        (
            """left/color/rect/image left/color/rect/image/camera_info left/gray/rect/image
            left/color/raw/image left/color/raw/camera_info right/color/raw/image
            right/color/rect/image""",
            "left/color/rect/image left/color/rect/image/camera_info right/color/rect/image",
        ),
        (
            """color/image_raw depth/image_raw ir/image_raw left_ir/image_raw right_ir/image_raw
            gyro_accel/sample""",
            "color/image_raw depth/image_raw gyro_accel/sample",
        ),
        (
            """rgb/color/rect/image rgb/color/rect/camera_info rgb/gray/rect/image stereo/color/rect/image
            left/color/rect/image right/color/rect/image depth/depth_registered/compressed
            depth/depth_registered/compressedDepth""",
            "rgb/color/rect/image rgb/color/rect/camera_info depth/depth_registered/compressedDepth",
        ),
        ("image_raw image_left image_right", "image_left image_right"),
        (
            "depth_raw/image depth_raw/camera_info depth/image",
            "depth_raw/image depth_raw/camera_info",
        ),
    ],
)
def test_each_drivers_best_streams_are_taken(published, taken, under):
    assert set(found(published.split(), under=under).values()) == set(taken.split())


def test_an_option_picks_another_form_and_brings_its_partners():
    streams = found(REALSENSE.split(), "left_image:=/infra1/image_rect_raw", "imu:=none")
    assert set(streams.values()) == {
        f"infra{eye}/{part}" for eye in (1, 2) for part in ("image_rect_raw", "camera_info")
    }


def test_two_cameras_are_listed_and_either_can_be_chosen():
    topics = [f"/{rig}/{eye}/image" for rig in ("front", "rear") for eye in ("left", "right")]
    with pytest.raises(InputError, match="/front/left/image, /rear/left/image"):
        found(topics)
    for word in (
        "camera:=/rear",
        "left_image:=/rear/left/image",
        "left/image_raw:=/rear/left/image",
    ):
        assert sorted(found(topics, word).values()) == topics[2:]


def test_of_several_imus_the_cameras_own_is_taken():
    topics = ["/head/left/image", "/head/right/image", "/a/imu", "/head/imu/data", "/z/imu"]
    assert found(topics)["imu"] == "/head/imu/data"


def test_stereo_is_no_depth_where_it_holds_both_eyes():
    assert found(["/stereo/image_raw"], one_image=True) == {"left_image": "/stereo/image_raw"}


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("depth_image:=/nope", "depth_image:=/nope is not among.*depth/image_rect_raw"),
        ("imu:=/color/image_raw", "type Imu"),
        ("lef_image:=/x", "did you mean 'left_image'"),
        ("camera:=kinect", "realsense, oak, zed, orbbec"),
        ("camera:=zed", "all of camera zed"),
        ("gyro:=/gyro/sample", "both gyro:= and accel:="),
    ],
)
def test_a_choice_that_cannot_be_applied_is_refused(word, cause):
    with pytest.raises(InputError, match=cause):
        found(REALSENSE.split(), word)
