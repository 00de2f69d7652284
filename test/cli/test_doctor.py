import re
import shutil
from pathlib import Path

import pytest
import yaml
from devices.lights.peers import ModbusPeer

from ladi_ros.cli import doctor
from ladi_ros.cli.main import main
from ladi_ros.config.cell_file import CellFile
from ladi_ros.config.nodes import NODES
from ladi_ros.devices.cameras import usb
from ladi_ros.devices.cameras.rig import photograph, simulated_calibration
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.devices.cutters.settings import LinkSettings
from ladi_ros.errors import LadiError
from ladi_ros.files import write_whole
from ladi_ros.imaging.calibration import save_calibration
from ladi_ros.imaging.drift import Reference
from ladi_ros.simulation.hides import render_table

ROOT = Path(__file__).parents[2]
SHIPPED = ROOT / "config" / "hardware.yaml"
MODEL = {"model": str(ROOT / "test/species/simulated_v1.model"), "um_per_px": 4}


@pytest.fixture
def examine(tmp_path, monkeypatch, capsys):
    """Run the doctor on the shipped file, filled in for simulated cameras and real Modbus, with more changes."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(doctor, "require_ros", lambda: None)
    monkeypatch.setattr(LinkSettings, "hot_folder", tmp_path / "ladi" / "hot_folder")
    save_calibration(simulated_calibration(size=(320, 240), mm_per_px=2), tmp_path / "ladi" / "calibration.yaml")

    def run(changes=None):
        sections = yaml.safe_load(SHIPPED.read_text())
        basics = {"/**/camera_driver": {"driver": "simulated"}, "/**/lighting_control": run.lights.link}
        for section, values in [*basics.items(), *(changes or {}).items()]:
            sections.setdefault(section, {"ros__parameters": {}})["ros__parameters"].update(values)
        (tmp_path / "ladi" / "hardware.yaml").write_text(yaml.safe_dump(sections, sort_keys=False))
        return main(["doctor"]), capsys.readouterr().out

    with ModbusPeer() as run.lights:
        yield run


def test_a_sound_cell_passes_and_is_left_as_it_was(examine, tmp_path):
    status, text = examine()
    assert status == 0 and "ok     table image: 320 x 240 pixels" in text, text
    assert "note   camera left: it does not show the real table" in text
    assert not any(examine.lights.registers.values())
    assert sorted(path.name for path in (tmp_path / "ladi").iterdir()) == ["calibration.yaml", "hardware.yaml"]


@pytest.mark.parametrize(
    ("section", "values", "fault"),
    [
        ("/**/lighting_contol", {"settle_s": 1}, "the section /**/lighting_contol is for no node"),
        ("/**/cutter_settings", {"port": 1}, "the section /**/cutter_settings is for no node"),
        ("/**/cutter_interface", {"store_folder": "~/ladi/hot_folder/store"}, "store_folder must lie outside"),
        ("/**/right/camera_driver", {"exposure": 5}, "right/camera_driver: exposure is not a setting; did you mean"),
        ("/**/cell", {"light_pattern": "bright"}, "no light pattern 'bright'"),
        ("/**/lighting_control", {"modbus": {"addresses": list(range(1, 9))}}, "refuses address 8"),
        ("/**", {"calibration": "~/other.yaml"}, "cannot read the calibration"),
        ("/**/right/camera_driver", {"simulated": {"fault": "dark"}}, "camera right: the picture is nearly black"),
        ("/**/right/camera_driver", {"simulated": {"fault": "cropped"}}, "but was calibrated at"),
        ("/**/right/camera_driver", {"simulated": {"fault": "frozen"}}, "camera right: is frozen"),
        ("/**/right/camera_driver", {"driver": "uvc", "address": "/nowhere/video0"}, "there is no /nowhere/video0"),
        ("/**/segmentation", {"default_recipe": "black"}, "no recipe 'black'"),
    ],
)
def test_each_fault_is_named_with_its_cure(examine, section, values, fault):
    status, text = examine({section: values})
    lines = text.splitlines()
    found = next(number for number, line in enumerate(lines) if line.startswith("FAULT") and fault in line)
    assert status == 1 and lines[found + 1].startswith("       fix: ")


@pytest.mark.parametrize(
    ("species", "expected", "line"),
    [
        (MODEL, "Goat", "ok     species: a model of"),
        (MODEL, "yak", "but not 'yak'"),
        ({"modle": "a.model", "um_per_px": 4}, "", "modle is not a setting; did you mean model?"),
        ({}, "goat", "species_identification: model must be set"),
    ],
)
def test_the_species_check_is_examined(examine, species, expected, line):
    pytest.importorskip("rclpy", reason="the node's settings need ROS 2")
    status, text = examine({"/**/species_identification": species, "/**/cell": {"expected_species": expected}})
    assert line in text and status == (0 if line.startswith("ok") else 1)


def test_drift_is_shown_before_it_is_a_fault(examine, tmp_path):
    save_calibration(rig := simulated_calibration(size=(640, 480), mm_per_px=1.2), tmp_path / "ladi/calibration.yaml")
    reference, table = Reference(rig, tmp_path / "ladi/calibration.reference.npz"), render_table(0, rig.size, 1.2)
    reference.check({name: photograph(camera, table, rig.placement, 1.5) for name, camera in rig.cameras.items()})
    reference.save()
    for knock_mm, status, line in (
        (0.6, 0, r"note .*right has drifted by 0\.[678]"),
        (3, 1, r"FAULT .*right has moved by 3"),
    ):
        found = examine({"/**/right/camera_driver": {"simulated": {"fault": "knocked", "knock_mm": knock_mm}}})
        assert found[0] == status and re.search(line, found[1]) and "ok     drift: camera left" in found[1], found[1]


def test_what_linux_denies_a_usb3_vision_camera_is_named(tmp_path, monkeypatch):
    files = {
        "busnum": 2,
        "devnum": 7,
        "idVendor": 2676,
        "2-1:1.0/bInterfaceClass": "ef",
        "2-1:1.0/bInterfaceSubClass": "05",
    }
    files = {f"devices/2-1/{name}": value for name, value in files.items()}
    for name, value in {**files, (memory := "module/usbcore/parameters/usbfs_memory_mb"): 16}.items():
        write_whole(tmp_path / name, f"{value}\n".encode())
    monkeypatch.setattr(usb, "SYS", tmp_path)
    monkeypatch.setattr(usb, "DEV", tmp_path)
    with pytest.raises(LadiError, match="no USB3 Vision camera"):
        usb.check_access()
    (tmp_path / "bus/usb/devices").mkdir(parents=True)
    (tmp_path / "bus/usb/devices/2-1:1.0").symlink_to(tmp_path / "devices/2-1/2-1:1.0")
    with pytest.raises(LadiError, match=r'bus/usb/002/007.*idVendor}=="2676"'):
        usb.check_access()
    with pytest.raises(LadiError, match="usbfs_memory_mb is 16"):
        usb.check_memory()
    write_whole(tmp_path / "bus/usb/002/007", b"")
    write_whole(tmp_path / memory, b"1000")
    assert usb.check_access() and usb.check_memory()


def test_the_shipped_simulation_passes(tmp_path, monkeypatch, capsys):
    pytest.importorskip("rclpy", reason="the file names its calibration by the ROS package")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert main(["doctor", "--config", str(ROOT / "config/simulation.yaml")]) == 0, capsys.readouterr().out


def test_an_empty_file_is_no_simulated_cell(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "cell.yaml").touch()
    assert main(["doctor", "--config", str(tmp_path / "cell.yaml")]) == 1
    text = capsys.readouterr().out
    assert "sets nothing" in text and "camera/camera_driver: driver must be set" in text


def test_every_node_with_settings_may_have_a_section():
    declaring = {path.stem for path in (ROOT / "ladi_ros/nodes").glob("*.py") if "self.declare(" in path.read_text()}
    assert declaring == set(NODES)


def test_the_file_as_shipped_reaches_for_no_device(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert main(["doctor"]) == 1 and "copy config/hardware.yaml" in capsys.readouterr().err
    assert main(["doctor", "--config", shutil.copy(SHIPPED, tmp_path)]) == 1
    text = capsys.readouterr().out
    assert text.count("needs address or serial") == 2 and "need either host or serial_port" in text


def test_sections_apply_as_in_ros(tmp_path):
    (tmp_path / "cell.yaml").write_text("""
/**/camera_driver: {ros__parameters: {driver: simulated, gain: 1, retries: 1, uvc: {skip_frames: 9}}}
line2:
  left:
    camera_driver: {ros__parameters: {gain: 2, uvc.fourcc: MJPG}}
/*/camera_driver: {ros__parameters: {retries: 5}}
/**: {ros__parameters: {cameras: [left]}}
""")
    left = CellFile(tmp_path / "cell.yaml", "line2").settings(CameraSettings, "left/camera_driver")
    assert (left.gain, left.retries, left.uvc.skip_frames, left.uvc.fourcc) == (2, 1, 9, "MJPG")
    left = CellFile(tmp_path / "cell.yaml").settings(CameraSettings, "left/camera_driver")
    assert (left.gain, left.retries) == (1, 5)
