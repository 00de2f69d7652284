"""Whether a hide may pass as the species that was ordered."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

from ladi_ros.errors import LadiError
from ladi_ros.hide import Reason
from ladi_ros.species.model import Answer, together


@dataclass
class Check:
    """One hide's wait for its species. It is done once enough images were judged, and they name one together."""

    since_ns: int
    images: int
    answers: list[Answer] = field(default_factory=list)
    done: threading.Event = field(default_factory=threading.Event)

    @property
    def answer(self) -> Answer | None:
        """Of the images so far, however few."""
        return together(self.answers.copy()) if self.answers else None

    def offer(self, stamp_ns: int, answer: Answer) -> None:
        # An older image may show the previous hide. One with no stamp counts from its arrival.
        if (stamp_ns == 0 or stamp_ns >= self.since_ns) and not self.done.is_set():
            self.answers.append(answer)
            if sum(one.was_judged for one in self.answers) >= self.images and not together(self.answers).reason:
                self.done.set()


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
