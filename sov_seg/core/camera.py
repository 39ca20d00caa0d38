"""Cameras as they are calibrated (`Camera`, `Rig`) and as the stages see them (`Pinhole`)."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.errors import InputError

Numbers = tuple[float, ...]

IDENTITY: Numbers = (1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0)
_COEFFICIENTS = {
    "plumb_bob": (4, 5, 8, 12, 14),
    "rational_polynomial": (8, 12, 14),
    "equidistant": (4,),
}
BASELINES_M = (0.01, 1.0)
_WIDEST_CM = 30  # of a rig that can be worn
# Gives a camera without a second eye a scale in which to express depth as disparity.
_NOMINAL_BASELINE_M = 0.12
_GUESSED_FIELD_OF_VIEW_DEG = 70


def numbers(values: object) -> Numbers:
    return tuple(np.asarray(values, np.float64).ravel().tolist())


@dataclass(frozen=True)
class Pinhole:
    """A rectified camera. Disparity is `fx * baseline_m / depth`."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    baseline_m: float = _NOMINAL_BASELINE_M
    half_turned: bool = False  # the real camera is upside down, and its picture is turned upright

    @property
    def focal_baseline(self) -> float:
        return self.fx * self.baseline_m

    @property
    def intrinsics(self) -> tuple[float, float, float, float]:
        return self.fx, self.fy, self.cx, self.cy

    @property
    def matrix(self) -> Array:
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]])

    def shrunk(self, step: int) -> "Pinhole":
        """With a pixel for each whole step × step block."""
        centre = (self.cx + 0.5) / step - 0.5, (self.cy + 0.5) / step - 0.5
        size, focal = (self.width // step, self.height // step), (self.fx / step, self.fy / step)
        return Pinhole(*size, *focal, *centre, self.baseline_m, self.half_turned)

    def step_for(self, pixels: int) -> int:
        """The smallest step that shrinks the image to about `pixels` or fewer."""
        return min(
            math.ceil(math.sqrt(self.width * self.height / pixels)),
            self.width // 8,
            self.height // 8,
        )

    def rays(self) -> Array:
        """(H, W, 3) float32, read-only: where each pixel is at a depth of 1 m."""
        return _rays(self)

    def unproject(self, pixels: Array, depth_m: Array) -> Array:
        x, y = (pixels[:, 0] - self.cx) / self.fx, (pixels[:, 1] - self.cy) / self.fy
        return np.column_stack([x * depth_m, y * depth_m, depth_m])

    def project(self, points: Array) -> Array:
        return points[:, :2] / points[:, 2:] * (self.fx, self.fy) + (self.cx, self.cy)


@lru_cache(maxsize=4)
def _rays(camera: Pinhole) -> Array:
    rays = np.ones((camera.height, camera.width, 3), np.float32)
    rays[..., 0] = (np.arange(camera.width) - camera.cx) / camera.fx
    rays[..., 1] = ((np.arange(camera.height) - camera.cy) / camera.fy)[:, None]
    rays.flags.writeable = False
    return rays


@dataclass(frozen=True)
class Camera:
    """One eye, with the row-major matrices of `sensor_msgs/CameraInfo`. Make it with `checked`."""

    width: int
    height: int
    k: Numbers
    d: Numbers
    model: str
    r: Numbers
    p: Numbers

    @staticmethod
    def checked(
        width: int,
        height: int,
        k: object = (),
        d: object = (),
        model: str = "",
        r: object = (),
        p: object = (),
    ) -> "Camera":
        """Fill in what a rectified or a single camera may leave at zero, and refuse the rest."""
        given = {"K": numbers(k), "D": numbers(d), "R": numbers(r), "P": numbers(p)}
        for name, values in given.items():
            size = {"K": 9, "R": 9, "P": 12}.get(name, len(values))
            if len(values) not in (0, size) or not np.isfinite(values).all():
                raise InputError(
                    f"calibration field {name} must hold {size} finite numbers: {values}"
                )
        k, d, r, p = (values if any(values) else () for values in given.values())
        if model == "equidistant" and k:
            d = given["D"]  # a fisheye lens bends the image even when these are all zero
        if not k and (d or not p):
            raise InputError("calibration field K is all zeros: this camera is not calibrated")
        k = k or numbers(np.reshape(p, (3, 4))[:, :3])
        p = p or numbers(np.column_stack([np.reshape(k, (3, 3)), np.zeros(3)]))
        if min(k[0], k[4], p[0], p[5]) <= 0:
            raise InputError(f"the focal lengths in K and P must be positive: K is {k}, P is {p}")
        model = (model or "plumb_bob") if d else "plumb_bob"
        if model not in _COEFFICIENTS:
            raise InputError(f"distortion model {model!r} is not one of {', '.join(_COEFFICIENTS)}")
        if d and len(d) not in _COEFFICIENTS[model]:
            raise InputError(
                f"calibration field D holds {len(d)} numbers, which does not fit {model}"
            )
        return Camera(int(width), int(height), k, d or (0.0,) * 5, model, r or IDENTITY, p)

    @staticmethod
    def guessed(width: int, height: int) -> "Camera":
        """For a photo that comes without calibration."""
        focal = max(width, height) / 2 / np.tan(np.radians(_GUESSED_FIELD_OF_VIEW_DEG / 2))
        return Camera.checked(
            width, height, [focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1]
        )

    def rectified(self) -> "Camera":
        """The camera that would have taken the rectified image."""
        return Camera.checked(self.width, self.height, p=self.p)

    def resized(self, width: int, height: int) -> "Camera":
        """The same view in an image of another size."""
        x, y = width / self.width, height / self.height
        scale = np.array([[x, 0, (x - 1) / 2], [0, y, (y - 1) / 2], [0, 0, 1]])
        k, p = scale @ np.reshape(self.k, (3, 3)), scale @ np.reshape(self.p, (3, 4))
        return replace(self, width=width, height=height, k=numbers(k), p=numbers(p))

    @property
    def offset_m(self) -> Array:
        """Where the camera sits in the rectified frame that P projects from."""
        fx, _, cx, tx, _, fy, cy, ty, *_, tz = self.p
        return -np.array([(tx - cx * tz) / fx, (ty - cy * tz) / fy, tz])

    def placed(self, rectified_from_camera: Array) -> "Camera":
        """With this pose as its R, and as the last column of its P."""
        k = np.reshape(self.p, (3, 4))[:, :3]
        p = np.column_stack([k, -k @ rectified_from_camera[:3, 3]])
        return replace(self, r=numbers(rectified_from_camera[:3, :3]), p=numbers(p))


@dataclass(frozen=True)
class Rig:
    left: Camera
    right: Camera | None = None
    left_from_imu: Numbers | None = None  # 3×3, into the raw left camera's optical axes

    def __post_init__(self) -> None:
        if not BASELINES_M[0] <= self.baseline_m <= BASELINES_M[1]:
            remedy = "Tx must be −fx × the baseline in metres"
            if self.baseline_m < 0:
                remedy = "are the eyes swapped?"
            elif self.baseline_m > BASELINES_M[1]:
                unit = "millimetres" if self.baseline_m > _WIDEST_CM else "centimetres or squares"
                remedy = f"the likely cause is a T or a board measured in {unit}, not in metres"
            raise InputError(
                f"the calibration gives a baseline of {self.baseline_m:.3g} m (from Tx in P), "
                f"outside {BASELINES_M[0]} to {BASELINES_M[1]} m; {remedy}"
            )

    @property
    def baseline_m(self) -> float:
        if self.right is None:
            return _NOMINAL_BASELINE_M
        return float(self.right.offset_m[0] - self.left.offset_m[0])

    @property
    def pinhole(self) -> Pinhole:
        p = self.left.p
        return Pinhole(self.left.width, self.left.height, p[0], p[5], p[2], p[6], self.baseline_m)

    @staticmethod
    def from_raw(
        left: Camera, right: Camera, right_from_left: Array, left_from_imu: Numbers | None = None
    ) -> "Rig":
        """Find the rectification of two calibrated cameras."""
        lenses = [
            array
            for eye in (left, right)
            for array in (
                np.reshape(eye.k, (3, 3)),
                np.zeros(5) if eye.model == "equidistant" else np.array(eye.d),
            )
        ]
        r1, r2, p1, p2, *_ = cv2.stereoRectify(
            *lenses,
            (left.width, left.height),
            right_from_left[:3, :3].copy(),
            right_from_left[:3, 3:].copy(),
            flags=cv2.CALIB_ZERO_DISPARITY,
            alpha=0,
        )
        return Rig(
            replace(left, r=numbers(r1), p=numbers(p1)),
            replace(right, r=numbers(r2), p=numbers(p2)),
            left_from_imu,
        )
