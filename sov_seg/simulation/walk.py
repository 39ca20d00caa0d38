"""A scene, a gait and a headset make a recording with ground truth."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera
from sov_seg.core.classes import Standard
from sov_seg.core.frames import BandImage, Context, DepthImage, Frame, ImuSamples, to_grey
from sov_seg.recordings.recording import Entry, Recording, Truth
from sov_seg.simulation.faults import Fault
from sov_seg.simulation.gait import Gait
from sov_seg.simulation.headset import Headset, in_band, measure_depth, rays_of, rectified_from
from sov_seg.simulation.raycast import Hits, cast
from sov_seg.simulation.rendering import render
from sov_seg.simulation.rgbd import measure_aligned_depth
from sov_seg.simulation.scene import Scene, Solids
from sov_seg.simulation.street import build_street

START_NS = 1_000_000_000_000
_POLARISATION_RATE_RATIO = 3.1
_POLARISER_DELAY_S = 0.01
_IMU_PERIOD_NS = 5_000_000
_GYRO_BIAS_RAD_S, _GYRO_NOISE_RAD_S = 0.005, 0.003
_ACCELEROMETER_BIAS_M_S2, _ACCELEROMETER_NOISE_M_S2 = 0.05, 0.04


@dataclass(frozen=True)
class Walk:
    scene: Scene
    gait: Gait
    headset: Headset = field(default_factory=Headset)
    fps: float = 30.0
    with_imu: bool = True
    with_depth: bool = True  # beside two eyes; an RGB-D camera always has its own
    with_bands: bool = False  # near infrared and polarisation
    faults: tuple[Fault, ...] = ()
    _kept: dict[int, Frame] = field(default_factory=dict, init=False, repr=False, compare=False)

    @staticmethod
    def down_a_street(
        seed: int, seconds: float, headset: Headset | None = None, fps: float = 30.0
    ) -> "Walk":
        gait = Gait(seed)
        return Walk(build_street(seed, gait.speed_m_s * seconds), gait, headset or Headset(), fps)

    def recording(self, seconds: float) -> Recording:
        """Frames are rendered as they are read, and any one of them is the same each time."""
        entries = [
            Entry(str(self.stamp_ns(index)), partial(self.frame, index), partial(self.truth, index))
            for index in range(max(round(seconds * self.fps), 1))
        ]
        return Recording(f"simulated walk {self.gait.seed}", len(entries), lambda: iter(entries))

    def stamp_ns(self, index: int) -> int:
        return START_NS + round(index * 1e9 / self.fps)

    def frame(self, index: int) -> Frame:
        frame = self._sound_frame(index)
        for fault in self.faults:
            frame = fault.applied(frame, index, self.fps, self._frame_before_fault)
        return frame

    def truth(self, index: int) -> Truth:
        time_s, rig = index / self.fps, self.headset.rig
        labels, depth_m = self._see(rig.left.rectified(), time_s)
        pose = self.gait.world_from_camera(time_s)
        ground = None if self.gait.profile[1:] else (pose[2, :3], float(pose[2, 3]))
        disparity = np.where(np.isfinite(depth_m), rig.pinhole.focal_baseline / depth_m, np.nan)
        return Truth(
            labels,
            disparity=disparity,
            world_from_camera=pose,
            ground=ground,
        )

    def render(self, camera: Camera, time_s: float) -> tuple[Array, Array]:
        """A perfect picture from a camera on the headset, and its labels."""
        solids = self.scene.at(time_s)
        image, hits = self._render(solids, camera, time_s)
        return image, _labels(solids.label, hits.solid)

    def _sound_frame(self, index: int) -> Frame:
        time_s, headset, rig = index / self.fps, self.headset, self.headset.rig
        rng = np.random.default_rng([self.gait.seed, 2, index])
        gyro, _ = self.gait.inertial(time_s)
        solids = self.scene.at(time_s)
        image, hits = self._render(solids, rig.left, time_s)
        left, right, depth = headset.expose(image, gyro, rng), None, None
        if rig.right is None:
            depth = DepthImage(measure_aligned_depth(hits.depth_m, to_grey(image), rng), rig.left)
        else:
            right = headset.expose(self._render(solids, rig.right, time_s)[0], gyro, rng)
            if self.with_depth:
                camera = headset.depth_camera
                depth = DepthImage(measure_depth(self._see(camera, time_s)[1], rng), camera)
        imu = self._imu(index, rng) if self.with_imu else ImuSamples.of()
        context = self._bands(index, gyro, rng) if self.with_bands else Context()
        return Frame(self.stamp_ns(index), rig, left, right, imu, depth, context)

    def _frame_before_fault(self, index: int) -> Frame:
        if index not in self._kept:
            self._kept[index] = self._sound_frame(index)
        return self._kept[index]

    def _render(self, solids: Solids, camera: Camera, time_s: float) -> tuple[Array, Hits]:
        scene, pose = self.scene, self._pose(camera, time_s)
        return render(solids, scene.light, pose, rays_of(camera), scene.wetness)

    def _pose(self, camera: Camera, time_s: float) -> Array:
        return self.gait.world_from_camera(time_s) @ rectified_from(camera)

    def _see(self, camera: Camera, time_s: float) -> tuple[Array, Array]:
        solids = self.scene.at(time_s)
        hits = cast(solids, self._pose(camera, time_s), rays_of(camera))
        return _labels(solids.label, hits.solid), hits.depth_m

    def _bands(self, index: int, gyro: Array, rng: np.random.Generator) -> Context:
        """The newest image of each. The two polarisations are taken in turn, so motion fakes a Q."""
        time_s = np.floor(index * _POLARISATION_RATE_RATIO) / (_POLARISATION_RATE_RATIO * self.fps)
        shots = {
            "nir": (index / self.fps, 0.0),
            "i0": (time_s, _POLARISER_DELAY_S),
            "i90": (time_s, 0.0),
        }
        bands = {}
        for band, (stamp_s, earlier_s) in shots.items():
            pixels = in_band(
                band, *self.render(self.headset.band_camera(band), stamp_s - earlier_s)
            )
            bands[band] = BandImage(
                START_NS + round(stamp_s * 1e9), self.headset.expose(pixels, gyro, rng)
            )
        return Context(bands)

    def _imu(self, index: int, rng: np.random.Generator) -> ImuSamples:
        gyro_bias, accelerometer_bias = np.random.default_rng([self.gait.seed, 3]).normal(
            size=(2, 3)
        )
        first = (self.stamp_ns(index - 1) // _IMU_PERIOD_NS + 1) * _IMU_PERIOD_NS
        readings = []
        for stamp_ns in range(first, self.stamp_ns(index) + 1, _IMU_PERIOD_NS):
            gyro, acceleration = self.gait.inertial((stamp_ns - START_NS) / 1e9)
            gyro += rng.normal(_GYRO_BIAS_RAD_S * gyro_bias, _GYRO_NOISE_RAD_S)
            acceleration += rng.normal(
                _ACCELEROMETER_BIAS_M_S2 * accelerometer_bias, _ACCELEROMETER_NOISE_M_S2
            )
            readings.append((stamp_ns, gyro, acceleration))
        return ImuSamples.of(readings)


def _labels(of_solids: Array, solid: Array) -> Array:
    # NOTHING is −1, which takes the last entry.
    return np.append(of_solids, Standard.sky).astype(np.uint8)[solid]
