"""`ladi console`: the operator's page, for a cell that is running or will be."""

import argparse
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ladi_ros.cli.ros import require_ros
from ladi_ros.console.access import Access, read_password
from ladi_ros.errors import READY, LadiError, UsageError

if TYPE_CHECKING:
    from ladi_ros.ros.client import Client


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--namespace", default="", help="the cell's ROS namespace")
    add("--port", type=int, default=Access.port, help="default: %(default)s; 0 takes any free port")
    add("--host", default=Access.host, metavar="ADDRESS", help="where to listen (default: %(default)s, this PC only)")
    add("--name", action="append", default=[], help="a host name by which browsers may reach it; can be repeated")
    add("--password-file", type=Path, metavar="FILE", help="holds the password, which any wider --host needs")
    add("--certificate", type=Path, metavar="PEM", help="serve HTTPS with this certificate and its key, in one file")


def run(args: argparse.Namespace) -> int:
    if not re.fullmatch(r"(/[A-Za-z_]\w*)*", namespace := f"/{args.namespace.strip('/')}".rstrip("/"), re.ASCII):
        raise UsageError(f"{args.namespace!r} is not a ROS namespace: use letters, digits, _ and /")
    password = read_password(args.password_file) if args.password_file else ""
    serve = open_console(
        host=args.host, port=args.port, names=tuple(args.name), password=password, certificate=args.certificate
    )
    from ladi_ros.ros.client import Client

    with Client(namespace) as client, suppress(KeyboardInterrupt):  # which is how it is meant to end
        serve(client)
    return READY


def open_console(**options: Any) -> Callable[["Client"], None]:
    """Check the options of an Access and take its port. The function that is returned serves until Ctrl-C."""
    access = Access(**options)
    require_ros()
    if not find_spec("nicegui"):
        raise LadiError("the console needs NiceGUI: run `pip install '.[console]'` in a checkout")
    listener = access.listen()
    from ladi_ros.console.server import serve

    return partial(serve, access, listener)
