"""What a run leaves: the log of hazards, label and disparity images, a video and a report."""

import base64
import json
from collections import defaultdict
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np

from sov_seg.config import Config
from sov_seg.core.arrays import Array
from sov_seg.core.classes import UNDECIDED, ClassSet
from sov_seg.core.conditions import describe
from sov_seg.core.version import version
from sov_seg.hazards.mapping.pixels import free_pixels
from sov_seg.pipeline import Result
from sov_seg.recordings.truth_folder import encode_disparity
from sov_seg.report.folder import RunFolder
from sov_seg.report.log import HazardLog
from sov_seg.report.overlay import draw_disparity, draw_overlay
from sov_seg.report.ownership import CONFIG, RESOLVED_CONFIG, VIDEO
from sov_seg.report.video import Video
from sov_seg.safety_path import SafetyResult

_PICTURES = 6


class RunWriter:
    """`finish` completes the files, also after an interrupted run.

    One thread may add to `log` while another adds the pictures.
    """

    def __init__(self, folder: RunFolder, source: str, config: Config, classes: ClassSet) -> None:
        self._folder, self._source, self._config, self._classes = folder, source, config, classes
        self.log = HazardLog(folder)
        self._video = Video(partial(folder.begin, VIDEO), self.log.rate_hz)
        self._seconds: dict[str, list[float]] = defaultdict(list)
        self._pixels = np.zeros(256, np.int64)
        self._labelled = self._filmed = 0
        self._pictures: list[tuple[str, Array]] = []
        self._picture_stride = 1

    def add(self, name: str, result: Result) -> None:
        """A frame's line in the log, and then its pictures."""
        name = self.log.add(
            name, result.view.stamp_ns, result.surroundings, result.guidance, result.findings
        )
        self.add_labelled(name, result)

    def add_labelled(self, name: str, result: Result) -> None:
        images = {
            "labels": result.labels,
            "disparity": encode_disparity(result.view.disparity),
            "free": free_pixels(result.view, result.motion, result.surroundings.grid),
        }
        for kind, image in images.items():
            if image is not None:
                self._write_image(f"{kind}/{name}.png", image)
        for stage, seconds in result.seconds.items():
            self._seconds[stage].append(seconds)
        self._pixels += np.bincount(result.labels.ravel(), minlength=256)
        self._labelled += 1
        self._film(name, result, result.labels)

    def add_unlabelled(self, name: str, result: SafetyResult) -> None:
        labels = np.full(result.view.disparity.shape, UNDECIDED, np.uint8)
        self._film(name, result, labels)

    def finish(self, problems: list[str]) -> dict[str, Any] | None:
        """The summary, or None if no frame came."""
        if not len(self.log):
            return None
        if not self._video.close():
            problems = [*problems, f"{self._folder.path / VIDEO} could not be written"]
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
            "classes": self._legend(),
            "median_ms": {
                stage: round(1000 * float(np.median(seconds)), 2)
                for stage, seconds in self._seconds.items()
            },
            "config": self._config.to_dict(),
        }
        self._write_text("summary.json", json.dumps(summary, indent=2, ensure_ascii=False))
        self._write_text(config_name, self._config.to_yaml())
        self._write_text("report.html", self._report(summary))
        return summary

    def _film(self, name: str, result: SafetyResult, labels: Array) -> None:
        overlay = draw_overlay(
            result.view,
            result.motion,
            labels,
            result.surroundings,
            self._classes,
            result.surroundings.parameters,
            describe(result.findings),
        )
        self._video.add(result.view.stamp_ns, overlay)
        if self._filmed % self._picture_stride == 0:
            picture = np.vstack([overlay, draw_disparity(result.view.disparity)])
            self._pictures.append((name, picture))
            # The length is not known in advance, so the pictures are thinned as they come.
            if len(self._pictures) > 2 * _PICTURES:
                self._pictures, self._picture_stride = self._pictures[::2], 2 * self._picture_stride
        self._filmed += 1

    def _legend(self) -> list[dict[str, object]]:
        """Every class, and the groups that occurred, each with its share of the pixels."""
        classes = {
            c.id: (c.name, c.colour)
            for c in (*self._classes.classes, *self._classes.of_groups.classes)
            if self._pixels[c.id] or c in self._classes.classes
        }
        shares = self._pixels / max(self._pixels.sum(), 1)
        return [
            {"id": key, "name": name, "colour": colour, "share": shares[key]}
            for key, (name, colour) in {UNDECIDED: ("undecided", (0, 0, 0)), **classes}.items()
        ]

    def _report(self, summary: Mapping[str, object]) -> str:
        pictures = {
            name: base64.b64encode(self._write_image(f"pictures/{name}.jpg", picture)).decode()
            for name, picture in self._pictures
        }
        template = jinja2.Environment(
            loader=jinja2.PackageLoader("sov_seg.report", "."), autoescape=True
        ).get_template("report.html")
        return template.render(
            summary, pictures=pictures, timeline=self.log.timeline(), config=self._config.to_yaml()
        )

    def _write_image(self, name: str, image: Array) -> bytes:
        data: bytes = cv2.imencode(Path(name).suffix, image)[1].tobytes()
        self._folder.write(name, data)
        return data

    def _write_text(self, name: str, text: str) -> None:
        self._folder.write(name, text.encode("utf-8", "backslashreplace"))
