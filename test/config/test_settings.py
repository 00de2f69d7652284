from dataclasses import dataclass, field
from pathlib import Path

import pytest
import yaml

from ladi_ros.config.settings import REQUIRED, describe, fill, nest, setting
from ladi_ros.config.yaml_files import parse_yaml, read_yaml
from ladi_ros.errors import LadiError
from ladi_ros.imaging.calibration import parse_calibration


@dataclass(frozen=True)
class Link:
    port: int = setting(502, "Port.", low=1, high=65535)


@dataclass(frozen=True)
class Example:
    gain: float = setting(1.0, "Gain.", low=0, high=24)
    mode: str = setting("auto", "Mode.", choices=("auto", "off"))
    serial: str = setting("", "Serial number.")
    mirror: bool = setting(False, "Mirror.")
    folder: Path | None = setting(None, "Folder.")
    size: tuple[int, int] = setting((4, 3), "Size.", low=1)
    patterns: dict[str, tuple[float, ...]] = setting({"on": (1.0,)}, "Patterns.", high=1)
    link: Link = field(default_factory=Link)


def load(kind, path):
    return fill(kind, read_yaml(path), path)


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("gain", 2, 2.0),
        ("gain", 24, 24.0),
        ("mirror", "Yes", True),
        ("mirror", "off", False),
        ("folder", "", None),
        ("folder", "~/hides", Path.home() / "hides"),
        ("size", [8.0, 6], (8, 6)),
        ("patterns", {"dim": [1, 0.5], "none": ""}, {"dim": (1.0, 0.5), "none": ()}),
        ("link", {"port": 1}, Link(1)),
    ],
)
def test_values_take_the_declared_type(name, given, expected):
    assert repr(getattr(fill(Example, {name: given}), name)) == repr(expected)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"gain": 24.5}, "gain must be from 0 to 24, not 24.5"),
        ({"gain": "1,5"}, "gain must be a number, not '1,5'"),
        ({"gain": True}, "gain must be a number"),
        ({"gain": float("nan")}, "gain must be a number"),
        ({"gain": None}, "gain must be a number"),
        ({"gian": 1}, "gian is not a setting; did you mean gain?"),
        ({"mode": "fast"}, "mode must be one of auto, off"),
        ({"serial": 42}, "serial must be text in quotes"),
        ({"mirror": 2}, "mirror must be true or false"),
        ({"size": [1]}, "size has too few items: [1]"),
        ({"size": [1, 2, 3]}, "size has too many items"),
        ({"folder": 5}, "folder must be a path"),
        ({"link": {"prot": 1}}, "link.prot is not a setting; did you mean port?"),
        ({"size": 3}, "size must be a list"),
        ({"size": [1.5, 2]}, "size must be a whole number"),
        ({"patterns": {"dim": [2]}}, "patterns.dim must be at most 1"),
        ({"link": {"port": 0}}, "link.port must be from 1 to 65535"),
        ({"link": 5}, "link must be a group"),
    ],
)
def test_a_wrong_value_is_named(values, message):
    with pytest.raises(LadiError) as error:
        fill(Example, values)
    assert message in str(error.value)


def test_a_required_setting_must_be_given():
    @dataclass(frozen=True)
    class Needy:
        host: str = setting(REQUIRED, "Host.")

    with pytest.raises(LadiError, match="host must be set"):
        fill(Needy, {})


def test_dotted_names_lead_back_to_the_same_settings():
    settings = Example(gain=3.0, patterns={"a": (0.5,), "b": (1.0, 0.0)}, link=Link(7))
    assert fill(Example, nest({name: value for name, value, _ in describe(settings)})) == settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "settings.yaml"
    path.write_bytes("gain: 1e1\r\nmode: off\r\nserial: Gerät\r\n".encode(encoding))
    assert load(Example, path) == Example(gain=10.0, mode="off", serial="Gerät")


def test_a_list_as_launch_ros_writes_it(tmp_path):
    (tmp_path / "settings.yaml").write_text(yaml.dump({"size": (8, 6)}))
    assert load(Example, tmp_path / "settings.yaml").size == (8, 6)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gain: 1\ngain: 2\n", "line 2.*duplicate key"),
        ("link:\n\tport: 1\n", "line 2.*a tab"),
        ("gain: 1\nmode:\xa0auto\nserial: a\n", "line 2.*no-break"),
        ("link:\n\xa0\xa0port: 1\n", "line 2.*no-break"),
        ("gain: 1\nmode: auto\xa0\n", "line 2.*no-break"),
        ("- 1\n", "must be a group"),
        ("gain: !!python/name:os.system\n", "not valid YAML"),
    ],
)
def test_a_faulty_file_gets_one_line(tmp_path, text, message):
    (tmp_path / "settings.yaml").write_text(text)
    with pytest.raises(LadiError, match=f"settings.yaml.*{message}") as error:
        load(Example, tmp_path / "settings.yaml")
    assert "\n" not in str(error.value)


def test_a_file_in_windows_1252_is_named_with_its_line(tmp_path):
    (tmp_path / "settings.yaml").write_bytes("gain: 1\n# Stärke\n".encode("cp1252"))
    with pytest.raises(LadiError, match=r"line 2: .*save the file as UTF-8"):
        load(Example, tmp_path / "settings.yaml")


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[(word, word) for word in ("off", "no", "y", "12:30", "2024-01-02", "1.2.3", "a\xa0b")],
        *[("010", 10), ("0x1F", 31), ("1_000", 1000), ("-1e-3", -0.001), ("5.", 5.0), ("True", True), ("", None)],
        ("{<<: {a: 1, b: 1}, b: 2}", {"a": 1, "b": 2}),
    ],
)
def test_plain_values_are_read_as_yaml_1_2_says(text, value):
    assert repr(parse_yaml(f"key: {text} # a\xa0 note", "text")["key"]) == repr(value)


def test_a_quoted_version_is_named_with_its_line():
    with pytest.raises(LadiError, match=r"line 2: version .*quotes"):
        parse_calibration("format: ladi_calibration\nversion: '1'\n")
