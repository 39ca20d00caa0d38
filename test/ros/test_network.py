"""Two hosts, as network namespaces joined by a cable, with their own names and shared memory."""

import os
import shutil
import signal
import subprocess
import sys

import pytest

from benchmarks.harness import FIRST_START_S, SOV_SEG

SNOOP = """
import rclpy, sys, time
from sensor_msgs.msg import Image
rclpy.init()
node, heard = rclpy.create_node("snoop"), set()
for topic in ("left/image_raw", "sov_seg/labels"):
    node.create_subscription(Image, topic, lambda _, topic=topic: heard.add(topic), 1)
end = time.monotonic() + float(sys.argv[1])
while time.monotonic() < end and not heard:
    rclpy.spin_once(node, timeout_sec=0.1)
print(len(heard))
"""


@pytest.fixture
def hosts():
    names = [f"sov{os.getpid()}{letter}" for letter in "ab"]
    if (
        not shutil.which("ip")
        or subprocess.run(
            ["ip", "netns", "add", names[0]], capture_output=True, check=False
        ).returncode
    ):
        pytest.skip("needs iproute2 and the right to make network namespaces")
    commands = [
        f"netns add {names[1]}",
        f"-n {names[0]} link add cable type veth peer name cable netns {names[1]}",
    ]
    for number, name in enumerate(names, 1):
        steps = (
            f"addr add 10.77.0.{number}/24 dev cable",
            "link set cable up",
            "link set lo up",
            "route add default dev cable",
        )
        commands += [f"-n {name} {step}" for step in steps]
    started = []

    def start(host, *command, discovery="LOCALHOST"):
        own = f'hostname {names[host]} && mount -t tmpfs none /dev/shm && exec "$@"'
        environment = os.environ | {
            "ROS_DOMAIN_ID": "17",
            "ROS_AUTOMATIC_DISCOVERY_RANGE": discovery,
        }
        words = [
            "ip",
            "netns",
            "exec",
            names[host],
            "unshare",
            "--mount",
            "--uts",
            "sh",
            "-c",
            own,
            "sh",
            *map(str, command),
        ]
        started.append(subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True))
        return started[-1]

    def received_bytes(host):
        return int(
            subprocess.check_output(
                [
                    "ip",
                    "netns",
                    "exec",
                    names[host],
                    "cat",
                    "/sys/class/net/cable/statistics/rx_bytes",
                ]
            )
        )

    try:
        for command in commands:
            subprocess.run(["ip", *command.split()], check=True)
        yield start, received_bytes
    finally:
        for process in started:
            process.send_signal(signal.SIGINT)
            process.communicate()
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


def test_by_default_no_image_leaves_the_host(hosts, small_bag, tmp_path):
    start, received_bytes = hosts
    snoop = start(1, sys.executable, "-c", SNOOP, FIRST_START_S, discovery="SUBNET")
    # SUBNET is what a sourced ROS 2 Jazzy leaves in the environment.
    graph = start(
        0, SOV_SEG, "launch", f"bag:={small_bag}", "rate:=0.5", "composed:=true", discovery="SUBNET"
    )
    assert graph.wait(FIRST_START_S) == 0
    assert snoop.poll() is None
    assert received_bytes(1) < 20_000


def test_on_request_the_labelling_stages_run_on_a_second_host(hosts, small_bag):
    start, received_bytes = hosts
    start(1, SOV_SEG, "launch", "network:=true", "sensing:=false")
    snoop = start(1, sys.executable, "-c", SNOOP, FIRST_START_S, discovery="SUBNET")
    assert (
        start(
            0,
            SOV_SEG,
            "launch",
            f"bag:={small_bag}",
            "rate:=0",
            "network:=true",
            "labelling:=false",
        ).wait(FIRST_START_S)
        == 0
    )
    assert snoop.communicate(timeout=10)[0].strip() == "1"
    assert received_bytes(1) > 5_000_000
