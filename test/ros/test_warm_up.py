"""A kernel that first compiles during a walk blinds the wearer for seconds."""

import gc
import subprocess
import sys
from dataclasses import replace

from numba.core.dispatcher import Dispatcher

from sov_seg import Pipeline
from sov_seg.config import STAGES
from sov_seg.ros.runtime.warm_up import exercise
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.walk import Walk


def compiled():
    kernels = [thing for thing in gc.get_objects() if type(thing) in Dispatcher.__subclasses__()]
    return {(own.__name__, str(signature)) for own in kernels for signature in own.signatures}


def test_warming_up_compiles_all_that_a_walk_needs():
    """In a process of its own, where no other test has loaded a kernel."""
    late = subprocess.run([sys.executable, __file__], capture_output=True, text=True, check=True)
    assert late.stdout.splitlines() == []


if __name__ == "__main__":
    walk = replace(Walk.down_a_street(7, 2), headset=Headset(640, 320, focal_px=320))
    frames = [walk.frame(index) for index in (0, 1, 2, 6, 10, 14, 18, 22)]
    rehearsal, pipeline = Pipeline(), Pipeline()
    for name in STAGES:
        exercise(name, getattr(rehearsal, name), rehearsal.config)
    early = compiled()
    assert early
    for frame in frames:
        pipeline.process(frame)
    sys.stdout.writelines(f"{kernel}\n" for kernel in compiled() - early)
