from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenes import CAMERA, floor_and_wall, fused, motion

from sov_seg.compute.regions import connected_regions
from sov_seg.features.graph import adjacency
from sov_seg.features.parameters import FeatureParameters
from sov_seg.features.slic import slic
from sov_seg.features.stage import Features
from sov_seg.ground.motion import Support
from sov_seg.model.feature_names import PAPER


def features_at(frame, *pixels):
    found = Features(FeatureParameters(superpixels=300), b"").process(frame)
    return [
        dict(zip(found.table.names, found.table.values[found.segments[pixel]], strict=True))
        for pixel in pixels
    ]


@pytest.mark.parametrize("count", [30, 300])
def test_superpixels_are_connected_and_keep_to_a_colour_edge(count):
    image = cv2.circle(
        np.full((120, 160, 3), (40, 160, 40), np.uint8), (77, 63), 41, (30, 30, 220), -1
    )
    segments, found = slic(cv2.cvtColor(image, cv2.COLOR_BGR2Lab), count, 10.0)
    assert 0.8 * count < found < 1.3 * count
    assert connected_regions(segments, False)[1] == found == segments.max() + 1
    red = image[..., 2] > 100
    majority = np.bincount(segments.ravel(), red.ravel()) > np.bincount(segments.ravel()) / 2
    assert (majority[segments] == red).mean() > 0.985


def test_the_graph_holds_each_touching_pair_once():
    segments = np.array([[0, 0, 1], [2, 2, 1], [2, 3, 3]], np.uint16)
    assert sorted(adjacency(segments, 4).tolist()) == [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3]]


def test_the_seven_features_of_a_red_floor_and_wall():
    red = np.full((CAMERA.height, CAMERA.width, 3), (0, 0, 255), np.uint8)
    floor, wall = features_at(fused(floor_and_wall(6), image=red), (110, 80), (43, 80))
    assert [floor[name] for name in PAPER[:6]] == pytest.approx([1, 0, 0, 0, 80, 67], abs=0.01)
    assert floor["depth_m"] == pytest.approx(3.3, abs=0.25)
    assert (wall["orientation"], wall["depth_m"]) == pytest.approx((0, 6), abs=0.01)
    assert wall["height_m"] == pytest.approx(2.64, abs=0.25)


def test_planarity_is_the_distance_from_the_plane():
    depth_m = floor_and_wall(6) + np.where(
        np.indices((120, 160)).sum(axis=0) % 2, 0.05, -0.05
    ).astype(np.float32)
    (wall,) = features_at(fused(depth_m), (40, 80))
    assert (wall["planarity_m"], wall["neighbour_planarity_m"]) == pytest.approx(
        (0.05, 0.05), abs=0.005
    )


def test_missing_depth_or_ground_gives_missing_features_and_not_zeros():
    (blind,) = features_at(fused(np.full((120, 160), np.nan, np.float32)), (40, 80))
    assert [name for name in PAPER if np.isfinite(blind[name])] == ["colour_a", "colour_b"]
    (lost,) = features_at(fused(floor_and_wall(6), moved=motion(support=Support.GUESS)), (40, 80))
    assert [name for name in PAPER if np.isnan(lost[name])] == ["orientation", "height_m"]


def test_between_runs_of_the_network_its_scores_follow_the_camera(model):
    stage, wall = Features(FeatureParameters(), model.network), np.full((120, 160), 2, np.float32)
    first = stage.process(fused(wall))
    second = stage.process(
        replace(fused(wall, 1, motion(left_m=0.2)), image=np.zeros((120, 160, 3), np.uint8))
    )
    np.testing.assert_array_equal(second.scores[:, 10:], first.scores[:, :-10])


def test_a_head_start_changes_no_score_and_is_not_used_for_another_frame(model):
    frame, black = fused(floor_and_wall(6)), np.zeros((120, 160, 3), np.uint8)
    expected = Features(FeatureParameters(), model.network).process(frame).scores
    for stamp_ns, image in ((frame.stamp_ns, frame.image), (frame.stamp_ns - 1, black)):
        stage = Features(FeatureParameters(), model.network)
        stage.scorer.look_ahead(stamp_ns, image)
        np.testing.assert_array_equal(stage.process(frame).scores, expected)


def test_no_head_start_is_given_while_the_scores_go_unused(model, monkeypatch):
    started = []
    monkeypatch.setattr("sov_seg.features.scoring.in_background", lambda *job: started.append(job))
    scorer, frame = Features(FeatureParameters(), model.network).scorer, fused(floor_and_wall(6))
    for second in range(3):
        scorer.look_ahead(second * 10**9, frame.image)
    assert len(started) == 1
