"""The sentences. What matters most comes first, since a sentence may be cut off."""

import math

from sov_seg.core.classes import OBSTACLES, ClassSet
from sov_seg.hazards.results import THINGS, Kind

# The shipped classes whose names mean nothing to a listener.
_PLAIN_WORDS = {"small_static": "obstacle", "tall_thin": "pole", "tall_large": "obstacle"}
_FORMS = {Kind.overhead: "{} at head height", Kind.approaching: "{} approaching"}
# Nearer than this, half a metre is most of a stride and worth saying.
_HALVES_WITHIN_M = 2.0
AHEAD = 12


def names_of_things(classes: ClassSet) -> dict[int, str]:
    """By label id. A thing that was labelled as ground or sky is better left unnamed."""
    return {label.id: label.name for label in classes.classes if OBSTACLES.issuperset(label.covers)}


def clock_of(bearing_rad: float) -> int:
    return round(-bearing_rad * 12 / math.tau) % 12 or AHEAD


def hazard_words(kind: Kind, class_name: str | None) -> str:
    """Such as `step down`, or `vegetation at head height`."""
    if kind not in THINGS:
        return kind.name.replace("_", " ")
    name = _PLAIN_WORDS.get(class_name or "", class_name) or "obstacle"
    return _FORMS.get(kind, "{}").format(name.replace("_", " "))


def place_words(clock: int, distance_m: float) -> str:
    """Such as `ahead, 3 metres`, or `11 o'clock, 1.5 metres`."""
    direction = "ahead" if clock == AHEAD else f"{clock} o'clock"
    metres = round(2 * distance_m) / 2 if distance_m < _HALVES_WITHIN_M else round(distance_m)
    distance = "close" if metres < 1 else "1 metre" if metres == 1 else f"{metres:g} metres"
    return f"{direction}, {distance}"
