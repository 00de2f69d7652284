"""Command-line arguments that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path

from ladi_ros.config.settings import describe


def number_between(low: float, high: float) -> Callable[[str], float]:
    """An argparse type. It refuses nan too."""

    def number(text: str) -> float:
        if not low <= float(text) <= high:
            raise argparse.ArgumentTypeError(f"{text} is not between {low:g} and {high:g}")
        return float(text)

    return number


mm_per_px = number_between(0.01, 10)


def add_settings(parser: argparse.ArgumentParser, settings: object, *names: str) -> None:
    """An option for each of these settings, or for all, with the default and limits that it is declared with."""
    for name, default, rule in describe(settings):
        if name in names or not names:
            kind = number_between(rule.low or 0, rule.high) if type(default) is float and rule.high else type(default)
            flag, purpose = f"--{name.replace('_', '-')}", f"{rule.description} (default: {default})"
            parser.add_argument(flag, type=kind, choices=rule.choices or None, default=default, help=purpose)


def add_scale_arguments(parser: argparse.ArgumentParser, required: bool = True) -> None:
    group = parser.add_mutually_exclusive_group(required=required)
    group.add_argument("--mm-per-px", type=mm_per_px, metavar="X", help="the size of a pixel on the leather")
    group.add_argument("--calibration", type=Path, metavar="FILE", help="a file that `ladi calibrate` wrote")
