"""Lays simulated hides again, locates them, and prints what fails, by seed. Exits with 1 if anything does.

A seed decides the hide, its look, how it is laid, and whether its ink is gone (odd seeds).
"""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import shapely
from measuring import machine

from ladi_ros.export.hide_json import from_json, to_json
from ladi_ros.hide import HideMap
from ladi_ros.inspection import inspect
from ladi_ros.locating import locate, recognise, signature
from ladi_ros.simulation import relaying, shapes
from ladi_ros.simulation.hides import FULL_MM_PER_PX, FULL_SIZE, Truth, render_hide
from ladi_ros.simulation.looks import LOOKS
from ladi_ros.simulation.marks import KINDS, lay_out

SMALL = (1100, 900), 0.8
FAULTS = {"wrong": "other_hide", "flipped": "flipped", "trimmed": "piece_missing", "overstretched": "stretched"}
OTHER_SEEDS = 1_000_000


class Rendered:
    """A skin of 0.75 m, photographed and inspected at each laying."""

    def __init__(self, seed: int) -> None:
        self.hide = render_hide(seed, *SMALL, look=list(LOOKS)[seed // 2 % len(LOOKS)])
        self.truth = self.hide.truth

    def stored(self, rng: np.random.Generator) -> HideMap:
        return inspect(self.hide.image, self.hide.placement)[0]

    def seen(self, rng: np.random.Generator, laid: Truth, ink: bool) -> HideMap:
        again = relaying.photograph(rng, self.hide, laid, ink)
        return inspect(again.image, again.placement)[0]


class Traced:
    """A hide of 0.6 to 2.7 m with up to four holes, as polygons with the errors of tracing."""

    def __init__(self, seed: int) -> None:
        rng = np.random.default_rng(seed)
        length = 600 * 4.5 ** rng.random()
        outline = shapes.hide_outline(rng, (0, 0, length, 0.82 * length))
        kinds = [str(kind) for kind in rng.choice(KINDS[2:], round(length / 90))]
        marks, holes = lay_out(rng, outline, kinds, rng.uniform(6, 30, rng.integers(5)).tolist(), 2, (1.5, 4))
        self.truth = Truth(outline, tuple(holes), tuple(marks))

    def stored(self, rng: np.random.Generator) -> HideMap:
        return relaying.traced(rng, self.truth)

    def seen(self, rng: np.random.Generator, laid: Truth, ink: bool) -> HideMap:
        return relaying.traced(rng, laid, ink)


def lay_again(kind: type[Rendered | Traced], seeds: range, faulty: int) -> int:
    """Every tenth pair of hides is not stretched. The first `faulty` are also laid wrongly. Returns the failures."""
    counts: Counter = Counter()
    growths, exposed, errors, stretch_errors = [], [], [], []
    for seed in seeds:
        rng, hide, faults = np.random.default_rng([seed, 3]), kind(seed), []
        stored, ink = hide.stored(rng), seed % 2 == 0
        stretch_mm = 0 if seed % 20 < 2 else rng.uniform(2, 10)
        laying = relaying.random_laying(rng, hide.truth.outline, stretch_mm)
        located = locate(stored, hide.seen(rng, laying.truth(hide.truth), ink))
        faults += [f"held ({reason.code})" for reason in located.hide_map.reasons]
        counts.update(hides=1, held=bool(faults), zones=len(stored.zones))
        if located.move is not None:
            carried = relaying.judge(stored, laying, located.hide_map)
            counts["lost"] += carried.lost
            growths.append(carried.growth)
            exposed.append(carried.exposed_mm)
            stretch_errors.append(abs(located.stretch_mm - stretch_mm))
            faults += [f"lost {carried.lost}, by {carried.exposed_mm:.1f} mm"] * bool(carried.lost)
            faults += [f"grown by {carried.growth:.0%}"] * (carried.growth >= 0.3)
            if not stretch_mm:
                points = shapely.get_coordinates([stored.outline, *(zone.shape for zone in stored.zones)])
                errors.append(np.hypot(*(located.move(points) - laying.points(points)).T).max() + located.stretch_mm)
                faults += [f"off by {errors[-1]:.2f} mm"] * bool(errors[-1] > 0.5)
        if seed - seeds.start < faulty:
            fault = list(FAULTS)[seed // 2 % len(FAULTS)]
            hide_map = locate(stored, hide.seen(rng, laid_wrongly(rng, hide.truth, fault), ink)).hide_map
            codes = [reason.code for reason in hide_map.reasons]
            counts.update({"faulty": 1, "faulty and held": bool(codes), "for the right reason": FAULTS[fault] in codes})
            faults += [f"{fault}, but ready"] * (not codes)
        counts["failed"] += bool(faults)
        if faults:
            print(f"seed {seed:3} ({stretch_mm:.1f} mm, {'ink' if ink else 'wiped'}): {'; '.join(faults)}", flush=True)
    print(", ".join(f"{name} {count:d}" for name, count in counts.items()))
    if growths:
        print(f"growth: mean {np.mean(growths):.1%}, most {max(growths):.1%}; exposed {max(exposed):.2f} mm")
        print(
            f"error: of stretch_mm {max(stretch_errors):.2f} mm; with no stretch {max(errors, default=np.nan):.2f} mm"
        )
    return counts["failed"]


def laid_wrongly(rng: np.random.Generator, truth: Truth, fault: str) -> Truth:
    if fault == "wrong":  # of just the same length and width
        truth = replace(truth, outline=shapes.hide_outline(rng, truth.outline.bounds), holes=(), marks=())
    if fault == "trimmed":
        truth = relaying.trimmed(rng, truth, rng.uniform(15, 100))
    stretch_mm = rng.uniform(18, 40) if fault == "overstretched" else rng.uniform(0, 10)
    return relaying.random_laying(rng, truth.outline, stretch_mm, flipped=fault == "flipped").truth(truth)


def processor_time(work: Callable[[], object]) -> tuple[object, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def recognition(count: int, tries: int = 40) -> int:
    """Among whole hides that are all equally long and wide. Half of those that are shown were never stored."""
    hide = render_hide(0, FULL_SIZE, FULL_MM_PER_PX)
    cv2.setNumThreads(1)
    inspection = min(processor_time(partial(inspect, hide.image, hide.placement))[1] for _ in range(3))
    rng = np.random.default_rng(OTHER_SEEDS)
    truths = [Truth(shapes.hide_outline(rng, hide.truth.outline.bounds), (), ()) for _ in range(count + tries // 2)]
    truths[0] = hide.truth
    maps = {key: truth.hide_map() for key, truth in enumerate(truths[:count])}
    signatures = {key: signature(one.outline) for key, one in maps.items()}
    texts, times, wrong = {key: to_json(one) for key, one in maps.items()}, [], 0
    for key in [*range(tries // 2), *range(count, count + tries // 2)]:
        seen = relaying.traced(rng, relaying.random_laying(rng, truths[key].outline, 10).truth(truths[key]))
        answer, seconds = processor_time(partial(recognise, seen, signatures, lambda key: from_json(texts[key])))
        wrong += getattr(answer, "code", answer) != (key if key < count else "unknown_hide")
        times.append(seconds)
    print(f"recognising among {count}: {wrong} of {tries} wrong; an inspection takes {inspection:.2f} s on {machine()}")
    for name, part in (("stored", times[: tries // 2]), ("unknown", times[tries // 2 :])):
        print(f"  {name}: median {np.median(part) / inspection:.2f}, most {max(part) / inspection:.2f} inspections")
    return wrong + (max(times) > inspection)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("rendered", "traced", "recognition"))
    parser.add_argument("--hides", type=int, default=200, help="half as many are also laid wrongly (default: 200)")
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    args, failures = parser.parse_args(), 0
    for name, kind in (("rendered", Rendered), ("traced", Traced)):
        if args.only in (None, name):
            print(f"{name}: {kind.__doc__}", flush=True)
            failures += lay_again(kind, range(args.first, args.first + args.hides), (args.hides + 1) // 2)
    if args.only in (None, "recognition"):
        failures += recognition(1000)
    return int(failures > 0)


if __name__ == "__main__":
    raise SystemExit(main())
