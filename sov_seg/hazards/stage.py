"""From one frame's depth and ground to what the wearer must be told."""

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.stage import Stage
from sov_seg.core.table import Table
from sov_seg.core.timeline import Timeline
from sov_seg.ground.motion import Motion, Support
from sov_seg.hazards.alerts import Alerts
from sov_seg.hazards.blanks import with_blanks
from sov_seg.hazards.blobs import find_blobs
from sov_seg.hazards.companions import Companions
from sov_seg.hazards.corridor import (
    Sighting,
    edges_in_the_way,
    on_collision_course,
    things_in_the_way,
    time_to_contact_s,
)
from sov_seg.hazards.free_space import ClearGround, free_pixels, unknown_space
from sov_seg.hazards.memory import LOW, Memory, no_marks
from sov_seg.hazards.naming import LatestLabels
from sov_seg.hazards.panorama import Panorama, look_around, steadied
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.planar import Course, Stride, turning
from sov_seg.hazards.results import BODY, FOOT, HEAD, OBJECT_COLUMNS, Kind, Surroundings
from sov_seg.hazards.scene_flow import SceneFlow
from sov_seg.hazards.terrain import Terrain, read_terrain, without_ground
from sov_seg.hazards.tracks import Track, Tracker
from sov_seg.stereo.view import View

_KNEE_M = 0.5
_HEAD_BELOW_CROWN_M = 0.35
# Without any idea of up, only what is this close and about level with the eyes counts.
_GUESSED_RANGE_M, _GUESSED_HEIGHT_M = 1.5, 1.1


class Hazards(Stage):
    def __init__(self, parameters: HazardParameters) -> None:
        self._parameters = parameters
        self._timeline = Timeline()
        self._tracker = Tracker()
        self._alerts = Alerts(self._tracker.new_id)
        self._blank_id = self._tracker.new_id()
        self._flow = SceneFlow()
        self._memory = Memory(parameters.memory_s)
        self._seen: tuple[View, Array, Panorama, Terrain]
        self.reset()

    def reset(self) -> None:
        self._motion: Motion | None = None
        self._course, self._clear = Course(), ClearGround()
        self._companions = Companions(self._parameters.companion_range_m)

    def process(
        self, view: View, motion: Motion, labels: LatestLabels | None = None
    ) -> Surroundings:
        p = self._parameters
        stride = Stride.between(
            self._motion, motion, self._timeline.advance(view.stamp_ns, view.camera) or 0
        )
        if stride is None:
            self.reset()
        else:
            self._course.advance(stride)
            self._clear.advance(stride)
        self._motion, course = motion, self._course

        panorama = look_around(view, motion)
        if stride and motion.has_ground:
            panorama = steadied(panorama, self._seen[2], stride)
        terrain = self._read_terrain(panorama, motion)
        self._seen = view, motion.wearer_from_camera[:3, :3], panorama, terrain
        blobs = find_blobs(panorama, terrain)
        shifts_m = self._flow.shifts_m(view, motion, blobs if stride else [])
        self._tracker.advance(blobs, shifts_m, stride, course, view.camera.focal_baseline)
        visible = [track for track in self._tracker.tracks if not track.unseen_s]
        for track in visible:
            self._companions.judge(track, course)
        if labels:
            _name(visible, labels, view, motion)

        others = [track for track in visible if not track.companion]
        edges, edge_in_view = _edge_marks(terrain.edges)
        standing = _thing_marks([track for track in others if not track.moving])
        if view.matched:
            standing = with_blanks(standing, panorama, terrain, self._blank_id)
        moving = _thing_marks([track for track in others if track.moving])
        remembered = self._memory.advance(
            np.vstack([standing, edges[edge_in_view]]), stride, view, motion
        )
        marks = np.vstack([standing, moving, edges, remembered])

        tracks = {track.id: track for track in self._tracker.tracks}
        sightings = {
            s.key: s for s in things_in_the_way(marks, tracks, self._alerts.active, course, p)
        }
        sightings |= {s.key: s for track in others if (s := on_collision_course(track, course, p))}
        sightings |= {s.key: s for s in edges_in_the_way(marks, self._alerts.active, course, p)}
        if (
            labels
            and motion.has_ground
            and (
                edge_m := labels.road_edge_m(
                    view, motion, course.angle_rad, p.corridor_width_m, p.alert_range_m
                )
            )
        ):
            sightings["road"] = Sighting(
                "road", Kind.road_edge, turning(course.angle_rad)[:, 0] * edge_m, 0.0, np.zeros(2)
            )
        self._alerts.advance(
            list(sightings.values()), stride, {track.id for track in visible if track.companion}
        )

        sees = motion.has_ground and np.isfinite(panorama.range_m).mean() > 0.02
        return Surroundings(
            Table.of_rows(
                OBJECT_COLUMNS,
                [self._row(track) for track in visible if track.frames > 1 or stride is None],
            ),
            self._alerts.table(course, {key: track.label[0] for key, track in tracks.items()}),
            self._clear.scan(panorama, terrain, marks[:, :LOW], p.object_range_m)
            if sees
            else unknown_space(p.object_range_m),
            course.angle_rad,
        )

    def free_pixels(self) -> Array:
        """For the last frame, (H, W) uint8: 255 where the ground, road included, is seen to be clear."""
        return free_pixels(*self._seen)

    def _read_terrain(self, panorama: Panorama, motion: Motion) -> Terrain:
        p = self._parameters
        ceiling_m = p.wearer_height_m + p.head_room_m
        if motion.has_ground:
            return read_terrain(panorama, self._clear.trusts(panorama), p.object_range_m, ceiling_m)
        if motion.support == Support.GRAVITY:
            return without_ground(panorama, p.alert_range_m, _KNEE_M, ceiling_m)
        return without_ground(panorama, _GUESSED_RANGE_M, _GUESSED_HEIGHT_M, ceiling_m)

    def _row(self, track: Track) -> tuple[float, ...]:
        blob = track.blob
        (x0, y0, low), (x1, y1, high) = blob.least.tolist(), blob.most.tolist()
        low = low if low > _KNEE_M / 2 else 0
        head_m = self._parameters.wearer_height_m - _HEAD_BELOW_CROWN_M
        bands = (
            FOOT * (low < _KNEE_M)
            + BODY * (low < head_m and high > _KNEE_M)
            + HEAD * (high > head_m)
        )
        velocity_m_s, (x, y) = track.own_velocity_m_s, blob.nearest
        contact_s = time_to_contact_s(blob.nearest, velocity_m_s - self._course.velocity_m_s)
        return (
            (x0 + x1) / 2, (y0 + y1) / 2, (low + high) / 2, track.id, *track.label,
            blob.distance_m, np.arctan2(y, x), x1 - x0, y1 - y0, high - low,
            bands, *velocity_m_s, contact_s, track.companion,
        )  # fmt: skip


def _name(tracks: list[Track], labels: LatestLabels, view: View, motion: Motion) -> None:
    if tracks:
        points = view.points_at(np.concatenate([track.blob.pixels for track in tracks]))
        if found := labels.at(points, view, motion):
            for track, ids, confidence in zip(
                tracks, *(values.reshape(len(tracks), -1) for values in found), strict=True
            ):
                track.name(ids, confidence)


def _thing_marks(tracks: list[Track]) -> Array:
    if not tracks:
        return no_marks()
    outlines = [track.blob.outline for track in tracks]
    tags = np.array([(Kind.obstacle, track.id, 0, 1) for track in tracks])
    return np.hstack([np.concatenate(outlines), tags.repeat(list(map(len, outlines)), axis=0)])


def _edge_marks(edges: Array) -> tuple[Array, Array]:
    """With whether each edge itself is in view. Otherwise it lies somewhere nearer than the mark."""
    bearing, range_m, kind, height_m, in_view = edges.T
    zeros = np.zeros(len(edges))
    return np.column_stack(
        [
            range_m * np.cos(bearing),
            range_m * np.sin(bearing),
            zeros,
            height_m,
            kind,
            zeros,
            zeros,
            zeros + 1,
        ]
    ), in_view > 0
