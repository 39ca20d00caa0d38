"""Plain folders of photos or stereo pairs, CamVid and LabelMeFacade among them."""

import re
from collections.abc import Callable
from functools import partial
from itertools import chain, product
from pathlib import Path

from sov_seg.core.errors import InputError
from sov_seg.recordings.image_files import load_frame
from sov_seg.recordings.label_images import CAMVID, read_ids, read_plain_labels
from sov_seg.recordings.recording import (
    Entry,
    Recording,
    Truth,
    images_in,
    in_natural_order,
    of_entries,
    stamp_of,
)
from sov_seg.sensors.calibration import Calibration

# What file managers leave behind.
_LITTER = ("thumbs.db", "desktop.ini")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def open_photo(path: Path, calibration: Calibration | None) -> Recording:
    frame = partial(load_frame, stamp_of(0, None), path, None, calibration)
    return of_entries(path, [Entry(path.stem, frame)])


def open_folder(folder: Path, calibration: Calibration | None, fps: float | None) -> Recording:
    """Photos in `folder` or its `images`, or pairs in its `left…` and `right…`; truth in `labels`."""
    left_folder, right_folder = _eyes(folder)
    lefts = images_in(left_folder)
    if not lefts:
        held = ", ".join(sorted(path.name for path in folder.iterdir())[:10]) or "nothing"
        raise InputError(
            f"{folder} is not a bag, a known data set or a folder of images; it holds {held}"
        )
    rights: list[Path | None] = [None] * len(lefts)
    if right_folder:
        if calibration is None:
            raise InputError(f"{folder} holds stereo pairs but no calibration; give --calibration")
        rights = list(_pair(lefts, right_folder))
    labels, read_labels = _labels(folder)
    entries = [
        Entry(
            stem,
            partial(load_frame, stamp_of(index, fps), left, right, calibration),
            partial(read_labels, labels[stem]) if stem in labels else Truth,
        )
        for index, ((stem, left), right) in enumerate(zip(lefts.items(), rights, strict=True))
    ]
    used = {*lefts.values(), *filter(None, rights), *(labels[s] for s in lefts if s in labels)}
    return of_entries(folder, entries, _unused(folder, used))


def _eyes(folder: Path) -> tuple[Path, Path | None]:
    """Two folders make a pair if their names differ in `left` and `right` alone, or have those words."""
    subfolders = [
        path
        for path in sorted(folder.iterdir())
        if re.search("left|right", path.name, re.IGNORECASE) and images_in(path)
    ]
    lefts, rights = (
        [path for path in subfolders if word in map(str.lower, _WORD.findall(path.name))]
        for word in ("left", "right")
    )
    by_name = {path.name.lower(): path for path in subfolders}
    pairs = [
        (left, right)
        for name, left in by_name.items()
        if "left" in name and (right := by_name.get(name.replace("left", "right")))
    ] or list(product(lefts, rights))
    if len(pairs) == 1:
        return pairs[0]
    if not pairs:
        for photos in (by_name.get("left", folder / "left"), folder / "images", folder):
            if images_in(photos):
                return photos, None
    if pairs or lefts[1:]:
        names = sorted({path.name for path in chain(lefts, *pairs)})
        raise InputError(f"{folder} has several left or right folders: {', '.join(names)}")
    return (lefts[0] if lefts else folder), None


def _unused(folder: Path, used: set[Path]) -> list[str]:
    """What lies in `folder`, or beside a file that is used, and is not used itself."""
    parents = {folder} | {path.parent for path in used if path.parent.parent == folder}
    return [
        str(path.relative_to(folder))
        for parent in sorted(parents)
        for path in in_natural_order(parent.iterdir())
        if not (path in used or path in parents)
        and not (path.name.startswith(".") or path.name.lower() in _LITTER)
    ]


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


def _labels(folder: Path) -> tuple[dict[str, Path], Callable[[Path], Truth]]:
    """The label images by stem, and how to read one."""
    if camvid := images_in(Path(f"{folder.resolve()}annot")):
        return camvid, _camvid_truth
    return images_in(folder / "labels"), read_plain_labels


def _camvid_truth(path: Path) -> Truth:
    return Truth(labels=read_ids(path, CAMVID), terrain_is_vegetation=True)
