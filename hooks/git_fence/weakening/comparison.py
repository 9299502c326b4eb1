"""Compares the tests before a change with those after it, across all of its files."""

import re
from collections.abc import Hashable, Iterator, Mapping
from functools import cache

from git_fence.weakening import wording
from git_fence.weakening.check_diff import CheckDiff
from git_fence.weakening.dodging import first_dodge
from git_fence.weakening.doubts import Doubt, EditedCase
from git_fence.weakening.expectations import Changed, changed_in
from git_fence.weakening.inheritance import Read
from git_fence.weakening.kept import Kept
from git_fence.weakening.matching import (
    Tally,
    match_alike,
    match_by_count,
    match_by_rows,
    match_equal,
)
from git_fence.weakening.pairing import Pairs, affected_names, pair_by_name
from git_fence.weakening.paths import hides_tests
from git_fence.weakening.records import Off, Tokens, Unreadable, Weakening
from git_fence.weakening.resolving import substituted
from git_fence.weakening.shared_code import looser_comparison
from git_fence.weakening.similarity import RELATED, Similarity
from git_fence.weakening.source import Source, Unit
from git_fence.weakening.suite import Suite, outline
from git_fence.weakening.tokens import names_in, tokenize

_SPLIT_OFF_DISCOUNT = 0.2  # a short new case is easily made of an old one's words


class Comparison:
    def __init__(self, before: Suite, after: Suite, renames: Mapping[str, str], read: Read) -> None:
        """`renames` gives the new path of every old file that still exists.

        `read` gives any file as it is after the change.
        """
        self.before = before
        self.after = after
        self.renames = renames
        self._read = read
        self.similarity = Similarity(before, after)
        self.changed: list[Changed] = []  # `weakenings` fills it
        self.edited: list[tuple[Unit, Unit]] = []  # and this, with the cases that it passes
        self._added: list[Unit] = []

    def weakenings(self) -> Iterator[Weakening]:
        both, gone, added = self._pair()
        self._added = added
        yield from self._undeclared(both)
        for new in added:
            if new.context.focus:
                yield wording.focused(new, new.context.focus)
        had_no_skip = [new for old, new in both if not old.skip]
        for new in added + had_no_skip:
            if _skips_other_files(new):
                yield wording.skips_others(new)

        affected = affected_names(self.before, self.after)
        edited = []
        for old, new in both:
            is_edited = _differs(old, new, affected)
            if weakening := self._switched_off(old, new, is_edited):
                yield weakening
            elif is_edited and (old.role != "case" or self.before.runs(old)):
                edited.append((old, new))
            elif weakening := self._dodged(old, new):
                yield weakening

        diffs = self._diffs(edited, gone)
        if any(diff.lost for diff in diffs):
            self._follow_moves(diffs, added)
        for diff in diffs:
            weakening = wording.first_loss(diff, self.renames, added)
            if weakening := weakening or self._dodged(diff.old, diff.new):
                yield weakening
            elif diff.old and diff.new and diff.new.role == "case":
                self.changed += changed_in(diff.old, diff.new, self.before, self.after)
                self.edited.append((diff.old, diff.new))

    def doubts(self) -> Iterator[Doubt]:
        """Yield the doubts about the cases that passed. A value may have moved to a new case."""

        @cache
        def in_new_cases() -> Kept:
            tokens: list[str] = []
            for unit in self._added:
                tokens += tokenize(unit.text, unit.source.language)
            return Kept(tuple(tokens))

        for old, new in self.edited:
            for doubt in EditedCase(old, new, self.before, self.after).doubts():
                if not doubt.is_answered_by(in_new_cases):
                    yield doubt

    def _dodged(self, old: Unit | None, new: Unit | None) -> Weakening | None:
        if not old or not new or old.context.off:
            return None
        if new.role != "case":
            is_alone = old.text != new.text and not new.source.cases()
            return looser_comparison(old, new, self.before, self.after) if is_alone else None
        return first_dodge(old, new, self.before, self.after)

    def _pair(self) -> Pairs:
        """Pair the units by name, then by content. Only cases that used to run count as gone."""
        both, unpaired, added = pair_by_name(self.before.units, self.after.units, self.renames)
        self.after.out_of_sight = {unit.name for unit in unpaired if self._is_out_of_sight(unit)}
        gone = []
        for old in unpaired:
            if old.role == "case" and self.before.runs(old) and not old.stands_for:
                gone.append(old)
        staying = [old for old, _ in both if old.role == "case" and not old.context.off]
        gone = _without_copies(gone, staying)
        rewritten = self._pair_by_content(gone, [unit for unit in added if unit.role == "case"])
        taken = set(rewritten.values())
        return Pairs(
            both=[*both, *rewritten.items()],
            gone=[unit for unit in gone if unit not in rewritten],
            added=[unit for unit in added if unit not in taken],
        )

    def _is_out_of_sight(self, old: Unit) -> bool:
        """True for a helper with checks that has left these files, and may live on elsewhere."""
        if old.role != "helper" or old.name in self.after.helpers:
            return False
        return any(check.role in ("assertion", "helper") for check in self.before.checks(old))

    def _undeclared(self, both: list[tuple[Unit, Unit]]) -> Iterator[Weakening]:
        """Report each lost Rust `mod x;` whose file is still there and leads to tests.

        If the file went too, its cases speak for themselves.
        """
        reported_as_skipped = {old for old, new in both if new.context.off}
        running = [new for new in self.after.units if not new.context.off]
        declared = {path for new in running for path in new.stands_for}
        for old in self.before.units:
            if old in reported_as_skipped or old.context.off:
                continue
            if any(map(self._leads_to_tests, set(old.stands_for) - declared)):
                yield wording.gone(old, self.renames.get(old.source.path), added=[])

    def _leads_to_tests(self, path: str) -> bool:
        content = self._read(path)
        if not content:
            return False
        has_modules = re.search(rb"\bmod \w+;", content) is not None
        try:
            return has_modules or bool(outline(Source(path, content)).cases())
        except Unreadable:
            return True

    def _pair_by_content(self, gone: list[Unit], added: list[Unit]) -> dict[Unit, Unit]:
        """Pair the cases that were both renamed and edited, the most similar first."""
        scores = {}
        for old in gone:
            for new in added:
                if self.similarity.is_rewritten(old, new):
                    carried_over = self.similarity.carried_over(old, new)
                    scores[old, new] = carried_over + self.similarity.drawn_from(old, new)
        pairs: dict[Unit, Unit] = {}
        taken = set()
        for old, new in sorted(scores, key=lambda pair: scores[pair], reverse=True):
            if old not in pairs and new not in taken:
                pairs[old] = new
                taken.add(new)
        return pairs

    def _switched_off(self, old: Unit, new: Unit, is_edited: bool) -> Weakening | None:
        """Report a case that no longer runs as a whole, or that keeps others from running."""
        if new.role != "case":
            return None
        if new.context.focus and not old.context.focus:
            return wording.focused(new, new.context.focus)
        if is_edited:
            focus = self.after.focus_in(new)
            if focus and not self.before.focus_in(old):
                return wording.focused(new, focus)
        off = self._why_off(old, new, is_edited)
        if off and self.before.runs(old):
            return wording.switched_off(new, off)
        return None

    def _why_off(self, old: Unit, new: Unit, is_edited: bool) -> Off | None:
        if new.context.off:
            return new.context.off
        if is_edited and self.after.skip_in(new):
            return self.after.skip_in(new)
        if new.expects_panic and not old.expects_panic:
            body = self.after.checks(new)[:-1]  # the last check is `should_panic` itself
            if any(check.role == "assertion" for check in body):
                return Off("expected to fail", new.line)
        if _is_hidden(old, new) and not self.after.is_inherited(new):
            return Off("not found by the runner", new.line)
        return None

    def _diff(self, old: Unit | None, new: Unit | None) -> CheckDiff:
        return CheckDiff(old, new, self.before, self.after)

    def _diffs(self, edited: list[tuple[Unit, Unit]], gone: list[Unit]) -> list[CheckDiff]:
        """Compare each case. A helper is judged through its callers, or alone if none is here."""
        diffs = [self._diff(old, new) for old, new in edited if old.role != "helper"]
        diffs += [self._diff(old, None) for old in gone]
        called: set[Unit] = set()
        for diff in diffs:
            if diff.old:
                called |= self.before.reached[diff.old]
        for old, new in edited:
            if old.role == "helper" and old not in called:
                diffs.append(self._diff(old, new))
        return diffs

    def _follow_moves(self, diffs: list[CheckDiff], added: list[Unit]) -> None:
        """Look for lost checks in the cases that were split off, merged or parametrised."""
        new_cases = [self._diff(None, new) for new in added if new.role != "helper"]
        homes = [diff for diff in diffs + new_cases if diff.spare]
        for diff in diffs:
            if diff.old is None or not diff.lost:
                continue
            scores = {home: self._relation(diff, diff.old, home) for home in homes}
            for home, score in sorted(scores.items(), key=lambda pair: pair[1], reverse=True):
                lost = [tally for tally in diff.lost if not tally.off]
                if score < RELATED or not lost:
                    break
                if diff.new is None:
                    _match_merged(lost, home, is_whole=score == 1)
                else:
                    _match_moved(lost, home)

    def _relation(self, diff: CheckDiff, old: Unit, home: CheckDiff) -> float:
        """Score how likely it is that the old case's lost checks went to this home."""
        if home is diff or home.new is None or not home.spare:
            return 0.0
        if home.new.role == "setup":
            if home.new.name == old.name:  # a case turned into a fixture
                return 0.0
            if any(map(home.has, diff.lost)):
                return RELATED
        score = self.similarity.carried_over(old, home.new)
        if home.old is None:
            return max(score, self.similarity.drawn_from(old, home.new) - _SPLIT_OFF_DISCOUNT)
        return score


def _match_moved(lost: list[Tally], home: CheckDiff) -> None:
    match_equal(lost, home.spare)
    match_alike(lost, home.spare, lambda _lost, _gained: True)


def _match_merged(lost: list[Tally], home: CheckDiff, *, is_whole: bool) -> None:
    """Match the checks of a case that is gone. `is_whole` says that the home has all its words."""
    unmatched_before = _unmatched_runs(lost)
    _match_moved(lost, home)
    match_by_count(lost, home.spare)
    if is_whole:  # so it became rows of a table
        match_by_rows(lost, home.spare)
    if _unmatched_runs(lost) == unmatched_before:
        return
    # Merged cases need what they both checked only once.
    for tally in lost:
        if tally.times == 1 and home.has(tally):
            tally.unmatched = 0


def _unmatched_runs(tallies: list[Tally]) -> int:
    return sum(tally.unmatched for tally in tallies)


def _without_copies(gone: list[Unit], staying: list[Unit]) -> list[Unit]:
    """Drop each case that differs from one beside it only in its name and those of variables."""
    outlines = set(map(_outline_of, gone))  # most cases then need not be cut into tokens
    alike = [case for case in staying if _outline_of(case) in outlines]
    kept = {(_outline_of(case), _nameless(case)) for case in alike}
    return [case for case in gone if (_outline_of(case), _nameless(case)) not in kept]


def _outline_of(case: Unit) -> Hashable:
    return case.source, case.context, case.text.count("(")


def _nameless(case: Unit) -> Tokens:
    text = case.text.replace(case.name, "", 1)
    variables = re.findall(r"(?m)^\s*(?:const |let |var )?(\w+) :?= ", text)
    numbers = {name: (f"#{number}",) for number, name in enumerate(variables)}
    return substituted(tokenize(text, case.source.language), numbers)


def _is_hidden(old: Unit, new: Unit) -> bool:
    if old.found and not new.found:
        return True
    return old.source.path != new.source.path and hides_tests(old.source.path, new.source.path)


def _skips_other_files(unit: Unit) -> bool:
    """True for set-up that skips, in a file without cases, such as conftest.py."""
    return unit.wraps_scope and unit.skip is not None and not unit.source.cases()


def _differs(old: Unit, new: Unit, affected: set[str]) -> bool:
    """True if the unit was edited, or uses a helper or table that was."""
    if old.text != new.text or old.context.times != new.context.times:
        return True
    return bool(affected) and not affected.isdisjoint(names_in(new.text))
