"""The store's reports, as the page hands them out."""

from nicegui import run, ui

from ladi_ros.console.widgets import answer_of, box, button, telling
from ladi_ros.ros.console_client import ConsoleClient
from ladi_ros.store.report import Report


async def show_sheet(cell: ConsoleClient, capture_id: str) -> None:
    """In a dialog, as a kiosk has no way back from another tab."""
    with telling():
        report = await run.io_bound(cell.report, capture_id)
        with ui.dialog() as dialog, ui.card().classes("sheet"):
            frame = ui.element("iframe").props('title=Report sandbox="allow-same-origin allow-modals"')
            frame.props["srcdoc"] = report.content.decode()
            with box("buttons"):
                button("Close", "close", dialog.close)
                button("Save", "download", lambda: _download(report))
                printing = f"getHtmlElement({frame.id}).contentWindow.print()"
                button("Print", "print", lambda: ui.run_javascript(printing), "primary")
        await answer_of(dialog)


async def download_lot(cell: ConsoleClient, lot: str) -> None:
    with telling():
        _download(await run.io_bound(cell.report, lot=lot))


def _download(report: Report) -> None:
    ui.download.content(report.content, report.file_name, report.media_type)
