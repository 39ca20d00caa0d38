import pytest

from sov_seg.config import Config, presets
from sov_seg.core.errors import InputError
from sov_seg.core.files import share_folder


def test_a_whole_number_is_accepted_for_a_float():
    assert repr(Config().updated("hazards", {"alert_range_m": 5}).hazards.alert_range_m) == "5.0"


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("stereo.max_disparty=64", "did you mean 'max_disparity'"),
        ("stereo.max_disparity=5000", "max_disparity is 5000; allowed: 16 to 1,000"),
        ("stereo.max_disparity=many", "must be of type int"),
        ("stereo.max_disparity=64.5", "must be of type int"),
        ("hazards.alert_range_m=nan", "alert_range_m is nan"),
        ("stereo.mode=sonar", "allowed: auto, stereo"),
        ("smoothing.enabled=2", "must be of type bool"),
        ("sterio.mode=auto", "unknown stage 'sterio'"),
        ("mode", "STAGE.NAME=VALUE"),
    ],
)
def test_a_bad_setting_is_refused_by_name(setting, cause):
    with pytest.raises(InputError, match=cause):
        Config.load(settings=[setting])


def test_settings_override_the_file_which_overrides_the_preset(tmp_path):
    (file := tmp_path / "mine.yaml").write_text("smoothing: {enabled: true, context_weight: 0.5}")
    config = Config.load("paper", file, ["smoothing.context_weight=0.75"])
    assert (config.classifier.model, config.smoothing.enabled, config.smoothing.context_weight) == (
        "paper",
        True,
        0.75,
    )


@pytest.mark.parametrize("preset", presets())
def test_a_saved_config_loads_as_it_was_also_as_windows_saves_it(preset, tmp_path):
    config = Config.load(
        preset, share_folder() / "config/rigs/headset.yaml", ["smoothing.scene=grün: 1"]
    )
    (file := tmp_path / "config.yaml").write_bytes(
        config.to_yaml().replace("\n", "\r\n").encode("utf-8-sig")
    )
    assert Config.load(file=file) == config


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stereo: " + "[" * 5000 + "]" * 5000, "nested deeper than"),
        (
            "a0: &a0 [1]\n" + "".join(f"a{k + 1}: &a{k + 1} [*a{k}, *a{k}]\n" for k in range(40)),
            "aliases",
        ),
        ("#" * 2_000_000, "the limit is"),
        ("stereo: {mode: auto}\nstereo: {mode: depth}", "'stereo' twice"),
        ("- 1", "mapping"),
    ],
    ids=["deep", "aliases", "large", "repeated", "list"],
)
def test_an_unreasonable_file_is_refused(text, cause, tmp_path):
    (file := tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Config.load(file=file)


def test_numbers_are_read_in_any_spelling(tmp_path):
    (file := tmp_path / "mine.yaml").write_text(
        "classifier: {min_margin: 5e-2, min_confidence: '0.5'}\n"
        "features: {superpixels: 1e3}\n"
        "stereo: {max_disparity: 64.0}\n"
        "smoothing: {scene: 1e3}"
    )
    config = Config.load(file=file)
    assert (config.classifier.min_margin, config.classifier.min_confidence) == (0.05, 0.5)
    assert (config.features.superpixels, config.stereo.max_disparity) == (1000, 64)
    assert config.smoothing.scene == "1e3"
