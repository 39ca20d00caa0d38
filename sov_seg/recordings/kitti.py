"""KITTI's three layouts: stereo 2015, raw and odometry."""

from functools import partial
from pathlib import Path

import numpy as np

from sov_seg.core.errors import InputError
from sov_seg.core.files import read_text
from sov_seg.core.frames import ImuSamples
from sov_seg.recordings.image_files import (
    load_frame,
    lookup,
    partner,
    read_rows,
    stereo_entries,
)
from sov_seg.recordings.label_images import CITYSCAPES, read_ids
from sov_seg.recordings.recording import Entry, Recording, Truth, images_in, of_entries, stamp_of
from sov_seg.recordings.truth_folder import read_disparity
from sov_seg.sensors.calibration import Calibration, read_kitti

_RATE_HZ = 10


def open_2015(folder: Path, calibration: Calibration | None) -> Recording:
    rights = images_in(folder / "image_3")
    entries = []
    for index, (stem, left) in enumerate(images_in(folder / "image_2").items()):
        scene = stem.partition("_")[0]
        files = [
            path
            for name in ("calib", "calib_cam_to_cam")
            for path in (folder / name).glob(f"{scene}.txt")
        ]
        if rights and not (calibration or files):
            raise InputError(f"{folder} has no calib/{scene}.txt; add it or give --calibration")
        own = calibration or (Calibration(files[:1]) if files else None)
        frame = partial(
            load_frame, stamp_of(index, None), left, partner(rights, folder / "image_3", stem), own
        )
        entries.append(Entry(stem, frame, partial(_truth_2015, folder, stem)))
    return of_entries(folder, entries)


def _truth_2015(folder: Path, stem: str) -> Truth:
    labels, disparity = (folder / kind / f"{stem}.png" for kind in ("semantic", "disp_noc_0"))
    return Truth(
        labels=read_ids(labels, CITYSCAPES) if labels.is_file() else None,
        disparity=read_disparity(disparity),
    )


def open_raw(folder: Path, calibration: Calibration | None) -> Recording:
    eyes = (2, 3) if (folder / "image_02").is_dir() else (0, 1)
    left_folder, right_folder = (folder / f"image_0{eye}" for eye in eyes)
    day = folder if (folder / "calib_cam_to_cam.txt").is_file() else folder.resolve().parent
    calibration = calibration or Calibration([day / "calib_cam_to_cam.txt"], eyes)
    lefts = images_in(left_folder / "data")
    times = left_folder / "timestamps.txt"
    lines = _dates_ns(times)
    stamps = [lookup(lines, stem, times) for stem in lefts]
    imu = _oxts(folder / "oxts", day)
    return of_entries(
        folder, stereo_entries(lefts, right_folder / "data", stamps, imu, calibration)
    )


def _dates_ns(path: Path) -> list[int]:
    lines = [line.strip() for line in read_text(path).splitlines() if line.strip()]
    try:
        return np.array(lines, "datetime64[ns]").astype(np.int64).tolist()
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _oxts(folder: Path, day: Path) -> ImuSamples:
    chain = [day / f"calib_{link}.txt" for link in ("cam_to_cam", "velo_to_cam", "imu_to_velo")]
    files = sorted(folder.glob("data/*.txt"))
    if not files or not all(path.is_file() for path in chain):
        return ImuSamples.of()
    links = zip(chain, ("R_rect_00", "R", "R"), strict=True)
    camera_from_imu = np.linalg.multi_dot(
        [read_kitti(path)[key].reshape(3, 3) for path, key in links]
    )
    times = folder / "timestamps.txt"
    stamps = _dates_ns(times)
    return ImuSamples.of(
        [
            (
                lookup(stamps, path.stem, times),
                camera_from_imu @ row[17:20],
                camera_from_imu @ row[11:14],
            )
            for path in files
            for row in read_rows(path, 30)
        ]
    )


def open_odometry(folder: Path, calibration: Calibration | None) -> Recording:
    eyes = (2, 3) if (folder / "image_2").is_dir() else (0, 1)
    calibration = calibration or Calibration([folder / "calib.txt"], eyes)
    left_folder, right_folder = (folder / f"image_{eye}" for eye in eyes)
    lefts, rights = images_in(left_folder), images_in(right_folder)
    times = folder / "times.txt"
    seconds = read_rows(times, 1)[:, 0] if times.is_file() else None
    lines = (
        [] if seconds is None else [stamp_of(0, _RATE_HZ) + round(time * 1e9) for time in seconds]
    )
    # As published, the poses lie in poses/NN.txt beside sequences/NN.
    files = (
        folder / "poses.txt",
        folder.resolve().parent.parent / "poses" / f"{folder.resolve().name}.txt",
    )
    poses = next(
        (read_rows(path, 12).reshape(-1, 3, 4) for path in files if path.is_file()), np.empty(0)
    )
    entries = []
    for index, (stem, left) in enumerate(lefts.items()):
        stamp = lookup(lines, stem, times) if lines else stamp_of(index, _RATE_HZ)
        line = index if len(poses) == len(lefts) or not stem.isdigit() else int(stem)
        pose = np.vstack([poses[line], (0, 0, 0, 1)]) if line < len(poses) else None
        frame = partial(load_frame, stamp, left, partner(rights, right_folder, stem), calibration)
        entries.append(Entry(stem, frame, partial(Truth, world_from_camera=pose)))
    return of_entries(folder, entries)
