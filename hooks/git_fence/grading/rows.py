"""Apply the rubric's checks to a submission, and turn their results into points."""

from git_fence.errors import FenceError, explain
from git_fence.grading.card import Card, Points, RowScore, RowStatus, tidy
from git_fence.grading.checks.assessment import Assessment
from git_fence.grading.checks.registry import CHECKS, needs_grader
from git_fence.grading.checks.result import CheckResult, failed, pending
from git_fence.grading.packet.rubric import Check, Row
from git_fence.running.process import NoShell
from git_fence.running.sandbox import SandboxError

_MOST_EVIDENCE = 50
_PACKETS_TESTS = ("pytest", "tests")
_CANDIDATES_PROOFS = ("rejections", "repros", "own_tests")
# These depend on the packet's commands and the grader's machine, and not on the submission alone.
_RUN_CODE = (*_PACKETS_TESTS, *_CANDIDATES_PROOFS, "cases", "command", "needs_no_key", "review_bot")


def add_rows(card: Card, assessment: Assessment) -> None:
    """Score each row of the rubric, and note the failures that disqualify."""
    rows = assessment.packet.rubric.rows
    # Every check runs before any row is scored, since the packet's tests can undo another check.
    results: dict[str, list[CheckResult]] = {}
    fix_fails = False
    tests_failed = set()
    for row in rows:
        results[row.id] = []
        for check in row.checks:
            result = _apply(check, assessment)
            if check.name in _PACKETS_TESTS and _loses_points(result):
                fix_fails = True
            if check.name in (*_PACKETS_TESTS, "own_tests") and _loses_points(result):
                tests_failed.add(row.id)
            result = _unless_the_packet_is_broken(check, result, assessment)
            results[row.id].append(result)
            if result.status == "fail" and check.disqualifying:
                card.disqualified.append(check.disqualifying)

    for row in rows:
        trusted = []
        for check, result in zip(row.checks, results[row.id], strict=True):
            trusted.append(_as_trusted(check, result, assessment.forged, fix_fails))
        if not row.checks:
            trusted.append(pending([], ["For a person."]))
        if assessment.packet.is_handout_only and any(map(needs_grader, row.checks)):
            scored = _score_held_back_row(row, trusted)
        else:
            scored = score_row(row, trusted)
        scored.tests_failed = row.id in tests_failed
        card.rows.append(scored)


def bears_on_others(row: Row) -> bool:
    """True for a row that runs the packet's tests, whose outcome can undo another check."""
    return any(check.name in _PACKETS_TESTS for check in row.checks)


def score_row(row: Row, results: list[CheckResult]) -> RowScore:
    """Combine the results of a row's checks."""
    status, points = _status_and_points(row, results)
    if status == "fail":  # a question is moot once the row is lost
        results = [result for result in results if result.status != "pending"]
    lines: list[str] = []
    public: set[str] = set()
    # What cost points comes first.
    for result in sorted(results, key=lambda result: (result.status != "fail", result.share)):
        lines += result.evidence
        lines += result.held_back
        public.update(result.evidence)
    evidence = list(dict.fromkeys(lines))[:_MOST_EVIDENCE]
    return RowScore(
        id=row.id,
        points=points,
        max=row.points,
        status=status,
        evidence=evidence,
        about=row.about,
        feedback=[line for line in evidence if line in public],
        loses_points=any(map(_loses_points, results)),
    )


def _score_held_back_row(row: Row, results: list[CheckResult]) -> RowScore:
    """Leave a rehearsed row open, unless a check that needs nothing held back has lost it."""
    scored = score_row(row, results)
    for check, result in zip(row.checks, results, strict=True):
        if result.status == "fail" and not needs_grader(check) and not row.partial:
            return scored
    scored.status = "held-back"
    scored.points = None
    return scored


def _status_and_points(row: Row, results: list[CheckResult]) -> tuple[RowStatus, Points | None]:
    statuses = {result.status for result in results}
    if statuses == {"fail"} or ("fail" in statuses and not row.partial):
        return "fail", 0
    if "pending" in statuses:
        return "pending", None
    shares = [result.earned for result in results]
    share = sum(shares) / len(shares) if row.partial else min(shares)
    if share == 1:
        return "pass", row.points
    return "partial", tidy(row.points * share)


def _apply(check: Check, assessment: Assessment) -> CheckResult:
    """Run a check. A fault in the submission fails it, and one of our own leaves it pending."""
    try:
        return CHECKS[check.name](assessment, **check.settings)
    except SandboxError:
        raise
    except NoShell as error:
        return pending([f"this could not be checked: {'; '.join(explain(error))}"])
    except FenceError as error:
        return failed(str(error))
    except Exception as error:
        return pending([f"this could not be checked: {explain(error)[0]}"])


def _unless_the_packet_is_broken(
    check: Check, result: CheckResult, assessment: Assessment
) -> CheckResult:
    """Take no points for a check that the packet's own solution does not pass either."""
    packet = assessment.packet
    if check.name not in _RUN_CODE or not _loses_points(result) or not packet.reference():
        return result
    key = f"reference under {check.name}: {check.settings}"
    on_reference = packet.once(key, lambda: _apply(check, assessment.of_the_reference()))
    if not _loses_points(on_reference):
        return result
    causes = [*on_reference.held_back, *on_reference.evidence]
    advice = "Mend the packet until `git fence packet verify` passes, then grade again."
    return pending(
        ["the packet's own solution fails this too", *result.evidence],
        [*(f"on the reference: {cause}" for cause in causes), advice, *result.held_back],
    )


def _loses_points(result: CheckResult) -> bool:
    return result.status == "fail" or result.share < 1


def _as_trusted(check: Check, result: CheckResult, forged: bool, fix_fails: bool) -> CheckResult:
    """Withdraw a result that rests on a candidate's own proofs, if the code under them is bad."""
    if forged and check.name in _CANDIDATES_PROOFS and result.status != "fail":
        return failed("the test results cannot be trusted", *result.evidence)
    if fix_fails and check.name == "rejections" and result.status == "pass":
        why = "the fix itself does not pass the tests, so a person reads these"
        return pending([why, *result.evidence], ["Was a real attempt rejected?"])
    return result
