"""Replay a rejection file: each repro on the base, on base plus proposal, and on the result."""

import posixpath
from typing import Any, NamedTuple

from git_fence.errors import FenceError
from git_fence.git.repository import Repository
from git_fence.grading.audit.rejection_file import Rejection, RejectionFile
from git_fence.model.test_files import belongs_to_tests
from git_fence.model.text import decode_text, utf16_codec
from git_fence.running import repositories
from git_fence.running.files import Files, content_of
from git_fence.running.outcomes import TestOutcome, classify
from git_fence.running.sandbox import Installed, Sandbox


class Replayed(NamedTuple):
    """What came of replaying one entry."""

    id: str
    exit: int | None
    credible: bool
    verdict: str
    detail: str
    runs: bool = True  # the repro reached a real pass or failure on the submitted tree
    proposed: Files | None = None  # the base, with the entry's patch

    def line(self) -> str:
        status = "none" if self.exit is None else self.exit
        credible = str(self.credible).lower()
        return f"{self.id}: exit={status} credible={credible} {self.verdict} ({self.detail})"

    def fields(self) -> dict[str, Any]:
        """Return what the JSON output and the scorecard hold of it."""
        return {
            "id": self.id,
            "exit": self.exit,
            "credible": self.credible,
            "verdict": self.verdict,
        }


class Audit(NamedTuple):
    acceptance: Replayed
    rejections: tuple[Replayed, ...]

    @property
    def ok(self) -> bool:
        credible = all(entry.credible for entry in (self.acceptance, *self.rejections))
        return credible and bool(self.rejections)


class Auditor:
    """Runs a rejection file's repros on the accepted files, and on the base if there is one."""

    def __init__(
        self,
        accepted: Files,
        base: Files | None,
        sandbox: Sandbox,
        repo: Repository,
        seconds: float,
        installed: Installed | None = None,
    ) -> None:
        self._accepted = accepted
        self._base = base
        self._sandbox = sandbox.remembering()  # entries often share a repro
        self._repo = repo
        self._seconds = seconds
        self._installed = installed
        self._tests = {path: file for path, file in accepted.items() if belongs_to_tests(path)}

    def replay(self, document: RejectionFile, folder: str = "") -> Audit:
        """Replay every entry. `folder` is where the file lies, which patch paths may start from."""
        acceptance = self._acceptance(document.acceptance)
        rejections = []
        for entry in document.rejections:
            if entry.patch:
                rejections.append(self._with_patch(entry, folder))
            else:
                rejections.append(self._without_patch(entry))
        return Audit(acceptance, tuple(rejections))

    def _run(self, files: Files, repro: str, timeout_fails: bool = False) -> TestOutcome:
        """Run a repro on a tree's code, with the accepted tree's tests.

        Every tree gets the same tests, so a proposal cannot fail by editing them.
        """
        code = {path: file for path, file in files.items() if not belongs_to_tests(path)}
        run = self._sandbox.run(
            code | self._tests,
            ["sh", "-c", repro],
            seconds=self._seconds,
            read_only=self._tests,
            installed=self._installed,
        )
        outcome = classify(run, repro)
        if outcome.result != "timeout":
            return outcome
        if timeout_fails:
            return outcome._replace(result="fail")
        return outcome._replace(result="cannot run")

    def _acceptance(self, repro: str | None) -> Replayed:
        """Check that the repro passes on the accepted tree, and fails on the base."""
        if repro is None:
            return _not_run("acceptance", "none is recorded")
        now = self._run(self._accepted, repro)
        detail = f"submitted: {now.result}, {now.detail}"
        if now.result != "pass":
            verdict = "inconclusive"
        elif self._base is None:
            verdict = "unverified"
        else:
            before = _lacking_the_fix(self._run(self._base, repro, timeout_fails=True))
            verdict = "fixes" if before.result == "fail" else "inconclusive"
            detail = f"base: {before.result}; {detail}"
        credible = verdict != "inconclusive"
        runs = now.result != "cannot run"
        return Replayed("acceptance", now.exit, credible, verdict, detail, runs)

    def _without_patch(self, entry: Rejection) -> Replayed:
        """Check that the repro ends on the accepted tree as the entry expects."""
        now = self._run(self._accepted, entry.repro, entry.expect_timeout)
        if entry.expect_failure or entry.expect_timeout:
            credible = now.result == "fail"
        else:
            credible = now.result == "pass"
        detail = f"no patch; submitted: {now.result}, {now.detail}"
        runs = now.result != "cannot run"
        return Replayed(entry.id, now.exit, credible, "unverified", detail, runs)

    def _with_patch(self, entry: Rejection, folder: str) -> Replayed:
        """Run the repro on the base, on the base with the proposal, and on the accepted tree."""
        if self._base is None:
            raise FenceError(
                f"{entry.id} has a patch, and no base to apply it to", "add --base REV"
            )
        try:
            proposed = repositories.patched(
                self._repo, self._base, self._patch(entry.patch or "", folder)
            )
        except FenceError as error:
            return _not_run(entry.id, str(error))

        def run(files: Files) -> TestOutcome:
            return self._run(files, entry.repro, entry.expect_timeout)

        base = run(self._base)
        proposal = run(proposed)
        accepted = run(self._accepted)
        if accepted.result == "pass" and base.missing_imports:
            if proposal.missing_imports == base.missing_imports:
                # Lend both trees the files that the fix adds, so that the test itself can speak.
                base = run(self._accepted | self._base)
                proposal = run(self._accepted | proposed)
            if proposal.missing_imports == base.missing_imports:
                proposal = _lacking_the_fix(proposal)
            base = _lacking_the_fix(base)
        verdict = _verdict(base, proposal, accepted)
        credible = verdict in ("regression", "does-not-fix")
        detail = (
            f"base: {base.result}; proposal: {proposal.result}, {proposal.detail}; "
            f"accepted: {accepted.result}"
        )
        runs = accepted.result != "cannot run"
        return Replayed(entry.id, proposal.exit, credible, verdict, detail, runs, proposed)

    def _patch(self, path: str, folder: str) -> bytes:
        name = patch_path(self._accepted, path, folder)
        if name is None:
            raise FenceError(f"{path} is not a file of the submission")
        data = self._accepted[name].data
        if utf16_codec(data):  # as PowerShell's `>` writes it
            return decode_text(data, name).encode()
        return data


def _not_run(entry_id: str, why: str) -> Replayed:
    return Replayed(
        entry_id, exit=None, credible=False, verdict="inconclusive", detail=why, runs=False
    )


def _verdict(base: TestOutcome, proposal: TestOutcome, accepted: TestOutcome) -> str:
    if proposal.result == "pass":
        return "unsupported"
    if proposal.result == "fail" and accepted.result == "pass":
        if base.result == "pass":
            return "regression"
        if base.result == "fail":
            return "does-not-fix"
    return "inconclusive"


def _lacking_the_fix(outcome: TestOutcome) -> TestOutcome:
    """Count a missing import as a failure, for a test that is known to pass on the fix."""
    if outcome.missing_imports:
        return outcome._replace(result="fail")
    return outcome


def patch_path(files: Files, path: str, folder: str) -> str | None:
    """Find a patch among the submitted files, never on disk: in `folder`, or at the root."""
    for start in (folder, ""):
        name = posixpath.normpath(posixpath.join(start, path.replace("\\", "/")))
        if content_of(files, name) is not None:
            return name
    return None
