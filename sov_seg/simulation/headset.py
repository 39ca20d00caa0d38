"""The simulated sensors: a raw stereo camera, an IMU and a short-range depth camera."""

from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig, numbers
from sov_seg.core.classes import Standard
from sov_seg.core.frames import to_grey
from sov_seg.core.geometry import rigid, rotation_matrix

DEPTH_RANGE_M = (0.4, 3.5)


@dataclass(frozen=True)
class Headset:
    """The defaults are the reference headset."""

    width: int = 796
    height: int = 388
    focal_px: float = 400.0
    baseline_m: float = 0.12
    exposure_s: float = 0.008
    noise_levels: float = 2.0
    gain: float = 1.0  # below 1 where the light is too low for the exposure
    rgbd: bool = False  # one colour camera with aligned depth, in place of two eyes

    @cached_property
    def rig(self) -> Rig:
        """Barrel lenses that differ a little, on a frame that is not quite straight."""
        cx, cy, focal = (self.width - 1) / 2, (self.height - 1) / 2, self.focal_px
        if self.rgbd:
            k = [focal, 0, cx, 0, focal, cy, 0, 0, 1]
            return Rig(Camera.checked(self.width, self.height, k))
        eyes = []
        for side, offset_m in ((-1, 0.0), (1, self.baseline_m)):
            raw = focal * (1.02 + 0.002 * side)
            k = [raw, 0, cx + 0.003 * side * focal, 0, raw, cy - 0.002 * side * focal, 0, 0, 1]
            d = [-0.11 + 0.005 * side, 0.018, 3e-4 * side, -2e-4, 0]
            r = rotation_matrix(np.radians([0.15, -0.2, 0.2]) * side)
            p = [focal, 0, cx, -focal * offset_m, 0, focal, cy, 0, 0, 0, 1, 0]
            eyes.append(Camera.checked(self.width, self.height, k, d, "plumb_bob", r, p))
        return Rig(eyes[0], eyes[1])

    @cached_property
    def depth_camera(self) -> Camera:
        """Like a Structure Sensor: 58° wide, 3 cm above the middle of the eyes."""
        focal = 288.0
        p = [
            focal,
            0,
            159.5,
            -focal * self.baseline_m / 2,
            0,
            focal,
            119.5,
            focal * 0.03,
            0,
            0,
            1,
            0,
        ]
        return Camera.checked(320, 240, p=numbers(p))

    def band_camera(self, band: str) -> Camera:
        """The near-infrared or the polarisation camera: smaller, a little askew and beside the left eye."""
        width, height, side = (480, 256, 1) if band == "nir" else (400, 208, -1)
        focal = self.focal_px * width / self.width
        k = [focal, 0, (width - 1) / 2, 0, focal, (height - 1) / 2, 0, 0, 1]
        p = np.column_stack([np.reshape(k, (3, 3)), (-focal * 0.02 * side, 0, 0)])
        return Camera.checked(
            width, height, k, r=rotation_matrix(np.radians([0.5, 1.0, 0.8]) * side), p=p
        )

    def expose(self, image: Array, gyro_rad_s: Array, rng: np.random.Generator) -> Array:
        """Adds lens blur, the smear of the head's turn during the exposure, and sensor noise."""
        smear_px = np.array([gyro_rad_s[1], -gyro_rad_s[0]]) * self.exposure_s * self.focal_px
        reach = int(np.abs(smear_px).max() / 2 + 1.5)
        y, x = np.mgrid[-reach : reach + 1, -reach : reach + 1]
        path = np.linspace(-0.5, 0.5, 9)[:, None, None, None] * smear_px[:, None, None]
        spread = np.exp(-((x - path[:, 0]) ** 2 + (y - path[:, 1]) ** 2) / (2 * 0.5**2)).sum(axis=0)
        blurred = cv2.filter2D(image, -1, self.gain * spread / spread.sum())
        # Drawing a million normal numbers for each image would take longer than rendering it.
        start = rng.integers(image.size)
        lighter, darker = (
            part[start : start + image.size].reshape(image.shape)
            for part in _grain(2 * image.size, self.noise_levels)
        )
        return cv2.subtract(cv2.add(blurred, lighter), darker)


@lru_cache(maxsize=8)
def _grain(count: int, levels: float) -> tuple[Array, Array]:
    """Its positive and its negative part, as bytes, which are added faster than signed numbers."""
    grain = np.rint(levels * _normal(count))
    return grain.clip(0, 255).astype(np.uint8), (-grain).clip(0, 255).astype(np.uint8)


@cache
def _normal(count: int) -> Array:
    return np.random.default_rng(0).standard_normal(count)


@cache
def rays_of(camera: Camera) -> Array:
    """(H, W, 2): where each raw pixel looks, at a depth of 1 m."""
    pixels = np.mgrid[: camera.height, : camera.width][::-1].transpose(1, 2, 0).astype(np.float64)
    k = np.reshape(camera.k, (3, 3))
    seen = rays = (pixels - k[:2, 2]) / np.diag(k)[:2]
    k1, k2, p1, p2, _ = camera.d
    for _ in range(20 if any(camera.d) else 0):
        x, y = rays[..., 0], rays[..., 1]
        r2 = x * x + y * y
        tangential = np.dstack(
            [2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y]
        )
        rays = (seen - tangential) / (1 + k1 * r2 + k2 * r2 * r2)[..., None]
    return np.ascontiguousarray(rays)


def rectified_from(camera: Camera) -> Array:
    """The pose of a raw camera in the rectified left camera's frame."""
    return rigid(np.reshape(camera.r, (3, 3)), camera.offset_m)


def measure_depth(depth_m: Array, rng: np.random.Generator) -> Array:
    """Structured light: whole millimetres, noise that grows with the square of range, short reach."""
    near, far = DEPTH_RANGE_M
    seen = np.minimum(depth_m, 2 * far)
    depth_mm = np.rint(1000 * seen + 1.5 * seen**2 * rng.standard_normal(seen.shape, np.float32))
    metres = depth_mm.astype(np.float32) / np.float32(1000)
    return np.where((seen >= near) & (seen <= far), metres, np.float32(np.nan))


def in_band(band: str, image: Array, labels: Array) -> Array:
    """A grey image of a band. Leaves are bright in near infrared, and smooth surfaces polarise."""
    gains = np.ones(256, np.float32)
    if band == "nir":
        gains[[Standard.vegetation, Standard.terrain, Standard.sky]] = 3.0, 2.4, 0.6
        return cv2.multiply(image[..., 2], gains[labels], dtype=cv2.CV_8U)
    degrees = np.array([0.14, 0.08, 0.03])
    gains[[Standard.road, Standard.vehicle, Standard.pavement]] += (
        degrees if band == "i0" else -degrees
    )
    return cv2.multiply(to_grey(image), gains[labels], dtype=cv2.CV_8U)
