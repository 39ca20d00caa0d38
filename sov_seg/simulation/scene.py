"""A scene is a list of textured solids, some of which move. World axes: x along the street, z up."""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import Standard
from sov_seg.simulation.textures import Surface

Triple = tuple[float, float, float]

SHADOW_CELL_M = 0.05
_SHADOW_HALF_WIDTH_M = 16.0
_SHADOW_START_M = -10.0
_STRIDE_HZ = 0.9


class Shape(IntEnum):
    BOX = 0
    CYLINDER = 1  # about its own z
    ELLIPSOID = 2


@dataclass(frozen=True)
class Solid:
    shape: Shape
    centre: Triple
    half_size: Triple
    surface: Surface
    label: Standard
    tint: Triple = (1, 1, 1)  # BGR
    rotation: Triple = (0, 0, 0)  # a rotation vector
    velocity: Triple = (0, 0, 0)
    swing_rad: float = 0  # a limb swings about its top, along its velocity
    appears_s: float = -np.inf


class Solids(NamedTuple):
    """The solids at one instant, as the kernels take them."""

    shape: Array
    centre: Array
    half_size: Array
    axes: Array  # (N, 3, 3): columns are the solid's axes
    surface: Array
    label: Array
    tint: Array


class Light(NamedTuple):
    sun: Array  # unit vector towards it
    sunshine: float  # 0 is overcast
    brightness: float
    shadows: Array  # uint8 over the ground, rows along x
    shadow_origin_m: tuple[float, float]


@dataclass
class Scene:
    length_m: float
    sun: Triple = (-0.4, 0.4, 0.8)
    sunshine: float = 0.5
    brightness: float = 1.0
    solids: list[Solid] = field(default_factory=list)
    wetness: float = 0.0  # the share of light that the ground at z = 0 mirrors, seen at 20°
    # Corners (x, z) of the ground that moving solids follow, where it is not level.
    profile: tuple[tuple[float, float], ...] = ()

    def box(
        self,
        x: tuple[float, float],
        y: tuple[float, float],
        z: tuple[float, float],
        surface: Surface,
        label: Standard,
        tint: Triple = (1, 1, 1),
    ) -> None:
        """Add a box by its extents."""
        centre = (x[0] + x[1]) / 2, (y[0] + y[1]) / 2, (z[0] + z[1]) / 2
        half = abs(x[1] - x[0]) / 2, abs(y[1] - y[0]) / 2, abs(z[1] - z[0]) / 2
        self.solids.append(Solid(Shape.BOX, centre, half, surface, label, tint))

    def repave(self, surface: Surface) -> None:
        self.solids = [
            replace(solid, surface=surface) if solid.label == Standard.pavement else solid
            for solid in self.solids
        ]

    def at(self, time_s: float) -> Solids:
        """Call it once the scene is complete."""
        rest, velocity, swing, appears = self._arrays
        centre, axes = rest.centre + velocity * time_s, rest.axes.copy()
        if self.profile:
            moving = velocity.any(axis=1)
            centre[moving, 2] += np.interp(centre[moving, 0], *np.transpose(self.profile))
        limbs = np.flatnonzero(swing)
        angle = (swing[limbs] * np.sin(2 * np.pi * _STRIDE_HZ * time_s))[:, None]
        forward = velocity[limbs] / np.linalg.norm(velocity[limbs], axis=1, keepdims=True)
        along = np.cos(angle) * (0, 0, 1) - np.sin(angle) * forward
        across = axes[limbs, :, 1]
        axes[limbs] = np.stack([np.cross(across, along), across, along], axis=2)
        centre[limbs] += rest.half_size[limbs, 2:] * ((0, 0, 1) - along)
        return Solids(
            *(values[appears <= time_s] for values in rest._replace(centre=centre, axes=axes))
        )

    @cached_property
    def _arrays(self) -> tuple[Solids, Array, Array, Array]:
        def column(name: str, kind: type = np.float64) -> Array:
            return np.array([getattr(solid, name) for solid in self.solids], kind)

        axes = np.array([cv2.Rodrigues(vector)[0] for vector in column("rotation")])
        rest = Solids(
            column("shape", np.int64),
            column("centre"),
            column("half_size"),
            axes,
            column("surface", np.int64),
            column("label", np.int64),
            column("tint"),
        )
        return rest, column("velocity"), column("swing_rad"), column("appears_s")

    @cached_property
    def light(self) -> Light:
        """Standing things cast their shadows on the ground."""
        sun = np.array(self.sun) / np.linalg.norm(self.sun)
        origin = _SHADOW_START_M, -_SHADOW_HALF_WIDTH_M
        extent_m = np.array([self.length_m - _SHADOW_START_M, 2 * _SHADOW_HALF_WIDTH_M])
        shadows = np.zeros((extent_m / SHADOW_CELL_M).astype(int), np.uint8)
        corners = np.array(np.meshgrid(*[(-1.0, 1.0)] * 3)).reshape(3, -1).T
        ball = np.random.default_rng(0).normal(size=(80, 3))
        ball /= np.linalg.norm(ball, axis=1, keepdims=True)
        for solid, axes in zip(self.solids, self._arrays[0].axes, strict=True):
            if solid.label > Standard.terrain and not any(solid.velocity):
                outline = (
                    (ball if solid.shape == Shape.ELLIPSOID else corners) * solid.half_size
                ) @ axes.T + solid.centre
                cells = (
                    outline[:, :2] - outline[:, 2:] * sun[:2] / sun[2] - origin
                ) / SHADOW_CELL_M
                cv2.fillConvexPoly(shadows, cv2.convexHull(cells[:, ::-1].astype(np.int32)), 255)
        return Light(
            sun,
            float(self.sunshine),
            float(self.brightness),
            cv2.GaussianBlur(shadows, (5, 5), 0),
            origin,
        )
