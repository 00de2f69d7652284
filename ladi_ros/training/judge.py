"""Trains the judge of blots on what the ink model finds in whole simulated hides."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch.nn import functional

from ladi_ros.files import write_whole
from ladi_ros.hide import LEATHER
from ladi_ros.segmentation import masks
from ladi_ros.segmentation.candidates import find_candidates
from ladi_ros.segmentation.ground import find_ground
from ladi_ros.segmentation.ink.belief import INK_FROM
from ladi_ros.segmentation.ink.evidence import Evidence, find_evidence
from ladi_ros.segmentation.ink.traits import Blots, Candidates, traits
from ladi_ros.segmentation.recipes.palette import TAUGHT_FROM
from ladi_ros.segmentation.scene.survey import survey
from ladi_ros.simulation.hides import SimulatedHide
from ladi_ros.simulation.lots import through_any_camera

VIEWS = 2  # of each hide
ONE_MARK_MM, FREE_MM = (
    14.0,
    6.0,
)  # ink within the first of a place is of one mark; leather within the second is lost anyway
LOST_MARK, BESIDE_MARK = 4.0, 0.1  # costs, where a false zone's is 1
FRAGMENTS = 0.6  # a power: a small share of a mark counts for more than its area, since it may close a ring
HIDDEN, STEPS, BATCH, RATE, DECAY = 48, 4000, 4096, 0.02, 2e-6


class Examples(NamedTuple):
    signs: np.ndarray  # how each trait may count
    features: np.ndarray  # a row for each blot
    costs: np.ndarray  # of losing each blot of ink, and negated, of believing any other


def examples_from(hide: SimulatedHide, folder: Path) -> list[Examples]:
    """With the pens known and unknown. `folder` has the ink model and its gate."""
    rng, found = np.random.default_rng(hide.seed), []
    for image, truth, pens in (through_any_camera(rng, hide) for _ in range(VIEWS)):
        if (scene := survey(image, hide.placement.mm_per_px)) is None:
            continue
        read = find_evidence(scene, folder=folder)
        for known, ink_from in ((pens, TAUGHT_FROM), (pens[:0], INK_FROM)):
            evidence = Evidence(read.ink.copy(), read.table.copy())
            ink, _ = find_candidates(find_ground(scene, evidence, known), scene, evidence, known)
            if (inked := ink.odds > ink_from).any():
                found.append(_examples(ink[inked], truth))
    return found


def _examples(ink: Candidates, truth: np.ndarray) -> Examples:
    """A hole that passes for ink must be given up too."""
    drawn = masks.filled(truth >= LEATHER) & (truth != LEATHER)
    found, pixels = Blots(ink), (ink.rows, ink.columns)
    signs, values = zip(*traits(found), strict=True)
    gap = cv2.distanceTransform((~drawn).view(np.uint8), cv2.DIST_L2, 3) * ink.mm_per_px
    marks = cv2.connectedComponents((gap < ONE_MARK_MM).view(np.uint8))[1]
    sizes = np.bincount(marks[drawn], minlength=marks.max() + 1)
    share = np.bincount(found.number, drawn[pixels] / np.maximum(sizes, 1)[marks[pixels]])
    false = np.where(found.sum(gap[pixels] < FREE_MM) > 0, BESIDE_MARK, 1)
    costs = np.where(share > 0, LOST_MARK * share**FRAGMENTS, -false)
    return Examples(np.array(signs), np.column_stack(values).astype(np.float32), costs.astype(np.float32))


def train_judge(examples: Sequence[Examples], seed: int, path: Path) -> None:
    """Every weight keeps its sign. So more ink never makes a blot less likely, also where no example is like it."""
    torch.manual_seed(seed)
    signs = torch.tensor(examples[0].signs)[:, None]
    features, costs = (torch.from_numpy(np.concatenate(own)) for own in list(zip(*examples, strict=True))[1:])
    shift, scale = features.mean(0), features.std(0) + 0.1
    features = (features - shift) / scale
    arrays = [0.1 * torch.randn(len(signs), HIDDEN), torch.randn(HIDDEN), 0.2 * torch.rand(HIDDEN), torch.zeros(())]
    first, bias, second, last_bias = (array.requires_grad_() for array in arrays)
    optimiser = torch.optim.Adam(arrays, RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, STEPS)
    for batch in torch.multinomial(costs.abs(), STEPS * BATCH, True).view(STEPS, BATCH):
        odds = torch.tanh(features[batch] @ first + bias) @ second + last_bias
        loss = functional.softplus(-costs[batch].sign() * odds).mean()
        optimiser.zero_grad()
        (loss + DECAY * (10 * first.square().sum() + second.square().sum())).backward()
        optimiser.step()
        schedule.step()
        first.data[first * signs < 0], second.data[second < 0] = 0, 0
    folded = first / scale[:, None], bias - shift / scale @ first, second, last_bias
    np.savez(content := io.BytesIO(), *(array.detach().numpy() for array in folded))
    write_whole(path, content.getvalue())
