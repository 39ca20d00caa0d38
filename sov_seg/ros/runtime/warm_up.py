"""Made-up frames that take one stage through all its kernels before the first real frame comes."""

from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from sov_seg.config import Config
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.classes import Standard
from sov_seg.core.frames import Context, DepthImage, Frame, ImuSamples
from sov_seg.core.geometry import LEVEL_UP
from sov_seg.core.table import Table
from sov_seg.correction.corrected import Corrected
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.policy import Policy
from sov_seg.ground.motion import Motion, Support
from sov_seg.model.feature_names import FEATURE_SETS
from sov_seg.model.votes import Votes
from sov_seg.stereo.view import ERROR_STEP, View, shrink

_WIDTH, _HEIGHT, _FOCAL_PX, _BASELINE_M = 320, 192, 200.0, 0.3
_CELL_PX = 16
_HEIGHT_M, _FRAME_NS = 1.65, 30_000_000


def exercise(name: str, stage: Any, config: Config) -> None:
    if name == "guidance":  # it has no kernels
        return
    for index in range(3):
        height_m = config.ground.camera_height_m or _HEIGHT_M
        stage.process(*_inputs(name, stage, (index + 1) * _FRAME_NS, height_m))


def _inputs(name: str, stage: Any, stamp_ns: int, height_m: float) -> tuple[object, ...]:
    """A textured floor that runs up to a wall."""
    image = cv2.GaussianBlur(
        np.random.default_rng(0).integers(256, size=(_HEIGHT, _WIDTH, 3), dtype=np.uint8), (3, 3), 0
    )
    eyes = [
        Camera.checked(
            _WIDTH, _HEIGHT, p=[_FOCAL_PX, 0, _WIDTH / 2, tx, 0, _FOCAL_PX, 40, 0, 0, 0, 1, 0]
        )
        for tx in (0, -_FOCAL_PX * _BASELINE_M)
    ]
    rig = Rig(eyes[0], eyes[1])
    camera, (rows, columns) = rig.pinhole, np.indices((_HEIGHT, _WIDTH))
    disparity = (np.maximum(rows - 40, 70) * _BASELINE_M / height_m).astype(np.float32)
    depth_m = camera.focal_baseline / disparity
    view = View(
        stamp_ns, camera, image, disparity, shrink(np.full_like(disparity, 0.1), ERROR_STEP)
    )
    motion = Motion(np.eye(4), 0.0, np.zeros(3), LEVEL_UP.copy(), height_m, Support.SEEN)
    fused = Fused(stamp_ns, camera, 1, motion, Policy.FULL, False, False, image, depth_m)
    # In the dark, the odometry turns to the depth.
    fading = replace(view, image=image * (stamp_ns < 3 * _FRAME_NS))
    early = {
        "stereo": (
            Frame(
                stamp_ns, rig, image, np.roll(image, -8, axis=1), depth=DepthImage(depth_m, eyes[1])
            ),
        ),
        "ground": (fading, ImuSamples.of([(stamp_ns, np.zeros(3), 9.81 * LEVEL_UP)])),
        "hazards": (view, motion),
        "fusion": (view, motion),
        "features": (fused,),
    }
    if name in early:
        return early[name]

    classes = stage.model.classes
    segments = (rows // _CELL_PX * (_WIDTH // _CELL_PX) + columns // _CELL_PX).astype(np.uint16)
    count = int(segments.max()) + 1
    table = Table.of(
        dict.fromkeys(("x", "y", "z", "wanted", *FEATURE_SETS["full"]), np.full(count, 0.1))
    )
    scores = np.full((_HEIGHT, _WIDTH, len(Standard)), 25, np.uint8)
    superpixels = Superpixels(Policy.FULL, 1, segments, table, scores)
    shares = np.eye(len(classes), dtype=np.float32)[np.arange(count) % len(classes)]
    labels = classes.ids[shares.argmax(axis=1)]
    return {
        "classifier": (superpixels,),
        "correction": (fused, superpixels, Votes.of(table, labels, shares, classes)),
        "smoothing": (
            fused,
            Corrected(labels[segments], (255 * shares).astype(np.uint8)[segments]),
            Context(),
        ),
    }[name]
