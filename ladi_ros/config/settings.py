"""Settings, declared once as frozen dataclasses, then filled and checked from a mapping or a YAML file.

A field may be a bool, int, float, str or Path, one of those `| None`, a tuple, a dict with text keys, or another such
dataclass. Checks that span several fields go in __post_init__, and raise LadiError.
"""

import dataclasses
import difflib
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from ruamel.yaml import YAML, SafeConstructor, YAMLError

from ladi_ros.errors import LadiError

S = TypeVar("S")
REQUIRED: Any = dataclasses.MISSING
TRUTH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


@dataclasses.dataclass(frozen=True)
class Rule:
    """What a setting means and may be. The limits are inclusive, and hold for each item of a tuple or dict."""

    description: str = ""
    low: float | None = None
    high: float | None = None
    choices: Sequence[Any] = ()

    def allows(self, value: Any) -> bool:
        if self.choices:
            return value in self.choices
        return (self.low is None or value >= self.low) and (self.high is None or value <= self.high)

    @property
    def limits(self) -> str:
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        if self.low is None:
            return "" if self.high is None else f"at most {self.high:g}"
        return f"at least {self.low:g}" if self.high is None else f"from {self.low:g} to {self.high:g}"


class _PlainData(SafeConstructor):
    """launch_ros writes lists with Python's tag for tuples."""


_PlainData.add_constructor("tag:yaml.org,2002:python/tuple", SafeConstructor.construct_yaml_seq)


def setting(
    default: Any, description: str, *, low: float | None = None, high: float | None = None, choices: Sequence[Any] = ()
) -> Any:
    """A dataclass field. With REQUIRED as its default it must be given."""
    metadata = {"rule": Rule(description, low, high, tuple(choices))}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def fill(kind: type[S], values: Any, prefix: str = "") -> S:
    """Make settings from nested mappings. A wrong, missing or unknown one raises LadiError, by its dotted name."""
    fields = _fields(kind)
    given = {}
    for name, value in _mapping(values, prefix.rstrip(".") or "the settings").items():
        if name not in fields:
            near = difflib.get_close_matches(name, fields, 1)
            hint = f"did you mean {near[0]}?" if near else "known are " + ", ".join(fields)
            raise LadiError(f"{prefix}{name} is not a setting; {hint}")
        field, field_type = fields[name]
        given[name] = _convert(value, field_type, _rule(field), prefix + name)
    for name, (field, _) in fields.items():
        if name not in given and field.default is REQUIRED and field.default_factory is REQUIRED:
            raise LadiError(f"{prefix}{name} must be set")
    return kind(**given)


def load(kind: type[S], path: Path) -> S:
    values = read_yaml(path)
    try:
        return fill(kind, values)
    except LadiError as error:
        raise LadiError(f"{path}: {error}") from error


def read_yaml(path: Path) -> Any:
    """YAML 1.2, in which a repeated key is an error and `off` is a word."""
    reader = YAML(typ="safe", pure=True)
    reader.Constructor = _PlainData
    try:
        return reader.load(path.read_bytes())
    except OSError as error:
        raise LadiError(f"{path}: {error.strerror}") from error
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error)
        place = f", line {mark.line + 1}" if mark else ""
        raise LadiError(f"{path}{place}: not valid YAML: {' '.join(problem.split())}") from error


def describe(settings: Any, prefix: str = "") -> Iterator[tuple[str, Any, Rule]]:
    """The dotted name, value and rule of every single setting."""
    for field in dataclasses.fields(settings):
        yield from _leaves(prefix + field.name, getattr(settings, field.name), _rule(field))


def nest(flat: Mapping[str, Any]) -> dict[str, Any]:
    """From dotted names, as ROS parameters have, to nested mappings."""
    nested: dict[str, Any] = {}
    for dotted, value in sorted(flat.items()):
        *groups, name = dotted.split(".")
        level = nested
        for group in groups:
            level = level.setdefault(group, {})
            if not isinstance(level, dict):
                raise LadiError(f"{dotted} is set, but {group} is set as a single value too")
        level[name] = value
    return nested


def check_camera_names(cameras: Sequence[str]) -> None:
    """For the setting `cameras`, which several nodes share."""
    if not cameras or len(set(cameras)) < len(cameras):
        raise LadiError("cameras must name at least one camera, and none twice")
    for name in cameras:
        if not re.fullmatch(r"[A-Za-z_]\w*(/[A-Za-z_]\w*)*", name, re.ASCII):
            raise LadiError(f"cameras: {name!r} is no ROS name; start with a letter, and use letters, digits and _")


def _leaves(name: str, value: Any, rule: Rule) -> Iterator[tuple[str, Any, Rule]]:
    if dataclasses.is_dataclass(value):
        yield from describe(value, f"{name}.")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _leaves(f"{name}.{key}", item, rule)
    else:
        yield name, value, rule


def _fields(kind: Any) -> dict[str, tuple[dataclasses.Field, Any]]:
    types = get_type_hints(kind)
    return {field.name: (field, types[field.name]) for field in dataclasses.fields(kind)}


def _rule(field: dataclasses.Field) -> Rule:
    return field.metadata.get("rule", Rule())


def _mapping(values: Any, name: str) -> dict[str, Any]:
    if not isinstance(values, Mapping | None):
        raise LadiError(f"{name} must be a group of `name: value` lines, not {values!r}")
    return {str(key): value for key, value in (values or {}).items()}


def _convert(value: Any, kind: Any, rule: Rule, name: str) -> Any:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return None if value in (None, "") else _convert(value, parts[0], rule, name)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return fill(kind, value, f"{name}.")
    if origin is dict:
        return {key: _convert(item, parts[1], rule, f"{name}.{key}") for key, item in _mapping(value, name).items()}
    if origin is tuple:
        value = () if value == "" else value  # a ROS parameter cannot be an empty list
        if not isinstance(value, list | tuple):
            raise LadiError(f"{name} must be a list in square brackets, not {value!r}")
        kinds = parts[:1] * len(value) if parts[-1] is ... else parts
        if len(kinds) != len(value):
            raise LadiError(f"{name} must have {len(kinds)} items, not {len(value)}")
        return tuple(_convert(item, part, rule, name) for item, part in zip(value, kinds, strict=True))
    single = _single(value, kind, name)
    if not rule.allows(single):
        raise LadiError(f"{name} must be {rule.limits}, not {value!r}")
    return single


def _single(value: Any, kind: type, name: str) -> Any:
    if kind is bool:
        if str(value).lower() in TRUTH:
            return TRUTH[str(value).lower()]
        raise LadiError(f"{name} must be true or false, not {value!r}")
    if kind in (int, float):
        is_number = isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
        if is_number and (kind is float or value == int(value)):
            return kind(value)
        raise LadiError(f"{name} must be a {'whole ' if kind is int else ''}number, not {value!r}")
    # A bare 0042 has lost its zeros by now, so a number is never taken for text.
    if not isinstance(value, str | Path):
        raise LadiError(f"{name} must be text in quotes, not {value!r}")
    if kind is Path and not value:
        raise LadiError(f"{name} must be a path, not empty")
    return Path(value).expanduser() if kind is Path else str(value)
