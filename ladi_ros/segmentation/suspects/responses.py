"""How much each cell of a picture looks like a line, a spot, a rough or smooth patch or a stain, at each size."""

from collections.abc import Iterator

import cv2
import numpy as np

from ladi_ros.segmentation.scene.references import fill_in
from ladi_ros.segmentation.tones import tones

CELL_MM = 3.0
COARSEST_MM = 4.0  # a pixel of the last level
SURROUNDINGS_MM = 30.0
DIRECTIONS = 8
LINE_PX = 9  # OpenCV skips the zeros of a kernel up to this size; applied twice, it reaches twice as far
LINE_LIMIT = 5.0  # in spreads of the grain: a line must be long, since one strong speck cannot add up to it
LEAST_GRAIN = 0.004  # in log brightness
BAND_PX = 256  # rows that are filtered at a time: each whole plane of a large hide takes 100 MB
REACH_PX = LINE_PX + 1  # of all the filters of one size together


def _line_kernel(angle: float) -> np.ndarray:
    x, y = np.meshgrid(*[np.arange(LINE_PX) - LINE_PX // 2] * 2)
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    kernel = np.maximum(1 - np.abs(across), 0) * (np.abs(along) <= LINE_PX / 2)
    kernel[kernel < 0.2] = 0
    return (kernel / kernel.sum()).astype(np.float32)


_LINES = [_line_kernel(np.pi * turn / DIRECTIONS) for turn in range(DIRECTIONS)]


def responses(image: np.ndarray, searched: np.ndarray, mm_per_px: float) -> Iterator[np.ndarray]:
    """Float32 maps of the shape of `searched`, a mask of cells that spans the BGR `image`. Higher is stranger.

    The rest of the picture is painted out first, so that neither the rim nor ink shows in them.
    """
    level, hue = _painted_out(image, searched)
    while mm_per_px < COARSEST_MM and min(level.shape) > 16:
        halved = cv2.resize(level, (level.shape[1] // 2, level.shape[0] // 2), interpolation=cv2.INTER_AREA)
        yield from _at_one_size(_to_detail(level, searched), searched, int(np.ceil(CELL_MM / mm_per_px)))
        level, mm_per_px = halved, 2 * mm_per_px
    yield np.linalg.norm(hue - cv2.blur(hue, (round(SURROUNDINGS_MM / CELL_MM) | 1,) * 2), axis=2)


def _painted_out(image: np.ndarray, searched: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log brightness of each pixel, and the hue of each cell."""
    size, cells = image.shape[1::-1], searched.shape[::-1]
    around = fill_in(cv2.resize(image, cells, interpolation=cv2.INTER_AREA).astype(np.float32), searched)
    inside = cv2.resize(searched.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
    image = cv2.copyTo(image, inside, cv2.resize(cv2.convertScaleAbs(around), size))
    hue = tones(cv2.resize(image, cells, interpolation=cv2.INTER_AREA))[..., 1:]
    image = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.LUT(image, np.log(np.arange(256, dtype=np.float32) + 12)), hue


def _to_detail(level: np.ndarray, searched: np.ndarray) -> np.ndarray:
    """In place. Glare and loose flanks have a stronger grain, so each place is measured against its surroundings."""
    level -= cv2.blur(level, (11, 11))
    spread = cv2.resize(np.abs(level), searched.shape[::-1], interpolation=cv2.INTER_AREA)
    usual = max(float(np.median(spread[searched])), LEAST_GRAIN)
    spread = np.where(searched, spread, usual).astype(np.float32)
    local = cv2.blur(np.minimum(spread, 3 * usual), (round(SURROUNDINGS_MM / CELL_MM) | 1,) * 2)
    level *= cv2.resize(0.8 / np.maximum(local, usual), level.shape[::-1])
    return level


def _at_one_size(detail: np.ndarray, searched: np.ndarray, side: int) -> np.ndarray:
    """Each response's peak in the `side` pixels around each cell's middle: (responses, rows, columns)."""
    grain = _grain(detail, searched)
    inner = cv2.resize(cv2.erode(searched.view(np.uint8), np.ones((3, 3))), detail.shape[::-1])
    rows, columns = map(_middles, detail.shape, searched.shape)
    bands, square = [], np.ones((side, side), np.uint8)
    for middles in np.array_split(rows, len(detail) // BAND_PX + 1):
        top, bottom = max(middles[0] - REACH_PX - side // 2, 0), middles[-1] + REACH_PX + side // 2 + 1
        filtered = _filtered(detail[top:bottom], inner[top:bottom], grain)
        bands.append([cv2.dilate(response, square)[middles - top][:, columns] for response in filtered])
    return np.concatenate(bands, axis=1)


def _middles(pixels: int, cells: int) -> np.ndarray:
    return cv2.resize(np.arange(pixels, dtype=np.int32), (1, cells), interpolation=cv2.INTER_NEAREST_EXACT).ravel()


def _grain(detail: np.ndarray, searched: np.ndarray) -> float:
    thin = cv2.absdiff(detail, smooth := cv2.blur(detail, (5, 5)), smooth)
    return max(float(np.median(cv2.resize(thin, searched.shape[::-1], interpolation=cv2.INTER_AREA)[searched])), 0.1)


def _filtered(detail: np.ndarray, inner: np.ndarray, grain: float) -> Iterator[np.ndarray]:
    spots = cv2.GaussianBlur(detail, (0, 0), 1.2)
    yield from (spots, -spots)
    limited = np.clip((detail - cv2.blur(detail, (5, 5))) * (0.8 / grain), -LINE_LIMIT, LINE_LIMIT)
    brightest, darkest = np.zeros((2, *detail.shape), np.float32)
    for kernel in _LINES:
        line = cv2.filter2D(cv2.filter2D(limited, -1, kernel), -1, kernel)
        cv2.max(brightest, line, brightest)
        cv2.min(darkest, line, darkest)
    yield from (brightest, -darkest)
    roughness = cv2.blur(np.abs(detail), (11, 11))
    yield roughness
    yield -np.log(roughness + 0.1) * inner
