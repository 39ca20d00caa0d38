"""The loss of teacher and student."""

import torch
from torch import Tensor
from torch.nn import functional

from sov_seg.core.classes import IGNORED, Standard
from sov_seg.training.network.examples import GREENERY

_TERRAIN, _VEGETATION = Standard.terrain - 1, Standard.vegetation - 1


def segmentation_loss(logits: Tensor, labels: Tensor) -> Tensor:
    """Cross-entropy plus soft Jaccard, which gives rare classes the weight they have in mIoU.

    `logits` is (N, classes, H, W) and `labels` (N, H, W). GREENERY is either of its two classes,
    whichever the network prefers.
    """
    lean = torch.where(logits[:, _TERRAIN] > logits[:, _VEGETATION], _TERRAIN, _VEGETATION)
    known = labels != IGNORED
    target = torch.where(labels == GREENERY, lean, torch.where(known, labels.long() - 1, 0))
    log_shares = functional.log_softmax(logits, 1)
    log_right = log_shares.gather(1, target[:, None])[:, 0]
    weight, count = known.float(), len(Standard)
    overlap = torch.zeros(count).index_add(
        0, target.flatten(), (log_right.exp() * weight).flatten()
    )
    true_area = torch.bincount(target[known], minlength=count)
    union = (log_shares.exp() * weight[:, None]).sum((0, 2, 3)) + true_area - overlap
    jaccard = (overlap / (union + 1))[true_area > 0]
    return -(log_right * weight).sum() / weight.sum().clamp(min=1) + (1 - jaccard).mean()


def imitation_loss(predicted: Tensor, features: Tensor) -> Tensor:
    """The mean cosine distance from the teacher's (N, H, W, C) features, where those are not zero."""
    known = features.any(-1)
    similarity = functional.cosine_similarity(predicted.permute(0, 2, 3, 1), features, -1)
    return ((1 - similarity) * known).sum() / known.sum().clamp(min=1)
