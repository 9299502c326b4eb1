"""Choose the tests and their command, run them with and without the change, and conclude."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from git_fence.fences.settings import TEST_COMMAND
from git_fence.model.prose import listing
from git_fence.proving import command, verdicts
from git_fence.proving.defaults import NoCommand, Read, usual_script
from git_fence.proving.subject import Subject
from git_fence.proving.verdicts import Conclusion, Trial
from git_fence.running.ignored import built_files
from git_fence.running.scratch import ScratchCheckout

Progress = Callable[[str], AbstractContextManager[None]]
HOW_TO_NAME_ONE = "name one: git fence prove -- COMMAND {tests}, or test_command in the contract"


class Trials(NamedTuple):
    """The script that was run, and how it ended on each side."""

    script: str | None = None
    with_change: Trial | None = None
    without_change: Trial | None = None


class Proof(NamedTuple):
    conclusion: Conclusion
    base: str | None
    tests: Sequence[str] = ()
    support: Sequence[str] = ()  # the other files that the base was given
    trials: Trials = Trials()
    notices: Sequence[str] = ()


def prove(subject: Subject, words: Sequence[str], seconds: float, progress: Progress) -> Proof:
    """Try to prove a change.

    `words` are what followed `--`. They run in the user's folder, and all else at the root.
    """
    template, folder = template_for(subject, words)
    edited = [file.path for file in subject.test_side if file.has_new_content]
    tests = subject.tests
    if template:
        tests = command.suited_to(template, tests, edited)

    notices: list[str] = []
    for contract in subject.contracts:
        notices += contract.notices
    notices += [f"{path} is not for this command" for path in subject.tests if path not in tests]

    def proof(conclusion: Conclusion, trials: Trials) -> Proof:
        support = [path for path in edited if path not in tests]
        distinct = list(dict.fromkeys(notices))
        return Proof(conclusion, subject.work.origin.base, tests, support, trials, distinct)

    runs_everything = bool(template and command.PLACEHOLDER not in template)
    if not tests and not (edited and runs_everything):
        return proof(_no_tests(subject), Trials())
    try:
        script = script_for(subject, template, tests, folder, subject.read)
    except NoCommand as error:
        return proof(Conclusion("cannot-run", f"{error}; {HOW_TO_NAME_ONE}"), Trials())

    with ScratchCheckout(subject.repo, subject.changed_paths) as checkout:
        conclusion, trials = _try_both(subject, checkout, script, folder, seconds, progress)
    notices += checkout.notices
    if not template and _never_started(trials.with_change):
        notices.append(f"the command was a guess; {HOW_TO_NAME_ONE}")
    if conclusion.verdict == "passes-without-change":
        notices += _why_it_may_pass(subject, checkout)
    return proof(conclusion, trials)


def template_for(subject: Subject, words: Sequence[str]) -> tuple[str | None, str]:
    """Return the command that was given or configured, if any, and the folder that it runs in."""
    if words:
        return command.from_words(words), subject.repo.prefix
    return _configured(subject), ""


def _configured(subject: Subject) -> str | None:
    """Return the contract's test command, if it has one.

    The contract in force comes first, so a change cannot swap the command for an easier one.
    """
    for contract in subject.contracts:
        if template := contract.get(TEST_COMMAND):
            return template
    if subject.clone.flags.contract_file:
        return None
    working_copy = subject.clone.working_copy()
    if working_copy is None:
        return None
    return working_copy.parse().get(TEST_COMMAND)


def script_for(
    subject: Subject, template: str | None, tests: Sequence[str], folder: str, read: Read
) -> str:
    if template:
        return command.fill(template, tests, folder)
    return usual_script(tests, read, Path(subject.repo.root))


def _no_tests(subject: Subject) -> Conclusion:
    if not subject.change.files:
        base = subject.work.origin.base
        reason = f"nothing differs from {base}; for the last commit, add --base HEAD~1"
    elif any(file.has_new_content for file in subject.test_side):
        reason = "only helpers or fixtures change; a command without {tests} runs the whole suite"
    else:
        reason = f"no test is added or edited since {subject.work.origin.base}"
    return Conclusion("no-tests", reason)


def _try_both(
    subject: Subject,
    checkout: ScratchCheckout,
    script: str,
    folder: str,
    seconds: float,
    progress: Progress,
) -> tuple[Conclusion, Trials]:
    """Run the script with the change, and on the base if it passed."""

    def trial(tree: str, head: str | None) -> Trial:
        run = checkout.run(tree, head, script, seconds=seconds, folder=folder)
        return Trial.of(run, script)

    with progress(f"1/2 with the change: {script}"):
        change = trial(subject.tree, subject.clone.head)
    if conclusion := verdicts.on_the_change(change):
        return conclusion, Trials(script, change)
    with progress(f"2/2 without it, on {subject.work.origin.base}"):
        base = trial(subject.base_with_tests(), subject.work.origin.start)
    return _on_the_base(subject, base, change, script), Trials(script, change, base)


def _on_the_base(subject: Subject, base: Trial, change: Trial, script: str) -> Conclusion:
    def brings(missing: str) -> bool:
        is_the_runner = missing.removeprefix("./") in script.replace("./", "").split()
        return not is_the_runner and subject.brings(missing)

    only_with_change = set(change.names("passed")) - set(base.names("passed", "skipped"))
    if subject.tests_in_new_source and only_with_change and base.outcome.exit == 0:
        return verdicts.proven_by_needing(subject.tests_in_new_source)
    return verdicts.on_the_base(base, change, brings)


def _never_started(trial: Trial | None) -> bool:
    return trial is not None and trial.outcome.result == "cannot run" and not trial.outcome.cases


def _why_it_may_pass(subject: Subject, checkout: ScratchCheckout) -> list[str]:
    """Name what may have let the base see the change's code, if anything may have."""
    if not subject.source:
        return ["every changed file counts as a test, so the two trees are the same"]
    changes_python = any(file.path.endswith(".py") for file in subject.source)
    if changes_python and not checkout.redirected_python:
        return ["no Python got our PYTHONPATH, so an editable install may have led to the clone"]
    if built := listing(built_files(checkout.ignored), 3):
        return [f"both runs got the ignored {built}; if the tests use it, build in the command"]
    return []
