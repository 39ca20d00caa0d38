"""Finds a rig's streams among the topics of a bag or of the live graph, by type and by name."""

import re
from collections.abc import Callable, Mapping

from sov_seg.core.errors import InputError
from sov_seg.core.frames import BANDS
from sov_seg.sensors.streams import (
    COMPRESSED,
    FIX,
    IMAGE,
    IMU,
    INFO,
    NONE,
    ROLES,
    STREAMS,
    TRANSFORMS,
    TopicChoice,
)
from sov_seg.sensors.topic_names import (
    folder,
    has_word,
    is_aligned,
    is_rectified,
    kinship,
    place_of,
    shared_namespace,
)

_OUR_OUTPUT = re.compile(r"(^|/)sov_seg/(?!.*image_raw)")
_NOT_FROM_A_LENS = "confidence|disparity|colou?ri[sz]ed|colormap|mask|preview|unaligned|passthrough"
_TRANSPORTS = "compressed|compresseddepth"
_GYRO, _ACCEL = "gyro|gyroscope", "acc|accel|accelerometer"


def find_topics(
    types: Mapping[str, str],
    choice: TopicChoice,
    one_image: bool = False,
    may_be_depth: Callable[[str], bool] = lambda _: True,
    one_eye: bool = False,
) -> dict[str, str]:
    """The topic of each stream that is there. `types` has each topic's type.

    `one_image` holds both eyes. `may_be_depth` is asked of a topic whose name leaves that open.
    With `one_eye`, a left picture alone will do.
    """
    named = {stream: _held(stream, topic, types) for stream, topic in choice.named.items()}
    own = {topic: kind for topic, kind in types.items() if choice.includes(topic)}
    pictures = [topic for topic, kind in types.items() if kind in (IMAGE, COMPRESSED)]
    found = {
        f"{band}_image": topic for band in BANDS for topic in pictures if has_word(topic, band)
    }
    infos = _of_kind(INFO, types)
    lenses = _Lenses(
        [topic for topic in pictures if topic in own and topic not in found.values()],
        infos,
        named,
        one_image,
        may_be_depth,
    )
    images = lenses.rig()
    if (
        "depth" not in images
        and not {"left", "left" if one_image or one_eye else "right"} <= images.keys()
    ):
        held = ", ".join(f"{topic} ({kind.rpartition('/')[2]})" for topic, kind in types.items())
        where = f", all of camera {choice.camera}" if choice.camera else ""
        raise InputError(
            f"it holds {held or 'no messages'}. Needed are two image topics with `left` and `right` "
            f"(or `cam0` and `cam1`) in their names, or one with `depth`{where}. Name others with "
            "left_image:=, right_image:= or depth_image:=; for one image with both eyes, "
            "set stereo.layout"
        )
    found |= {f"{role}_image": topic for role, topic in images.items()}
    found |= {
        f"{role}_info": info
        for role, image in images.items()
        if (info := _info(image, infos, lenses.shared))
    }
    if one_image:
        found |= {
            f"{eye}_info": info for info in infos if (eye := place_of(info, "").role) in ROLES[:2]
        }
    if not named.keys() & {"imu", "gyro", "accel"}:
        found |= _imu(_of_kind(IMU, types), images.get("left") or images["depth"])
    elif named.keys() & {"imu", "gyro", "accel"} not in ({"imu"}, {"gyro", "accel"}):
        raise InputError("name either imu:=, or both gyro:= and accel:=")
    if fixes := _of_kind(FIX, types):
        found["gps"] = fixes[0]
    if static := [topic for topic in _of_kind(TRANSFORMS, types) if "static" in topic]:
        found["tf_static"] = static[0]
    return {stream: topic for stream, topic in (found | named).items() if topic != NONE}


class _Lenses:
    """The image topics by role."""

    def __init__(
        self,
        topics: list[str],
        infos: list[str],
        named: dict[str, str],
        one_image: bool,
        may_be_depth: Callable[[str], bool],
    ) -> None:
        self._one_image = one_image
        self._calibrated = {folder(info) for info in infos}
        self._named = {role: named[key] for role in ROLES if (key := f"{role}_image") in named}
        topics = [
            topic
            for topic in topics
            if not (_OUR_OUTPUT.search(topic) or has_word(topic, _NOT_FROM_A_LENS))
            and not _is_derived(topic, topics)
        ]
        self.shared = shared_namespace(topics)
        self._by_role: dict[str, list[str]] = {}
        for topic in topics:
            role = place_of(topic, self.shared).role
            # depthai-ros calls its depth `stereo`.
            if not role and re.search(r"(^|/)stereo/image(_rect)?_raw", topic):
                role = "depth" if not one_image and may_be_depth(topic) else ""
            if topic not in named.values():
                self._by_role.setdefault(role, []).append(topic)

    def rig(self) -> dict[str, str]:
        """Colour with depth before a pair of eyes, which on such cameras are grey or infrared."""
        depth = self._named.get("depth") or self._best("depth", "depth_image")
        left, right = self._named.get("left"), self._named.get("right")
        has_depth = depth not in (None, NONE)
        rgbd = has_depth and "colour" in self._by_role
        if rgbd and not left and right in (None, NONE):
            left = self._best("colour", "left_image", near=depth)
        elif rgbd and "depth" not in self._named and (right or self._is_eye(left)):
            depth = self._best("depth", "depth_image", aligned=False)
            depth = None if (right or self._by_role.get("right")) else depth
        left = left or self._best("left", "left_image")
        if not right and self._is_eye(left):
            right = self._best("right", "right_image", near=re.sub("left", "right", left or ""))
        if not left and (has_depth or self._one_image):
            left = self._best("", "left_image", near=depth) or self._best("colour", "left_image")
        images = {"left": left, "right": right, "depth": depth}
        return {role: topic for role, topic in images.items() if topic and topic != NONE}

    def _is_eye(self, topic: str | None) -> bool:
        return place_of(topic or "", self.shared).role == "left"

    def _best(
        self, role: str, stream: str, near: str | None = None, aligned: bool = True
    ) -> str | None:
        """The best form of one camera's stream. Several cameras are for the user to choose from."""
        topics = self._by_role.get(role, [])
        if near and topics:
            closest = max(kinship(topic, near) for topic in topics)
            topics = [topic for topic in topics if kinship(topic, near) == closest]
        cameras = {
            place_of(topic, self.shared).camera if role else folder(topic) for topic in topics
        }
        if len(cameras) > 1:
            raise InputError(
                f"several topics could be the {role or 'camera'} stream: {', '.join(topics)}; "
                f"name one with {stream}:=TOPIC, or their camera with camera:=/NAMESPACE"
            )

        def demerits(topic: str) -> tuple[object, ...]:
            return (
                is_aligned(topic) != (aligned and "colour" in self._by_role),
                has_word(topic, "to_infra[12]|to_depth"),
                not is_rectified(topic),
                folder(topic) not in self._calibrated,
                has_word(topic, "gr[ae]y|mono"),
                has_word(topic, _TRANSPORTS),
                role == "depth" and not topic.endswith("/compressedDepth"),
                topic,
            )

        return min(topics, key=demerits, default=None)


def _is_derived(topic: str, topics: list[str]) -> bool:
    """A compressed copy of another topic, or what `image_proc` makes of a raw one beside it."""
    above, _, name = topic.rpartition("/")
    if has_word(name, _TRANSPORTS):
        return above in topics
    return f"{above}/image_raw" in topics and bool(re.match("image_(rect|color|mono)", name))


def _held(stream: str, topic: str, types: Mapping[str, str]) -> str:
    """The topic as `types` spells it."""
    if topic == NONE:
        return NONE
    kind = STREAMS[stream].kind
    fitting = _of_kind(kind, types) + (_of_kind(COMPRESSED, types) if kind == IMAGE else [])
    for ending in ("", "/compressedDepth" if stream == "depth_image" else "", "/compressed"):
        for held in fitting:
            if held.lstrip("/") == topic.lstrip("/") + ending:
                return held
    raise InputError(
        f"{stream}:={topic} is not among its topics of type {kind.rpartition('/')[2]}: "
        f"{', '.join(fitting) or 'it has none'}"
    )


def _of_kind(kind: str, types: Mapping[str, str]) -> list[str]:
    return sorted(topic for topic in types if types[topic] == kind)


def _info(image: str, infos: list[str], shared: str) -> str | None:
    """The one beside the image, or else the nearest that is of the same role and alignment."""
    base = re.sub(r"/(compressed|compressedDepth)$", "", image)
    if (beside := f"{folder(base)}/camera_info") in infos:
        return beside
    alike = [
        info
        for info in infos
        if place_of(info, shared).role == place_of(image, shared).role
        and is_aligned(info) == is_aligned(image)
    ]
    return max(alike, key=lambda info: kinship(info, image), default=None)


def _imu(topics: list[str], camera: str) -> dict[str, str]:
    """The camera's own before any other, whole before halves, and filtered before raw."""
    gyros = [topic for topic in topics if has_word(topic, _GYRO) and not has_word(topic, _ACCEL)]
    accels = [topic for topic in topics if has_word(topic, _ACCEL) and not has_word(topic, _GYRO)]
    options = [{"imu": topic} for topic in topics if topic not in gyros + accels]
    for gyro in gyros if accels else ():
        options.append({"gyro": gyro, "accel": max(accels, key=lambda a: kinship(a, gyro))})

    def demerits(option: dict[str, str]) -> tuple[object, ...]:
        topic = option.get("imu") or option["gyro"]
        return -kinship(topic, camera), len(option), has_word(topic, "raw"), len(topic)

    return min(options, key=demerits, default={})
