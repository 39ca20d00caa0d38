"""`out:=` and `record:=true` on one walk, in which labels stop, the camera stalls and disks fill."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle
from types import SimpleNamespace

import cv2
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from sensor_msgs.msg import Image, PointCloud2
from std_msgs.msg import String
from telling import onsets_s, track_of

from benchmarks.harness import Graph
from sov_seg import Config, open_recording
from sov_seg.cli.main import main
from sov_seg.core.version import version
from sov_seg.recordings.serialising import serialise
from sov_seg.sensors.decoding import stamp_ns

STALL_S = 1.5


@contextmanager
def small_disk(folder, megabytes):
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "small", folder]
    if subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("needs the right to mount a small disk")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def walked(small_walk, tmp_path_factory):
    frames = cycle(replace(small_walk, with_imu=False, with_depth=False).recording(0.5))

    def walk_until(condition):
        end_s = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < end_s, f"{graph.status}\n{graph.log}"
            graph.send(list(serialise(replace(next(frames), stamp_ns=time.time_ns()))))
            time.sleep(0.1)

    def walk_for(topic, count):
        wanted = len(graph.heard[topic]) + count
        walk_until(lambda: len(graph.heard[topic]) >= wanted)

    with (
        small_disk(tmp_path_factory.mktemp("bags"), 16) as bags,
        small_disk(tmp_path_factory.mktemp("out"), 64) as out,
    ):
        graph = Graph(out=out, record="true", record_folder=bags, set="hazards.memory_s=30")
        graph.listen("sov_seg/labels", Image, stamp_ns)
        graph.listen("sov_seg/hazards", PointCloud2, lambda own: (stamp_ns(own), own.width))
        graph.listen("sov_seg/warned", DiagnosticArray)
        graph.listen("sov_seg/events", String, lambda own: json.loads(own.data))
        tuner = AsyncParameterClient(graph.node, "hazards")
        with graph:
            graph.wait_until_ready()
            graph.wait(lambda: graph.heard["sov_seg/events"])
            walk_until(
                lambda: "seeing" in [own["event"] for _, own in graph.heard["sov_seg/events"]]
            )
            walk_for("sov_seg/labels", 5)
            assert tuner.wait_for_services(30)
            tuner.set_parameters([Parameter("alert_range_m", value=5.0)])
            (classifier := graph.nodes()["classifier"]).suspend()
            try:
                walk_for("sov_seg/hazards", 8)
                time.sleep(STALL_S)
                walk_for("sov_seg/hazards", 8)
            finally:
                classifier.resume()
            walk_until(lambda: str(bags) in graph.status.get("recording stopped", ""))
            walk_for("sov_seg/labels", 3)
            time.sleep(1)
            video_ends_ns = graph.heard["sov_seg/hazards"][-1][1][0]
            (out / "filler").write_bytes(bytes(shutil.disk_usage(out).free - (4 << 20)))
            walk_until(lambda: "no pictures from frame" in graph.log)
            walk_for("sov_seg/hazards", 5)
            status = graph.status
            time.sleep(0.5)
        (out / "filler").unlink()
        yield SimpleNamespace(
            graph=graph, bags=bags, out=out, status=status, video_ends_ns=video_ends_ns
        )


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_every_frame_with_hazards_is_logged_with_its_own_status(walked):
    lines, heard = lines_of(walked.out / "hazards.jsonl"), walked.graph.heard
    assert [(line["stamp_ns"], len(line["hazards"])) for line in lines] == [
        told for _, told in heard["sov_seg/hazards"]
    ]
    assert [f"{line['status']}: {', '.join(line['reasons'])}" for line in lines] == [
        message.status[0].message for _, message in heard["sov_seg/warned"]
    ]
    summary = json.loads((walked.out / "summary.json").read_text())
    assert summary["frames"] == len(lines) > summary["labelled_frames"] + 10
    assert summary["labelled_frames"] == len(list((walked.out / "labels").iterdir())) >= 8


def test_a_blind_spell_without_frames_is_logged(walked):
    lines = lines_of(walked.out / "hazards.jsonl")
    assert any(line.get("blind_before_s", 0) > STALL_S / 2 for line in lines)
    changes = lines_of(walked.out / "status.jsonl")
    stamps = {line["stamp_ns"] for line in lines[:-1]}
    assert any("no frames" in c["reasons"] and c["after_stamp_ns"] in stamps for c in changes)


def test_the_video_lasts_as_long_as_the_walk(walked):
    video = cv2.VideoCapture(str(walked.out / "overlay.mp4"))
    walked_s = (walked.video_ends_ns - lines_of(walked.out / "hazards.jsonl")[0]["stamp_ns"]) / 1e9
    shown_s = video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS)
    assert shown_s == pytest.approx(walked_s, abs=0.6)


def test_full_disks_stop_the_writing_and_not_the_walk(walked):
    assert "nearly full" in walked.status["recording stopped"]
    assert walked.graph.process.returncode == 0
    assert "Traceback" not in walked.graph.log
    assert "nearly full" in json.loads((walked.out / "summary.json").read_text())["problems"][0]
    (bag,) = walked.bags.iterdir()
    recording = open_recording(bag)
    assert len(list(recording)) > 10
    assert not recording.problems


def test_blindness_is_an_event_before_the_first_frame_and_when_frames_stop(walked):
    heard = [event for _, event in walked.graph.heard["sov_seg/events"]]
    sight = [event["event"] for event in heard if event["event"] in ("blind", "seeing")]
    assert sight[:3] == ["blind", "seeing", "blind"]
    assert lines_of(walked.out / "events.jsonl")[: len(heard) - 1] == heard[:-1]


def test_the_recording_is_reviewed_to_its_end_although_the_sensors_filled_the_disk(
    walked, tmp_path
):
    (bag,) = walked.bags.iterdir()
    assert main(["review", str(bag), "--out", str(tmp_path)]) == 0
    live, again = (lines_of(folder / "hazards.jsonl") for folder in (walked.out, tmp_path))
    for line in (*live, *again):
        del line["guidance"]["reason"]
        line.pop("blind_before_s", None)
    assert again == live
    assert len(live) > len(open_recording(bag))
    # The last may have come while the graph was ending.
    events = lines_of(walked.out / "events.jsonl")[:-1]
    assert lines_of(tmp_path / "events.jsonl")[: len(events)] == events
    assert any("no frames" in own["reasons"] for own in lines_of(tmp_path / "status.jsonl"))
    assert Config.load(file=tmp_path / "config.yaml").hazards.memory_s == 30
    assert f"as told by sov_seg {version()}" in (tmp_path / "report.html").read_text()
    for folder in (walked.out, tmp_path):
        assert "hazards.alert_range_m set to 5.0" in (folder / "report.html").read_text()
    video = cv2.VideoCapture(str(tmp_path / "overlay.mp4"))
    shown_s = video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS)
    assert shown_s == pytest.approx((live[-1]["stamp_ns"] - live[0]["stamp_ns"]) / 1e9, abs=0.6)
    assert len(onsets_s(track_of(tmp_path / "overlay.mp4"))) > 2
