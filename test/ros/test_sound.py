"""The sound node alone, playing to a PulseAudio server of the test's own, which is listened to."""

import json
import shutil
import subprocess
import time
from contextlib import contextmanager

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient
from std_msgs.msg import String
from telling import STRAIGHT_ON, leftness_db

from benchmarks.harness import Graph
from sov_seg.events.event import Event
from sov_seg.ros.messages.channels import GUIDANCE
from sov_seg.ros.messages.converting import header
from sov_seg.sound.tones import RATE_HZ, samples
from sov_seg.sound.voice import has_voice

pytestmark = pytest.mark.skipif(
    not (has_voice() and shutil.which("pulseaudio") and shutil.which("parec")),
    reason="needs the sound extra, pulseaudio and parec",
)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def headphones(graph, folder):
    """Gives a function that returns the last second of what was played."""
    modules = "module-null-sink norewinds=1", f"module-native-protocol-unix socket={folder}/socket"
    server = "pulseaudio", "-n", "--exit-idle-time=-1", *(f"--load={own}" for own in modules)
    listener = "parec", "-d", "null.monitor", f"--rate={RATE_HZ}", "--latency-msec=20"

    def last_second():
        data = (folder / "heard").read_bytes()
        return np.frombuffer(data, np.int16, len(data) // 4 * 2).reshape(-1, 2)[-RATE_HZ:] * 1.0

    with running(*server, stderr=subprocess.DEVNULL), (folder / "heard").open("wb") as file:
        graph.wait((folder / "socket").exists)
        with running(*listener, stdout=file):
            yield last_second


def test_it_waits_for_headphones_alarms_by_itself_and_plays_events(tmp_path, monkeypatch):
    (tmp_path / "no_cards.conf").touch()
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "no_cards.conf"))
    monkeypatch.setenv("PULSE_SERVER", f"unix:{tmp_path}/socket")
    for name in ("PULSE_RUNTIME_PATH", "PULSE_STATE_PATH", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    graph = Graph(sound="true", sensing="false", labelling="false", set="sound.tick_s=0")
    graph.listen("sov_seg/node_status", DiagnosticStatus, lambda own: own.message)
    guidance = graph.node.create_publisher(GUIDANCE.packed.kind, "sov_seg/packed/guidance", 5)
    events = graph.node.create_publisher(String, "sov_seg/events", 5)
    tuner = AsyncParameterClient(graph.node, "sound")

    def status():
        return [message for _, message in graph.heard["sov_seg/node_status"][-1:]]

    def guide_until(condition):
        message = GUIDANCE.packed.message(STRAIGHT_ON, header(0, "wearer"))
        graph.wait(lambda: guidance.publish(message) or condition())

    def hear(bearing_rad):
        guide_until(lambda: len(last_second()) and not last_second().any())
        event = Event(0, "new", "drop", id=1, kind="drop", bearing_rad=bearing_rad)
        events.publish(String(data=json.dumps(event.record())))
        guide_until(lambda: last_second()[: -samples(0.2)].any())
        return last_second()

    with graph:
        graph.wait(lambda: status() == ["degraded: no sound"])
        with headphones(graph, tmp_path) as last_second:
            graph.wait(lambda: status() == ["ok"] and last_second().any())
            loud = hear(0.8)
            assert tuner.wait_for_services(30)
            tuner.set_parameters([Parameter("volume", value=0.1)])
            time.sleep(0.2)
            soft = hear(-0.8)
            guide_until(lambda: not last_second().any())
            graph.wait(lambda: last_second().any())
        graph.wait(lambda: status() == ["degraded: no sound"])
    assert leftness_db(loud) > 10 > -10 > leftness_db(soft)
    assert soft.max() < loud.max() / 3
    assert graph.process.returncode == 0
    assert "Traceback" not in graph.log
