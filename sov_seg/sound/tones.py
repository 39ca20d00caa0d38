"""The short sounds, and how a sound is put to one side.

They differ in rhythm and contour, not in pitch alone, and have overtones, which help the ears to
place them.
"""

import math

import numpy as np

from sov_seg.core.arrays import Array

RATE_HZ = 22050  # the voice's own

_OVERTONES = (1.0, 0.4, 0.2)
_FADE_S = 0.004  # against clicks
# The path is narrow, so bearings are spread: one of 45° is fully to the side.
_SPREAD = 2.0
# The far ear gets sound later, by the width of a head, and never nothing: it may be the good one.
_EAR_DELAY_S, _FAR_EAR_GAIN = 0.00066, 0.2


def samples(seconds: float) -> int:
    return round(seconds * RATE_HZ)


def panned(sound: Array, bearing_rad: float) -> Array:
    """(N, 2), left and right, from mono. The bearing is from the head's heading, left positive."""
    side = math.sin(min(_SPREAD * abs(bearing_rad), math.pi / 2))
    delay = samples(side * _EAR_DELAY_S)
    near, far = np.pad(sound, (0, delay)), np.pad(sound, (delay, 0)) * _FAR_EAR_GAIN**side
    return np.column_stack((near, far) if bearing_rad >= 0 else (far, near))


def _note(seconds: float, hz: float, to_hz: float | None = None, gain: float = 0.7) -> Array:
    count = samples(seconds)
    phase = math.tau * np.cumsum(np.geomspace(hz, to_hz or hz, count)) / RATE_HZ
    wave = sum(share * np.sin(order * phase) for order, share in enumerate(_OVERTONES, 1))
    from_an_end = np.minimum(np.arange(count), np.arange(count)[::-1])
    envelope = np.minimum(from_an_end / samples(_FADE_S), 1)
    return (gain * envelope * wave / np.abs(wave).max()).astype(np.float32)


def _in_turn(*notes: Array, pause_s: float = 0.025) -> Array:
    return np.concatenate([np.pad(note, (0, samples(pause_s))) for note in notes])


def twice(sound: Array) -> Array:
    return _in_turn(sound, sound)


STOP = _in_turn(*[_note(0.06, 1000, gain=0.5) + _note(0.06, 1070, gain=0.5)] * 3)
STILL_STOP = 0.35 * STOP
DOWN = _note(0.18, 900, 280)
UP = _note(0.18, 350, 1100)
HEAD = _in_turn(*(_note(0.025, hz) for hz in (2200, 2800) * 3), pause_s=0.003)
OBSTACLE = _note(0.09, 480)
APPROACHING = _in_turn(_note(0.04, 480), _note(0.04, 480), _note(0.09, 640))
ROAD = _note(0.2, 220)
ALARM = _in_turn(*(_note(0.12, hz, gain=0.9) for hz in (740, 520) * 2), pause_s=0)
ALL_WELL = _in_turn(_note(0.06, 660, gain=0.35), _note(0.1, 990, gain=0.35))
BEACON = _note(0.04, 1320, gain=0.35)
BEACON_BEHIND = _note(0.04, 660, gain=0.35)
UNSURE = _note(0.12, 300, gain=0.25)
TICK = _note(0.012, 1320, gain=0.08)
