"""Find where a change tells a runner to do less. Settings may move from one file to another."""

import re
from collections.abc import Iterator, Sequence
from posixpath import basename
from typing import NamedTuple

from git_fence.model.change import Change, FileChange, Files
from git_fence.model.test_files import has_test_name, is_in_test_folder
from git_fence.weakening.paths import is_runner_setting, read_test_file
from git_fence.weakening.records import Unreadable, Weakening
from git_fence.weakening.runner.commands import runners_in
from git_fence.weakening.runner.demands import Demands
from git_fence.weakening.runner.formats import CannotParse, settings_in

_AUTOMATIC = {"push", "pull_request"}
_BY_HAND = {"workflow_dispatch"}
# What pytest collects unless it is told otherwise.
_PYTESTS_OWN = {
    "python_files": ("test_*.py", "test*.py", "*_test.py", "*.py"),
    "python_functions": ("test", "test*", "test_*", "test_", "*"),
    "python_classes": ("Test", "Test*", "*Test*", "*"),
}


class _File(NamedTuple):
    path: str
    text: str
    old: Demands
    new: Demands
    is_deleted: bool


def runs_less(change: Change) -> list[Weakening]:
    files = []
    found = []
    for file in (*change.files, *change.elsewhere):
        if any(map(is_runner_setting, file.paths)) and file.path not in change.conflicts:
            try:
                files.append(_read(change, file))
            except CannotParse:
                if file.status != "added":  # a new one may be a template
                    found.append(Unreadable(file.path, "cannot be parsed").weakening)
    edited = {basename(file.path) for file in (*change.files, *change.elsewhere)}
    own_paths = {file.path for file in change.files}
    for each in files:
        if each.path not in own_paths:  # it is read only as a place that settings may move to
            continue
        for detail, sign in (*_losses(each, files), *_newly_ignored(each, edited)):
            line = _line_with(sign, each.text)
            found.append(Weakening(each.path, line, "", "runs less", detail))
    return sorted({one for one in found if one.path in own_paths})


def _read(change: Change, file: FileChange) -> _File:
    text = _text(change.after, file.path)
    try:
        old = Demands(settings_in(file.paths[0], _text(change.before, file.paths[0])))
    except CannotParse:  # as for a template, which never could be
        return _File(file.path, text, Demands([]), Demands([]), is_deleted=False)
    return _File(file.path, text, old, Demands(settings_in(file.path, text)), not text)


def _text(files: Files | None, path: str) -> str:
    data = read_test_file(files, path) if is_runner_setting(path) else None
    return (data or b"").decode("utf-8-sig", "replace")


def _losses(file: _File, files: Sequence[_File]) -> Iterator[tuple[str, str]]:
    """Yield each loss in words, with some text that shows its line."""
    before = [each.old for each in files]
    after = [each.new for each in files]
    known: set[str] = set()
    for old in before:
        known |= old.restrictions
        for runs in old.runs.values():
            known.update(frozenset.intersection(*runs))
    for restriction in sorted(file.new.restrictions - known):
        yield f"tells the runner to do less: {restriction:.100}", restriction
    yield from _lost_runs(file, after)
    if not file.is_deleted:
        for name in file.old.strictness.difference(*(new.strictness for new in after)):
            yield f"relaxes {name}", name
    if file.new.runs and file.old.triggers & _AUTOMATIC and file.new.triggers <= _BY_HAND:
        yield "now runs its tests only when someone starts it", "workflow_dispatch"
    for name, paths in file.new.selections.items():
        was = set().union(*(old.selections.get(name, ()) for old in before))
        if _selects_less(name, paths, was):
            yield f"narrows {name} to {', '.join(sorted(paths)):.100}", name
    for name, floor in file.old.floors.items():
        floors = [new.floors[name] for new in after if name in new.floors]
        if floors and max(floors) < floor:
            yield f"lowers the coverage floor from {floor:g} to {max(floors):g}", f"{max(floors):g}"
        elif floor and not any(new.floors for new in after):
            yield f"drops the coverage floor of {floor:g}", ""


def _newly_ignored(file: _File, edited: set[str]) -> Iterator[tuple[str, str]]:
    """Yield the files that join a list for some machines, though nothing in them has changed."""
    known = set().union(*file.old.ignored_if.values())
    for condition in file.old.ignored_if:
        for path in file.new.ignored_if.get(condition, set()) - known:
            if basename(path) not in edited:
                yield f"now leaves out {path:.100} too, if {condition:.100}", path


def _dropped_runners(file: _File, job: str, after: Sequence[Demands]) -> set[str]:
    """Return the commands that left a job with nothing in their place, there or elsewhere."""
    was, now = runners_in(file.old.scripts[job]), runners_in(file.new.scripts[job])
    if not now < was or file.new.delegates:
        return set()
    commands = re.split(
        r"[&;\n]", file.new.scripts[job]
    )  # `make test` may have become `make vet test`
    dropped = set()
    for runner in was - now:
        if not any(set(runner.split()) <= set(one.split()) for one in commands):
            dropped.add(runner)
    for new in after:
        for name, script in new.scripts.items():
            if new is not file.new or script != file.old.scripts.get(name):
                dropped -= runners_in(script)
    return dropped


def _lost_runs(file: _File, after: Sequence[Demands]) -> Iterator[tuple[str, str]]:
    """Every run of the tests needs a successor that is held back no more than it was."""
    anywhere = [run for new in after for runs in new.runs.values() for run in runs]
    has_more_runs = _count_runs(file.new) > _count_runs(file.old)
    for job, old_runs in file.old.runs.items():
        name = job.rpartition(".")[2]
        successors = file.new.runs.get(job)
        if not successors:
            if _has_stopped(file, job, runs_elsewhere=bool(anywhere)):
                yield f"no longer runs the tests in {name}", name
            continue
        if len(successors) < len(old_runs):
            for runner in _dropped_runners(file, job, after):
                yield f"no longer runs {runner:.100} in {name}", name
        for old in old_runs:
            added = min((new - old for new in successors), key=len)
            if has_more_runs:  # the tests may be shared out, as into quick and slow ones
                added = frozenset(each for each in added if not each.startswith(("-", "only")))
            if added:
                yield f"holds back the tests in {name}: {', '.join(sorted(added)):.100}", min(added)


def _count_runs(demands: Demands) -> int:
    return sum(map(len, demands.runs.values()))


def _has_stopped(file: _File, job: str, *, runs_elsewhere: bool) -> bool:
    """Judge a job or script in which no command that we know runs the tests any more."""
    script = file.new.scripts.get(job, "")
    if script and re.fullmatch(r"(\s*@?(echo\b[^;&|\n]*|true|exit 0|:|#.*)[\s;&]*)+", script):
        return True
    calls_a_script = re.search(r"(?i)test|spec|\.sh\b", re.sub(r".*(install|echo|#).*", "", script))
    if runs_elsewhere or calls_a_script or file.new.delegates:
        return False
    return not file.is_deleted or "workflows/" in file.path


def _selects_less(name: str, paths: set[str], was: set[str]) -> bool:
    if name in _PYTESTS_OWN:
        usual = _PYTESTS_OWN[name]
        return paths.isdisjoint(usual) and (not was or not was.isdisjoint(usual) or paths < was)
    if not was and name == "testpaths" and len(paths) == 1:
        (path,) = paths
        return has_test_name(path) or is_in_test_folder(path.rstrip("/"))
    if not was:
        return all(has_test_name(path) and "*" not in path and "." in path for path in paths)
    inside = [any(path.startswith(old.rstrip("/*") + "/") for old in was) for path in paths - was]
    return all(inside) and not was <= paths


def _line_with(sign: str, text: str) -> int:
    word = sign.rpartition(" ")[2]
    return text.count("\n", 0, max(text.find(word), 0)) + 1
