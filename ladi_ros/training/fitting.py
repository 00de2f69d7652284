"""The training loop that all the networks share."""

import time
from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch.nn import functional

from ladi_ros.training.unet import UNet

# The network's inputs, each (batch, planes, rows, columns) float32. Then each pixel's class as whole numbers, and its
# weight in the loss as float32, both (batch, rows, columns).
Batch = tuple[Sequence[np.ndarray], np.ndarray, np.ndarray]
REPORT_STEPS = 250


def fit(network: UNet, next_batch: Callable[[], Batch], steps: int, rate: float = 4e-3) -> None:
    """Weighted cross-entropy, with a rate that rises and falls once. Seed torch before making the network."""
    network.to(memory_format=torch.channels_last).train()
    optimiser = torch.optim.AdamW(network.parameters(), rate, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, total_steps=steps, pct_start=0.08)
    quick = torch.cpu._is_avx512_bf16_supported()  # elsewhere bfloat16 is emulated, and slower than float32
    start, total = time.monotonic(), 0.0
    for step in range(1, steps + 1):
        inputs, classes, weights = next_batch()
        tensors = (torch.from_numpy(array).contiguous(memory_format=torch.channels_last) for array in inputs)
        with torch.autocast("cpu", torch.bfloat16, enabled=quick):
            logits = network.logits(*tensors).contiguous()
        losses = functional.cross_entropy(logits, torch.from_numpy(classes).long(), reduction="none")
        loss = (losses * torch.from_numpy(weights)).mean()
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        total += loss.item()
        if step % REPORT_STEPS == 0:
            print(
                f"step {step} of {steps}: loss {total / REPORT_STEPS:.4f}, {time.monotonic() - start:.0f} s", flush=True
            )
            total = 0.0
    network.to(memory_format=torch.contiguous_format).eval()
