"""The ground, the corridor, free space, objects and hazards as RViz markers."""

from typing import Any

import numpy as np
from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from sov_seg.core.arrays import Array
from sov_seg.core.classes import ClassSet
from sov_seg.ground.motion import Motion, Support
from sov_seg.hazards.parameters import HazardParameters
from sov_seg.hazards.results import Kind, Surroundings
from sov_seg.report.overlay import corridor_outline, scan_ends
from sov_seg.ros.messages.converting import point_message

_WHITE, _RED, _GREEN, _AMBER = (1.0, 1.0, 1.0), (1.0, 0.1, 0.1), (0.2, 0.8, 0.2), (1.0, 0.7, 0.1)
# Markers fade if frames stop, so that an old scene does not pass as the present one.
_LIFETIME_S = 1


def draw_markers(
    motion: Motion,
    surroundings: Surroundings,
    classes: ClassSet,
    parameters: HazardParameters,
    header: Any,
) -> Any:
    markers = [Marker(header=header, action=Marker.DELETEALL)]

    def add(
        group: str,
        kind: int,
        size: Array | tuple[float, ...],
        rgb: Array | tuple[float, ...],
        opacity: float = 1.0,
        place: Array | None = None,
    ) -> Any:
        (x, y, z), (r, g, b) = map(float, size), map(float, rgb)
        marker = Marker(
            header=header,
            ns=group,
            id=len(markers),
            type=kind,
            scale=Vector3(x=x, y=y, z=z),
            color=ColorRGBA(r=r, g=g, b=b, a=opacity),
        )
        marker.lifetime.sec = _LIFETIME_S
        if place is not None:
            marker.pose.position = point_message(place)
        markers.append(marker)
        return marker

    if motion.has_ground:
        add(
            "ground",
            Marker.CYLINDER,
            (12, 12, 0.005),
            _WHITE if motion.support == Support.SEEN else _AMBER,
            0.15,
        )
    add("corridor", Marker.LINE_STRIP, (0.02, 0, 0), _WHITE).points = list(
        map(point_message, corridor_outline(surroundings.course_rad, parameters))
    )
    if len(beams := np.stack(scan_ends(surroundings.free_space), axis=1).reshape(-1, 2)):
        add("free_space", Marker.LINE_LIST, (0.03, 0, 0), _GREEN, 0.6).points = list(
            map(point_message, beams)
        )
    objects, hazards, palette = surroundings.objects, surroundings.hazards, classes.palette()
    for place, size, label in zip(
        objects.select("xyz"),
        objects.select(("size_x_m", "size_y_m", "size_z_m")),
        objects["label"],
        strict=True,
    ):
        add(
            "objects",
            Marker.CUBE,
            size + 0.03,
            palette[int(label), ::-1] / 255 if label else _WHITE,
            0.25,
            place,
        )
    for place, kind, distance_m in zip(
        hazards.select("xyz"), hazards["kind"], hazards["distance_m"], strict=True
    ):
        add("hazards", Marker.SPHERE, (0.2, 0.2, 0.2), _RED, place=place)
        add(
            "hazards",
            Marker.TEXT_VIEW_FACING,
            (0, 0, 0.2),
            _WHITE,
            place=np.add(place, (0, 0, 0.3)),
        ).text = f"{Kind(int(kind)).name} {distance_m:.1f} m"
    return MarkerArray(markers=markers)
