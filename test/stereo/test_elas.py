import cv2
import numpy as np
import pytest
from scenes import texture

from sov_seg import InputError, StereoMatcher


def shifted(image, disparity):
    return cv2.warpAffine(
        image, np.array([[1, 0, -disparity], [0, 1, 0.0]]), image.shape[::-1], flags=cv2.INTER_CUBIC
    )


@pytest.mark.parametrize("disparity", [0, 7.25, 20.5, 60.75])
def test_a_shift_is_found_to_a_fraction_of_a_pixel(disparity):
    left = texture(100, 240)
    found = StereoMatcher(64).compute(left, shifted(left, disparity))
    assert found.dtype == np.float32
    assert np.isfinite(found[:, 70:-8]).mean() > 0.98
    assert np.nanmean(np.abs(found[:, 70:-8] - disparity)) < 0.1


def test_what_the_right_eye_cannot_see_has_no_depth():
    left = texture(100, 240)
    right, front = shifted(left, 5), texture(100, 60, seed=1)
    left[:, 120:180], right[:, 90:150] = front, front
    found = StereoMatcher(64).compute(left, right)
    assert np.nanmedian(found[:, 125:175]) == pytest.approx(30, abs=0.1)
    assert np.isnan(found[:, 100:115]).mean() > 0.9


def test_a_blank_sky_with_noise_has_no_depth():
    left = texture(200, 300)
    eyes = [left, shifted(left, 10)]
    for seed, eye in enumerate(eyes):
        eye[:100] = np.random.default_rng(seed).normal(200, 2, (100, 300))
    assert np.isfinite(StereoMatcher().compute(*eyes)[:90]).mean() < 0.02


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (200, 3), (9, 9), (33, 47)])
def test_any_size_gives_an_answer_of_that_size(shape):
    assert StereoMatcher().compute(texture(*shape), texture(*shape)).shape == shape


def test_support_points_on_one_line_do_not_break_the_triangulation():
    left = np.full((60, 200), 128, np.uint8)
    left[30:34] = texture(4, 200)
    found = StereoMatcher(32).compute(left, shifted(left, 6))
    assert np.isnan(found[:15]).all()
    assert np.isnan(found[np.abs(found - 6) > 1]).all()


def test_unlike_images_are_refused():
    with pytest.raises(InputError, match=r"\(10, 20\) and the right \(10, 21\)"):
        StereoMatcher().compute(texture(10, 20), texture(10, 21))


@pytest.mark.parametrize("scene", ["cones", "teddy"])
def test_middlebury(data, scene):
    left, right, truth = (
        cv2.imread(str(data / "middlebury" / scene / f"{name}.png"), 0)
        for name in ("im2", "im6", "disp2")
    )
    error = np.abs(StereoMatcher(64).compute(left, right) - truth / 4)[truth > 0]
    assert np.isfinite(error).mean() > 0.75
    assert np.nanmedian(error) < 0.3
