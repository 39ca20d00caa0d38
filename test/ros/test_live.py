"""The real graph, fed from outside as drivers or `ros2 bag play` feed it: without our DDS profile."""

import itertools
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import rclpy
from rcl_interfaces.srv import DescribeParameters, SetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from scenes import taken_again
from sensor_msgs.msg import Image, PointCloud2

from benchmarks.harness import SOV_SEG, Graph
from sov_seg import open_recording
from sov_seg.cli.main import main
from sov_seg.core.conditions import Condition, Level
from sov_seg.recordings.serialising import serialise, typestore
from sov_seg.sensors.decoding import stamp_ns
from sov_seg.simulation.approaches import approach
from sov_seg.simulation.headset import Headset

ROOT = Path(__file__).parents[2]
STAMPS = itertools.count(10**12, 100_000_000)


@pytest.fixture(scope="module")
def post():
    """A full-size frame with a post 3 m ahead."""
    walk, _ = approach("thin_post", 505, Headset(), distance_m=3)
    return replace(walk, gait=replace(walk.gait, glance_deg=0), with_imu=False).frame(0)


def shot(frame, change=lambda topic, message: message):
    """The frame's messages under the next stamp. `change` may alter one, or drop it by giving None."""
    messages = []
    for message in serialise(taken_again(frame, next(STAMPS))):
        if changed := change(
            message.topic, typestore().deserialize_cdr(message.data, message.kind)
        ):
            kind = changed.__msgtype__
            topic = message.topic + "/compressed" * ("Compressed" in kind)
            messages.append(
                message._replace(
                    topic=topic, kind=kind, data=bytes(typestore().serialize_cdr(changed, kind))
                )
            )
    return messages


@contextmanager
def streaming(graph, frame, *change):
    stop = threading.Event()

    def stream():
        while not stop.wait(0.1):
            graph.send(shot(frame, *change))

    (thread := threading.Thread(target=stream)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def sees(graph):
    """All is well, but that a wearer who has not yet walked has not seen the ground at their feet."""
    serious = {own.reason for own in Condition if own.level > Level.OK} & graph.status.keys()
    return (graph.status["level"], serious) == (1, {"path unseen"})


def distances_m(hazards):
    row = np.dtype([(field.name, np.float32) for field in hazards.fields])
    return np.frombuffer(hazards.data, row)["distance_m"]


def connected(**arguments):
    graph = Graph(set="fusion.latency_budget_s=0", **arguments)
    graph.listen("sov_seg/labels", Image, stamp_ns)
    graph.listen("sov_seg/hazards", PointCloud2, distances_m)
    return graph


@pytest.fixture(scope="module")
def graph():
    with connected() as graph:
        graph.wait_until_ready()
        yield graph


def test_a_wrong_topic_name_is_explained(graph):
    assert (graph.status["level"], graph.status["reason"]) == (2, "no frames")
    assert (
        "0 images on /left/image_raw and 0 images on /right/image_raw" in graph.status["no frames"]
    )


def test_eyes_that_never_pair_are_explained(graph, post):
    def late(topic, message):
        stamp = replace(
            message.header.stamp,
            nanosec=message.header.stamp.nanosec + 12_000_000 * ("right" in topic),
        )
        return replace(message, header=replace(message.header, stamp=stamp))

    with streaming(graph, post, late):
        graph.wait(lambda: "12.0 ms" in graph.status.get("no frames", ""))


def test_every_full_size_frame_of_a_reliable_publisher_arrives(graph, post):
    with streaming(graph, post):
        graph.wait(lambda: sees(graph))
    for _ in range(10):
        graph.send(messages := shot(post))
        graph.wait(
            lambda stamp=messages[-1].stamp_ns: graph.heard["sov_seg/labels"][-1][1] == stamp
        )
    assert graph.heard["sov_seg/hazards"][-1][1] == pytest.approx([3], abs=0.15)


def test_a_dead_camera_is_blind_and_recovers(graph, post):
    for _ in range(2):
        with streaming(graph, post):
            graph.wait(lambda: sees(graph))
        graph.wait(lambda: (graph.status["level"], graph.status["reason"]) == (2, "no frames"))
    assert float(graph.status["age_s"]) > 0


def test_a_lost_eye_is_named_and_labels_go_on(graph, post):
    with streaming(graph, post, lambda topic, message: None if "right" in topic else message):
        graph.wait(lambda: "/right/image_raw" in graph.status.get("no depth", ""))
        count = len(graph.heard["sov_seg/labels"])
        graph.wait(lambda: len(graph.heard["sov_seg/labels"]) > count + 2)


def test_bad_frames_and_repeated_stamps_kill_no_node(graph, post):
    before = {name: node.pid for name, node in graph.nodes().items()}
    with streaming(
        graph,
        post,
        lambda topic, message: (
            replace(message, data=message.data[:99]) if topic == "left/image_raw" else message
        ),
    ):
        graph.wait(lambda: "99 bytes" in graph.status.get("bad input", ""))
    graph.send(shot(post) * 3)
    with streaming(graph, post):
        graph.wait(lambda: sees(graph))
    assert {name: node.pid for name, node in graph.nodes().items()} == before
    assert "Traceback" not in graph.log


def test_without_the_classifier_hazards_go_on_and_it_rejoins(graph, post):
    with streaming(graph, post):
        graph.wait(lambda: sees(graph))
        (classifier := graph.nodes()["classifier"]).suspend()
        graph.wait(lambda: "classifier" in graph.status.get("node silent", ""))
        labelled, warned = len(graph.heard["sov_seg/labels"]), len(graph.heard["sov_seg/hazards"])
        graph.wait(lambda: len(graph.heard["sov_seg/hazards"]) > warned + 10)
        assert len(graph.heard["sov_seg/hazards"][-1][1]) == 1
        assert len(graph.heard["sov_seg/labels"]) == labelled
        classifier.kill()
        graph.wait(lambda: len(graph.heard["sov_seg/labels"]) > labelled and sees(graph), 90)


def test_the_status_is_blind_while_a_reader_has_not_found_the_restarted_node(graph, post):
    never_matched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    reader = graph.node.create_subscription(PointCloud2, "sov_seg/objects", print, never_matched)
    with streaming(graph, post):
        graph.wait(lambda: sees(graph))
        graph.nodes()["hazards"].kill()
        killed_s = time.monotonic()
        graph.wait(lambda: graph.status["level"] == 2)
        graph.wait(lambda: graph.status["level"] < 2)
        assert time.monotonic() - killed_s > 3
    graph.node.destroy_subscription(reader)


def asked(graph, kind, service, request):
    client = graph.node.create_client(kind, service)
    assert client.wait_for_service(20)
    answer = client.call_async(request)
    executor = SingleThreadedExecutor(context=graph.node.context)
    rclpy.spin_until_future_complete(graph.node, answer, executor, 20)
    return answer.result()


def test_parameters_are_declared_with_their_help_and_range(graph):
    request = DescribeParameters.Request(names=["max_disparity"])
    (descriptor,) = asked(
        graph, DescribeParameters, "stereo/describe_parameters", request
    ).descriptors
    assert (descriptor.integer_range[0].to_value, descriptor.description[-4:]) == (1000, "[px]")


def test_the_doctor_examines_the_live_topics(graph, post):
    with streaming(graph, post):
        report = subprocess.run(
            [SOV_SEG, "doctor", "--seconds", "4"],
            env=graph.environment,
            capture_output=True,
            text=True,
            check=True,
        ).stdout
    assert all(
        part in report
        for part in (
            "/left/image_raw: published reliable",
            "shared memory",
            "eyes paired",
            "no IMU",
        )
    )


def test_the_first_belt_gives_cues_and_alarms_when_the_heartbeat_stops(graph, post):
    belt = subprocess.Popen(
        ["timeout", "90", sys.executable, ROOT / "test/formats/0.1/belt.py"],
        env=graph.environment,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        with streaming(graph, post):
            assert ["front 0.3 obstacle\n"] * 8 in (
                [belt.stdout.readline() for _ in range(8)] for _ in range(50)
            )
            (monitor := graph.nodes()["monitor"]).suspend()
            assert "all 1.0 I cannot see\n" in belt.stdout
            monitor.resume()
    finally:
        belt.terminate()
        belt.communicate()


def test_a_named_camera_is_found_recorded_and_examined(rgbd_frames, tmp_path):
    """As realsense2_camera publishes: the IMU in halves, and here the depth after its picture."""
    names = {
        "left": ["color"],
        "depth": ["aligned_depth_to_color"],
        "imu": ["gyro/sample", "accel/sample"],
    }
    batches = []
    for lap, frame in itertools.product(range(3), rgbd_frames):
        later_ns = lap * 10 * 10**9
        imu = replace(frame.imu, stamps_ns=frame.imu.stamps_ns + later_ns)
        messages = serialise(replace(frame, stamp_ns=frame.stamp_ns + later_ns, imu=imu))
        batches.append(
            [
                message._replace(topic=f"/camera/camera/{name}" + f"/{rest}" * (role != "imu"))
                for message in sorted(messages, key=lambda own: "depth" in own.topic)
                for role, rest in [message.topic.split("/")]
                for name in names[role]
            ]
        )
    arguments = {"camera": "realsense", "composed": "true", "labelling": "false"}
    with connected(**arguments, record="true", record_folder=tmp_path) as graph:
        graph.wait_until_ready()
        graph.wait(lambda: "start its driver" in graph.status.get("no frames", ""))
        command = [SOV_SEG, "doctor", "camera:=realsense", "--seconds", "2"]
        doctor = subprocess.Popen(command, env=graph.environment, stdout=subprocess.PIPE, text=True)
        whole = 0
        for batch in itertools.cycle(batches):
            graph.send(batch)
            time.sleep(0.066)
            whole += graph.status["level"] < 2 and "IMU" not in graph.status["message"]
            if doctor.poll() is not None:
                break
    assert whole > 5
    report = doctor.communicate()[0]
    assert "/camera/camera/gyro/sample: published" in report and "depth from depth" in report
    recorded = list(open_recording(min(tmp_path.iterdir())))
    assert sum(bool(frame.depth and len(frame.imu)) for frame in recorded) > 10


def test_a_best_effort_compressed_driver_is_followed_and_recorded(small_walk, tmp_path):
    frame = replace(small_walk, with_imu=False, with_depth=False).frame(0)

    def compress(topic, message):
        if "image" not in topic:
            return message
        jpeg = cv2.imencode(".jpg", frame.left if "left" in topic else frame.right)[1].ravel()
        return typestore().types["sensor_msgs/msg/CompressedImage"](message.header, "jpeg", jpeg)

    with connected(composed="true", record="true", record_folder=tmp_path) as graph:
        for message in shot(frame, compress):
            graph.publisher(message.topic, message.kind, reliable=False)
        graph.wait_until_ready()
        graph.wait(lambda: "FASTRTPS_DEFAULT_PROFILES_FILE=" in graph.status.get("no frames", ""))
        with streaming(graph, frame, compress):
            graph.wait(lambda: len(graph.heard["sov_seg/labels"]) > 45, 60)
        # As a flat battery would: nothing gets to close the bag.
        graph.nodes()["recorder"].kill()
        time.sleep(0.1)
    recording = open_recording(min(tmp_path.iterdir()))
    assert sum(frame.right is not None for frame in recording) > 10
    assert "not closed properly" in recording.problems[0]
    assert main(["review", str(min(tmp_path.iterdir())), "--out", str(tmp_path / "review")]) == 0
    assert len((tmp_path / "review/hazards.jsonl").read_text().splitlines()) > 10
    assert "not closed properly" in (tmp_path / "review/report.html").read_text()


def test_the_example_belt_points_the_way_and_alarms_when_guidance_dies(graph, post):
    command = ["timeout", "90", sys.executable, ROOT / "examples/belt.py"]
    with subprocess.Popen(
        command, env=graph.environment, stdout=subprocess.PIPE, text=True
    ) as belt:
        try:
            with streaming(graph, post):
                # The ground at the feet of someone who has not moved was never seen.
                assert any(line.endswith(": unsure\n") for line in belt.stdout)
                (guidance := graph.nodes()["guidance"]).suspend()
                try:
                    assert "all: no guidance\n" in belt.stdout
                    graph.wait(lambda: "guidance" in graph.status.get("node silent", ""))
                finally:
                    guidance.resume()
        finally:
            belt.terminate()


def test_a_range_is_set_during_the_walk_and_checked_as_at_the_start(graph, post):
    heard = graph.heard["sov_seg/hazards"]

    def tune(name, value):
        request = SetParameters.Request(
            parameters=[Parameter(name, value=value).to_parameter_msg()]
        )
        return asked(graph, SetParameters, "hazards/set_parameters", request).results[0]

    with streaming(graph, post):
        graph.wait(lambda: heard and len(heard[-1][1]))
        assert tune("alert_range_m", 2).successful
        graph.wait(lambda: not len(heard[-1][1]))
        assert "allowed: 1 to 15" in tune("alert_range_m", 99).reason
        assert "type float" in tune("alert_range_m", "far").reason
        assert not tune("object_range_m", 10.0).successful
        assert tune("alert_range_m", 4.0).successful
        graph.wait(lambda: len(heard[-1][1]))
