"""Read a settings file of any format as one flat list of settings."""

import configparser
import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from git_fence.model.languages import ending_of, language_name

if TYPE_CHECKING:
    from tree_sitter import Node

Key = tuple[str, ...]


class Setting(NamedTuple):
    key: Key  # the names that lead to it. The items of a list of values share one.
    value: str


class CannotParse(Exception):
    pass


def settings_in(path: str, text: str) -> list[Setting]:
    """Most commits need one parser at most, so each is imported where it is used."""
    if not text.strip():
        return []
    name = path.rpartition("/")[2]
    ending = ending_of(path)
    try:
        if ending in (".ini", ".cfg") or name == ".coveragerc":
            return list(_flattened(_ini(text)))
        if ending == ".toml":
            import tomllib

            return list(_flattened(tomllib.loads(text)))
        if ending == ".json" or name in (".nycrc", ".c8rc"):
            return list(_flattened(json.loads(text)))
        if ending in (".yml", ".yaml"):
            return list(_yaml(text))
        if ending == ".xml":
            return list(_xml(text))
        if ending == ".py":
            return _python(name, text)
        if language_name(path) == "javascript":
            return list(_javascript(path, text))
    except (configparser.Error, ValueError, SyntaxError, RecursionError) as error:
        raise CannotParse from error
    if name == "maven.config":
        return [Setting(("addopts",), text)]  # options for every run, as pytest has them
    if ending == ".sh":
        return [Setting(("scripts", name), text)]
    if "gradle" in name:
        return list(_gradle(text))
    return list(_makefile(text)) if name.lower().endswith("file") else []


def _flattened(value: object, key: Key = ()) -> Iterator[Setting]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _flattened(inner, (*key, str(name)))
    elif isinstance(value, list) and key[-1:] == ("addopts",):  # the words of one command line
        yield Setting(key, " ".join(map(str, value)))
    elif isinstance(value, list):
        for place, inner in enumerate(value):
            yield from _flattened(inner, _item_key(key, place, isinstance(inner, dict)))
    else:
        yield Setting(key, str(value).lower() if isinstance(value, bool) else str(value))


def _python(name: str, text: str) -> list[Setting]:
    from git_fence.weakening.runner.python_files import conftest_settings, ignored_if, nox_commands

    if name == "noxfile.py":
        return [Setting(("scripts", session), command) for session, command in nox_commands(text)]
    settings = [Setting((key,), value) for key, value in conftest_settings(text)]
    for condition, path in ignored_if(text):
        settings.append(Setting(("collect_ignore", condition), path))
    return settings


def _ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.RawConfigParser(strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except AttributeError as error:  # how Python 3.11 fails on an indented line after a bare key
        raise CannotParse from error
    return {section: dict(parser[section]) for section in parser.sections()}


def _yaml(text: str) -> Iterator[Setting]:
    """Read each node once, since a few aliases can make a file endless."""
    import yaml

    try:
        documents = list(yaml.compose_all(text, yaml.BaseLoader))
    except yaml.YAMLError as error:
        raise CannotParse from error
    waiting: list[tuple[yaml.Node, Key]] = [(document, ()) for document in documents]
    seen = set()
    while waiting:
        node, key = waiting.pop()
        if node in seen:
            continue
        seen.add(node)
        if isinstance(node, yaml.MappingNode):
            waiting += [(inner, (*key, str(name.value))) for name, inner in reversed(node.value)]
        elif isinstance(node, yaml.SequenceNode):
            for place, inner in enumerate(node.value):
                waiting.append((inner, _item_key(key, place, isinstance(inner, yaml.MappingNode))))
        else:
            yield Setting(key, node.value)


def _item_key(key: Key, place: int, has_keys: bool) -> Key:
    return (*key, f"#{place}") if has_keys else key


def _xml(text: str) -> Iterator[Setting]:
    """Name each of Maven's plugins and profiles by its id."""
    from xml.etree import ElementTree

    waiting: list[tuple[ElementTree.Element, Key]] = [(ElementTree.fromstring(text), ())]
    while waiting:
        element, key = waiting.pop()
        name = element.findtext("{*}artifactId") if key else None
        key = (*key, name or element.tag.rpartition("}")[2])
        waiting += [(child, key) for child in element]
        if len(element) == 0:
            yield Setting(key, (element.text or "").strip())


def _javascript(path: str, text: str) -> Iterator[Setting]:
    """Read the literal values in a program's objects, without running it."""
    from git_fence.model.parsing import parse_file

    tree = parse_file(path, text.encode())
    if tree is None:
        raise CannotParse
    waiting: list[tuple[Node, Key]] = [(tree.root_node, ())]
    while waiting:
        node, key = waiting.pop()
        name = node.child_by_field_name("key")
        value = node.child_by_field_name("value")
        if name and value:
            waiting.append((value, (*key, (name.text or b"").decode().strip("'\""))))
        elif node.type in ("string", "number", "true", "false", "regex"):
            yield Setting(key, (node.text or b"").decode().strip("'\""))
        else:
            waiting += [(child, key) for child in reversed(node.named_children)]


def _gradle(text: str) -> Iterator[Setting]:
    """Read `name = value` and `name(value)`, under the headings of the blocks around them."""
    blocks: list[str] = []
    code = re.sub(r"(?m)(^|\s)//.*", "", text)
    for statement, end in re.findall(r"([^{};\n]*)([{};\n]|\Z)", code):
        if end == "{":
            blocks.append(statement.strip())
            continue
        if found := re.fullmatch(r"\s*([\w.]+)\s*[=( ]\s*(.+?)\)?\s*", statement):
            yield Setting((*blocks, *found[1].split(".")), found[2].strip("'\""))
        if end == "}" and blocks:
            blocks.pop()


def _makefile(text: str) -> Iterator[Setting]:
    """Give each line of a recipe under its target."""
    target = ""
    ignoring = "-" if re.search(r"(?m)^\.IGNORE:\s*$", text) else ""
    for line in text.replace("\\\n", " ").splitlines():
        if line[:1].isspace():
            yield Setting(("scripts", target), ignoring + line.strip())
        elif found := re.match(r"([^#=:]+):(?!=)", line):
            target = found[1].strip()
