import json
import pickle
from dataclasses import replace

import numpy as np
import pytest
from disks import full_disk

from sov_seg.core.errors import InputError
from sov_seg.features.appearance import AppearanceNetwork
from sov_seg.model.file import Model
from sov_seg.training.forests import Growth, grow_layers


@pytest.fixture(scope="module")
def small(model):
    rng = np.random.default_rng(0)
    layers = grow_layers(
        rng.random((200, len(model.features))),
        rng.integers(10, size=200),
        model.classes,
        Growth(2, 4),
        0,
    )
    return replace(model, layers=layers, object_forest=None, network=b"")


def rewritten(model, tmp_path, change):
    model.save(path := tmp_path / "model.npz")
    arrays = dict(np.load(path))
    header = json.loads(arrays["header"].tobytes())
    change(header, arrays)
    np.savez(path, **arrays | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return path


def test_a_saved_model_predicts_as_before(small, tmp_path):
    small.save(tmp_path / "copy.model")
    loaded, samples = (
        Model.load(tmp_path / "copy.model"),
        np.random.default_rng(1).random((20, len(small.features))),
    )
    assert (loaded.classes, loaded.features, loaded.detector_rates) == (
        small.classes,
        small.features,
        small.detector_rates,
    )
    np.testing.assert_array_equal(
        loaded.layers.first.predict(samples), small.layers.first.predict(samples)
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, _: header.update(format_version=3), "version 3"),
        (lambda header, _: header.update(ground_odds=7), "ground_odds"),
        (lambda header, _: header["features"].append("smell"), "smell"),
        (lambda _, arrays: arrays["first.child"].put(0, 10**6), "out of range"),
        (lambda _, arrays: arrays["first.child"].put(1, 0), "out of range"),
        (lambda _, arrays: arrays["first.feature"].put(0, -1), "out of range"),
        (lambda _, arrays: arrays["priors"].put(0, np.nan), "priors"),
        (lambda _, arrays: arrays.pop("second_0.roots"), "damaged"),
    ],
)
def test_a_wrong_model_is_refused_by_name(small, tmp_path, change, cause):
    with pytest.raises(InputError, match=cause):
        Model.load(rewritten(small, tmp_path, change))


@pytest.mark.parametrize("inside_an_archive", [False, True])
def test_a_pickle_is_refused_and_never_run(tmp_path, inside_an_archive):
    witness, path = tmp_path / "witness", tmp_path / "model.npz"

    class Trap:
        def __reduce__(self):
            return open, (str(witness), "w")

    np.savez(path, header=np.array([Trap()])) if inside_an_archive else path.write_bytes(
        pickle.dumps(Trap())
    )
    with pytest.raises(InputError, match="pickled"):
        Model.load(path)
    assert not witness.exists()


def test_any_damage_gives_a_refusal_or_a_model_that_runs(small, tmp_path):
    rng, refused = np.random.default_rng(0), 0

    def scramble(_, arrays):
        values = arrays[rng.choice([name for name in arrays if "." in name])]
        values.put(rng.integers(values.size), rng.choice([-1, 0, 3, 10**6]))

    for trial in range(120):
        path = rewritten(small, tmp_path, scramble)
        if trial % 2:
            data = bytearray(path.read_bytes())
            data[rng.integers(len(data))] ^= 0xFF
            path.write_bytes(data[: rng.integers(len(data))] if trial % 6 == 1 else data)
        try:
            votes = Model.load(path).layers.first.predict(rng.random((9, len(small.features))))
            assert ((votes >= 0) & (votes <= 1.001)).all()
        except InputError:
            refused += 1
    assert 40 < refused < 120


def test_a_damaged_network_is_refused(model):
    with pytest.raises(InputError, match="appearance network does not run"):
        AppearanceNetwork(model.network[:5000])


def test_a_model_keeps_its_own_ground_odds(small, tmp_path):
    small.with_odds(0.4, -1).save(tmp_path / "own.npz")
    loaded = Model.load(tmp_path / "own.npz")
    assert (loaded.ground_odds, loaded.raised_ground_odds) == (0.4, small.raised_ground_odds)


def test_a_full_disk_leaves_the_earlier_model_and_names_the_path(small, tmp_path):
    small.save(path := tmp_path / "mine.npz")
    before = path.read_bytes()
    with pytest.raises(OSError, match=r"mine\.npz"), full_disk(after_bytes=len(before) // 2):
        small.with_odds(0.4, -1).save(path)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], before)
