"""Tells the kinds of recording apart."""

import re
from collections.abc import Sequence
from pathlib import Path

from sov_seg.config import Config
from sov_seg.core.errors import InputError
from sov_seg.recordings import kitti, rgbd_folders
from sov_seg.recordings.bag_files import storage_files
from sov_seg.recordings.bag_reader import Bag
from sov_seg.recordings.euroc import open_euroc
from sov_seg.recordings.folders import open_folder, open_photo
from sov_seg.recordings.recording import IMAGE_SUFFIXES, Recording, images_in
from sov_seg.recordings.video import VIDEO_SUFFIXES, open_video
from sov_seg.sensors.calibration import Calibration
from sov_seg.sensors.given import Given
from sov_seg.sensors.streams import TopicChoice


def open_recording(
    path: Path | str,
    calibration: Sequence[Path | str] = (),
    fps: float | None = None,
    config: Config | None = None,
    topics: Sequence[str] = (),
) -> Recording:
    """Open a bag, a data-set folder, a folder of images or a video.

    `calibration` files replace the recording's own. `fps` makes a folder a sequence at that rate.
    A bag is read by the layout and the mountings in `config`, and `topics` choose its streams, as
    `["left_image:=/cam0/image"]` does. An option that the input has no use for is refused.
    """
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if fps is not None and not 1 <= fps <= 1000:
        raise InputError(f"fps is {fps}; it must be 1 to 1000")
    files = Calibration([Path(file).expanduser() for file in calibration]) if calibration else None
    if path.name == "metadata.yaml":
        path = path.parent
    if topics and not is_bag(path):
        raise InputError(f"{topics[0]} cannot be applied: {path} is not a bag, and has no topics")
    if is_bag(path):
        given, choice = Given.of(files, config or Config()), TopicChoice.parse(topics)
        timed: Recording | None = Bag(path, given, choice).recording()
    else:
        timed = _open_with_own_times(path, files)
    if timed is not None and fps is not None:
        raise InputError(f"fps cannot be applied: {path} has stamps of its own, or holds stills")
    return _open_at_a_rate(path, files, fps) if timed is None else timed


def _open_with_own_times(path: Path, files: Calibration | None) -> Recording | None:
    if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file():
        return open_photo(path, files)
    if (path / "image_02").is_dir() or (path / "image_00").is_dir():
        return kitti.open_raw(path, files)
    if any(re.fullmatch(r"\d{6}_\d\d", stem) for stem in images_in(path / "image_2")):
        return kitti.open_2015(path, files)
    if (path / "image_0").is_dir() or (path / "image_2").is_dir():
        return kitti.open_odometry(path, files)
    for folder in (path, path / "mav0"):
        if (folder / "cam0" / "data").is_dir():
            return open_euroc(folder, files)
    return None


def _open_at_a_rate(path: Path, files: Calibration | None, fps: float | None) -> Recording:
    if path.is_file():
        return open_video(path, files, fps)
    if any(path.glob("*.depth.png")):
        return rgbd_folders.open_sevenscenes(path, files, fps)
    if (path / "rgb.txt").is_file() and (path / "depth.txt").is_file():
        return rgbd_folders.open_tum(path, files, fps)
    if colours := rgbd_folders.colour_folder(path):
        return rgbd_folders.open_pairs(colours, files, fps)
    return open_folder(path, files, fps)


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return (path / "metadata.yaml").is_file() or bool(storage_files(path))
    return path.is_file() and path.suffix.lower() not in (*VIDEO_SUFFIXES, *IMAGE_SUFFIXES)
