"""Settings, declared once as frozen dataclasses, then filled from a mapping and checked by pydantic.

A field may be a bool, int, float, str or Path, one of those `| None`, a tuple, a dict with text keys, or another such
dataclass. Checks that span several fields go in __post_init__, and raise LadiError.
"""

import dataclasses
import difflib
import os
import re
import reprlib
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from types import UnionType
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

import pydantic

from ladi_ros.errors import LadiError

S = TypeVar("S")
REQUIRED: Any = dataclasses.MISSING
# Every node gets these, whether it has a use for them or not.
FOR_ALL = {"cameras", "calibration", "frames", "use_sim_time", "start_type_description_service", "qos_overrides"}
# What a value must be, by the first word of pydantic's name for the error.
WANTED = {
    "bool": "true or false",
    "dict": "a group of `name: value` lines",
    "finite": "a number",
    "float": "a number",
    "int": "a whole number",
    "model": "a group of `name: value` lines",
    "path": "a path in quotes",
    "string": "text in quotes",  # a bare 0042 has lost its zeros by now
    "tuple": "a list in square brackets",
}


@dataclasses.dataclass(frozen=True)
class Rule:
    """What a setting means and may be. The limits are inclusive, and hold for each item of a tuple or dict."""

    description: str = ""
    low: float | None = None
    high: float | None = None
    choices: Sequence[Any] = ()
    live: bool = False  # `ros2 param set` can change it

    def check(self, value: Any) -> Any:
        too_far = (self.low is not None and value < self.low) or (self.high is not None and value > self.high)
        if too_far or (self.choices and value not in self.choices):
            raise ValueError(self.limits)
        return value.expanduser() if isinstance(value, Path) else value

    @property
    def limits(self) -> str:
        if self.choices:
            return "one of " + ", ".join(map(str, self.choices))
        if self.low is None:
            return "" if self.high is None else f"at most {self.high:g}"
        return f"at least {self.low:g}" if self.high is None else f"from {self.low:g} to {self.high:g}"


def setting(default: Any, description: str, **rule: Any) -> Any:
    """A dataclass field, with the keywords of Rule. With REQUIRED as its default it must be given."""
    metadata = {"rule": Rule(description, **rule)}
    if isinstance(default, dict):
        return dataclasses.field(default_factory=default.copy, metadata=metadata)
    return dataclasses.field(default=default, metadata=metadata)


def fill(kind: type[S], values: Any, source: object = "") -> S:
    """Make settings from nested mappings. A wrong, missing or unknown one raises LadiError, by its dotted name."""
    try:
        return pydantic.TypeAdapter(_checked(kind)).validate_python(values)
    except (pydantic.ValidationError, LadiError) as error:
        text = str(error) if isinstance(error, LadiError) else _explain(error.errors(), kind)
        raise LadiError(f"{source}: {text}" if source else text) from None


def from_parameters(kind: type[S], values: Mapping[str, Any], source: object = "") -> S:
    """A node's settings from its ROS parameters, by dotted name."""
    ignored = FOR_ALL - set(get_type_hints(kind))
    own = {name: value for name, value in values.items() if name.split(".")[0] not in ignored}
    return fill(kind, nest(own), source)


def describe(value: Any, name: str = "", rule: Rule = Rule()) -> Iterator[tuple[str, Any, Rule]]:
    """The dotted name, value and rule of every single setting in a dataclass."""
    if dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            yield from describe(getattr(value, field.name), f"{name}.{field.name}", field.metadata.get("rule", rule))
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from describe(item, f"{name}.{key}", rule)
    else:
        yield name.removeprefix("."), value, rule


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


def _checked(kind: Any, rule: Rule = Rule()) -> Any:
    """The type as pydantic is to check it: with the rule on each item, and "" for an empty value, as ROS has none."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is UnionType:
        return Annotated[_checked(parts[0], rule) | None, _blank_is(None, "")]
    if origin is tuple:
        items = tuple(part if part is ... else _checked(part, rule) for part in parts)
        return Annotated[origin[items], _blank_is((), "")]
    if origin is dict:
        key = Annotated[str, pydantic.BeforeValidator(str)]
        return Annotated[origin[key, _checked(parts[1], rule)], _blank_is({}, None)]
    if kind in (bool, int, float, str, Path):
        return Annotated[kind, pydantic.AfterValidator(rule.check), pydantic.BeforeValidator(partial(_meant, kind))]
    types, fields = get_type_hints(kind), dict[str, Any]()
    for field in dataclasses.fields(kind):
        required = field.default is REQUIRED and field.default_factory is REQUIRED
        fields[field.name] = (_checked(types[field.name], field.metadata.get("rule", rule)), ... if required else None)
    config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, protected_namespaces=())
    model = pydantic.create_model("Settings", __config__=config, **fields)
    make = pydantic.AfterValidator(lambda got: kind(**{name: getattr(got, name) for name in got.model_fields_set}))
    return Annotated[model, make, _blank_is({}, None)]


def _meant(kind: type, value: Any) -> Any:
    """pydantic would take true for 1, "" for the current folder, and ROS's package:// for a folder's name."""
    if kind is Path and (named := re.fullmatch("package://([^/]+)/(.*)", str(value))):
        shares = (Path(prefix, "share", named[1]) for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(":"))
        if share := next(filter(Path.is_dir, shares), None):
            return share / named[2]
        raise ValueError("in a package of the sourced workspace")
    if (kind in (int, float) and isinstance(value, bool)) or (kind is Path and value == ""):
        raise ValueError("a path" if kind is Path else "a number")
    return value


def _blank_is(meaning: Any, blank: Any) -> Any:
    return pydantic.BeforeValidator(lambda value: meaning if value == blank else value)


def _explain(errors: list[Any], kind: Any) -> str:
    error = min(errors, key=lambda error: error["type"] != "extra_forbidden")  # a slip explains the rest
    path, problem = [part for part in error["loc"] if isinstance(part, str)], error["type"]
    name = ".".join(path) or "the settings"
    if problem == "extra_forbidden":
        for group in path[:-1]:
            kind = get_type_hints(kind)[group] if dataclasses.is_dataclass(kind) else get_args(kind)[1]
        near = difflib.get_close_matches(path[-1], known := list(get_type_hints(kind)), 1)
        return f"{name} is not a setting; " + (f"did you mean {near[0]}?" if near else f"known are {', '.join(known)}")
    if problem == "too_long" or (problem == "missing" and isinstance(error["loc"][-1], int)):
        return f"{name} has too {'many' if problem == 'too_long' else 'few'} items: {reprlib.repr(error['input'])}"
    if problem == "missing":
        return f"{name} must be set"
    wanted = error["ctx"]["error"] if problem == "value_error" else WANTED.get(problem.split("_")[0], "something else")
    return f"{name} must be {wanted}, not {reprlib.repr(error['input'])}"
