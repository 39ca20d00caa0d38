"""Scene priors P(R | S), by elevation against gravity, and the zones that choose among them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sov_seg.compute.kernels import kernel
from sov_seg.core.arrays import Array
from sov_seg.core.camera import Pinhole
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_yaml
from sov_seg.core.parameters import refuse_unknown
from sov_seg.ground.motion import Motion, Support
from sov_seg.model.file import ELEVATION_BINS

_METRES_PER_DEGREE = 111_200


def elevation_bins(camera: Pinhole, motion: Motion) -> Array:
    """(h, w) uint8: each pixel's row of a prior."""
    if motion.support < Support.GRAVITY:
        return np.full((camera.height, camera.width), ELEVATION_BINS, np.uint8)
    return _bins(camera.height, camera.width, camera.intrinsics, motion.up)


@kernel
def _bins(height: int, width: int, lens: tuple[float, ...], up: Array) -> Array:
    fx, fy, cx, cy = lens
    bins, up_x, up_y, up_z = np.empty((height, width), np.uint8), up[0], up[1], up[2]
    for v in range(height):
        for u in range(width):
            x, y = (u - cx) / fx, (v - cy) / fy
            sine = (up_x * x + up_y * y + up_z) / np.sqrt(x * x + y * y + 1)
            bins[v, u] = np.int32((sine + 1) * (ELEVATION_BINS / 2 - 1e-6))
    return bins


@dataclass(frozen=True)
class Zone:
    scene: str
    latitude_deg: float
    longitude_deg: float
    radius_m: float

    def contains(self, latitude_deg: float, longitude_deg: float) -> bool:
        east = ((longitude_deg - self.longitude_deg + 180) % 360 - 180) * np.cos(
            np.radians(latitude_deg)
        )
        return bool(
            np.hypot(latitude_deg - self.latitude_deg, east) * _METRES_PER_DEGREE <= self.radius_m
        )


def read_zones(path: Path, scenes: list[str]) -> list[Zone]:
    """Smallest first, so that a park inside a town wins."""
    try:
        zones = [
            Zone(
                str(zone["scene"]),
                *(float(zone[key]) for key in ("latitude_deg", "longitude_deg", "radius_m")),
            )
            for zone in read_yaml(path)["zones"]
        ]
    except InputError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} must list `zones`, each with scene, latitude_deg, longitude_deg and radius_m ({error!r})"
        ) from error
    for zone in zones:
        refuse_unknown(f"scene in {path}:", zone.scene, scenes)
    return sorted(zones, key=lambda zone: zone.radius_m)
