"""Listens to the live topics for the doctor, by recording them."""

import shutil
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import rclpy

from sov_seg.config import Config
from sov_seg.core.errors import InputError
from sov_seg.doctor.finding import Finding, check
from sov_seg.ros.launcher.transport import PROFILE_REMEDY
from sov_seg.ros.nodes.recorder import Recorder
from sov_seg.ros.runtime.parameters import OutputParameters
from sov_seg.ros.runtime.sensors import Sensors
from sov_seg.sensors.streams import IMAGE, ROLES, STREAMS, TopicChoice

_SHARED_MEMORY_MB = 512
# Fast DDS announces a running program every three seconds, and a busy host may miss one.
_DISCOVERY_S = 10.0


def listen(bag: Path, seconds: float, choice: TopicChoice, config: Config) -> list[Finding]:
    """The `seconds` count from the first image, or from when discovery has had its time."""
    remaps = [f"{STREAMS[stream].topic}:={topic}" for stream, topic in choice.named.items()]
    rules = [word for remap in ("__node:=sov_seg_doctor", *remaps) for word in ("-r", remap)]
    try:
        rclpy.init(args=["--ros-args", *rules])
    except RuntimeError as error:
        raise InputError(f"{choice} is not a valid choice of topics: {error}") from error
    recorder = Recorder(threading.Event())
    recorder.options, recorder.config = OutputParameters(camera=choice.camera), config

    def record(limit_s: float, until: Callable[[], bool] = lambda: False) -> None:
        end_s = time.monotonic() + limit_s
        while time.monotonic() < end_s and not until():
            recorder.work()
            recorder.inbox.deliver(recorder.patience_s())

    try:
        recorder.record_into(bag)
        record(
            _DISCOVERY_S, lambda: any(f"{role}_image" in recorder.sensors.heard for role in ROLES)
        )
        record(seconds)
        recorder.finish()
        images = [
            topic
            for topic, kinds in recorder.node.get_topic_names_and_types()
            if kinds[0].endswith("Image") and recorder.node.count_publishers(topic)
        ]
    finally:
        recorder.node.destroy_node()
        rclpy.shutdown()
    free_mb = shutil.disk_usage("/dev/shm").free >> 20
    return [
        *_check_publishers(recorder.sensors, choice, images),
        check(
            free_mb >= _SHARED_MEMORY_MB,
            "shared memory",
            f"{free_mb} MB free",
            f"the graph needs {_SHARED_MEMORY_MB} MB in /dev/shm; in a container, raise --shm-size",
        ),
    ]


def _check_publishers(
    sensors: Sensors, choice: TopicChoice, images: list[str]
) -> Iterator[Finding]:
    if sensors.problem:
        yield Finding("FAIL", "camera", sensors.problem)
    has_depth = "depth_image" in sensors.heard
    for stream, sensor in sensors.inputs.items():
        remedy = (
            f"image topics here: {', '.join(images) or 'none'}; name yours with {stream}:=TOPIC"
        )
        if sensor.published:
            offer = "best effort" if sensor.best_effort else "reliable"
            lossy = sensor.best_effort and STREAMS[stream].kind == IMAGE
            yield check(not lossy, sensor.topic, f"published {offer}", PROFILE_REMEDY)
        elif stream in choice.named:
            yield Finding("FAIL", sensor.topic, f"nobody publishes this {stream}", remedy)
        elif stream in ("left_image", "right_image") and not (has_depth or choice.camera):
            yield Finding("warn", sensor.topic, "nobody publishes it", remedy)
