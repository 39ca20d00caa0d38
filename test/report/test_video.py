import math

import cv2
import numpy as np
import pytest
from scenes import motion
from telling import STRAIGHT_ON, hazard, leftness_db, onsets_s, part, table, track_of

from sov_seg import Config
from sov_seg.core.timeline import STILL_INTERVAL_NS
from sov_seg.events.announcer import Announcer
from sov_seg.guidance.results import NO_GUIDANCE
from sov_seg.hazards.results import Kind
from sov_seg.report.folder import RunFolder
from sov_seg.report.video import Video
from sov_seg.report.writer import RunWriter

STILL_S = STILL_INTERVAL_NS / 1e9


def write(out, times_s, rows=lambda _: [], guidance=lambda _: STRAIGHT_ON):
    """The pictures grow lighter, and are of an odd size."""
    announcer = Announcer()
    with RunFolder(out) as folder:
        writer = RunWriter(folder, "made up", Config.load(settings=["sound.verbosity=none"]), None)
        for index, t in enumerate(times_s):
            stamp_ns, frame = round(t * 1e9), (table(rows(t)), guidance(t), {})
            name = writer.add_frame(str(index), stamp_ns, *frame)
            if guidance(t) is not NO_GUIDANCE:
                for event in announcer.process(stamp_ns, motion(1.2 * t), *frame):
                    writer.add_event(event)
            writer.add_picture(name, np.full((31, 33, 3), 50 * index % 256, np.uint8))
        assert not writer.finish([])["problems"]
    return out / "overlay.mp4"


@pytest.mark.parametrize(
    ("times_s", "fps", "shown"),
    [
        ([0, 0.1, 0.2], 10, [0, 1, 2]),
        ([0, 0.1, 0.2, 0.3, 2.3], 10, [0, 1, 2] + [3] * 20 + [4]),
        ([0, 0.1, 0.2, 0.22, 0.32], 10, [0, 1, 3, 4]),
        ([5, 5.1, 0, 0.1, 9000], 10, [0, 1, 2] + [3] * 10 + [4]),
        ([0, STILL_S, 2 * STILL_S], 1, [0, 1, 2]),
    ],
    ids=["steady", "a gap", "a burst", "the clock is set", "stills"],
)
def test_each_picture_is_shown_until_the_next_ones_stamp(times_s, fps, shown, tmp_path):
    played = cv2.VideoCapture(str(write(tmp_path / "a: b", times_s)))
    assert played.get(cv2.CAP_PROP_FPS) == fps
    assert played.get(cv2.CAP_PROP_FRAME_COUNT) == len(shown)
    assert [round(played.read()[1].mean() / 50) for _ in shown] == shown


def test_a_video_that_could_not_be_written_is_noticed(tmp_path):
    video = Video(lambda: tmp_path / "absent/a.mp4", lambda: 10)
    for index in range(30):
        video.add(index / 10, np.zeros((320, 320, 3), np.uint8))
    with pytest.raises(OSError, match="absent"):
        video.close()


def test_each_hazard_sounds_within_100_ms_of_its_frame_and_on_its_side(tmp_path):
    rng = np.random.default_rng(1)
    bearings_rad = rng.uniform(0.1, 0.9, 27) * rng.choice((-1, 1), 27)

    def rows(t):
        """Another one every two seconds, straight on, and seen during a glance."""
        index, since_s = math.floor(t / 2), t % 2
        glance_rad, kind = -bearings_rad[index], Kind(index % len(Kind) + 1)
        return [hazard(4, 0, kind, index, glance_rad=glance_rad)] if 1 <= since_s < 1.2 else []

    track = track_of(write(tmp_path, np.arange(54 * 15) / 15, rows))
    delays_s = onsets_s(track) - (1 + 2 * np.arange(27))
    assert -0.01 < delays_s.min() <= delays_s.max() < 0.1
    for index, bearing_rad in enumerate(bearings_rad):
        assert leftness_db(part(track, 2 * index + 1, 2 * index + 1.1)) * np.sign(bearing_rad) > 2


def test_a_spell_without_guidance_alarms_and_is_listed(tmp_path):
    video = write(
        tmp_path, np.arange(30) / 10, guidance=lambda t: STRAIGHT_ON if t < 1 else NO_GUIDANCE
    )
    assert onsets_s(track_of(video))[0] == pytest.approx(1.45, abs=0.1)
    assert "no signal, for 1.5 s" in (tmp_path / "report.html").read_text()
