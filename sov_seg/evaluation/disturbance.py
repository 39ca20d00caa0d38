"""A frame as the same rig would have taken it pitched down and in less light."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.classes import IGNORED
from sov_seg.core.frames import Frame
from sov_seg.core.geometry import rotation_matrix
from sov_seg.recordings.recording import Truth
from sov_seg.stereo.rectification import rectify


def disturbed(
    frame: Frame, truth: Truth, pitch_down_deg: float, light: float
) -> tuple[Frame, Truth]:
    """Turning about the baseline keeps the rows aligned. What was never seen is black and ignored."""
    camera = frame.rig.pinhole
    homography = (
        camera.matrix
        @ rotation_matrix(np.radians([pitch_down_deg, 0, 0]))
        @ np.linalg.inv(camera.matrix)
    )

    def warp(image: Array, **options: int) -> Array:
        return cv2.warpPerspective(image, homography, (camera.width, camera.height), **options)

    left, right = (
        None
        if image is None or eye is None
        else cv2.convertScaleAbs(warp(rectify(image, eye, camera, "input")), alpha=light)
        for image, eye in ((frame.left, frame.rig.left), (frame.right, frame.rig.right))
    )
    assert left is not None
    eyes = [
        Camera.checked(camera.width, camera.height, p=np.column_stack([camera.matrix, (tx, 0, 0)]))
        for tx in (0, -camera.focal_baseline)
    ]
    labels = (
        None
        if truth.labels is None
        else warp(truth.labels, flags=cv2.INTER_NEAREST, borderValue=IGNORED)
    )
    return Frame(frame.stamp_ns, Rig(eyes[0], eyes[1]), left, right), Truth(
        labels, truth.own_ids, truth.terrain_is_vegetation
    )
