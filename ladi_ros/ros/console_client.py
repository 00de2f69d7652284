"""The cell's action and services in plain data, for the console. Calls block, and end when their node goes silent."""

import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time

from ladi_ros import msg, srv
from ladi_ros.config.nodes import NODES
from ladi_ros.errors import LadiError
from ladi_ros.hide import HideMap, Placement
from ladi_ros.ros import images, messages, qos
from ladi_ros.ros.client import Client
from ladi_ros.ros.failure_words import AGAIN, failure_words
from ladi_ros.ros.goals import LOST, Goal
from ladi_ros.ros.health import Health, plain_name
from ladi_ros.ros.roll_call import Responder
from ladi_ros.ros.store_messages import RECORD_FIELDS, event_without_map, record_of, totals_of
from ladi_ros.store.database import Conflict
from ladi_ros.store.record import Event, Record, Search, Total
from ladi_ros.store.report import Report
from ladi_ros.store.transitions import HANDOVERS

STORE = "cutter_interface"
CHANGES = ("release_hide", "reject_hide", "redeliver_hide", "confirm_hide", "cutter_ready")
SERVICES = {
    "list_hides": (srv.ListHides, STORE),
    "get_hide": (srv.GetHide, STORE),
    "get_hide_image": (srv.GetHideImage, STORE),
    "get_report": (srv.GetReport, STORE),
    "edit_hide": (srv.EditHide, STORE),
    **dict.fromkeys(CHANGES, (srv.ChangeHide, STORE)),
    "get_table": (srv.GetTable, "preprocessing"),
    "list_recipes": (srv.ListRecipes, "segmentation"),
    "save_recipe": (srv.SaveRecipe, "segmentation"),
}
# A request is lost if its node crashes, and restarts too quickly to be missed. These are safe to send again.
CHEAP_READS = ("list_hides", "get_hide", "list_recipes")
PATIENCE_S, ASK_AGAIN_S, DEAD_S = 60.0, 3.0, 15.0


@dataclass(frozen=True)
class Hide(Record):
    needs_ready: bool = False  # it goes to the cutter when the operator says so


@dataclass(frozen=True)
class HideDetails:
    hide: Hide
    hide_map: HideMap | None
    first_map: HideMap | None
    sent_map: HideMap | None  # the cutter's, while a correction has not been sent
    events: list[Event]  # without their maps
    inspected_again: bool  # so the store will not send this map


@dataclass(frozen=True)
class Picture:
    content: bytes
    placement: Placement
    size: tuple[int, int]


class ConsoleClient:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.health = Health(client.node)
        self._services = {name: client.node.create_client(kind, name) for name, (kind, _) in SERVICES.items()}
        self._changes = 0
        self._reached: dict[str, set[str]] = {}  # each node's instances that answered the latest roll call
        self.closing = threading.Event()
        client.node.create_subscription(msg.HideRecord, "hide_changes", self._hear, qos.EVENTS)
        self._responder = Responder(client.node, "console")

    def news(self) -> object:
        """A value that changes whenever the store may have something else to say."""
        return self._changes, self.health.is_alive(STORE)

    def inspect(self, on_stage: Callable[[str], object], stop: threading.Event, **fields: Any) -> str:
        """Run an inspect goal to its end, or until `stop` is set. Returns the capture's id, and raises its failure."""
        stage = store = dead = ""

        def hear(begun: str) -> None:
            nonlocal stage, store
            stage, store = begun, self.health.instance(STORE)
            on_stage(begun)

        def has_ended() -> bool:
            """The cell notices a node that restarts, except while it hands over; and not one that stays dead."""
            nonlocal dead
            if not dead and (dead := self._dead_in(stage)):
                stop.set()
            if stage == msg.Progress.DELIVERY and (dead or store != self.health.instance(STORE)) and not goal.result():
                raise LadiError(LOST)
            if stop.is_set() and (handle := goal.accepted()):
                stop.clear()
                handle.cancel_goal_async()
            return goal.result() is not None

        self._reach("cell")
        goal = Goal(self._client.action, hear, **fields)
        self._wait("cell", has_ended, 10 * PATIENCE_S, LOST)
        result = goal.result()
        assert result
        if result.outcome.state != msg.Outcome.FAILED:
            return result.outcome.capture.id
        if result.outcome.failure.code != msg.Failure.CANCELLED:
            raise LadiError(failure_words(result.outcome.failure))
        raise LadiError(f"{plain_name(dead)} stopped during the inspection. {AGAIN}" if dead else "You stopped it.")

    def _dead_in(self, stage: str) -> str:
        """A node that this stage waits for in vain. In the first, the cell is still waiting for nodes to start."""
        if stage in ("", msg.Progress.LIGHTING, msg.Progress.SPECIES):  # without a species the hide is only held
            return ""
        silent = set(self.health.silent(DEAD_S)) - set(self.health.silent(2 * DEAD_S))  # others may have been replaced
        return next((name for name in silent if NODES[name.rpartition("/")[2]].stage == stage), "")

    def photograph(self) -> tuple[np.ndarray, Placement]:
        """The table image, as 8-bit BGR of (height, width, 3)."""
        capture_id = self.inspect(lambda stage: None, threading.Event(), image_only=True)
        table = self._call("get_table", capture_id=capture_id).table
        return images.to_bgr(table.image), messages.placement_from_message(table.placement)

    def recipes(self) -> list[str]:
        return list(self._call("list_recipes").names)

    def save_recipe(self, name: str, content: bytes, replace: bool) -> None:
        self._call("save_recipe", name=name, content=content, replace=replace)

    def search(self, search: Search) -> tuple[list[Hide], int]:
        """The newest hides that match, and how many match in all."""
        found = self._list(search)
        return [_hide(message) for message in found.hides], found.total

    def totals(self, search: Search) -> list[Total]:
        return totals_of(self._list(replace(search, limit=1, offset=0), with_totals=True).totals)

    def _list(self, search: Search, with_totals: bool = False) -> srv.ListHides.Response:
        times = {name: Time(sec=int(getattr(search, name))) for name in ("since", "until")}
        plain = {
            name: getattr(search, name) for name in ("text", "states", "counted", "needs_review", "limit", "offset")
        }
        return self._call("list_hides", lot=search.lot or "", with_totals=with_totals, **plain, **times)

    def details(self, capture_id: str) -> HideDetails:
        found = self._call("get_hide", capture_id=capture_id)
        maps = [hide_map for event in found.events for hide_map in event.hide_map]
        latest, first = (messages.hide_map_from_message(maps[index]) if maps else None for index in (-1, 0))
        hide, events, sent = _hide(found.hide), [event_without_map(event) for event in found.events], None
        if hide.correction_unsent:
            handover = max(event.revision for event in events if event.kind in HANDOVERS)
            before = [one for event in found.events if event.revision <= handover for one in event.hide_map]
            sent = messages.hide_map_from_message(before[-1])
        return HideDetails(hide, latest, first, sent, events, found.outdated)

    def picture(self, capture_id: str, kind: str) -> Picture:
        found = self._call("get_hide_image", capture_id=capture_id, kind=kind)
        placement = messages.placement_from_message(found.placement)
        return Picture(found.image.data.tobytes(), placement, (found.width, found.height))

    def report(self, capture_id: str = "", lot: str = "") -> Report:
        found = self._call("get_report", capture_id=capture_id, lot=lot)
        return Report(found.file_name, found.media_type, found.content.tobytes())

    def edit(self, seen: Hide, hide_map: HideMap, note: str) -> tuple[Hide, HideMap]:
        """The hide after the edit, and the map as the store has it."""
        message = messages.hide_map_to_message(hide_map, msg.Capture())
        return self._change("edit_hide", seen, hide_map=message, note=note), messages.hide_map_from_message(message)

    def decide(self, service: str, seen: Hide) -> Hide:
        """Call one of CHANGES."""
        return self._change(service, seen)

    def _change(self, service: str, seen: Hide, **fields: Any) -> Hide:
        return _hide(self._call(service, capture_id=seen.capture_id, revision=seen.revision, **fields).hide)

    def _call(self, name: str, /, **fields: Any) -> Any:
        (kind, node), service = SERVICES[name], self._services[name]
        # A roll call wakes every node, and a read that is lost without one is sent again.
        if name not in CHEAP_READS or self.health.instance(node) not in self._reached.get(node, ()):
            self._reach(node)
        futures, asked = [service.call_async(kind.Request(**fields))], time.monotonic()

        def answered() -> bool:
            nonlocal asked
            if name in CHEAP_READS and time.monotonic() - asked > ASK_AGAIN_S:
                asked = time.monotonic()
                futures.append(service.call_async(kind.Request(**fields)))
            return any(future.done() for future in futures)

        try:
            self._wait(node, answered)
        finally:
            for future in futures:
                service.remove_pending_request(future)
        response = next(future for future in futures if future.done()).result()
        if getattr(response, "conflict", False):
            raise Conflict("This hide has just been changed elsewhere, so nothing was done. Look at it again.")
        if response.error:
            raise LadiError(response.error)
        return response

    def _reach(self, node: str) -> None:
        call = self._responder.call([node])
        self._wait(node, lambda: not call.missing())
        self._reached[node] = call.instances(node)

    def _wait(self, node: str, is_done: Callable[[], bool], seconds: float = PATIENCE_S, complaint: str = "") -> None:
        deadline = time.monotonic() + seconds
        while self.health.is_alive(node) and time.monotonic() < deadline:
            if is_done():
                return
            if self.closing.wait(0.01):
                break
        raise LadiError(complaint or f"{plain_name(node)}: not answering. Try again once the page says Cell ready.")

    def _hear(self, _: msg.HideRecord) -> None:
        self._changes += 1


def _hide(message: msg.HideRecord) -> Hide:
    shared = (*RECORD_FIELDS, "needs_ready")
    fields = asdict(record_of(message.capture)) | {name: getattr(message, name) for name in shared}
    fields.update(time=_seconds(message.time), gross_mm2=message.gross_area * 1e6, usable_mm2=message.usable_area * 1e6)
    return Hide(**fields)


def _seconds(stamp: Time) -> float:
    return messages.nanoseconds(stamp) / 1e9
