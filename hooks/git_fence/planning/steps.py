"""Divide one file's change into its smallest steps: hunks, and the blocks of a large hunk."""

import ast
import json
import re
import warnings
from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_fence.git.lines import changed_hunks
from git_fence.model.languages import language_name
from git_fence.planning.names.reading import is_readable

Fits = Callable[[bytes, bytes], bool]

_IMPORT_LINE = re.compile(rb"\s*$|(?:import|from|use|using|#include)\b")
_CLOSING_LINE = re.compile(rb"[\])};]+\s*")
_UNINDENTED_LINE = re.compile(rb"(?m)^\S")
_BRACKETS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"))
_DATA_ENDINGS = (".json", ".yaml", ".yml", ".toml", ".xml", ".svg", ".html", ".ipynb", ".lock")
_ENDS_BLOCKS_WITH_WORDS = (".rb", ".sh", ".lua", ".ex")


class Style(NamedTuple):
    # A hunk's closing bracket comes early, so that one class or describe() can grow inside it.
    closing_first: bool
    # Top-level code comes and goes in separate steps, even where its hunk would fit.
    apart: bool


class Run(NamedTuple):
    """Some lines, and the step that adds or removes them. With neither, they are always there."""

    text: bytes
    added_by: int | None = None
    removed_by: int | None = None


class _Hunk(NamedTuple):
    start: int  # how many old lines come before it
    removed: list[bytes]
    added: list[bytes]


class Steps:
    """The steps are numbered in the order that suits a reader, before any names are looked at."""

    def __init__(self, path: str, old: bytes, new: bytes, fits: Fits, style: Style) -> None:
        self._path = path
        self._fits = fits
        self._style = style
        self.lines: list[int] = []  # for each step, the old line where its hunk starts
        self.needs: list[set[int]] = []  # for each step, those that must not come after it
        self.runs: list[Run] = []  # all of the old and the new text, from top to bottom

        old_lines = _lines(old)
        hunks = _hunks(old, new, old_lines)
        runs_at = {}
        # An import that goes away may be in use until the last hunk.
        for hunk in sorted(hunks, key=_drops_imports):
            runs_at[hunk.start] = self._divide(hunk)
        done = 0
        for hunk in hunks:
            self.runs.append(Run(b"".join(old_lines[done : hunk.start])))
            self.runs += runs_at[hunk.start]
            done = hunk.start + len(hunk.removed)
        self.runs.append(Run(b"".join(old_lines[done:])))

    def _divide(self, hunk: _Hunk) -> list[Run]:
        """Make one step for a hunk that fits. Else its old blocks go, last first, and new come."""
        removed = b"".join(hunk.removed)
        added = b"".join(hunk.added)
        apart = self._style.apart and self._stands_alone(removed) and self._stands_alone(added)
        if not apart and (self._fits(removed, added) or self._path.endswith(_DATA_ENDINGS)):
            step = self._new_step(hunk)
            return [Run(removed, removed_by=step), Run(added, added_by=step)]

        going, old_closing = self._blocks(hunk.removed)
        coming, new_closing = self._blocks(hunk.added)
        removers = [self._new_step(hunk) for _ in going]
        removers.reverse()
        adders = []
        if going and coming and not apart:
            adders.append(removers[0])  # the last old block goes as the first new one comes
        while len(adders) < len(coming):
            adders.append(self._new_step(hunk))

        runs = []
        for block, step, head in zip(going, removers, _heads(going), strict=True):
            runs.append(Run(block, removed_by=step))
            self.needs[removers[head]].add(step)
        if old_closing:
            runs.append(Run(old_closing, removed_by=removers[_heads(going)[-1]]))
        for block, step, head in zip(coming, adders, _heads(coming), strict=True):
            runs.append(Run(block, added_by=step))
            self.needs[step].add(adders[head])
        if new_closing:
            runs.append(Run(new_closing, added_by=adders[_heads(coming)[-1]]))
        return runs

    def _new_step(self, hunk: _Hunk) -> int:
        self.lines.append(hunk.start + 1)
        self.needs.append(set())
        return len(self.lines) - 1

    def _stands_alone(self, text: bytes) -> bool:
        """True if the text is whole top-level statements, or nothing."""
        if text.lstrip(b"\r\n")[:1].isspace():
            return False
        return shape(self._path, text) == shape(self._path, b"")

    def _blocks(self, lines: Sequence[bytes]) -> tuple[list[bytes], bytes]:
        """Divide lines at blank ones. The closing bracket is given apart, if it is to go first."""
        closing = b""
        if self._style.closing_first and len(lines) > 1 and _CLOSING_LINE.fullmatch(lines[-1]):
            closing = lines[-1]
            lines = lines[:-1]
        groups: list[list[bytes]] = []
        for at, line in enumerate(lines):
            if at == 0 or _starts_block(self._path, lines, at):
                groups.append([])
            groups[-1].append(line)
        blocks = [b"".join(group) for group in groups]
        if is_readable(self._path):
            blocks = _join_within_brackets(blocks)
        return blocks, closing


def shape(path: str, text: bytes) -> tuple[int, ...]:
    """Sum up how a text is malformed. A version should have the old one's shape, or the new's."""
    if language_name(path) == "python":
        return (_fails(ast.parse, text),)
    if path.endswith(".json"):
        return (_fails(json.loads, text or b"0"),)
    open_comments = text.count(b"/*") - text.count(b"*/")
    return (*_open_brackets(text), open_comments, text.count(b"`") % 2)


def _fails(parse: Callable[[bytes], object], text: bytes) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            parse(text)
    except (SyntaxError, ValueError, RecursionError):
        return True
    return False


def _open_brackets(text: bytes) -> list[int]:
    return [text.count(opening) - text.count(closing) for opening, closing in _BRACKETS]


def _starts_block(path: str, lines: Sequence[bytes], at: int) -> bool:
    if not lines[at].isspace() or lines[at - 1].isspace():
        return False
    while at < len(lines) and lines[at].isspace():
        at += 1
    if at == len(lines):
        return False
    following = lines[at]
    if not following[:1].isspace():
        return True
    if language_name(path) == "python":
        # Half a function would parse too.
        return following.startswith((b"    def ", b"    async def ", b"    @"))
    return not path.endswith(_ENDS_BLOCKS_WITH_WORDS)


def _join_within_brackets(blocks: Sequence[bytes]) -> list[bytes]:
    """Join the blocks that one pair of brackets spans, so that a function moves as a whole."""
    depth = sum(_open_brackets(b"".join(blocks)))
    lowest_later = depth
    joined = []
    unfinished = b""
    for block in reversed(blocks):
        depth -= sum(_open_brackets(block))
        unfinished = block + unfinished
        if depth <= max(lowest_later, 0):
            joined.append(unfinished)
            unfinished = b""
        lowest_later = min(lowest_later, depth)
    return joined[::-1]


def _heads(blocks: Sequence[bytes]) -> list[int]:
    """For each block, find the one that it is indented under, as a method is under its class."""
    heads = []
    head = 0
    for at, block in enumerate(blocks):
        if _UNINDENTED_LINE.search(block):
            head = at
        heads.append(head)
    return heads


def _lines(text: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", text)


def _hunks(old: bytes, new: bytes, old_lines: list[bytes]) -> list[_Hunk]:
    new_lines = _lines(new)
    hunks = []
    for hunk in changed_hunks(old, new):
        old_start = hunk.old_start - 1
        new_start = hunk.new_start - 1
        removed = old_lines[old_start : old_start + len(hunk.removed)]
        added = new_lines[new_start : new_start + len(hunk.added)]
        hunks.append(_Hunk(old_start, removed, added))
    return hunks


def _drops_imports(hunk: _Hunk) -> bool:
    return not hunk.added and all(_IMPORT_LINE.match(line) for line in hunk.removed)
