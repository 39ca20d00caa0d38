"""Tiling surface textures, made from noise and kept as mip-map pyramids."""

from enum import IntEnum
from functools import cache

import cv2
import numpy as np

from sov_seg.core.arrays import Array

SIZE = 512
LEVELS = 9
TILE_M = 3.2


class Surface(IntEnum):
    ASPHALT = 0
    SLABS = 1
    GRASS = 2
    LEAVES = 3
    BARK = 4
    PAINT = 5
    CLOTH = 6
    PLANKS = 7
    CONCRETE = 8
    BRICK = 9
    BRICK_FACADE = 10
    PLASTER_FACADE = 11
    PLAIN = 12
    CLOUDS = 13
    FAINT = 14  # less texture than the sensor's noise
    STRIPES = 15
    TILES_5_CM = 16
    TILES_10_CM = 17
    TILES_20_CM = 18


TILES = (Surface.TILES_5_CM, Surface.TILES_10_CM, Surface.TILES_20_CM)


@cache
def texture_atlas() -> Array:
    """(surfaces, SIZE, 2 × SIZE) int32, blue in the low byte. Level n starts at column 2 × (SIZE − SIZE / 2ⁿ)."""
    atlas = np.zeros((len(Surface), SIZE, 2 * SIZE, 4), np.uint8)
    for surface, image in _paint(np.random.default_rng(0)).items():
        colour = np.broadcast_to(image, (SIZE, SIZE, 3)).astype(np.float32)
        for level in range(LEVELS):
            size = SIZE >> level
            start = 2 * (SIZE - size)
            small = cv2.resize(colour, (size, size), interpolation=cv2.INTER_AREA)
            atlas[surface, :size, start : start + size, :3] = np.clip(small * 255, 0, 255)
    return atlas.view(np.int32)[..., 0]


def _paint(rng: np.random.Generator) -> dict[Surface, Array]:
    def noise(slope: float, stretch: float = 1) -> Array:
        """Unit variance, with amplitude falling as frequency to the power `slope`."""
        frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(SIZE), np.fft.fftfreq(SIZE) * stretch))
        field = np.fft.ifft2(
            np.fft.fft2(rng.normal(size=(SIZE, SIZE))) / (frequency + 0.006) ** slope
        ).real
        return ((field - field.mean()) / field.std())[..., None]

    def bond(across: int, down: int, joint: int) -> tuple[Array, Array]:
        """Staggered blocks: where the joints are, and a shade for each block."""
        v, u = np.mgrid[:SIZE, :SIZE]
        u = (u + v // down % 2 * across // 2) % SIZE
        shades = rng.normal(size=(SIZE // down, SIZE // across))[v // down, u // across]
        return ((u % across < joint) | (v % down < joint))[..., None], shades[..., None]

    def tiles(side: int, joint: int) -> Array:
        """All alike and in line, so that one matches its neighbour as well as itself."""
        joints = np.mgrid[:SIZE, :SIZE, :1][:2] % side < joint
        return np.where(joints[0] | joints[1], 0.36, 0.7) + 0.006 * noise(1)

    def with_window(wall: Array) -> Array:
        facade = np.broadcast_to(wall, (SIZE, SIZE, 3)).copy()
        facade[140:420, 150:362] = 0.85
        glass = (0.2 + 0.05 * noise(2)) * (1.25, 1.05, 0.85)
        for rows in (slice(156, 320), slice(330, 408)):
            for columns in (slice(162, 251), slice(261, 350)):
                facade[rows, columns] = glass[rows, columns]
        return facade

    slab_joints, slab_shades = bond(128, 64, 2)
    mortar, brick_shades = bond(32, 16, 2)
    gaps, plank_shades = bond(512, 16, 2)
    brick = np.where(
        mortar, 0.62, (1 + 0.13 * brick_shades + 0.08 * noise(0.8)) * (0.28, 0.36, 0.6)
    )
    return {
        Surface.ASPHALT: 0.36 + 0.035 * noise(0.7) + 0.015 * noise(1.8),
        Surface.SLABS: np.where(slab_joints, 0.38, 0.62 + 0.03 * slab_shades + 0.04 * noise(0.9)),
        Surface.GRASS: (1 + 0.22 * noise(0.7)) * (0.2, 0.48, 0.32)
        + 0.04 * noise(1.6) * (0, 0.3, 1),
        Surface.LEAVES: np.exp(0.45 * noise(1.1)) * (0.14, 0.38, 0.22)
        + 0.02 * noise(1.2) * (0, 0, 1),
        Surface.BARK: (1 + 0.25 * noise(1, 5)) * (0.22, 0.28, 0.35),
        Surface.PAINT: 0.85 + 0.04 * noise(1.5) + 0.015 * noise(0.7),
        Surface.CLOTH: 0.78 + 0.1 * noise(1.3, 2),
        Surface.PLANKS: np.where(gaps, 0.15, 1 + 0.1 * plank_shades + 0.12 * noise(1, 0.2))
        * (0.28, 0.42, 0.58),
        Surface.CONCRETE: 0.68 + 0.055 * noise(1),
        Surface.BRICK: brick,
        Surface.BRICK_FACADE: with_window(brick),
        Surface.PLASTER_FACADE: with_window(0.8 + 0.035 * noise(1)),
        Surface.PLAIN: np.full((1, 1, 1), 0.8),
        Surface.CLOUDS: np.clip(0.2 + 0.35 * noise(1.9), 0, 1),
        Surface.FAINT: 0.8 + 0.006 * noise(1.3),
        Surface.STRIPES: np.where(
            np.mgrid[:SIZE, :SIZE].sum(axis=0)[..., None] % 16 < 8, (0.15, 0.15, 0.8), 0.9
        ),
        Surface.TILES_5_CM: tiles(8, 1),
        Surface.TILES_10_CM: tiles(16, 2),
        Surface.TILES_20_CM: tiles(32, 2),
    }
