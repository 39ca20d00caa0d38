"""What a run leaves: the logs of hazards and events, label and disparity images, a video and a report."""

import json
import math
from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from functools import partial
from typing import Any

import cv2
import numpy as np

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED, ClassSet
from sov_seg.core.conditions import Findings, describe
from sov_seg.core.table import Table
from sov_seg.core.version import version
from sov_seg.events.event import Event
from sov_seg.guidance.results import Guidance
from sov_seg.hazards.mapping.pixels import free_pixels
from sov_seg.pipeline import Result
from sov_seg.recordings.truth_folder import encode_disparity
from sov_seg.report.folder import RunFolder
from sov_seg.report.log import HazardLog
from sov_seg.report.overlay import draw_overlay
from sov_seg.report.ownership import CONFIG, EVENT_LOG, RESOLVED_CONFIG, VIDEO
from sov_seg.report.page import render_page
from sov_seg.report.stills import Stills
from sov_seg.report.story import Story
from sov_seg.report.video import Video
from sov_seg.safety_path import SafetyResult
from sov_seg.sound.track import render_track
from sov_seg.sound.voice import has_voice


class RunWriter:
    """`finish` completes the files, also after an interrupted run.

    One thread may add frames and events while another adds the pictures. `classes` are needed only
    to draw pictures.
    """

    def __init__(
        self,
        folder: RunFolder,
        source: str,
        config: Config,
        classes: ClassSet | None,
        max_fps: float = math.inf,
    ) -> None:
        self._folder, self._source, self._config, self._classes = folder, source, config, classes
        self.log, self.story = HazardLog(folder), Story(config)
        self._video = Video(
            partial(folder.begin, VIDEO), lambda: min(self.log.rate_hz() or 0, max_fps)
        )
        self._stills = Stills(folder)
        self._unwritten: deque[Event] = deque()
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._pixels = np.zeros(256, np.int64)
        self._labelled = 0

    def add(self, name: str, result: Result) -> None:
        """A frame's lines in the logs, and then its pictures."""
        name = self.add_frame(
            name,
            result.view.stamp_ns,
            result.surroundings.hazards,
            result.guidance,
            result.findings,
        )
        for event in result.events:
            self.add_event(event)
        self.add_labelled(name, result)

    def add_frame(
        self,
        name: str,
        stamp_ns: int,
        hazards: Table,
        guidance: Guidance,
        findings: Findings,
        blind_before_s: float = 0.0,
    ) -> str:
        """Returns the name under which to add its picture."""
        name = self.log.add(name, stamp_ns, hazards, guidance, findings, blind_before_s)
        self.story.add_frame(name, stamp_ns, hazards, guidance, findings)
        return name

    def add_event(self, event: Event) -> None:
        self._stills.want(self.story.add_event(event))
        self._unwritten.append(event)
        # A graph that never gets a frame leaves nothing that would stand in the next one's way.
        if len(self.log):
            self._write_events()

    def add_picture(self, name: str, picture: Array, disparity: Array | None = None) -> None:
        time_s = self.story.times_s[name]
        self._video.add(time_s, picture)
        self._stills.add(name, time_s, picture, disparity)

    def add_labelled(self, name: str, result: Result) -> None:
        images = {
            "labels": result.labels,
            "disparity": encode_disparity(result.view.disparity),
            "free": free_pixels(result.view, result.motion, result.surroundings.grid),
        }
        for kind, image in images.items():
            if image is not None:
                self._folder.write(f"{kind}/{name}.png", cv2.imencode(".png", image)[1].tobytes())
        for stage, seconds in result.seconds.items():
            self._seconds[stage].append(seconds)
        self._pixels += np.bincount(result.labels.ravel(), minlength=256)
        self._labelled += 1
        self._film(name, result, result.labels)

    def add_unlabelled(self, name: str, result: SafetyResult) -> None:
        self._film(name, result, None)

    def finish(self, problems: list[str]) -> dict[str, Any] | None:
        """The summary, or None if no frame came."""
        if not len(self.log):
            return None
        self._write_events()
        self._folder.begin(EVENT_LOG).touch()
        # Single photos have no time in which to sound.
        with_sound = self.log.rate_hz() is not None
        try:
            self._video.close(
                render_track(self.story.cues, self._config.sound, self.story.last_frame_s)
                if with_sound
                else None
            )
        except OSError as error:
            problems = [*problems, f"{self._folder.path / VIDEO} is not complete: {error}"]
            with_sound = False
        config_name = CONFIG
        if self._folder.is_taken(CONFIG):
            config_name = RESOLVED_CONFIG
            problems = [*problems, f"{CONFIG} is left as it was; this run's is {RESOLVED_CONFIG}"]
        summary = {
            "version": version(),
            "input": self._source,
            "frames": len(self.log),
            "labelled_frames": self._labelled,
            "problems": problems,
            "findings": self.log.findings(),
            "blind_spells": self.log.blind_spells,
            "events": Counter(moment.event for moment in self.story.moments),
            "classes": self._legend(self._classes) if self._classes else [],
            "median_ms": {
                stage: round(1000 * float(np.median(seconds)), 2)
                for stage, seconds in self._seconds.items()
            },
            "config": self._config.to_dict(),
        }
        self._write_text("summary.json", json.dumps(summary, indent=2, ensure_ascii=False))
        self._write_text(config_name, self._config.to_yaml())
        self._write_text("report.html", self._report(summary, with_sound))
        return summary

    def _film(self, name: str, result: SafetyResult, labels: Array | None) -> None:
        assert self._classes
        overlay = draw_overlay(
            result.view,
            result.motion,
            labels,
            result.surroundings,
            self._classes,
            result.surroundings.parameters,
            describe(result.findings),
        )
        self.add_picture(name, overlay, result.view.disparity)

    def _write_events(self) -> None:
        while self._unwritten:
            self._folder.log(EVENT_LOG, self._unwritten.popleft().record())

    def _legend(self, known: ClassSet) -> list[dict[str, object]]:
        """Every class, and the groups that occurred, each with its share of the pixels."""
        classes = {
            c.id: (c.name, c.colour)
            for c in (*known.classes, *known.of_groups.classes)
            if self._pixels[c.id] or c in known.classes
        }
        shares = self._pixels / max(self._pixels.sum(), 1)
        return [
            {"id": key, "name": name, "colour": colour, "share": shares[key]}
            for key, (name, colour) in {UNDECIDED: ("undecided", (0, 0, 0)), **classes}.items()
        ]

    def _report(self, summary: Mapping[str, object], with_sound: bool) -> str:
        self._stills.show_latest(until_s=math.inf)
        sound_note = "The sound is what sound:=true plays for this guidance and these events."
        if not has_voice():
            sound_note += " Its speech is missing, since the sound extra was not installed."
        return render_page(
            summary,
            self.story,
            video=VIDEO if self._video.has_pictures else "",
            sound_note=sound_note if with_sound else "",
            pictures=self._stills.write_samples(),
            config=self._config.to_yaml(),
        )

    def _write_text(self, name: str, text: str) -> None:
        self._folder.write(name, text.encode("utf-8", "backslashreplace"))
