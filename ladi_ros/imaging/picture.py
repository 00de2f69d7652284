"""A picture as its file stores it, and what every format has in common."""

from dataclasses import dataclass

import numpy as np

from ladi_ros.errors import LadiError

MAX_PIXELS = 200_000_000
RAW = "a camera's raw file is unsupported; develop it, and save it as TIFF, PNG or JPEG"


@dataclass(frozen=True, eq=False)
class Picture:
    pixels: np.ndarray  # (rows, columns, BGR) of uint8, as the sensor gave them
    orientation: int = 1  # EXIF's number for the turn that a viewer gives them
    density: tuple[float, float] = (0, 0)  # pixels per unit of length, across and down; 0 if the file does not say

    def upright(self) -> np.ndarray:
        return turned(self.pixels, self.orientation)

    def as_stored(self, upright: np.ndarray) -> np.ndarray:
        """An array (rows, columns, ...) that lies as `upright()` does, turned to lie as `pixels` do."""
        return turned(upright, {6: 8, 8: 6}.get(self.orientation, self.orientation))


def turned(array: np.ndarray, orientation: int) -> np.ndarray:
    """An array (rows, columns, ...) after EXIF's orientation, from 1 to 8. Any other number leaves it as it is."""
    array = array.swapaxes(0, 1) if orientation in (5, 6, 7, 8) else array
    down, across = (-1 if orientation in flipped else 1 for flipped in ((3, 4, 7, 8), (2, 3, 6, 7)))
    return np.ascontiguousarray(array[::down, ::across])


def to_8_bits(samples: np.ndarray, bits: int = 16) -> np.ndarray:
    """uint16 samples of any shape as uint8. `bits` is how many of their low bits are said to be in use."""
    used = int(samples.max()).bit_length()
    if bits == 16 and 0 < used <= 14:
        raise LadiError(
            f"its 16-bit pixels use only {used} bits: they are a camera's 10, 12 or 14 bits that were not scaled up, "
            "or the picture is nearly black. Scale them to 16 bits, or use 8"
        )
    return (samples >> (bits - 8 if used <= bits else 8)).astype(np.uint8)


def check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise LadiError(f"{width} x {height} pixels is past the limit of {MAX_PIXELS // 1_000_000} megapixels")
