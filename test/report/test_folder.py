"""What `run --overwrite` may replace, and what it never may."""

import json
import os
import shutil
import signal
import time
from contextlib import nullcontext
from dataclasses import replace

import pytest
from disks import full_disk
from scenes import texture

from sov_seg import Config, InputError, open_recording
from sov_seg.cli.main import main
from sov_seg.cli.run import run
from sov_seg.core.files import write_image
from sov_seg.core.version import version
from sov_seg.report.folder import RunFolder
from sov_seg.report.ownership import MANIFEST


@pytest.fixture
def photos(tmp_path):
    for seed, name in enumerate("ab"):
        write_image(tmp_path / f"photos/{name}.png", texture(60, 80, seed))
    return tmp_path / "photos"


@pytest.fixture
def out(photos, tmp_path):
    """Holds an earlier run."""
    run(open_recording(photos), Config.load("letham"), tmp_path / "out")
    return tmp_path / "out"


def overwrite(out, source, *options):
    words = "run", source, "--out", out, "--overwrite", "--preset", "letham", *options
    return main(list(map(str, words)))


def contents(folder):
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_a_run_says_which_version_wrote_it(out):
    assert json.loads((out / "summary.json").read_text())["version"] == version()
    assert all(version() in (out / name).read_text() for name in ("config.yaml", "report.html"))
    assert "ground_odds" not in (out / "config.yaml").read_text()


def test_the_earlier_run_survives_an_input_that_does_not_decode(out, photos):
    before = contents(out)
    for photo in photos.iterdir():
        photo.write_text("not a picture")
    assert overwrite(out, photos) == 2
    assert contents(out) == before


@pytest.mark.parametrize("ending", ["an error", "Ctrl-C"])
def test_the_earlier_run_survives_a_run_that_ends_half_way(out, photos, ending):
    before, whole = contents(out), open_recording(photos)

    def entries():
        first, second = whole.entries()
        yield first
        if ending == "an error":
            raise InputError("the stick was pulled out")
        signal.raise_signal(signal.SIGINT)
        yield second

    with pytest.raises(InputError, match="stick") if ending == "an error" else nullcontext():
        run(replace(whole, entries=entries), Config.load("letham"), out, overwrite=True)
    assert contents(out) == before


def test_the_earlier_run_survives_a_full_disk_and_the_error_names_the_path(out, photos, capsys):
    before = contents(out)
    with full_disk(after_bytes=2000):
        assert overwrite(out, photos) == 2
    assert str(out) in capsys.readouterr().err
    assert contents(out) == before


@pytest.mark.parametrize("inside", ["pictures", "pictures/a.jpg", "overlay.mp4"])
def test_an_input_that_is_part_of_the_earlier_run_is_refused(out, inside, capsys):
    before = contents(out)
    assert overwrite(out, out / inside) == 2
    assert "is part of the run" in capsys.readouterr().err
    assert contents(out) == before


def test_an_input_and_a_config_inside_the_folder_are_kept(out, photos):
    before, inside = contents(out), photos.rename(out / "photos")
    options = "--config", out / "config.yaml", "--set", "hazards.alert_range_m=5"
    assert overwrite(out, inside, *options) == 0
    assert contents(out)["config.yaml"] == before["config.yaml"]
    assert Config.load(file=out / "resolved_config.yaml").hazards.alert_range_m == 5
    assert len(contents(inside)) == 2


@pytest.mark.parametrize("of_version_0_1", [False, True])
def test_labels_that_a_user_added_or_drew_on_are_kept(out, photos, of_version_0_1, capsys):
    if of_version_0_1:
        (out / MANIFEST).unlink()
    for name in ("labels/a.png", "labels/mine.png", "labels/drafts/b.png"):
        write_image(out / name, texture(60, 80))
        os.utime(out / name, (time.time() + 1,) * 2)
    before = contents(out)
    assert overwrite(out, photos) == 2
    assert "labels/a.png" in capsys.readouterr().err
    assert contents(out) == before

    for name in "ab":
        (photos / f"{name}.png").rename(photos / f"new_{name}.png")
    assert overwrite(out, photos) == 0
    labels = contents(out / "labels")
    assert set(labels) == {"a.png", "mine.png", "drafts/b.png", "new_a.png", "new_b.png"}
    assert labels["a.png"] == before["labels/a.png"]
    assert set(contents(out / "disparity")) == {"new_a.png", "new_b.png"}


def test_a_copy_of_a_run_can_be_replaced_again_and_again(out, photos, tmp_path):
    copy = shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copy)
    assert [overwrite(copy, photos) for _ in range(2)] == [0, 0]
    assert contents(copy).keys() == contents(out).keys()


def test_a_second_run_into_a_folder_is_refused_before_the_first_has_written(
    photos, tmp_path, capsys
):
    with RunFolder(tmp_path / "busy"):
        assert overwrite(tmp_path / "busy", photos) == 2
    assert "another run is writing" in capsys.readouterr().err
    assert overwrite(tmp_path / "busy", photos) == 0
