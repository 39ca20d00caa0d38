import cv2
import numpy as np
import pytest
from PIL import Image
from scenes import texture

from sov_seg import InputError, open_recording
from sov_seg.cli.convert import write_bag
from sov_seg.core.classes import IGNORED, Standard
from sov_seg.core.files import write_image
from sov_seg.recordings.label_images import read_plain_labels
from sov_seg.recordings.truth_folder import read_truth

IDS = np.array([[0, 1, 2], [3, 3, IGNORED]], np.uint8)
# As Pascal VOC and labelme save labels. These are LabelMeFacade's colours too.
VOC = [0, 0, 0, 128, 0, 0, 0, 128, 0, 128, 128, 0] + [0, 0, 0] * 252


def with_palette(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(palette)
    return image


SAVED = {
    "8 bits": Image.fromarray(IDS),
    "16 bits": Image.fromarray(IDS.astype(np.uint16)),
    "16 bits, stretched": Image.fromarray(IDS.astype(np.uint16) * 257),
    "16 bits, with a large id": Image.fromarray(np.where(IDS > 3, 1000, IDS.astype(np.uint16))),
    "with alpha": Image.fromarray(IDS).convert("RGBA"),
    "palette of colours": with_palette(IDS, VOC),
    "palette left black": with_palette(IDS, [0] * 768),
    "palette of greys": with_palette(
        np.minimum(IDS, 4), [g for g in (0, 1, 2, 3, 255) for _ in "rgb"]
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_ids_are_the_same_however_they_were_saved(form, tmp_path):
    (path := tmp_path / "truth/own_labels/7.png").parent.mkdir(parents=True)
    SAVED[form].save(path)
    for truth in (read_plain_labels(path), read_truth(tmp_path, 7)):
        assert truth.own_ids
        np.testing.assert_array_equal(truth.labels, IDS)


def test_colours_are_not_taken_for_ids(tmp_path):
    write_image(path := tmp_path / "truth/own_labels/7.png", np.full((2, 2, 3), (9, 99, 200), "u1"))
    for read in (lambda: read_plain_labels(path), lambda: read_truth(tmp_path, 7)):
        with pytest.raises(InputError, match=r"7\.png is coloured"):
            read()


@pytest.mark.parametrize(
    ("labels", "value"), [("valannot", 4), ("val/labels", (0, 64, 128))], ids=["CamVid", "facades"]
)
def test_convert_keeps_labels_that_have_no_terrain(labels, value, tmp_path):
    write_image(tmp_path / "val/a.png", cv2.cvtColor(texture(48, 64), cv2.COLOR_GRAY2BGR))
    write_image(tmp_path / labels / "a.png", np.full((48, 64, 3), value, np.uint8))
    write_bag(open_recording(tmp_path / "val"), tmp_path / "bag")
    ((entry, _),) = open_recording(tmp_path / "bag").read()
    truth = entry.truth()
    assert (truth.terrain_is_vegetation, truth.own_ids) == (True, False)
    assert (truth.labels == (Standard.pavement if value == 4 else Standard.road)).all()
