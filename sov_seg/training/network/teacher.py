"""A frozen DINOv2 with a small head, which labels what the data sets leave unlabelled."""

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm, trange
from transformers import AutoModel

from sov_seg.arrays import Array
from sov_seg.classes import IGNORED, Standard
from sov_seg.training.network.examples import GREENERY, Example
from sov_seg.training.network.loss import segmentation_loss
from sov_seg.training.network.student import normalise

MODEL = "facebook/dinov2-small"

_PATCH_PX = 14
_SUBDIVISIONS = 3
_STEPS = 700
_SURE = 0.75
# LabelMeFacade has no class for these, and draws its regions across them.
_OVERLOOKED = (Standard.person, Standard.tall_thin, Standard.small_static)


class Teacher:
    def __init__(self, labelled: list[Example], rng: np.random.Generator) -> None:
        self._backbone = AutoModel.from_pretrained(MODEL).eval()
        width, outputs = self._backbone.config.hidden_size, len(Standard) * _SUBDIVISIONS**2
        self._head = nn.Sequential(
            nn.Dropout(0.1),
            nn.Conv2d(width, 256, 1),
            nn.GELU(),
            nn.Conv2d(256, outputs, 1),
            nn.PixelShuffle(_SUBDIVISIONS),
        )
        patches, targets = [], []
        for example in tqdm(labelled, "teacher's features"):
            features = self._features(example.image)[0]
            rows, columns = features.shape[1:]
            size = columns * _SUBDIVISIONS, rows * _SUBDIVISIONS
            labels = torch.from_numpy(
                cv2.resize(example.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
            )
            patches.append(features.flatten(1).T)
            targets.append(
                labels.view(rows, _SUBDIVISIONS, columns, _SUBDIVISIONS)
                .transpose(1, 2)
                .flatten(0, 1)
            )
        self._fit(torch.cat(patches), torch.cat(targets), rng)

    def completed(self, example: Example) -> Example:
        """`example` with model labels where its own are missing or overlook something."""
        with torch.no_grad():
            logits = functional.interpolate(
                self._head(self._features(example.image)), example.labels.shape, mode="bilinear"
            )
            share, column = (values.numpy() for values in logits[0].softmax(0).max(0))
        guess, own = np.where(share > _SURE, column + 1, IGNORED), example.labels
        overlooked = np.isin(column + 1, _OVERLOOKED) & (own != Standard.vehicle)
        refines = (own == GREENERY) & np.isin(guess, (Standard.terrain, Standard.vegetation))
        return Example(
            example.image,
            np.where((own == IGNORED) | overlooked | refines, guess, own).astype(np.uint8),
        )

    def _features(self, image: Array) -> Tensor:
        rows, columns = (round(side / _PATCH_PX) for side in image.shape[:2])
        pixels = torch.from_numpy(cv2.resize(image, (columns * _PATCH_PX, rows * _PATCH_PX)))
        with torch.no_grad():
            tokens = self._backbone(normalise(pixels[None])).last_hidden_state[:, 1:]
        return tokens.transpose(1, 2).reshape(1, -1, rows, columns)

    def _fit(self, patches: Tensor, targets: Tensor, rng: np.random.Generator) -> None:
        optimiser = torch.optim.AdamW(self._head.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=_STEPS)
        for _ in trange(_STEPS, desc="teacher's head"):
            batch = torch.from_numpy(rng.integers(len(patches), size=2048))
            # Side by side as one picture, which is far quicker than a batch of 1×1 pictures.
            logits = self._head(patches[batch].T[None, :, :, None])
            optimiser.zero_grad()
            segmentation_loss(logits, targets[batch].flatten(0, 1)[None]).backward()
            optimiser.step()
            schedule.step()
        self._head.eval()
