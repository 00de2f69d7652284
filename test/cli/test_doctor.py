import shutil
from pathlib import Path

import pytest
import yaml
from devices.lights.peers import ModbusPeer

from ladi_ros.cli import doctor
from ladi_ros.cli.cell_file import CellFile
from ladi_ros.cli.main import main
from ladi_ros.devices.cameras.rig import simulated_calibration
from ladi_ros.devices.cameras.settings import CameraSettings
from ladi_ros.imaging.calibration import save_calibration

SHIPPED = Path(__file__).parents[2] / "config" / "hardware.yaml"


@pytest.fixture
def examine(tmp_path, monkeypatch, capsys):
    """Run the doctor on the shipped file, filled in for simulated cameras and real Modbus, with more changes."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(doctor, "require_ros", lambda: None)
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
        ("/**/right/camera_driver", {"exposure": 5}, "right/camera_driver: exposure is not a setting; did you mean"),
        ("/**/cell", {"light_pattern": "bright"}, "no light pattern 'bright'"),
        ("/**/lighting_control", {"modbus": {"addresses": list(range(1, 9))}}, "refuses address 8"),
        ("/**", {"calibration": "~/other.yaml"}, "cannot read the calibration"),
        ("/**/right/camera_driver", {"simulated": {"fault": "dark"}}, "camera right: the picture is nearly black"),
        ("/**/right/camera_driver", {"simulated": {"fault": "cropped"}}, "but was calibrated at"),
        ("/**/right/camera_driver", {"driver": "uvc", "address": "/nowhere/video0"}, "there is no /nowhere/video0"),
        ("/**/segmentation", {"default_recipe": "black"}, "no recipe 'black'"),
    ],
)
def test_each_fault_is_named_with_its_cure(examine, section, values, fault):
    status, text = examine({section: values})
    lines = text.splitlines()
    found = next(number for number, line in enumerate(lines) if line.startswith("FAULT") and fault in line)
    assert status == 1 and lines[found + 1].startswith("       fix: ")


def test_the_file_as_shipped_reaches_for_no_device(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert main(["doctor"]) == 1 and "copy config/hardware.yaml" in capsys.readouterr().err
    assert main(["doctor", "--config", shutil.copy(SHIPPED, tmp_path)]) == 1
    text = capsys.readouterr().out
    assert text.count("needs address or serial") == 2 and "need either host or serial_port" in text


def test_sections_apply_as_in_ros(tmp_path):
    (tmp_path / "cell.yaml").write_text("""
/**/camera_driver: {ros__parameters: {gain: 1, retries: 1, uvc: {skip_frames: 9}}}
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
