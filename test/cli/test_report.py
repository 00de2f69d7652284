import csv
from dataclasses import replace
from datetime import date, timedelta
from html.parser import HTMLParser

import pytest
import shapely
from export.samples import HELD, OTHER_HIDE
from store.fixture import StoreFixture

from ladi_ros.cli.main import main
from ladi_ros.hide import HideMap, Reason, Zone
from ladi_ros.store import review
from ladi_ros.store.record import Search

MARKUP = '<script>alert("x")</script>'
# 2 m² gross; grade 1 takes 0.25 m², and leaves 0.25 m² of the grade 2 zone that it overlaps; the hole is 0.01 m².
MEASURED = HideMap(
    shapely.box(0, 0, 2000, 1000),
    (shapely.box(1500, 500, 1600, 600),),
    (Zone(shapely.box(0, 0, 500, 500), 1, "ring"), Zone(shapely.box(0, 0, 1000, 500), 2, "edge", uncertain=True)),
    species="cattle",
)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = "|".join(self.texts)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, text):
        self.texts.append(text)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """Read while its cell is running."""
    store = StoreFixture(tmp_path_factory.mktemp("store"), keep_images=1)
    store.inspect("A", MEASURED, lot="L1", recipe="brown", calibration="table-2")
    (store.hot / "A.dxf").unlink()  # as the cutter would
    store.inspect("=1+1", HELD, lot="L1")
    store.dispatch.fail(store.open('Süd, "3"\n', lot="L1"), "camera: no frame")
    marked_up = replace(
        HELD, reasons=(Reason("x", MARKUP),), zones=(replace(HELD.zones[0], kind=MARKUP),), species=MARKUP
    )
    store.inspect(MARKUP, marked_up, lot="../" + MARKUP, recipe=MARKUP)
    store.inspect("A", HideMap(None, reasons=(Reason("no_hide", "The table is empty."),)))
    store.inspect("B")
    yield str(store.store)
    store.dispatch.close()


@pytest.fixture(scope="module")
def reports(store, tmp_path_factory):
    assert main(["report", store, "--out", str(out := tmp_path_factory.mktemp("reports"))]) == 0
    return out


def test_a_sheet_for_each_inspected_hide_and_a_table_for_each_lot(reports):
    assert len(list(reports.glob("*.html"))) == 5 and len(list(reports.glob("*.csv"))) == 3
    assert "The table is empty." in Page(reports / "A~2.html").text


def test_the_sheet(reports):
    page = Page(reports / "A.html")
    for expected in (
        "Gross|2.000|21.53|100.0",
        "Holes|0.010|0.11|0.5",
        "Grade 1|0.250|2.69|12.5",
        "Grade 2|0.250|2.69|12.5",
        "Usable|1.490|16.04|74.5",
        "2|2|edge?|5000.0|500|250",
        "Species|cattle",
        "Recipe|brown",
        "Calibration|table-2",
    ):
        assert expected in page.text
    assert "img" in page.tags


def test_the_table(reports):
    with (reports / "lot-L1.csv").open(encoding="utf-8-sig", newline="") as file:
        measured, formula, failed = csv.DictReader(file)
    figures = [measured[name] for name in ("gross_m2", "usable_ft2", "grade_2_m2", "zones", "state")]
    assert figures == ["2.0", "16.04", "0.25", "2", "delivered"]
    assert formula["hide_id"] == "'=1+1"
    assert (failed["hide_id"], failed["usable_m2"], failed["note"]) == ('Süd, "3"', "", "camera: no frame")


def test_users_text_stays_text(reports):
    page = Page(next(reports.glob("*script*.html")))
    assert "script" not in page.tags and page.text.count(MARKUP) == 7


def test_filters(store, tmp_path, capsys):
    def report(*options):
        return main(["report", store, "--out", str(tmp_path), *options])

    assert report("--lot", "L1", "--hide", "A", "--until", str(date.today())) == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == ["A.html", "lot-L1.csv"]
    assert report("--since", str(date.today() + timedelta(1))) == 1 and "no hide" in capsys.readouterr().err
    with pytest.raises(SystemExit, match="2"):
        report("--since", "01/02/2026")


def test_a_folder_that_is_no_store_is_named(tmp_path, capsys):
    assert main(["report", str(tmp_path), "--out", str(tmp_path)]) == 1
    assert "not a hide store" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_hide_that_was_inspected_again_counts_once_and_its_old_sheet_says_so(tmp_path):
    store = StoreFixture(tmp_path)
    store.dispatch.fail(store.open("A", lot="L-17"), "no frame")
    store.inspect("A", MEASURED, lot="L-17")
    store.take()
    store.send(review.release(store.database, store.inspect("A", replace(MEASURED, holes=()), lot="l-17")))
    store.dispatch.fail(store.open("A", lot="L-17"), "no frame")
    store.send(review.release(store.database, store.now(store.database.search(Search(counted=True))[0])))
    corrected = store.inspect("B", OTHER_HIDE, lot="L-17")
    store.take()
    review.edit(store.database, corrected, replace(OTHER_HIDE, zones=HELD.zones))
    store.dispatch.close()
    assert main(["report", str(store.store), "--out", str(out := tmp_path / "reports")]) == 0
    (table,) = out.glob("*.csv")
    rows = list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["hide_id"], row["cutter"]) for row in rows] == [("A", "this_map"), ("B", "earlier_map")]
    assert (table.name, rows[0]["passed_m2"]) == ("lot-L-17.csv", "1.5")
    for name, heading in (("A", "A|delivered"), ("A~2", "A|outdated"), ("B", "B|correction not sent")):
        assert f"Hide {heading}|" in Page(out / f"{name}.html").text
