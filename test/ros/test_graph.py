"""The real graph, started from the launch file and fed by its replay node."""

import json
import signal
import subprocess
import time
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import OccupancyGrid, Odometry
from nav_msgs.msg import Path as PathMessage
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from scenes import upside_down
from sensor_msgs.msg import Image, LaserScan, PointCloud2
from stereo_msgs.msg import DisparityImage
from visualization_msgs.msg import MarkerArray

from benchmarks.harness import FIRST_START_S, SOV_SEG, Graph, own_domain
from sov_seg import Config, Pipeline, open_recording
from sov_seg.cli.convert import write_bag
from sov_seg.config import STAGES
from sov_seg.core.conditions import Condition
from sov_seg.core.files import share_folder
from sov_seg.recordings.recording import Entry, of_entries
from sov_seg.safety_path import SafetyPath
from sov_seg.sensors.decoding import CAMERA_FRAME, raw_pixels, stamp_ns

CONTRACT = {
    **dict.fromkeys(("labels", "confidence", "overlay"), (Image, CAMERA_FRAME)),
    **dict.fromkeys(("points", "objects", "hazards", "guidance"), (PointCloud2, "wearer")),
    "disparity": (DisparityImage, CAMERA_FRAME),
    "odom": (Odometry, "odom"),
    "map": (PointCloud2, "odom"),
    "free_space": (LaserScan, "wearer"),
    "grid": (OccupancyGrid, "wearer"),
    "markers": (MarkerArray, "wearer"),
    "route": (PathMessage, "wearer"),
    "path": (PathMessage, "wearer"),
}


def shared_memory():
    return set(Path("/dev/shm").glob("*fastrtps*"))


def messages(graph, topic):
    return [message for _, message in graph.heard[f"sov_seg/{topic}"]]


@pytest.fixture(scope="module")
def played(bag):
    """One replay in a namespace, with everything listened to."""
    before = shared_memory()
    graph = Graph(bag=bag, rate=0, namespace="head")
    for topic, (kind, _) in CONTRACT.items():
        graph.listen(f"sov_seg/{topic}", kind)
    graph.listen("/diagnostics", DiagnosticArray)
    with graph:
        # The graph may start sooner than this listener is discovered, and the replay is short.
        graph.wait(lambda: "replay" in graph.nodes())
        (replay := graph.nodes()["replay"]).suspend()
        try:
            graph.wait_until_ready()
            graph.wait(
                lambda: all(
                    graph.node.count_publishers(f"/head/sov_seg/{topic}") for topic in CONTRACT
                )
            )
            graph.wait_until_ready()
        finally:
            replay.resume()
        graph.wait(lambda: messages(graph, "labels"), FIRST_START_S)
        graph.offers = {
            topic: graph.node.get_publishers_info_by_topic(f"/head/sov_seg/{topic}")
            for topic in CONTRACT
        }
        graph.children = graph.nodes()
        graph.process.wait(120)
    graph.leftovers = shared_memory() - before
    return graph


def test_the_graphs_labels_equal_the_pipelines(played, frames, model):
    pipeline = Pipeline(model=model)
    assert [stamp_ns(message) for message in messages(played, "labels")] == [
        frame.stamp_ns for frame in frames
    ]
    for frame, labels, confidence, scan in zip(
        frames,
        *(messages(played, topic) for topic in ("labels", "confidence", "free_space")),
        strict=True,
    ):
        result = pipeline.process(frame)
        np.testing.assert_array_equal(raw_pixels(labels), result.labels)
        np.testing.assert_array_equal(raw_pixels(confidence), result.confidence)
        np.testing.assert_array_equal(scan.ranges, result.surroundings.free_space.ranges_m)


def test_the_graphs_guidance_equals_the_pipelines_and_is_in_the_contracts_columns(played, frames):
    path = SafetyPath(Config())
    for frame, cloud in zip(frames, messages(played, "guidance"), strict=True):
        names = [field.name for field in cloud.fields]
        assert names == ["advice", "heading_rad", "course_rad", "clear_m"]
        (row,) = path.process(frame).guidance.table.values
        np.testing.assert_array_equal(np.frombuffer(cloud.data, np.float32), row)


def test_each_stage_is_a_process_and_all_end_cleanly(played):
    assert set(STAGES) <= played.children.keys()
    assert played.process.returncode == 0
    assert "Traceback" not in played.log
    assert not any(child.is_running() for child in played.children.values())
    assert not played.leftovers


@pytest.mark.parametrize("topic", CONTRACT)
def test_each_output_has_its_frame_and_its_inputs_stamp(played, frames, topic):
    last = messages(played, topic)[-1]
    last = last.markers[-1] if topic == "markers" else last
    assert last.header.frame_id == CONTRACT[topic][1]
    assert stamp_ns(last) in {frame.stamp_ns for frame in frames}


def test_rviz_asks_for_what_the_graph_publishes(played):
    manager = yaml.safe_load((share_folder() / "config/sov_seg.rviz").read_text())[
        "Visualization Manager"
    ]
    assert len(manager["Displays"]) >= 6
    for display in manager["Displays"]:
        topic, kind = (
            display["Topic"]["Value"].removeprefix("sov_seg/"),
            display["Class"].rpartition("/")[2],
        )
        (offer,) = played.offers[topic]
        assert offer.topic_type.endswith("/msg/OccupancyGrid" if kind == "Map" else f"/msg/{kind}")
        assert (
            offer.qos_profile.reliability
            == ReliabilityPolicy[display["Topic"]["Reliability Policy"].upper()]
        )
        assert (
            offer.qos_profile.durability
            == DurabilityPolicy[display["Topic"]["Durability Policy"].upper()]
        )
        assert kind == "Image" or CONTRACT[topic][1] == manager["Global Options"]["Fixed Frame"]


def test_the_cloud_stands_on_the_ground_and_disparity_gives_depth(played, walk):
    cloud = messages(played, "points")[-1]
    layout = {
        "names": [f.name for f in cloud.fields],
        "offsets": [f.offset for f in cloud.fields],
        "formats": ["f4"] * 4 + ["u1"] * 2,
        "itemsize": cloud.point_step,
    }
    points = np.frombuffer(cloud.data, np.dtype(layout))
    assert layout["names"] == ["x", "y", "z", "rgb", "label", "confidence"]
    assert np.median(np.abs(points["z"][points["label"] == 2])) < 0.03
    message = messages(played, "disparity")[0]
    disparity = raw_pixels(message.image)
    assert message.f * message.t == pytest.approx(48)
    assert (
        np.nanmedian(
            np.abs(disparity - walk.truth(0).disparity)[disparity >= message.min_disparity]
        )
        < 0.2
    )


def test_odometry_status_and_diagnostics(played):
    first, *_, last = (message.pose.pose.position for message in messages(played, "odom"))
    assert (first.z, np.hypot(last.x, last.y)) == pytest.approx((1.65, 1.2 * 11 / 30), abs=0.04)
    statuses = [message.message for message in messages(played, "status")]
    assert statuses[0] in ("blind: starting", "blind: no frames")
    assert "degraded: path unseen" in statuses  # the ground at the start was too near to see
    assert {f"sov_seg: {stage}" for stage in STAGES} <= {
        status.name for status in played.heard["/diagnostics"][-1][1].status
    }


def test_composed_gives_the_same_labels_also_with_the_optional_sensors(small_walk, tmp_path):
    write_bag(replace(small_walk, with_bands=True).recording(0.4), bag := tmp_path / "it's a bag")
    settings = [
        "correction.graph_cut=true",
        "correction.majority_vote=true",
        "smoothing.sky_detector=true",
    ]
    with Graph(
        bag=bag,
        rate=0,
        composed="true",
        out=tmp_path / "out",
        set="; ".join(settings),
    ) as graph:
        assert graph.process.wait(FIRST_START_S) == 0, graph.log
    pipeline = Pipeline(Config.load(settings=settings))
    for frame in open_recording(bag):
        np.testing.assert_array_equal(
            cv2.imread(str(tmp_path / f"out/labels/{frame.stamp_ns}.png"), 0),
            pipeline.process(frame).labels,
        )


def test_a_flexed_rig_that_is_upside_down_gives_the_pipelines_labels(small_walk, tmp_path):
    def worn_badly(entry):
        frame = upside_down(entry.frame())
        return replace(frame, right=np.roll(frame.right, 2, axis=0))

    walk = small_walk.recording(0.5)
    entries = [Entry(entry.name, partial(worn_badly, entry)) for entry in walk.entries()]
    write_bag(of_entries(tmp_path, entries[1:]), bag := tmp_path / "bag")
    with Graph(bag=bag, rate=0, composed="true", out=tmp_path / "out") as graph:
        assert graph.process.wait(FIRST_START_S) == 0, graph.log
    pipeline = Pipeline()
    for frame in open_recording(bag):
        result = pipeline.process(frame)
        assert result.view.camera.half_turned
        assert Condition.REALIGNED in result.findings
        np.testing.assert_array_equal(
            cv2.imread(str(tmp_path / f"out/labels/{frame.stamp_ns}.png"), 0), result.labels
        )


def test_under_overload_the_governor_steps_down_and_then_recovers(small_bag):
    graph = Graph(bag=small_bag, loop="true", set="fusion.latency_budget_s=0.5")
    graph.listen("sov_seg/labels", Image, stamp_ns)
    graph.listen("sov_seg/free_space", LaserScan, stamp_ns)
    with graph:
        graph.wait(lambda: graph.status.get("policy") == "full", FIRST_START_S)
        slowed, overloaded_s = graph.nodes()["features"], time.monotonic()
        while (
            graph.status["policy"] in ("full", "no_corrections")
            and time.monotonic() < overloaded_s + 60
        ):
            slowed.suspend()
            time.sleep(0.6)
            slowed.resume()
            time.sleep(0.03)
        assert "overloaded" in graph.status["message"]
        graph.wait(lambda: graph.status["policy"] == "full", 60)
        assert graph.stop(signal.SIGTERM) == 0
    assert "Traceback" not in graph.log
    # Frames are dropped, not queued: no label trails its frame's hazards by more than two stalls.
    hazards = graph.heard["sov_seg/free_space"]
    delays = [
        min(abs(when - then) for then, own in hazards if own == stamp)
        for when, stamp in graph.heard["sov_seg/labels"]
    ]
    assert max(delays) < 3
    assert len(delays) < len(hazards)
    laps = [
        len(list(run))
        for rising, run in groupby(np.diff([stamp for _, stamp in hazards]) > 0)
        if rising
    ]
    assert max(laps[1:]) >= 12


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"set": "stereo.max_disparty=64"}, "max_disparty"),
        ({"model": __file__}, "not a sov_seg model"),
        ({"bag": "/no/such/bag"}, "does not exist"),
    ],
    ids=["parameter", "model", "bag"],
)
def test_a_bad_start_ends_the_launch_with_its_cause(small_bag, arguments, cause):
    with Graph(**{"bag": small_bag, "composed": "true"} | arguments) as graph:
        assert graph.process.wait(FIRST_START_S) == 2
    assert cause in graph.log
    assert "Traceback" not in graph.log


def test_the_demo_leaves_a_report_with_a_hazard(tmp_path):
    subprocess.run(
        [SOV_SEG, "demo", "--seconds", "0.6"],
        cwd=tmp_path,
        env=own_domain(),
        check=True,
        timeout=FIRST_START_S,
    )
    out = tmp_path / "sov_seg_demo"
    assert json.loads((out / "summary.json").read_text())["frames"] == 9
    assert (
        json.loads((out / "hazards.jsonl").read_text().splitlines()[-1])["hazards"][0]["kind"]
        == "obstacle"
    )
    assert '"advice": "unsure"' in (out / "hazards.jsonl").read_text()
    assert (out / "overlay.mp4").stat().st_size > 10_000
    assert "data:image/jpeg" in (out / "report.html").read_text()
