import cv2
import numpy as np
import pytest
from scenes import motion

from sov_seg.core.camera import Pinhole
from sov_seg.hazards.frame.bars import Bars
from sov_seg.hazards.frame.range_image import range_image
from sov_seg.stereo.view import View

CAMERA = Pinhole(320, 240, 200.0, 200.0, 159.5, 60.0, 0.24)


def walk_up_to_a_line(height_m, step_m=0.08):
    """A dark line across the view, 3 m ahead at last. Its disparity is the floor's."""
    bars, rows = Bars(), np.arange(CAMERA.height)[:, None]
    disparity = np.broadcast_to((rows - CAMERA.cy) * 0.24 / 1.65, (240, 320)).astype(np.float32)
    for k in range(10, -1, -1):
        row = CAMERA.cy + CAMERA.fy * (1.65 - height_m) / (3 + k * step_m)
        grey = np.broadcast_to(150 - 100 * np.exp(-((rows - row) ** 2) / 3), (240, 320))
        picture = cv2.cvtColor(grey.astype(np.uint8), cv2.COLOR_GRAY2BGR)
        seen = View(0, CAMERA, picture, disparity, np.full((60, 80), 0.1, np.float32))
        moved = motion(-k * step_m)
        image = range_image(seen, moved)
        slices = bars.find(seen, moved, image, 1.95)
    return slices[np.abs(image.bearings_rad[slices["column"]]) < 0.05]


@pytest.mark.parametrize("height_m", [0.35, 0.7, 1.2])
def test_a_line_in_mid_air_is_ranged_by_the_wearers_advance(height_m):
    slices = walk_up_to_a_line(height_m)
    assert np.median(slices["range_m"]) == pytest.approx(3, abs=0.25)
    assert np.median(slices["low_m"]) == pytest.approx(height_m, abs=0.1)


def test_a_painted_line_is_none():
    assert not len(walk_up_to_a_line(0))


def test_a_wearer_who_has_not_moved_cannot_tell():
    assert not len(walk_up_to_a_line(0.7, step_m=0))
