"""Whether neighbouring cameras show the same hide in the same place.

Only strong detail counts, such as a rim or a pen line: grain and glare look different from each camera.
"""

from collections.abc import Mapping
from itertools import combinations

import cv2
import numpy as np

from ladi_ros.hide import Reason
from ladi_ros.imaging import tiles
from ladi_ros.imaging.calibration import Calibration
from ladi_ros.imaging.tiles import TILE

HALF_WIDTH_MM = 90.0  # of the strip that is compared
# A wave in the leather shifts a mark along the line between the two cameras, by about half its height.
SLACK_MM, PARALLAX_MM = 2.0, 6.0
STRONG = 1.8  # times the detail of the usual tile
FAINTEST = 1.2  # grey levels
ALIKE = 0.5  # a wave also stretches what it shifts
FEWEST_ODD, LEAST_ODD_SHARE = 8, 0.4
STEP = 8  # pixels between the points that are projected exactly


class Seam:
    """The strip of table that two cameras both see."""

    def __init__(self, calibration: Calibration, names: tuple[str, str]) -> None:
        self._names = names
        self._mm_per_px = calibration.placement.mm_per_px * tiles.reduction(calibration.placement.mm_per_px)
        one, other = cameras = [calibration.cameras[name] for name in names]
        table = np.array(calibration.size) * calibration.placement.mm_per_px
        between = other.position[:2] - one.position[:2]
        across = between / max(np.linalg.norm(between), 1e-9)
        # The strip's columns run from one camera to the other, and its rows along the seam.
        self._axes = np.array([across, (-across[1], across[0])]) * self._mm_per_px
        half = np.array([HALF_WIDTH_MM, np.linalg.norm(table) / 2]) / self._mm_per_px
        counts = np.ceil(2 * half / TILE).astype(int) * TILE
        self._origin = one.position[:2] + between / 2 - counts / 2 @ self._axes
        nodes = np.stack(np.meshgrid(*(np.arange(-1, n // STEP + 1) * STEP + (STEP - 1) / 2 for n in counts)), axis=-1)
        points = self._origin + nodes @ self._axes
        seen = (np.abs(points - calibration.placement.origin - table / 2) < table / 2).all(axis=-1)
        self._maps = []
        for camera in cameras:
            pixels = camera.to_pixels(points, calibration.leather_thickness_mm)
            seen &= ((pixels >= 0) & (pixels < camera.lens.size)).all(axis=-1)
            self._maps.append(cv2.resize(pixels.astype(np.float32), None, fx=STEP, fy=STEP)[STEP:-STEP, STEP:-STEP])
        seen = cv2.erode(seen.view(np.uint8), np.ones((3, 3), np.uint8))[1:-1, 1:-1]
        corners, shared = tiles.split(seen.repeat(STEP, 0).repeat(STEP, 1), TILE // 2)
        self.corners = corners[shared.all(axis=(1, 2))]  # of the tiles that both see

    def check(self, frames: Mapping[str, np.ndarray]) -> Reason | None:
        """Frames are (rows, columns, BGR), by camera."""
        strips = [
            cv2.split(cv2.remap(frames[name], where, None, cv2.INTER_LINEAR))  # type: ignore[call-overload]
            for name, where in zip(self._names, self._maps, strict=True)
        ]
        reach = (round((SLACK_MM + PARALLAX_MM) / self._mm_per_px), round(SLACK_MM / self._mm_per_px))
        strong, odd = 0, []
        for own, other in (strips, strips[::-1]):
            details = [tiles.detail(colour) for colour in own]
            energy = [cv2.blur(one * one, (TILE, TILE), anchor=(0, 0)) for one in details]
            contrast = np.sqrt([one[self.corners[:, 1], self.corners[:, 0]].clip(0) for one in energy])
            contrast /= np.maximum(FAINTEST, STRONG * np.quantile(contrast, 0.25, axis=1, keepdims=True))
            for (x, y), colour, strength in zip(self.corners, contrast.argmax(0), contrast.max(0), strict=True):
                if strength > 1:
                    strong += 1
                    tile = details[colour][y : y + TILE, x : x + TILE]
                    if tiles.find(tile, np.array([x, y]), other[colour], reach)[0] < ALIKE:
                        odd.append((strength, x, y))
        if len(odd) < max(FEWEST_ODD, LEAST_ODD_SHARE * strong):
            return None
        x, y = (self._origin + (np.array(max(odd)[1:]) + TILE / 2) @ self._axes).round(1).tolist()
        text = (
            f"Cameras {' and '.join(self._names)} show different things where they overlap: one sends old pictures or "
            "has moved, or the hide was moving. Inspect it again."
        )
        return Reason("cameras_disagree", text, (x, y))


def seams_of(calibration: Calibration) -> list[Seam]:
    seams = (Seam(calibration, pair) for pair in combinations(calibration.cameras, 2))
    return [seam for seam in seams if len(seam.corners)]
