from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from scenes import SMALL_HEADSET, yard

from sov_seg.core.classes import Standard
from sov_seg.core.conditions import Condition
from sov_seg.core.geometry import rigid, rotation_matrix
from sov_seg.core.table import Table
from sov_seg.evaluation.walks import WalkScore
from sov_seg.hazards.results import Kind
from sov_seg.recordings.recording import Truth
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.textures import Surface
from sov_seg.simulation.walk import Walk

TABLE_M, FPS, FRAMES = 3.9, 5, 16
ANY_WORLD = rigid(rotation_matrix(np.array([1.0, 2, 0.5])), (3, -7, 2))


def walk_to_a_table(aside_m):
    """Frames with depth, and poses in a world that does not say which way is up."""
    scene = yard()
    top = (TABLE_M, 6), (aside_m - 1, aside_m + 1), (0.7, 0.75)
    scene.box(*top, Surface.PLANKS, Standard.small_static)
    gait = Gait(speed_m_s=1, glance_deg=0, weave_m=0, mount_down_deg=30)
    walk = Walk(scene, gait, replace(SMALL_HEADSET, rgbd=True), FPS, with_imu=False)
    return [
        (
            walk.frame(index),
            Truth(world_from_camera=ANY_WORLD @ gait.world_from_camera(index / FPS)),
        )
        for index in range(FRAMES)
    ]


def figures(frames, rows_at=lambda time_s: [], lost_at=()):
    score = WalkScore(0.8)
    for index, (frame, truth) in enumerate(frames):
        hazards = Table.of_rows(("kind", "distance_m"), rows_at(index / FPS))
        result = SimpleNamespace(
            surroundings=SimpleNamespace(hazards=hazards),
            motion=SimpleNamespace(has_ground=True),
            findings={Condition.TRACKING_LOST: ""} if index in lost_at else {},
        )
        score.add(frame, result, truth)
    return score.figures()


@pytest.fixture(scope="module")
def ahead():
    return walk_to_a_table(0)


def test_a_table_in_the_path_counts_from_2_m_and_must_be_reported_at_its_distance(ahead):
    right = figures(ahead, lambda time_s: [(Kind.obstacle, TABLE_M - time_s)])
    assert right["frames_with_thing_in_path"] == 6
    assert right["thing_in_path_reported_percent"] == 100
    wrong = figures(ahead, lambda time_s: [(Kind.obstacle, 3)], lost_at=(13, 14, 15))
    assert wrong["thing_in_path_reported_percent"] == 0
    assert wrong["thing_in_path_silent_percent"] == 50


def test_a_table_beside_the_path_does_not_count():
    assert "frames_with_thing_in_path" not in figures(walk_to_a_table(1.7))


def test_without_poses_tracking_counts_after_the_first_second_and_steps_always(ahead):
    frames = [(frame, Truth()) for frame, _ in ahead]
    found = figures(frames, lambda time_s: [(Kind.step_up, 2)] if time_s < 0.3 else [], (1, 9))
    assert found == pytest.approx(
        {
            "ground_percent": 100,
            "tracking_percent": 100 * 10 / 11,
            "ok_percent": 100 * 10 / 11,
            "frames_with_step_stairs_or_drop": 2,
        }
    )
