"""Turns what a comparison found into reports that a person can act on."""

from collections.abc import Mapping

from git_fence.model.prose import and_more
from git_fence.model.verdict import Expectation
from git_fence.weakening.check_diff import CheckDiff
from git_fence.weakening.matching import Tally
from git_fence.weakening.paths import may_hold_tests
from git_fence.weakening.records import RUN_KEY, Check, Kind, Off, Weakening
from git_fence.weakening.source import Unit

_NOT_FOUND: Kind = "not found by the runner"
_MAX_QUOTED = 60  # characters of code


def focused(new: Unit, line: int) -> Weakening:
    detail = "is focused, so other cases do not run"
    return Weakening(new.source.path, line, new.title, "focused", detail)


def skips_others(setup: Unit) -> Weakening:
    off = setup.skip or Off("skipped", setup.line)
    detail = "hides every failure" if off.kind == "swallowed" else "skips every case that uses it"
    return Weakening(setup.source.path, off.line, setup.title, off.kind, detail)


def switched_off(new: Unit, off: Off) -> Weakening:
    detail = "cannot fail the run" if off.kind == "swallowed" else f"is {off.kind}"
    return Weakening(new.source.path, off.line, new.title, off.kind, detail)


def unexplained(value: Expectation) -> Weakening:
    detail = f"expects {_shorten(value.new)}, not {_shorten(value.old)}, though only tests changed"
    return Weakening(value.path, value.line, value.case, "new expected value", detail)


def doubtful(new: Unit, what: str) -> Weakening:
    detail = f"{what}, though only tests changed"
    return Weakening(new.source.path, new.line, new.title, "unexplained", detail)


def first_loss(diff: CheckDiff, renames: Mapping[str, str], added: list[Unit]) -> Weakening | None:
    """Report the first thing that a case lost, if it lost any."""
    old, new = diff.old, diff.new
    if old is None:
        return None
    if new is None:
        return gone(old, renames.get(old.source.path), added) if diff.lost else None
    if new.role != "case" and all(tally.check.key == RUN_KEY for tally in diff.lost):
        # Set-up and helpers need not check anything, but a fixture's rows count.
        if new.context.times < old.context.times and not new.context.open_ended:
            return _fewer_rows(new, new.title, new.context.times, old.context.times)
        return None
    if diff.lost:
        return _weaker(diff, new)
    if off := diff.cut_short():
        detail = f"has code that is {off.kind}"
        return Weakening(new.source.path, off.line, new.title, off.kind, detail)
    return None


def gone(old: Unit, new_path: str | None, added: list[Unit]) -> Weakening:
    if new_path and not may_hold_tests(new_path):
        return Weakening(new_path, old.line, old.title, _NOT_FOUND, f"is {_NOT_FOUND}")
    body = _after_name(old)
    for unit in added:
        if unit.role != "case" and body and _after_name(unit) == body:
            return Weakening(unit.source.path, unit.line, old.title, _NOT_FOUND, f"is {_NOT_FOUND}")
    return Weakening(old.source.path, old.line, old.title, "removed", "is removed")


def _after_name(unit: Unit) -> str:
    return unit.text.partition(unit.name)[2]


def _weaker(diff: CheckDiff, new: Unit) -> Weakening:
    lost = diff.lost
    tally = _most_telling(lost)
    check = tally.check
    path = new.source.path
    subtests = [name for name in check.context.scope if name]
    title = " > ".join([new.title, *subtests])
    code = _quote(check, others=len(lost) - 1)

    off = tally.off or diff.newly_off or diff.cut_short()
    if off and off.kind == "skipped":
        return Weakening(path, off.line, title, off.kind, "is skipped")
    if off:
        return Weakening(path, off.line, title, off.kind, f"has a check that is {off.kind}: {code}")
    if weaker := tally.successor:
        line = weaker.line if weaker.path == path else new.line
        if weaker.guard and not check.guard:
            detail = f"has a check that now depends on {_shorten(weaker.guard.condition)}: {code}"
            return Weakening(path, line, title, "guarded check", detail)
        detail = f"has a looser check, {_shorten(weaker.text)}, in place of {code}"
        return Weakening(path, line, title, "looser check", detail)
    if tally.unmatched < tally.times:
        return _fewer_rows(new, title, tally.times - tally.unmatched, tally.times)
    return Weakening(path, new.line, title, "assertion removed", f"lost a check: {code}")


def _most_telling(lost: list[Tally]) -> Tally:
    """Pick the first check that was switched off, since the cause is known, or else the first."""
    for tally in lost:
        if tally.off:
            return tally
    return lost[0]


def _fewer_rows(new: Unit, title: str, now: int, before: int) -> Weakening:
    detail = f"runs {now} of its {before} rows"
    return Weakening(new.source.path, new.line, title, "fewer rows", detail)


def _quote(check: Check, others: int) -> str:
    code = _shorten(check.text)
    if check.via:
        code += f" (through {_shorten(check.via)})"
    if others:
        code += f", {and_more(others)}"
    return code


def _shorten(code: str) -> str:
    code = " ".join(code.split())
    if len(code) <= _MAX_QUOTED:
        return code
    return code[: _MAX_QUOTED - 3] + "..."
