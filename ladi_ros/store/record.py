"""What the store knows of a hide."""

from dataclasses import dataclass

from ladi_ros.hide import HideMap, Placement

INSPECTING, PENDING, SENDING, DELIVERED, HELD, FILED, REJECTED, FAILED = STATES = (
    "inspecting",  # a goal has opened it
    "pending",  # ready, and waiting for the cutter
    "sending",  # on its way: the cutter may have it
    "delivered",
    "held",  # waiting for the operator
    "filed",  # ready, but no goal asked for it
    "rejected",
    "failed",  # not inspected
)


def folded(text: str) -> str:
    return text.strip().casefold()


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

    state: str = INSPECTING
    revision: int = 0  # grows with every change
    note: str = ""  # of the latest change
    deadline: float = 0.0  # while inspecting; 0 if no goal opened it

    species: str = ""
    gross_mm2: float = 0.0
    usable_mm2: float = 0.0
    was_held: bool = False

    number: int = 0  # names the table image's file
    has_image: bool = False
    mm_per_px: float = 0.0
    origin_x_mm: float = 0.0
    origin_y_mm: float = 0.0

    stem: str = ""  # of its files in the output folder
    file: str = ""  # in the hot folder, unless the cutter has taken it since
    file_digest: str = ""  # tells it from someone else's file of that name
    recall: str = ""  # why that file is to be taken back, until it has been
    jobs_out: int = 0  # how many jobs the cutter has had, or may have, that were not taken back
    receipt: str = ""  # while sending: what the link needs to tell, even after a crash, whether the job arrived
    replaces: str = ""  # the numbers of the earlier captures of this hide, in whatever lot, between spaces

    def is_same_id(self, other: "Record") -> bool:
        """Another capture of the same id, whose lot is the same or not given."""
        ids, lots = {folded(self.hide_id), folded(other.hide_id)}, {folded(self.lot), folded(other.lot)}
        return self.capture_id != other.capture_id and len(ids) == 1 and "" not in ids and len(lots - {""}) < 2

    def outdates(self, other: "Record") -> bool:
        """Of an earlier capture, which may lack a mark that this one shows. A look that found no hide does not."""
        same_hide = self.is_same_id(other) or str(other.number) in self.replaces.split()
        return same_hide and self.number > other.number and (self.state == INSPECTING or self.gross_mm2 > 0)

    @property
    def placement(self) -> Placement:
        return Placement(self.mm_per_px, (self.origin_x_mm, self.origin_y_mm))

    @property
    def name(self) -> str:
        """The hide id or, for frames that nobody announced, their stamp."""
        return self.hide_id or f"frame-{self.stamp_ns // 10**9}-{self.stamp_ns % 10**9:09}"


@dataclass(frozen=True)
class Event:
    """A change of state or of the map."""

    revision: int
    time: float
    state: str
    note: str
    hide_map: HideMap | None = None  # the new map, if this change made one


@dataclass(frozen=True)
class Search:
    """Whatever is left empty matches every hide."""

    text: str = ""  # a part of the hide id, in any case
    hide_id: str = ""
    lot: str | None = None
    states: tuple[str, ...] = ()
    since: float = 0.0
    until: float = 0.0  # exclusive
    limit: int = 0
    offset: int = 0
