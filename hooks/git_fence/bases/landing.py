"""The verdict on work that lands on a moving base branch, whole or part by part."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from git_fence.bases.git_work import GitWork
from git_fence.bases.walk import is_empty
from git_fence.git.ancestry import Revision
from git_fence.git.merges import automatic_merge, draft_commit
from git_fence.model.remedy import Remedy
from git_fence.model.verdict import Expectation, PromptEdit, Verdict, Violation

Judge = Callable[[GitWork], Verdict]
_IS_ONE_CHANGE = (
    "it counts as one change, as it is not built on the remote's tip; "
    "merge each branch anew into that tip, and each is judged alone"
)


class Judged(NamedTuple):
    """A verdict, and the whole or the part that it is about."""

    verdict: Verdict
    work: GitWork


class _Stretch(NamedTuple):
    """A merge with any waivers straight after it, or a run of ordinary commits."""

    commits: list[Revision]

    @property
    def is_merge(self) -> bool:
        return len(self.commits[0].parents) > 1


def judge_landing(work: GitWork, judge: Judge, *, only_last: bool = False) -> Judged:
    """Pass work that keeps the contract as one change with no waiver. Else judge its parts.

    `only_last` is for a commit, which answers only for the part that it adds to.
    """
    whole = Judged(judge(work), work)
    if work.measured_from.pinned or not work.heads:
        return whole
    if whole.verdict.ok and not whole.verdict.waiver_commits:
        return whole
    line = _own_line(work)
    if not _leads_back(work):
        as_one = _as_one_change(whole, line, judge)
        if as_one:
            return as_one
    stretches = _stretches(work, line)
    if not stretches or (len(stretches) == 1 and len(line[0].parents) <= 2):
        return whole
    if only_last:
        stretches = stretches[-1:]
    return _one_by_one(work, _parts(work, stretches), judge)


def _as_one_change(whole: Judged, line: Sequence[Revision], judge: Judge) -> Judged | None:
    """Judge work that is not built on the tip that it lands on.

    Return None if it needs a merged branch's waiver, which must then cover that branch alone.
    """
    verdict, work = whole
    merges = _merges_of_own_work(work, line)
    if not verdict.ok:
        if merges and work.destination:
            return Judged(verdict.with_notice(_IS_ONE_CHANGE), work)
        return whole
    # A waiver from before a merge, as a fast-forward leaves one, says nothing of that branch.
    own_waivers = work.waivers_of(line[max(merges, default=0) :])
    if verdict.waiver_commits <= {waiver.commit for waiver in own_waivers}:
        return whole
    with_own_waivers = work.with_waivers(own_waivers)
    verdict = judge(with_own_waivers)
    if verdict.ok:
        return Judged(verdict, with_own_waivers)
    return None


def _own_line(work: GitWork) -> list[Revision]:
    """Return the work's commits on its line of first parents, oldest first.

    A tree that is yet to be committed stands at the end, as a draft commit.
    """
    line = []
    if work.pending:
        line.append(Revision(draft_commit(work.repo, work.pending, work.heads), tuple(work.heads)))
    own = {commit.oid: commit for commit in work.commits}
    next_ids: Sequence[str] = work.heads
    while next_ids and next_ids[0] in own:
        line.append(own[next_ids[0]])
        next_ids = line[-1].parents
    return line[::-1]


def _merges_of_own_work(work: GitWork, line: Sequence[Revision]) -> list[int]:
    """Return the places on the line where a branch with unaccepted work was merged."""
    own = {commit.oid for commit in work.commits}
    return [place for place, commit in enumerate(line) if own.intersection(commit.parents[1:])]


def _leads_back(work: GitWork) -> bool:
    """True if the work's first parents lead back to the tip of the branch that it lands on."""
    old = work.destination
    if old is None:
        return False
    if work.heads[0] == old:
        return True
    rows = work.repo.rev_list(work.heads[:1], [old], "--first-parent", "--parents")
    return bool(rows) and rows[-1].split()[1:2] == [old]


def _stretches(work: GitWork, line: Sequence[Revision]) -> list[_Stretch]:
    stretches: list[_Stretch] = []
    for commit in line:
        if stretches and _continues(work, stretches[-1], commit):
            stretches[-1].commits.append(commit)
        else:
            stretches.append(_Stretch([commit]))
    return stretches


def _continues(work: GitWork, stretch: _Stretch, commit: Revision) -> bool:
    if len(commit.parents) > 1:
        return False
    if not stretch.is_merge:
        return True
    if not is_empty(work.repo.store, commit):
        return False
    is_to_come = work.pending is not None and commit.parents == tuple(work.heads)
    return is_to_come or bool(work.waivers_of([commit]))


def _parts(work: GitWork, stretches: Sequence[_Stretch]) -> Iterator[GitWork]:
    """Give each part as the work of a push that comes after the one before."""
    for stretch in stretches:
        parents = stretch.commits[0].parents
        before = list(parents[:1])
        for branch in parents[1:-1]:
            merged = automatic_merge(work.diff, [*before, branch])
            tip = draft_commit(work.repo, merged.tree, [*before, branch])
            part = work.part(before, tip)
            # What an octopus says of itself holds for each of its parents.
            yield part.with_waivers([*part.waivers(), *work.waivers_of(stretch.commits)])
            before.append(branch)
        if stretch is stretches[-1]:
            yield work.part(before)
        else:
            yield work.part(before, stretch.commits[-1].oid)


def _one_by_one(work: GitWork, parts: Iterator[GitWork], judge: Judge) -> Judged:
    """Give the first refusal. With none, report the largest part, and every part's reminders."""
    passed = []
    for part in parts:
        verdict = judge(part)
        if not verdict.ok:
            if part.heads != work.heads:
                verdict = _for_an_earlier_part(verdict)
            return Judged(verdict.with_notice(_which_part(part)), part)
        passed.append(Judged(verdict, part))
    verdict, part = max(passed, key=lambda each: each.verdict.diff_lines)
    verdict = _with_remarks_of([each.verdict for each in passed], verdict)
    if len(passed) > 1:
        verdict = verdict.with_notice(f"it passes as {len(passed)} parts; this is the size of one")
    return Judged(verdict, part)


def _with_remarks_of(parts: Sequence[Verdict], verdict: Verdict) -> Verdict:
    """Return one part's verdict, with all that a reviewer must see of every part."""
    reminders: list[Violation] = []
    edits: list[PromptEdit] = []
    expectations: list[Expectation] = []
    notices: list[str] = []
    for part in parts:
        reminders += part.violations
        edits += part.declared_edits
        expectations += part.changed_expectations
        notices += part.notices
    return verdict._replace(
        violations=tuple(reminders),
        declared_edits=tuple(dict.fromkeys(edits)),
        changed_expectations=tuple(dict.fromkeys(expectations)),
        notices=tuple(dict.fromkeys(notices)),
    )


def _for_an_earlier_part(verdict: Verdict) -> Verdict:
    """Offer no `waive` command, since its commit would go to the last part and not to this one."""
    violations = []
    for found in verdict.violations:
        if found.remedy.waive:
            text = f"{found.remedy.text}; a waiver after a later merge does not lift it"
            found = found._replace(remedy=Remedy(text, found.remedy.command))
        violations.append(found)
    return verdict._replace(violations=tuple(violations))


def _which_part(part: GitWork) -> str:
    notice = "each merged branch, and each run of commits, is judged alone with its own waivers"
    if part.pending:
        return notice
    store = part.repo.store
    tip = part.heads[0]
    if store.is_draft(tip):  # it merges one parent of an octopus
        tip = store.commit(tip).parents[-1]
    return f"{notice}; this one ends at {tip[:10]}, {store.commit(tip).subject[:60]}"
