"""The web server: the page, the pictures that it shows, and the guard before both."""

import json
import socket

import uvicorn
from fastapi import FastAPI, Response
from nicegui import app, ui

from ladi_ros.console.access import Access
from ladi_ros.console.guard import Guard
from ladi_ros.console.page import Page
from ladi_ros.console.shared_state import SharedState
from ladi_ros.errors import LadiError
from ladi_ros.ros.client import Client
from ladi_ros.ros.console_client import ConsoleClient

RECONNECT_S = 20.0  # a page that loses its network for less than this keeps its strokes and its undo
ICON = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8"><circle cx="4" cy="4" r="3.5" fill="#b5763c"/></svg>'


def serve(access: Access, listener: socket.socket, client: Client) -> None:
    shared = SharedState(ConsoleClient(client))
    site = FastAPI(openapi_url=None)

    @site.get("/picture/{key}")
    def picture(key: str, small: bool = False) -> Response:
        try:
            found = shared.picture(key, small)
        except LadiError as error:
            return Response(str(error), 404, media_type="text/plain")
        extent = [*found.placement.origin, *(side * found.placement.mm_per_px for side in found.size)]
        headers = {"Extent-Mm": json.dumps(extent), "Cache-Control": "no-store"}
        return Response(found.content, media_type="image/jpeg", headers=headers)

    @ui.page("/")
    def page() -> None:
        Page(shared)

    app.on_startup(lambda: print(f"The console is at {access.address(listener.getsockname()[1])}", flush=True))
    app.on_shutdown(shared.cell.closing.set)
    ui.run_with(
        site,
        title="Hide inspection",
        favicon=ICON,
        dark=True,
        language="en-US",
        tailwind=False,
        reconnect_timeout=RECONNECT_S,
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        Guard(site, access),
        ssl_certfile=access.certificate,
        proxy_headers=False,
        log_level="warning",
        timeout_graceful_shutdown=2,
    )
    uvicorn.Server(config).run([listener])
