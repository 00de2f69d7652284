import pytest

from ladi_ros.config.settings import fill
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.devices.cutters.simulated import SimulatedCutter
from ladi_ros.errors import LadiError
from ladi_ros.store.cutter_settings import CutterSettings, check_link, check_profile, check_store
from ladi_ros.store.database import Database


@pytest.fixture
def settings(tmp_path):
    folders = {name: tmp_path / name for name in ("store_folder", "output_folder", "hot_folder")}
    return lambda **values: fill(CutterSettings, folders | {"min_free_mb": 1} | values)


def test_checks_of_a_new_cell_pass_and_change_nothing(settings, tmp_path, monkeypatch):
    monkeypatch.setattr(LinkSettings, "hot_folder", tmp_path / "hot_folder")
    assert "will be made" in check_link(settings()) and "a new store" in check_store(settings())
    assert "LOWERS" in check_profile(settings(profile={"format": "hpgl", "tool_down": True}))
    assert not list(tmp_path.iterdir())


def test_faults_come_with_their_cure(settings, tmp_path):
    Database(tmp_path / "store_folder", create=True).close()
    assert check_store(settings()).startswith("0 hides")
    with pytest.raises(LadiError, match="mount its share"):
        check_link(settings())
    with pytest.raises(LadiError, match="make room"):
        check_store(settings(min_free_mb=1e12))
    with pytest.raises(LadiError, match="not both"):
        settings(profile={"units": "cm"}, profile_file="a.yaml")
    with SimulatedCutter() as cutter:
        tcp = settings(link="tcp", host="127.0.0.1", port=cutter.port)
        assert "open" in check_link(tcp) and not cutter.jobs
    with pytest.raises(LadiError, match="refused; check the cutter's power"):
        check_link(tcp)


@pytest.mark.parametrize("typed", [r"\\CUTTER\hides", "smb://cutter/hides", r"Z:\hides", "hides"])
def test_a_hot_folder_must_be_a_full_path(settings, typed):
    with pytest.raises(LadiError, match=r"must be a full path.*mount the cutter's share"):
        settings(hot_folder=typed)


def test_only_the_default_hot_folder_will_be_made(settings):
    with pytest.raises(LadiError, match="does not exist; make it, or mount its share"):
        check_link(settings())


def test_the_store_lies_outside_the_hot_folder(settings, tmp_path):
    with pytest.raises(LadiError, match="store_folder must lie outside hot_folder"):
        settings(store_folder=tmp_path / "hot_folder" / "store")
