"""A folder of recipes, known by name. The files are read at each use, so a new or changed one needs no restart."""

import tempfile
from functools import lru_cache
from pathlib import Path

from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.segmentation.recipes.recipe import Recipe, load_recipe

SUFFIX = ".recipe"
LONGEST_NAME_BYTES = 200


class Library:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob(f"*{SUFFIX}") if _is_name(path.stem))

    def read(self, name: str) -> tuple[Recipe, bytes]:
        """The recipe, and the very bytes that it was made from."""
        try:
            content = self._path(name).read_bytes()
        except FileNotFoundError:
            known = ", ".join(self.names()) or "none"
            raise LadiError(f"there is no recipe {name!r} in {self.folder}, which has: {known}") from None
        return _parse(name, content), content

    def save(self, name: str, content: bytes, replace: bool = False) -> None:
        path = self._path(name)
        if path.exists() and not replace:
            raise LadiError(f"there is a recipe {name!r} already")
        _parse(name, content)
        write_whole(path, content)

    def _path(self, name: str) -> Path:
        if not _is_name(name):
            raise LadiError(f"{name!r} cannot name a recipe: use a short name with no slash and no leading dot")
        return self.folder / f"{name}{SUFFIX}"


def _is_name(name: str) -> bool:
    return name.isprintable() and 0 < len(name.encode()) <= LONGEST_NAME_BYTES and "/" not in name and name[0] != "."


@lru_cache(maxsize=2)
def _parse(name: str, content: bytes) -> Recipe:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}{SUFFIX}"
        path.write_bytes(content)
        try:
            return load_recipe(path)
        except LadiError as error:
            raise LadiError(str(error).replace(f"{folder}/", "")) from error
