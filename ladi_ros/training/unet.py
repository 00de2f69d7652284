"""A small U-Net. `ladi_ros.network` runs its file."""

import io
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import fuse_conv_bn_eval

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
        self.block = block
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
        """From (batch, rows, columns, planes) to logits, as (batch, classes, rows, columns)."""
        values = self.first(planes.movedim(3, 1))
        levels = [values if context is None else self.merge(values + self.context(context.movedim(3, 1)))]
        for down, encode in zip(self.down, self.encode, strict=True):
            levels.append(encode(down(levels[-1])))
        values = self.bottom(levels.pop())
        for up, decode in zip(self.up[::-1], self.decode[::-1], strict=True):
            values = decode(levels.pop() + functional.interpolate(up(values), scale_factor=2.0))
        return functional.pixel_shuffle(self.last(values).float(), self.block)

    def save(self, path: Path) -> None:
        """Each layer's kernel, as (size, size, planes, outputs), and its bias. Batch norms are folded in."""
        arrays = {}
        for name, layer in self.eval().named_modules():
            if isinstance(layer, nn.Sequential):
                layer = fuse_conv_bn_eval(layer[0], layer[1])
            if isinstance(layer, nn.Conv2d) and name.rpartition(".")[0] not in arrays:
                arrays[name] = layer.weight.detach().permute(2, 3, 1, 0).contiguous().numpy()
                bias = torch.zeros(layer.out_channels) if layer.bias is None else layer.bias
                arrays[f"{name}.bias"] = bias.detach().numpy()
        np.savez(content := io.BytesIO(), **{name: array.astype(np.float16) for name, array in arrays.items()})
        write_whole(path, content.getvalue())
