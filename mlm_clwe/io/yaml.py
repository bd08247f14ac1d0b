"""YAML as users write it."""

import re
from typing import Any

import yaml

from mlm_clwe.errors import ClweError
from mlm_clwe.io.files import PathLike, atomic_write, read_lines


class _Loader(yaml.SafeLoader):
    """As in YAML 1.2, `no` is Norwegian, `1e-3` is a number, and a key may not be repeated."""

    yaml_implicit_resolvers = {
        first: [
            entry for entry in entries if first in list("tTfF") or not entry[0].endswith("bool")
        ]
        for first, entries in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        mapping, seen = super().compose_mapping_node(anchor), set()
        for key in (key for key, _ in mapping.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return mapping


class _Dumper(yaml.SafeDumper):
    """Quotes the text that `_Loader` would take for a number."""


for _class in (_Loader, _Dumper):
    _class.add_implicit_resolver(
        "tag:yaml.org,2002:float",
        re.compile(r"[-+]?\d+(\.\d*)?[eE][-+]?\d+$"),
        list("-+0123456789"),
    )


def load_yaml(text: str) -> Any:
    return yaml.load(text, _Loader)


def dump_yaml(content: Any) -> str:
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def parse_yaml(text: str, origin: PathLike) -> Any:
    try:
        return load_yaml(text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{origin}, line {mark.line + 1}" if mark else origin
        cause = getattr(error, "problem", str(error).partition("\n")[0])
        raise ClweError(f"{place}: not valid YAML: {cause}") from None


def read_yaml(path: PathLike) -> Any:
    return parse_yaml("\n".join(read_lines(path)), path)


def write_yaml(path: PathLike, content: Any) -> None:
    with atomic_write(path) as file:
        file.write(dump_yaml(content))
