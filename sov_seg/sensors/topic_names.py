"""What the words in a topic's name say about its images."""

import re
from collections.abc import Collection
from os.path import commonpath
from typing import NamedTuple

_ROLE_WORDS = {
    "depth": r"depth",
    "left": r"left|cam0|infra(red)?_?1",
    "right": r"right|cam1|infra(red)?_?2",
}
# ZED's `stereo/color` is both eyes in one image.
_COLOUR_FOLDER = r"(?<=/)(?<!/stereo/)(colou?r|rgb)(?![a-z])(?=[^/]*/)"


class Place(NamedTuple):
    role: str  # left, right, depth, colour, or empty
    camera: str  # the namespace above the word that gives the role


def is_rectified(topic: str) -> bool:
    """`image_proc` sends `image_rect` beside the raw camera's CameraInfo."""
    return has_word(topic, "rect|rectified")


def is_aligned(topic: str) -> bool:
    """Whether a depth image is registered to the picture."""
    return has_word(topic, "aligned|registered|depth_to_rgb")


def has_word(topic: str, words: str) -> bool:
    return bool(re.search(rf"(?<![a-z])({words})(?![a-z])", topic.lower()))


def folder(topic: str) -> str:
    return topic.rpartition("/")[0]


def kinship(topic: str, other: str) -> int:
    """The length of the namespace that they share."""
    return len(commonpath([f"/{topic}", f"/{other}"]))


def shared_namespace(topics: Collection[str]) -> str:
    """Words in it say nothing about any one topic, unless no other word does."""
    shared = commonpath([folder(f"/{topic}") or "/" for topic in topics] or ["/"]).rstrip("/")
    return shared if any(place_of(topic, shared).role for topic in topics) else ""


def place_of(topic: str, shared: str) -> Place:
    """The last word decides, but that an eye may be in colour. `a_to_b` is an `a`."""
    own = re.sub(r"_to_[^/]*", "", f"/{topic.lstrip('/')}".removeprefix(shared).lower())
    own, transport, _ = own.partition("/compresseddepth")
    starts = {
        role: match.start()
        for role, words in _ROLE_WORDS.items()
        for match in re.finditer(words, own)
    }
    if starts.keys() <= {"depth"} and (colour := re.search(_COLOUR_FOLDER, own)):
        starts["colour"] = colour.start()
    role = max(starts, key=starts.__getitem__, default="depth" if transport else "")
    return Place(role, shared + folder(own[: starts.get(role, 0)]))
