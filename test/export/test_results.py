import json

import cv2
import numpy as np
import pytest
from export.readers import read_hpgl
from export.samples import HELD, IMAGE, PLACEMENT, READY

from ladi_ros.errors import UsageError
from ladi_ros.export import results
from ladi_ros.export.results import write_result
from ladi_ros.hide import HideMap

MASK = np.arange(300 * 400, dtype=np.uint8).reshape(300, 400) % 6
ALL = ("dxf", "hpgl", "svg")


def write(folder, hide_map, formats=("dxf",), mask=None, stem="a.1"):
    return write_result(folder, stem, hide_map, IMAGE, PLACEMENT, formats, mask)


def listing(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_every_file_with_the_cutters_last(tmp_path):
    files = write(tmp_path, READY, ALL, MASK)
    assert listing(tmp_path) == {f"a.1.{end}" for end in ("json", "overlay.png", "mask.png", "dxf", "plt", "svg")}
    assert [path.suffix for path in files[-3:]] == [".svg", ".plt", ".dxf"]
    assert np.array_equal(cv2.imread(str(tmp_path / "a.1.mask.png"), cv2.IMREAD_UNCHANGED), MASK)
    assert len(read_hpgl((tmp_path / "a.1.plt").read_bytes())) == 4


@pytest.mark.parametrize("first", [READY, HELD])
@pytest.mark.parametrize(("second", "place"), [(READY, ""), (HELD, "held/"), (HideMap(None), "held/")])
def test_a_new_result_leaves_nothing_of_the_old(first, second, place, tmp_path):
    write(tmp_path, first, ALL, MASK)
    write(tmp_path, second)
    assert listing(tmp_path) == {f"{place}a.1.{end}" for end in ("json", "overlay.png", "dxf")}
    assert json.loads((tmp_path / f"{place}a.1.json").read_text())["status"] == second.status


def test_other_stems_and_the_users_own_mask_stay(tmp_path):
    (tmp_path / "a.mask.png").write_bytes(b"mine")
    others = {path.name for path in write(tmp_path, READY)}
    write(tmp_path, READY, stem="a")
    write(tmp_path, HELD, stem="a")
    assert listing(tmp_path) > others | {"a.mask.png"}


def test_a_write_that_fails_leaves_no_cutter_file_of_the_earlier_result(tmp_path, monkeypatch):
    write(tmp_path, READY)
    write_whole = results.write_whole

    def fill_the_disk(path, content):
        if path.suffix == ".png":
            raise OSError("No space left on device")
        write_whole(path, content)

    monkeypatch.setattr(results, "write_whole", fill_the_disk)
    with pytest.raises(OSError):
        write(tmp_path, READY)
    assert listing(tmp_path) == {"a.1.json"}


def test_an_unknown_format_changes_nothing(tmp_path):
    write(tmp_path, READY)
    with pytest.raises(UsageError, match="unknown format 'pdf'"):
        write(tmp_path, HELD, ["pdf"])
    assert "a.1.dxf" in listing(tmp_path)
