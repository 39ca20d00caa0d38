"""Folders of colour and depth images from one camera: 7-Scenes, TUM RGB-D, or two subfolders."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from transforms3d.quaternions import quat2mat

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_image, read_text
from sov_seg.core.frames import DepthImage, Frame
from sov_seg.core.geometry import rigid
from sov_seg.recordings.image_files import read_rows
from sov_seg.recordings.recording import Entry, Recording, Truth, images_in, of_entries, stamp_of
from sov_seg.sensors.calibration import Calibration, Size
from sov_seg.sensors.decoding import depth_in_metres

_SEVENSCENES_HZ = 30
_OWN_CALIBRATION = ("camera-intrinsics.txt", "calibration.txt", "intrinsics.txt")
_COLOUR_FOLDERS = ("rgb", "color", "colour")
_TUM_UNITS_PER_M = 5000
# As the TUM benchmark's own association: a little over half a frame.
_TUM_TOLERANCE_S = 0.02
# fx, fy, cx and cy of the benchmark's three cameras, whose folders hold no calibration.
_FREIBURG = {
    "1": (517.3, 516.5, 318.6, 255.3),
    "2": (520.9, 521.0, 325.1, 249.7),
    "3": (535.4, 539.2, 320.1, 247.6),
}

CameraOfSize = Callable[[Size], Camera]


def open_sevenscenes(folder: Path, calibration: Calibration | None, fps: float | None) -> Recording:
    camera = _camera(folder, calibration)

    def truth(name: str) -> Truth:
        pose = folder / f"{name}.pose.txt"
        return Truth(world_from_camera=read_rows(pose, 4) if pose.is_file() else None)

    entries = []
    colours = [path for stem, path in images_in(folder).items() if stem.endswith(".color")]
    for index, colour in enumerate(colours):
        name = colour.stem.removesuffix(".color")
        stamp_ns = stamp_of(index, fps or _SEVENSCENES_HZ)
        frame = partial(_frame, stamp_ns, colour, folder / f"{name}.depth.png", camera)
        entries.append(Entry(colour.stem, frame, partial(truth, name)))
    return of_entries(folder, entries)


def open_tum(folder: Path, calibration: Calibration | None, fps: float | None) -> Recording:
    """Each colour image with the depth image and the pose nearest in time, if one is near."""
    camera = _camera(folder, calibration)
    colour_s, colours = _listed(folder / "rgb.txt", 1)
    depth_s, depths = _listed(folder / "depth.txt", 1)
    poses_file = folder / "groundtruth.txt"
    pose_s, poses = _listed(poses_file, 7) if poses_file.is_file() else (np.empty(0), [])

    def truth(time_s: float) -> Truth:
        if (nearest := _nearest(pose_s, time_s)) is None:
            return Truth()
        try:
            place, turn = np.split(np.array(poses[nearest], float), [3])
        except ValueError as error:
            raise InputError(f"{poses_file} must hold numbers: {error}") from error
        return Truth(world_from_camera=rigid(quat2mat(np.roll(turn, 1)), place))

    entries = []
    for index, (time_s, (name,)) in enumerate(zip(colour_s, colours, strict=True)):
        nearest = _nearest(depth_s, time_s)
        depth = None if nearest is None else folder / depths[nearest][0]
        stamp_ns = stamp_of(index, fps) if fps else round(time_s * 1e6) * 1000
        frame = partial(_frame, stamp_ns, folder / name, depth, camera, _TUM_UNITS_PER_M)
        entries.append(Entry(Path(name).stem, frame, partial(truth, time_s)))
    return of_entries(folder, entries)


def colour_folder(folder: Path) -> Path | None:
    """The subfolder of colour images, where one of depth images lies beside it."""
    found = (folder / name for name in _COLOUR_FOLDERS if images_in(folder / name))
    return next(found, None) if images_in(folder / "depth") else None


def open_pairs(colours: Path, calibration: Calibration | None, fps: float | None) -> Recording:
    """Partners have the same name. Without `fps` they are stills."""
    folder = colours.parent
    camera, depths = _camera(folder, calibration), images_in(folder / "depth")
    entries = []
    for index, (stem, colour) in enumerate(images_in(colours).items()):
        depth = depths.get(stem, folder / "depth" / stem)
        entries.append(Entry(stem, partial(_frame, stamp_of(index, fps), colour, depth, camera)))
    return of_entries(folder, entries)


def _camera(folder: Path, calibration: Calibration | None) -> CameraOfSize:
    own = [folder / name for name in _OWN_CALIBRATION if (folder / name).is_file()]
    if given := calibration or (Calibration(own[:1]) if own else None):
        return lambda size: given.rig(size).left
    listing = folder / "rgb.txt"
    if listing.is_file() and (
        known := re.search(r"freiburg([123])", f"{folder.resolve().name} {read_text(listing)}")
    ):
        fx, fy, cx, cy = _FREIBURG[known[1]]
        return lambda _: Camera.checked(640, 480, [fx, 0, cx, 0, fy, cy, 0, 0, 1])
    raise InputError(
        f"{folder} holds colour and depth images but no {_OWN_CALIBRATION[0]}; give --calibration"
    )


def _frame(
    stamp_ns: int,
    colour: Path,
    depth: Path | None,
    camera_of: CameraOfSize,
    units_per_m: float = 1000,
) -> Frame:
    if depth is None:
        raise InputError(f"no depth image lies within {1000 * _TUM_TOLERANCE_S:g} ms of it")
    image = read_image(colour)
    camera = camera_of((image.shape[1], image.shape[0]))
    depth_m = depth_in_metres(read_image(depth, cv2.IMREAD_ANYDEPTH), units_per_m)
    depth_camera = camera.resized(depth_m.shape[1], depth_m.shape[0])
    return Frame(stamp_ns, Rig(camera), image, depth=DepthImage(depth_m, depth_camera))


def _listed(path: Path, columns: int) -> tuple[Array, list[list[str]]]:
    """The seconds that begin the lines of a TUM list, and the words that follow."""
    rows = [line.strip().split(maxsplit=columns) for line in read_text(path).splitlines()]
    rows = [row for row in rows if row and not row[0].startswith("#")]
    for row in rows:
        if len(row) != columns + 1 or not re.fullmatch(r"\d+\.?\d*([eE][-+]?\d+)?", row[0]):
            raise InputError(
                f"{path}: expected a time in seconds and {columns} more in {' '.join(row)!r}"
            )
    return np.array([row[0] for row in rows], float), [row[1:] for row in rows]


def _nearest(times_s: Array, time_s: float) -> int | None:
    gaps_s = abs(times_s - time_s)
    return int(gaps_s.argmin()) if (gaps_s <= _TUM_TOLERANCE_S).any() else None
