"""`ladi species`: train a model on micrographs, name species with it, and evaluate it."""

import argparse
import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ladi_ros.cli import species_report
from ladi_ros.config.arguments import number_between
from ladi_ros.errors import FAILED, READY, LadiError, UsageError
from ladi_ros.export.names import claim_name
from ladi_ros.export.pictures import mask_png, photo_png
from ladi_ros.files import write_whole
from ladi_ros.hide import Reason
from ladi_ros.imaging.reading import IMAGE_SUFFIXES, read_image
from ladi_ros.simulation.micrograph_coats import COATS
from ladi_ros.simulation.micrograph_looks import LOOKS
from ladi_ros.simulation.micrographs import render_micrograph
from ladi_ros.species.analysis import LEARNED, PORE_FINDERS, Analysis, analyse
from ladi_ros.species.collection import EVIDENCE_SUFFIX, MASK_SUFFIX, Entry, list_images
from ladi_ros.species.evaluation import against_mask
from ladi_ros.species.features import FEATURE_SETS
from ladi_ros.species.model import Answer, Model, Sample, classify, identify, together, train
from ladi_ros.species.model_file import load_model, save_model
from ladi_ros.species.surface import SCALES_UM_PER_PX

FOLDER_HELP = "holds SPECIES/SPECIMEN/* or, with each image its own specimen, SPECIES/*"
PORES_HELP = f"how pores are found (default: {LEARNED})"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def add(name: str, function: object, purpose: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=purpose, description=purpose)
        action.set_defaults(action=function)
        scale = number_between(*SCALES_UM_PER_PX)
        action.add_argument("--um-per-px", type=scale, required=True, metavar="X", help="a pixel's size on the leather")
        return action

    action = add("train", _train, "make a model from micrographs of known species")
    action.add_argument("folder", type=Path, metavar="DIR", help=FOLDER_HELP)
    action.add_argument("--out", type=Path, required=True, metavar="MODEL")
    action.add_argument("--features", choices=FEATURE_SETS, default="pattern", help="default: pattern")
    action.add_argument("--pores", choices=PORE_FINDERS, default=LEARNED, help=PORES_HELP)

    action = add("identify", _identify, "name the species in micrographs")
    action.add_argument("images", type=Path, nargs="+", metavar="IMAGE")
    action.add_argument("--model", type=Path, required=True)
    action.add_argument("--json", action="store_true", help="print a JSON list")
    action.add_argument("--together", action="store_true", help="the images show one hide: give one answer")
    action.add_argument("--evidence", type=Path, metavar="DIR", help=f"write STEM{EVIDENCE_SUFFIX} for each image")

    action = add("evaluate", _evaluate, "test both feature sets on left-out specimens and species")
    action.add_argument("folder", type=Path, metavar="DIR", help=f"{FOLDER_HELP}; STEM{MASK_SUFFIX} is true pores")
    action.add_argument("--json", action="store_true", help="print JSON in place of tables")
    action.add_argument("--pores", choices=PORE_FINDERS, default=LEARNED, help=PORES_HELP)

    action = add("simulate", _simulate, "write simulated micrographs of four species, with their masks")
    action.add_argument("--out", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    action.add_argument("--specimens", type=int, default=10, metavar="N", help="of each species (default: 10)")
    action.add_argument("--look", choices=LOOKS, nargs="+", help="for every specimen (default: each in turn)")
    action.add_argument("--overlays", action="store_true", help="burn in scale bars, captions and dark corners")


def run(args: argparse.Namespace) -> int:
    return args.action(args)


def _train(args: argparse.Namespace) -> int:
    if args.out.is_dir() or args.out.suffix.lower() in IMAGE_SUFFIXES:
        raise UsageError(f"--out names the model's file, which cannot be a folder or a picture: {args.out}")
    samples = [sample for _, _, _, sample in _survey(args.folder, args.um_per_px, args.pores)]
    if lost := {sample.species for sample in samples} - {sample.species for sample in samples if not sample.fault}:
        raise LadiError(f"no image of {', '.join(sorted(lost))} is usable")
    model = train(samples, args.features, pore_finder=args.pores)
    save_model(model, args.out)
    print(species_report.training_text(model), f"Wrote {args.out}", sep="\n")
    return FAILED if _any_unreadable(samples) else READY


def _identify(args: argparse.Namespace) -> int:
    model, answers, status = load_model(args.model), [], READY
    written: set[str] = set()
    for path in args.images:
        try:
            image, analysis = _read(path, args.um_per_px, model.pore_finder)
        except LadiError as error:
            _warn(str(error))
            answer, status = classify({}, Reason("bad_image", str(error)), model), FAILED
        else:
            answer = identify(analysis, model)
            if args.evidence:
                from ladi_ros.species.evidence import draw_evidence  # matplotlib is slow to import

                picture = photo_png(draw_evidence(image, analysis, answer, model))
                write_whole(args.evidence / claim_name(path.stem, EVIDENCE_SUFFIX, written), picture)
        answers.append((str(path), answer))
        if not args.json and not args.together:
            print(species_report.answer_text(*answers[-1], model), flush=True)
    if args.together:
        answers = [(", ".join(name for name, _ in answers), together([answer for _, answer in answers]))]
    if args.json:
        print(json.dumps([_result(*one, model) for one in answers], indent=2, allow_nan=False))
    elif args.together:
        print(species_report.answer_text(*answers[0], model))
    return status


def _evaluate(args: argparse.Namespace) -> int:
    samples, overlaps = [], []
    for entry, image, analysis, sample in _survey(args.folder, args.um_per_px, args.pores):
        samples.append(sample)
        if image is not None and analysis and entry.mask.exists():
            true = read_image(entry.mask).any(axis=2)
            if true.shape != image.shape[:2]:
                raise LadiError(f"{entry.mask}: the mask is not the size of its image")
            overlaps.append((entry.species, against_mask(analysis, true)))
    report = species_report.evaluation(samples, overlaps)
    print(json.dumps(report, indent=2, allow_nan=False) if args.json else species_report.evaluation_text(report))
    return FAILED if _any_unreadable(samples) else READY


def _simulate(args: argparse.Namespace) -> int:
    if args.specimens < 1 or args.um_per_px < 2:
        raise UsageError("--specimens must be at least 1, and --um-per-px at least 2")
    if args.out.exists() and any(args.out.iterdir()):
        raise LadiError(f"{args.out} is not empty, and simulated images must not mix with real ones")
    for species in COATS:
        for seed in range(args.specimens):
            looks = args.look or [list(LOOKS)[seed % len(LOOKS)]]
            micrograph = render_micrograph(species, seed, args.um_per_px, looks=looks, overlays=args.overlays)
            write_whole(args.out / species / f"{seed}.png", photo_png(micrograph.image[..., 0]))
            write_whole(args.out / species / f"{seed}{MASK_SUFFIX}", mask_png(micrograph.mask.astype(np.uint8) * 255))
    print(f"Wrote {len(COATS) * args.specimens} simulated micrographs to {args.out}")
    return READY


def _read(path: Path, um_per_px: float, pore_finder: str) -> tuple[np.ndarray, Analysis]:
    image = read_image(path)
    try:
        return image, analyse(image, um_per_px, pore_finder)
    except LadiError as error:
        raise LadiError(f"{path}: {error}") from error


def _survey(
    folder: Path, um_per_px: float, pore_finder: str
) -> Iterator[tuple[Entry, np.ndarray | None, Analysis | None, Sample]]:
    """Each image in turn. One that cannot be used is named, and becomes a sample with a fault."""
    seen: dict[bytes, Entry] = {}
    for entry in list_images(folder, IMAGE_SUFFIXES):
        try:
            image, analysis = _read(entry.path, um_per_px, pore_finder)
        except LadiError as error:
            _warn(f"not trained on {error}")
            yield entry, None, None, Sample(entry.species, entry.specimen, {}, Reason("bad_image", str(error)))
            continue
        first = seen.setdefault(hashlib.sha256(image.tobytes()).digest(), entry)
        if analysis.fault:
            _warn(f"not trained on {entry.path}: {analysis.fault.text}")
        elif first.species != entry.species:
            raise LadiError(f"{first.path} and {entry.path} are the same picture, under two species")
        elif first is not entry:  # it would be taught in one fold and tested in another
            _warn(f"left out {entry.path}: the same picture as {first.path}")
            continue
        yield entry, image, analysis, Sample(entry.species, entry.specimen, analysis.features, analysis.fault)


def _result(image: str, answer: Answer, model: Model) -> dict[str, Any]:
    return {
        "image": image,
        "species": answer.species,
        "reason": answer.reason.text if answer.reason else None,
        "reason_code": answer.reason.code if answer.reason else None,
        "probabilities": answer.probabilities,
        "features": answer.features,
        "usual_ranges": {
            species: {name: model.usual_range(species, name) for name in model.feature_names}
            for species in model.species
        },
    }


def _any_unreadable(samples: Sequence[Sample]) -> bool:
    return any(sample.fault and sample.fault.code == "bad_image" for sample in samples)


def _warn(text: str) -> None:
    print(f"ladi species: {text}", file=sys.stderr)
