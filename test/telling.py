"""Made-up results for events, sound and the report, and ways to listen to a track."""

import math
import subprocess

import imageio_ffmpeg
import numpy as np

from sov_seg.core.table import Table
from sov_seg.guidance.results import BLIND, BLOCKED, GO, STOP, Guidance
from sov_seg.hazards.results import HAZARD_COLUMNS, Kind
from sov_seg.sound.tones import RATE_HZ, samples

STRAIGHT_ON = Guidance(GO, 0.0, 0.0, 4.0)
HALT = Guidance(STOP, math.nan, 0.0, 1.0, BLOCKED)
SIGHTLESS = Guidance(STOP, math.nan, 0.0, 0.0, BLIND)


def hazard(ahead_m, left_m=0.0, kind=Kind.obstacle, id=1, label=0, glance_rad=0.0):
    """A row, for a wearer who walks at 1.2 m/s with their head turned left by `glance_rad`."""
    distance_m, from_course_rad = math.hypot(ahead_m, left_m), math.atan2(left_m, ahead_m)
    bearing_rad = from_course_rad - glance_rad
    return dict.fromkeys(HAZARD_COLUMNS, 0.0) | {
        "x": distance_m * math.cos(bearing_rad),
        "y": distance_m * math.sin(bearing_rad),
        "id": id,
        "kind": kind,
        "label": label,
        "distance_m": distance_m,
        "bearing_rad": bearing_rad,
        "course_bearing_rad": from_course_rad,
        "time_to_contact_s": distance_m / 1.2,
    }


def table(rows):
    return Table.of_rows(HAZARD_COLUMNS, [[row[name] for name in HAZARD_COLUMNS] for row in rows])


def track_of(video):
    """(N, 2), decoded from the file."""
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-v", "error", "-i", video, "-f", "s16le", "-"]
    return np.frombuffer(subprocess.check_output(command), np.int16).reshape(-1, 2)


def part(track, start_s, end_s):
    return track[samples(start_s) : samples(end_s)].astype(float)


def onsets_s(track, after_quiet_s=0.1):
    """When each sound starts."""
    loud = np.flatnonzero(np.abs(track.astype(int)).max(axis=1) > 500)
    return loud[np.diff(loud, prepend=-RATE_HZ) > samples(after_quiet_s)] / RATE_HZ


def leftness_db(sound):
    left, right = np.square(sound).sum(axis=0)
    return 10 * math.log10(left / right)
