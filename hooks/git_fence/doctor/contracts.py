"""Say which contracts apply in a clone and why, and what in them is probably a mistake."""

import os
from collections.abc import Iterator

from git_fence.contract.contract_file import NAMES
from git_fence.doctor import mistakes, stray_contracts
from git_fence.doctor.diagnosis import Diagnosis, from_error, remark
from git_fence.errors import BaseNotFound, FenceError
from git_fence.git.index import list_files
from git_fence.install.health import MEND_THE_FILE
from git_fence.local.clone import Clone
from git_fence.model.contract import Contract
from git_fence.tasks.task_file import current_task


def examine(clone: Clone) -> list[Diagnosis]:
    tracked = list_files(clone.repo, "--cached")
    try:
        found = list(_in_force(clone, tracked))
    except BaseNotFound:
        found = [remark("none can be read until the base is found")]
    except FenceError as error:
        found = [from_error(error, MEND_THE_FILE)]
    named_as_contracts = [f":/*{name}" for name in NAMES]
    untracked = list_files(clone.repo, "--others", "--exclude-standard", *named_as_contracts)
    found += stray_contracts.examine(clone.repo.root, tracked + untracked)
    return found


def _in_force(clone: Clone, tracked: list[str]) -> Iterator[Diagnosis]:
    for contract in clone.contracts_here:
        yield Diagnosis(f"{contract.source}: {_why_it_applies(clone, contract)}")
    for contract in clone.contracts_here:
        if contract.tracked and not clone.flags.overrides:
            yield from _working_copy(clone, contract, tracked)
        elif contract.is_task:  # as it is written, without what it takes from the contract
            yield from _mistakes(clone, current_task(clone.repo) or contract, tracked)
        else:
            yield from _mistakes(clone, contract, tracked)


def _why_it_applies(clone: Clone, contract: Contract) -> str:
    if contract.is_task:
        return "it holds in this work tree until `git fence task end`"
    if contract.role == "policy":
        if contract.path in {os.path.abspath(path) for path in clone.flags.policies}:
            return "named by --policy"
        return "named by git config fence.policy"
    if contract.tracked is None:
        return "given on the command line, which the hooks do not see"
    if contract.revision == "HEAD":
        return "your last commit's copy, since the base has none"
    if contract.revision is not None:
        return "the base's copy, which your change cannot loosen"
    return "your working copy, since no valid one is committed"


def _working_copy(clone: Clone, in_force: Contract, tracked: list[str]) -> Iterator[Diagnosis]:
    """Look for mistakes in the working copy, which is the next to be in force."""
    is_stand_in = in_force.revision is None  # no committed copy was any use
    for notice in in_force.notices:
        if is_stand_in:
            yield Diagnosis(notice, "commit your copy, and get it merged")
        else:
            yield remark(notice)
    contract = in_force
    file = clone.working_copy()
    if file is None:
        yield remark(f"this work tree has no {in_force.tracked}")
    else:
        try:
            contract = file.parse()
        except FenceError as error:
            yield from_error(error, MEND_THE_FILE)
        if is_stand_in and not in_force.notices:
            yield remark(f"nobody else has {file.name} until you commit it")
    yield from _mistakes(clone, contract, tracked)


def _mistakes(clone: Clone, contract: Contract, tracked: list[str]) -> list[Diagnosis]:
    try:
        base = clone.base
    except BaseNotFound:
        base = None
    accepted = clone.diff.files_at(base.commits[0] if base else clone.head)
    return mistakes.examine(
        contract,
        tracked,
        pinned=base is not None and base.pinned,
        is_new=lambda path: accepted.entry(path) is None,
    )
