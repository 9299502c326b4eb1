"""A clone, and the contracts and base that apply in it."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

from git_fence.bases import forks, parents
from git_fence.bases.base import Base
from git_fence.bases.choosing import Bases, not_found
from git_fence.contract.contract_file import ContractFile, find_in_files, find_in_folder
from git_fence.contract.in_force import Flags, NoContract, choose_contracts
from git_fence.contract.layers import counting_as, only
from git_fence.errors import BaseNotFound
from git_fence.git.diff import TreeDiff
from git_fence.git.refs import HEADS, ORIGIN, REMOTES, UPSTREAM, branch_of
from git_fence.git.repository import Repository
from git_fence.model.contract import Contract
from git_fence.tasks.task_file import current_task


class Clone:
    def __init__(
        self,
        repo: Repository,
        flags: Flags,
        remote: str | None = None,
        *,
        needs_contract: bool = True,
    ) -> None:
        """`remote` is the one being pushed to, whose branches come first."""
        self.repo = repo
        self.flags = flags
        self.diff = TreeDiff(repo)
        self._needs_contract = needs_contract
        self.target: Base | None = None
        if flags.target is not None:
            target = forks.find_target(repo, flags.target)
            if target is None:
                raise not_found(repo, flags.target, "--target")
            self.target, remote = target
        self.remote = f"{REMOTES}{remote or 'origin'}/"
        remotes = list(dict.fromkeys([self.remote, ORIGIN, UPSTREAM]))
        self.bases = Bases(repo, remotes, self._given_base())

    @property
    def head(self) -> str | None:
        commit, _ = self._head
        return commit

    @property
    def branch(self) -> str | None:
        """The branch that is checked out, by its short name."""
        _, ref = self._head
        if ref is None:
            return None
        return ref.removeprefix(HEADS)

    @cached_property
    def contracts(self) -> list[Contract]:
        """The repository's contract and the policies."""
        flags = self.with_policy(self.flags)
        try:
            return choose_contracts(flags, committed=[self._committed], working=self.working_copy)
        except NoContract:
            if self._needs_contract:
                raise
            return [Contract()]

    @property
    def contract(self) -> Contract:
        return self.contracts[0]

    @cached_property
    def contracts_here(self) -> list[Contract]:
        """Those, and this worktree's task, which holds for the checked-out work alone."""
        task = current_task(self.repo)
        if task is None:
            return self.contracts
        if self.flags.only:
            task = only(task, self.flags.only)
        try:
            return [*self.contracts, counting_as(task, self.contract)]
        except NoContract:
            return [task]

    @cached_property
    def base(self) -> Base | None:
        """The base before any one branch has a say. None when only HEAD is left."""
        contract = self.contracts_here[0]
        try:
            return self.bases.choose(contract)
        except BaseNotFound:
            if self.head is None and not self.repo.refs():
                return None  # the first commit is what creates the base branch
            raise

    def base_for(self, branch: str | None) -> Base | None:
        """Return the base, with all else that is not this branch's own work."""
        if self.target:
            return self._base_for_pull_request(self.target, branch)
        if self.base is None:
            return None
        base = self.widened(self.base, (ORIGIN, UPSTREAM))
        if base.pinned or self.bases.given or branch is None:
            return base
        base = self.with_parent(base, branch)
        return base._replace(if_unrelated=partial(forks.last_pushed, self.repo, branch))

    def destination_of(self, branch: str | None) -> str | None:
        """Return the tip that work on this branch goes onto: the target's, or the remote's copy.

        It is not known for a working branch, and a pinned base has none.
        """
        base = self.base
        if base and base.pinned:
            return None
        if self.target:
            return self.target.tip
        if base is None or branch is None or self.bases.given or not self.is_base_branch(branch):
            return None
        if [branch_of(ref) for ref in base.refs] != [branch]:
            base = self.bases.find((branch,))
        return base.tip if base else None

    def with_parent(self, base: Base, branch: str, pushed_as: str | None = None) -> Base:
        """Add the branch's parent to the base, unless the branch is pushed to that parent."""
        if self.is_base_branch(branch):
            return base
        parent = parents.parent_of(self.repo, branch)
        if parent is None or branch_of(parent.ref) == pushed_as:
            return base
        return parents.with_parent(self.diff, base, parent, self.is_base_branch)

    def widened(self, base: Base, remotes: Sequence[str]) -> Base:
        """Add these remotes' copies of a moving base."""
        if base.pinned or self.bases.given:
            return base
        return forks.with_remotes(self.bases, base, self.contracts_here[0], remotes)

    def is_base_branch(self, branch: str) -> bool:
        return self.bases.is_base_branch(branch, self.contracts_here[0])

    def with_policy(self, flags: Flags) -> Flags:
        """Add the policy that git config names."""
        folder = self.repo.root if self.repo.has_work_tree else self.repo.git_dir
        return flags.with_configured_policy(self.repo.settings, folder)

    def working_copy(self) -> ContractFile | None:
        if not self.repo.has_work_tree:
            return None
        return find_in_folder(self.repo.root)

    def branch_being_rebased(self) -> str | None:
        for folder in ("rebase-merge", "rebase-apply"):
            path = os.path.join(self.repo.git_dir, folder, "head-name")
            with suppress(OSError), open(path, "rb") as file:
                ref = os.fsdecode(file.read()).strip()
                if ref.startswith(HEADS):
                    return ref.removeprefix(HEADS)
        return None

    @cached_property
    def _head(self) -> tuple[str | None, str | None]:
        return self.repo.head()

    def _given_base(self) -> Base | None:
        name = self.flags.base
        if name is None:
            return None
        commit = self.repo.resolve(name)
        if commit is None:
            raise not_found(self.repo, name, "--base")
        return Base(name, (commit,)).because("named by --base")

    def _committed(self) -> ContractFile | None:
        """Find the contract in force. It is never a parent's copy, which is not accepted yet."""
        file = (
            self._contract_at(self.target)
            or self._contract_at(self.bases.home)
            or self._contract_at(self.bases.default_branch_of(UPSTREAM))
        )
        if file is None and self.head:
            return self._contract_at(Base("HEAD", (self.head,)))
        return file

    def _contract_at(self, base: Base | None) -> ContractFile | None:
        if base is None:
            return None
        return find_in_files(self.diff.files_at(base.tip), base.name)

    def _base_for_pull_request(self, target: Base, branch: str | None) -> Base:
        if self.base and self.base.pinned:
            return self.base
        if target.refs and not self.is_base_branch(branch_of(target.refs[0])):
            # It is the branch below, in a stack.
            landed = self.base.commits if self.base else ()
            stacked = tuple(commit for commit in target.commits if commit not in landed)
            target = target._replace(parent=target.refs[0], stacked=stacked)
        if self.base is None:
            return target
        # A pull request into upstream must answer for what only the fork's own main has.
        remotes = (ORIGIN, UPSTREAM) if self.remote == ORIGIN else (UPSTREAM,)
        return target.plus(self._without_itself(self.widened(self.base, remotes), branch))

    def _without_itself(self, base: Base, branch: str | None) -> Base:
        """Leave a local branch out of its own base. It is no evidence that it was accepted."""
        if branch is None or HEADS + branch not in base.refs:
            return base
        tip = self.repo.resolve(HEADS + branch)
        return base._replace(commits=tuple(commit for commit in base.commits if commit != tip))
