"""Parses both versions of each changed file, compares them, and reports what cannot be read."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from git_fence.model.languages import BY_NAME
from git_fence.model.test_files import is_collected
from git_fence.weakening.comparison import Comparison
from git_fence.weakening.dodging import newly_retried
from git_fence.weakening.doubts import Doubt
from git_fence.weakening.expectations import Changed
from git_fence.weakening.inheritance import Read, no_longer_inherited
from git_fence.weakening.paths import holds_tests, is_test_support, may_hold_tests
from git_fence.weakening.records import Edit, Unreadable, Weakening
from git_fence.weakening.shared_code import changed_constants
from git_fence.weakening.source import Source, line_of
from git_fence.weakening.stand_ins import faked_by_conftest
from git_fence.weakening.suite import Suite, imported_paths, outline

MAX_TOTAL_BYTES = 32 * 1024 * 1024
MAX_HELPER_FILES = 20
_LOOKS_LIKE_TESTS = rb"assert|expect|\bit\(|@Test"
_MAY_BE_IN_A_HELPER = (
    "assertion removed",
    "looser check",
    "guarded check",
    "removed",
    "fewer rows",
)

FindDoubts = Callable[[], Iterable[Doubt]]


class Versions(NamedTuple):
    """One file before and after. A side is None where it holds no tests."""

    old: Source | None
    new: Source | None


class Analysis(NamedTuple):
    weakenings: list[Weakening]
    changed: list[Changed]  # new expected values, which may or may not be a weakening
    # Finding these takes time, and is needed only where nothing but tests changed.
    doubts: FindDoubts | None = None
    stopped_by: Weakening | None = None  # a limit that left every file unjudged, not only its own


def analyse(edits: Iterable[Edit], read: Read = lambda _path: None) -> Analysis:
    """Find what the change, taken whole, does to weaken its tests, by file and line.

    `read` gives any file as it is after the change.
    """
    unreadable = []
    files = []
    renames = {}
    total_bytes = 0
    for edit in edits:
        if edit.old_path and edit.new_path:
            renames[edit.old_path] = edit.new_path
        if edit.old_path == edit.new_path and edit.old == edit.new:
            continue
        total_bytes += len(edit.old) + len(edit.new)
        if total_bytes > MAX_TOTAL_BYTES:
            why = f"takes the change over the limit of {MAX_TOTAL_BYTES:,} bytes of tests"
            limit = Unreadable(edit.new_path or edit.old_path or "", why).weakening
            return Analysis([limit], [], stopped_by=limit)
        try:
            files.append(_parse(edit))
        except Unreadable as error:
            if is_collected(error.weakening.path) or re.search(_LOOKS_LIKE_TESTS, edit.old):
                unreadable.append(error.weakening)

    sound, broken = _set_aside_broken(files)
    before = [file.old for file in sound if file.old]
    after = [file.new for file in sound if file.new]
    found, changed, doubts, stopped_by = _compare(before, after, renames, read)
    if helpers := _helper_files(found, after, _paths_of(files), read):
        found = _clear_with_helpers(found, before, after, renames, helpers, read)
    for file in sound:
        found += _of_whole_file(file, read)
        if file.old and file.new:
            try:
                changed += changed_constants(file.old, file.new)
            except Unreadable as error:
                found.append(error.weakening)
    weakenings = sorted({*unreadable, *broken, *found})
    return Analysis(weakenings, sorted(set(changed)), doubts, stopped_by)


def _of_whole_file(file: Versions, read: Read) -> Iterator[Weakening]:
    old, new = file
    if new is None:
        return
    if new.path.endswith("conftest.py"):
        yield from faked_by_conftest(old, new, read)
    if old and new.language == "python":
        try:
            yield from no_longer_inherited(old, new, read)
        except Unreadable as error:
            yield error.weakening
    if old and (line := newly_retried(old, new)):
        yield Weakening(new.path, line, "", "retried", "now tries a failed case again")


def _parse(edit: Edit) -> Versions:
    old = new = None
    if edit.old_path and holds_tests(edit.old_path, edit.old):
        old = outline(Source(edit.old_path, edit.old))
    if edit.new_path and holds_tests(edit.new_path, edit.new):
        new = outline(Source(edit.new_path, edit.new, old))
    return Versions(old, new)


def _paths_of(files: list[Versions]) -> set[str]:
    paths: set[str] = set()
    for file in files:
        paths.update(source.path for source in file if source)
    return paths


def _compare(
    before: list[Source], after: list[Source], renames: dict[str, str], read: Read
) -> Analysis:
    """Compare the two sides. What was found before a limit was hit is kept."""
    found: list[Weakening] = []
    comparison = Comparison(Suite(before), Suite(after), renames, read)
    try:
        for weakening in comparison.weakenings():
            found.append(weakening)
    except Unreadable as error:
        return Analysis([*found, error.weakening], [], stopped_by=error.weakening)
    doubts = comparison.doubts if comparison.edited else None
    return Analysis(found, comparison.changed, doubts)


def _set_aside_broken(files: list[Versions]) -> tuple[list[Versions], list[Weakening]]:
    """Return the files that can be compared, and a report for each with a new syntax error."""
    known: set[bytes] = set()
    for old, _ in files:
        if old:
            known.update(_syntax_errors(old))
    sound = []
    broken = []
    for file in files:
        lines = []
        if file.new:
            lines = [line for text, line in _syntax_errors(file.new).items() if text not in known]
        if file.new and lines and _errors_matter(file.old, file.new):
            broken.append(Unreadable(file.new.path, "cannot be parsed", lines[0]).weakening)
        else:
            sound.append(file)
    return sound, broken


def _syntax_errors(source: Source) -> dict[bytes, int]:
    """Map the text of each error's whole lines to its line. An edit elsewhere keeps that text."""
    errors: dict[bytes, int] = {}
    for node in source.errors():
        start = source.data.rfind(b"\n", 0, node.start_byte) + 1
        end = source.data.find(b"\n", node.end_byte)
        if end < 0:
            end = len(source.data)
        text = b"".join(source.data[start:end].split())
        errors.setdefault(text, line_of(node))
    return errors


def _errors_matter(old: Source | None, new: Source) -> bool:
    """True if the syntax errors could hide tests.

    A fixture may be broken on purpose, and Rust's own code may use syntax that is too new.
    """
    if BY_NAME[new.language].inline_test_sign and not is_test_support(new.path):
        has_lost_units = old is not None and len(new.units) < len(old.units)
        return has_lost_units or _has_error_in_a_unit(new)
    if is_collected(new.path) or new.cases():
        return True
    return old is not None and bool(old.cases() or re.search(_LOOKS_LIKE_TESTS, old.data))


def _has_error_in_a_unit(source: Source) -> bool:
    for error in source.errors():
        for unit in source.units:
            if unit.node.start_byte <= error.start_byte <= unit.node.end_byte:
                return True
    return False


def _helper_files(
    found: list[Weakening], after: list[Source], changed: set[str], read: Read
) -> list[Source]:
    """Read the unchanged test files that lost checks may have moved to."""
    doubtful = {one.path for one in found if one.kind in _MAY_BE_IN_A_HELPER}
    paths = []
    for source in after:
        if source.path in doubtful:
            paths += imported_paths(source)
    helpers: list[Source] = []
    for path in dict.fromkeys(paths):
        if path in changed or not may_hold_tests(path):
            continue
        content = read(path)
        if content and holds_tests(path, content):
            with suppress(Unreadable):
                helpers.append(_only_helpers(path, content))
        if len(helpers) == MAX_HELPER_FILES:
            break
    return helpers


def _clear_with_helpers(
    found: list[Weakening],
    before: list[Source],
    after: list[Source],
    renames: dict[str, str],
    helpers: list[Source],
    read: Read,
) -> list[Weakening]:
    """Compare again with the helpers' files on both sides. They can clear a case, and no more."""
    helpers_before = [_only_helpers(source.path, source.data) for source in helpers]
    unmoved = {source.path: source.path for source in helpers}
    again = _compare(before + helpers_before, after + helpers, renames | unmoved, read).weakenings
    if any(one.kind == "unreadable" for one in again):
        return found
    still_weaker = {(one.path, one.case) for one in again}
    kept = []
    for one in found:
        if one.kind not in _MAY_BE_IN_A_HELPER or (one.path, one.case) in still_weaker:
            kept.append(one)
    return kept


def _only_helpers(path: str, content: bytes) -> Source:
    source = outline(Source(path, content))
    source.units = [unit for unit in source.units if unit.role != "case"]
    for unit in source.units:
        unit.role = "helper"
    return source
