"""How each stage's output travels: its topics under `sov_seg/`, and a lossless way there and back."""

from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, fields
from typing import Any, Generic, TypeVar

import numpy as np
from sensor_msgs.msg import CameraInfo, Image, LaserScan, PointCloud2
from stereo_msgs.msg import DisparityImage

from sov_seg.camera import IDENTITY, Pinhole, numbers
from sov_seg.classes import Standard
from sov_seg.classifier.votes import Votes
from sov_seg.correction.corrected import Corrected
from sov_seg.features.superpixels import Superpixels
from sov_seg.fusion.fused import Fused
from sov_seg.fusion.policy import Policy
from sov_seg.ground.motion import Motion, Support
from sov_seg.hazards.results import SCAN_BEARINGS_RAD, SCAN_STEP_RAD, FreeSpace, Surroundings
from sov_seg.recordings.sensor_messages import CAMERA_FRAME, stamp_ns
from sov_seg.ros.messages import (
    WEARER_FRAME,
    header,
    image_array,
    image_message,
    record_message,
    record_of,
    table_message,
    table_of,
)
from sov_seg.smoothing.labelling import Labelling
from sov_seg.stereo.view import View

T = TypeVar("T")

# As in stereo_image_proc, a disparity below the minimum is invalid.
_NO_DISPARITY = np.float32(-1)


@dataclass(frozen=True, eq=False)
class Channel(Generic[T]):
    """`encode` takes the value and headers in the camera's and the wearer's frame."""

    topics: dict[str, type]
    encode: Callable[[T, Any, Any], Sequence[Any]]
    decode: Callable[..., T]

    def messages(self, value: T, stamp: int) -> Sequence[Any]:
        return self.encode(value, header(stamp, CAMERA_FRAME), header(stamp, WEARER_FRAME))


def _encode_view(view: View, optical: Any, _: Any) -> Sequence[Any]:
    camera = view.camera
    projection = numbers(np.column_stack([camera.matrix, np.zeros(3)]))
    info = CameraInfo(
        header=optical,
        width=camera.width,
        height=camera.height,
        distortion_model="plumb_bob",
        k=numbers(camera.matrix),
        r=IDENTITY,
        p=projection,
    )
    known = np.fmax(view.disparity, _NO_DISPARITY)
    disparity = DisparityImage(
        header=optical,
        image=image_message(known, optical),
        f=camera.fx,
        t=camera.baseline_m,
        max_disparity=max(float(known.max()), 1.0),
        delta_d=1 / 32,
    )
    disparity.valid_window.width, disparity.valid_window.height = camera.width, camera.height
    return (
        info,
        image_message(view.image, optical),
        disparity,
        image_message(view.error_px, optical),
    )


def _decode_view(info: Any, image: Any, disparity: Any, error: Any) -> View:
    fx, _, cx, _, fy, cy = info.k[:6].tolist()
    values = image_array(disparity.image)
    np.putmask(values, values < 0, np.nan)
    return View(
        stamp_ns(info),
        Pinhole(info.width, info.height, fx, fy, cx, cy, disparity.t),
        image_array(image),
        values,
        image_array(error),
    )


def _motion_record(motion: Motion) -> dict[str, Any]:
    return {field.name: getattr(motion, field.name) for field in fields(motion)}


def _motion_of(values: dict[str, Any]) -> Motion:
    pose, support = values["odom_from_camera"].reshape(4, 4), Support(int(values["support"]))
    return Motion(
        pose, values["track"], values["velocity_m_s"], values["up"], values["height_m"], support
    )


def _encode_fused(fused: Fused, optical: Any, _: Any) -> Sequence[Any]:
    facts = {name: getattr(fused, name) for name in ("step", "policy", "skipped", "dark")}
    record = _motion_record(fused.motion) | facts | {"camera": astuple(fused.full_camera)}
    return (
        record_message(record, optical),
        image_message(fused.image, optical),
        image_message(fused.depth_m, optical),
    )


def _decode_fused(record: Any, image: Any, depth: Any) -> Fused:
    values = record_of(record)
    width, height, *lens = values["camera"].tolist()
    return Fused(
        stamp_ns(record),
        Pinhole(int(width), int(height), *lens),
        int(values["step"]),
        _motion_of(values),
        Policy(int(values["policy"])),
        bool(values["skipped"]),
        bool(values["dark"]),
        image_array(image),
        image_array(depth),
    )


def _interleaved(planes: Any, optical: Any) -> Any:
    """(h, w, classes) as a mono8 image that is `classes` times as wide."""
    return image_message(planes.reshape(len(planes), -1), optical)


def _encode_superpixels(value: Superpixels, optical: Any, wearer: Any) -> Sequence[Any]:
    record = record_message({"policy": value.policy, "step": value.step}, optical)
    return (
        record,
        image_message(value.segments, optical),
        table_message(value.table, wearer),
        _interleaved(value.scores, optical),
    )


def _decode_superpixels(record: Any, segments: Any, table: Any, scores: Any) -> Superpixels:
    values, planes = (
        record_of(record),
        image_array(scores).reshape(scores.height, -1, len(Standard)),
    )
    return Superpixels(
        Policy(int(values["policy"])),
        int(values["step"]),
        image_array(segments),
        table_of(table),
        planes,
    )


def _decode_corrected(labels: Any, evidence: Any) -> Corrected:
    return Corrected(
        image_array(labels), image_array(evidence).reshape(labels.height, labels.width, -1)
    )


def _encode_surroundings(value: Surroundings, _: Any, wearer: Any) -> Sequence[Any]:
    free = value.free_space
    scan = LaserScan(
        header=wearer,
        angle_min=float(SCAN_BEARINGS_RAD[0]),
        angle_max=float(SCAN_BEARINGS_RAD[-1]),
        angle_increment=SCAN_STEP_RAD,
        range_min=free.range_min_m,
        range_max=free.range_max_m,
    )
    scan.ranges.frombytes(free.ranges_m.tobytes())
    scan.intensities.frombytes(free.blocked.astype(np.float32).tobytes())
    return (
        table_message(value.hazards, wearer),
        scan,
        table_message(value.objects, wearer),
        record_message({"course_rad": value.course_rad}, wearer),
    )


def _decode_surroundings(hazards: Any, scan: Any, objects: Any, course: Any) -> Surroundings:
    free = FreeSpace(
        scan.range_min,
        scan.range_max,
        np.array(scan.ranges, np.float32),
        np.array(scan.intensities) > 0,
    )
    return Surroundings(table_of(objects), table_of(hazards), free, record_of(course)["course_rad"])


VIEW = Channel(
    {
        "left/camera_info": CameraInfo,
        "left/image_rect": Image,
        "disparity": DisparityImage,
        "disparity_error": Image,
    },
    _encode_view,
    _decode_view,
)
MOTION: Channel[Motion] = Channel(
    {"motion": PointCloud2},
    lambda motion, optical, _: [record_message(_motion_record(motion), optical)],
    lambda record: _motion_of(record_of(record)),
)
SURROUNDINGS = Channel(
    {
        "hazards": PointCloud2,
        "free_space": LaserScan,
        "objects": PointCloud2,
        "course": PointCloud2,
    },
    _encode_surroundings,
    _decode_surroundings,
)
FUSED = Channel(
    {"fused/frame": PointCloud2, "fused/image": Image, "fused/depth": Image},
    _encode_fused,
    _decode_fused,
)
SUPERPIXELS = Channel(
    {
        "superpixels/frame": PointCloud2,
        "superpixels/segments": Image,
        "superpixels/features": PointCloud2,
        "superpixels/scores": Image,
    },
    _encode_superpixels,
    _decode_superpixels,
)
VOTES: Channel[Votes] = Channel(
    {"superpixels/votes": PointCloud2},
    lambda votes, _, wearer: [table_message(votes.table, wearer)],
    lambda table: Votes(table_of(table)),
)
CORRECTED: Channel[Corrected] = Channel(
    {"corrected/labels": Image, "corrected/evidence": Image},
    lambda value, optical, _: [
        image_message(value.labels, optical),
        _interleaved(value.evidence, optical),
    ],
    _decode_corrected,
)
LABELLING: Channel[Labelling] = Channel(
    {"labels": Image, "confidence": Image},
    lambda value, optical, _: [
        image_message(value.labels, optical),
        image_message(value.confidence, optical),
    ],
    lambda labels, confidence: Labelling(image_array(labels), image_array(confidence)),
)
