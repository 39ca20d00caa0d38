import numpy as np
import pytest
from scenes import CAMERA, floor_and_wall, motion, picture, view

from sov_seg.hazards.frame.echoes import find_echoes
from sov_seg.hazards.frame.range_image import range_image

PATCH = np.s_[85:110, 50:110]


@pytest.mark.parametrize(
    ("period_px", "shift_px", "false"),
    [(6, 6, True), (6, -6, True), (6, 3, False), (None, 6, False)],
)
def test_a_patch_one_period_off_the_ground_is_an_echo(period_px, shift_px, false):
    seen = view(floor_and_wall(50))
    seen.disparity[PATCH] += shift_px
    stripes = np.arange(CAMERA.width)[:, None] % (period_px or 1) < 2
    seen.image[:] = 100 + 60 * stripes if period_px else picture()
    image = range_image(seen, motion())
    inside = np.zeros(seen.disparity.shape, bool)
    inside[PATCH] = True
    share = find_echoes(seen, image)[inside.ravel()[image.pixel] & (image.pixel >= 0)].mean()
    assert share > 0.9 if false else share < 0.1
