"""The recipe for the shipped appearance network."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import numpy as np
import torch
from tqdm import trange

from sov_seg.training.network.augmentation import draw
from sov_seg.training.network.examples import (
    HELD_OUT_PHOTOS,
    Example,
    read_examples,
    simulated_examples,
)
from sov_seg.training.network.loss import imitation_loss, segmentation_loss
from sov_seg.training.network.student import Student, export
from sov_seg.training.network.teacher import Teacher, describe

_BATCH = 16
_FIRST_ROUND_SHARE_OF_STEPS = 0.25
_HELD_OUT_SHARE_OF_STEPS = 0.88
_AVERAGING = 0.005
_IMITATION_WEIGHT = 1.5

Sources = list[tuple[list[Example], float]]
"""Pictures, with the share of each batch that they get."""


def train_network(data: Path, out: Path, steps: int) -> None:
    """Writes `held_out.onnx`, which has not seen `kitti2015/train`, and then `network.onnx`.

    The forests learn from the first one's scores on those stereo frames. A network's scores on
    its own training images are too good to teach them when to distrust it.
    """
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    sources, held_out = gather(data, rng)
    student, first_steps = Student(), int(steps * _FIRST_ROUND_SHARE_OF_STEPS)
    Round(student, first_steps).train(sources, first_steps, rng)
    for name, network in second_round(student, sources, held_out, steps - first_steps, rng):
        (out / f"{name}.onnx").write_bytes(network)


def gather(data: Path, rng: np.random.Generator) -> tuple[Sources, list[Example]]:
    """What to learn from at once, and the stereo frames that are held out until near the end."""
    drives = [*data.glob("kitti_raw/*/*_sync"), *sorted(data.glob("kitti_odometry/*"))]
    sets = {
        "kitti": read_examples(data / "kitti2015" / "left_only"),
        "camvid": read_examples(data / "camvid" / "train"),
        "photos": read_examples(data / "labelmefacade")[:-HELD_OUT_PHOTOS],
        "drives": [example for drive in drives for example in read_examples(drive, step=6)],
        "held_out": read_examples(data / "kitti2015" / "train"),
    }
    grids = {name: describe(examples) for name, examples in sets.items()}
    teacher = Teacher(
        sets["kitti"] + sets["camvid"][::4], grids["kitti"] + grids["camvid"][::4], rng
    )
    for name in ("photos", "drives"):
        sets[name] = list(map(teacher.completed, sets[name], grids[name]))
    sets = {name: list(map(teacher.with_features, sets[name], grids[name])) for name in sets}
    shares = {"kitti": 0.48, "camvid": 0.24, "photos": 0.18, "drives": 0.05}
    sources = [(sets[name], share) for name, share in shares.items()]
    return [*sources, (simulated_examples(), 0.05)], sets["held_out"]


def second_round(
    student: Student,
    sources: Sources,
    held_out: list[Example],
    steps: int,
    rng: np.random.Generator,
) -> Iterator[tuple[str, bytes]]:
    student.freeze_early_layers()
    second, held_out_steps = Round(student, steps), int(steps * _HELD_OUT_SHARE_OF_STEPS)
    second.train(sources, held_out_steps, rng)
    yield "held_out", second.exported()
    second.train([*sources, (held_out, 0.2)], steps - held_out_steps, rng)
    yield "network", second.exported()


class Round:
    """One rise and fall of the learning rate, and the running average of the weights."""

    def __init__(self, student: Student, steps: int) -> None:
        self._student = student
        student.to(memory_format=torch.channels_last)
        self._average = torch.optim.swa_utils.AveragedModel(
            student,
            avg_fn=lambda mean, new, _: (
                mean.lerp(new, _AVERAGING) if new.is_floating_point() else new
            ),
            use_buffers=True,
        )
        decoder = [
            weights
            for name, weights in student.named_parameters()
            if not name.startswith("backbone")
        ]
        self._optimiser = torch.optim.AdamW(
            [{"params": list(student.backbone.parameters())}, {"params": decoder}],
            weight_decay=0.03,
            fused=True,
        )
        self._schedule = torch.optim.lr_scheduler.OneCycleLR(
            self._optimiser,
            [9e-4, 4e-3],
            total_steps=steps,
            pct_start=max(0.04, 2 / steps),
            anneal_strategy="linear",
            cycle_momentum=False,
        )

    def exported(self) -> bytes:
        return export(cast(Student, self._average.module))

    def train(self, sources: Sources, steps: int, rng: np.random.Generator) -> None:
        shares = np.array([share for _, share in sources])
        donors = sources[0][0] + sources[1][0]
        for _ in (progress := trange(steps, desc="network")):
            picks = rng.choice(len(sources), _BATCH, p=shares / shares.sum())
            crops = [draw(sources[pick][0], donors, rng) for pick in picks]
            images, labels, features = (
                torch.from_numpy(np.stack(column)) for column in zip(*crops, strict=True)
            )
            logits, coarse, imitated = self._student(images)
            loss = (
                segmentation_loss(logits, labels)
                + 0.3 * segmentation_loss(coarse, labels[:, 4::8, 4::8])
                + _IMITATION_WEIGHT * imitation_loss(imitated, features)
            )
            self._optimiser.zero_grad()
            loss.backward()
            self._optimiser.step()
            self._schedule.step()
            self._average.update_parameters(self._student)
            progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
