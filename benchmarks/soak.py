"""A long run of the graph on a looped walk with lost, corrupt and mistimed frames, killing each node once."""

import os
import time
from bisect import bisect
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import LaserScan

from benchmarks.harness import Graph
from benchmarks.timing import heading, row
from sov_seg.config import STAGES
from sov_seg.recordings.serialising import Serialised, serialise
from sov_seg.ros.launcher.transport import PROFILE
from sov_seg.simulation.walk import Walk

_FPS, _LAP_S = 10, 12
_LOST, _CORRUPT = 0.05, 0.01
_LEAP_NS = 4_000_000_000
# What a status other than blind, and a status of OK, promise at most.
_HAZARDS_AGE_S, _LABELS_AGE_S = 0.5, 1.2
_RESULTS = {"sov_seg/free_space": LaserScan, "sov_seg/labelled": DiagnosticArray}


def run(minutes: float) -> None:
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(PROFILE)
    graph, victims = Graph(), [*STAGES, "monitor", "view"]
    for topic, kind in _RESULTS.items():
        graph.listen(topic, kind, lambda _: None, raw=True)
    frames = _faulty_laps()
    first = next(frames)
    with graph:
        graph.wait_until_ready()
        graph.send(first)
        start_s, kills, memory = time.monotonic(), {}, []
        interval_s = 60 * minutes / (len(victims) + 2)
        for tick in range(round(60 * minutes * _FPS)):
            time.sleep(max(start_s + tick / _FPS - time.monotonic(), 0))
            graph.send(next(frames))
            if tick % (10 * _FPS) == 0:
                memory.append(graph.memory_mb())
            if len(kills) < len(victims) and tick / _FPS > interval_s * (len(kills) + 1.55):
                graph.nodes()[victims[len(kills)]].kill()
                kills[victims[len(kills)]] = time.monotonic()
        restarts, status = graph.log.count("starting it again"), graph.stop()

    hazards, labels = ([when for when, _ in graph.heard[topic]] for topic in _RESULTS)
    statuses = [
        (when, message.level[0])
        for when, message in graph.heard["sov_seg/status"]
        if when > labels[0]
    ]
    stale = [
        f"at {when - start_s:.1f} s, {name} {age_s:.2f} s old, "
        f"the next {[*times, np.inf][bisect(times, when)] - when:.3f} s later"
        for when, level in statuses
        for name, times, limit_s, promised in (
            ("hazards", hazards, _HAZARDS_AGE_S, level < 2),
            ("labels", labels, _LABELS_AGE_S, level == 0),
        )
        if promised and (age_s := when - times[bisect(times, when) - 1]) > limit_s
    ]
    healthy = [when for when, level in statuses if level == 0]
    # By half a second after a kill, nothing that was in flight is left.
    recovery_s = {
        name: max([*times, np.inf][bisect(times, when + 0.6)] for times in (healthy, labels)) - when
        for name, when in kills.items()
    }
    third = len(memory) // 3
    heading(f"Soak of {minutes:g} minutes", "What", "Result")
    row("Frames sent, with hazards, labelled", f"{tick + 1}, {len(hazards)}, {len(labels)}")
    row("Nodes killed, restarted", f"{len(kills)}, {restarts}")
    row("Tracebacks, exit status", f"{graph.log.count('Traceback')}, {status}")
    row("Statuses that passed a stale result as current", f"{len(stale)} of {len(statuses)}")
    for case in stale:
        row("Stale", case)
    row("Recovery, s", ", ".join(f"{name} {seconds:.1f}" for name, seconds in recovery_s.items()))
    row(
        "PSS by thirds of the run, MB",
        ", ".join(f"{np.median(memory[k * third : (k + 1) * third]):.0f}" for k in range(3)),
    )


def _faulty_laps() -> Iterator[list[Serialised]]:
    """Time leaps ahead in the middle of each lap, and back at its end."""
    frames, rng = (
        list(Walk.down_a_street(2002, _LAP_S, fps=_FPS).recording(_LAP_S)),
        np.random.default_rng(0),
    )
    for index in count():
        frame = frames[index % len(frames)]
        if index % len(frames) >= len(frames) // 2:
            frame = replace(
                frame,
                stamp_ns=frame.stamp_ns + _LEAP_NS,
                imu=replace(frame.imu, stamps_ns=frame.imu.stamps_ns + _LEAP_NS),
            )
        *others, right = serialise(frame)
        if rng.random() < _CORRUPT:
            right = right._replace(data=right.data.replace(b"bgr8", b"32F?", 1))
        yield others if rng.random() < _LOST else [*others, right]
