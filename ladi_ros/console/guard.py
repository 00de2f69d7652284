"""Stands before every request and websocket, and checks its host name, its origin and the password."""

import asyncio
import secrets
import unicodedata
from pathlib import Path
from urllib.parse import parse_qs

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ladi_ros.console.access import Access

LOGIN_PAGE = Path(__file__).with_name("login.html").read_text(encoding="utf-8")
LONGEST_FORM = 4096
WRONG_PASSWORD_S = 1.0
HEADERS = {
    # Vue compiles its templates in the page, hence the two that are unsafe.
    "Content-Security-Policy": "default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._password = app, access.password
        self._names = {"localhost", "127.0.0.1", "[::1]", *(name.lower() for name in access.names)}
        self._token = secrets.token_urlsafe()
        self._one_guess_at_a_time = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = list(message.get("headers", ()))
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        connection, answer = HTTPConnection(scope), self._app
        refusal = self._refusal(connection)
        if refusal or not self._is_logged_in(connection):
            if scope["type"] == "websocket":
                answer = WebSocketClose()
            else:
                answer = PlainTextResponse(refusal, 403) if refusal else await self._log_in(Request(scope, receive))
        elif (
            scope["type"] == "http" and scope["path"] == "/login"
        ):  # as a second tap on Open asks for, once the first has logged in
            answer = RedirectResponse("/", 303)
        try:
            await answer(scope, receive, send_with_headers)
        except RuntimeError as error:
            if str(error) != "No response returned.":  # Starlette's words when the browser has left a page meanwhile
                raise

    def _refusal(self, connection: HTTPConnection) -> str:
        headers, scope = connection.headers, connection.scope
        host, (address, _) = headers.get("host", "").lower(), scope["server"]
        name, _, port = host.rpartition(":")
        # A name that we were not told of may be a stranger's, pointed at this PC.
        if (name if port.isdigit() else host) not in {*self._names, address, f"[{address}]"}:
            return "The console does not answer to this host name. Start it with --name to allow one."
        own = f"{scope['scheme'].replace('ws', 'http')}://{host}"
        origin = headers.get("origin", own if scope.get("method") in ("GET", "HEAD") else "")
        followed_link = headers.get("sec-fetch-dest") == "document" and scope["path"] == "/"
        if origin != own or (headers.get("sec-fetch-site") in ("cross-site", "same-site") and not followed_link):
            return "The console refuses requests from other sites."
        return ""

    def _is_logged_in(self, connection: HTTPConnection) -> bool:
        return not self._password or _same(connection.cookies.get(_cookie(connection), ""), self._token)

    async def _log_in(self, request: Request) -> Response:
        if request.method != "POST" or request.scope["path"] != "/login":
            return HTMLResponse(LOGIN_PAGE.replace("{notice}", ""), 401)
        if (
            not 0 < int(request.headers.get("content-length", 0)) <= LONGEST_FORM
            or "transfer-encoding" in request.headers
        ):
            return PlainTextResponse("That is not the password form.", 413)
        given = parse_qs((await request.body()).decode(errors="replace")).get("password", [""])[0]
        async with self._one_guess_at_a_time:
            if not _same(given.strip(), self._password):
                await asyncio.sleep(WRONG_PASSWORD_S)
                return HTMLResponse(LOGIN_PAGE.replace("{notice}", "That password is wrong."), 401)
        response = RedirectResponse("/", 303)
        response.set_cookie(_cookie(request), self._token, httponly=True, secure=request.scope["scheme"] == "https")
        return response


def _cookie(connection: HTTPConnection) -> str:
    """Browsers share cookies between ports, and one PC may serve two cells."""
    return f"ladi_console_{connection.scope['server'][1]}"


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(*(unicodedata.normalize("NFC", text).encode() for text in (given, secret)))
