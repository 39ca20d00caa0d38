"""The appearance network: MobileNetV3 with a light top-down decoder, and its export to ONNX."""

import io
from itertools import pairwise
from typing import Any

import numpy as np
import onnx
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from sov_seg.core.classes import Standard
from sov_seg.training.network.examples import FEATURES

BACKBONE = "mobilenetv3_large_100.ra_in1k"

# Channels at strides 2 to 32: what the backbone gives, and what the decoder keeps.
_BACKBONE_WIDTHS = (16, 24, 40, 112, 160)
_DECODER_WIDTHS = (16, 24, 48, 64, 96)
_EARLY_LEVELS = 3


def normalise(images: Tensor) -> Tensor:
    """(N, H, W, 3) uint8 BGR to the (N, 3, H, W) RGB that ImageNet backbones expect."""
    mean, spread = torch.tensor([[123.7, 116.3, 103.5], [58.4, 57.1, 57.4]])[..., None, None]
    return (images.permute(0, 3, 1, 2)[:, [2, 1, 0]].float() - mean) / spread


def quick_arithmetic() -> torch.autocast:
    """bfloat16 on the processors that have it. On others it would be far slower than float32."""
    return torch.autocast("cpu", enabled=torch.cpu.get_capabilities().get("avx512_bf16", False))


def _convolution(inputs: int, outputs: int, size: int = 1, groups: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, padding=size // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Student(nn.Module):
    """Logits of the standard classes, at half size. Sides must be multiples of 32."""

    def __init__(self) -> None:
        super().__init__()
        net = timm.create_model(BACKBONE, pretrained=True)
        stem, blocks = [net.conv_stem, net.bn1], list(net.get_submodule("blocks").children())
        layers: list[Any] = [
            [*stem, blocks[0]],
            [blocks[1]],
            [blocks[2]],
            blocks[3:5],
            list(blocks[5].children())[:2],
        ]
        self.backbone = nn.ModuleList(nn.Sequential(*level) for level in layers)
        widths = _DECODER_WIDTHS
        self.lateral = nn.ModuleList(map(_convolution, _BACKBONE_WIDTHS[1:], widths[1:]))
        self.merge = nn.ModuleList(
            nn.Sequential(
                _convolution(width, width, 5 if level > 1 else 3, width), _convolution(width, finer)
            )
            for level, (finer, width) in enumerate(pairwise(widths), 1)
        )
        self.detail = _convolution(_BACKBONE_WIDTHS[0], widths[0])
        self.classify = nn.Conv2d(widths[0], len(Standard), 1)
        self.shortcut = nn.Conv2d(widths[2], len(Standard), 1)
        self.imitate = nn.Sequential(
            _convolution(_BACKBONE_WIDTHS[3] + widths[3], 256), nn.Conv2d(256, FEATURES, 1)
        )

    def freeze_early_layers(self) -> None:
        """They work at the finest strides, where they cost half of a step and soon stop changing."""
        self.backbone[:_EARLY_LEVELS].eval().requires_grad_(False)

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Also, for training only and at stride 16: coarse logits, and the teacher's features."""
        x, levels = normalise(images).contiguous(memory_format=torch.channels_last), []
        for stage in self.backbone:
            levels.append(x := stage(x))
        x = torch.zeros(())
        for level in reversed(range(len(self.merge))):
            merged = x + self.lateral[level](levels[level + 1])
            x = self.merge[level](merged)
            if level == 2:
                coarse, features = self.shortcut(x), self.imitate(torch.cat([levels[3], merged], 1))
            x = functional.interpolate(x, scale_factor=2.0, mode="bilinear")
        return self.classify(functional.relu(x - self.detail(levels[0]))), coarse, features


class _Logits(nn.Module):
    def __init__(self, student: Student) -> None:
        super().__init__()
        self.student = student

    def forward(self, images: Tensor) -> Tensor:
        return self.student(images)[0]


def export(student: Student) -> bytes:
    """ONNX, with the weights stored as float16 and widened when the file is loaded."""
    file: Any = io.BytesIO()
    torch.onnx.export(
        _Logits(student).eval(),
        (torch.zeros(1, 192, 320, 3, dtype=torch.uint8),),
        file,
        input_names=["image"],
        output_names=["logits"],
        dynamic_axes={"image": {1: "height", 2: "width"}, "logits": {2: "rows", 3: "columns"}},
        opset_version=17,
        dynamo=False,
    )
    model = onnx.load_from_string(file.getvalue())
    for weights in model.graph.initializer:
        values, name = onnx.numpy_helper.to_array(weights), weights.name
        if values.dtype == np.float32 and values.size > 1000:
            weights.CopyFrom(
                onnx.numpy_helper.from_array(values.astype(np.float16), f"{name}.half")
            )
            widen = onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, widen)
    return model.SerializeToString()
