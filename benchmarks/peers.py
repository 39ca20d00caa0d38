"""Each hot stage beside the stock parts that do its job, at 796×388 on real frames."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import elas
import maxflow
import numpy as np
import onnxruntime
from fast_slic.avx2 import SlicAvx2
from skimage.segmentation import slic as skimage_slic
from skl2onnx import to_onnx
from sklearn.ensemble import RandomForestClassifier

from benchmarks.timing import heading, median_ms, row
from sov_seg import Config, Pipeline, StereoMatcher, open_recording
from sov_seg.core.arrays import Array
from sov_seg.core.camera import Camera, Rig
from sov_seg.core.frames import Frame, to_grey
from sov_seg.correction.graph_cut import graph_cut
from sov_seg.correction.parameters import CorrectionParameters
from sov_seg.evaluation.disparity import DisparityScore
from sov_seg.features.appearance import AppearanceNetwork
from sov_seg.features.slic import slic
from sov_seg.model.feature_names import PAPER
from sov_seg.stereo.view import shrink
from sov_seg.training.forests import from_scikit_learn

SIZE = (796, 388)
SUPERPIXELS = 1000
_SGBM = cv2.StereoSGBM_create(
    0, 128, 5, P1=200, P2=800, uniquenessRatio=10, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY
)


def sgbm(left: Array, right: Array) -> Array:
    return _SGBM.compute(left, right).astype(np.float32) / 16


@cache
def _fast_slic_for(shape: tuple[int, ...]) -> SlicAvx2:
    return SlicAvx2(num_components=SUPERPIXELS, compactness=10)


def _fast_slic(image: Array) -> Array:
    return _fast_slic_for(image.shape).iterate(image)


def libelas(left: Array, right: Array) -> Array:
    matcher = elas.Elas()
    matcher.set_preset(elas.PRESET_ROBOTICS)
    matcher.disp_max = 127
    return np.asarray(matcher.process(left, right)[0])


def at_headset_size(frame: Frame) -> Frame:
    """The middle of a KITTI frame, stretched by a few rows."""
    camera, start = frame.rig.pinhole, (frame.left.shape[1] - SIZE[0]) // 2
    left, right = (
        cv2.resize(eye[:, start : start + SIZE[0]], SIZE) for eye in (frame.left, frame.right)
    )
    lens = np.diag([1, SIZE[1] / camera.height, 1]) @ camera.matrix - [
        [0, 0, start],
        [0] * 3,
        [0] * 3,
    ]
    eyes = [
        Camera.checked(*SIZE, p=np.column_stack([lens, (tx, 0, 0)]))
        for tx in (0, -camera.focal_baseline)
    ]
    return replace(frame, rig=Rig(*eyes), left=left, right=right)


def run(data: Path) -> None:
    val = [(frame, entry.truth()) for entry, frame in open_recording(data / "kitti2015/val").read()]
    frames = [at_headset_size(frame) for frame, _ in val]
    heading("Beside the peers", "Job", "Program", "ms", "Times ours", "Quality")
    _stereo(val, frames)
    _superpixels(val, frames)
    learner = _forests(frames)
    _graph_cut(frames)
    _pipeline(data, learner)


def _race(job: str, runners: dict[str, tuple[float, str]]) -> None:
    ours_ms = next(iter(runners.values()))[0]
    for name, (ms, quality) in runners.items():
        row(job, name, ms, ms / ours_ms, quality)


def _stereo(val: list, frames: list[Frame]) -> None:
    pairs, runners = [(to_grey(frame.left), to_grey(frame.right)) for frame in frames], {}
    for name, match in (
        ("ours", StereoMatcher().compute),
        ("OpenCV SGBM 3-way", sgbm),
        ("libelas", libelas),
    ):
        score = DisparityScore()
        for frame, truth in val:
            found = match(to_grey(frame.left), to_grey(frame.right))
            score.add(np.where(found > 0, found, np.nan), truth.disparity)
        runners[name] = (
            median_ms(match, pairs),
            "D1 {:.1f}%, density {:.0f}%".format(*score.figures().values()),
        )
    _race("Stereo", runners)


def _superpixels(val: list, frames: list[Frame]) -> None:
    cutters = {
        "ours": lambda image: slic(cv2.cvtColor(image, cv2.COLOR_BGR2Lab), SUPERPIXELS, 10.0)[0],
        "fast-slic": lambda image: _fast_slic(np.ascontiguousarray(image[..., ::-1])),
        "scikit-image": lambda image: skimage_slic(image[..., ::-1], SUPERPIXELS, 10),
    }
    runners = {}
    for name, cut in cutters.items():
        right, counts = [], []
        for frame, truth in val[::2]:
            known, segments = truth.labels != 255, cut(frame.left).astype(np.int64)
            votes = np.bincount(
                segments[known] * 11 + truth.labels[known], minlength=11 * (segments.max() + 1)
            ).reshape(-1, 11)
            right.append(votes.max(axis=1).sum() / known.sum())
            counts.append(len(np.unique(segments)))
        runners[name] = (
            median_ms(cut, [(frame.left,) for frame in frames[:6]], 1),
            f"best accuracy {100 * np.mean(right):.1f}% with {np.mean(counts):.0f} segments",
        )
    _race("SLIC at full size", runners)


def _forests(frames: list[Frame]) -> RandomForestClassifier:
    """A forest of the paper's size. It learns the default model's labels, so no truth of `val`."""
    pipeline, tables, targets = Pipeline(), [], []
    for frame in frames:
        result = pipeline.process(frame)
        superpixels = pipeline.features.process(pipeline.fusion.process(result.view, result.motion))
        tables.append(np.nan_to_num(superpixels.table.select(PAPER), nan=-1e6))
        targets.append(pipeline.classifier.process(superpixels).labels // 2)
    learner = RandomForestClassifier(100, max_depth=24, random_state=0).fit(
        np.concatenate(tables[:7]), np.concatenate(targets[:7])
    )
    ours, inputs = from_scikit_learn(learner, 6), [(table[:SUPERPIXELS],) for table in tables[7:]]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        to_onnx(learner, tables[0], options={"zipmap": False}).SerializeToString(), options
    )
    error = np.abs(
        ours.predict(*inputs[0])[:, learner.classes_] - learner.predict_proba(*inputs[0])
    ).max()
    _race(
        "100 trees, one thread",
        {
            "ours": (median_ms(ours.predict, inputs), f"probabilities within {error:.0e}"),
            "scikit-learn": (median_ms(learner.predict_proba, inputs), ""),
            "ONNX Runtime": (median_ms(lambda table: session.run(None, {"X": table}), inputs), ""),
        },
    )
    network = AppearanceNetwork(pipeline.model.network)
    _race(
        "Network, one thread",
        {"ours": (median_ms(network.scores, [(shrink(frame.left, 2),) for frame in frames]), "")},
    )
    return learner


def _graph_cut(frames: list[Frame]) -> None:
    """The same energy at full size: the paper preset's votes, and unit cues between 4-neighbours."""
    pipeline, problems = (
        Pipeline(Config.load("paper", settings=["fusion.working_pixels=400000"])),
        [],
    )
    classes = pipeline.model.classes
    for frame in frames[:3]:
        result = pipeline.process(frame)
        fused = pipeline.fusion.process(result.view, result.motion)
        superpixels = pipeline.features.process(fused)
        problems.append(
            (
                np.rint(255 * pipeline.classifier.process(superpixels).shares(classes)).astype(
                    np.uint8
                )[superpixels.segments],
            )
        )
    parameters = CorrectionParameters(cut_cue="unit", cut_clique_length=2)
    weight = parameters.cut_smoothness

    def energy(evidence: Array, columns: Array) -> float:
        borders = sum(np.count_nonzero(np.diff(columns, axis=axis)) for axis in (0, 1))
        return (
            1 - np.take_along_axis(evidence, columns[..., None].astype(int), 2) / 255
        ).sum() + weight * borders

    solvers = {
        "ours": lambda evidence: (
            graph_cut(classes.ids[evidence.argmax(axis=2)], evidence, classes, parameters, 1) - 1
        ),
        "aexpansion_grid": lambda evidence: maxflow.fastmin.aexpansion_grid(
            1 - evidence / 255, weight * (1 - np.eye(len(classes))), 3
        ),
    }
    _race(
        "LC-GC at full size",
        {
            name: (
                median_ms(solve, problems, 1),
                f"energy {sum(energy(*p, solve(*p)) for p in problems):,.0f}",
            )
            for name, solve in solvers.items()
        },
    )


def _pipeline(data: Path, learner: RandomForestClassifier) -> None:
    drive = open_recording(next(data.glob("kitti_raw/*/*_sync")))
    frames = [(at_headset_size(frame),) for frame, _ in zip(drive, range(40), strict=False)]

    def stock(frame: Frame) -> Array:
        """Only the first paper's core: no odometry, ground, fusion, correction, smoothing or hazards."""
        camera = frame.rig.pinhole
        depth_m = camera.focal_baseline / np.maximum(
            sgbm(to_grey(frame.left), to_grey(frame.right)), 0.5
        )
        segments = _fast_slic(frame.left).ravel().astype(np.intp) % 65535
        x, y, z = (camera.rays() * depth_m[..., None]).reshape(-1, 3).T
        _, a, b = cv2.cvtColor(frame.left, cv2.COLOR_BGR2Lab).reshape(-1, 3).T
        means = np.array(
            [
                np.bincount(segments, values)
                for values in (
                    x,
                    y,
                    z,
                    x * x,
                    x * y,
                    x * z,
                    x * y,
                    y * y,
                    y * z,
                    x * z,
                    y * z,
                    z * z,
                    a,
                    b,
                )
            ]
        ).T
        means /= np.maximum(np.bincount(segments), 1)[:, None]
        spread, axes = np.linalg.eigh(
            means[:, 3:12].reshape(-1, 3, 3) - means[:, :3, None] * means[:, None, :3]
        )
        table = np.column_stack(
            [axes[:, 1, 0], means[:, 1], spread[:, 0], spread[:, 0], means[:, 12:], means[:, 2]]
        )
        return learner.predict_proba(table).argmax(axis=1)[segments]

    _race(
        "Whole pipeline",
        {
            "ours, every stage": (median_ms(Pipeline().process, frames, 1), ""),
            "SGBM, fast-slic, NumPy, scikit-learn": (median_ms(stock, frames, 1), ""),
        },
    )
