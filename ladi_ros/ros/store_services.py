"""The store's services: search, look, edit, release, locate and report."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from sensor_msgs.msg import CompressedImage

from ladi_ros import msg, srv
from ladi_ros.errors import LadiError
from ladi_ros.export.overlay import draw_overlay
from ladi_ros.export.pictures import photo_jpeg
from ladi_ros.ros import messages, qos
from ladi_ros.ros.base import LadiNode
from ladi_ros.ros.store_current import CurrentHide
from ladi_ros.ros.store_messages import capture_of, event_to_message, record_of, record_to_message, totals_to_message
from ladi_ros.store import finding, review
from ladi_ros.store.database import Conflict
from ladi_ros.store.dispatch import Dispatch
from ladi_ros.store.image_store import jpeg_size
from ladi_ros.store.record import PENDING, Record, Search
from ladi_ros.store.report import hide_sheet, lot_table

DEFAULT_LIMIT, CHANGES_LIMIT = 1000, 100
CHANGES = {
    "release_hide": review.release,
    "reject_hide": review.reject,
    "redeliver_hide": review.redeliver,
    "confirm_hide": review.confirm,
}


class StoreServices:
    def __init__(self, node: LadiNode, dispatch: Dispatch, link_needs_operator: bool) -> None:
        self._dispatch, self._database, self._results = dispatch, dispatch.database, dispatch.result_writer
        self._message = partial(record_to_message, link_needs_operator=link_needs_operator)
        # Groups of their own: a hide on the table never waits for someone's picture, nor a search for the cutter.
        reading, changing = MutuallyExclusiveCallbackGroup(), MutuallyExclusiveCallbackGroup()
        self._changes = node.create_publisher(msg.HideRecord, "hide_changes", qos.EVENTS)
        self._current = CurrentHide(node, self._database, reading)
        self._database.on_change = self._tell
        serve = partial(node.serve, diagnose=False, callback_group=reading)
        serve(srv.ListHides, "list_hides", self._list)
        serve(srv.GetHide, "get_hide", self._get)
        serve(srv.GetHideImage, "get_hide_image", self._get_image)
        serve(srv.GetReport, "get_report", self._get_report)
        serve(srv.GetHideChanges, "get_hide_changes", self._get_changes)
        serve(srv.LocateHide, "locate_hide", self._locate, callback_group=MutuallyExclusiveCallbackGroup())
        node.create_subscription(msg.HideMap, "suspects", self._add_suspects, qos.EVENTS, callback_group=changing)
        serve = partial(serve, callback_group=changing)
        serve(srv.EditHide, "edit_hide", partial(self._change, self._edit))
        serve(srv.ChangeHide, "cutter_ready", partial(self._change, self._ready))
        for name, change in CHANGES.items():
            serve(srv.ChangeHide, name, partial(self._change, partial(self._decide, change)))

    def _tell(self, record: Record) -> None:
        self._changes.publish(self._message(record))
        self._current.refresh()

    def _add_suspects(self, message: msg.HideMap) -> None:
        try:
            self._dispatch.add_suspects(message.capture.id, messages.hide_map_from_message(message).suspects)
        except (LadiError, ValueError) as error:
            self._results.fault = f"the suspects of hide {message.capture.hide_id!r} could not be kept: {error}"

    def _list(self, request: srv.ListHides.Request, response: srv.ListHides.Response) -> None:
        search = Search(
            text=request.text,
            lot=request.lot or None,
            states=tuple(request.states),
            since=messages.nanoseconds(request.since) / 1e9,
            until=messages.nanoseconds(request.until) / 1e9,
            counted=request.counted,
            needs_review=request.needs_review,
            limit=request.limit or DEFAULT_LIMIT,
            offset=request.offset,
        )
        response.hides = [self._message(record) for record in self._database.search(search)]
        response.total = self._database.count(search)
        if request.with_totals:
            response.totals = totals_to_message(self._database.totals(search))

    def _locate(self, request: srv.LocateHide.Request, response: srv.LocateHide.Response) -> None:
        capture, seen = request.hide_map.capture, messages.hide_map_from_message(request.hide_map)
        if not (capture.locate and request.cell.startswith("/") and request.max_stretch >= 0):
            raise LadiError("locate_hide needs a capture with locate, the cell's namespace and a limit of stretch")
        found = finding.find(self._database, record_of(capture), seen, request.cell, request.max_stretch * 1000)
        if found.stored:
            capture.hide_id, capture.lot = found.stored.hide_id, found.stored.lot
        response.hide_map = messages.hide_map_to_message(found.hide_map, capture)
        if found.stored_map:
            response.stored_map = [messages.document(capture.id, found.stored_map.to_bytes())]

    def _get(self, request: srv.GetHide.Request, response: srv.GetHide.Response) -> None:
        record = self._database.get(request.capture_id)
        response.hide, response.outdated = self._message(record), self._database.is_outdated(record)
        events = [event for event in self._database.events(record.capture_id) if event.revision <= record.revision]
        response.events = [event_to_message(event, response.hide.capture) for event in events]
        if maps := [hide_map for event in response.events for hide_map in event.hide_map]:
            response.hide_map = maps[-1]

    def _get_changes(self, request: srv.GetHideChanges.Request, response: srv.GetHideChanges.Response) -> None:
        database = self._database
        limit = min(request.limit or CHANGES_LIMIT, CHANGES_LIMIT if request.with_maps else DEFAULT_LIMIT)
        events = database.events_after(min(request.after, database.latest_sequence()), limit, request.with_maps)
        response.events = [event_to_message(event, capture_of(database.get(event.capture_id))) for event in events]
        response.history, response.latest = database.history, database.latest_sequence()

    def _get_image(self, request: srv.GetHideImage.Request, response: srv.GetHideImage.Response) -> None:
        if request.kind not in (kinds := (request.PNG, request.JPEG, request.OVERLAY)):
            raise LadiError(f"kind must be one of {', '.join(kinds)}, not {request.kind!r}")
        record = self._database.get(request.capture_id)
        self._results.finish_pictures() if request.kind == request.PNG else self._results.finish_jpeg()
        images = self._results.image_store
        content = jpeg = images.jpeg(record)
        if request.kind == request.PNG:
            content = images.png(record)
        elif request.kind == request.OVERLAY:
            (image, placement), hide_map = images.backdrop(record), self._database.hide_map(record.capture_id)
            content = photo_jpeg(draw_overlay(hide_map, image, placement)) if hide_map and image is not None else None
        if not (jpeg and content):
            raise LadiError(f"the store has no picture of hide {record.name!r}")
        response.width, response.height = jpeg_size(jpeg)
        response.placement = messages.placement_to_message(record.placement)
        response.image = CompressedImage(header=messages.header(capture_of(record)))
        response.image.format = "png" if request.kind == request.PNG else "jpeg"
        response.image.data.frombytes(content)

    def _get_report(self, request: srv.GetReport.Request, response: srv.GetReport.Response) -> None:
        self._results.finish_jpeg()
        database = self._database
        report = hide_sheet(database, request.capture_id) if request.capture_id else lot_table(database, request.lot)
        response.file_name, response.media_type = report.file_name, report.media_type
        response.content.frombytes(report.content)

    def _change(self, act: Callable[[Record, Any], object], request: Any, response: Any) -> None:
        try:
            act(self._database.get(request.capture_id, request.revision), request)
            self._dispatch.delivery.recall()
        except Conflict:
            response.conflict = True
            raise
        finally:
            if record := self._database.find(request.capture_id):
                response.hide = self._message(record)

    def _edit(self, seen: Record, request: srv.EditHide.Request) -> None:
        try:
            edited = messages.hide_map_from_message(request.hide_map)
        except ValueError as error:
            raise LadiError("a shape of the edited map has fewer than three corners") from error
        self._results.refile_later(review.edit(self._database, seen, edited, request.note))

    def _decide(self, change: Callable[..., Record], seen: Record, request: srv.ChangeHide.Request) -> None:
        record = change(self._database, seen, request.note)
        if record.state == PENDING:
            self._dispatch.delivery.send(record)
        self._results.refile_later(record)

    def _ready(self, seen: Record, _: srv.ChangeHide.Request) -> None:
        self._dispatch.delivery.send(seen, operator_ready=True)
