from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import CAMERA, fused, texture

from sov_seg.core.classes import Standard
from sov_seg.core.errors import InputError
from sov_seg.core.frames import BandImage, Context, to_grey
from sov_seg.simulation.gait import Gait
from sov_seg.smoothing.detections import Detectors
from sov_seg.smoothing.detectors import detect_road, detect_sky, detect_vegetation
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.smoothing.registration import match_features, read_control_points


def test_the_sky_is_the_largest_region_at_the_top():
    image = np.full((100, 160, 3), 90, np.uint8)
    image[:40, 30:] = 240, 180, 120
    sky = detect_sky(image)
    assert sky[:37, 33:].all()
    assert not (sky[42:].any() or sky[:, :28].any())
    assert not detect_sky(image[..., ::-1].copy()).any()


def test_the_road_is_where_q_is_high_without_speckle():
    i90 = np.full((40, 40), 100, np.uint8)
    i0 = i90 + 2
    i0[25:], i0[5, 5] = 130, 130
    assert (detect_road(i0, i90) == (np.arange(40) >= 25)[:, None]).all()
    assert not detect_road(i90 + (texture(40, 40) > 128), i90).any()


def test_vegetation_is_where_ndvi_is_above_the_threshold():
    nir = np.repeat(np.uint8([[92] * 10 + [94] * 10]), 10, axis=0)  # NDVI 0.296 and 0.306
    assert (detect_vegetation(np.full((10, 20, 3), 50, np.uint8), nir, 0.3) == (nir == 94)).all()


def test_matched_features_recover_a_known_homography():
    reference, true = texture(240, 320), np.array([[1.1, 0.03, -12], [-0.03, 1.1, 7], [0, 0, 1]])
    found = match_features(
        cv2.warpPerspective(reference, np.linalg.inv(true), (320, 240)) // 2 + 40, reference
    )
    corners = np.float32([[[20, 20], [280, 20], [280, 200]]])
    assert cv2.perspectiveTransform(corners, found) == pytest.approx(
        cv2.perspectiveTransform(corners, true), abs=0.5
    )
    assert match_features(texture(240, 320, seed=1), reference) is None


def test_control_points_place_a_camera_and_mark_what_it_cannot_see(tmp_path):
    (points := tmp_path / "points.yaml").write_text(
        "nir: [[0, 0, 40, 0], [50, 0, 90, 0], [50, 50, 90, 50], [0, 50, 40, 50]]"
    )
    nir = np.zeros((120, 160), np.uint8)
    nir[:, 20:60] = 200
    frame = fused(
        np.ones((120, 160), np.float32),
        image=np.full((CAMERA.height, CAMERA.width, 3), 50, np.uint8),
    )
    found, seen = Detectors(SmoothingParameters(control_points=str(points))).detect(
        frame, Context({"nir": BandImage(0, nir)})
    )["vegetation"]
    assert np.flatnonzero(found[60]).tolist() == list(range(60, 100))
    assert np.flatnonzero(seen[60])[0] == 40
    points.write_text("nir: [[0, 0, 1, 1]]")
    with pytest.raises(InputError, match="four or more"):
        read_control_points(points)


def test_camera_motion_fakes_polarisation(walk):
    def false_q(gait):
        moving = replace(walk, gait=gait, with_bands=True, with_depth=False)
        bands = moving.frame(0).context.bands
        labels = moving.render(moving.headset.band_camera("i0"), 0)[1]
        return cv2.absdiff(bands["i0"].pixels, bands["i90"].pixels)[
            labels == Standard.building
        ].mean()

    assert false_q(Gait(speed_m_s=3, sway_deg=15)) > 1.3 * false_q(
        Gait(speed_m_s=0, sway_deg=0, glance_deg=0)
    )


def test_a_real_near_infrared_image_registers(data):
    colour, nir = (cv2.imread(str(data / f"rgb_nir/0001_{band}.jpg")) for band in ("rgb", "nir"))
    found = match_features(np.roll(to_grey(nir), 15, axis=1), to_grey(colour))
    assert cv2.perspectiveTransform(np.float32([[[315, 300]]]), found).ravel() == pytest.approx(
        (300, 300), abs=2
    )
