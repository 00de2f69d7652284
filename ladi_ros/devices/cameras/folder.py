"""A camera that serves the pictures in a folder."""

from pathlib import Path

from ladi_ros.devices.cameras.interface import Driver, Frame, Scene
from ladi_ros.devices.cameras.rig import under_lights
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.errors import LadiError
from ladi_ros.imaging.reading import IMAGE_SUFFIXES, read_image


def pictures_in(folder: Path) -> list[Path]:
    """By name, without hidden files."""
    return sorted(path for path in folder.glob("[!.]*") if path.suffix.lower() in IMAGE_SUFFIXES)


class FolderCamera(Driver):
    """Serves the picture that is named like the hide, or else the next by name, round and round."""

    def __init__(self, settings: CameraSettings) -> None:
        self.settings, self._folder = settings, Path(settings.folder or "")
        self._served = 0

    def expose(self, scene: Scene) -> Frame:
        pictures = self._pictures()
        path = next((path for path in pictures if scene.hide_id in (path.name, path.stem)), None)
        if path is None:
            path = pictures[self._served % len(pictures)]
            self._served += 1
        return Frame(under_lights(read_image(path, as_stored=bool(self.settings.calibration)), scene.light_levels))

    def check(self) -> str:
        return f"{len(self._pictures())} pictures in {self._folder}"

    def _pictures(self) -> list[Path]:
        if pictures := pictures_in(self._folder):
            return pictures
        raise LadiError(f"there are no pictures in {self._folder}")
