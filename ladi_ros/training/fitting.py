"""The training loop that all the networks share."""

import argparse
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn import functional

from ladi_ros.training.unet import UNet

# The network's inputs, each (batch, rows, columns, planes) float32. Then each pixel's class as whole numbers, and its
# weight in the loss as float32, both (batch, rows, columns).
Batch = tuple[Sequence[np.ndarray], np.ndarray, np.ndarray]
WARM_UP_STEPS, REPORT_STEPS = 60, 250


def begin_training(description: str, patches: int, steps: int, out: Path) -> argparse.Namespace:
    """A training command's arguments, with these defaults. From here on the process uses one thread."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--patches", type=int, default=patches)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--seed", type=int, default=0)
    kind = "a file" if out.suffix else "a folder"
    parser.add_argument("--out", type=Path, default=out, help=f"{kind}; default: the package's own")
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
    return parser.parse_args()


def reoriented(array: np.ndarray, transpose: bool, flip: int) -> np.ndarray:
    """`flip` is OpenCV's code, or 2 for none."""
    array = cv2.transpose(array) if transpose else array
    return cv2.flip(array, flip) if flip < 2 else array


def weights_by_size(mask: np.ndarray, full_px: float, most: int) -> np.ndarray:
    """For each pixel, from 1 to `most`. A part smaller than `full_px` counts for more, as it is as costly to lose."""
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return np.sqrt(full_px / stats[parts, cv2.CC_STAT_AREA]).round().clip(1, most)


def _as_matrix(kernel: torch.Tensor) -> torch.Tensor:
    return kernel.permute(0, 2, 3, 1).reshape(len(kernel), -1)


def fit(network: UNet, next_batch: Callable[[], Batch], steps: int, rate: float = 4e-3) -> None:
    """Weighted cross-entropy, with a rate that rises and falls once. Seed torch before making the network."""
    network.to(memory_format=torch.channels_last).train()
    # Muon learns about twice as fast here as Adam, but takes only matrices: it gets views of the inner kernels.
    kernels = [weights for weights in network.parameters() if weights.ndim == 4][1:-1]
    matrices = [_as_matrix(kernel.detach()) for kernel in kernels]
    others = [weights for weights in network.parameters() if not any(weights is kernel for kernel in kernels)]
    optimisers = (
        torch.optim.Muon(matrices, rate, weight_decay=0.03, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(others, rate, weight_decay=0.0, fused=True),
    )
    quick = torch.cpu._is_avx512_bf16_supported()  # elsewhere bfloat16 is emulated, and slower than float32
    start, total = time.monotonic(), 0.0
    for step in range(1, steps + 1):
        inputs, classes, weights = next_batch()
        tensors = (torch.from_numpy(array).contiguous() for array in inputs)
        with torch.autocast("cpu", torch.bfloat16, enabled=quick):
            logits = network(*tensors).contiguous()
        losses = functional.cross_entropy(logits, torch.from_numpy(classes).long(), reduction="none")
        loss = (losses * torch.from_numpy(weights)).mean()
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for matrix, kernel in zip(matrices, kernels, strict=True):
            matrix.grad = _as_matrix(kernel.grad)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = rate * min(step / WARM_UP_STEPS, 1, 1.4 * (1.001 - step / steps))
            optimiser.step()
        total += loss.item()
        if step % REPORT_STEPS == 0:
            print(
                f"step {step} of {steps}: loss {total / REPORT_STEPS:.4f}, {time.monotonic() - start:.0f} s", flush=True
            )
            total = 0.0
    network.to(memory_format=torch.contiguous_format).eval()
