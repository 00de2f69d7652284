"""Random fields, as float32 pictures. Lengths are in pixels."""

import cv2
import numpy as np

from ladi_ros.simulation.shapes import Rng, heading

Shape = tuple[int, int]  # rows and columns
KNOT_PX = 6  # warpAffine moves in steps of 1/32 knot, so wider features are made small and enlarged


def noise(rng: Rng, shape: Shape, span: float, stretch: float = 1.0, angle: float | None = None) -> np.ndarray:
    """About unit variance, with features `span` wide and `stretch` times as long. Finer than a pixel, they fade."""
    doublings = max(0, int(np.ceil(np.log2(span / KNOT_PX))))
    zoom = 2**doublings
    rows, columns = (int(side / zoom) + 2 for side in shape)
    along = heading(rng.uniform(0, np.pi) if angle is None else angle)
    step = max(span / zoom, 1)
    matrix = np.array([[*along / (step * stretch), 0.3], [*along[::-1] * (-1, 1) / step, 0.3]])
    knots = rng.standard_normal((min(int(np.hypot(rows, columns) / step) + 4, 600),) * 2, np.float32)
    flags = (cv2.INTER_CUBIC if step > 2 else cv2.INTER_LINEAR) | cv2.WARP_INVERSE_MAP
    field = cv2.warpAffine(knots, matrix, (columns, rows), flags=flags, borderMode=cv2.BORDER_WRAP)
    field = _doubled(field, doublings)
    return field[: shape[0], : shape[1]] * np.float32(min(span, 1) * (1.2 if step > 2 else 1.5))


def clouds(rng: Rng, shape: Shape, span: float, roughness: float = 0.6, stretch: float = 1.0) -> np.ndarray:
    """Noise with ever finer detail, each level `roughness` times as strong as the one before."""
    angle, weights = rng.uniform(0, np.pi), roughness ** np.arange(4)
    field = np.zeros(shape, np.float32)
    for level, weight in enumerate(weights / np.linalg.norm(weights)):
        field += np.float32(weight) * noise(rng, shape, span / 2.7**level, stretch, angle if stretch > 1 else None)
    return field


def patchy(rng: Rng, shape: Shape, span: float, share: float) -> np.ndarray:
    """From 0 to 1, and high on about that share of the picture."""
    return np.clip(0.6 * noise(rng, shape, span) + 2 * share - 0.5, 0, 1)


def warped(rng: Rng, field: np.ndarray, span: float, shift: float) -> np.ndarray:
    rows, columns = field.shape
    x = np.arange(columns, dtype=np.float32) + np.float32(shift) * noise(rng, (rows, columns), span)
    y = np.arange(rows, dtype=np.float32)[:, None] + np.float32(shift) * noise(rng, (rows, columns), span)
    return cv2.remap(field, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def cell_walls(rng: Rng, shape: Shape, span: float, width: float) -> np.ndarray:
    """1 on the walls between irregular cells, falling to 0 within about `width`."""
    seeds = (rng.random(shape, np.float32) > 1 / max(span, 2.5) ** 2).view(np.uint8)
    _, cells = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    walls = (cells != np.roll(cells, 1, 0)) | (cells != np.roll(cells, 1, 1))
    width = max(width, 0.5)
    soft = cv2.GaussianBlur(walls.astype(np.float32), (0, 0), width) * np.float32(2 * width)
    return warped(rng, np.minimum(soft, 1), 1.5 * span, 0.15 * span)


def lines(rng: Rng, shape: Shape, count: int, length: float, width: float, bend: float, fan: float) -> np.ndarray:
    """Soft lines that peak at up to 1 and fade towards their ends. They head within `fan` radians of one another."""
    doublings = max(0, int(np.log2(width / 1.2)))
    zoom, angle, pieces = 2**doublings, rng.uniform(0, np.pi), 12
    size = np.array(shape[::-1]) / zoom + 2
    layer = np.zeros(size[::-1].astype(int), np.uint8)
    for _ in range(count):
        turns = angle + fan * rng.uniform(-1, 1) + bend * rng.standard_normal(pieces + 1).cumsum()
        points = heading(turns).cumsum(0) * length * rng.uniform(0.3, 1) / pieces / zoom
        corners = np.rint(16 * (points - points.mean(0) + rng.uniform(0, size))).astype(int).tolist()
        levels = 255 * rng.uniform(0.3, 1) * np.sin(np.pi * (np.arange(pieces) + 0.5) / pieces) ** 0.7
        for start, end, level in zip(corners, corners[1:], levels * rng.uniform(0.75, 1, pieces), strict=False):
            cv2.line(layer, start, end, (level,), 1, cv2.LINE_AA, 4)
    sigma = max(width / zoom, 0.3)
    soft = cv2.GaussianBlur(layer.astype(np.float32), (0, 0), sigma) * np.float32(max(1.8 * sigma, 1) / 255)
    return _doubled(soft, doublings)[: shape[0], : shape[1]]


def _doubled(field: np.ndarray, times: int) -> np.ndarray:
    """Unlike cubic resizing, this leaves no grid in the slopes."""
    for _ in range(times):
        field = cv2.pyrUp(field)
    return field
