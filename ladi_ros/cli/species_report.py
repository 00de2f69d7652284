"""What `ladi species` prints."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from ladi_ros.species.evaluation import FOLDS, cross_validate
from ladi_ros.species.features import FEATURE_SETS
from ladi_ros.species.model import Answer, Model, Sample

DENSITIES = ("density_per_cm2", "small_per_cm2", "medium_per_cm2", "large_per_cm2", "porosity")
ADVISED_SPECIMENS = 5


def training_text(model: Model) -> str:
    sizes = _sizes(model.samples)
    rows = {species: {**size, "limit": model.limits[species]} for species, size in sizes.items()}
    lines = [_table("species", rows), _out_of_bag(model.out_of_bag_error)]
    if few := [species for species, size in sizes.items() if size["specimens"] < ADVISED_SPECIMENS]:
        lines.append(f"Fewer than {ADVISED_SPECIMENS} specimens of {', '.join(few)}: collect more before relying on it")
    return "\n".join(lines)


def answer_text(image: str, answer: Answer, model: Model) -> str:
    verdict = answer.reason.text if answer.reason else f"{answer.probabilities[answer.species]:.0%} of the votes"
    heading = f"{image}: {answer.species} ({verdict})"
    if not answer.features.keys() >= set(model.feature_names):
        return heading + "\n"
    rows = {
        name: {"this image": answer.features[name]}
        | {species: " to ".join(map(_cell, model.usual_range(species, name))) for species in model.species}
        for name in model.feature_names
    }
    return f"{heading}\n{_table('feature', rows)}\n"


def evaluation(samples: Sequence[Sample], overlaps: Sequence[tuple[str, Mapping[str, float]]]) -> dict[str, Any]:
    densities = [(one.species, {name: one.features[name] for name in DENSITIES}) for one in samples if not one.fault]
    return {
        "collection": _sizes(samples),
        "segmentation": _means(overlaps),
        "densities": _means(densities),
        "classification": {name: asdict(cross_validate(samples, name)) for name in FEATURE_SETS},
    }


def evaluation_text(report: Mapping[str, Any]) -> str:
    masks = _table("species", report["segmentation"]) if report["segmentation"] else "No image has a mask."
    parts = [
        _table("species", report["collection"]),
        f"Segmentation\n{masks}",
        f"Pore densities\n{_table('species', report['densities'])}",
    ]
    for name, result in report["classification"].items():
        folds = {str(number): fold for number, fold in enumerate(result["folds"], 1)}
        lines = [f"Classification of left-out specimens, with the {name} features"]
        if len(folds) < FOLDS:
            lines.append(f"Only {len(folds)} folds, not {FOLDS}: a species has only {len(folds)} specimens.")
        if result["untested"]:
            lines.append(f"Not tested, for lack of a second usable specimen: {', '.join(result['untested'])}.")
        ranked = sorted(result["importance"].items(), key=lambda item: -item[1])
        parts += [
            "\n".join([*lines, _table("fold", folds | {"all": result["overall"]})]),
            _table("true \\ answer", result["confusion"]),
            _out_of_bag(result["out_of_bag_error"]),
            _table("feature", {feature: {"permutation importance": f"{lost:.3f}"} for feature, lost in ranked}),
        ]
        if result["untrained"]:
            table = _table("left out \\ answer", result["untrained"])
            parts.append(f"Each species left out of training, with the {name} features\n{table}")
    return "\n\n".join(parts)


def _sizes(samples: Sequence[Sample]) -> dict[str, dict[str, int]]:
    sizes = {}
    for species in sorted({sample.species for sample in samples}):
        specimens = [sample.specimen for sample in samples if sample.species == species]
        sizes[species] = {"specimens": len(set(specimens)), "images": len(specimens)}
    return sizes


def _means(rows: Sequence[tuple[str, Mapping[str, float]]]) -> dict[str, dict[str, float]]:
    return {
        species: {name: float(np.mean([row[name] for one, row in rows if one == species])) for name in rows[0][1]}
        for species in sorted({species for species, _ in rows})
    }


def _out_of_bag(error: float | None) -> str:
    return "Out-of-bag error, by specimen: " + ("needs a second specimen" if error is None else f"{error:.1%}")


def _cell(value: object) -> str:
    return f"{value:.{0 if abs(value) >= 20 else 3}f}" if isinstance(value, float) else str(value)


def _table(corner: str, rows: Mapping[str, Mapping[str, object]]) -> str:
    lines = [[corner, *next(iter(rows.values()))], *([name, *map(_cell, row.values())] for name, row in rows.items())]
    first, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in lines)
