"""Rubric checks that run the submission, always in the sandbox."""

import json
import re
from typing import NamedTuple

from git_fence.grading.checks.assessment import Assessment
from git_fence.grading.checks.result import CheckResult, failed, passed, passed_if, pending
from git_fence.grading.packet.cases import Case, Cases, cases_of
from git_fence.running.files import Files, content_of
from git_fence.running.outcomes import missing_imports_in
from git_fence.running.process import Run

_STOPS_AT_THE_FULL_LIMIT = 2
_ASKS_FOR_KEY = re.compile(r"(?i:api[ _-]?(?:key|token))|\b[A-Z_]+_(?:KEY|TOKEN)\b")
_CRASHED_ON_A_NAME = re.compile(r"\s*(?:Name|Attribute|Import|Reference|Syntax)Error\b")


class _Tried(NamedTuple):
    right: int
    total: int
    causes: list[str]  # fit for the candidate to read
    wrong: list[str]


def cases(
    assessment: Assessment,
    *,
    run: str,
    file: str,
    partial: bool = False,
    at_least: int | None = None,
) -> CheckResult:
    """Pass if `at_least` held-back cases are right: by default all, or with `partial` one."""
    listed = cases_of(assessment.packet, file)
    if listed is None:
        return pending(["no case was handed out"])
    right, total, causes, wrong = _try_cases(assessment, run, listed)
    if assessment.packet.is_handout_only:
        return passed_if(right == total, f"{right} of {total} handed-out cases right", *wrong)
    needed = total
    if at_least:
        needed = min(at_least, total)
    elif partial:
        needed = 1
    said = f"{right} of {total} cases right"
    if right < needed:
        if needed < total:
            said += f", and this row needs {needed}"
        return failed(said, *causes, held_back=wrong)
    if partial:
        return CheckResult("pass", [said, *causes], wrong, share=right / total)
    return passed(said)


def _try_cases(assessment: Assessment, run: str, to_try: Cases) -> _Tried:
    """Run each case. The answers stay outside the sandbox; only the input goes in."""
    extra, listed = to_try

    def attempt(files: Files, case: Case, seconds: float | None = None) -> Run:
        return assessment.run(run, files | extra, stdin=case.stdin.encode(), seconds=seconds)

    right = []
    wrong = []
    causes = []
    stopped = 0
    slowest = 0.0
    for title, case in listed.items():
        seconds = assessment.seconds
        if stopped >= _STOPS_AT_THE_FULL_LIMIT:  # or a program that always hangs takes an hour
            seconds = min(seconds, 3 * slowest + 5)
        done = attempt(assessment.files, case, seconds)
        difference = done.trouble or _difference(case, done)
        if difference:
            wrong.append(f"{title}: {difference}")
            causes += [f"cannot import {name}" for name in missing_imports_in(done.stderr)]
        else:
            right.append(case)
        if done.trouble:
            causes.append(f"a case {done.trouble}")
            stopped += 1
        else:
            slowest = max(slowest, done.seconds)
    if right:
        assessment.try_without_uncounted(
            lambda files: not _difference(right[0], attempt(files, right[0]))
        )
    return _Tried(len(right), len(listed), causes, wrong)


def command(
    assessment: Assessment, *, run: str, stdin: str | None = None, offline: bool = False
) -> CheckResult:
    """Pass if the command exits 0."""
    has_network = offline and not assessment.sandbox.enabled
    if has_network and not assessment.packet.is_handout_only:
        return pending(["graded with --no-sandbox, so the network was not cut off"])
    done = assessment.run(run, assessment.files, stdin=_fixture(assessment, stdin))
    setting = ""
    if offline and not has_network:
        setting = " with no network and no environment"
    if done.exit == 0 and not done.trouble:
        if has_network:
            return pending([f"`{run}` exits 0; the grader runs it with no network"])
        return passed(f"`{run}` exits 0{setting}")
    return failed(f"`{run}`{setting}: {done.why_it_failed()}")


def needs_no_key(assessment: Assessment, *, run: str, stdin: str | None = None) -> CheckResult:
    """Fail if the command stops to ask for a key.

    This is apart from `command`, so that an ordinary crash disqualifies nobody.
    """
    done = assessment.run(run, assessment.files, stdin=_fixture(assessment, stdin))
    said = done.last_line()
    if done.exit and _ASKS_FOR_KEY.search(said) and not _CRASHED_ON_A_NAME.match(said):
        return failed(f"will not start without a key: {said}")
    return passed("asks for no key")


def _fixture(assessment: Assessment, path: str | None) -> bytes:
    if not path:
        return b""
    return content_of(assessment.packet.base, path) or b""


def _difference(case: Case, done: Run) -> str | None:
    """Say how the run differs from the case's answer, if it does."""
    if case.json_fields is not None:
        try:
            printed = json.loads(done.stdout)
        except (ValueError, RecursionError):
            printed = None
        if not isinstance(printed, dict):
            return f"printed no JSON object ({done.last_line()})"
        for key, wanted in case.json_fields.items():
            if printed.get(key) != wanted:
                return f"{key} is {json.dumps(printed.get(key))[:200]}, not {json.dumps(wanted)}"
    if case.stdout is not None and done.stdout.strip() != case.stdout.strip():
        return f"printed {done.stdout.strip()[:200]!r}{_complaint(done)}"
    if case.exit is not None and done.exit != case.exit:
        return f"exit {done.exit}, not {case.exit}{_complaint(done)}"
    return None


def _complaint(done: Run) -> str:
    if done.stderr.strip():
        return f" ({done.last_line()})"
    return ""
