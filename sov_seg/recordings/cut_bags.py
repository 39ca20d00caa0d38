"""Readers for bags that were never closed, which rosbags refuses since they lack their index."""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from rosbags.rosbag1 import reader as ros1
from rosbags.typesys.msg import normalize_msgtype

_MCAP_MAGIC = b"\x89MCAP0\r\n"
_MCAP_FOOTER = b"\x02" + struct.pack("<Q", 20) + bytes(20) + _MCAP_MAGIC
ROS1_MAGIC = b"#ROSBAG V2.0\n"


class CutMcap:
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


class CutSqlite:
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


class CutRos1:
    """Reads a ROS 1 bag record by record until the records end, with the calls of a rosbags reader."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._links: dict[int, _Link] = {}
        for link, _ in self._messages():
            link.msgcount += 1
        self.connections = list(self._links.values())

    def open(self) -> None:
        """Each pass opens the file for itself."""

    def close(self) -> None:
        """See `open`."""

    def messages(self, links: list[_Link]) -> Iterator[tuple[_Link, int, bytes]]:
        return ((link, 0, raw) for link, raw in self._messages() if link in links)

    def _messages(self) -> Iterator[tuple[_Link, bytes]]:
        # The end shows as the error of whichever decoder meets it.
        with self.path.open("rb") as file, suppress(Exception):
            file.seek(len(ROS1_MAGIC))
            for header, data in _ros1_records(file):
                if header.get_uint8("op") == ros1.RecordType.MSGDATA:
                    yield self._links[header.get_uint32("conn")], data
                elif header.get_uint8("op") == ros1.RecordType.CONNECTION:
                    details = ros1.Header.read(io.BytesIO(struct.pack("<I", len(data)) + data))
                    link = _Link(
                        header.get_string("topic"), normalize_msgtype(details.get_string("type"))
                    )
                    self._links.setdefault(header.get_uint32("conn"), link)


def _ros1_records(file: BinaryIO, end: float = float("inf")) -> Iterator[tuple[ros1.Header, bytes]]:
    """With chunks opened. Raises where the file stops making sense."""
    while file.tell() < end:
        header, size = ros1.Header.read(file), ros1.read_uint32(file)
        if header.get_uint8("op") != ros1.RecordType.CHUNK:
            yield header, ros1.read_bytes(file, size)
        # The records of a plain chunk simply follow, even of the last, whose size was never written.
        elif (compression := header.get_string("compression")) != "none":
            chunk = ros1.decompressors[compression](ros1.read_bytes(file, size)) if size else b""
            yield from _ros1_records(io.BytesIO(chunk), len(chunk))
