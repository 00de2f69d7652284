"""A recipe: what was taught about one leather and its pens, stored as a zip of plain arrays."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.segmentation.recipes.classifier import Classifier, classifier_type
from ladi_ros.segmentation.recipes.colour_table import ColourTable
from ladi_ros.segmentation.recipes.features import COUNT
from ladi_ros.segmentation.recipes.palette import Palette

FORMAT = "ladi-recipe"
VERSION = 2
FEATURES = {"context": COUNT, "rgb": 3}  # and how many there are
LARGEST_BYTES = 100_000_000
_MODEL = "model/"


@dataclass(frozen=True)
class Recipe:
    method: str
    features: str
    classifier: Classifier
    surfaces: np.ndarray  # the colours of the leather and of the table
    palette: Palette

    @cached_property
    def colour_table(self) -> ColourTable:
        return ColourTable(self.classifier)


def save_recipe(recipe: Recipe, path: Path) -> None:
    arrays = {_MODEL + name: array for name, array in recipe.classifier.arrays().items()} | {
        "format": np.array(FORMAT),
        "version": np.array(VERSION),
        "method": np.array(recipe.method),
        "features": np.array(recipe.features),
        "surfaces": recipe.surfaces,
        "ink_colours": recipe.palette.colours,
        "ink_classes": recipe.palette.classes,
    }
    np.savez_compressed(content := io.BytesIO(), **arrays)
    write_whole(Path(path), content.getvalue())


def load_recipe(path: Path) -> Recipe:
    try:
        with Path(path).open("rb") as file, np.load(file, allow_pickle=False) as stored:
            if sum(entry.file_size for entry in stored.zip.infolist()) > LARGEST_BYTES:
                raise LadiError(f"{path}: a recipe unpacks to at most {LARGEST_BYTES // 10**6} MB")
            if str(stored["format"]) != FORMAT:
                raise ValueError("another format")
            if int(stored["version"]) > VERSION:
                raise LadiError(f"{path}: recipe format {stored['version']} is newer than this release's {VERSION}")
            return _from_arrays(dict(stored))
    except OSError as error:
        raise LadiError(f"{path}: {error.strerror or error}") from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        IndexError,
        TypeError,
        EOFError,
        AttributeError,
    ) as error:
        raise LadiError(f"{path}: not a recipe, or a damaged one; `ladi teach` makes recipes") from error


def _from_arrays(arrays: dict[str, np.ndarray]) -> Recipe:
    method, features = str(arrays["method"]), str(arrays["features"])
    palette = Palette(arrays["ink_colours"].reshape(len(arrays["ink_classes"]), 3), arrays["ink_classes"])
    surfaces, kind = arrays["surfaces"].reshape(2, 3), classifier_type(method)
    if int(arrays["version"]) == 1 and features == "context":
        # Its classifier took other features. The pens' and the leather's colours are enough to train a new one.
        classifier = kind.fit(*palette.drawn(surfaces[0]))
    else:
        classifier = kind.from_arrays({name.removeprefix(_MODEL): array for name, array in arrays.items()})
    classifier.predict(np.zeros((1, FEATURES[features]), np.float32))  # arrays that do not fit fail now, not at a hide
    return Recipe(method, features, classifier, surfaces, palette)
