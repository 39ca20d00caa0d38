"""Plays guidance and events. It keeps its own time, and so alarms by itself when they stop."""

from importlib.util import find_spec
from typing import Any

from sov_seg.core.conditions import Condition
from sov_seg.core.errors import InputError
from sov_seg.events.event import Event
from sov_seg.ros.messages.channels import GUIDANCE
from sov_seg.ros.runtime.announcing import follow_events
from sov_seg.ros.runtime.node import Worker
from sov_seg.sound.soundscape import Soundscape
from sov_seg.sound.voice import has_voice, speak


class Sound(Worker):
    name = "sound"

    def setup(self) -> None:
        if not (has_voice() and find_spec("miniaudio")):
            raise InputError('sound:=true needs the `sound` extra: pip install ".[sound]"')
        from sov_seg.sound.speaker import Speaker

        self._soundscape = Soundscape(self.config.sound, speak)
        self._speaker = Speaker(self._soundscape.render)
        self._events: list[Event] = []
        packed = GUIDANCE.packed
        self.inbox.subscribe(packed.kind, f"sov_seg/{packed.name}", self._take_guidance, 1)
        follow_events(self, self._events.append)

    def retune(self) -> None:
        self._soundscape.tune(self.config.sound)

    def work(self) -> bool:
        events = self._events.copy()
        self._events.clear()
        # What came while nothing could be heard is old by the time it can.
        if failure := self._speaker.keep_playing():
            self.report({Condition.NO_SOUND: failure})
        else:
            self._soundscape.hear(events)
            self.report({})
        return False

    def finish(self) -> None:
        self._speaker.close()

    def _take_guidance(self, message: Any) -> None:
        self._soundscape.steer(GUIDANCE.decode(message))


NODE = Sound
