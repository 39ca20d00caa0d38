"""Ground truth beside a bag: `truth/labels`, `truth/disparity` and `truth/pose`, by stamp."""

import json
from pathlib import Path

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.files import read_image, read_text, write_image
from sov_seg.recordings.label_images import read_label_image
from sov_seg.recordings.recording import Truth

# The folders for labels, by what their ids mean. Where a frame is in several, the first counts.
_OWN, _STANDARD, _WITHOUT_TERRAIN = _LABELS = "own_labels", "labels", "labels_without_terrain"


def encode_disparity(disparity: Array) -> Array:
    """KITTI's form: uint16, pixels × 256, with 0 for none."""
    scaled = np.clip(np.rint(disparity * 256), 1, 65535)
    return np.where(np.isnan(disparity), 0, scaled).astype(np.uint16)


def read_disparity(path: Path) -> Array | None:
    if not path.is_file():
        return None
    scaled = read_image(path, cv2.IMREAD_ANYDEPTH)
    return np.where(scaled > 0, scaled / 256, np.nan)


def write_truth(bag: Path, stamp_ns: int, truth: Truth, focal_baseline: float) -> None:
    folder = bag / "truth"
    if truth.labels is not None:
        standard = _WITHOUT_TERRAIN if truth.terrain_is_vegetation else _STANDARD
        kind = _OWN if truth.own_ids else standard
        write_image(folder / kind / f"{stamp_ns}.png", truth.labels)
    if truth.disparity is not None:
        write_image(folder / "disparity" / f"{stamp_ns}.png", encode_disparity(truth.disparity))
        depth_mm = np.nan_to_num(1000 * focal_baseline / np.maximum(truth.disparity, 1e-6))
        write_image(
            folder / "depth" / f"{stamp_ns}.png",
            np.where(depth_mm < 65535, depth_mm, 0).astype(np.uint16),
        )
    if truth.world_from_camera is not None:
        pose = {"world_from_camera": truth.world_from_camera.tolist()}
        if truth.ground:
            pose |= {"up": truth.ground[0].tolist(), "height_m": truth.ground[1]}
        (folder / "pose").mkdir(parents=True, exist_ok=True)
        (folder / "pose" / f"{stamp_ns}.json").write_text(json.dumps(pose))


def read_truth(bag: Path, stamp_ns: int) -> Truth:
    folder = bag / "truth"
    name = f"{stamp_ns}.png"
    kind = next((kind for kind in _LABELS if (folder / kind / name).is_file()), None)
    pose_file = folder / "pose" / f"{stamp_ns}.json"
    pose = json.loads(read_text(pose_file)) if pose_file.is_file() else {}
    return Truth(
        labels=read_label_image(folder / kind / name) if kind else None,
        own_ids=kind == _OWN,
        terrain_is_vegetation=kind == _WITHOUT_TERRAIN,
        disparity=read_disparity(folder / "disparity" / f"{stamp_ns}.png"),
        world_from_camera=np.array(pose["world_from_camera"]) if pose else None,
        ground=(np.array(pose["up"]), pose["height_m"]) if "up" in pose else None,
    )
