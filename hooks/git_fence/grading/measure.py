"""Apply a packet's contract to a submission. No other grading code calls the engine."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from git_fence.bases.names import PIN_NAME
from git_fence.contract.contract_file import find_in_files
from git_fence.engine.evaluate import evaluate
from git_fence.engine.work import Work
from git_fence.fences.counting import counted
from git_fence.fences.paths import READ_ONLY_GLOBS
from git_fence.fences.prompt import prompt_edits
from git_fence.git.diff import TreeDiff
from git_fence.git.repository import Repository
from git_fence.grading import card
from git_fence.model.change import Change
from git_fence.model.contract import Contract
from git_fence.model.remedy import WorkState
from git_fence.model.verdict import Verdict
from git_fence.model.waivers import Waiver
from git_fence.report.data import six_fields
from git_fence.report.text import message

_MOST_VIOLATIONS = 20


class Broken(NamedTuple):
    fence: str
    message: str
    blocking: bool

    def line(self) -> str:
        return f"{self.fence}: {self.message}"


class PromptEdit(NamedTuple):
    path: str
    entry: str | None  # the line of the notes file that declares it


class Measured(NamedTuple):
    """What the contract says of a submission, in the form that the checks need."""

    trees: tuple[str, str]  # the handout's and its own, as drafts in the scratch repository
    fences: card.Fences
    broken: list[Broken]
    unchanged: bool
    written: list[str]  # paths with new content
    uncounted: list[str]  # those of them that no size limit counts
    prompt_edits: list[PromptEdit]
    is_read_only: Callable[[str], object]


def contract_at(repo: Repository, commit: str) -> Contract | None:
    """Return the contract that a commit of the handout holds, if it holds one."""
    file = find_in_files(TreeDiff(repo).files_at(commit), PIN_NAME)
    if file is None:
        return None
    return file.parse()._replace(tracked=file.name)


def measure(
    repo: Repository,
    base: str,
    tip: str,
    contract: Contract,
    history: Sequence[Change],
    waivers: Sequence[Waiver],
) -> Measured:
    """Judge the step between two trees as a push would be judged. Its commits wrote `history`."""
    change = TreeDiff(repo).change(base, tip)
    change = change._replace(base=change.before)
    verdict = evaluate(Work(change, history, waivers, WorkState(pinned=True)), [contract], "land")
    broken = [Broken(found.fence, message(found), found.blocking) for found in verdict.violations]
    fences = card.Fences(
        **six_fields(verdict),
        meters=_meters(verdict),
        violations=[found.line() for found in broken[:_MOST_VIOLATIONS]],
        waivers=_waivers(verdict),
    )
    written = [file.path for file in change.files if file.has_new_content]
    uncounted = []
    if fences.meters:  # with no size limit, there is nothing to hide code from
        costly = {file.path for file in counted(change, contract)}
        uncounted = [path for path in written if path not in costly]
    return Measured(
        trees=(base, tip),
        fences=fences,
        broken=broken,
        unchanged=not change.files and verdict.ok,
        written=written,
        uncounted=uncounted,
        prompt_edits=[PromptEdit(*edit) for edit in prompt_edits(change, contract)],
        is_read_only=contract.get(READ_ONLY_GLOBS.key).match,
    )


def _meters(verdict: Verdict) -> list[tuple[str, int, int]]:
    meters = []
    for budget in verdict.budgets:
        if budget.limit is not None:
            meters.append((budget.fence, budget.used, budget.limit))
    return meters


def _waivers(verdict: Verdict) -> list[card.Waiver]:
    waivers = []
    for violation in verdict.violations[:_MOST_VIOLATIONS]:
        if violation.waiver and violation.waiver.commit:
            waivers.append(
                card.Waiver(
                    fence=violation.fence,
                    message=violation.message,
                    commit=violation.waiver.commit,
                    reason=violation.waiver.reason,
                )
            )
    return waivers
