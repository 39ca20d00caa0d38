import cv2
import numpy as np
import pytest

from sov_seg.core.timeline import STILL_INTERVAL_NS
from sov_seg.report.video import Video

STILL_S = STILL_INTERVAL_NS / 1e9


@pytest.mark.parametrize(
    ("times_s", "rate_hz", "shown"),
    [
        ([0, 0.1, 0.2], 10, [0, 1, 2]),
        ([0, 0.3, 0.4, 2.4], 10, [0] * 3 + [1] + [2] * 20 + [3]),
        ([0, 0.02, 0.04, 0.1], 10, [2, 3]),
        ([5, 5.1, 0, 0.1, 9000], 10, [0, 1, 2, 3, 4]),
        ([0, STILL_S, 2 * STILL_S], None, [0, 1, 2]),
    ],
    ids=["steady", "gaps", "a burst", "the clock is set", "stills"],
)
def test_each_picture_is_shown_until_the_next_ones_stamp(times_s, rate_hz, shown, tmp_path):
    video = Video(lambda: tmp_path / "a.mp4", lambda: rate_hz)
    for index, time_s in enumerate(times_s):
        video.add(round(time_s * 1e9), np.full((32, 32, 3), 50 * index, np.uint8))
    assert video.close()
    played = cv2.VideoCapture(str(tmp_path / "a.mp4"))
    assert played.get(cv2.CAP_PROP_FPS) == (rate_hz or 1)
    assert played.get(cv2.CAP_PROP_FRAME_COUNT) == len(shown)
    assert [round(played.read()[1].mean() / 50) for _ in shown] == shown


def test_a_video_that_could_not_be_written_is_noticed(tmp_path):
    video = Video(lambda: tmp_path / "absent/a.mp4", lambda: 10)
    video.add(0, np.zeros((32, 32, 3), np.uint8))
    assert not video.close()
