"""What is heard, found in the rendered samples."""

import math
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from telling import HALT, SIGHTLESS, STRAIGHT_ON, leftness_db, onsets_s, part

from sov_seg.events.event import Event
from sov_seg.guidance.results import UNSEEN, UNSURE, Guidance
from sov_seg.sound.parameters import SoundParameters
from sov_seg.sound.tones import RATE_HZ
from sov_seg.sound.track import Cue, render_track
from sov_seg.sound.voice import has_voice, speak

needs_voice = pytest.mark.skipif(not has_voice(), reason="needs the sound extra")
LONG = "vegetation at head height, 11 o'clock, 3 metres"


def heard(seconds, events=(), guidance=lambda _: STRAIGHT_ON, **parameters):
    """`events` are (time, event). Guidance is a function of time, and None is silence."""
    times_s = np.arange(round(10 * seconds)) / 10
    cues = [Cue(t, given) for t in times_s if (given := guidance(t))]
    cues += [Cue(*event) for event in events]
    return np.concatenate(list(render_track(cues, SoundParameters(**parameters), seconds)))


def new(kind="obstacle", bearing_rad=0.0, text=LONG, id=1, event="new"):
    return Event(0, event, text, id=id, kind=kind, bearing_rad=bearing_rad)


def sounding_s(sound):
    return np.flatnonzero(np.abs(sound).max(axis=1) > 100).max(initial=0) / RATE_HZ


def test_a_clear_walk_is_quiet_but_for_a_rare_tick():
    def glancing(t):
        return replace(
            STRAIGHT_ON, heading_rad=0.7 * math.sin(t) + 0.08, course_rad=0.7 * math.sin(t)
        )

    track = heard(25, guidance=glancing)
    assert onsets_s(track) == pytest.approx([10, 20], abs=0.2)
    assert track.any(axis=1).mean() < 0.002
    assert not heard(25, tick_s=0).any()


@pytest.mark.parametrize(
    ("heading_rad", "course_rad", "side"),
    [(0.3, 0, 1), (-0.3, 0, -1), (-0.3, -0.7, -1), (2.5, 0, 1), (0, 0.5, 0)],
    ids=["left", "right", "a left turn while looking further left", "behind", "facing it"],
)
def test_the_beacon_lies_the_way_to_walk_as_seen_from_the_head(heading_rad, course_rad, side):
    turn = replace(STRAIGHT_ON, heading_rad=heading_rad, course_rad=course_rad)
    track = heard(6, guidance=lambda t: turn if 1 <= t < 3 else STRAIGHT_ON)
    assert onsets_s(track)[0] == pytest.approx(1, abs=0.01)
    assert len(onsets_s(track)) >= 5
    assert np.sign(round(leftness_db(part(track, 1, 3)) / 6)) == side
    assert not part(track, 4, 6).any()


def test_being_unsure_or_stopped_is_never_silent_for_long():
    for guidance in (Guidance(UNSURE, 0, 0, 0.5, UNSEEN), HALT, SIGHTLESS):
        starts_s = onsets_s(heard(12, guidance=lambda _, own=guidance: own))
        assert np.diff([0, *starts_s, 12]).max() < 4.2


def test_the_short_sounds_differ_and_go_the_way_they_mean():
    kinds = "step_down", "step_up", "overhead", "obstacle", "approaching", "road_edge"
    events = {kind: new(kind) for kind in kinds} | {"stop": Event(0, "stop", "stop")}
    spectra = {}
    for name, event in events.items():
        sound = part(heard(1, [(0, event)], verbosity="none"), 0, 0.3)[:, 0]
        spectra[name] = np.abs(np.fft.rfft(sound[: 12 * 512].reshape(12, 512) * np.hanning(512)))
    for a, b in combinations(spectra.values(), 2):
        assert (a * b).sum() / np.linalg.norm(a) / np.linalg.norm(b) < 0.7
    pitch = {name: own[:7].argmax(axis=1) for name, own in spectra.items()}
    assert pitch["step_down"][0] > 2 * pitch["step_down"][-1]
    assert pitch["step_up"][-1] > 2 * pitch["step_up"][0]
    assert pitch["overhead"].min() > max(pitch["step_up"].max(), pitch["stop"].max())


def test_the_alarm_starts_by_itself_repeats_and_ends():
    track = heard(12, guidance=lambda t: None if 2 < t < 8 else STRAIGHT_ON, verbosity="none")
    assert onsets_s(track) == pytest.approx([2.5, 4.5, 6.5, 8], abs=0.2)


def test_a_graph_that_never_speaks_is_an_alarm():
    assert onsets_s(heard(4, guidance=lambda t: STRAIGHT_ON if t > 3 else None))[0] < 0.6


@needs_voice
def test_a_stop_cuts_off_speech_and_all_that_waits():
    events = [(0, new(bearing_rad=1)), (0, new(bearing_rad=1, id=2))]
    whole, cut = heard(8, events), heard(8, [*events, (1, Event(1, "stop", "stop"))])
    assert leftness_db(part(whole, 1, 2)) > 10
    after = part(cut, 1, 8)
    np.testing.assert_array_equal(after[:, 0], after[:, 1])
    assert 0.3 < sounding_s(after) < 1


@needs_voice
def test_a_short_sound_does_not_wait_for_speech():
    one = heard(3, [(0, new(bearing_rad=1))])
    two = heard(3, [(0, new(bearing_rad=1)), (1, new("drop", -1, id=2))])
    added = part(two, 0, 1.2) - part(one, 0, 1.2)
    assert onsets_s(added)[0] == pytest.approx(1, abs=0.01)
    assert leftness_db(added) < -10


@needs_voice
def test_speech_never_falls_far_behind():
    assert sounding_s(heard(9, [(0, new(id=key)) for key in range(10)])) < 6


@needs_voice
@pytest.mark.parametrize(
    ("verbosity", "spoken"), [("none", 0), ("urgent", 1), ("normal", 2), ("all", 3)]
)
def test_verbosity_chooses_the_sentences_and_keeps_the_short_sounds(verbosity, spoken):
    events = new("drop"), new(), new(event="nearer")
    lengths_s = [sounding_s(heard(4, [(0, event)], verbosity=verbosity)) for event in events]
    assert [length_s > 1 for length_s in lengths_s] == [index < spoken for index in range(3)]
    assert min(lengths_s) > 0.05


def test_the_volume_can_be_set_on_the_way():
    softer = SoundParameters(volume=0.2, verbosity="none")
    track = heard(3, [(0, new()), (1, softer), (2, new())], volume=0.8, verbosity="none")
    assert part(track, 0, 1).max() / part(track, 2, 3).max() == pytest.approx(4, rel=0.01)


@needs_voice
@pytest.mark.parametrize(
    "name", ['<break time="30s"/>', "\x0180S\x010A", "\0", "[[_:_:_:]]", "é 自転車 \udc80", "<!--"]
)
def test_a_class_name_is_spoken_as_text(name):
    """Neither a pause, a change of voice nor the end of the sentence."""
    plain, named = speak(LONG, 230), speak(f"{name} {LONG}", 230)
    assert 0.9 * len(plain) < len(named) < len(plain) + 5 * RATE_HZ
    assert np.abs(named[-len(plain) // 2 :]).max() > 0.5 * np.abs(plain).max()
