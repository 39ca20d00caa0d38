"""Registers the near-infrared and polarisation cameras to the left camera by a homography."""

from pathlib import Path

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_yaml
from sov_seg.core.parameters import refuse_unknown

CAMERAS = ("nir", "polarisation")
_MIN_MATCHES = 15
_MAX_ERROR_PX = 2.0


def read_control_points(path: Path) -> dict[str, Array]:
    """For each camera, `left_from_camera` from rows of [x, y, x in the rectified left image, y in it]."""
    homographies = {}
    for camera, rows in read_yaml(path).items():
        refuse_unknown(f"camera in {path}:", str(camera), list(CAMERAS))
        try:
            points = np.array(rows, float).reshape(len(rows), 2, 2)
        except (TypeError, ValueError) as error:
            raise InputError(
                f"{path}: each control point of {camera} must be four numbers"
            ) from error
        homography = cv2.findHomography(points[:, 0], points[:, 1])[0] if len(points) >= 4 else None
        if homography is None or not abs(np.linalg.det(homography)) > 1e-6:
            raise InputError(
                f"{path}: {camera} needs four or more control points, no three on a line"
            )
        homographies[camera] = homography
    return homographies


def match_features(image: Array, reference: Array) -> Array | None:
    """`reference_from_image` by SIFT, which stands in for the paper's SURF. None if too few agree."""
    sift = cv2.SIFT_create(4000, contrastThreshold=0.02)
    (points, descriptors), (targets, wanted) = (
        sift.detectAndCompute(grey, None) for grey in (image, reference)
    )
    if min(len(points), len(targets)) < _MIN_MATCHES:
        return None
    pairs = cv2.BFMatcher().knnMatch(descriptors, wanted, k=2)
    matches = np.array(
        [
            (points[a.queryIdx].pt, targets[a.trainIdx].pt)
            for a, b in pairs
            if a.distance < 0.75 * b.distance
        ]
    )
    if len(matches) < _MIN_MATCHES:
        return None
    homography, inliers = cv2.findHomography(
        matches[:, 0], matches[:, 1], cv2.USAC_ACCURATE, _MAX_ERROR_PX
    )
    return homography if homography is not None and inliers.sum() >= _MIN_MATCHES else None
