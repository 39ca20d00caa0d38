"""What every reader returns."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import IGNORED, ClassSet, Standard
from sov_seg.core.errors import InputError
from sov_seg.core.frames import Frame
from sov_seg.core.timeline import STILL_INTERVAL_NS

_IMAGE_SUFFIXES = {".png", ".jpg", ".jpeg", ".bmp", ".pgm", ".ppm", ".tif", ".tiff", ".webp"}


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
        if not delivered:
            raise InputError("; ".join([f"{self.name} holds no usable frame", *self.problems[:1]]))


def of_entries(path: Path, entries: list[Entry]) -> Recording:
    return Recording(str(path), len(entries), lambda: iter(entries))


def in_natural_order(paths: Iterable[Path]) -> list[Path]:
    """With 9 before 10."""
    return sorted(
        paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)
    )


def images_in(folder: Path) -> dict[str, Path]:
    """Image files by stem, in natural order."""
    paths = [
        path
        for path in (folder.iterdir() if folder.is_dir() else ())
        if path.suffix.lower() in _IMAGE_SUFFIXES and not path.name.startswith(".")
    ]
    images: dict[str, Path] = {}
    for path in in_natural_order(paths):
        if images.setdefault(path.stem, path) != path:
            raise InputError(
                f"{images[path.stem]} and {path.name} would share the name {path.stem!r}; rename one"
            )
    return images


def stamp_of(index: int, fps: float | None) -> int:
    """A stamp for the frames of a folder that has none. Without `fps` they are stills."""
    return round((index + 1) * (1e9 / fps if fps else STILL_INTERVAL_NS))
