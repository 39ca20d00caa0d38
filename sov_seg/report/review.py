"""The report of a walk that `record:=true` saved. It shows what was told then, and computes nothing anew."""

import json
import math
import tempfile
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from sov_seg.config import Config
from sov_seg.core.conditions import Findings, Level, findings_by_reason, worst_level
from sov_seg.core.errors import InputError
from sov_seg.core.table import Table
from sov_seg.events.event import Event
from sov_seg.guidance.results import ADVICE_CODES, BLIND, NO_GUIDANCE, Guidance
from sov_seg.recordings import told
from sov_seg.recordings.bag_files import BagFiles
from sov_seg.report.folder import RunFolder
from sov_seg.report.joining import DEPTH, GuidanceJoin
from sov_seg.report.status_log import StatusLog
from sov_seg.report.writer import RunWriter
from sov_seg.sensors.decoding import stamp_ns

_ADVICE = {code: advice for advice, code in ADVICE_CODES.items()}


class Recorded(NamedTuple):
    name: str  # of the topic, without its prefix
    time_s: float  # by the laptop's clock
    message: Any


class RecordedWalk:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        self.path, self._bag = path, BagFiles(path)
        self._topics = [topic for topic in self._bag.types if topic.startswith(f"/{told.PREFIX}")]
        if not {f"/{told.PREFIX}{name}" for name in (told.HAZARDS, told.CONFIG)} <= {*self._topics}:
            if self.damage:
                raise InputError(f"{self.damage[0]}, but it ends before anything was told")
            raise InputError(
                f"{path} does not hold what a wearer was told, as a walk of record:=true does; "
                "`sov-seg run` shows what they would be told now"
            )

    def __len__(self) -> int:
        return sum(self._bag.counts[topic] for topic in self._topics)

    def __iter__(self) -> Iterator[Recorded]:
        for topic, time_ns, message in self._bag.timed_messages(self._topics):
            yield Recorded(topic.removeprefix(f"/{told.PREFIX}"), time_ns / 1e9, message)

    @property
    def damage(self) -> list[str]:
        return list(dict.fromkeys(self._bag.damage))

    def first_text(self, name: str) -> str:
        return next((own.message.data for own in self if own.name == name), "")


class _Frame(NamedTuple):
    stamp_ns: int
    hazards: Table
    findings: Findings
    blind_before_s: float


class Review:
    """Takes a walk's messages in order, and writes what `out:=` would have, less the labels."""

    def __init__(self, walk: RecordedWalk, folder: RunFolder) -> None:
        self._walk = walk
        source = f"{walk.path}, as told by sov_seg {walk.first_text(told.VERSION)}"
        config = _config(walk.first_text(told.CONFIG))
        self._writer = RunWriter(folder, source, config, None, max_fps=2 * told.PICTURE_HZ)
        self._status_log = StatusLog(folder)
        self._join: GuidanceJoin[_Frame] = GuidanceJoin()
        self._halves: dict[int, dict[str, Any]] = {}  # of frames: their hazards and their status
        self._pictures: deque[Any] = deque(maxlen=DEPTH)
        self._names: dict[int, str] = {}  # of the logged frames that have no picture yet

    def add(self, recorded: Recorded) -> None:
        name, time_s, message = recorded
        if name in (told.HAZARDS, told.WARNED):
            self._add_half(recorded)
        elif name == told.GUIDANCE:
            self._join.add_guidance(stamp_ns(message), _guidance(message))
        elif name == told.EVENTS:
            self._writer.add_event(Event.of(json.loads(message.data)))
        elif name == told.STATUS:
            self._status_log.add(_findings(message), time_s, datetime.fromtimestamp(time_s))
        elif name == told.PICTURE:
            self._pictures.append(message)
        elif name == told.CONFIG:
            self._writer.story.retune(_config(message.data))
        self._write_frames(time_s)
        # The events of a frame may be a few messages behind its picture.
        self._write_pictures(keep=1)

    def finish(self) -> dict[str, Any] | None:
        self._write_frames(math.inf)
        self._write_pictures(keep=0)
        return self._writer.finish(self._walk.damage)

    def _add_half(self, recorded: Recorded) -> None:
        stamp = stamp_ns(recorded.message)
        halves = self._halves.setdefault(stamp, {})
        halves[recorded.name] = recorded.message
        if len(halves) == 2:
            del self._halves[stamp]
            findings = _findings(halves[told.WARNED].status[0])
            blind_s = self._status_log.note_frame(stamp, recorded.time_s)
            frame = _Frame(stamp, _table(halves[told.HAZARDS]), findings, blind_s)
            self._join.add_frame(stamp, recorded.time_s, frame)

    def _write_frames(self, now_s: float) -> None:
        for (stamp, hazards, findings, blind_s), guidance in self._join.ready(now_s):
            if guidance is not NO_GUIDANCE and worst_level(findings) == Level.BLIND:
                guidance = replace(guidance, reason=BLIND)
            self._names[stamp] = self._writer.add_frame(
                str(stamp), stamp, hazards, guidance, findings, blind_s
            )

    def _write_pictures(self, keep: int) -> None:
        """A picture waits for its frame, until that of a later picture has been logged."""
        while len(self._pictures) > keep and any(
            stamp_ns(own) in self._names for own in self._pictures
        ):
            message = self._pictures.popleft()
            picture = cv2.imdecode(message.data, cv2.IMREAD_COLOR)
            if (name := self._names.pop(stamp_ns(message), None)) and picture is not None:
                self._writer.add_picture(name, picture)


def _config(text: str) -> Config:
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml") as file:
        file.write(text)
        file.flush()
        return Config.load(file=file.name)


def _table(cloud: Any) -> Table:
    names = tuple(field.name for field in cloud.fields)
    return Table(names, np.frombuffer(cloud.data, np.float32).reshape(-1, len(names)))


def _guidance(cloud: Any) -> Guidance:
    row = _table(cloud).select(("advice", "heading_rad", "course_rad", "clear_m"))[0].tolist()
    return Guidance(_ADVICE[int(row[0])], *row[1:])


def _findings(status: Any) -> Findings:
    return findings_by_reason({pair.key: pair.value for pair in status.values}, status.level)
