"""Guides with a belt of five motors. Replace `Belt.cue` with your device's call."""

import time
from contextlib import suppress

import numpy as np
import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from sensor_msgs.msg import PointCloud2

MOTORS = ("far right", "right", "front", "left", "far left")
MOTOR_RAD, SILENCE_S = 0.3, 0.5
ADVICE = {1: "go", 2: "unsure", 3: "stop"}


class Belt(Node):
    def __init__(self) -> None:
        super().__init__("belt")
        self.heard_s, self.motor, self.last = time.monotonic(), 0, ("", "")
        self.create_subscription(PointCloud2, "sov_seg/guidance", self.on_guidance, 1)
        self.create_timer(0.1, self.watch)

    def on_guidance(self, cloud: PointCloud2) -> None:
        self.heard_s = time.monotonic()
        (row,) = np.frombuffer(cloud.data, [(field.name, "f4") for field in cloud.fields])
        if (advice := ADVICE[int(row["advice"])]) == "stop":
            self.cue("all", advice)
            return
        # A belt points along the course, wherever the head looks.
        turn = np.angle(np.exp(1j * (row["heading_rad"] - row["course_rad"]))) / MOTOR_RAD
        if abs(turn - self.motor) > 0.7:  # more than half way, so that two motors do not alternate
            self.motor = int(np.clip(np.rint(turn), -2, 2))
        self.cue(MOTORS[self.motor + 2], advice)

    def watch(self) -> None:
        """Silence never means safe."""
        if time.monotonic() - self.heard_s > SILENCE_S:
            self.cue("all", "no guidance")

    def cue(self, motor: str, pattern: str) -> None:
        """The pattern plays until the next one."""
        if (motor, pattern) != self.last:
            self.last = motor, pattern
            print(f"{motor}: {pattern}", flush=True)


if __name__ == "__main__":
    rclpy.init()
    with suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Belt())
