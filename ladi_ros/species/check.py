"""Whether a hide may pass as the species that was ordered."""

from collections.abc import Sequence

from ladi_ros.errors import LadiError
from ladi_ros.hide import Reason
from ladi_ros.species.model import Answer


def trained_name(expected: str, trained: Sequence[str]) -> str:
    """The model's spelling of a species that an operator typed."""
    for name in trained:
        if name.casefold() == expected.strip().casefold():
            return name
    raise LadiError(f"the model knows {', '.join(trained)}, but not {expected!r}")


def reasons_to_hold(expected: str, answer: Answer | None) -> list[Reason]:
    """Only a named species that is the expected one passes. None is no microscope image of this hide."""
    if answer is None:
        return [Reason("species_unchecked", "The species was not checked: no new microscope image came.")]
    if answer.reason:
        return [Reason("species_unknown", f"Expected {expected}, but the species is unknown: {answer.reason.text}.")]
    if answer.species != expected:
        share = answer.probabilities[answer.species]
        return [Reason("species_mismatch", f"Expected {expected}, but the pores show {answer.species} ({share:.0%}).")]
    return []
