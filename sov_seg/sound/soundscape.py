"""Decides what is heard: a sound and a sentence for each event, and a pulse for the present advice."""

import math
from collections.abc import Callable, Sequence
from threading import Lock

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.events.event import BLIND, CLEARED, GO, NEARER, NEW, SEEING, STOP, Event
from sov_seg.guidance import results as advice
from sov_seg.guidance.results import Guidance
from sov_seg.hazards.results import DOWNWARD, UPWARD, Kind
from sov_seg.sound import tones
from sov_seg.sound.mixer import Mixer
from sov_seg.sound.parameters import SoundParameters
from sov_seg.sound.tones import panned

Voice = Callable[[str, int], Array]

# Just after the graph's own `blind` event is due, which has the reason.
SILENCE_S = 0.5

_OF_KIND = {
    **{kind.name: tones.DOWN for kind in DOWNWARD},
    **{kind.name: tones.UP for kind in UPWARD},
    Kind.overhead.name: tones.HEAD,
    Kind.approaching.name: tones.APPROACHING,
    Kind.road_edge.name: tones.ROAD,
}
# What hurts most, and what a cane finds late or never.
_URGENT_KINDS = {kind.name for kind in (*DOWNWARD, Kind.overhead, Kind.road_edge)}
_SPOKEN = {
    "none": (),
    "urgent": (STOP, BLIND, SEEING),
    "normal": (STOP, BLIND, SEEING, GO, NEW),
    "all": (STOP, BLIND, SEEING, GO, NEW, NEARER, CLEARED),
}
# Seconds between pulses. Someone who waits at a kerb needs their ears, so stop is the rarest.
_BEACON_S, _UNSURE_S, _ALARM_S, _STILL_STOP_S = 0.4, 1.5, 2.0, 4.0
# The beacon starts beyond a walker's natural veer, and goes on for a moment once they are in line.
_BEACON_ON_RAD, _BEACON_OFF_RAD, _BEACON_LINGER_S = math.radians(8), math.radians(5), 0.8
# The sounds of one frame start apart, to be told apart, but all within this time.
_STAGGER_S, _LATEST_S = 0.03, 0.06
_SILENT = "blind, no signal"


class Soundscape:
    """One thread may `render` while another calls the rest. Without a `voice` there is no speech."""

    def __init__(self, parameters: SoundParameters, voice: Voice | None) -> None:
        self._voice, self._lock, self._mixer = voice, Lock(), Mixer()
        self._guidance: Guidance | None = None
        self._steered_s = 0.0
        self._off_course_s = self._beacon_s = self._alarm_s = self._stop_s = -math.inf
        self._told_blind = self._found_silent = False
        self._named_by_stop: tuple[int, int | None] | None = None
        self.tune(parameters)

    def tune(self, parameters: SoundParameters) -> None:
        self._parameters = parameters
        self._silent_words = self._speech(Event(0, BLIND, _SILENT))

    def steer(self, guidance: Guidance) -> None:
        """For every frame. When the calls stop, the alarm starts."""
        with self._lock:
            now_s = self._mixer.now_s
            self._guidance, self._steered_s = guidance, now_s
            turn_rad = abs(math.remainder(guidance.heading_rad - guidance.course_rad, math.tau))
            if turn_rad > (_BEACON_OFF_RAD if self._is_off_course() else _BEACON_ON_RAD):
                self._off_course_s = now_s
            if guidance.reason != advice.BLIND and self._found_silent:
                self._found_silent = False
                self._mixer.drop(BLIND)
                if not self._told_blind:
                    self._mixer.play(panned(tones.ALL_WELL, 0))

    def hear(self, events: Sequence[Event]) -> None:
        """Events that came together, most urgent first. The short sounds do not wait for speech."""
        with self._lock:
            for index, event in enumerate(events):
                self._sound(event, min(index * _STAGGER_S, _LATEST_S))
        for event in events:
            if event.event == STOP:
                self._named_by_stop = event.stamp_ns, event.id
            elif event.id is not None and (event.stamp_ns, event.id) == self._named_by_stop:
                continue
            if (speech := self._speech(event)) is not None:
                with self._lock:
                    self._mixer.say(speech, _subject(event))

    def render(self, count: int) -> Array:
        """The next (count, 2) samples, as int16."""
        with self._lock:
            self._pulse()
            return self._scaled(self._mixer.render(count))

    def ring_out(self, count: int) -> Array | None:
        """As `render`, for the end of a track: nothing new starts. None once all has been heard."""
        with self._lock:
            return self._scaled(self._mixer.render(count)) if self._mixer.busy else None

    def _scaled(self, block: Array) -> Array:
        return (np.clip(block * self._parameters.volume, -1, 1) * (2**15 - 1)).astype(np.int16)

    def _sound(self, event: Event, delay_s: float) -> None:
        mixer = self._mixer
        if event.event == STOP:
            mixer.cut_speech()
            mixer.play(panned(tones.STOP, event.bearing_rad or 0))
            self._stop_s = mixer.now_s
        elif event.event == BLIND:
            self._told_blind = True
            mixer.cut_speech()
            self._alarm()
        elif event.event in (SEEING, GO):
            self._told_blind = False
            mixer.drop(_subject(event))
            mixer.play(panned(tones.ALL_WELL, 0), delay_s)
        elif event.event in (NEW, NEARER):
            sound = _OF_KIND.get(event.kind or "", tones.OBSTACLE)
            sound = tones.twice(sound) if event.event == NEARER else sound
            mixer.play(panned(sound, event.bearing_rad or 0), delay_s)

    def _speech(self, event: Event) -> Array | None:
        verbosity = self._parameters.verbosity
        urgent = verbosity == "urgent" and event.event == NEW and event.kind in _URGENT_KINDS
        if self._voice is None or not (urgent or event.event in _SPOKEN[verbosity]):
            return None
        speech = self._voice(event.text, self._parameters.words_per_minute)
        return panned(speech, event.bearing_rad or 0)

    def _pulse(self) -> None:
        """It follows the latest advice and not the events, so that a lost event leaves nothing stuck."""
        mixer, guidance = self._mixer, self._guidance
        now_s = mixer.now_s
        silent = now_s - self._steered_s > SILENCE_S
        if silent and not (self._found_silent or self._told_blind):
            self._found_silent = True
            mixer.cut_speech()
            self._alarm()
            if self._silent_words is not None:
                mixer.say(self._silent_words, BLIND)
        if silent or (guidance and guidance.reason == advice.BLIND):
            if now_s - self._alarm_s >= _ALARM_S:
                self._alarm()
        elif guidance and guidance.advice == advice.UNSURE:
            self._beacon(tones.UNSURE, guidance.heading_rad, _UNSURE_S)
        elif guidance:
            if guidance.advice == advice.STOP and now_s - self._stop_s >= _STILL_STOP_S:
                self._stop_s = now_s
                mixer.play(panned(tones.STILL_STOP, 0))
            self._lead(guidance)

    def _lead(self, guidance: Guidance) -> None:
        if self._is_off_course() and math.isfinite(guidance.heading_rad):
            behind = math.cos(guidance.heading_rad) < 0
            # While stopped it shows the way to turn, and must not sound like walking on.
            period_s = _BEACON_S if guidance.advice == advice.GO else _UNSURE_S
            self._beacon(
                tones.BEACON_BEHIND if behind else tones.BEACON, guidance.heading_rad, period_s
            )
        elif guidance.advice == advice.GO and 0 < self._parameters.tick_s <= self._mixer.quiet_s:
            self._mixer.play(panned(tones.TICK, 0))

    def _beacon(self, sound: Array, heading_rad: float, period_s: float) -> None:
        if self._mixer.now_s - self._beacon_s >= period_s:
            self._beacon_s = self._mixer.now_s
            heading_rad = math.remainder(heading_rad, math.tau)
            self._mixer.play(panned(sound, heading_rad if math.isfinite(heading_rad) else 0))

    def _alarm(self) -> None:
        if self._mixer.now_s - self._alarm_s >= len(tones.ALARM) / tones.RATE_HZ:
            self._alarm_s = self._mixer.now_s
            self._mixer.play(panned(tones.ALARM, 0))

    def _is_off_course(self) -> bool:
        return self._mixer.now_s - self._off_course_s < _BEACON_LINGER_S


def _subject(event: Event) -> object:
    """A later sentence on the same subject makes an earlier one untrue."""
    return {SEEING: BLIND, BLIND: BLIND, GO: STOP, STOP: STOP}.get(event.event, event.id)
