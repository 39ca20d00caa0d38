"""What the sensors deliver for one instant."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from sov_seg.core import given_arrays as given
from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.conditions import Findings

# Near infrared, and the intensities behind polarisers at 0° and 90°.
BANDS = ("nir", "i0", "i90")

ImuReading = tuple[int, Array, Array]
"""Stamp in ns, angular velocity and acceleration."""


@dataclass(frozen=True)
class ImuSamples:
    """Readings in the optical axes of the rectified left camera, oldest first."""

    stamps_ns: Array  # (N,) int64
    gyro_rad_s: Array  # (N, 3)
    acceleration_m_s2: Array  # (N, 3); points up at rest, as REP 145 has it

    @staticmethod
    def of(readings: Sequence[ImuReading] = ()) -> "ImuSamples":
        stamps, gyro, acceleration = zip(*readings, strict=True) if readings else ((), (), ())
        return ImuSamples(
            np.array(stamps, np.int64), np.reshape(gyro, (-1, 3)), np.reshape(acceleration, (-1, 3))
        )

    def between(self, after_ns: int, until_ns: int) -> "ImuSamples":
        span = slice(*np.searchsorted(self.stamps_ns, (after_ns, until_ns), "right"))
        return ImuSamples(self.stamps_ns[span], self.gyro_rad_s[span], self.acceleration_m_s2[span])

    def turned(self, rotation: Array) -> "ImuSamples":
        gyro, acceleration = self.gyro_rad_s @ rotation.T, self.acceleration_m_s2 @ rotation.T
        return ImuSamples(self.stamps_ns, gyro, acceleration)

    def __len__(self) -> int:
        return len(self.stamps_ns)


@dataclass(frozen=True)
class DepthImage:
    """From a depth camera that is turned against the left one by its R, and offset as its P says."""

    depth_m: Array  # (H, W) float32; by REP 117 NaN is unknown, −inf too near and +inf too far
    camera: Camera


@dataclass(frozen=True)
class BandImage:
    stamp_ns: int
    pixels: Array  # (H, W) uint8, from a camera of its own


@dataclass(frozen=True)
class Context:
    """The optional inputs of contextual smoothing."""

    bands: dict[str, BandImage] = field(default_factory=dict)  # by the names in BANDS
    position_deg: tuple[float, float] | None = None  # latitude, longitude


@dataclass(frozen=True)
class Frame:
    """Images are raw: uint8, (H, W) grey or (H, W, 3) BGR."""

    stamp_ns: int
    rig: Rig
    left: Array
    right: Array | None = None
    imu: ImuSamples = field(default_factory=ImuSamples.of)  # since the previous frame
    depth: DepthImage | None = None
    context: Context = field(default_factory=Context)
    upside_down: bool = False  # as TF says; the images are not turned
    findings: Findings = field(default_factory=dict)  # of putting it together

    @staticmethod
    def from_stereo(
        stamp_ns: int,
        left: Array,
        right: Array,
        k: Array,
        baseline_m: float,
        imu: Iterable[ImuReading] | None = None,
    ) -> "Frame":
        """From a rectified pair with the 3×3 matrix `k`, and the IMU's readings since the last frame.

        Those are in rad/s and m/s², in the left eye's optical axes.
        """
        left, right = given.checked_image(left, "left"), given.checked_image(right, "right")
        given.require_same_size(left, right, ("left", "right"))
        baseline_m = given.checked_baseline(baseline_m)
        rig = Rig(given.checked_camera(k, left), given.checked_camera(k, right, baseline_m))
        samples = ImuSamples.of(given.checked_imu(imu))
        return Frame(given.checked_stamp(stamp_ns), rig, left, right, samples)

    @staticmethod
    def from_depth(
        stamp_ns: int,
        image: Array,
        depth_m: Array,
        k: Array,
        imu: Iterable[ImuReading] | None = None,
    ) -> "Frame":
        """From an undistorted image and the depth of each of its pixels: NaN or 0 for none."""
        image, depth_m = given.checked_image(image, "image"), given.checked_depth(depth_m)
        given.require_same_size(image, depth_m, ("image", "depth_m"))
        camera, samples = given.checked_camera(k, image), ImuSamples.of(given.checked_imu(imu))
        depth = DepthImage(depth_m, camera)
        return Frame(given.checked_stamp(stamp_ns), Rig(camera), image, None, samples, depth)


def to_grey(image: Array) -> Array:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
