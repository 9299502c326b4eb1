"""One version of one file, parsed, with the cases and helpers found in it."""

import re
from collections.abc import Iterator
from typing import Literal

from tree_sitter import Node, Tree

from git_fence.model.languages import BY_NAME, TSX, grammar_of, language_name
from git_fence.model.parsing import parse
from git_fence.weakening.paths import MAX_FILE_BYTES
from git_fence.weakening.records import Check, Context, Off, Tokens, Unreadable
from git_fence.weakening.tokens import names_in, tokenize

# Valid TypeScript that the grammar lacks, common in Vitest: importActual<typeof import("x")>()
_IMPORT_TYPE = rb"""(?<=typeof )import\(['"][^'"\n]*['"]\)"""

Role = Literal["case", "helper", "setup"]


class Source:
    def __init__(self, path: str, content: bytes, earlier: "Source | None" = None) -> None:
        """Parse the file. With `earlier`, another version of it, only what differs is parsed."""
        if len(content) > MAX_FILE_BYTES:
            raise Unreadable(path, f"is over the limit of {MAX_FILE_BYTES:,} bytes for a test file")
        grammar = grammar_of(path)
        if grammar is None:
            raise Unreadable(path, "cannot be parsed")
        self.path = path
        self.language = language_name(path)
        self.grammar = grammar
        self.data = _normalised(content)
        if self.language == "javascript" and b"typeof import(" in self.data:
            self.data = re.sub(_IMPORT_TYPE, b"imported", self.data)
        self.tree = self._parse(earlier)
        self.units: list[Unit] = []
        self.aliases: dict[str, list[str]] = {}  # `later = it.skip` gives later: it, skip
        self.bindings: list[tuple[str, Node]] = []  # names set outside any case, such as tables
        self._bound: dict[str, list[Node]] = {}
        self._names_in: dict[Node, set[str]] = {}  # of the values in `_bound`

    def text(self, node: Node | None) -> str:
        if node is None:
            return ""
        return self.data[node.start_byte : node.end_byte].decode(errors="replace")

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def field(self, node: Node, name: str) -> str:
        return self.text(node.child_by_field_name(name))

    def tokens(self, node: Node | None) -> Tokens:
        return tokenize(self.text(node), self.language)

    def add(self, node: Node, name: str, role: Role, context: Context) -> "Unit":
        unit = Unit(self, node, name or "(no name)", role, context)
        self.units.append(unit)
        return unit

    def cases(self) -> "list[Unit]":
        return [unit for unit in self.units if unit.role == "case"]

    def bind(self, name: str, value: Node) -> None:
        self.bindings.append((name, value))
        self._bound.setdefault(name, []).append(value)

    def values_at(self, node: Node) -> dict[str, Node]:
        """Return the values of the names that this node uses, and of those that they use."""
        values: dict[str, Node] = {}
        if not self._bound:
            return values
        waiting = sorted(names_in(self.text(node)))
        while waiting:
            name = waiting.pop()
            if name in values or name not in self._bound:
                continue
            value = values[name] = self._value_at(name, node)
            if value not in self._names_in:
                self._names_in[value] = names_in(self.text(value))
            waiting += sorted(self._names_in[value])
        return values

    def _value_at(self, name: str, node: Node) -> Node:
        """Return the last value that the name got before this node, or else the first after."""
        for value in reversed(self._bound[name]):
            if value.start_byte < node.start_byte:
                return value
        return self._bound[name][0]

    def errors(self) -> list[Node]:
        """Return the outermost stretches that the grammar did not understand."""
        found = []
        waiting = [self.tree.root_node]
        while waiting:
            node = waiting.pop()
            if not node.has_error:
                continue
            inner = [child for child in node.children if child.has_error]
            if node.is_error or not inner:
                found.append(node)
            else:
                waiting += reversed(inner)
        return found

    def _parse(self, earlier: "Source | None") -> Tree:
        if earlier and earlier.grammar == self.grammar and not earlier.tree.root_node.has_error:
            tree = self._required(parse(self.grammar, self.data, _edited(earlier, self.data)))
            if not tree.root_node.has_error:
                return tree
        tree = self._required(parse(self.grammar, self.data))
        if tree.root_node.has_error and self.grammar == BY_NAME["javascript"].grammar:
            # Flow's annotations mostly read as TypeScript.
            typed = self._required(parse(TSX, self.data))
            if not typed.root_node.has_error:
                self.grammar = TSX
                return typed
        return tree

    def _required(self, tree: Tree | None) -> Tree:
        if tree is None:
            raise Unreadable(self.path, "cannot be parsed")
        return tree


class Unit:
    """A test case, a helper, or set-up code that the framework calls. Its body is read lazily."""

    def __init__(self, source: Source, node: Node, name: str, role: Role, context: Context) -> None:
        self.source = source
        self.node = node
        self.name = name
        self.role = role
        self.context = context
        self.line = line_of(node)
        self.text = source.text(node)
        self.found = True  # false if it looks like a case, but is not named or placed as one
        self.expects_panic = False
        self.stands_for: list[str] = []  # where the file of a Rust `mod x;` may be
        self.wraps_scope = False  # set-up that runs with every case in its scope
        self.checks: list[Check] | None = None
        self.skip: Off | None = None  # set with `checks`: an unconditional skip in the body
        self.parameters: dict[str, Tokens] = {}  # set with `checks`, each with its default
        self.result: Tokens = ()  # set with `checks`: what it returns, if that is one expression

    @property
    def title(self) -> str:
        return " > ".join((*self.context.scope, self.name))

    def is_within(self, scope: tuple[str, ...]) -> bool:
        return self.context.scope[: len(scope)] == scope

    def switch_off(self, off: Off | None) -> None:
        self.context = self.context.unless(off)


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node | None) -> list[Node]:
    """Return the named children, without comments."""
    if node is None:
        return []
    return [child for child in node.named_children if not child.is_extra]


def descendants(node: Node) -> Iterator[Node]:
    """Yield the node and all the named ones inside it, in the order of the text."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(node.named_children)


def parent_type(node: Node | None) -> str:
    if node is None or node.parent is None:
        return ""
    return node.parent.type


def _normalised(content: bytes) -> bytes:
    """Return valid UTF-8 with `\\n` for line ends. Bytes of another encoding are replaced."""
    text = content.decode("utf-8-sig", "replace")
    line_end = "\r\n" if "\n" in text else "\r"
    return text.replace(line_end, "\n").encode()


def _edited(earlier: Source, new: bytes) -> Tree:
    """Return the earlier tree, told which stretch of whole lines has changed."""
    old_lines = earlier.data.split(b"\n")
    new_lines = new.split(b"\n")
    most_shared = min(len(old_lines), len(new_lines)) - 1
    head = tail = 0
    while head < most_shared and old_lines[head] == new_lines[head]:
        head += 1
    while head + tail < most_shared and old_lines[-1 - tail] == new_lines[-1 - tail]:
        tail += 1
    start = sum(map(len, old_lines[:head])) + head
    old_end, old_point = _end_of_row(old_lines, len(old_lines) - tail - 1)
    new_end, new_point = _end_of_row(new_lines, len(new_lines) - tail - 1)
    tree = earlier.tree.copy()
    tree.edit(start, old_end, new_end, (head, 0), old_point, new_point)
    return tree


def _end_of_row(lines: list[bytes], row: int) -> tuple[int, tuple[int, int]]:
    """Return where a row ends: as an offset, and as a row and a column."""
    offset = sum(map(len, lines[: row + 1])) + row
    return offset, (row, len(lines[row]))
