"""Small inputs with known answers."""

from dataclasses import replace

import cv2
import numpy as np

from sov_seg.core.camera import Camera, Pinhole, Rig, numbers
from sov_seg.core.classes import Standard
from sov_seg.core.frames import DepthImage, Frame
from sov_seg.core.geometry import HALF_TURN, LEVEL_UP, rigid, wearer_from_camera
from sov_seg.core.table import Table
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.policy import Policy
from sov_seg.ground.motion import Motion, Support
from sov_seg.model.feature_names import FEATURE_SETS
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.scene import Scene
from sov_seg.simulation.textures import Surface
from sov_seg.stereo.rectification import rectify
from sov_seg.stereo.view import View

CAMERA = Pinhole(160, 120, 100.0, 100.0, 79.5, 59.5, 0.5)
SMALL_HEADSET = Headset(width=400, height=200, focal_px=200, baseline_m=0.24)
FRAME_NS = 33_000_000


def texture(height, width, seed=0):
    noise = np.random.default_rng(seed).integers(256, size=(height, width), dtype=np.uint8)
    return cv2.normalize(cv2.GaussianBlur(noise, (0, 0), 1.2), None, 0, 255, cv2.NORM_MINMAX)


def taken_again(frame, stamp_ns):
    """The same scene with noise of its own, as a camera that is not frozen sends it."""
    rng = np.random.default_rng(stamp_ns)
    left, right = (
        eye ^ rng.integers(2, size=eye.shape, dtype=np.uint8) for eye in (frame.left, frame.right)
    )
    return replace(frame, stamp_ns=stamp_ns, left=left, right=right, depth=None)


def motion(forward_m=0.0, left_m=0.0, track=1.0, support=Support.SEEN, speed_m_s=0.0):
    """A level camera 1.65 m up."""
    pose = rigid(np.eye(3), (forward_m, left_m, 0)) @ wearer_from_camera(LEVEL_UP, 1.65)
    return Motion(pose, track, np.array([speed_m_s, 0, 0]), LEVEL_UP, 1.65, support)


def floor_and_wall(wall_m):
    """The depth that CAMERA sees."""
    down = CAMERA.rays()[..., 1]
    return np.minimum(1.65 / np.maximum(down, 1e-6), wall_m).astype(np.float32)


def picture():
    return cv2.cvtColor(texture(CAMERA.height, CAMERA.width), cv2.COLOR_GRAY2BGR)


def view(depth_m, index=0):
    error_px = np.full((CAMERA.height // 4, CAMERA.width // 4), 0.1, np.float32)
    return View(
        (index + 1) * FRAME_NS, CAMERA, picture(), CAMERA.focal_baseline / depth_m, error_px
    )


def fused(depth_m, index=0, moved=None, image=None):
    image = picture() if image is None else image
    return Fused(
        (index + 1) * FRAME_NS,
        CAMERA,
        1,
        moved or motion(),
        Policy.FULL,
        False,
        False,
        image,
        depth_m,
    )


def superpixels(segments, policy=Policy.FULL, **columns):
    """Columns that are not given hold 1, and the network's scores are missing."""
    count = int(segments.max()) + 1
    table = {
        name: np.broadcast_to(columns.get(name, np.nan if "score" in name else 1.0), count)
        for name in ("x", "y", "z", "wanted", *FEATURE_SETS["full"])
    }
    return Superpixels(
        policy, 1, segments.astype(np.uint16), Table.of(table), np.zeros((1, 1, 10), np.uint8)
    )


def yard(floor_until_m=60):
    """A textured floor between two walls."""
    scene = Scene(20)
    scene.box((-10, floor_until_m), (-6, 6), (-3, 0), Surface.CONCRETE, Standard.pavement)
    for side in (-6, 6):
        scene.box((-10, 60), (side, 1.1 * side), (-3, 5), Surface.BRICK, Standard.building)
    return scene


def _turned_camera(camera, offset_m):
    k = np.reshape(camera.p, (3, 4))[:, :3].copy()
    k[:2, 2] = np.array([camera.width, camera.height]) - 1 - k[:2, 2]
    return Camera.checked(camera.width, camera.height, p=numbers(np.c_[k, -k @ offset_m]))


def upside_down(frame, eyes=2):
    """The same scene by a rig that is turned over. Two eyes change sides."""
    rig, depth = frame.rig, frame.depth
    pictures = [
        cv2.flip(rectify(image, eye, rig.pinhole, ""), -1)
        for image, eye in ((frame.left, rig.left), (frame.right, rig.right))
    ]
    left, right = (_turned_camera(rig.left, (x_m, 0, 0)) for x_m in (0, rig.baseline_m))
    imu = frame.imu.turned(HALF_TURN)
    if eyes == 2:
        return Frame(frame.stamp_ns, Rig(left, right), *pictures[::-1], imu)
    sensor = _turned_camera(depth.camera, HALF_TURN @ depth.camera.offset_m)
    depth = DepthImage(cv2.flip(depth.depth_m, -1), sensor)
    return Frame(frame.stamp_ns, Rig(left), pictures[0], None, imu, depth)
