"""From how the two runs ended to a verdict. No I/O."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from git_fence.running import printed
from git_fence.running.outcomes import TestOutcome, classify
from git_fence.running.process import Run

Name = Literal[
    "proven",
    "passes-without-change",
    "fails-with-change",
    "no-tests",
    "cannot-run",
    "old-tests-pass",
    "old-tests-fail",
]


class Trial(NamedTuple):
    """One run of the tests."""

    outcome: TestOutcome
    output: str = ""
    seconds: float = 0

    @classmethod
    def of(cls, run: Run, script: str) -> "Trial":
        """Read a run of the user's own tests."""
        outcome = classify(run, script, trusted=True)
        return cls(outcome, printed.without_colour(run.output).strip(), run.seconds)

    def names(self, *states: str) -> list[str]:
        """Return the titles of the cases in these states, if the runner named them."""
        return [case.title for case in self.outcome.cases_in(*states) if case.name]


class Conclusion(NamedTuple):
    """What the runs show, and why."""

    verdict: Name
    reason: str


_PROVEN = Conclusion("proven", "the tests pass with the change and fail without it")


def proven_by_needing(needed: list[str]) -> Conclusion:
    """Conclude that the base lacks something that the tests use."""
    reason = f"the tests pass with the change, and need {', '.join(needed)} from it"
    return Conclusion("proven", reason)


def on_the_change(trial: Trial) -> Conclusion | None:
    """Judge the run with the change. None if the tests pass, so that the base is worth trying."""
    outcome = trial.outcome
    if outcome.result == "pass":
        return None
    if outcome.result == "fail" or outcome.cases_in("failed"):
        return Conclusion("fails-with-change", "the tests fail with the change")
    return Conclusion("cannot-run", f"with the change, {_obstacle(outcome)}")


def on_the_base(trial: Trial, change: Trial, brings: Callable[[str], bool]) -> Conclusion:
    """Judge the run without the change.

    `brings` says whether a name that could not be imported comes with the change.
    """
    outcome = trial.outcome
    if outcome.result == "pass":
        return Conclusion("passes-without-change", "the tests pass without the change too")

    failed = {case.title for case in outcome.cases_in("failed")}
    dodged = set(change.names("skipped")) - set(change.names("passed"))
    if failed and failed <= dodged:
        return Conclusion("cannot-run", "every test that fails without the change skips with it")
    if failed or outcome.result == "fail":
        return _PROVEN

    if outcome.missing_imports:
        added = [name for name in outcome.missing_imports if brings(name)]
        if added:
            return proven_by_needing(added)
        missing = ", ".join(outcome.missing_imports)
        reason = f"the base cannot import {missing}, which the change does not add"
        return Conclusion("cannot-run", reason)
    if _did_not_load(trial):
        return Conclusion("proven", "the tests pass with the change, and do not load without it")
    return Conclusion("cannot-run", f"without the change, {_obstacle(outcome)}")


def on_old_tests(trial: Trial, is_changed: Callable[[str], bool]) -> Conclusion:
    """Judge the base's tests on the change. `is_changed` knows the names that it touches."""
    outcome = trial.outcome
    if outcome.result == "pass":
        return Conclusion("old-tests-pass", "the base's tests pass with the change")
    if outcome.result == "fail" or outcome.cases_in("failed"):
        return Conclusion("old-tests-fail", "the base's tests fail with the change")
    if outcome.missing_imports:
        gone = [name for name in outcome.missing_imports if is_changed(name)]
        if gone:
            return Conclusion("old-tests-fail", f"the base's tests need {', '.join(gone)}")
    elif _did_not_load(trial):
        return Conclusion("old-tests-fail", "the base's tests do not load with the change")
    return Conclusion("cannot-run", _obstacle(outcome))


def _did_not_load(trial: Trial) -> bool:
    if not trial.outcome.exit:
        return False
    return bool(trial.outcome.cases_in("error") or printed.would_not_load(trial.output))


def _obstacle(outcome: TestOutcome) -> str:
    """Say what kept the tests from passing or failing."""
    states = {case.state for case in outcome.cases}
    if outcome.result == "timeout":
        return "the tests timed out; allow longer with --timeout SECONDS"
    if states == {"skipped"}:
        return "every test was skipped"
    if outcome.missing_imports:
        return f"the tests cannot import {', '.join(outcome.missing_imports)}"
    if "error" in states:
        return "some tests could not start"
    if states:
        return f"no test failed, and yet the command exited {outcome.exit}"
    if outcome.found_no_test:
        return outcome.detail
    return f"the tests did not run: {outcome.detail}"
