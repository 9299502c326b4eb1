"""The entry point: it takes a change, and returns the ways in which that weakens the tests."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal

from git_fence.model.change import Change, FileChange, removed_and_added
from git_fence.model.languages import grammar_of, language_name
from git_fence.model.test_files import belongs_to_tests
from git_fence.model.verdict import Expectation
from git_fence.weakening import wording
from git_fence.weakening.analysis import Analysis, FindDoubts, analyse
from git_fence.weakening.behaviour import may_change_behaviour
from git_fence.weakening.expectations import Changed
from git_fence.weakening.kept import Kept
from git_fence.weakening.paths import is_snapshot, read_test_file, touches_tests
from git_fence.weakening.records import Edit, Weakening
from git_fence.weakening.snapshots import rewritten_in
from git_fence.weakening.tokens import tokenize

Side = Literal["ours", "base", "theirs"]
# The side of a conflict that follows each of git's markers.
_AFTER_MARKER: dict[bytes, Side | None] = {
    b"|||||||": "base",
    b"=======": "theirs",
    b">>>>>>>": None,
}


def weakening_in(change: Change) -> tuple[list[Weakening], list[Expectation]]:
    """Find what weakens the tests in the change's own files, and the other new expected values.

    An area answers for its own files, but its cases may move to any other.
    """
    everything = [*change.files, *change.elsewhere]
    files = [file for file in everything if touches_tests(change, file)]
    ours = _against(change, files, "ours")
    if any(file.path in change.conflicts for file in files):
        ours = _shared_with(ours, _against(change, files, "theirs"))
    found = ours.weakenings
    changed = [*ours.changed, *_snapshots(change, everything)]

    @cache
    def is_explained() -> bool:
        return any(map(may_change_behaviour, everything))

    listed = []
    for expectation, has_same_input in changed:
        if has_same_input and not is_explained():
            found.append(wording.unexplained(expectation))
        else:
            listed.append(expectation)
    if ours.doubts and not is_explained():
        found += _remaining(ours.doubts, found, everything)
    own_paths: set[str] = set()
    for file in change.files:
        own_paths.update(file.paths)
    found = [one for one in sorted(found) if one.path in own_paths or one == ours.stopped_by]
    return found, [one for one in listed if one.path in own_paths]


def changed_expectations(change: Change) -> list[Expectation]:
    """Return every new expected value, whether or not anything explains it."""
    files = [file for file in change.files if touches_tests(change, file)]
    changed = [*_against(change, files, "ours").changed, *_snapshots(change, change.files)]
    return [one.expectation for one in changed]


def _shared_with(ours: Analysis, theirs: Analysis) -> Analysis:
    """Choosing one side of a conflict is no new work, so only what both sides had counts."""
    also_theirs = {(one.path, one.case) for one in theirs.weakenings}
    also_new = {(one.expectation.case, one.expectation.new) for one in theirs.changed}
    return Analysis(
        [one for one in ours.weakenings if (one.path, one.case) in also_theirs],
        [one for one in ours.changed if (one.expectation.case, one.expectation.new) in also_new],
        stopped_by=ours.stopped_by,
    )


def _snapshots(change: Change, everything: Sequence[FileChange]) -> Iterator[Changed]:
    """Yield the snapshots that were rewritten. Any other file of the tests may be their input."""
    snapshots = [file for file in everything if is_snapshot(file.path)]
    if not snapshots:
        return
    others = [file for file in everything if not is_snapshot(file.path)]
    has_same_input = not any(belongs_to_tests(file.path) for file in others)
    for file in snapshots:
        if file.path not in change.conflicts and (expectation := rewritten_in(file)):
            yield Changed(expectation, has_same_input)


def _remaining(
    doubts: FindDoubts, known: list[Weakening], everything: list[FileChange]
) -> list[Weakening]:
    """Report each case's first doubt, unless it is about a value that has only moved."""
    reported = {(one.path, one.case) for one in known}

    @cache
    def added() -> Kept:
        tokens: list[str] = []
        for file in everything:
            if belongs_to_tests(file.path) or grammar_of(file.path):
                _, lines = removed_and_added(file.content.hunks())
                text = b"\n".join(lines).decode(errors="replace")
                tokens += tokenize(text, language_name(file.path) or "python")
        return Kept(tuple(tokens))

    found = []
    for doubt in doubts():
        case = (doubt.weakening.path, doubt.weakening.case)
        if case not in reported and not doubt.is_answered_by(added):
            reported.add(case)
            found.append(doubt.weakening)
    return found


def _against(change: Change, files: list[FileChange], side: Side) -> Analysis:
    # A generator, so that files past the limit of one change are never read.
    edits = (_edit(change, file, side) for file in files)
    return analyse(edits, partial(read_test_file, change.after))


def _edit(change: Change, file: FileChange, side: Side) -> Edit:
    old = read_test_file(change.before, file.paths[0])
    new = read_test_file(change.after, file.path)
    if old and file.path in change.conflicts:
        old = _one_side(old, side)
    old_path = None if old is None else file.paths[0]
    new_path = None if new is None else file.path
    return Edit(old_path, new_path, old or b"", new or b"")


def _one_side(merged: bytes, side: Side) -> bytes:
    """Return git's own merge, with each conflict resolved in favour of one side."""
    lines = []
    current: Side | None = None
    for line in merged.splitlines(keepends=True):
        marker = line[:7]
        if marker == b"<<<<<<<":
            current = "ours"
        elif current and marker in _AFTER_MARKER:
            current = _AFTER_MARKER[marker]
        elif current in (None, side):
            lines.append(line)
    return b"".join(lines)
