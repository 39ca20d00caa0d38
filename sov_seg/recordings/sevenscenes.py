"""The 7-Scenes layout: colour and depth images of one RGB-D camera, with poses."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from sov_seg.core.camera import Camera, Rig
from sov_seg.core.files import read_image
from sov_seg.core.frames import DepthImage, Frame
from sov_seg.recordings.image_files import read_rows
from sov_seg.recordings.recording import Entry, Recording, Truth, images_in, of_entries, stamp_of

_RATE_HZ = 30
_INVALID_MM = (0, 65535)


def open_sevenscenes(folder: Path) -> Recording:
    k = read_rows(folder / "camera-intrinsics.txt", 3)

    def frame(index: int, colour: Path, name: str) -> Frame:
        depth_mm = read_image(folder / f"{name}.depth.png", cv2.IMREAD_ANYDEPTH)
        depth_m = np.where(np.isin(depth_mm, _INVALID_MM), np.nan, depth_mm / 1000).astype(
            np.float32
        )
        camera = Camera.checked(depth_m.shape[1], depth_m.shape[0], k)
        return Frame(
            stamp_of(index, _RATE_HZ),
            Rig(camera),
            read_image(colour),
            depth=DepthImage(depth_m, camera),
        )

    def truth(name: str) -> Truth:
        pose = folder / f"{name}.pose.txt"
        return Truth(world_from_camera=read_rows(pose, 4) if pose.is_file() else None)

    colours = [path for stem, path in images_in(folder).items() if stem.endswith(".color")]
    names = [path.stem.removesuffix(".color") for path in colours]
    return of_entries(
        folder,
        [
            Entry(path.stem, partial(frame, index, path, name), partial(truth, name))
            for index, (path, name) in enumerate(zip(colours, names, strict=True))
        ],
    )
