import os
from pathlib import Path

import pytest
from scenes import SMALL_HEADSET

from sov_seg.cli.convert import write_bag
from sov_seg.model.file import Model
from sov_seg.simulation.headset import Headset
from sov_seg.simulation.walk import Walk

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("SOV_SEG_DATA"):
        pytest.skip("needs the real data sets: set SOV_SEG_DATA (see docs/training.md)")
    return Path(os.environ["SOV_SEG_DATA"]).resolve()


@pytest.fixture(scope="session")
def model():
    return Model.load()


@pytest.fixture(scope="session")
def walk():
    """The reference headset on a street that nothing was trained or tuned on."""
    return Walk.down_a_street(901, 4)


@pytest.fixture(scope="session")
def frames(walk):
    return [walk.frame(index) for index in range(12)]


@pytest.fixture(scope="session")
def bag(walk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("walk") / "bag"
    write_bag(walk.recording(0.4), folder)
    return folder


@pytest.fixture(scope="session")
def small_walk():
    return Walk.down_a_street(902, 4, SMALL_HEADSET, fps=10)


@pytest.fixture(scope="session")
def small_bag(small_walk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("small_walk") / "bag"
    write_bag(small_walk.recording(2), folder)
    return folder


@pytest.fixture(scope="session")
def rgbd_frames():
    """Four seconds from a small colour camera with aligned depth and an IMU."""
    headset = Headset(width=320, height=180, focal_px=200, rgbd=True)
    return list(Walk.down_a_street(903, 5, headset, fps=15).recording(4))


def pytest_collection_modifyitems(items):
    """The graph goes last, when the other tests have compiled its kernels."""
    items.sort(key=lambda item: item.path.parent.name == "ros")
