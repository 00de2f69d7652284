"""The one YAML reader. Launch files import it, so it needs only PyYAML."""

import re
from pathlib import Path
from typing import Any

import yaml

from ladi_ros.errors import LadiError

TAG = "tag:yaml.org,2002:"
# As pasted from a web page or a PDF, at a place where YAML needs a plain space or nothing.
ODD_SPACE = re.compile(r"(?:^|[\s:-])(?P<space>[\xa0\u2000-\u200b\u202f\u3000])|[\xa0\u2000-\u200b\u202f\u3000](?:$|#)")


class _Loader(yaml.SafeLoader):
    """YAML 1.2, in which a repeated key is an error, `off` is a word, 1e3 is a number and 010 is ten."""

    yaml_implicit_resolvers: dict = {}  # noqa: RUF012

    def scan_plain(self) -> Any:
        token = super().scan_plain()
        if found := ODD_SPACE.search(self.buffer[token.start_mark.pointer : token.end_mark.pointer]):
            token.start_mark.line += found.string.count("\n", 0, found.end())
            raise yaml.MarkedYAMLError(None, None, "a no-break or other special space; retype it", token.start_mark)
        return token

    def compose_mapping_node(self, anchor: Any) -> Any:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(None, None, f"found duplicate key {key.value!r}", key.start_mark)
            seen.add(str(key.value))
        return node


for _kind, _pattern in {
    "null": "~|null|Null|NULL|",
    "bool": "true|True|TRUE|false|False|FALSE",
    "int": r"[-+]?(\d[\d_]*|0x[\da-fA-F]+|0o[0-7]+|0b[01]+)",
    "float": r"[-+]?((\d[\d_]*\.?\d*|\.\d+)([eE][-+]?\d+)?|\.(inf|Inf|INF))|\.(nan|NaN|NAN)",
    "merge": "<<",
}.items():
    _Loader.add_implicit_resolver(TAG + _kind, re.compile(f"({_pattern})$", re.ASCII), None)
_Loader.add_constructor(TAG + "int", lambda _, node: int(node.value, 0 if set(node.value) & set("xob") else 10))
_Loader.add_constructor(TAG + "python/tuple", _Loader.construct_yaml_seq)  # launch_ros writes lists so


def read_yaml(path: Path) -> Any:
    try:
        return parse_yaml(path.read_bytes(), str(path))
    except OSError as error:
        raise LadiError(f"{path}: {error.strerror}") from error


def parse_yaml(text: bytes | str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.reader.ReaderError as error:
        line = len(text[: error.position + 1].splitlines())
        raise LadiError(f"{source}, line {line}: this is not UTF-8 text; save the file as UTF-8, not ANSI") from error
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        place = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        problem = " ".join(str(getattr(error, "problem", error)).split())[:200]
        problem = "a tab; indent with spaces" if "character '\\t'" in problem else problem
        raise LadiError(f"{source}{place}: not valid YAML: {problem}") from error


def line_of(key: str, text: bytes | str) -> int:
    """Of a key at the top level of valid YAML, counted from 1."""
    return next(name.start_mark.line + 1 for name, _ in yaml.compose(text, _Loader).value if name.value == key)
