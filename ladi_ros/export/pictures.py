"""Pictures as the bytes of a file. Photos are 8-bit BGR, (height, width, 3)."""

import cv2
import numpy as np


def photo_png(image: np.ndarray) -> bytes:
    # Camera noise leaves few repeats to find, so looking for none is faster and hardly larger.
    return cv2.imencode(".png", image, [cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_HUFFMAN_ONLY])[1].tobytes()


def mask_png(mask: np.ndarray) -> bytes:
    """From 8-bit classes, (height, width), as grey values."""
    return cv2.imencode(".png", mask)[1].tobytes()


def photo_jpeg(image: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 92])[1].tobytes()
