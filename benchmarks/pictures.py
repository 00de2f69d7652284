"""The simulated pictures that all parts of the speed benchmark share."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import cv2
from measuring import Run, ladi

from ladi_ros.hide import Placement
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE, render_hide

HIDES, MARKS = 4, 40
PLACEMENT, SCALE = Placement(FULL_MM_PER_PX), ("--mm-per-px", FULL_MM_PER_PX)


@dataclass
class Bench:
    """A labelled lesson, its recipe, and other hides of that lot. `pictures` keeps them from run to run."""

    folder: Path
    pictures: Path
    look: str
    repeats: int

    def __post_init__(self) -> None:
        self.pictures.mkdir(parents=True, exist_ok=True)
        self.recipe, self.out = self.folder / "lot.recipe", self.folder / "out"
        self.modes = {"taught": ("--recipe", self.recipe), "untaught": ()}
        with ThreadPoolExecutor(2) as threads:
            *self.hides, self.lesson = threads.map(lambda seed: self.picture(f"hide{seed}", seed), range(HIDES + 1))
        self.labels = self.lesson.with_suffix(".labels.png")
        self.teaching: Run = ladi("teach", self.lesson, "--labels", self.labels, *SCALE, "--out", self.recipe)

    def picture(
        self, stem: str, seed: int = 0, size: tuple = FULL_SIZE, mm_per_px: float = FULL_MM_PER_PX, marks: int = MARKS
    ) -> Path:
        """A BMP. Beside it are the count of the marks that found room and, for the lesson, its labels."""
        if not (path := self.pictures / f"{stem}.bmp").exists():
            hide = render_hide(seed, size, mm_per_px, self.look, marks, holes=5)
            path.with_suffix(".marks").write_text(str(len(hide.truth.marks)))
            if seed == HIDES:
                cv2.imwrite(str(path.with_suffix(".labels.png")), hide.labels)
            cv2.imwrite(str(path), hide.image)
        return path


def marks_in(picture: Path) -> int:
    return int(picture.with_suffix(".marks").read_text())
