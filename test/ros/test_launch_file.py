import re
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from benchmarks.harness import SOV_SEG, own_domain
from sov_seg.config import STAGES, Config
from sov_seg.core.errors import InputError
from sov_seg.core.files import share_folder
from sov_seg.ros.launcher.launch_file import LAUNCH_FILE, Launch, declared_arguments
from sov_seg.sensors.streams import STREAMS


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


def test_with_a_bag_the_topic_arguments_choose_from_the_bag():
    nodes = processes(bag="walk", camera="oak", left_image="/oak/left/image_raw")
    chosen = nodes["replay"].parameters["topics"].split()
    assert {"camera:=oak", "left_image:=/oak/left/image_raw"} < set(chosen)
    assert nodes["stereo"].arguments == processes()["stereo"].arguments
    assert nodes["stereo"].parameters["camera"] == ""


def test_the_launch_file_names_every_stream_with_the_graphs_own_topic():
    defaults = {name: default for name, (default, _) in declared_arguments().items()}
    for name in STREAMS.keys() - {"tf_static"}:
        assert defaults[name] == STREAMS[name].topic


def test_the_users_own_dds_profile_is_kept_only_on_the_network(monkeypatch):
    def profile(network):
        return Launch.read({"network": network}).environment["FASTRTPS_DEFAULT_PROFILES_FILE"]

    monkeypatch.delenv("FASTRTPS_DEFAULT_PROFILES_FILE", raising=False)
    assert Path(profile("true")).is_file()
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", "mine.xml")
    assert profile("true") == "mine.xml"
    assert Path(profile("false")).is_file()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("RMW_IMPLEMENTATION", "rmw_zenoh_cpp"),
        ("RMW_IMPLEMENTATION", "rmw_cyclonedds_cpp"),
        ("ROS_DISTRO", "humble"),
    ],
)
def test_where_privacy_cannot_hold_nothing_starts_unless_asked(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(InputError, match=f"{value}.*network:=true"):
        Launch.read({})
    assert Launch.read({"network": "true"}).environment[name] == value


def test_a_node_that_refuses_interrupts_a_launcher_that_would_respawn_it():
    # A shell hands an ignored SIGINT to what it starts in the background.
    respawning = "import signal, subprocess, sys\nsignal.signal(signal.SIGINT, signal.SIG_DFL)\n"
    respawning += "for _ in range(3): subprocess.run(sys.argv[1:])"
    node = [Path(SOV_SEG).with_name("sov_seg_monitor"), "--ros-args", "-p", "set:=no.such=1"]
    environment = Launch.read({}).environment | {"ROS_DOMAIN_ID": own_domain()["ROS_DOMAIN_ID"]}
    launcher = subprocess.run(
        [sys.executable, "-c", respawning, *node],
        env=environment,
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert launcher.returncode == -signal.SIGINT
    assert launcher.stderr.count("unknown stage") == 1


def test_the_headset_file_fits_its_drivers_and_the_package_installs_them():
    headset = ElementTree.parse(LAUNCH_FILE.with_name("headset.launch.xml"))
    values = {
        arg.get("name"): arg.get("default") or arg.get("value") for arg in headset.iter("arg")
    }
    assert values["depth_image"] == "/structure/depth_raw/image"
    layout = Config.load(file=share_folder() / "config/rigs/headset.yaml").stereo.layout
    assert (values["width"], values["height"], layout) == ("640", "480", "luma_chroma")
    installed = {tag.text for tag in ElementTree.parse(share_folder() / "package.xml").getroot()}
    assert {node.get("pkg") for node in headset.iter("node")} <= installed


def test_unknown_arguments_and_tags_are_refused(tmp_path):
    with pytest.raises(InputError, match="did you mean 'bag'"):
        Launch.read({"bags": "x"})
    with pytest.raises(InputError, match="true or false"):
        Launch.read({"rviz": "maybe"})
    (file := tmp_path / "other.xml").write_text('<launch><timer period="1"/></launch>')
    with pytest.raises(InputError, match="<timer period>"):
        Launch.read({}, file)


def test_no_launch_file_compares_with_an_empty_word_which_upstream_never_matches():
    for file in LAUNCH_FILE.parent.glob("*.xml"):
        assert not re.search(r"equals \$\([^)]*\) ''", file.read_text())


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


@pytest.mark.parametrize(
    ("given", "waits"),
    [({"bag": "walk", "rate": "0"}, True), ({"bag": "walk"}, False), ({"rate": "0"}, False)],
)
def test_only_a_replay_that_waits_is_not_watched_for_late_frames(given, waits):
    assert processes(**given)["guidance"].parameters["replay_waits"] is waits
