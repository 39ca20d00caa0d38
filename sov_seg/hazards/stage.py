"""From one frame's depth and ground to what the wearer must be told."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.conditions import Level, worst_level
from sov_seg.core.stage import Stage
from sov_seg.core.timeline import Timeline
from sov_seg.ground.motion import Motion, Support
from sov_seg.hazards.alerts.corridor import Corridor
from sov_seg.hazards.alerts.coverage import CHECKED_M, Coverage
from sov_seg.hazards.alerts.movers import Movers
from sov_seg.hazards.alerts.path import in_corridor, without_parts
from sov_seg.hazards.alerts.ranking import Alerts
from sov_seg.hazards.alerts.road_edge import road_edge
from sov_seg.hazards.alerts.roadside import roadside_m
from sov_seg.hazards.alerts.sighting import Sighting
from sov_seg.hazards.frame.observation import Observation, Observer
from sov_seg.hazards.frame.range_image import RangeImage, range_image
from sov_seg.hazards.frame.terrain import MAX_RISER_M
from sov_seg.hazards.mapping.local_map import LocalMap
from sov_seg.hazards.mapping.published import grid_of, scan_of
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import Surroundings, unknown_space
from sov_seg.hazards.things.blobs import NO_BLOB, find_blobs
from sov_seg.hazards.things.naming import LatestLabels
from sov_seg.hazards.things.objects import Objects
from sov_seg.hazards.things.tracks import Track
from sov_seg.hazards.walking import Course, PlanarMotion, Stance
from sov_seg.stereo.view import View

# Without any idea of up, only what is this close counts.
_GUESSED_RANGE_M = 1.5
# Two steps.
_GLANCE_RANGE_M = 1.6


class Hazards(Stage):
    def __init__(self, parameters: HazardParameters) -> None:
        self._parameters = parameters
        self._timeline = Timeline()
        self._objects = Objects(parameters)
        self._map = LocalMap(parameters.object_range_m, parameters.memory_s)
        self.reset()

    def reset(self) -> None:
        self._stance: Stance | None = None
        self._course, self._coverage, self._observer = Course(), Coverage(), Observer()
        self._alerts, self._movers = Alerts(self._objects.tracker.new_id), Movers()
        self._objects.reset()
        self._map.clear()

    def tune(self, parameters: HazardParameters) -> None:
        self._parameters = parameters
        self._objects.tune(parameters)

    def process(
        self, view: View, motion: Motion, labels: LatestLabels | None = None
    ) -> Surroundings:
        p = self._parameters
        elapsed_s = self._timeline.advance(view.stamp_ns, view.camera)
        if elapsed_s is None:
            self.reset()
        first_frame, sees = self._stance is None, worst_level(view.findings) < Level.BLIND
        if first_frame or elapsed_s:
            self._move(motion, elapsed_s or 0)
            if sees and not view.repeated:
                self._look(view, motion, labels, 0.0 if first_frame else elapsed_s or 0.0)

        course, tracks = self._course, self._objects.in_view
        company = [track for track in tracks if track.companion]
        movers = [track for track in tracks if track.speed.moving and not track.companion]
        corridor = self._corridor(course.angle_rad)
        standing = in_corridor(corridor, self._map, self._alerts.standing, p)
        sightings = self._with_the_way_walked(standing)
        sightings += self._movers.sightings(movers, course, self._map.moment.stance.clock_s, p)
        sightings = without_parts(sightings)
        if labels and motion.has_ground and (edge := road_edge(labels, view, motion, course, p)):
            sightings.append(edge)
        self._alerts.take(sightings, {track.id for track in company}, course)

        first_m = min((course.along_and_across(own.place_m)[0] for own in standing), default=np.inf)
        findings = self._coverage.findings(corridor, p.corridor_width_m, first_m, course)
        grid = grid_of(self._map, _outlines_m(movers), _outlines_m(company), sees)
        return Surroundings(
            self._objects.table(course, first_frame),
            self._alerts.table(
                course, {own.id: own.label[0] for own in self._objects.tracker.tracks}
            ),
            scan_of(grid, p.object_range_m) if sees else unknown_space(p.object_range_m),
            grid,
            course.angle_rad,
            findings if sees else {},
            p,
            roadside_m(labels, view, motion),
        )

    def _move(self, motion: Motion, elapsed_s: float) -> None:
        before, walked_m = self._stance, 0.0
        self._stance = Stance.of(motion, before.clock_s + elapsed_s if before else 0.0)
        self._course.advance(self._stance)
        if before:
            step = PlanarMotion.between(before, self._stance)
            self._objects.move(step)
            self._alerts.move(step)
            walked_m = step.walked_m
        self._head_m = self._parameters.head_m(motion.height_m if motion.has_ground else 0)
        self._map.move_to(self._stance, self._head_m, walked_m)

    def _look(
        self, view: View, motion: Motion, labels: LatestLabels | None, elapsed_s: float
    ) -> None:
        seen = self._observe(view, motion)
        blobs, numbers = find_blobs(seen.image, seen.slices, self._course.angle_rad)
        self._objects.take(blobs, view, motion, self._course, labels)
        ids, stays = np.zeros(len(numbers), np.int32), numbers != NO_BLOB
        company_m = np.full(len(seen.image.bearings_rad), np.inf)
        for track in self._objects.in_view:
            ids[own := numbers == track.blob.number] = track.id
            if track.companion or track.speed.moving:
                stays[own] = False
                self._map.forget(track.id, self._map.moment.stance.to_odom(track.blob.nearest_m))
            if track.companion:
                company_m[seen.slices["column"][own]] = track.blob.distance_m
        self._map.take(
            seen,
            seen.slices[stays],
            ids[stays],
            company_m,
            view.camera.fy,
            elapsed_s,
            motion.has_ground,
        )

    def _observe(self, view: View, motion: Motion) -> Observation:
        p, stance, image = self._parameters, self._map.moment.stance, range_image(view, motion)
        if motion.has_ground and not self._coverage.started:
            self._coverage.start(image, stance, self._head_m)
        ceiling_m = self._head_m + p.head_room_m
        if motion.has_ground:
            range_m, start_m = p.object_range_m, self._first_levels_m(image)
        else:
            range_m = p.alert_range_m if motion.support == Support.GRAVITY else _GUESSED_RANGE_M
            start_m = np.full(len(image.bearings_rad), np.nan)
        return self._observer.observe(view, motion, image, stance, start_m, range_m, ceiling_m)

    def _first_levels_m(self, image: RangeImage) -> Array:
        """The plane, unless the map has stairs or a ramp where a column's first sample lies."""
        stance, columns = self._map.moment.stance, np.arange(len(image.bearings_rad))
        rows = np.isfinite(image.range_m).argmax(axis=1)
        ranges_m, heights_m = (
            np.nan_to_num(image.range_m[columns, rows]),
            image.height_m[columns, rows],
        )
        bearings_rad = image.bearings_rad + stance.heading_rad
        offsets_m = ranges_m[:, None] * np.column_stack(
            [np.cos(bearings_rad), np.sin(bearings_rad)]
        )
        spots = self._map.at(stance.position_m + offsets_m)
        levels_m = (
            spots["ground_m"] - stance.ground_m - offsets_m @ (stance.slope_x, stance.slope_y)
        )
        known = spots["ground_is_seen"] & (np.abs(levels_m - heights_m) < MAX_RISER_M)
        return np.where(known, np.maximum(levels_m, 0), 0.0)

    def _corridor(self, angle_rad: float) -> Corridor:
        p = self._parameters
        return Corridor.of(
            self._map, angle_rad, max(p.alert_range_m, CHECKED_M) + 0.4, p.corridor_width_m
        )

    def _with_the_way_walked(self, ahead: list[Sighting]) -> list[Sighting]:
        """A wearer who stands and looks aside may walk on either way, but likelier as they came."""
        course, walked_rad = self._course, self._course.last_walked_rad
        if walked_rad is None or not course.turned_away:
            return list(ahead)
        near = [own for own in ahead if own.distance_m <= _GLANCE_RANGE_M or not course.glancing]
        return near + in_corridor(
            self._corridor(walked_rad), self._map, self._alerts.standing, self._parameters
        )


def _outlines_m(tracks: list[Track]) -> Array:
    return np.concatenate([np.empty((0, 2)), *(track.blob.outline_m for track in tracks)])
