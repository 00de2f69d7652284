"""Colour arithmetic. Colours and tones lie along the last axis."""

import cv2
import numpy as np

CHROMA_WEIGHT = 3.0  # folds, glare and shadows change brightness far more than hue
BLACK_LEVEL = 12  # keeps sensor noise in dark leather from looking like contrast
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [-0.5, 0, 0.5], [-0.29, 0.58, -0.29]], np.float32)
TONE_AXES = OPPONENTS * np.array([[1], [CHROMA_WEIGHT], [CHROMA_WEIGHT]], np.float32)
BLEND_AXES = OPPONENTS * np.array([[1], [2], [2]], np.float32)  # for plain colours, where blends lie on straight lines
SAME_INK = np.cos(np.radians(25))  # between two directions away from the leather's colour
_LOG = np.log(np.arange(256, dtype=np.float32) + BLACK_LEVEL)


def mix(values: np.ndarray, axes: np.ndarray) -> np.ndarray:
    """A matrix applied along the last axis."""
    return (values.reshape(-1, 3) @ axes.T).reshape(values.shape)


def tones(colours: np.ndarray) -> np.ndarray:
    """Log brightness and two weighted hue axes, in which distance says how different two surfaces look."""
    if colours.dtype == np.uint8 and colours.ndim == 3:  # whole pictures go several times faster this way
        return cv2.transform(cv2.LUT(colours, _LOG), TONE_AXES)
    return mix(np.log(np.add(colours, BLACK_LEVEL, dtype=np.float32)), TONE_AXES)


def dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def norm(a: np.ndarray) -> np.ndarray:
    return np.sqrt(dot(a, a))


def likeness(colours: np.ndarray, ink: np.ndarray, leather: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether these colours lie in the ink's direction from the leather (a cosine), and the opacity if so."""
    change, full = mix(colours - leather, BLEND_AXES), mix(ink - leather, BLEND_AXES)
    overlap, size = dot(change, full), np.maximum(norm(full), 1)
    return overlap / (size * np.maximum(norm(change), 1)), overlap / size**2


def steps(look: np.ndarray) -> np.ndarray:
    """How far the tone changes across each pixel."""
    across, down = (cv2.Sobel(look, cv2.CV_32F, dx, 1 - dx, scale=0.25) for dx in (0, 1))
    return np.sqrt(dot(across, across) + dot(down, down))
