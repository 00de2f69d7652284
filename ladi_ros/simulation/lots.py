"""Whole hides of every finish, ink, habit and camera, for what cannot be learned from a patch."""

from dataclasses import replace

import cv2
import numpy as np

from ladi_ros.simulation.hides import SimulatedHide, render_hide
from ladi_ros.simulation.looks import Look, colour_difference, random_look, with_any_finish
from ladi_ros.simulation.marks import HABITS, KINDS
from ladi_ros.simulation.patches import ink_colour, through_camera
from ladi_ros.simulation.shapes import Rng

FIRST_SEED = 2_000_000  # no test or benchmark draws these
SIZE = (1100, 900)
FAINTEST_PEN = 18.0  # in delta E


def with_any_media(rng: Rng, look: Look) -> Look:
    """A dye cannot be paler than the leather."""
    media = ["pigment", "chalk", "dry", "smeared"]
    dyes = [["dye", "dab"] * all(np.less(pen, np.add(look.leather, 20))) for pen in look.pens]
    return replace(look, media=tuple(str(rng.choice(media + more)) for more in dyes), pen_mm=(0.7, 5))


def any_hide(number: int) -> SimulatedHide:
    """Some have no mark, or too few to tell the pens from."""
    rng, look = np.random.default_rng([number, 6]), random_look(seed := FIRST_SEED + number)
    if rng.random() < 0.8:
        look = with_any_finish(rng, look)
    pens = (ink_colour(rng, look.leather, look.table) if rng.random() < 0.5 else pen for pen in look.pens)
    plain = (colour_difference(pen, look.leather) > FAINTEST_PEN and pen for pen in pens)
    look = replace(look, pens=tuple(new or old for new, old in zip(plain, look.pens, strict=True)))
    if rng.random() < 0.7:
        look = with_any_media(rng, look)
    look = replace(look, wear=0.02 * 15 ** rng.random() * (rng.random() < 0.7))
    kinds = rng.choice([*KINDS[2:], *HABITS, *["dot", "scar", "cross"] * 2], rng.choice([0, 2, 6, 12, 16]))
    mm_per_px = float(np.exp(rng.uniform(np.log(0.42), np.log(1.3))))
    return render_hide(seed, SIZE, mm_per_px, look, kinds.tolist(), 2)


def through_any_camera(rng: Rng, hide: SimulatedHide) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The picture, its true classes and the pens' colours: mirrored, in other light and at times in other colours."""
    order, flip = rng.permutation(3) if rng.random() < 0.3 else np.arange(3), int(rng.integers(-1, 2))
    mixing = np.eye(3)[order] * min(rng.uniform(0.45, 1.5), 1)
    camera = replace(hide.look, blur_px=0, noise=rng.uniform(0, 3) if rng.random() < 0.85 else rng.uniform(3, 9))
    image = through_camera(rng, camera, cv2.transform(cv2.flip(hide.image, flip), mixing))
    return image, cv2.flip(hide.mask, flip), hide.look.pens @ mixing.T
