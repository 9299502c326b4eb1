"""One fence of one contract: what it finds, whether that blocks, and the remedy."""

from collections.abc import Iterable, Sequence
from typing import Any, get_args

from git_fence.engine import lifting
from git_fence.engine.views import Views
from git_fence.fences.fence import Fence, Finding, Remark
from git_fence.fences.settings import SCOPE
from git_fence.model.change import Change, FileChange
from git_fence.model.contract import Contract
from git_fence.model.prose import and_more
from git_fence.model.remedy import Remedy, fence_command
from git_fence.model.verdict import Stage, Violation
from git_fence.model.waivers import PLACEHOLDER, Waiver

_STAGES = get_args(Stage)
_NOT_YET = {"push": "needed before you push", "land": "needed before it lands"}
_UNDO_OVERWRITING = Remedy(
    "a merge has replaced it: put back the version of the branch that this lands on, and keep "
    "the other under a new name"
)


class Rule:
    def __init__(
        self, views: Views, fence: Fence[Any], contract: Contract, in_force: Sequence[Contract]
    ) -> None:
        self.fence = fence
        self.was_skipped = False
        self.remarks: list[Remark] = []
        self._views = views
        self._work = views.work
        self._contract = contract
        self._in_force = in_force
        self._found: list[Violation] = []
        self._named: set[str] = set()
        self._is_merges_fault = False
        self._is_over_ceiling = False

    def apply_to_history(self, written: Change) -> None:
        """Check what one commit wrote, even if a later one took it away."""
        task = self._contract.since
        if task:
            self._apply(self._work.written_since(task, written))
        else:
            self._apply(self._views.part(written, self._contract))

    def apply_to_work(self) -> None:
        subject = self.fence.judges
        changes = self._views.changes(self._contract, whole=subject == "result")
        for change in changes:
            self._apply(change, once_for_each_path=subject == "history")
        # Under a pin, a merge must not hide an edit from the commits that are judged alone.
        is_stepwise = any(change.commit for change in changes)
        if is_stepwise and subject in ("paths", "history") and self._work.state.pinned:
            self._apply(self._views.changes(self._contract, whole=True)[0])
        if self.fence.protects_files and self._work.maybe_edited:
            self._apply(self._views.part(self._work.maybe_edited, self._contract))
        if self.fence.protects_files and not self._contract.since:
            commits_are_clean = not self._found
            overwritten = self._work.overwritten(self._contract.get(self.fence.key))
            self._apply(self._views.part(overwritten, self._contract))
            self._is_merges_fault = commits_are_clean and bool(self._found)

    def violations(self, stage: Stage) -> list[Violation]:
        """Return all that was found, with one reminder and one remedy for the lot."""
        if not self._found:
            return []
        claim = self._claim()
        waiver = None
        if claim and not self._lacks_consent(claim, stage):
            waiver = claim
            reminder: str | None = lifting.reminder_of(waiver, self._contract)
            remedy = Remedy("")
        else:
            reminder = self._reminder(stage)
            remedy = self._remedy(reminder, unapproved=claim)
        awaits = claim is not None and reminder is None
        return [
            found._replace(reminder=reminder, waiver=waiver, remedy=remedy, awaits_approval=awaits)
            for found in self._found
        ]

    def _apply(self, change: Change, *, once_for_each_path: bool = True) -> None:
        if not change.files:
            return
        if self.fence.needs_whole_files and change.after is None:
            self.was_skipped = True
            return
        findings = []
        for found in self.fence.check(change, self._contract):
            if isinstance(found, Finding):
                findings.append(found)
            else:
                self.remarks.append(found)
        if findings and self._breaks_ceiling(change):
            self._is_over_ceiling = True
        if once_for_each_path:
            findings = [finding for finding in findings if not self._is_known(finding)]
        if not findings:
            return
        by_path: dict[str, FileChange] = {}
        for file in change.files:
            by_path.update(dict.fromkeys(file.paths, file))
        for finding in _grouped(findings):
            self._named.update(finding.paths)
            violation = Violation(
                self.fence.name,
                self.fence.note,
                finding.message,
                finding.paths,
                finding.line,
                change.commit,
                contract=self._contract,
                files=tuple(by_path[path] for path in finding.paths if path in by_path),
                change=change,
                figures=finding.figures,
            )
            self._found.append(violation)

    def _is_known(self, finding: Finding) -> bool:
        return bool(finding.paths) and self._named.issuperset(finding.paths)

    def _breaks_ceiling(self, change: Change) -> bool:
        raised = lifting.at_its_ceiling(self.fence.name, self._contract)
        return raised is not None and self.fence.is_broken(change, raised)

    def _claim(self) -> Waiver | None:
        """Return the waiver that lifts the fence, once it has any consent that it needs."""
        if self._is_over_ceiling or lifting.only_warns(self.fence.name, self._contract):
            return None
        return lifting.claim_on(self.fence.name, self._contract, self._work)

    def _lacks_consent(self, waiver: Waiver, stage: Stage) -> bool:
        is_due = stage == "land" and self._work.consent is not None
        return is_due and lifting.awaits_approval(waiver, self._contract)

    def _reminder(self, stage: Stage) -> str | None:
        """Say why the violation does not block at this stage. Return None if it does."""
        level = lifting.level_of(self.fence.name, self._contract)
        if level == "warn":
            return "a warning only"
        if self._work.origin.founds_repository and self.fence.waivable and not self._contract.since:
            return "allowed in a repository's first commit"
        if _STAGES.index(stage) < _STAGES.index(level):
            if self._work.state.pinned:
                return _NOT_YET["push"]
            return _NOT_YET[level]
        if stage == "commit" and self._adds_no_size():
            return f"this commit adds nothing to it; {_NOT_YET['push']}"
        return None

    def _adds_no_size(self) -> bool:
        """True if this commit does not add to the size. So a branch over its budget can shrink."""
        meter = self.fence.meter
        contract = self._contract
        if meter is None or contract.since or contract.get(SCOPE) == "commit":
            return False
        before = self._work.before_this_commit()
        if before is None:
            return False
        [now] = self._views.changes(contract)
        return meter.read(now, contract) <= meter.read(self._views.part(before, contract), contract)

    def _remedy(self, reminder: str | None, unapproved: Waiver | None) -> Remedy:
        """Find one remedy for all that was found, so that a single command mends it."""
        paths: list[str] = []
        files: list[FileChange] = []
        for found in self._found:
            paths += found.paths
            files += found.files
        everything = self._found[0]._replace(
            paths=tuple(dict.fromkeys(paths)), files=tuple(files), reminder=reminder
        )
        state = self._work.state._replace(contracts=self._in_force)
        name = self.fence.name
        remedy = _UNDO_OVERWRITING
        if not self._is_merges_fault:
            remedy = self.fence.remedy(everything, state)
        if lifting.only_warns(name, self._contract):
            if remedy.command and state.place != "staged":
                return Remedy("")  # a warning is no reason to rewrite commits
            return remedy
        return self._with_waiver_advice(remedy, unapproved)

    def _with_waiver_advice(self, remedy: Remedy, unapproved: Waiver | None) -> Remedy:
        """Offer a waiver only where one would help. Else say what stands in its way."""
        name = self.fence.name
        contract = self._contract
        state = self._work.state
        if self._is_over_ceiling:
            ceiling = lifting.ceiling_of(name, contract)
            return remedy._replace(waiver_terms=f"no waiver lifts {name} above {ceiling}")
        if unapproved and unapproved.commit:
            act = "push or merge" if state.place == "received" else "approve"
            ask = f"or ask {lifting.whom_to_ask(contract)} to {act} it, as its waiver needs consent"
            why = f"commit {unapproved.commit[:10]}: {unapproved.reason:.300}"
            return remedy._replace(waiver_terms=f"{ask} ({why})")
        if lifting.is_waivable(name, contract) and state.branch:
            waive = fence_command("waive", state.branch, name, "-m", PLACEHOLDER)
            return Remedy(remedy.text, remedy.command, waive, lifting.terms_of(name, contract))
        return remedy


def _grouped(findings: Iterable[Finding]) -> list[Finding]:
    """Join the findings that name no line into one."""
    grouped = []
    lineless = []
    paths: list[str] = []
    for finding in findings:
        if finding.line is None:
            lineless.append(finding)
            paths += finding.paths
        else:
            grouped.append(finding)
    if lineless:
        first, *others = lineless
        message = first.message
        if others:
            message += f", {and_more(len(others))}"
        grouped.append(Finding(message, tuple(dict.fromkeys(paths)), figures=first.figures))
    return grouped
