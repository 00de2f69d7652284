"""A small U-Net, made only of the layers that OpenCV 4.6 runs quickly. `segmentation.network` runs its file."""

import io
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import torch
from torch import nn
from torch.nn import functional

from ladi_ros.files import write_whole


def _layer(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, size, stride, 1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class UNet(nn.Module):
    """Each width is one level, and halves the size. The first has a point for each block of pixels, which saves most
    of the work.

    `context` counts planes that change slowly. They are a second input, with a point for each block too.
    """

    def __init__(self, planes: int, classes: int, widths: Sequence[int], block: int, context: int = 0) -> None:
        super().__init__()
        self.planes, self.block, self.context_planes = planes, block, context
        self.first = _layer(planes, widths[0], block + 2, block)
        if context:
            self.context, self.merge = nn.Conv2d(context, widths[0], 1), _layer(widths[0], widths[0])
        self.down = nn.ModuleList(_layer(finer, coarser, 3, 2) for finer, coarser in pairwise(widths))
        self.encode = nn.ModuleList(_layer(width, width) for width in widths[1:])
        self.up = nn.ModuleList(nn.Conv2d(coarser, finer, 1, bias=False) for finer, coarser in pairwise(widths))
        self.decode = nn.ModuleList(_layer(width, width) for width in widths[:-1])
        self.bottom = _layer(widths[-1], widths[-1])
        reach = 2 // block
        self.last = nn.Conv2d(widths[0], block**2 * classes, 2 * reach + 1, padding=reach)

    def forward(self, planes: torch.Tensor, context: torch.Tensor | None = None) -> torch.Tensor:
        """Logits by block: for each class, a plane for each pixel of a block."""
        values = self.first(planes)
        levels = [values if context is None else self.merge(values + self.context(context))]
        for down, encode in zip(self.down, self.encode, strict=True):
            levels.append(encode(down(levels[-1])))
        values = self.bottom(levels.pop())
        for up, decode in zip(self.up[::-1], self.decode[::-1], strict=True):
            values = decode(levels.pop() + functional.interpolate(up(values), scale_factor=2.0))
        return self.last(values)

    def logits(self, *inputs: torch.Tensor) -> torch.Tensor:
        """(batch, classes, rows, columns), at the input's size."""
        return functional.pixel_shuffle(self(*inputs).float(), self.block)

    def save(self, path: Path) -> None:
        inputs = {"planes": torch.zeros(1, self.planes, 64, 64)}
        if self.context_planes:
            inputs["context"] = torch.zeros(1, self.context_planes, 64 // self.block, 64 // self.block)
        content = io.BytesIO()
        torch.onnx.export(
            self.eval(), tuple(inputs.values()), content, input_names=list(inputs), opset_version=11, dynamo=False
        )
        write_whole(path, content.getvalue())
