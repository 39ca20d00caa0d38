"""A bag as a recording. Frames are named by their stamp in nanoseconds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from sov_seg.core.errors import InputError
from sov_seg.core.frames import Frame, ImuSamples
from sov_seg.recordings.bag_files import BagFiles
from sov_seg.recordings.recording import Entry, Recording
from sov_seg.recordings.truth_folder import read_truth
from sov_seg.sensors.assembly import Assembler, ContextBuffer, Shot
from sov_seg.sensors.calibration import Calibration
from sov_seg.sensors.decoding import decode_imu, stamp_ns
from sov_seg.sensors.imu_buffer import ImuBuffer
from sov_seg.sensors.pairing import Pairer, PairingLog
from sov_seg.sensors.topics import BagTopics, find_topics

_QUEUE = 30


def open_bag(path: Path, calibration: Calibration | None, layout: str) -> Recording:
    files = BagFiles(path)
    # What `convert` makes of labelled photos has one camera, and is still good for training.
    photos = (path / "truth").is_dir() and all(topic.startswith("/left/") for topic in files.types)
    try:
        topics = find_topics(files.types, one_image=photos or layout != "separate")
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    problems: list[str] = []

    def entries() -> Iterator[Entry]:
        assembler, imu, context = (
            Assembler(topics.images, calibration, layout),
            ImuBuffer(),
            ContextBuffer(),
        )
        # CameraInfo may be sent once, and later than the first images.
        for role, topic in topics.infos.items():
            for _, message in islice(files.messages([topic]), 1):
                assembler.add_info(role, message)

        def frame(shot: Shot, samples: ImuSamples) -> Frame:
            return replace(assembler.frame(shot), imu=samples, context=context.at(shot.stamp_ns))

        count = 0
        for role, item in _stream(files, topics, assembler):
            if role == "imu":
                imu.add(decode_imu(item, calibration.any_rig if calibration else None))
            elif role != "shot":
                context.add(role, item)
            else:
                count += 1
                stamp = item.stamp_ns
                yield Entry(
                    str(stamp),
                    partial(frame, item, imu.take()),
                    partial(read_truth, path, stamp),
                )
        problems.extend(f"{damage}: {count} frames" for damage in dict.fromkeys(files.damage))

    lead = topics.images.get("left") or topics.images["depth"]
    return Recording(str(path), files.counts[lead], entries, problems)


def _stream(files: BagFiles, topics: BagTopics, assembler: Assembler) -> Iterator[tuple[str, Any]]:
    """Shots as they become complete, and between them the other streams' messages by role."""
    images = {topic: role for role, topic in topics.images.items()}
    infos = {topic: role for role, topic in topics.infos.items()}
    eyes: Pairer[Any] = Pairer(2, _QUEUE)
    log = PairingLog(topics.images)
    others = {topic: role for role, topic in {"imu": topics.imu, **topics.context}.items() if topic}
    any_shot = False
    for topic, message in files.messages([*images, *infos, *others]):
        if topic in others:
            yield others[topic], message
        elif topic in infos:
            assembler.add_info(infos[topic], message)
        else:
            role, stamp = images[topic], stamp_ns(message)
            log.add(role, stamp)
            shot = assembler.add_image(role, message, set(topics.images))
            if role in ("left", "right") and (pair := eyes.add(role == "right", stamp, message)):
                shot = Shot.of_pair(*pair)
            if shot:
                any_shot = True
                yield "shot", shot
    if not any_shot:
        raise InputError(log.explain())
