"""What every reader returns."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import IGNORED, ClassSet, Standard
from sov_seg.core.errors import InputError
from sov_seg.core.frames import Frame
from sov_seg.core.timeline import STILL_INTERVAL_NS

# Phones and browsers save these beside a copy under the usual suffix.
_OTHER_SUFFIXES = (".heic", ".heif", ".hif", ".jfif", ".jpe")
_USUAL_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp")
IMAGE_SUFFIXES = (*_USUAL_SUFFIXES, *_OTHER_SUFFIXES)
SKIPPED = "not read as frames: "
_NUMBER = re.compile(r"(\d+)(?:\.(\d+))?")
_DIGITS = 20


@dataclass(frozen=True)
class Truth:
    """Whatever a recording knows about a frame, for its rectified left image."""

    labels: Array | None = None  # (H, W) uint8
    # A user's label images hold the ids of their class file; all others hold standard ids.
    own_ids: bool = False
    terrain_is_vegetation: bool = False
    disparity: Array | None = None  # (H, W) pixels, NaN for none
    world_from_camera: Array | None = None
    ground: tuple[Array, float] | None = None  # up in optical axes, and the camera's height

    def labels_in(self, classes: ClassSet) -> Array | None:
        if self.labels is None:
            return None
        if self.own_ids:
            return np.where(classes.columns[self.labels] < 0, IGNORED, self.labels).astype(np.uint8)
        return classes.from_standard()[self.labels]

    def as_scored(self, labels: Array, classes: ClassSet) -> Array:
        """Predicted `labels`, less the distinctions that this truth does not make."""
        terrain = classes.ids_within(frozenset({Standard.terrain}))
        if not (self.terrain_is_vegetation and terrain):
            return labels
        return np.where(labels == terrain[0], classes.from_standard()[Standard.vegetation], labels)


@dataclass(frozen=True)
class Entry:
    """One frame of a recording. Its pixels are read only when they are asked for."""

    name: str
    frame: Callable[[], Frame]
    truth: Callable[[], Truth] = Truth


@dataclass(frozen=True)
class Recording:
    """Iterating gives its frames; `read` gives their names and truth too."""

    name: str
    count: int
    entries: Callable[[], Iterator[Entry]]
    # What had to be left out, filled while reading.
    problems: list[str] = field(default_factory=list)
    remark: str = ""  # on what was taken, where there was a choice
    # What lies among the frames and is none, by name.
    skipped: Sequence[str] = ()

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[Frame]:
        return (frame for _, frame in self.read())

    def read(self) -> Iterator[tuple[Entry, Frame]]:
        """Frames that do not decode are dropped and noted. No frame at all is an error."""
        self.problems.clear()
        delivered = False
        for entry in self.entries():
            try:
                frame = entry.frame()
            except InputError as error:
                self.problems.append(f"dropped frame {entry.name}: {error}")
                continue
            delivered = True
            yield entry, frame
        if self.skipped:
            self.problems.append(SKIPPED + ", ".join(self.skipped))
        if not delivered:
            raise InputError("; ".join([f"{self.name} holds no usable frame", *self.problems[:1]]))


def of_entries(path: Path, entries: list[Entry], skipped: Sequence[str] = ()) -> Recording:
    return Recording(str(path), len(entries), lambda: iter(entries), skipped=skipped)


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """With 9 before 10, and the time 1.25 before 1.5."""
    paths = list(paths)
    fractions = [number[2] or "" for path in paths for number in _NUMBER.finditer(path.stem)]
    # In 1.9 and 1.10 the part after the dot counts, as a last zero shows, unless a first one denies it.
    counts = any(re.fullmatch(r"\d+0", digits) for digits in fractions) and not any(
        re.fullmatch(r"0\d+", digits) for digits in fractions
    )
    pad = str.rjust if counts else str.ljust

    def padded(number: re.Match[str]) -> str:
        return number[1].zfill(_DIGITS) + pad(number[2] or "", _DIGITS, "0")

    return sorted(paths, key=lambda path: (_NUMBER.sub(padded, path.stem), path.name))


def images_in(folder: Path) -> dict[str, Path]:
    """Image files by stem, in natural order."""
    paths = [
        path
        for path in (folder.iterdir() if folder.is_dir() else ())
        if path.suffix.lower() in IMAGE_SUFFIXES and not path.name.startswith(".")
    ]
    usual = {path.stem for path in paths if path.suffix.lower() in _USUAL_SUFFIXES}
    images: dict[str, Path] = {}
    for path in in_natural_order(paths):
        is_a_copy = path.stem in usual and path.suffix.lower() in _OTHER_SUFFIXES
        if not is_a_copy and images.setdefault(path.stem, path) != path:
            raise InputError(
                f"{images[path.stem]} and {path.name} would share the name {path.stem!r}; rename one"
            )
    return images


def stamp_of(index: int, fps: float | None) -> int:
    """A stamp for the frames of a folder that has none. Without `fps` they are stills."""
    return round((index + 1) * (1e9 / fps if fps else STILL_INTERVAL_NS))
