"""The EuRoC MAV layout: cam0, cam1 and imu0, each with its data.csv."""

import csv
from pathlib import Path

import numpy as np

from sov_seg.core.errors import InputError
from sov_seg.core.files import read_text
from sov_seg.core.frames import ImuSamples
from sov_seg.recordings.image_files import stereo_entries
from sov_seg.recordings.recording import Recording, images_in, of_entries
from sov_seg.sensors.calibration import Calibration
from sov_seg.sensors.imu_feed import rectified_from_imu


def open_euroc(folder: Path, calibration: Calibration | None) -> Recording:
    calibration = calibration or Calibration(
        [folder / eye / "sensor.yaml" for eye in ("cam0", "cam1")]
    )
    lefts = images_in(folder / "cam0" / "data")
    if not all(stem.isdigit() for stem in lefts):
        raise InputError(
            f"the images in {folder / 'cam0'} must be named by their stamp in nanoseconds"
        )
    stamps = [int(stem) for stem in lefts]
    imu = _imu(folder / "imu0" / "data.csv", calibration)
    return of_entries(
        folder, stereo_entries(lefts, folder / "cam1" / "data", stamps, imu, calibration)
    )


def _imu(path: Path, calibration: Calibration) -> ImuSamples:
    if not path.is_file():
        return ImuSamples.of()
    rotation = rectified_from_imu(calibration.any_rig, "")
    readings = []
    for number, row in enumerate(csv.reader(read_text(path).splitlines()), 1):
        if any(map(str.strip, row)) and not row[0].startswith("#"):
            try:
                gyro, acceleration = np.array(row[1:], float).reshape(2, 3) @ rotation.T
                readings.append((int(row[0]) - calibration.imu_ahead_ns, gyro, acceleration))
            except ValueError as error:
                raise InputError(
                    f"{path}, line {number}: expected a stamp in ns and six numbers"
                ) from error
    return ImuSamples.of(readings)
