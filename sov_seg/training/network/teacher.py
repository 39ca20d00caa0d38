"""A frozen DINOv2 with a small head, which describes pictures and completes their labels."""

from dataclasses import replace

import cv2
import numpy as np
import torch
from sklearn.decomposition import PCA
from torch import Tensor, nn
from torch.nn import functional
from tqdm import tqdm, trange
from transformers import AutoModel

from sov_seg.core.arrays import Array
from sov_seg.core.classes import IGNORED, Standard
from sov_seg.training.network.examples import FEATURES, GREENERY, Example
from sov_seg.training.network.loss import segmentation_loss
from sov_seg.training.network.student import normalise, quick_arithmetic

MODEL = "facebook/dinov2-small"

_PATCH_PX = 14
# The side of what one patch covers in an example.
_CELL_PX = 17
_SUBDIVISIONS = 3
_STEPS = 700
_SURE = 0.75
# LabelMeFacade has no class for these, and draws its regions across them.
_OVERLOOKED = (Standard.person, Standard.tall_thin, Standard.small_static)


def describe(examples: list[Example]) -> list[Array]:
    """DINOv2's features of each picture, as (rows, columns, channels) float16."""
    backbone, grids = AutoModel.from_pretrained(MODEL).eval(), []
    for example in tqdm(examples, "teacher's features"):
        rows, columns = (round(side / _CELL_PX) for side in example.image.shape[:2])
        size = columns * _PATCH_PX, rows * _PATCH_PX
        pixels = torch.from_numpy(cv2.resize(example.image, size, interpolation=cv2.INTER_AREA))
        with torch.no_grad(), quick_arithmetic():
            tokens = backbone(normalise(pixels[None])).last_hidden_state[0, 1:]
        grids.append(tokens.reshape(rows, columns, -1).half().numpy())
    return grids


class Teacher:
    """`grids` are from `describe`, one for each of `labelled`."""

    def __init__(
        self, labelled: list[Example], grids: list[Array], rng: np.random.Generator
    ) -> None:
        patches = torch.cat([torch.from_numpy(grid).flatten(0, 1) for grid in grids])
        self._head = nn.Sequential(
            nn.Dropout(0.1),
            nn.Conv2d(patches.shape[1], 256, 1),
            nn.GELU(),
            nn.Conv2d(256, len(Standard) * _SUBDIVISIONS**2, 1),
            nn.PixelShuffle(_SUBDIVISIONS),
        )
        self._fit(patches, torch.cat(list(map(_labels_by_patch, labelled, grids))), rng)
        self._components = PCA(FEATURES, random_state=0).fit(patches[::7].float().numpy())

    def with_features(self, example: Example, grid: Array) -> Example:
        """`example` with the main components of its features, the fainter ones raised."""
        main = self._components.transform(grid.reshape(-1, grid.shape[2]).astype(np.float32))
        main /= self._components.explained_variance_**0.25
        return replace(example, features=main.reshape(*grid.shape[:2], -1).astype(np.float16))

    def completed(self, example: Example, grid: Array) -> Example:
        """`example` with model labels where its own are missing or overlook something."""
        with torch.no_grad():
            coarse = self._head(torch.from_numpy(grid).float().permute(2, 0, 1)[None])
            logits = functional.interpolate(coarse, example.labels.shape, mode="bilinear")
            share, column = (values.numpy() for values in logits[0].softmax(0).max(0))
        guess, own = np.where(share > _SURE, column + 1, IGNORED), example.labels
        overlooked = np.isin(column + 1, _OVERLOOKED) & (own != Standard.vehicle)
        refines = (own == GREENERY) & np.isin(guess, (Standard.terrain, Standard.vegetation))
        labels = np.where((own == IGNORED) | overlooked | refines, guess, own)
        return replace(example, labels=labels.astype(np.uint8))

    def _fit(self, patches: Tensor, targets: Tensor, rng: np.random.Generator) -> None:
        optimiser = torch.optim.AdamW(self._head.parameters(), weight_decay=0.05)
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=_STEPS)
        for _ in trange(_STEPS, desc="teacher's head"):
            batch = torch.from_numpy(rng.integers(len(patches), size=2048))
            # Side by side as one picture, which is far quicker than a batch of 1×1 pictures.
            logits = self._head(patches[batch].float().T[None, :, :, None])
            optimiser.zero_grad()
            segmentation_loss(logits, targets[batch].flatten(0, 1)[None]).backward()
            optimiser.step()
            schedule.step()
        self._head.eval()


def _labels_by_patch(example: Example, grid: Array) -> Tensor:
    rows, columns = grid.shape[:2]
    size = columns * _SUBDIVISIONS, rows * _SUBDIVISIONS
    labels = cv2.resize(example.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
    cells = torch.from_numpy(labels).view(rows, _SUBDIVISIONS, columns, _SUBDIVISIONS)
    return cells.transpose(1, 2).flatten(0, 1)
