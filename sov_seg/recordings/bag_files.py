"""The raw messages of a ROS 1 or ROS 2 bag, whole or cut short. The files are never changed."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from sov_seg.core.errors import InputError
from sov_seg.recordings.cut_bags import ROS1_MAGIC, CutMcap, CutRos1, CutSqlite
from sov_seg.recordings.recording import in_natural_order

STORAGE_SUFFIXES = (".mcap", ".db3")

_READ_ERRORS = (rosbag1.ReaderError, rosbag2.ReaderError, sqlite3.DatabaseError, OSError)


class BagFiles:
    """`types` and `counts` are by topic. `damage` says what could not be read."""

    def __init__(self, path: Path) -> None:
        self._ros1 = path.is_file() and path.suffix not in STORAGE_SUFFIXES
        self._store = ros1_typestore() if self._ros1 else get_typestore(Stores.ROS2_JAZZY)
        self.damage: list[str] = []
        self._parts: list[Any] = [self._open_ros1(path)] if self._ros1 else self._open_ros2(path)
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        try:
            for part in self._parts:
                part.open()
                with closing(part):
                    for link in filter(lambda link: link.msgcount, part.connections):
                        self.types[link.topic] = link.msgtype
                        self.counts[link.topic] += link.msgcount
        except _READ_ERRORS as error:
            raise InputError(f"{path} is not a bag that can be read: {error}") from error

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        return ((topic, message) for topic, _, message in self.timed_messages(topics))

    def timed_messages(self, topics: Collection[str]) -> Iterator[tuple[str, int, Any]]:
        """Each with the time at which it was recorded, in nanoseconds."""
        deserialise = self._store.deserialize_ros1 if self._ros1 else self._store.deserialize_cdr
        for part in self._parts:
            part.open()
            with closing(part):
                links = [link for link in part.connections if link.topic in topics]
                try:
                    for link, time_ns, raw in part.messages(links) if links else ():
                        message = deserialise(_standard(link.topic, raw), link.msgtype)
                        yield link.topic, time_ns, message
                # Damage inside a file surfaces as the error of whichever decoder meets it.
                except Exception as error:
                    self.damage.append(f"{part.path} is damaged part-way: {error!r}")

    def _note_cut(self, path: Path, error: Exception) -> None:
        self.damage.append(
            f"{path} was not closed properly, and is read as far as it goes ({error})"
        )

    def _open_ros1(self, path: Path) -> Any:
        try:
            with rosbag1.Reader(path):
                return rosbag1.Reader(path)
        except Exception as error:
            with path.open("rb") as file:
                if file.read(len(ROS1_MAGIC)) != ROS1_MAGIC:
                    raise InputError(f"{path} is not a bag that can be read: {error}") from error
            self._note_cut(path, error)
            return CutRos1(path)

    def _open_ros2(self, path: Path) -> list[Any]:
        try:
            with rosbag2.Reader(path):
                return [rosbag2.Reader(path)]
        except Exception as error:
            files = [path] if path.is_file() else storage_files(path)
            if not files:
                raise InputError(f"{path} is not a bag that can be read: {error}") from error
            self._note_cut(path, error)
            return [CutSqlite(file) if file.suffix == ".db3" else CutMcap(file) for file in files]


def ros1_typestore() -> Typestore:
    """Noetic's, which lacks the type of `/tf_static`."""
    store = get_typestore(Stores.ROS1_NOETIC)
    definition = "geometry_msgs/TransformStamped[] transforms"
    store.register(get_types_from_msg(definition, "tf2_msgs/msg/TFMessage"))
    return store


def _standard(topic: str, raw: bytes) -> bytes:
    """Where RealSense's SDK writes the frame id `1`, it has added a float to the Image."""
    extended = topic.endswith("/image/data") and raw[12:17] == b"\x01\x00\x00\x001"
    return raw[:-4] if extended else raw


def storage_files(folder: Path) -> list[Path]:
    return in_natural_order(path for path in folder.iterdir() if path.suffix in STORAGE_SUFFIXES)
