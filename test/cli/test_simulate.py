import numpy as np
import pytest

import sov_seg
from sov_seg.cli.main import main


def simulate(folder, *options):
    return main(["simulate", "--out", str(folder), "--size", "160", "96", *options])


def test_an_awkward_approach_is_written_with_the_rig_and_the_fault_asked_for(tmp_path):
    options = "--scene quay --rig chest_rgbd --height 1.1 --seconds 0.2 --fault frozen_depth:0.1"
    assert simulate(tmp_path, *options.split()) == 0
    entries, frames = zip(*sov_seg.open_recording(tmp_path).read(), strict=True)
    assert [(frame.left.shape[:2], frame.right) for frame in frames] == [((96, 160), None)] * 3
    assert entries[0].truth().ground[1] == pytest.approx(1.1, abs=0.04)
    assert np.array_equal(frames[1].depth.depth_m, frames[2].depth.depth_m, equal_nan=True)


def test_a_fault_of_a_part_that_the_rig_lacks_is_refused(tmp_path, capsys):
    assert simulate(tmp_path / "bag", "--rig", "chest_rgbd", "--fault", "frozen_eye:1") == 2
    assert "one eye" in capsys.readouterr().err
    assert not (tmp_path / "bag").exists()
