"""The files in 0.1 were written by commit a6b777b, from the simulator, and must open for ever.

The model has a network of one layer. `votes.npz` holds a frame's superpixels, and what that commit's
classifier made of them with that model. The bag is the recorder's.
"""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import yaml
from scenes import superpixels

from sov_seg import Config, Pipeline, open_recording
from sov_seg.classifier.stage import Classifier
from sov_seg.core.classes import ClassSet
from sov_seg.core.table import Table
from sov_seg.model.file import Model

OLD = Path(__file__).parent / "0.1"


def votes_now_and_then(model, config):
    saved = np.load(OLD / "votes.npz")
    table = Table.of(dict(zip(saved["feature_names"].tolist(), saved["features"].T, strict=True)))
    votes = Classifier(config.classifier, model).process(
        replace(superpixels(saved["segments"]), table=table)
    )
    return votes.table.select(saved["vote_names"].tolist()), saved["votes"]


@pytest.mark.parametrize("file", [None, OLD / "config.yaml"])
def test_the_model_votes_as_it_did_also_once_saved_in_the_present_format(file, tmp_path):
    Model.load(OLD / "model.npz").save(tmp_path / "new.npz")
    for path in (OLD / "model.npz", tmp_path / "new.npz"):
        now, then = votes_now_and_then(Model.load(path), Config.load(file=file))
        np.testing.assert_allclose(now, then, atol=1e-5)


def test_ground_odds_come_from_the_model_unless_they_are_set():
    other = replace(Model.load(OLD / "model.npz"), ground_odds=0.9)
    assert not np.allclose(*votes_now_and_then(other, Config()), atol=0.01, equal_nan=True)
    as_before = Config.load(settings=["classifier.ground_odds=0.2"])
    np.testing.assert_allclose(*votes_now_and_then(other, as_before), atol=1e-5)


@pytest.mark.parametrize("name", ["config.yaml", "rig.yaml"])
def test_every_value_of_a_config_or_rig_file_is_taken(name):
    loaded = asdict(Config.load(file=OLD / name))
    for node, block in yaml.safe_load((OLD / name).read_text()).items():
        assert block["ros__parameters"].items() <= loaded[node.removeprefix("/**/")].items()


def test_the_class_file_opens():
    assert ClassSet.load(OLD / "classes.yaml") == Model.load(OLD / "model.npz").classes


def test_the_recorded_bag_opens_whole_and_the_model_labels_it():
    recording = open_recording(OLD / "walk")
    first, second = recording
    assert not recording.problems
    assert (first.stamp_ns, second.stamp_ns) == (1_000_000_000_000, 1_000_200_000_000)
    assert (second.left.sum(), second.right.sum(), len(second.imu)) == (3649804, 3633689, 40)
    assert second.rig.baseline_m == pytest.approx(0.4)
    assert np.nanmedian(second.depth.depth_m) == pytest.approx(2.829)
    assert Pipeline(model=Model.load(OLD / "model.npz")).process(first).labels.any()
