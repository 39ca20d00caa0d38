"""The picture of a frame: labels over the image, hazards marked on it, and a view from above."""

import cv2
import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.core.geometry import inverse, transform
from sov_seg.ground.motion import Motion
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import (
    GRID_CLEAR,
    GRID_HAZARD,
    SCAN_BEARINGS_RAD,
    FreeSpace,
    Kind,
    Surroundings,
)
from sov_seg.hazards.walking import turning
from sov_seg.stereo.view import View

_OPACITY = 0.45
_ABOVE_M, _BEHIND_M = 8.0, 0.6
_AMBER = (0, 150, 240)
_WHITE, _BLACK, _RED, _GREEN, _GREY = (
    (255, 255, 255),
    (0, 0, 0),
    (40, 40, 255),
    (70, 150, 70),
    (45, 45, 45),
)


def draw_overlay(
    view: View,
    motion: Motion,
    labels: Array | None,
    surroundings: Surroundings,
    classes: ClassSet,
    parameters: HazardParameters,
    status: str,
) -> Array:
    """BGR, the size of the image. Undecided pixels are darkened."""
    palette = classes.palette()
    if labels is None:
        picture = view.image.copy()
    else:
        picture = cv2.addWeighted(
            view.image, 1 - _OPACITY, palette.take(labels, axis=0), _OPACITY, 0
        )
    hazards = surroundings.hazards
    places = transform(inverse(motion.wearer_from_camera), hazards.select("xyz"))
    places[:, 2] = np.maximum(places[:, 2], 0.05)
    limits = np.array(picture.shape[1::-1]) - 8
    for pixel, kind, distance_m in zip(
        view.camera.project(places), hazards["kind"], hazards["distance_m"], strict=True
    ):
        u, v = np.clip(pixel, 8, limits).astype(int).tolist()
        cv2.circle(picture, (u, v), 7, _WHITE, -1, cv2.LINE_AA)
        cv2.circle(picture, (u, v), 5, _RED, -1, cv2.LINE_AA)
        _write(picture, f"{Kind(int(kind)).name} {distance_m:.1f} m", (u + 10, v - 4))
    if motion.has_ground:
        side = min(picture.shape[:2]) * 2 // 5
        picture[-side:, :side] = _from_above(surroundings, palette, parameters, side)
    _write(picture, status, (6, 18))
    return picture


def draw_disparity(disparity: Array) -> Array:
    """Near is red, far is blue, and black is no depth."""
    known = np.isfinite(disparity)
    top = np.percentile(disparity[known], 99) if known.any() else 1
    levels = np.clip(np.nan_to_num(disparity) * 235 / max(top, 1) + 15, 0, 255).astype(np.uint8)
    return cv2.applyColorMap(levels, cv2.COLORMAP_TURBO) * known[..., None]


def scan_ends(free_space: FreeSpace) -> tuple[Array, Array]:
    """(N, 2) each: where the known beams start and end."""
    known = np.isfinite(free_space.ranges_m)
    directions = np.column_stack([np.cos(SCAN_BEARINGS_RAD), np.sin(SCAN_BEARINGS_RAD)])[known]
    return directions * free_space.range_min_m, directions * free_space.ranges_m[known, None]


def corridor_outline(course_rad: float, parameters: HazardParameters) -> Array:
    half, length = parameters.corridor_width_m / 2, parameters.alert_range_m
    return (
        np.array([(0, half), (length, half), (length, -half), (0, -half)]) @ turning(course_rad).T
    )


def _from_above(
    surroundings: Surroundings, palette: Array, parameters: HazardParameters, side: int
) -> Array:
    """Ahead is up. The map's cells are green for clear, amber for a hazard and grey for unknown."""
    grid, metres_per_px = surroundings.grid, _ABOVE_M / side
    wearer_px = np.array([side / 2, side - _BEHIND_M / metres_per_px])

    def pixels(points: Array) -> Array:
        return np.rint(wearer_px - points[..., ::-1] / metres_per_px).astype(np.int32)

    ahead_m, left_m = (wearer_px[::-1, None, None] - np.indices((side, side))) * metres_per_px
    values = grid.at(np.dstack([ahead_m, left_m]))
    picture = np.full((side, side, 3), _GREY, np.uint8)
    picture[values == GRID_CLEAR], picture[values == GRID_HAZARD] = _GREEN, _AMBER
    cv2.polylines(
        picture,
        [pixels(corridor_outline(surroundings.course_rad, parameters))],
        False,
        _WHITE,
        1,
        cv2.LINE_AA,
    )
    objects = surroundings.objects
    centres, sizes = objects.select("xy"), objects.select(("size_x_m", "size_y_m"))
    velocities = objects.select(("velocity_x_m_s", "velocity_y_m_s"))
    for centre, size, velocity, label in zip(
        centres, sizes, velocities, objects["label"].astype(int), strict=True
    ):
        colour = palette[label].tolist() if label else _WHITE
        cv2.rectangle(
            picture, *pixels(centre + np.outer((-0.5, 0.5), size + 0.05)).tolist(), colour, 1
        )
        if velocity.any():
            cv2.arrowedLine(
                picture,
                *pixels(np.array([centre, centre + velocity])).tolist(),
                colour,
                1,
                cv2.LINE_AA,
                tipLength=0.3,
            )
    for place in pixels(surroundings.hazards.select("xy")).tolist():
        cv2.circle(picture, place, 4, _RED, -1, cv2.LINE_AA)
    return picture


def _write(picture: Array, text: str, origin: tuple[int, int]) -> None:
    (width, height), below = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.5, 1)
    origin = max(min(origin[0], picture.shape[1] - width - 2), 0), max(origin[1], height + 2)
    cv2.rectangle(
        picture,
        (origin[0] - 2, origin[1] - height - 2),
        (origin[0] + width + 2, origin[1] + below),
        _BLACK,
        -1,
    )
    cv2.putText(picture, text, origin, cv2.FONT_HERSHEY_SIMPLEX, 0.5, _WHITE, 1, cv2.LINE_AA)
