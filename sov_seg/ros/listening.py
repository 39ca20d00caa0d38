"""Listens to the live topics for the doctor, by recording them."""

import shutil
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import rclpy

from sov_seg.doctor.finding import Finding, check
from sov_seg.ros.launcher.transport import PROFILE_REMEDY
from sov_seg.ros.nodes.recorder import Recorder

_SHARED_MEMORY_MB = 512


def listen(bag: Path, seconds: float, remaps: Sequence[str]) -> list[Finding]:
    rclpy.init(
        args=[
            "--ros-args",
            "-r",
            "__node:=sov_seg_doctor",
            *(word for remap in remaps for word in ("-r", remap)),
        ]
    )
    recorder = Recorder(threading.Event())
    try:
        recorder.record_into(bag)
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            recorder.work()
            recorder.inbox.deliver(recorder.patience_s())
        recorder.finish()
        images = [
            topic
            for topic, kinds in recorder.node.get_topic_names_and_types()
            if kinds[0].endswith("Image") and recorder.node.count_publishers(topic)
        ]
    finally:
        recorder.node.destroy_node()
        rclpy.shutdown()

    findings = []
    for topic, sensor in recorder.sensors.items():
        if sensor.published:
            lossy = sensor.best_effort and "image" in topic
            findings.append(
                check(
                    not lossy,
                    sensor.topic,
                    f"published {'best effort' if sensor.best_effort else 'reliable'}",
                    PROFILE_REMEDY,
                )
            )
        elif topic in ("left/image_raw", "right/image_raw"):
            remedy = f"image topics here: {', '.join(images) or 'none'}; name yours with --remap {topic}:=TOPIC"
            findings.append(Finding("warn", sensor.topic, "nobody publishes it", remedy))
    free_mb = shutil.disk_usage("/dev/shm").free >> 20
    return [
        *findings,
        check(
            free_mb >= _SHARED_MEMORY_MB,
            "shared memory",
            f"{free_mb} MB free",
            f"the graph needs {_SHARED_MEMORY_MB} MB in /dev/shm; in a container, raise --shm-size",
        ),
    ]
