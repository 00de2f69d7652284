"""What all open pages share: the cell, the latest inspection, and what a reload must not lose."""

import threading
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

import numpy as np

from ladi_ros.console.lesson import Lesson
from ladi_ros.errors import LadiError
from ladi_ros.export.pictures import photo_jpeg
from ladi_ros.hide import Placement
from ladi_ros.ros.console_client import ConsoleClient, Picture
from ladi_ros.store.image_store import decode_reduced


@dataclass(frozen=True)
class Run:
    """One press of the button. It ends with a capture or a failure."""

    hide_id: str
    locates: bool = False
    stage: str = "lighting"
    capture_id: str = ""
    failure: str = ""

    @property
    def under_way(self) -> bool:
        return not (self.capture_id or self.failure)


class SharedState:
    def __init__(self, cell: ConsoleClient) -> None:
        self.cell = cell
        self.run: Run | None = None
        self.stop = threading.Event()
        self.recipe: str | None = None  # one that has been chosen for Run since the latest hide
        self.unsaved: Lesson | None = None  # a page that is loaded anew goes on with it
        self.lessons: WeakValueDictionary[str, Lesson] = WeakValueDictionary()  # each lives as long as its page

    def start(self, hide_id: str, recipe: str, locate: bool, **fields: object) -> None:
        """Send a goal in the background, so that closing or reloading a page does not lose the result."""
        if self.run and self.run.under_way:
            return
        self.run, self.stop = Run(hide_id, locate), threading.Event()
        threading.Thread(target=self._inspect, args=(self.run, recipe, fields), daemon=True).start()

    def picture(self, key: str, small: bool) -> Picture:
        """A lesson's picture, or else that of the stored hide with this capture id."""
        lesson = self.lessons.get(key)
        whole = _picture(lesson.image, lesson.placement) if lesson else self.cell.picture(key, "jpeg")
        return _picture(*decode_reduced(whole.content, whole.placement)) if small else whole

    def _inspect(self, run: Run, recipe: str, fields: dict[str, object]) -> None:
        ending, ended = threading.Lock(), replace(run, failure="The console failed. Look the hide up in History.")
        over = False

        def on_stage(stage: str) -> None:
            with ending:
                if not over:  # feedback can come after the result
                    self.run = replace(run, stage=stage)

        try:
            goal = {"hide_id": run.hide_id, "recipe": recipe, "locate": run.locates, **fields}
            ended = replace(run, capture_id=self.cell.inspect(on_stage, self.stop, **goal))
            self.recipe = None if self.recipe == recipe and not run.locates else self.recipe
        except LadiError as error:
            ended = replace(run, failure=str(error))
        finally:
            with ending:
                self.run, over = ended, True


def _picture(image: np.ndarray, placement: Placement) -> Picture:
    return Picture(photo_jpeg(image), placement, (image.shape[1], image.shape[0]))
