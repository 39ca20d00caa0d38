"""Plain folders of photos or stereo pairs, CamVid and LabelMeFacade among them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from sov_seg.core.errors import InputError
from sov_seg.recordings.image_files import load_frame
from sov_seg.recordings.label_images import CAMVID, read_ids, read_plain_labels
from sov_seg.recordings.recording import Entry, Recording, Truth, images_in, of_entries, stamp_of
from sov_seg.sensors.calibration import Calibration


def open_folder(folder: Path, calibration: Calibration | None, fps: float | None) -> Recording:
    """Photos in `folder` or its `images`, or pairs in its `left…` and `right…`; truth in `labels`."""
    left_folder, right_folder = _subfolder(folder, "left"), _subfolder(folder, "right")
    lefts = images_in(left_folder or folder / "images") or images_in(folder)
    if not lefts:
        held = ", ".join(sorted(path.name for path in folder.iterdir())[:10]) or "nothing"
        raise InputError(
            f"{folder} is not a bag, a known data set or a folder of images; it holds {held}"
        )
    rights: list[Path | None] = [None] * len(lefts)
    if left_folder and right_folder:
        if calibration is None:
            raise InputError(f"{folder} holds stereo pairs but no calibration; give --calibration")
        rights = list(_pair(lefts, right_folder))
    truths = _truths(folder)
    return of_entries(
        folder,
        [
            Entry(
                stem,
                partial(load_frame, stamp_of(index, fps), left, right, calibration),
                truths.get(stem, Truth),
            )
            for index, ((stem, left), right) in enumerate(zip(lefts.items(), rights, strict=True))
        ],
    )


def _subfolder(folder: Path, word: str) -> Path | None:
    found = sorted(
        path for path in folder.iterdir() if word in path.name.lower() and images_in(path)
    )
    if len(found) > 1:
        raise InputError(
            f"{folder} has several {word} folders: {', '.join(path.name for path in found)}"
        )
    return found[0] if found else None


def _pair(lefts: dict[str, Path], folder: Path) -> list[Path]:
    """Partners have the same name, or failing that the same digits in their names."""
    rights = images_in(folder)
    by_digits = {"".join(filter(str.isdigit, stem)): path for stem, path in rights.items()}
    if len(by_digits) < len(rights):
        by_digits = {}
    return [
        rights.get(stem) or by_digits.get("".join(filter(str.isdigit, stem)), folder / stem)
        for stem in lefts
    ]


def _truths(folder: Path) -> dict[str, Callable[[], Truth]]:
    if camvid := images_in(Path(f"{folder.resolve()}annot")):
        return {stem: partial(_camvid_truth, path) for stem, path in camvid.items()}
    return {
        stem: partial(read_plain_labels, path)
        for stem, path in images_in(folder / "labels").items()
    }


def _camvid_truth(path: Path) -> Truth:
    return Truth(labels=read_ids(path, CAMVID), terrain_is_vegetation=True)
