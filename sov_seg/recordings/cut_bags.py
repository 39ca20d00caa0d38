"""Readers for bags that were never closed, which rosbags refuses since they lack their index."""

import io
import sqlite3
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from mcap.records import Channel, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags.rosbag1 import reader as ros1
from rosbags.typesys.msg import normalize_msgtype

ROS1_MAGIC = b"#ROSBAG V2.0\n"
_MCAP_MAGIC = b"\x89MCAP0\r\n"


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


class _CutStream:
    """Reads a file record by record until the records end, with the calls of a rosbags reader."""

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
            yield from self._parse(file)

    def _parse(self, file: BinaryIO) -> Iterator[tuple[_Link, bytes]]:
        """The messages, each with its entry in `_links`."""
        raise NotImplementedError


class CutMcap(_CutStream):
    def open(self) -> None:
        with self.path.open("rb") as file:
            # A file that was only just begun when the power went is empty.
            if not _MCAP_MAGIC.startswith(file.read(len(_MCAP_MAGIC))):
                raise OSError(f"{self.path.name} is not an MCAP file")

    def _parse(self, file: BinaryIO) -> Iterator[tuple[_Link, bytes]]:
        types: dict[int, str] = {}
        # A file system may leave zeros where it was still writing, which only a checksum reveals.
        for record in StreamReader(file, validate_crcs=True).records:
            if isinstance(record, Message):
                yield self._links[record.channel_id], record.data
            elif isinstance(record, Schema):
                types[record.id] = record.name
            elif isinstance(record, Channel):
                link = _Link(record.topic, types.get(record.schema_id, ""))
                self._links.setdefault(record.id, link)


class CutRos1(_CutStream):
    def _parse(self, file: BinaryIO) -> Iterator[tuple[_Link, bytes]]:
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
