"""Adds up the short sounds, which start at once, and speech, which waits its turn."""

from collections import deque
from typing import NamedTuple

import numpy as np

from sov_seg.core.arrays import Array
from sov_seg.sound.tones import RATE_HZ, samples

# By then the wearer has walked on too far for the sentence to be true.
_STALE_S = 2.5
# A short sound is heard first, and then its sentence.
_SPEECH_DELAY_S = 0.2
_PAUSE_S = 0.15


class _Clip(NamedTuple):
    start: int  # in samples
    sound: Array  # (N, 2)

    @property
    def end(self) -> int:
        return self.start + len(self.sound)


class _Sentence(NamedTuple):
    subject: object
    made_s: float
    sound: Array


class Mixer:
    """Its clock is the number of samples that it has given out."""

    def __init__(self) -> None:
        self._now = self._last_end = 0
        self._clips: list[_Clip] = []
        self._speech: _Clip | None = None
        self._waiting: deque[_Sentence] = deque()

    @property
    def now_s(self) -> float:
        return self._now / RATE_HZ

    @property
    def quiet_s(self) -> float:
        """For how long nothing has sounded."""
        return max(self._now - self._last_end, 0) / RATE_HZ

    @property
    def busy(self) -> bool:
        return bool(self._clips or self._speech or self._waiting)

    def play(self, sound: Array, delay_s: float = 0) -> None:
        self._clips.append(_Clip(self._now + samples(delay_s), sound))

    def say(self, sound: Array, subject: object) -> None:
        """Takes the place of what still waits to be said on the same subject."""
        self.drop(subject)
        self._waiting.append(_Sentence(subject, self.now_s, sound))

    def drop(self, subject: object) -> None:
        self._waiting = deque(own for own in self._waiting if own.subject != subject)

    def cut_speech(self) -> None:
        self._speech = None
        self._waiting.clear()

    def render(self, count: int) -> Array:
        """The next (count, 2) samples."""
        while self._waiting and self._speech is None:
            sentence = self._waiting.popleft()
            if self.now_s - sentence.made_s < _STALE_S:
                start_s = max(sentence.made_s + _SPEECH_DELAY_S, self.now_s + _PAUSE_S)
                self._speech = _Clip(samples(start_s), sentence.sound)
        block, end = np.zeros((count, 2), np.float32), self._now + count
        for clip in (*self._clips, *filter(None, [self._speech])):
            first, last = max(clip.start, self._now), min(clip.end, end)
            if first < last:
                part = clip.sound[first - clip.start : last - clip.start]
                block[first - self._now : last - self._now] += part
                self._last_end = max(self._last_end, last)
        self._clips = [clip for clip in self._clips if clip.end > end]
        if self._speech and self._speech.end <= end:
            self._speech = None
        self._now = end
        return block
