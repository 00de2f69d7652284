"""Who gets an answer from `ladi console`. There is no cell behind it."""

import http.client
import shutil
import ssl
import subprocess
from urllib.parse import urlencode, urlsplit

import pytest

pytest.importorskip("rclpy", reason="needs ROS 2: run `scripts/env pytest`")

from console.driving import expect, running_console

PASSWORD = "Gerbstoff & Öl"
SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
POLLING = "/_nicegui_ws/socket.io/?EIO=4&transport=polling"
UPGRADE = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec-WebSocket-Version": "13"}


@pytest.fixture(scope="module")
def plain(module_graph):
    with running_console(module_graph, "--name", "Cell-3.example") as address:
        yield address


@pytest.fixture(scope="module")
def locked(module_graph, tmp_path_factory):
    file = tmp_path_factory.mktemp("secret") / "password"
    file.write_text(PASSWORD + "\r\n", encoding="utf-8-sig")
    with running_console(module_graph, "--password-file", file) as address:
        yield address


def ask(address, path="/", headers=(), form=None, context=None):
    kind, options = (http.client.HTTPSConnection, {"context": context}) if context else (http.client.HTTPConnection, {})
    connection = kind(urlsplit(address).netloc, timeout=60, **options)
    headers = dict(headers) | (UPGRADE | {"Sec-WebSocket-Key": "A" * 22 + "=="} if path == SOCKET else {})
    connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
    response = connection.getresponse()
    connection.close()
    return response


def test_its_own_page_is_served_and_cannot_be_framed(plain):
    assert plain.startswith("http://127.0.0.1:")
    assert "frame-ancestors 'none'" in ask(plain).headers["Content-Security-Policy"]
    assert [ask(plain, path, {"Origin": plain}).status for path in ("/", POLLING, SOCKET)] == [200, 200, 101]


@pytest.mark.parametrize("path", ["/", "/picture/1", POLLING, SOCKET])
def test_other_origins_are_refused(plain, path):
    for origin in ("http://other.example", "null", "http://127.0.0.1:1", plain + ".other.example"):
        assert ask(plain, path, {"Origin": origin}).status == 403, origin
    for site in ("cross-site", "same-site"):
        assert ask(plain, path, {"Sec-Fetch-Site": site, "Sec-Fetch-Dest": "image"}).status == 403


def test_a_link_to_the_page_works_but_a_socket_must_name_its_origin(plain):
    assert ask(plain, "/", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}).status == 200
    assert ask(plain, SOCKET).status == 403


@pytest.mark.parametrize("path", ["/", POLLING, SOCKET])
def test_only_known_host_names_are_answered(plain, path):
    names = {"localhost": True, "cell-3.EXAMPLE": True, "other.example": False, "localhost.other.example": False}
    for name, known in names.items():
        host = f"{name}:{urlsplit(plain).port}"
        status = ask(plain, path, {"Host": host, "Origin": f"http://{host.lower()}"}).status
        assert status in ((200, 101) if known else (403,)), name


def test_nothing_is_served_before_the_password(locked):
    def statuses(cookie):
        headers = {"Origin": locked, "Cookie": cookie}
        return [ask(locked, path, headers).status for path in ("/", "/picture/1", POLLING, SOCKET)]

    def log_in(password, origin=locked):
        return ask(locked, "/login", {"Origin": origin}, {"password": password})

    refused = [log_in("wrong"), log_in(PASSWORD, "http://other.example"), log_in("x" * 5000)]
    assert [(one.status, one.headers["Set-Cookie"]) for one in refused] == [(401, None), (403, None), (413, None)]
    cookie, *flags = log_in(PASSWORD).headers["Set-Cookie"].split("; ")
    assert "HttpOnly" in flags
    assert statuses("") == statuses(cookie[:-1]) == statuses(cookie.split("=")[0] + "=") == [401, 401, 401, 403]
    second_tap = ask(locked, "/login", {"Origin": locked, "Cookie": cookie}, {"password": PASSWORD})
    assert (second_tap.status, second_tap.headers["Location"]) == (303, "/")
    assert statuses(cookie) == [200, 404, 200, 101]
    assert ask(locked, SOCKET, {"Origin": "http://other.example", "Cookie": cookie}).status == 403


def test_an_operator_logs_in_and_is_told_that_there_is_no_cell(locked, open_page):
    screen = open_page(locked)
    for password, answer in (("wrong", "That password is wrong"), (PASSWORD, "The cell is not answering")):
        screen.fill("Password", password)
        screen.press("Open")
        screen.sees(answer)
    screen.page.goto(f"{locked}/login")  # where a second tap on Open leads
    expect(screen.button("Inspect")).to_be_disabled()
    screen.tab("Teach")
    screen.press("Take a picture")
    screen.sees("Cell controller: not answering")


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_gives_https(module_graph, tmp_path):
    pem = tmp_path / "console.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=cell -addext subjectAltName=IP:127.0.0.2 -keyout -"
    pem.write_bytes(subprocess.run(request.split(), capture_output=True, check=True).stdout)
    context = ssl.create_default_context(cafile=pem)
    with running_console(module_graph, "--host", "127.0.0.2", "--certificate", pem) as address:
        assert address.startswith("https://127.0.0.2:")
        assert ask(address, SOCKET, {"Origin": address}, context=context).status == 101
        assert ask(address, SOCKET, {"Origin": address.replace("https", "http")}, context=context).status == 403
