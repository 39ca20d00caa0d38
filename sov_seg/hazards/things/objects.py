"""Follows the things in view from frame to frame, and describes them as the table `objects`."""

import numpy as np

from sov_seg.core.table import Table
from sov_seg.ground.motion import Motion
from sov_seg.hazards.alerts.sighting import time_to_contact_s
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import BODY, FOOT, HEAD, OBJECT_COLUMNS
from sov_seg.hazards.things.blobs import Blob
from sov_seg.hazards.things.companions import Companions
from sov_seg.hazards.things.naming import LatestLabels
from sov_seg.hazards.things.scene_flow import SceneFlow
from sov_seg.hazards.things.tracks import Track, Tracker
from sov_seg.hazards.walking import Course, PlanarMotion, bearing_rad
from sov_seg.stereo.view import View

_KNEE_M = 0.5
_HEAD_BELOW_CROWN_M = 0.35


class Objects:
    def __init__(self, parameters: HazardParameters) -> None:
        self._parameters = parameters
        self.tracker = Tracker()
        self.reset()

    def reset(self) -> None:
        self.tracker.tracks = []
        self.in_view: list[Track] = []
        self._flow = SceneFlow()
        self._companions = Companions(self._parameters.companion_range_m)

    def tune(self, parameters: HazardParameters) -> None:
        self._parameters = parameters
        self._companions.range_m = parameters.companion_range_m

    def move(self, step: PlanarMotion) -> None:
        self.tracker.move(step)
        self._companions.walk(step.walked_m)
        self.in_view = []

    def take(
        self,
        blobs: list[Blob],
        view: View,
        motion: Motion,
        course: Course,
        labels: LatestLabels | None,
    ) -> None:
        self.in_view = self.tracker.take(blobs)
        shifts_m, elapsed_s = self._flow.shifts_m(view, motion, blobs)
        for track, shift_m in zip(self.in_view, shifts_m, strict=True):
            track.speed.measure(track.blob, shift_m, elapsed_s, course.speed_m_s)
            self._companions.judge(track, course)
        if labels and blobs:
            points = view.points_at(np.concatenate([blob.pixels for blob in blobs]))
            if found := labels.of_things(points, view, motion):
                ids, confidences = (values.reshape(len(blobs), -1) for values in found)
                for track, own_ids, confidence in zip(self.in_view, ids, confidences, strict=True):
                    track.name(own_ids, confidence)

    def table(self, course: Course, first_frame: bool) -> Table:
        tracks = [track for track in self.in_view if track.frames > 1 or first_frame]
        return Table.of_rows(OBJECT_COLUMNS, [self._row(track, course) for track in tracks])

    def _row(self, track: Track, course: Course) -> list[float]:
        blob, velocity_m_s = track.blob, track.speed.velocity_m_s
        (x0, y0), (x1, y1) = blob.least_m.tolist(), blob.most_m.tolist()
        low_m, high_m = blob.low_m if blob.low_m > _KNEE_M / 2 else 0, blob.high_m
        head_m = self._parameters.wearer_height_m - _HEAD_BELOW_CROWN_M
        bands = {
            FOOT: low_m < _KNEE_M,
            BODY: low_m < head_m and high_m > _KNEE_M,
            HEAD: high_m > head_m,
        }
        label, confidence = track.label
        row = {
            "x": (x0 + x1) / 2,
            "y": (y0 + y1) / 2,
            "z": (low_m + high_m) / 2,
            "id": track.id,
            "label": label,
            "confidence": confidence,
            "distance_m": blob.distance_m,
            "bearing_rad": bearing_rad(blob.nearest_m),
            "size_x_m": x1 - x0,
            "size_y_m": y1 - y0,
            "size_z_m": high_m - low_m,
            "bands": sum(bit for bit, reached in bands.items() if reached),
            "velocity_x_m_s": velocity_m_s[0],
            "velocity_y_m_s": velocity_m_s[1],
            "time_to_contact_s": time_to_contact_s(
                blob.nearest_m, velocity_m_s - course.velocity_m_s
            ),
            "companion": track.companion,
        }
        return [row[name] for name in OBJECT_COLUMNS]
