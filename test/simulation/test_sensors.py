from dataclasses import replace

import numpy as np
import pytest
from scenes import SMALL_HEADSET, yard

from sov_seg.core.classes import Standard
from sov_seg.simulation.faults import Failure, Fault
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.rgbd import measure_aligned_depth
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.walk import Walk

GREY = np.full((120, 160), 128, np.uint8)


def measured(depth_m, grey=GREY):
    return measure_aligned_depth(
        np.broadcast_to(depth_m, grey.shape), grey, np.random.default_rng(0)
    )


def test_depth_noise_grows_with_the_square_of_range_and_neighbours_share_it():
    near, far = measured(2.0) - 2, measured(4.0) - 4
    assert far.std() == pytest.approx(4 * near.std(), rel=0.05)
    assert far.std() > 0.03
    assert np.corrcoef(far[:, 1:].ravel(), far[:, :-1].ravel())[0, 1] > 0.9


def test_depth_has_holes_at_edges_on_black_and_far_away():
    step = measured(np.where(np.arange(160) < 80, 2.0, 3.0))
    assert np.isnan(step[:, 78:82]).all()
    assert np.isfinite(step[:, :70]).all()
    assert np.isnan(measured(2.0, GREY // 8)).all()
    assert np.isnan(measured(np.inf)).all()


def test_an_rgbd_camera_gives_one_eye_with_depth_that_is_aligned_to_it():
    walk = Walk(yard(), Gait(), replace(SMALL_HEADSET, rgbd=True))
    frame = walk.frame(0)
    true_m = frame.rig.pinhole.focal_baseline / walk.truth(0).disparity
    assert frame.right is None
    assert np.nanmedian(np.abs(frame.depth.depth_m / true_m - 1)) < 0.02


@pytest.mark.parametrize(
    ("failure", "stuck"),
    [
        (Failure.repeated_stamp, {"stamp"}),
        (Failure.frozen_camera, {"left", "right", "depth"}),
        (Failure.frozen_eye, {"right"}),
        (Failure.frozen_depth, {"depth"}),
    ],
)
def test_a_fault_repeats_only_its_own_part_and_only_while_it_lasts(failure, stuck):
    def parts(index):
        frame = walk.frame(index)
        depth_m = np.nan_to_num(frame.depth.depth_m)
        return {"stamp": frame.stamp_ns, "left": frame.left, "right": frame.right, "depth": depth_m}

    walk = Walk(yard(), Gait(), SMALL_HEADSET, fps=10, faults=(Fault(failure, 0.2, 2),))
    sound, faulty, mended = parts(1), parts(3), parts(4)
    assert {name for name in sound if np.array_equal(sound[name], faulty[name])} == stuck
    assert not any(np.array_equal(sound[name], mended[name]) for name in sound)


def test_a_dark_frame_is_dark_and_dusk_is_dim():
    walk = Walk(yard(), Gait(), SMALL_HEADSET, fps=10, faults=(Fault(Failure.dark, 0.1, 1),))
    dusk = replace(walk, headset=replace(SMALL_HEADSET, gain=0.4))
    assert walk.frame(1).left.max() < 10
    assert dusk.frame(0).left.mean() == pytest.approx(0.4 * walk.frame(0).left.mean(), rel=0.02)


def test_wet_ground_mirrors_a_post_below_its_foot():
    def picture(wetness):
        scene = replace(yard(), wetness=wetness)
        post = (5, 5.1), (-0.3, 0.3), (0, 1)
        scene.box(*post, Surface.PLAIN, Standard.tall_thin, (0, 0, 1.2))
        return Walk(scene, Gait(sway_deg=0, glance_deg=0), SMALL_HEADSET).render(eye, 0)

    eye = SMALL_HEADSET.rig.left
    (dry, labels), (wet, _) = picture(0), picture(0.4)
    rows, columns = np.nonzero(labels == Standard.tall_thin)
    middle, below = (int(rows.mean()), int(columns.mean())), (rows.max() + 4, int(columns.mean()))
    assert (wet[middle] == dry[middle]).all()
    assert int(wet[below][2]) - int(wet[below][0]) > int(dry[below][2]) - int(dry[below][0]) + 20
