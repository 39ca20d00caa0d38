"""Who walks, and with which camera where."""

from dataclasses import dataclass, replace

import numpy as np

from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.things import Rng

# Like a RealSense D455 at 640×360.
RGBD_CAMERA = Headset(640, 360, 325.0, rgbd=True)
_FURTHEST_BLIND_M = 6.0
_STEREO_CAMERAS = (
    Headset(),
    Headset(752, 480, 460.0, 0.11),
    Headset(640, 400, 450.0, 0.075),
    Headset(672, 376, 340.0, 0.12),
)


@dataclass(frozen=True)
class Wearer:
    headset: Headset
    height_m: float = Gait.height_m  # of the camera
    mount_down_deg: float = Gait.mount_down_deg
    glance_deg: float = Gait.glance_deg

    @property
    def blind_m(self) -> float:
        """How far ahead the view of level ground begins, if that is within 6 m."""
        half_view_rad = np.arctan(self.headset.height / 2 / self.headset.focal_px)
        lowest_rad = min(np.radians(self.mount_down_deg) + half_view_rad, np.pi / 2)
        return float(self.height_m / max(np.tan(lowest_rad), self.height_m / _FURTHEST_BLIND_M))

    def worn_on(self, gait: Gait) -> Gait:
        return replace(
            gait,
            height_m=self.height_m,
            mount_down_deg=self.mount_down_deg,
            glance_deg=min(self.glance_deg, gait.glance_deg),
        )


WEARERS = {
    "reference": Wearer(Headset()),
    "0.9m": Wearer(Headset(), 0.9, 8),
    "1.3m": Wearer(Headset(), 1.3, 12),
    "1.9m": Wearer(Headset(), 1.9, 18),
    "chest_rgbd": Wearer(RGBD_CAMERA, 1.3, 10, glance_deg=10),
}


def any_wearer(rng: Rng) -> Wearer:
    """Most wear the camera on the head. One in five is as low as a chest or a child's head."""
    headset = (*_STEREO_CAMERAS, RGBD_CAMERA)[rng.choice(5, p=[0.35, 0.15, 0.15, 0.15, 0.2])]
    if rng.random() < 0.2:
        return Wearer(headset, rng.uniform(0.9, 1.4), rng.uniform(5, 15), rng.uniform(5, 40))
    return Wearer(headset, rng.uniform(1.45, 1.9), rng.uniform(10, 22), rng.uniform(15, 40))
