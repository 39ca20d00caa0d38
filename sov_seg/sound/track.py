"""Renders what was heard on a walk, from what the sound node was given and when."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from sov_seg.core.arrays import Array
from sov_seg.events.event import Event
from sov_seg.guidance.results import Guidance
from sov_seg.sound.parameters import SoundParameters
from sov_seg.sound.soundscape import Soundscape
from sov_seg.sound.tones import samples
from sov_seg.sound.voice import has_voice, speak

_BLOCK = samples(0.05)


class Cue(NamedTuple):
    time_s: float
    given: Guidance | Event | SoundParameters | None


def render_track(
    cues: Iterable[Cue], parameters: SoundParameters, seconds: float
) -> Iterator[Array]:
    """Blocks of (N, 2) int16 at RATE_HZ, for `seconds`, and on until the last cue has been heard."""
    soundscape = Soundscape(parameters, speak if has_voice() else None)
    time_of, rendered = attrgetter("time_s"), 0
    for time_s, together in groupby(sorted([*cues, Cue(seconds, None)], key=time_of), time_of):
        while (count := min(samples(time_s) - rendered, _BLOCK)) > 0:
            yield soundscape.render(count)
            rendered += count
        events = []
        for _, given in together:
            if isinstance(given, Guidance):
                soundscape.steer(given)
            elif isinstance(given, SoundParameters):
                soundscape.tune(given)
            elif given:
                events.append(given)
        soundscape.hear(events)
    yield soundscape.render(_BLOCK)
    while (block := soundscape.ring_out(_BLOCK)) is not None:
        yield block
