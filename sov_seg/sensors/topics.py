"""Finds a rig's streams among a bag's topics, by type and by the words in their names."""

import re
from dataclasses import dataclass
from os.path import commonpath

from sov_seg.core.errors import InputError
from sov_seg.core.frames import BANDS

_IMAGES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
_OUR_OUTPUT = re.compile(r"(^|/)sov_seg/(?!.*image_raw)")
_WORDS = {"depth": "depth", "left": "left|cam0", "right": "right|cam1"}


@dataclass(frozen=True)
class BagTopics:
    images: dict[str, str]  # role → topic
    infos: dict[str, str]
    imu: str | None
    context: dict[str, str]  # band or `fix` → topic


def find_topics(types: dict[str, str], one_image: bool = False) -> BagTopics:
    """`types` maps each topic that holds messages to its type. `one_image` holds both eyes."""
    pictures = [topic for topic, kind in types.items() if kind in _IMAGES]
    context = {
        band: topic for band in BANDS for topic in pictures if band in re.split("[/_]", topic)
    }
    pictures = [
        topic
        for topic in pictures
        if topic not in context.values() and not _OUR_OUTPUT.search(topic)
    ]
    fixes = [topic for topic, kind in types.items() if kind == "sensor_msgs/msg/NavSatFix"]
    context |= {"fix": fixes[0]} if fixes else {}
    images = {}
    for role in _WORDS:
        if found := [topic for topic in pictures if _role(topic, pictures) == role]:
            images[role] = _only(role, _best_form(found))
    unnamed = [topic for topic in pictures if _role(topic, pictures) is None]
    if (one_image or "depth" in images) and "left" not in images and unnamed:
        images["left"] = _only("camera", _best_form(unnamed))
    if (
        "depth" not in images
        and not ({"left"} if one_image else {"left", "right"}) <= images.keys()
    ):
        held = ", ".join(f"{topic} ({kind.rpartition('/')[2]})" for topic, kind in types.items())
        raise InputError(
            f"it holds {held or 'no messages'}. Needed are two image topics with `left` and `right` "
            "(or `cam0` and `cam1`) in their names, or one with `depth`; "
            "for one image with both eyes, set stereo.layout"
        )
    infos = [topic for topic, kind in types.items() if kind == "sensor_msgs/msg/CameraInfo"]
    own_infos = {}
    for role, image in images.items():
        if found := [info for info in infos if _role(info, pictures) == _role(image, pictures)]:
            own_infos[role] = max(
                found, key=lambda info: len(commonpath([f"/{info}", f"/{image}"]))
            )
    if one_image:
        own_infos |= {eye: info for info in infos if (eye := _role(info, []))}
    imus = [topic for topic, kind in types.items() if kind == "sensor_msgs/msg/Imu"]
    # A filter republishes its driver's readings, so `data` and `data_raw` are the same IMU.
    filtered = [
        topic
        for topic in imus
        if topic.removesuffix("_raw") == topic or topic.removesuffix("_raw") not in imus
    ]
    return BagTopics(images, own_infos, _only("IMU", filtered) if imus else None, context)


def _role(topic: str, pictures: list[str]) -> str | None:
    """The last word decides, and words in a namespace that all images share do not count."""
    several = len(_best_form(pictures)) > 1
    shared = (
        commonpath([f"/{name}".rpartition("/")[0] or "/" for name in pictures]) if several else ""
    )
    own = f"/{topic.lstrip('/')}".removeprefix(shared).lower()
    places = {
        role: match.start() for role, words in _WORDS.items() for match in re.finditer(words, own)
    }
    return max(places, key=places.__getitem__, default=None)


def _best_form(topics: list[str]) -> list[str]:
    """Of one camera's several forms, the uncompressed before the compressed, the raw first."""
    topics = [topic for topic in topics if topic.rpartition("/")[0] not in topics]
    return [
        topic
        for topic in topics
        if topic.endswith("/image_raw")
        or f"{topic.rpartition('/')[0]}/image_raw" not in topics
        or "/image_" not in topic
    ]


def _only(role: str, topics: list[str]) -> str:
    if len(topics) > 1:
        raise InputError(
            f"several topics could be the {role} stream: {', '.join(topics)}; keep one of them"
        )
    return topics[0]
