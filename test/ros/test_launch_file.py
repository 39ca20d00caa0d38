import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks.harness import SOV_SEG, own_domain
from sov_seg.config import STAGES
from sov_seg.core.errors import InputError
from sov_seg.ros.launcher.launch_file import LAUNCH_FILE, Launch, declared_arguments


def processes(**given):
    return {process.name: process for process in Launch.read(given).processes}


def test_the_arguments_choose_the_nodes():
    assert list(processes()) == [*STAGES, "monitor", "view"]
    assert list(processes(composed="true", bag="walk", rviz="true")) == [
        "sov_seg_composed",
        "monitor",
        "view",
        "replay",
        "rviz",
    ]
    assert Path(processes(rviz="true")["rviz"].arguments[1]).is_file()


def test_a_users_text_stays_text():
    text = "my 'walk' $(env HOME) <1>; ä"
    assert processes(bag=text)["replay"].parameters["bag"] == text


def test_topics_are_remapped_inside_the_namespace():
    assert {"__ns:=/head", "left/image_raw:=/cam0/image"} <= set(
        processes(namespace="head", left_image="/cam0/image")["stereo"].arguments
    )


def test_the_users_own_dds_profile_is_kept(monkeypatch):
    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE", raising=False)
    assert Path(Launch.read({}).environment["FASTRTPS_DEFAULT_PROFILES_FILE"]).is_file()
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert Launch.read({}).environment["FASTRTPS_DEFAULT_PROFILES_FILE"] == "mine.xml"


def test_unknown_arguments_and_tags_are_refused(tmp_path):
    with pytest.raises(InputError, match="did you mean 'bag'"):
        Launch.read({"bags": "x"})
    with pytest.raises(InputError, match="true or false"):
        Launch.read({"rviz": "maybe"})
    (file := tmp_path / "other.xml").write_text('<launch><timer period="1"/></launch>')
    with pytest.raises(InputError, match="<timer period>"):
        Launch.read({}, file)


def test_the_headset_file_passes_only_arguments_that_exist():
    passed = {
        arg.get("name")
        for arg in ElementTree.parse(LAUNCH_FILE.with_name("headset.launch.xml")).findall(
            "include/arg"
        )
    }
    assert set() < passed <= declared_arguments().keys()


@pytest.mark.parametrize(
    ("parameter", "cause"),
    [
        ("alert_rang_m:=5", "unknown parameter 'alert_rang_m'"),
        ("alert_range_m:=500", "alert_range_m is 500.0; allowed"),
    ],
)
def test_a_node_refuses_a_bad_ros_parameter_by_name(parameter, cause):
    command = [Path(SOV_SEG).with_name("sov_seg_hazards"), "--ros-args", "-p", parameter]
    node = subprocess.run(
        command, env=own_domain(), capture_output=True, text=True, timeout=60, check=False
    )
    assert (node.returncode, cause in node.stderr) == (2, True)


def test_a_replay_that_waits_needs_no_governor():
    settings = [processes(rate=rate)["fusion"].parameters["set"] for rate in ("0.0", "0.5")]
    assert ["latency_budget_s=0" in setting for setting in settings] == [True, False]
