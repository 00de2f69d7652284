"""A species model as versioned JSON: numbers and names, and never code."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.species.analysis import PAPER, PORE_FINDERS
from ladi_ros.species.forest import Tree
from ladi_ros.species.model import Model, Sample, as_rows

FORMAT = "ladi-species-model"
VERSION = 2
LARGEST_BYTES = 200_000_000


def save_model(model: Model, path: Path) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "pore_finder": model.pore_finder,
        "spreads": dict(zip(model.feature_names, model.spread.tolist(), strict=True)).items(),
        "out_of_bag_error": model.out_of_bag_error,
        "samples": [
            {"species": sample.species, "specimen": sample.specimen, "features": sample.features}
            for sample in model.samples
        ],
        "trees": [{name: array.tolist() for name, array in vars(tree).items()} for tree in model.trees],
    }
    write_whole(path, json.dumps(document, separators=(",", ":"), allow_nan=False, default=list).encode())


def load_model(path: Path) -> Model:
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise LadiError(f"{path}: a species model has at most {LARGEST_BYTES // 10**6} MB")
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError("another format")
        if document["version"] > VERSION:
            raise LadiError(
                f"{path}: species model format {document['version']} is newer than this release's {VERSION}"
            )
        return _from_document(document)
    except OSError as error:
        raise LadiError(f"{path}: {error.strerror}") from error
    except (KeyError, ValueError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise LadiError(f"{path}: not a species model, or a damaged one; `ladi species train` makes models") from error


def _from_document(document: dict[str, Any]) -> Model:
    names, spread = zip(*document["spreads"], strict=True)
    samples = tuple(
        Sample(
            str(one["species"]), str(one["specimen"]), {name: float(value) for name, value in one["features"].items()}
        )
        for one in document["samples"]
    )
    trees = tuple(
        Tree(**{name: np.array(values, float if name == "threshold" else int) for name, values in tree.items()})
        for tree in document["trees"]
    )
    pore_finder = PAPER if document["version"] == 1 else document["pore_finder"]
    model = Model(pore_finder, names, np.array(spread, float), samples, trees, document["out_of_bag_error"])
    is_sound = (
        trees
        and pore_finder in PORE_FINDERS
        and len(model.species) > 1
        and all(tree.is_sound(len(names), len(model.species)) for tree in trees)
        and all(sample.features["sharpness"] > 0 for sample in samples)
        and (pore_finder == PAPER or all(sample.features["clarity"] > 0 for sample in samples))
        and np.isfinite(as_rows([sample.features for sample in samples], names)).all()
        and (np.isfinite(model.spread) & (model.spread > 0)).all()
    )
    if not is_sound:
        raise ValueError("its parts do not fit together")
    return model
