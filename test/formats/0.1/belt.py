"""Turns hazards into cues for a belt of five motors. Replace `Belt.cue` with your device's call."""

import math
import time
from contextlib import suppress

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

MOTORS = ("far right", "right", "front", "left", "far left")
KINDS = "- obstacle overhead step_up step_down stairs_up stairs_down drop road_edge approaching"
SILENCE_S = 0.5


class Belt(Node):
    def __init__(self) -> None:
        super().__init__("belt")
        self.seeing_s = self.hazards_s = -math.inf
        self.create_subscription(DiagnosticStatus, "sov_seg/status", self.on_status, 1)
        self.create_subscription(PointCloud2, "sov_seg/hazards", self.on_hazards, 1)
        self.create_timer(0.25, self.watch)

    def on_status(self, status: DiagnosticStatus) -> None:
        blind = status.level >= DiagnosticStatus.ERROR
        self.seeing_s = -math.inf if blind else time.monotonic()

    def watch(self) -> None:
        """Blind and silent are the same to the wearer: stop."""
        if time.monotonic() - min(self.seeing_s, self.hazards_s) > SILENCE_S:
            self.cue("all", 1.0, "I cannot see")

    def on_hazards(self, cloud: PointCloud2) -> None:
        self.hazards_s = time.monotonic()
        rows = np.frombuffer(cloud.data, [(field.name, "f4") for field in cloud.fields])
        for hazard in rows[:1]:  # the most urgent
            motor = MOTORS[int(np.clip(np.rint(hazard["bearing_rad"] / 0.35), -2, 2)) + 2]
            strength = min(1.0, 1 / max(float(hazard["distance_m"]), 0.1))
            self.cue(motor, strength, KINDS.split()[int(hazard["kind"])])

    def cue(self, motor: str, strength: float, word: str) -> None:
        print(f"{motor} {strength:.1f} {word}", flush=True)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Belt())
