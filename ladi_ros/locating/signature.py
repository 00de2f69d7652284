"""A hide's shape in 256 bytes: enough to tell which stored hides, at which turns, are worth a close look."""

from collections.abc import Sequence

import numpy as np
import shapely

from ladi_ros.errors import LadiError

SECTORS = 128
_STORED = np.dtype("<u2")  # in steps of
_STEP_MM = 0.25


def signature(outline: shapely.Polygon) -> bytes:
    """For each sector around the centroid, anticlockwise from +x, the radius that would give it the leather's area."""
    return np.rint(radii(outline) / _STEP_MM).clip(0, 65535).astype(_STORED).tobytes()


def unpack(signatures: Sequence[bytes]) -> np.ndarray:
    """Radii (n, SECTORS) in mm."""
    if any(len(one) != SECTORS * _STORED.itemsize for one in signatures):
        raise LadiError("a stored signature is damaged; make it again from the hide's outline")
    return np.frombuffer(b"".join(signatures), _STORED).reshape(-1, SECTORS) * _STEP_MM


def radii(outline: shapely.Polygon) -> np.ndarray:
    """The signature as numbers (SECTORS,), in mm."""
    ring = shapely.get_coordinates(outline.exterior.segmentize(outline.length / 4000)) - outline.centroid.coords[0]
    points = ring @ (1, 1j)
    # Signed triangles from the centroid add up to the leather alone, also where the rim doubles back.
    areas = (points[:-1].conj() * points[1:]).imag / 2
    sector = np.angle(points[:-1] + points[1:]) / (2 * np.pi) * SECTORS
    below, share = np.floor(sector).astype(int), sector % 1
    sums = sum(np.bincount((below + up) % SECTORS, areas * part, SECTORS) for up, part in enumerate((1 - share, share)))
    return np.sqrt(np.abs(sums) * SECTORS / np.pi)


def differences(stored: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The RMS difference in mm between radii (..., SECTORS) and (SECTORS,), for each turn by whole sectors."""
    products = np.fft.irfft(np.fft.rfft(stored).conj() * np.fft.rfft(seen), SECTORS)
    squares = (stored**2).sum(-1, keepdims=True) + (seen**2).sum() - 2 * products
    return np.sqrt(squares.clip(0) / SECTORS)


def likely_turns(stored: shapely.Polygon, seen: shapely.Polygon) -> list[tuple[float, float]]:
    """Each turn in radians that fits better than those beside it, after its difference in mm. The best is first."""
    apart = differences(radii(stored), radii(seen))
    dips = np.flatnonzero((apart <= np.roll(apart, 1)) & (apart <= np.roll(apart, -1)))
    return sorted((float(apart[dip]), 2 * np.pi * int(dip) / SECTORS) for dip in dips)


def nearly_as_good(difference_mm: float) -> float:
    """The largest difference that may still be the right one, beside the best. Stretch blurs the order."""
    return 1.5 * difference_mm + 4
