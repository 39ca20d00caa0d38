"""Simulated walks with true depth, so that the ground stage is tested without a stereo matcher."""

from dataclasses import replace

import cv2
import numpy as np

from sov_seg.core.frames import ImuSamples
from sov_seg.core.geometry import inverse
from sov_seg.ground.parameters import GroundParameters
from sov_seg.ground.stage import Ground
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.walk import Walk
from sov_seg.stereo.view import View

FPS = 10
_HEADSET = Headset(width=256, height=144, focal_px=140, baseline_m=0.34)


def walk_in(scene, **gait):
    return Walk(scene, Gait(**{"glance_deg": 0} | gait), _HEADSET, FPS, with_depth=False)


def sights(walk, seconds, from_s=0):
    """A view and the IMU's readings for each frame."""
    rig, seen = walk.headset.rig, []
    for index in range(round(from_s * FPS), round(seconds * FPS)):
        image = cv2.GaussianBlur(walk.render(rig.left.rectified(), index / FPS)[0], (3, 3), 0)
        disparity = walk.truth(index).disparity.astype(np.float32)
        error_px = np.full(np.array(disparity.shape) // 4, 0.1, np.float32)
        stamp_ns = walk.stamp_ns(index)
        readings = [
            (stamp_ns - ago_ms * 10**6, *walk.gait.inertial(index / FPS - ago_ms / 1000))
            for ago_ms in range(1000 // FPS - 10, -1, -10)
        ]
        view = View(stamp_ns, rig.pinhole, image.astype(np.uint8), disparity, error_px)
        seen.append((view, ImuSamples.of(readings)))
    return seen


def without_imu(seen):
    return [(view, ImuSamples.of()) for view, _ in seen]


def changed(seen, indices, change):
    return [(change(view) if i in indices else view, imu) for i, (view, imu) in enumerate(seen)]


def blacked_out(view):
    return replace(view, image=view.image * 0, disparity=view.disparity * np.nan)


def motions_of(seen, **parameters):
    stage = Ground(GroundParameters(**parameters))
    return [stage.process(view, imu) for view, imu in seen]


def error_m(motions, walk, index=-1):
    """How far the camera is from its true place, both taken from the first frame."""
    poses = [walk.gait.world_from_camera(own % len(motions) / FPS) for own in (0, index)]
    ours = inverse(motions[0].odom_from_camera) @ motions[index].odom_from_camera
    return np.linalg.norm((ours - inverse(poses[0]) @ poses[1])[:3, 3])
