"""The raw messages of a ROS 1 or ROS 2 bag, whole or cut short. The files are never changed."""

import io
import sqlite3
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from sov_seg.errors import InputError
from sov_seg.recordings.recording import in_natural_order

STORAGE_SUFFIXES = (".mcap", ".db3")

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_FOOTER = b"\x02" + struct.pack("<Q", 20) + bytes(20) + _MCAP_MAGIC
_READ_ERRORS = (rosbag1.ReaderError, rosbag2.ReaderError, sqlite3.DatabaseError, OSError)


class BagFiles:
    """`types` and `counts` are by topic. `damage` says what could not be read."""

    def __init__(self, path: Path) -> None:
        self._ros1 = path.is_file() and path.suffix not in STORAGE_SUFFIXES
        self._store = get_typestore(Stores.ROS1_NOETIC if self._ros1 else Stores.ROS2_JAZZY)
        self.damage: list[str] = []
        self._parts: list[Any] = [rosbag1.Reader(path)] if self._ros1 else self._open_ros2(path)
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
        deserialise = self._store.deserialize_ros1 if self._ros1 else self._store.deserialize_cdr
        for part in self._parts:
            part.open()
            with closing(part):
                links = [link for link in part.connections if link.topic in topics]
                try:
                    for link, _, raw in part.messages(links) if links else ():
                        yield link.topic, deserialise(raw, link.msgtype)
                # Damage inside a file surfaces as the error of whichever decoder meets it.
                except Exception as error:
                    self.damage.append(f"{part.path} is damaged part-way: {error!r}")

    def _open_ros2(self, path: Path) -> list[Any]:
        try:
            with rosbag2.Reader(path):
                return [rosbag2.Reader(path)]
        except Exception as error:
            files = [path] if path.is_file() else storage_files(path)
            if not files:
                raise InputError(f"{path} is not a bag that can be read: {error}") from error
            self.damage.append(
                f"{path} was not closed properly, and is read as far as it goes ({error})"
            )
            return [
                _CutSqlite(file) if file.suffix == ".db3" else rosbag2.Reader(_CutMcap(file))
                for file in files
            ]


def storage_files(folder: Path) -> list[Path]:
    return in_natural_order(path for path in folder.iterdir() if path.suffix in STORAGE_SUFFIXES)


class _CutMcap:
    """Stands in for the path of an MCAP file: its whole data records, followed by a footer."""

    suffix = ".mcap"

    def __init__(self, path: Path) -> None:
        self._path, self._end = path, len(_MCAP_MAGIC)
        size = path.stat().st_size
        with path.open("rb") as file:
            while file.seek(self._end) + 9 <= size:
                opcode, length = struct.unpack("<BQ", file.read(9))
                # 0x0F ends the data; a file system may leave zeros where it was still writing.
                if opcode in (0x00, 0x02, 0x0F) or self._end + 9 + length > size:
                    break
                self._end += 9 + length

    def __getattr__(self, name: str) -> Any:
        return getattr(self._path, name)

    def __str__(self) -> str:
        return str(self._path)

    def open(self, mode: str) -> io.BufferedReader:
        return io.BufferedReader(_WithFooter(self._path, self._end))


class _WithFooter(io.FileIO):
    def __init__(self, path: Path, end: int) -> None:
        super().__init__(path)
        self._end = end

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            return super().seek(self._end + len(_MCAP_FOOTER) + offset)
        return super().seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        place = self.tell()
        if place < self._end:
            return super().readinto(memoryview(buffer)[: self._end - place]) or 0
        tail = _MCAP_FOOTER[place - self._end :][: len(buffer)]
        buffer[: len(tail)] = tail
        super().seek(place + len(tail))
        return len(tail)

    def readall(self) -> bytes:
        return io.RawIOBase.readall(self)

    def read(self, size: int | None = -1) -> bytes:
        return io.RawIOBase.read(self, -1 if size is None else size) or b""


class _Link:
    def __init__(self, topic: str, msgtype: str) -> None:
        self.topic, self.msgtype, self.msgcount = topic, msgtype, 0


class _CutSqlite:
    """Reads a sqlite3 bag row by row until the rows end, with the calls of a rosbags reader."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._links: dict[int, _Link] = {}

    @property
    def connections(self) -> list[_Link]:
        return list(self._links.values())

    def open(self) -> None:
        self._database = sqlite3.connect(f"{self.path.absolute().as_uri()}?immutable=1", uri=True)
        # Lets SQLite open a file that is shorter than its header says.
        self._database.execute("PRAGMA writable_schema=ON")
        topics = self._database.execute("SELECT id, name, type FROM topics")
        self._links = {key: _Link(name, kind) for key, name, kind in topics}
        for (key,) in self._rows("topic_id"):
            self._links[key].msgcount += 1

    def close(self) -> None:
        self._database.close()

    def messages(self, links: list[_Link]) -> Iterator[tuple[_Link, int, bytes]]:
        for key, stamp_ns, raw in self._rows("topic_id, timestamp, data"):
            if self._links[key] in links:
                yield self._links[key], stamp_ns, raw

    def _rows(self, columns: str) -> Iterator[Any]:
        with suppress(sqlite3.DatabaseError):
            yield from self._database.execute(f"SELECT {columns} FROM messages ORDER BY id")
