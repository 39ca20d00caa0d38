"""Writes frames as a ROS 2 bag on the graph's input topics."""

import os
from pathlib import Path
from types import TracebackType
from typing import Any

from rosbags.rosbag2 import StoragePlugin, Writer

from sov_seg.core.errors import InputError
from sov_seg.core.frames import Frame
from sov_seg.recordings.serialising import Serialised, serialise, typestore

# Humble cannot parse the QoS of version 9, and Jazzy reads both.
_BAG_VERSION: Any = 8


class BagWriter:
    """A context manager. The bag is closed properly even when writing is interrupted."""

    def __init__(self, folder: Path) -> None:
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
        if folder.exists():
            raise InputError(f"{folder} exists already; choose another place for the bag")
        self._writer = Writer(folder, version=_BAG_VERSION, storage_plugin=StoragePlugin.MCAP)
        self._connections: dict[str, Any] = {}

    def __enter__(self) -> "BagWriter":
        self._writer.open()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._writer.close()

    def write(self, frame: Frame) -> None:
        for message in serialise(frame):
            self.write_message(message)

    def write_message(self, message: Serialised) -> None:
        topic, kind, stamp_ns, data = message
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                f"/{topic}", kind, typestore=typestore()
            )
        self._writer.write(self._connections[topic], stamp_ns, data)

    def secure(self) -> None:
        """Put what was written on the disk, where it survives a loss of power."""
        for path in self._writer.path.glob("*.mcap"):
            with path.open("rb") as file:
                os.fdatasync(file.fileno())
