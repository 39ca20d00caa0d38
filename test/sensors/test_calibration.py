import re

import cv2
import numpy as np
import pytest
import yaml

from sov_seg.core.camera import Rig
from sov_seg.core.errors import InputError
from sov_seg.core.files import read_yaml
from sov_seg.core.geometry import inverse, rigid, rotation_matrix
from sov_seg.sensors.calibration import Calibration

SIZE = (640, 480)


def written(folder, rng):
    """One random rig in every format."""
    lenses = [
        (*rng.uniform(440, 460, 2).tolist(), *rng.uniform((310, 230), (330, 250)).tolist())
        for _ in range(2)
    ]
    k = [np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]]) for fx, fy, cx, cy in lenses]
    d = rng.uniform(-1, 1, (2, 4)) * (0.2, 0.02, 1e-5, 1e-5)
    right_from_left = rigid(
        rotation_matrix(rng.normal(0, 0.01, 3)), (-rng.uniform(0.05, 0.5), *rng.normal(0, 0.001, 2))
    )
    rotation, shift = right_from_left[:3, :3].copy(), right_from_left[:3, 3:].copy()
    r1, r2, p1, p2, *_ = cv2.stereoRectify(k[0], d[0], k[1], d[1], SIZE, rotation, shift, alpha=0)

    def save(name, content):
        (folder / name).write_text(content if isinstance(content, str) else yaml.safe_dump(content))
        return folder / name

    def lens(eye, key):
        return {
            "intrinsics": list(lenses[eye]),
            "resolution": list(SIZE),
            "distortion_model": "radtan",
            key: d[eye].tolist(),
        }

    storage = cv2.FileStorage(str(folder / "opencv.yml"), cv2.FILE_STORAGE_WRITE)
    for key, matrix in {
        "M1": k[0],
        "D1": d[:1],
        "M2": k[1],
        "D2": d[1:],
        "R": rotation,
        "T": shift,
    }.items():
        storage.write(key, matrix)
    storage.release()
    keys = ("camera_matrix", "distortion_coefficients", "rectification_matrix", "projection_matrix")
    return {
        "ros": [
            save(
                f"ros{eye}.yaml",
                {"image_width": 640, "image_height": 480}
                | {
                    key: {"data": m.ravel().tolist()} for key, m in zip(keys, matrices, strict=True)
                },
            )
            for eye, matrices in ((1, (k[1], d[1], r2, p2)), (0, (k[0], d[0], r1, p1)))
        ],
        "kalibr": [
            save(
                "chain.yaml",
                {
                    "cam0": lens(0, "distortion_coeffs"),
                    "cam1": lens(1, "distortion_coeffs") | {"T_cn_cnm1": right_from_left.tolist()},
                },
            )
        ],
        "euroc": [
            save(
                f"sensor{eye}.yaml",
                lens(eye, "distortion_coefficients") | {"T_BS": {"data": pose.ravel().tolist()}},
            )
            for eye, pose in enumerate((np.eye(4), inverse(right_from_left)))
        ],
        "opencv": [folder / "opencv.yml"],
        "kitti": [
            save(
                "calib.txt",
                "".join(
                    f"P{eye}: {' '.join(map(str, p.ravel()))}\n" for eye, p in enumerate((p1, p2))
                ),
            )
        ],
    }


@pytest.mark.parametrize("seed", range(8))
def test_every_format_gives_the_same_rig_also_as_windows_saves_it(tmp_path, seed):
    formats = written(tmp_path, np.random.default_rng(seed))
    for file in tmp_path.iterdir() if seed % 2 else ():
        file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
    rigs = {name: Calibration(files).rig(SIZE) for name, files in formats.items()}
    for name, rig in rigs.items():
        assert vars(rig.pinhole) == pytest.approx(vars(rigs["ros"].pinhole)), name
        assert name == "kitti" or rig.right.r + rig.right.d == pytest.approx(
            rigs["ros"].right.r + rigs["ros"].right.d
        )


def test_any_damage_gives_a_rig_or_a_message_that_names_the_file(tmp_path):
    rng, refused = np.random.default_rng(0), 0
    for files in written(tmp_path, rng).values():
        original = files[0].read_text()
        words = list(re.finditer(r"[^\s,\[\]]+", original))
        for _ in range(60):
            word = words[rng.integers(len(words))]
            files[0].write_text(
                original[: word.start()]
                + rng.choice(["", "0", "-1", ".nan", "x", "[]", "{}", "1e99", "null"])
                + original[word.end() :]
            )
            try:
                assert isinstance(Calibration(files).rig(SIZE), Rig)
            except InputError as error:
                assert files[0].name in str(error)
                refused += 1
    assert refused > 100


def test_opencvs_two_files_in_either_order_and_a_t_in_millimetres(tmp_path):
    (whole,) = written(tmp_path, np.random.default_rng(0))["opencv"]
    content, files = read_yaml(whole), [tmp_path / "extrinsics.yml", tmp_path / "intrinsics.yml"]
    extrinsics = {key: content.pop(key) for key in ("R", "T")}
    for file, part in zip(files, (extrinsics, content), strict=True):
        file.write_text(yaml.safe_dump(part))
    assert (
        Calibration(files).any_rig
        == Calibration(files[::-1]).any_rig
        == Calibration([whole]).any_rig
    )
    files[0].write_text(yaml.safe_dump(extrinsics | {"T": [-120, 0, 0]}))
    with pytest.raises(InputError, match=r"120 m.*millimetres"):
        Calibration(files)


def test_real_files(data):
    folder = data / "calibration"
    baselines = {
        "kalibr/camchain-imucam-euroc.yaml": 0.110,
        "kalibr/camchain-imucam-euroc-noextrinsics.yaml": 0.110,
        "kalibr/camchain-imucam-fla.yaml": 0.200,
        "opencv_stereo/amrl*": 0.094,
        "opencv_stereo/kitti*": 0.537,
        "rtabmap/*.yaml": 0.120,
    }
    for pattern, baseline_m in baselines.items():
        assert Calibration(list(folder.glob(pattern))).any_rig.baseline_m == pytest.approx(
            baseline_m, abs=0.001
        )
