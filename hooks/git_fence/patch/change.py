"""Turn a patch's sections into one change. Needs no repository, and does not import pygit2."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from git_fence.model import limits
from git_fence.model.change import Change, FileChange
from git_fence.patch.content import PatchContent, Spool
from git_fence.patch.reader import Section

_BACKUP_ENDINGS = (".orig", ".old", ".bak", "~")
_COPY_ENDINGS = (".new", *_BACKUP_ENDINGS)


class PatchChange(NamedTuple):
    """What a patch does."""

    result: Change
    passed_through: Change  # what a series wrote on the way, whether or not it is still there
    maybe_edited: Change  # both names of a file that has two, since tools apply it to either


def combine_sections(sections: Iterable[Section]) -> PatchChange:
    """Apply the sections in order, so that each file appears once."""
    files: dict[str, FileChange] = {}
    passed: list[FileChange] = []
    maybe_edited: list[FileChange] = []
    for step, other_name in _named_steps(sections):
        # Either name could be the real one, and a forbidden path must not slip by.
        if other_name and other_name.removeprefix(step.path) not in _BACKUP_ENDINGS:
            passed.append(step._replace(path=other_name, old_path=None, edited=False))
        if other_name and step.status != "added":
            maybe_edited += _edited_in_place(step, other_name)
        file: FileChange | None = step
        earlier = files.pop(step.paths[0], None)
        if earlier:
            if earlier.status != "deleted":
                passed.append(earlier._replace(old_path=None))
            file = _combine(earlier, step)
        if file is None:
            continue
        if file.path in files:
            passed.append(step)
        _put(file, files)
    return PatchChange(
        Change(tuple(files.values())), Change(tuple(passed)), Change(tuple(maybe_edited))
    )


def _edited_in_place(step: FileChange, other_name: str) -> list[FileChange]:
    """Return the step as an edit to each of its names that is no copy of the other."""
    names = [step.path]
    if other_name.removeprefix(step.path) not in _COPY_ENDINGS:
        names.append(other_name)
    return [step._replace(path=name, old_path=None, status="modified") for name in names]


def _put(file: FileChange, files: dict[str, FileChange]) -> None:
    """Record a file. Where one file leaves a path and another takes it, that path is modified."""
    while other := files.pop(file.path, None):
        gone, present = (file, other) if file.status == "deleted" else (other, file)
        files[file.path] = _combine(gone, present) or present
        if present.old_path is None:
            return
        file = _as_file(Section(present.old_path, status="deleted"), Spool())
    files[file.path] = file


def _named_steps(sections: Iterable[Section]) -> list[tuple[FileChange, str | None]]:
    """Return each section as a file, with its second name if it has one."""
    spool = Spool()
    steps = []
    for section in sections:
        steps.append((_as_file(section, spool), section.other_name))
        limits.check_entries(len(steps))
    # Some tools write one label, such as their own name, on every `+++` line.
    pairs = {(file.path, other) for file, other in steps if other}
    uses = Counter(new for new, _ in pairs)
    for at, (file, other) in enumerate(steps):
        if not other or file.status == "renamed":
            continue
        is_a_copy = file.path in [other + ending for ending in _COPY_ENDINGS]
        if is_a_copy or uses[file.path] > 1 or _is_a_label(file.path, other):
            steps[at] = (file._replace(path=other), file.path)
    return steps


def _is_a_label(name: str, other: str) -> bool:
    """True for `Fixer` beside `src/a.php`, but not for `Makefile` beside `Makefile.orig`."""
    return _looks_like_a_path(other) and not _looks_like_a_path(name) and name not in other


def _looks_like_a_path(name: str) -> bool:
    return "/" in name or "." in name


def _as_file(section: Section, spool: Spool) -> FileChange:
    return FileChange(
        path=section.path,
        status=section.status,
        content=PatchContent(section, spool),
        old_path=section.old_path if section.status == "renamed" else None,
        edited=section.edited or section.status in ("added", "deleted"),
        regular=section.regular,
    )


def _combine(earlier: FileChange, later: FileChange) -> FileChange | None:
    """Join two steps on one file, from a series or a change of type. None if they cancel out."""
    assert isinstance(earlier.content, PatchContent) and isinstance(later.content, PatchContent)
    content = later.content
    content.follow(earlier.content)
    edited = earlier.edited or later.edited
    regular = later.regular
    if not later.edited:
        content.blank = earlier.content.blank
        regular = earlier.regular and later.regular
    origin = earlier.paths[0]
    if earlier.status == "added" and later.status == "deleted":
        return None
    if earlier.status == "added":
        return FileChange(later.path, "added", content, None, edited, regular)
    if later.status == "deleted":
        return FileChange(origin, "deleted", content, None, edited, regular)
    if origin == later.path:
        return FileChange(origin, "modified", content, None, edited, regular)
    return FileChange(later.path, "renamed", content, origin, edited, regular)
