import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import pytest
import yaml
from scenes import texture

from sov_seg import Config, Pipeline, open_recording
from sov_seg.cli.main import COMMANDS, main
from sov_seg.core.files import write_image
from sov_seg.model.file import Model

SOV_SEG = Path(sys.executable).parent / "sov-seg"


def sov_seg(*words):
    return main([str(word) for word in words])


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        sov_seg(command, "--help")
    assert f"usage: sov-seg {command}" in capsys.readouterr().out


def test_run_writes_the_files_of_the_contract(bag, frames, model, tmp_path):
    assert sov_seg("run", bag, "--out", tmp_path) == 0
    result, name = Pipeline(model=model).process(frames[0]), f"{frames[0].stamp_ns}.png"
    labels, disparity, free = (
        cv2.imread(str(tmp_path / kind / name), cv2.IMREAD_UNCHANGED)
        for kind in ("labels", "disparity", "free")
    )
    np.testing.assert_array_equal(labels, result.labels)
    assert disparity.dtype == np.uint16
    np.testing.assert_allclose(disparity / 256, np.nan_to_num(result.view.disparity), atol=0.004)
    assert (free.shape, set(np.unique(free))) == (labels.shape, {0, 255})
    lines = [json.loads(line) for line in (tmp_path / "hazards.jsonl").read_text().splitlines()]
    assert [(line["stamp_ns"], line["status"], line["reasons"]) for line in lines] == [
        (frame.stamp_ns, "degraded", ["path unseen"]) for frame in frames
    ]
    assert json.loads((tmp_path / "summary.json").read_text())["frames"] == len(frames)
    assert Config.load(file=tmp_path / "config.yaml") == Config()
    video = cv2.VideoCapture(str(tmp_path / "overlay.mp4"))
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)) == (len(frames), 30)
    report = (tmp_path / "report.html").read_text()
    assert all(
        part in report
        for part in ("data:image/jpeg;base64", "tall_thin", "Median ms", "max_disparity")
    )


def test_a_simulated_hazard_reaches_the_hazards_file(tmp_path):
    assert (
        sov_seg(
            "simulate",
            "--scene",
            "step_down",
            "--seed",
            504,
            "--fps",
            8,
            "--seconds",
            3.9,
            "--out",
            tmp_path / "bag",
        )
        == 0
    )
    assert sov_seg("run", tmp_path / "bag", "--out", tmp_path / "out") == 0
    hazards = json.loads((tmp_path / "out/hazards.jsonl").read_text().splitlines()[-1])["hazards"]
    (step,) = (hazard for hazard in hazards if hazard["kind"] == "step_down")
    assert step["distance_m"] == pytest.approx(7 - 1.2 * 30 / 8, abs=0.2)
    events = map(json.loads, (tmp_path / "out/events.jsonl").read_text().splitlines())
    assert next(events)["text"].startswith("step down, ahead, ")
    assert ">step_down</th>" in (tmp_path / "out/report.html").read_text()


@pytest.fixture
def photos(tmp_path):
    write_image(tmp_path / "<b>photos" / "<img src=x onerror=alert(1)> é.png", texture(60, 80))
    return tmp_path / "<b>photos"


def test_names_with_markup_stay_text(photos, tmp_path):
    assert sov_seg("run", photos, "--out", tmp_path / "out") == 0
    report = (tmp_path / "out/report.html").read_text()
    assert "&lt;img src=x onerror=alert(1)&gt; é" in report
    assert "<img src=x" not in report
    assert "<b>" not in report


def test_an_earlier_run_is_never_lost_or_mixed_in_silence(photos, tmp_path, capsys):
    out = tmp_path / "out"
    sov_seg("run", photos, "--out", out)
    (out / "notes.txt").write_text("mine")
    next(photos.iterdir()).rename(photos / "new.png")
    assert sov_seg("run", photos, "--out", out) == 2
    assert "--overwrite" in capsys.readouterr().err
    assert sov_seg("run", photos, "--out", out, "--overwrite") == 0
    assert [path.name for path in (out / "labels").iterdir()] == ["new.png"]
    assert (out / "notes.txt").exists()
    write_image(photos / "labels/new.png", texture(60, 80))
    assert sov_seg("run", photos, "--out", photos, "--overwrite") == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_complete_outputs(small_bag, tmp_path, number):
    process = subprocess.Popen(
        [SOV_SEG, "run", small_bag, "--out", tmp_path], stderr=subprocess.PIPE, text=True
    )
    while process.poll() is None and not (tmp_path / "hazards.jsonl").exists():
        time.sleep(0.005)
    process.send_signal(number)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0
    assert (
        json.loads((tmp_path / "summary.json").read_text())["frames"]
        == len(list((tmp_path / "labels").iterdir()))
        < 20
    )


def test_convert_keeps_frames_and_truth_and_never_overwrites(small_bag, tmp_path, capsys):
    assert sov_seg("convert", small_bag, "--out", tmp_path / "copy") == 0
    (entry, frame), (copied_entry, copied) = (
        next(open_recording(path).read()) for path in (small_bag, tmp_path / "copy")
    )
    np.testing.assert_array_equal(frame.right, copied.right)
    np.testing.assert_array_equal(entry.truth().labels, copied_entry.truth().labels)
    assert sov_seg("convert", small_bag, "--out", tmp_path / "copy") == 2
    assert "exists already" in capsys.readouterr().err


def test_evaluate_prints_each_part_of_the_ablation(bag, capsys):
    assert sov_seg("evaluate", bag, "--ablation", "--json") == 0
    columns = json.loads(capsys.readouterr().out)
    assert list(columns) == ["network", "+ geometry, forests", "+ correction", "+ smoothing"]
    assert columns["+ smoothing"]["flicker_percent"] < columns["+ correction"]["flicker_percent"]
    assert columns["+ smoothing"]["ground_within_1deg_3cm_percent"] == 100


@pytest.fixture(scope="module")
def own_data(small_walk, tmp_path_factory):
    """Photos in which a user has marked a class of their own."""
    folder = tmp_path_factory.mktemp("own")
    for index in range(6):
        image, labels = small_walk.render(small_walk.headset.rig.left.rectified(), index * 0.6)
        own = np.where(labels <= 3, 10, 20).astype(np.uint8)
        place = np.s_[130:180, 30 + 50 * index : 110 + 50 * index]
        image[place], own[place] = (0, 215, 250), 30
        write_image(folder / f"images/{index}.png", image)
        own[:4] = 77
        write_image(folder / f"labels/{index}.png", own.astype(np.uint16))
    classes = [
        {"id": key, "name": name, "colour": [key, 0, 0]}
        for key, name in ((10, "floor"), (20, "<rest>"), (30, "tactile"), (40, "unseen"))
    ]
    (folder / "classes.yaml").write_text(
        yaml.safe_dump(
            {
                "classes": classes,
                "groups": {"low": ["floor", "tactile"], "high": ["<rest>", "unseen"]},
            }
        )
    )
    return folder


def test_users_train_their_own_classes(own_data, tmp_path, capsys):
    path = tmp_path / "own.npz"
    assert (
        sov_seg(
            "train", own_data, "--classes", own_data / "classes.yaml", "--analyse", "--out", path
        )
        == 0
    )
    printed = capsys.readouterr()
    assert "floor / tactile" in printed.out
    assert "ignored the label ids [77]" in printed.err
    assert sov_seg("evaluate", own_data, "--model", path, "--json") == 0
    figures = json.loads(capsys.readouterr().out)
    assert min(figures["iou_tactile"], figures["iou_floor"], figures["iou_<rest>"]) > 80
    assert sov_seg("train", own_data, "--out", path) == 2


def test_processes_and_a_cluster_train_the_same_model(small_bag, tmp_path):
    from distributed import LocalCluster

    def train(jobs, *options):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.npz"
        assert (
            sov_seg(
                "train",
                "--scene",
                "park",
                small_bag,
                "--preset",
                "paper",
                "--set",
                "features.superpixels=60",
                "--jobs",
                jobs,
                "--out",
                path,
                *options,
            )
            == 0
        )
        return Model.load(path)

    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        remote = train(cluster.scheduler_address, "--groups", "none")
        assert cluster.scheduler.n_tasks > 0
    local = train(2, "--groups", "none")
    assert local.ground_odds == 1
    assert (list(remote.priors), remote.layers.second) == (["park"], {})
    np.testing.assert_array_equal(remote.layers.first.threshold, local.layers.first.threshold)


def test_doctor_passes_a_sound_rig_and_reports_its_blind_zones(bag, capsys):
    assert sov_seg("doctor", bag) == 0
    report = capsys.readouterr().out
    assert all(
        part in report
        for part in (
            "/left/image_raw: 30.0 Hz",
            "796×388 bgr8",
            "ok    IMU mounting",
            "nearest ground: seen from",
            "head height",
        )
    )


def test_doctor_names_a_wrong_mounting_with_its_remedy(bag, capsys):
    assert sov_seg("doctor", bag, "--set", "ground.imu_pitch_deg=50") == 1
    assert "imu_pitch_deg" in capsys.readouterr().out


def test_real_swapped_eyes_are_named(data, tmp_path, capsys):
    (guess := tmp_path / "guess.txt").write_text(
        "P0: 500 0 320 0 0 500 240 0 0 0 1 0\nP1: 500 0 320 -30 0 500 240 0 0 0 1 0"
    )
    assert sov_seg("doctor", data / "surdis", "--calibration", guess) == 1
    assert "swapped" in capsys.readouterr().out
    assert sov_seg("run", data / "surdis", "--calibration", guess, "--out", tmp_path / "out") == 2
    assert "swapped" in capsys.readouterr().err


def test_reproduce_writes_the_tables_and_plots(data, tmp_path):
    for folder in ("kitti2015/train", "kitti2015/val", "camvid"):
        for part in (data / folder).iterdir():
            (copy := tmp_path / "data" / folder / part.name).mkdir(parents=True)
            for file in sorted(part.iterdir())[:2]:
                (copy / file.name).symlink_to(file)
    assert (
        sov_seg(
            "reproduce",
            tmp_path / "data",
            "--out",
            tmp_path / "out",
            "--seeds",
            1,
            "--seconds",
            0.3,
        )
        == 0
    )
    tables = (tmp_path / "out/tables.md").read_text()
    assert (tables.count("## "), tables.count("22 CObj, TH 0.8")) == (8, 2)
    assert "nan" not in tables
    assert cv2.imread(str(tmp_path / "out/context_simulated.png")).std() > 0


def test_a_bag_of_sensors_alone_is_not_reviewed(small_bag, tmp_path, capsys):
    assert sov_seg("review", small_bag, "--out", tmp_path / "out") == 2
    assert "`sov-seg run` shows" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
