"""Two hosts, as network namespaces joined by a cable, with their own names and shared memory."""

import os
import shutil
import signal
import subprocess
import sys
import time

import pytest

from benchmarks.harness import FIRST_START_S, SOV_SEG
from sov_seg.ros.launcher.transport import PROFILE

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
DRIVER = """
import rclpy, sys, time
from sensor_msgs.msg import Image
rclpy.init()
camera = rclpy.create_node("driver").create_publisher(Image, "left/image_raw", 1)
print("publishing", flush=True)
for _ in range(10 * int(sys.argv[1])):
    camera.publish(Image())
    time.sleep(0.1)
"""


@pytest.fixture
def hosts(tmp_path):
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

    def start(host, *command, discovery="LOCALHOST", cwd=None, **variables):
        (memory := tmp_path / names[host]).mkdir(exist_ok=True)
        own = f'hostname {names[host]} && mount --bind "{memory}" /dev/shm && exec "$@"'
        environment = os.environ | {
            "ROS_DOMAIN_ID": "17",
            "ROS_AUTOMATIC_DISCOVERY_RANGE": discovery,
            **variables,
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
        started.append(
            subprocess.Popen(words, env=environment, cwd=cwd, stdout=subprocess.PIPE, text=True)
        )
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
            process.wait()
        for name in names:
            subprocess.run(["ip", "netns", "delete", name], check=False)


@pytest.fixture
def careless(tmp_path):
    """Every way in which a shell can point ROS 2 at the neighbour."""
    profile = shutil.copy(PROFILE, tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml")
    (server := tmp_path / "server.json").write_text('{"ROS_DISCOVERY_SERVER": "10.77.0.2:11811"}')
    return {
        "cwd": tmp_path,
        "discovery": "SUBNET",
        "ROS_STATIC_PEERS": "10.77.0.2",
        "ROS_DISCOVERY_SERVER": "10.77.0.2:11811",
        "FASTDDS_ENVIRONMENT_FILE": str(server),
        "FASTRTPS_DEFAULT_PROFILES_FILE": str(profile),
    }


def neighbour(start):
    """Names the headset as its peer, and ends once it has an image."""
    command = (sys.executable, "-c", SNOOP, FIRST_START_S)
    return start(1, *command, discovery="SUBNET", ROS_STATIC_PEERS="10.77.0.1")


def listening_addresses(start):
    sockets = start(0, "ss", "-Hltun").communicate()[0].splitlines()
    return {line.split()[4].rpartition(":")[0] for line in sockets}


def test_by_default_no_image_leaves_the_host(hosts, small_bag, careless):
    start, received_bytes = hosts
    snoop = neighbour(start)
    arguments = (f"bag:={small_bag}", "loop:=true", "composed:=true")
    start(0, SOV_SEG, "launch", *arguments, **careless)
    listener = (sys.executable, "-c", SNOOP, FIRST_START_S)
    assert start(0, SOV_SEG, "private", *listener).communicate()[0].strip() == "1"
    time.sleep(3)
    assert listening_addresses(start) == {"127.0.0.1"}
    assert received_bytes(1) < 20_000
    # A program on the headset needs no set-up. SUBNET is what a sourced Jazzy leaves.
    assert start(0, *listener, discovery="SUBNET").communicate()[0].strip() == "1"
    assert snoop.poll() is None


def test_a_driver_is_as_private_under_sov_seg_private_and_not_otherwise(hosts, careless):
    start, _ = hosts
    snoop = neighbour(start)
    driver = start(0, SOV_SEG, "private", sys.executable, "-c", DRIVER, 4, **careless)
    assert driver.stdout.readline() == "publishing\n"
    assert listening_addresses(start) == {"127.0.0.1"}
    assert (driver.wait(), snoop.poll()) == (0, None)
    start(0, sys.executable, "-c", DRIVER, 60, discovery="LOCALHOST")
    assert snoop.communicate(timeout=60)[0].strip() == "1"


def test_the_live_doctor_listens_on_this_host_alone(hosts, careless):
    start, _ = hosts
    doctor = start(0, SOV_SEG, "doctor", "--seconds", "1", **careless)
    addresses = set()
    while doctor.poll() is None:
        addresses |= listening_addresses(start)
        time.sleep(0.2)
    assert addresses == {"127.0.0.1"}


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
