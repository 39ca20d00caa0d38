"""The recipe for the shipped appearance network."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm, trange

from sov_seg.classes import Standard
from sov_seg.training.network.augmentation import draw
from sov_seg.training.network.examples import (
    HELD_OUT_PHOTOS,
    Example,
    read_examples,
    simulated_examples,
)
from sov_seg.training.network.loss import segmentation_loss
from sov_seg.training.network.student import Student, export
from sov_seg.training.network.teacher import Teacher

_BATCH = 16
_HELD_OUT_SHARE_OF_STEPS = 0.85
_AVERAGING = 0.01

Sources = list[tuple[list[Example], float]]
"""Pictures, with the share of each batch that they get."""


def train_network(data: Path, out: Path, steps: int) -> None:
    """Writes `held_out.onnx`, which has not seen `kitti2015/train`, and then `network.onnx`.

    The forests learn from the first one's scores on those stereo frames. A network's scores on
    its own training images are too good to teach them when to distrust it.
    """
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    sources = gather(data, rng)
    for name, network in fit(sources, read_examples(data / "kitti2015" / "train"), steps, rng):
        (out / f"{name}.onnx").write_bytes(network)


def gather(data: Path, rng: np.random.Generator) -> Sources:
    kitti = read_examples(data / "kitti2015" / "left_only")
    camvid = read_examples(data / "camvid" / "train")
    photos = read_examples(data / "labelmefacade")[:-HELD_OUT_PHOTOS]
    drives = [*data.glob("kitti_raw/*/*_sync"), *sorted(data.glob("kitti_odometry/*"))]
    unlabelled = [example for drive in drives for example in read_examples(drive, step=6)]
    teacher = Teacher(kitti[::2] + camvid[::6], rng)
    photos = [teacher.completed(photo) for photo in tqdm(photos, "completing labels")]
    unlabelled = [teacher.completed(frame) for frame in tqdm(unlabelled, "labelling drives")]
    return [
        (kitti, 0.45),
        (camvid, 0.3),
        (photos, 0.15),
        (unlabelled, 0.03),
        (simulated_examples(), 0.07),
    ]


def fit(
    sources: Sources, held_out: list[Example], steps: int, rng: np.random.Generator
) -> Iterator[tuple[str, bytes]]:
    student = Student()
    student.to(memory_format=torch.channels_last)
    average = torch.optim.swa_utils.AveragedModel(
        student,
        avg_fn=lambda mean, new, _: mean.lerp(new, _AVERAGING) if new.is_floating_point() else new,
        use_buffers=True,
    )
    decoder = [
        weights for name, weights in student.named_parameters() if not name.startswith("backbone")
    ]
    optimiser = torch.optim.AdamW(
        [{"params": student.backbone.parameters()}, {"params": decoder}],
        weight_decay=0.03,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser,
        [9e-4, 5e-3],
        total_steps=steps,
        pct_start=0.04,
        anneal_strategy="linear",
        cycle_momentum=False,
    )
    with_people = [
        example
        for examples, _ in sources[:2]
        for example in examples
        if len(example.places.get(Standard.person, ())) > 60
    ]
    for step in (progress := trange(steps, desc="network")):
        if step == int(steps * _HELD_OUT_SHARE_OF_STEPS):
            yield "held_out", export(average.module)
            sources = [*sources, (held_out, 0.2)]
        shares = np.array([share for _, share in sources])
        picks = rng.choice(len(sources), _BATCH, p=shares / shares.sum())
        crops = [draw(sources[pick][0], with_people, rng) for pick in picks]
        images, labels = (torch.from_numpy(np.stack(column)) for column in zip(*crops, strict=True))
        logits, coarse = student(images)
        loss = segmentation_loss(logits, labels) + 0.3 * segmentation_loss(
            coarse, labels[:, 4::8, 4::8]
        )
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        average.update_parameters(student)
        progress.set_postfix(loss=f"{loss.item():.2f}", refresh=False)
    yield "network", export(average.module)
