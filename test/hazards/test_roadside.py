from types import SimpleNamespace

import numpy as np
import pytest

from sov_seg.core.camera import Pinhole
from sov_seg.core.classes import Standard
from sov_seg.core.geometry import LEVEL_UP
from sov_seg.core.labelling import Labelling
from sov_seg.ground.motion import Motion, Support
from sov_seg.hazards.alerts.roadside import roadside_m
from sov_seg.hazards.things.naming import LatestLabels

CAMERA = Pinhole(320, 200, 160, 160, 160, 20)
MOTION = Motion(np.eye(4), 0.0, np.zeros(3), LEVEL_UP, 1.6, Support.SEEN)
VIEW = SimpleNamespace(stamp_ns=0, camera=CAMERA, disparity=np.zeros((200, 320)))


def roadside_beyond(right_m, confidence, classes):
    rays = CAMERA.rays()
    on_road = 1.6 * rays[..., 0] > right_m * rays[..., 1]
    labels = np.where(on_road, Standard.road, Standard.pavement).astype(np.uint8)
    labelling = Labelling(labels, np.full_like(labels, confidence))
    return roadside_m(LatestLabels(0, MOTION, labelling, classes), VIEW, MOTION)


def test_the_road_is_marked_along_its_border(model):
    ahead_m, left_m = roadside_beyond(1.1, 255, model.classes).T
    assert (left_m.min(), left_m.max()) == pytest.approx((-1.6, -1.2))
    assert np.ptp(ahead_m) > 3


@pytest.mark.parametrize(("right_m", "confidence"), [(1.1, 120), (-99, 255)])
def test_unsure_labels_and_a_road_without_pavement_mark_nothing(right_m, confidence, model):
    assert not len(roadside_beyond(right_m, confidence, model.classes))
