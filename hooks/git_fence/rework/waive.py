"""Add a waiver to a branch, as an empty commit. The index and work tree are not touched."""

from collections.abc import Sequence

from git_fence.atomic import Transaction
from git_fence.bases.git_work import GitWork
from git_fence.contract.keys import WAIVABLE
from git_fence.contract.layers import with_areas
from git_fence.engine.evaluate import evaluate
from git_fence.engine.lifting import ceiling_of, is_waivable, terms_of
from git_fence.engine.views import part_for
from git_fence.errors import FenceError
from git_fence.fences.registry import FENCES
from git_fence.git.changing import RefChange, change_refs
from git_fence.git.index import StagedTree
from git_fence.git.refs import HEADS
from git_fence.git.repository import Repository
from git_fence.local.checks import unfinished_work, work_on
from git_fence.local.clone import Clone
from git_fence.model.change import Change
from git_fence.model.contract import Contract
from git_fence.model.prose import first_rows
from git_fence.model.spelling import suggest
from git_fence.model.waivers import PLACEHOLDER, TRAILER, Waiver, waivers_in
from git_fence.report.text import label
from git_fence.rework.branches import Branch, find_branch
from git_fence.rework.checkouts import idle_checkouts, require_idle_here

_MOST_SHOWN = 5


def waive(clone: Clone, name: str | None, typed: Sequence[str], reason: str) -> list[str]:
    """Waive fences on the branch `name`, or the one checked out. Return what to tell the user."""
    fences = list(dict.fromkeys(each.replace("-", "_") for each in typed))
    unmoved = {fence: _check_waivable(clone, fence) for fence in fences}
    trailer = f"{TRAILER}: {','.join(fences)} {' '.join(reason.split())}"
    message = f"Waive {', '.join(fences)}\n\n{trailer}\n"
    _require_a_reason(message, fences, reason)
    branch = _branch_to_waive(clone, name)
    still_holding = _still_holding(clone, branch, unmoved)
    terms = _terms(clone, branch, fences)
    commit = _add_empty_commit(clone.repo, branch, message)
    return [
        f"git-fence: waived {', '.join(fences)} on {branch.name} (commit {commit[:10]})",
        *first_rows(terms, _MOST_SHOWN, indent="  "),
        *first_rows(still_holding, _MOST_SHOWN, indent="  "),
        "  reports still show it; it ends when this commit is on the base",
        "  a squash merge must keep this line in its message:",
        f"    {trailer}",
    ]


def _check_waivable(clone: Clone, name: str) -> list[Contract]:
    """Refuse a fence that cannot be waived. Return the contracts that a waiver will not move."""
    by_name = {fence.name: fence for fence in FENCES}
    if name not in by_name:
        raise FenceError(f"{name} is not a fence; {suggest(name, list(by_name))}")
    fence = by_name[name]
    if not fence.waivable:
        raise FenceError(f"{name} can never be waived")
    contracts = list(with_areas(clone.contracts_here))
    if not any(is_waivable(name, contract) for contract in contracts):
        remedy = "a waiver lifts only what the contract on the base lists under `waivable`"
        raise FenceError(f"{name} is not waivable in {clone.contracts_here[0].source}", remedy)
    return [each for each in contracts if each.sets(fence.key) and not is_waivable(name, each)]


def _require_a_reason(message: str, fences: list[str], reason: str) -> None:
    """Refuse a message that would not be read back as one waiver of just these fences."""
    waivers = waivers_in(message, "")
    if len(waivers) == 1 and list(waivers[0].fences) == fences:
        return
    how = "in place of the word" if reason == PLACEHOLDER else "in words, after -m, as"
    raise FenceError(f"say why this change needs a waiver, {how} {PLACEHOLDER}")


def _branch_to_waive(clone: Clone, name: str | None) -> Branch:
    if name is None:
        require_idle_here(clone.repo)
    if clone.branch and clone.head is None and name in (None, clone.branch):
        # A branch such as gh-pages may need its waiver before its first commit.
        branch = Branch(HEADS + clone.branch, tip="")
    else:
        branch = find_branch(clone.repo, name)
    idle_checkouts(clone.repo, branch.ref)
    base = clone.base_for(branch.name)
    if base is None or branch.ref in base.refs:
        remedy = "make a branch for this change, and waive it there"
        raise FenceError(f"{branch.name} is its own base, where a waiver would end at once", remedy)
    # A server's advice names its own branch, which may not be the one that was pushed to it.
    if branch.name != clone.branch and clone.repo.is_reachable(branch.tip, base.commits):
        remedy = "name the branch that holds your work with --branch, or switch to it"
        raise FenceError(f"{branch.name} has no work of its own to waive", remedy)
    return branch


def _still_holding(clone: Clone, branch: Branch, unmoved: dict[str, list[Contract]]) -> list[str]:
    """Say where each fence still holds. An area that the change does not touch is left out."""
    change = Change()
    if branch.tip and any(unmoved.values()):
        change = work_on(clone, branch.ref).result()
    lines = []
    for fence, contracts in unmoved.items():
        for contract in contracts:
            if contract.paths is None or part_for(change, contract).files:
                lines.append(f"  {fence} still holds in {contract.source}")
    return lines


def _terms(clone: Clone, branch: Branch, fences: list[str]) -> list[str]:
    """Say where the change is above a ceiling, and then each other ceiling and whom to ask."""
    contracts = clone.contracts
    waivable = [each for each in with_areas(contracts) if each.sets(WAIVABLE)]
    if not any(terms_of(fence, each) for fence in fences for each in waivable):
        return []
    work = _work_so_far(clone, branch).with_waivers([Waiver(tuple(fences), "", branch.tip)])
    lines = []
    for found in evaluate(work, contracts, "land").violations:
        ceiling = ceiling_of(found.fence, found.contract)
        if found.fence in fences and ceiling is not None and found.blocking:
            problem = found.figures or found.message
            lines.append(
                f"  {label(found.contract)}{found.fence} still blocks ({problem}): "
                f"no waiver lifts it above {ceiling}"
            )
    for contract in waivable:
        if contract.paths is not None and not part_for(work.result(), contract).files:
            continue
        for fence in fences:
            if is_waivable(fence, contract) and terms_of(fence, contract):
                lines.append(f"  {label(contract)}{fence}: {terms_of(fence, contract)}")
    return list(dict.fromkeys(lines))


def _work_so_far(clone: Clone, branch: Branch) -> GitWork:
    """Return the branch's work, with what is staged if it is checked out."""
    if branch.name != clone.branch or not clone.repo.has_work_tree:
        return work_on(clone, branch.ref)
    with StagedTree(clone.repo) as staged:
        return unfinished_work(clone, lambda: staged.result(clone.head), "staged")


def _add_empty_commit(repo: Repository, branch: Branch, message: str) -> str:
    """Commit with `git commit-tree`, since only git knows the user's identity and signing key."""
    command = ["-c", "i18n.commitEncoding=UTF-8", "commit-tree"]
    if repo.git.is_on("commit.gpgSign"):
        command.append("-S")
    if branch.tip:
        command += ["-p", branch.tip, repo.store.commit(branch.tip).tree]
    else:
        repo.store.keep([repo.store.empty_tree])
        command.append(repo.store.empty_tree)
    commit = repo.git.run(*command, stdin=message.encode(errors="replace")).decode().strip()
    with Transaction(repo.common_dir) as changes:
        move = RefChange(branch.ref, branch.tip or None, commit)
        change_refs(changes, repo.git, [move], "git fence waive")
    return commit
