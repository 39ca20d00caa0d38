from dataclasses import replace

import numpy as np
import pytest
from scenes import fused, motion, picture

from sov_seg.core.classes import ClassSet
from sov_seg.core.errors import InputError
from sov_seg.core.frames import Context
from sov_seg.correction.corrected import Corrected
from sov_seg.model.file import Model
from sov_seg.smoothing.detections import Detection
from sov_seg.smoothing.parameters import SmoothingParameters
from sov_seg.smoothing.stage import Smoothing

SHAPE = (120, 160)
WALL = np.full(SHAPE, 2, np.float32)
NO_VOTES = Corrected(np.zeros(SHAPE, np.uint8), np.zeros((*SHAPE, 4), np.uint8))


def four_regions(**scenes):
    priors = {name: np.tile(np.float32(prior), (65, 1)) for name, prior in scenes.items()}
    return Model(
        ClassSet.load("letham"),
        (),
        priors,
        np.full(4, 0.25, np.float32),
        detector_rates={"road": (0.98, 0.35), "sky": (0.9, 0.1)},
    )


def road(found):
    return {"road": Detection(np.full(SHAPE, found), np.ones(SHAPE, bool))}


def votes(second_share):
    """Between vehicle (5) and building (8)."""
    evidence = np.zeros((*SHAPE, 10), np.uint8)
    evidence[..., 7] = np.broadcast_to(second_share, SHAPE) * 255
    evidence[..., 4] = 255 - evidence[..., 7]
    return Corrected((evidence.argmax(axis=2) + 1).astype(np.uint8), evidence)


def test_equations_3_4_and_5():
    scene = np.array([0.1, 0.2, 0.3, 0.4])
    stage = Smoothing(
        SmoothingParameters(prior_strength=1, class_weights="other=1"), four_regions(rural=scene)
    )
    weights, expected = np.array([0.25, 0.25, 0.25, 1]), scene
    for index, (found, hit, false_alarm) in enumerate([(True, 0.98, 0.35), (False, 0.02, 0.65)]):
        expected = (1 - weights) * expected + weights * scene
        expected[1] = hit * expected[1] / (hit * expected[1] + false_alarm * (1 - expected[1]))
        expected /= expected.sum()
        assert stage.fuse(fused(WALL, index), NO_VOTES, road(found))[1][60, 80] == pytest.approx(
            expected, abs=1e-4
        )


def run(model, shares, moves=None, images=None, **parameters):
    stage = Smoothing(SmoothingParameters(**{"context_weight": 0.25} | parameters), model)
    for index, share in enumerate(shares):
        frame = fused(WALL, index, moves and moves[index], images and images[index])
        labelling = stage.process(frame, votes(share), Context())
    return labelling.labels


def test_one_doubtful_frame_does_not_flicker_but_a_sure_one_counts(model):
    assert (run(model, [0.9, 0.9, 0.4]) == 8).all()
    assert (run(model, [0.9, 0.9, 0.02]) == 5).all()
    assert (run(model, [0.9, 0.9, 0.4], enabled=False) == 5).all()
    assert (run(model, [0.9, 0.9, 0.4], context_weight=1, switching_odds=1) == 5).all()


@pytest.mark.parametrize(
    ("old", "new", "share", "expected"),
    [
        (8, 5, 0.6, 8),
        (8, 5, 0.9, 5),
        (5, 1, 0.6, 5),
        (1, 5, 0.6, 5),
        (8, 7, 0.6, 7),
        (7, 8, 0.6, 7),
    ],
)
def test_a_label_yields_to_clear_odds_or_at_once_to_the_safer_one(model, old, new, share, expected):
    stage = Smoothing(SmoothingParameters(context_weight=1), model)
    for index, (label, other) in enumerate([(old, new), (new, old)]):
        evidence = np.zeros((*SHAPE, 10), np.uint8)
        evidence[..., [label - 1, other - 1]] = 255 * share, 255 * (1 - share)
        corrected = Corrected(np.full(SHAPE, label, np.uint8), evidence)
        labels = stage.process(fused(WALL, index), corrected, Context()).labels
    assert (labels == expected).all()


def test_history_moves_with_the_camera(model):
    stripe = np.where(np.abs(np.arange(160) - 50) <= 5, 0.95, 0.05)
    labels = run(
        model,
        [stripe, 0.5],
        [motion(), motion(left_m=0.4)],
        [picture(), np.roll(picture(), 20, axis=1)],
    )
    assert np.flatnonzero(labels[60, 20:] == 8).tolist() == list(range(45, 56))


def test_history_is_dropped_when_tracking_is_lost(model):
    assert (run(model, [0.9, 0.4], [motion(), motion(track=2.0)]) == 5).all()


def test_history_never_labels_what_was_skipped(model):
    stage = Smoothing(SmoothingParameters(), model)
    stage.process(fused(WALL), votes(1), Context())
    skipped = stage.process(
        fused(WALL, 1), Corrected(NO_VOTES.labels, votes(0).evidence * 0), Context()
    )
    assert not skipped.labels.any()
    assert not skipped.confidence.any()


def test_a_detection_tips_the_forests_votes(model):
    evidence = np.zeros((*SHAPE, 10), np.uint8)
    evidence[..., :2] = 115, 140
    corrected, rated = (
        Corrected(np.full(SHAPE, 2, np.uint8), evidence),
        replace(model, detector_rates={"road": (0.9, 0.1)}),
    )
    labels = [
        Smoothing(SmoothingParameters(), rated).fuse(fused(WALL), corrected, found)[0][60, 80]
        for found in ({}, road(True))
    ]
    assert labels == [2, 1]


def test_a_position_inside_a_zone_switches_the_scene(tmp_path):
    model = four_regions(town=[0.1, 0.6, 0.1, 0.2], park=[0.1, 0.1, 0.6, 0.2])
    (zones := tmp_path / "zones.yaml").write_text(
        "zones: [{scene: park, latitude_deg: 47.17, longitude_deg: 27.57, radius_m: 200}]"
    )
    stage = Smoothing(
        SmoothingParameters(prior_strength=1, zones=str(zones), sky_detector=True), model
    )
    for position, scene, likeliest in (
        (None, "town", 1),
        ((47.171, 27.571), "park", 2),
        ((47.173, 27.57), "town", 1),
    ):
        labels = stage.process(fused(WALL), NO_VOTES, Context(position_deg=position)).labels
        assert (stage.scene, stage.fuse(fused(WALL), NO_VOTES, {})[1][60, 80].argmax()) == (
            scene,
            likeliest,
        )
        assert set(np.unique(labels)) <= {0, 1}, "only the sky has a detector here"
    assert Smoothing(SmoothingParameters(scene="park"), model).scene == "park"


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ({"scene": "moon"}, "unknown scene 'moon'"),
        ({"class_weights": "sky=2"}, "0 to 1"),
        ({"class_weights": "ski=1"}, "'sky'"),
    ],
)
def test_a_bad_choice_is_refused(model, parameters, cause):
    with pytest.raises(InputError, match=cause):
        Smoothing(SmoothingParameters(**parameters), model)
