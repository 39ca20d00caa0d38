"""The node graph at the camera's rate, replay included."""

import os
import struct
import time
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import CameraInfo, LaserScan

from benchmarks.harness import FIRST_START_S, Graph
from benchmarks.stages import SEED
from benchmarks.timing import heading, row
from sov_seg.cli.convert import write_bag
from sov_seg.fusion.policy import POLICY_NAMES
from sov_seg.simulation.walk import Walk

_SECONDS = 8
# The small message that goes out just before each left image, and those that follow each result.
_TOPICS = {
    "left/camera_info": CameraInfo,
    "sov_seg/labelled": DiagnosticArray,
    "sov_seg/free_space": LaserScan,
}


def stamp_of(raw: bytes) -> tuple[int, int]:
    return struct.unpack_from("<iI", raw, 4)


def run(folder: Path) -> None:
    write_bag(Walk.down_a_street(SEED, _SECONDS).recording(_SECONDS), bag := folder / "graph_walk")
    heading(
        "The graph on a simulated walk",
        "Launch",
        "Labelled %",
        "Labels p95 ms",
        "Hazards %",
        "Hazards p95 ms",
        "Lowest level",
        "PSS MB",
        "First labels s",
    )
    _measure("30 Hz", bag=bag)
    _measure("15 Hz", bag=bag, rate=0.5)
    _measure("30 Hz, composed", bag=bag, composed=True)
    os.environ["NUMBA_CACHE_DIR"] = str(folder / "empty_cache")
    _measure("30 Hz, first compilation", bag=bag)
    del os.environ["NUMBA_CACHE_DIR"]


def _measure(name: str, **arguments: object) -> None:
    graph = Graph(**arguments)
    for topic, kind in _TOPICS.items():
        graph.listen(topic, kind, stamp_of, raw=True)
    with graph:
        graph.wait(lambda: graph.heard["sov_seg/labelled"], FIRST_START_S)
        time.sleep(_SECONDS / 2)
        memory_mb = graph.memory_mb()
        graph.process.wait()
    sent, *results = ({stamp: when for when, stamp in graph.heard[topic]} for topic in _TOPICS)
    cells = []
    for result in results:
        delays = [when - sent[stamp] for stamp, when in result.items() if stamp in sent]
        cells += [round(100 * len(delays) / len(sent)), round(1000 * np.percentile(delays, 95))]
    levels = [
        pair.value
        for _, status in graph.heard["sov_seg/status"]
        for pair in status.values
        if pair.key == "policy"
    ]
    row(
        name,
        *cells,
        max(levels, key=POLICY_NAMES.index),
        round(memory_mb),
        min(results[0].values()) - graph.started_s,
    )
