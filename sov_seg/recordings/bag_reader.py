"""A bag as a recording. Frames are named by their stamp in nanoseconds."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from sov_seg.core.errors import InputError
from sov_seg.core.frames import Frame, ImuSamples
from sov_seg.recordings.bag_files import BagFiles
from sov_seg.recordings.realsense_sdk import SdkMessages, is_sdk_bag
from sov_seg.recordings.recording import Entry, Recording
from sov_seg.recordings.truth_folder import read_truth
from sov_seg.sensors.assembly import Assembler
from sov_seg.sensors.context import ContextBuffer
from sov_seg.sensors.decoding import holds_depth
from sov_seg.sensors.given import Given
from sov_seg.sensors.imu_buffer import ImuBuffer
from sov_seg.sensors.imu_feed import ImuFeed
from sov_seg.sensors.shots import Shot
from sov_seg.sensors.streams import COMPRESSED, IMAGE, IMU, ROLES, STREAMS, TopicChoice
from sov_seg.sensors.topics import find_topics
from sov_seg.sensors.transforms import StaticTransforms

Messages = Callable[[Collection[str]], Iterator[tuple[str, Any]]]


@dataclass(frozen=True, kw_only=True)
class BagRecording(Recording):
    bag: "Bag"


class Bag:
    """`topics` are by stream. `assembler` and `feed` are those of the latest reading."""

    def __init__(self, path: Path, given: Given, choice: TopicChoice) -> None:
        self._path, self._given = path, given
        self.files, self.transforms = BagFiles(path), StaticTransforms()
        self.messages: Messages = (
            SdkMessages(self.files, self.transforms)
            if is_sdk_bag(self.files)
            else self.files.messages
        )
        try:
            self.topics = find_topics(
                self.files.types,
                choice,
                given.layout != "separate",
                lambda topic: any(map(holds_depth, self._first(topic))),
                # Labelled photos that were converted are for training and scoring, and need no depth.
                one_eye=(path / "truth").is_dir(),
            )
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if "tf_static" in self.topics:
            for _, message in self.messages([self.topics["tf_static"]]):
                self.transforms.add(message)
        self._problems: list[str] = []

    def recording(self) -> Recording:
        lead = self.topics.get("left_image") or self.topics["depth_image"]
        count = self.files.counts[lead]
        return BagRecording(
            str(self._path), count, self._entries, self._problems, self._remark(), bag=self
        )

    def _remark(self) -> str:
        """What was taken, where there was a choice."""
        kinds, types = (IMAGE, COMPRESSED, IMU), self.files.types
        unused = [
            topic for topic in types if types[topic] in kinds and topic not in self.topics.values()
        ]
        taken = [
            f"{stream}:={topic}" for stream, topic in self.topics.items() if types[topic] in kinds
        ]
        return f"Taking {' '.join(taken)}, and not {', '.join(unused)}." if unused else ""

    def _first(self, topic: str) -> list[Any]:
        return [message for _, message in islice(self.messages([topic]), 1)]

    def _entries(self) -> Iterator[Entry]:
        assembler = self.assembler = Assembler(self.topics, self._given, self.transforms)
        feed = self.feed = ImuFeed(self._given, self.transforms)
        imu, context = ImuBuffer(), ContextBuffer()

        def frame(shot: Shot, samples: ImuSamples) -> Frame:
            return replace(assembler.frame(shot), imu=samples, context=context.at(shot.stamp_ns))

        count = 0
        for shot in self._shots(assembler, feed, context):
            for reading in feed.drain():
                imu.add(reading)
            count += 1
            stamp = shot.stamp_ns
            truth = partial(read_truth, self._path, stamp)
            yield Entry(str(stamp), partial(frame, shot, imu.take()), truth)
        if not count:
            raise InputError(assembler.log.explain())
        damages = dict.fromkeys(self.files.damage)
        self._problems.extend(f"{damage}: {count} frames" for damage in damages)

    def _shots(self, assembler: Assembler, feed: ImuFeed, context: ContextBuffer) -> Iterator[Shot]:
        """Hands every message to whoever needs it, and gives the shots as they become complete."""
        streams = [
            (topic, stream) for stream, topic in self.topics.items() if stream != "tf_static"
        ]
        expected = {role for role in ROLES if f"{role}_image" in self.topics}

        def route(stream: str, message: Any) -> list[Shot]:
            role, _, part = stream.partition("_")
            if role not in ROLES and STREAMS[stream].kind != IMU:
                context.add("fix" if stream == "gps" else role, message)
                return []
            feed.add(stream, message)
            if part == "info":
                assembler.cameras.add_info(role, message)
            return assembler.add_image(role, message, expected) if part == "image" else []

        # CameraInfo may be sent once, and later than the first images.
        for topic, stream in streams:
            for message in self._first(topic) if stream.endswith("_info") else ():
                route(stream, message)
        for topic, message in self.messages(dict(streams)):
            for stream in (stream for own, stream in streams if own == topic):
                yield from route(stream, message)
        yield from assembler.shots.take(impatient=True)
