"""A walk on the video's clock: what held when, what the wearer was told, and what they heard."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import pairwise

from sov_seg.config import Config
from sov_seg.core.conditions import Findings, Level, worst_level
from sov_seg.core.table import Table
from sov_seg.core.timeline import STILL_INTERVAL_NS
from sov_seg.events.announcer import NO_FRAMES_S
from sov_seg.events.event import BLIND, SEEING, Event
from sov_seg.guidance.results import NO_GUIDANCE, STOP, UNSURE, Guidance
from sov_seg.hazards.results import Kind
from sov_seg.sound.soundscape import SILENCE_S
from sov_seg.sound.track import Cue

_STILL_S = 1.0
# A longer gap is a clock that was set, or a pause that nobody would sit through.
_MAX_HELD_S = 60.0
# An event may be read a little after the frames that follow its own.
_LOOK_BACK_FRAMES = 300
_BLIND_ROW = Level.BLIND.name.lower()
_ROWS = (*Kind.__members__, UNSURE, STOP, Level.DEGRADED.name.lower(), _BLIND_ROW)


@dataclass
class Moment:
    """An entry of the report's list."""

    time_s: float
    event: str
    text: str
    reason: str
    picture: str = ""  # a path in the run's folder
    lasted_s: float | None = None  # of a blind spell that ended


class Story:
    """Time starts at the first frame."""

    def __init__(self, config: Config) -> None:
        self._config = config  # the latest
        self.moments: list[Moment] = []
        self.cues: list[Cue] = []
        self.times_s: dict[str, float] = {}  # by the name of the frame
        self._frames: list[tuple[int, float]] = []
        self._step_s = 0.0
        self._runs: dict[str, list[list[float]]] = defaultdict(list)
        self._open_rows: set[str] = set()
        self._spell: Moment | None = None

    @property
    def seconds(self) -> float:
        """A blind spell that outlasts the frames is given a moment, so that it shows."""
        spell_s = self._spell.time_s + _STILL_S if self._spell else 0.0
        return max(self.last_frame_s + self._step_s, spell_s)

    @property
    def last_frame_s(self) -> float:
        return self._frames[-1][1] if self._frames else 0.0

    def add_frame(
        self, name: str, stamp_ns: int, hazards: Table, guidance: Guidance, findings: Findings
    ) -> None:
        self.times_s[name] = time_s = self._advance(stamp_ns)
        rows = {Kind(int(kind)).name for kind in hazards["kind"]}
        self._hold(rows | {guidance.advice, worst_level(findings).name.lower()}, time_s)
        if guidance is not NO_GUIDANCE:
            # An hour's routes would fill the memory, and are not heard.
            self.cues.append(Cue(time_s, replace(guidance, route_m=NO_GUIDANCE.route_m)))

    def add_event(self, event: Event) -> Moment:
        moment = Moment(self._time_of(event.stamp_ns), event.event, event.text, event.reason)
        if event.event == BLIND:
            self._spell = self._spell or moment
        elif event.event == SEEING and self._spell:
            self._spell.lasted_s, self._spell = moment.time_s - self._spell.time_s, None
        self.moments.append(moment)
        self.cues.append(Cue(moment.time_s, event))
        return moment

    def retune(self, config: Config) -> None:
        """Parameters were set during the walk."""
        before, self._config = self._config.to_dict(), config
        for section, values in config.to_dict().items():
            for name, value in values.items():
                if value != (was := before[section].get(name)):
                    text = f"{section}.{name} set to {value}"
                    self.moments.append(Moment(self.last_frame_s, "setting", text, f"it was {was}"))
        self.cues.append(Cue(self.last_frame_s, config.sound))

    def unannounced_silences(self) -> list[Moment]:
        """Spells without guidance of which no event told, as when its node died."""
        guided_s = [cue.time_s for cue in self.cues if isinstance(cue.given, Guidance)]
        blind = [own for own in self.moments if own.event == BLIND]
        reason = "no guidance came, and no event told of it"
        return [
            Moment(start_s + SILENCE_S, BLIND, "no signal", reason, "", end_s - start_s - SILENCE_S)
            for start_s, end_s in pairwise([0.0, *guided_s, self.last_frame_s])
            if end_s - start_s > SILENCE_S
            and not any(own.time_s <= end_s and self._end_of(own) >= start_s for own in blind)
        ]

    def timeline(self) -> dict[str, list[list[float]]]:
        """For each kind of hazard, advice and level that occurred, from when to when it held."""
        self._hold(set(), self.last_frame_s + self._step_s)
        # The wearer is told that they see again a little after the frames say so.
        spells = [own for own in self.moments if own.event == BLIND]
        told = [[own.time_s, self._end_of(own)] for own in spells]
        runs = {**self._runs, _BLIND_ROW: _merged([*self._runs[_BLIND_ROW], *told])}
        return {name: runs[name] for name in _ROWS if runs.get(name)}

    def _end_of(self, spell: Moment) -> float:
        return self.seconds if spell.lasted_s is None else spell.time_s + spell.lasted_s

    def _advance(self, stamp_ns: int) -> float:
        time_s = last_s = self.last_frame_s
        if self._frames:
            gap_ns = stamp_ns - self._frames[-1][0]
            if gap_ns == STILL_INTERVAL_NS:
                self._step_s = _STILL_S
            elif 0 < gap_ns / 1e9 <= NO_FRAMES_S:
                self._step_s = gap_ns / 1e9
            elif gap_ns > 0:
                self._hold({_BLIND_ROW}, last_s + NO_FRAMES_S)
                time_s += gap_ns / 1e9 if gap_ns / 1e9 <= _MAX_HELD_S else _STILL_S
            if time_s == last_s:
                time_s += self._step_s
        self._frames.append((stamp_ns, time_s))
        return time_s

    def _hold(self, rows: set[str], time_s: float) -> None:
        """From now on, these rows hold."""
        for name in self._open_rows:
            self._runs[name][-1][1] = time_s
        for name in rows - self._open_rows:
            self._runs[name].append([time_s, time_s])
        self._open_rows = rows

    def _time_of(self, stamp_ns: int) -> float:
        for frame_ns, time_s in reversed(self._frames[-_LOOK_BACK_FRAMES:]):
            if 0 <= (since_s := (stamp_ns - frame_ns) / 1e9) <= _MAX_HELD_S:
                return time_s + since_s
        return self.last_frame_s


def _merged(runs: list[list[float]]) -> list[list[float]]:
    merged: list[list[float]] = []
    for start_s, end_s in sorted(runs):
        if not merged or start_s > merged[-1][1]:
            merged.append([start_s, end_s])
        merged[-1][1] = max(merged[-1][1], end_s)
    return merged
