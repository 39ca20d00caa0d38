"""The topics of a bag: their rates and encodings."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from sov_seg.doctor.finding import Finding, check
from sov_seg.recordings.bag_files import BagFiles
from sov_seg.sensors.decoding import stamp_ns

_MESSAGES = 3000
_MIN_HZ = {"Image": 9.0, "CompressedImage": 9.0, "Imu": 45.0}
_MAX_LOST_SHARE = 0.1


def check_streams(bag: Path) -> Iterator[Finding]:
    files = BagFiles(bag)
    kinds = {
        topic: name
        for topic, kind in files.types.items()
        if (name := kind.removeprefix("sensor_msgs/msg/")) in _MIN_HZ
    }
    stamps, last = defaultdict(list), {}
    for topic, message in islice(files.messages(kinds), _MESSAGES):
        stamps[topic].append(stamp_ns(message))
        last[topic] = message
    for topic, message in last.items():
        gaps_s = np.diff(stamps[topic]) / 1e9
        period_s = float(np.median(gaps_s)) if len(gaps_s) else 0.0
        rate_hz = 1 / period_s if period_s > 0 else 0.0
        lost = float(np.mean(gaps_s > 1.5 * period_s)) if len(gaps_s) else 0.0
        raw = kinds[topic] == "Image"
        form = (
            f"{message.width}×{message.height} {message.encoding}"
            if raw
            else getattr(message, "format", "")
        )
        seen = f"{rate_hz:.1f} Hz by its stamps with {lost:.0%} gaps {form}".strip()
        needed_hz = _MIN_HZ[kinds[topic]]
        remedy = (
            f"run it evenly at {needed_hz + 1:.0f} Hz or more, stamped with the time of capture"
        )
        yield check(rate_hz >= needed_hz and lost <= _MAX_LOST_SHARE, topic, seen, remedy)
        if (
            kinds[topic] == "Imu"
            and message.linear_acceleration.z < -4
            and "optical" not in message.header.frame_id
        ):
            yield Finding(
                "warn",
                topic,
                "its z axis points down",
                "if it is mounted upside down, set ground.imu_roll_deg to 180",
            )
    for damage in files.damage:
        yield Finding("warn", "bag", damage, "`sov-seg convert` writes what is left as a whole bag")
