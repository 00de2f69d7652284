"""What the store knows of a hide."""

import unicodedata
from dataclasses import dataclass, replace
from enum import StrEnum

from ladi_ros.hide import HideMap, Placement

LONGEST_TEXT = 256
USERS_TEXTS = ("capture_id", "hide_id", "lot", "recipe", "calibration", "expected_species")

INSPECTING, PENDING, SENDING, DELIVERED, HELD, STORED, LOCATED, FILED, REJECTED, FAILED = STATES = (
    "inspecting",  # a goal has opened it
    "pending",  # ready, and waiting for the cutter
    "sending",  # on its way: the cutter may have it
    "delivered",
    "held",  # waiting for the operator
    "stored",  # ready, and waiting to be located
    "located",  # found again: a later capture has its map, in this store or another cell's
    "filed",  # ready, but no goal asked for it
    "rejected",
    "failed",  # not inspected
)
PASSED = (PENDING, SENDING, DELIVERED, STORED, LOCATED, FILED)
OUTDATED, CORRECTION_UNSENT = "outdated", "correction not sent"  # shown in place of a state: see Record.standing

# Which map the cutter has. A job that it may have read counts, even if it was taken back.
NOTHING, THIS_MAP, MAYBE_THIS_MAP, EARLIER_MAP = "nothing", "this_map", "maybe_this_map", "earlier_map"


class Kind(StrEnum):
    """What can happen to a capture. transitions.py says when, and what follows."""

    OPENED = "opened"
    READY = "ready"
    HELD = "held"
    STORED = "stored"
    LOCATED = "located"
    FILED = "filed"
    FAILED = "failed"
    SUSPECTED = "suspected"
    EDITED = "edited"
    RELEASED = "released"
    REJECTED = "rejected"
    REDELIVERY = "redelivery"
    CONFIRMED = "confirmed"
    SENDING = "sending"
    DELIVERED = "delivered"
    NOT_SENT = "not_sent"
    UNCONFIRMED = "unconfirmed"
    WITHDRAWN = "withdrawn"
    OUTDATED = "outdated"


def trimmed(text: str) -> str:
    """In one Unicode spelling, without the space, byte-order mark or control characters that scanners put around it."""
    unseen = "".join(character for character in set(text) if character.isspace() or _is_invisible(character))
    return unicodedata.normalize("NFC", text.strip(unseen))


def folded(text: str) -> str:
    """Equal for all the spellings of one id or lot."""
    visible = "".join(character for character in text if not _is_invisible(character))
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", visible).casefold()).strip()


def clipped(text: str, length: int = LONGEST_TEXT) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) in ("Cc", "Cf")


@dataclass(frozen=True)
class Record:
    """One capture of one hide. Each field is a column of the database."""

    capture_id: str
    hide_id: str = ""
    lot: str = ""
    time: float = 0.0  # when the store first heard of it, in seconds since 1970
    stamp_ns: int = 0  # the frames' stamp
    recipe: str = ""
    recipe_digest: str = ""
    calibration: str = ""
    calibration_digest: str = ""
    expected_species: str = ""
    has_goal: bool = False
    store_only: bool = False  # its map is never sent as it is, but carried over to a capture with `locate`
    locate: bool = False

    state: str = ""
    revision: int = 0  # grows with every change that an operator must have seen
    sequence: int = 0  # of the latest change, among all in the store
    note: str = ""  # of the latest change, for people only
    outdated: bool = False  # a later capture of its id has a map, which may show a mark that this one lacks
    counted: bool = True  # of a hide's captures, the one that stands for it in totals

    species: str = ""
    gross_mm2: float = 0.0
    usable_mm2: float = 0.0
    why_held: str = ""  # the latest map's reasons
    was_held: bool = False

    cutter: str = NOTHING  # follows from the state and these two digests
    shapes: str = ""  # of the latest map
    sent_shapes: str = ""  # of the last map that the cutter may have, or the id of an earlier capture that it got

    located_by: str = ""  # the namespaces of the cells that have its map, with spaces between them

    number: int = 0  # names the table image's file
    has_image: bool = False
    mm_per_px: float = 0.0
    origin_x_mm: float = 0.0
    origin_y_mm: float = 0.0

    stem: str = ""  # of its files in the output folder
    has_results: bool = False  # those files are there, and are the store's to prune
    has_overlay: bool = False
    file: str = ""  # in the hot folder, unless the cutter has taken it since
    file_digest: str = ""  # tells it from someone else's file of that name
    recall: str = ""  # why that file is to be taken back, until it has been
    receipt: str = ""  # while sending: what the link needs to tell, even after a crash, whether the job arrived

    def tidied(self) -> "Record":
        """With its texts as they are stored."""
        texts: dict = {name: clipped(getattr(self, name)) for name in USERS_TEXTS}
        texts.update(hide_id=trimmed(texts["hide_id"]), lot=trimmed(texts["lot"]))
        return replace(self, **texts)

    def is_same_id(self, other: "Record") -> bool:
        """Another capture of the same id, whose lot is the same or not given."""
        ids, lots = {folded(self.hide_id), folded(other.hide_id)}, {folded(self.lot), folded(other.lot)}
        return self.capture_id != other.capture_id and len(ids) == 1 and "" not in ids and len(lots - {""}) < 2

    def follows(self, other: "Record") -> bool:
        """It is later, and could take the other's place. Locating a stored hide leaves that hide's map in force."""
        return self.number > other.number and not (self.locate and other.store_only)

    @property
    def correction_unsent(self) -> bool:
        return self.state == DELIVERED and self.cutter == EARLIER_MAP and not self.outdated

    @property
    def standing(self) -> str:
        """Its state, unless that would pass this map off as the one to cut."""
        if self.outdated and self.state in (*PASSED, HELD):
            return OUTDATED
        return CORRECTION_UNSENT if self.correction_unsent else self.state

    @property
    def passed_mm2(self) -> float:
        """What it adds to a total of usable leather."""
        return self.usable_mm2 if self.counted and self.state in PASSED else 0.0

    @property
    def placement(self) -> Placement:
        return Placement(self.mm_per_px, (self.origin_x_mm, self.origin_y_mm))

    @property
    def name(self) -> str:
        """The hide id or, for frames that nobody announced and hides that were not recognised, the stamp."""
        return self.hide_id or f"frame-{self.stamp_ns // 10**9}-{self.stamp_ns % 10**9:09}"


@dataclass(frozen=True)
class Event:
    """One change of one capture. The state and the cutter's map are those after it."""

    sequence: int
    capture_id: str
    revision: int
    time: float
    kind: Kind
    state: str
    cutter: str
    note: str
    hide_map: HideMap | None = None  # the new map, if this change made one


@dataclass(frozen=True)
class Total:
    """Of the counted captures in a quarter of an hour, which lies within one hour of every time zone."""

    start: float  # in seconds since 1970
    hides: int
    holds: int
    passed_mm2: float


@dataclass(frozen=True)
class Search:
    """Whatever is left empty matches every hide. Ids and lots match in any case and spelling."""

    text: str = ""  # a part of the hide id
    hide_id: str = ""
    lot: str | None = None
    states: tuple[str, ...] = ()
    since: float = 0.0
    until: float = 0.0  # exclusive
    counted: bool = False  # only one capture of each hide
    needs_review: bool = False  # only those that wait for the operator: held, or with a correction not sent
    limit: int = 0
    offset: int = 0
