"""What a microscope adds that is no leather: scale bars, captions, time stamps, cross hairs and dark corners."""

import string

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

CLEARANCE_PX = 2
LETTERS = list(string.ascii_letters + 5 * string.digits + "oO0.:/-=    ")


def add_overlays(grey: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """A grey picture, 0 to 255, with one to three overlays; and where they hide the leather."""
    picture, hidden = grey.astype(np.float32), np.zeros(grey.shape, np.uint8)
    kinds = (_dark_corners, _strip, _scale_bar, _caption, _cross_hairs)
    for kind in sorted(rng.choice(len(kinds), rng.integers(1, 4), p=(0.14, 0.1, 0.33, 0.37, 0.06))):
        kinds[kind](picture, hidden, rng)
    return picture, cv2.dilate(hidden, np.ones((2 * CLEARANCE_PX + 1,) * 2, np.uint8)) > 0


def _ink(rng: np.random.Generator) -> float:
    return float(rng.choice([0, 255, rng.uniform(0, 255)], p=(0.4, 0.4, 0.2)))


def _near_border(shape: tuple[int, ...], rng: np.random.Generator) -> tuple[int, int]:
    x, y = rng.beta(0.5, 0.5, 2) * 0.85 * np.array(shape[::-1]) + (2, 0.1 * shape[0])
    return int(x), int(y)


def _dark_corners(picture: np.ndarray, hidden: np.ndarray, rng: np.random.Generator) -> None:
    y, x = np.indices(picture.shape) - np.array(picture.shape)[:, None, None] * rng.normal(0.5, 0.03, (2, 1, 1))
    radius = rng.uniform(0.7, 0.95) * np.hypot(picture.shape[0], picture.shape[1]) / 2
    passed = np.clip(0.5 + (radius - np.hypot(x, y)) / rng.uniform(2, 60), 0, 1)
    picture[:] = passed * picture + (1 - passed) * rng.normal(rng.uniform(0, 20), rng.uniform(0, 2), picture.shape)
    hidden[passed < 0.4] = 1


def _strip(picture: np.ndarray, hidden: np.ndarray, rng: np.random.Generator) -> None:
    rows, ground = int(rng.integers(14, 60)), _ink(rng)
    top = int(rng.choice([0, picture.shape[0] - rows]))
    picture[top : top + rows], hidden[top : top + rows] = ground, 1
    _write(picture, hidden, (int(rng.integers(0, 60)), top + rows - 4), 255 * (ground < 128), rng)


def _scale_bar(picture: np.ndarray, hidden: np.ndarray, rng: np.random.Generator) -> None:
    (x, y), ink = _near_border(picture.shape, rng), _ink(rng)
    length, thickness, tick = (int(size) for size in rng.integers((40, 1, -8), (220, 12, 9)))
    x = max(0, min(x, picture.shape[1] - length))
    if rng.random() < 0.25:
        box = np.s_[max(y - 36, 0) : y + thickness + 8, max(x - 8, 0) : x + length + 8]
        picture[box] += rng.choice([1, 0.6]) * (255 * (ink < 128) - picture[box])
        hidden[box] = 1
    for layer, value in ((picture, ink), (hidden, 1)):
        cv2.rectangle(layer, (x, y), (x + length, y + thickness - 1), value, cv2.FILLED)
        for end in (x, x + length) if tick > 0 else ():
            cv2.line(layer, (end, y - tick), (end, y + thickness + tick), value, 2)
    _write(picture, hidden, (x + length // 5, y - 6), ink, rng, f"{rng.choice([100, 200, 500, 1000])} um")


def _caption(picture: np.ndarray, hidden: np.ndarray, rng: np.random.Generator) -> None:
    _write(picture, hidden, _near_border(picture.shape, rng), _ink(rng), rng)


def _cross_hairs(picture: np.ndarray, hidden: np.ndarray, rng: np.random.Generator) -> None:
    y, x = np.array(picture.shape) // 2
    width, ink = rng.integers(1, 4), _ink(rng)
    for line in (np.s_[y : y + width], np.s_[:, x : x + width]):
        picture[line], hidden[line] = ink, 1


def _write(
    picture: np.ndarray, hidden: np.ndarray, at: tuple[int, int], ink: float, rng: np.random.Generator, text: str = ""
) -> None:
    """Text, or random letters, with the left end of its baseline at `at`."""
    text = text or "".join(rng.choice(LETTERS, rng.integers(4, 22)))
    size, cover = rng.uniform(10, 36), np.zeros(picture.shape, np.uint8)
    if rng.random() < 0.5:
        cv2.putText(
            cover, text, at, int(rng.choice([0, 2, 3, 4])), size / 32, 255, 1 + int(size * rng.random() / 14), 16
        )
    else:
        page, font = Image.fromarray(cover), ImageFont.load_default(size)
        ImageDraw.Draw(page).text(at, text, 255, font, "ls", stroke_width=int(size * rng.random() / 16))
        cover = np.array(page)
    if rng.random() < 0.2:
        picture += cv2.dilate(cover, np.ones((3, 3), np.uint8)) / 255 * (255 * (ink < 128) - picture)
    picture += cover / 255 * (ink - picture)
    hidden |= cv2.morphologyEx((cover > 60).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((int(size / 2),) * 2, np.uint8))
