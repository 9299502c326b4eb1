"""Which base a change is measured from, and why. Clones and servers share this order."""

import re
from collections.abc import Sequence
from functools import cached_property

from git_fence.bases import names
from git_fence.bases.base import Base, moving, pinned
from git_fence.bases.handout import lost_pin
from git_fence.bases.names import PIN_NAME, PIN_REF
from git_fence.errors import BaseNotFound
from git_fence.fences.settings import BASE, BaseSetting, describe_base
from git_fence.git.refs import HEADS, REMOTES, TAGS, Refs, branch_of
from git_fence.git.repository import Repository
from git_fence.model.contract import Contract


class Bases:
    """Chooses a repository's base.

    It is the first of: what was given; the contract's `base`; in a clone, `git config
    fence.base` and the tag fence-base; the default branch.
    """

    def __init__(
        self, repo: Repository, remotes: Sequence[str] | None, given: Base | None = None
    ) -> None:
        """`remotes` are a clone's ref prefixes, in order. A server has None."""
        self.given = given
        self._repo = repo
        self._is_clone = remotes is not None
        self._remotes = remotes or ()
        self.default_names = names.default_branches(self._remotes)
        if self._is_clone:
            repo.start_early([PIN_REF, *self.default_names])
            return
        head = repo.head_branch()
        if head:
            self.default_names.insert(0, head)

    def choose(self, contract: Contract) -> Base | None:
        setting = contract.get(BASE)
        if setting is None or self.given:
            return self.home
        return self._require(setting, contract.source)

    @cached_property
    def home(self) -> Base | None:
        """The base before the contract has a say, and so where the contract is read from."""
        if self.given:
            return self.given
        if self._configured:
            return self._require(self._configured, "git config fence.base")
        if self._is_clone and PIN_REF in self._usual:
            pin = pinned(self._repo, PIN_NAME, self._usual[PIN_REF])
            return pin.because("this tag pins the base")
        if self._is_clone and self.default_branch:
            return lost_pin(self._repo, self.default_branch) or self.default_branch
        return self.default_branch

    @cached_property
    def default_branch(self) -> Base | None:
        ref = self._usual.first_of(self.default_names)
        if ref is None:
            return None
        return moving(self._usual, [ref]).because("the default branch")

    def default_branch_of(self, remote: str) -> Base | None:
        ref = self._usual.first_of([ref for ref in self.default_names if ref.startswith(remote)])
        if ref is None:
            return None
        return moving(self._usual, [ref])

    def real_name(self, ref: str) -> str:
        """Return what one of the default names stands for, if it is an alias."""
        return self._usual.real_name(ref)

    def find(self, setting: BaseSetting, namespaces: Sequence[str] | None = None) -> Base | None:
        """Look up a `base` setting. `namespaces` are the only ref prefixes to look in."""
        if namespaces:
            return _find(self._repo, setting, namespaces)
        base = _find(self._repo, setting, [*self._remotes, HEADS])
        if base is None and self._is_clone and isinstance(setting, str):
            return self._find_any_revision(setting)
        return base

    def is_base_branch(self, branch: str, contract: Contract) -> bool:
        default = None
        if self.default_branch:
            default = branch_of(self.default_branch.refs[0])
        return names.is_base_branch(branch, contract.get(BASE) or self._configured, default)

    @property
    def _configured(self) -> str | None:
        if not self._is_clone:
            return None
        return self._repo.settings.get("fence.base")

    @cached_property
    def _usual(self) -> Refs:
        return self._repo.refs(PIN_REF, *self.default_names)

    def _find_any_revision(self, name: str) -> Base | None:
        """Look up a name such as upstream/main. In a clone, any revision will do."""
        commit = self._repo.resolve(name)
        if commit is None:
            return None
        # Only one of them: git also lists all that lie below a name such as `origin`.
        spellings = [name, REMOTES + name, f"{REMOTES}{name}/HEAD"]
        branches = self._repo.refs(*spellings)
        if ref := branches.first_of(spellings):
            return moving(branches, [ref])
        return Base(name, (commit,), pinned=True)

    def _require(self, setting: BaseSetting, source: str) -> Base:
        base = self.find(setting)
        if base:
            return base.because(f"named by {source}")
        if self._is_clone:
            raise not_found(self._repo, describe_base(setting), source)
        raise BaseNotFound(f"cannot find the base {describe_base(setting)} on the server")


def not_found(repo: Repository, name: str, source: str) -> BaseNotFound:
    return BaseNotFound(
        f"cannot find the base {name} (from {source})",
        f"check its spelling, or fetch it: {fetch_command(repo)}",
        "if it was renamed, push a branch of the old name until the new one is in `base`",
    )


def fetch_command(repo: Repository) -> str:
    depth = " --unshallow" if repo.is_shallow else ""
    return f'git fetch{depth} --tags origin "+refs/heads/*:refs/remotes/origin/*"'


def _find(repo: Repository, setting: BaseSetting, namespaces: Sequence[str]) -> Base | None:
    """Find branches in the first namespace that has any; else a tag, or a commit by its id.

    It never uses git's own look-up of a name, which a pushed ref could capture.
    """
    refs = _refs_that_may_match(repo, setting, namespaces)
    for namespace in namespaces:
        inside = [ref for ref in refs if ref.startswith(namespace)]
        branches = [ref for ref in inside if names.is_named(ref.removeprefix(namespace), setting)]
        if branches:
            return moving(refs, branches)
    if not isinstance(setting, str):
        return None
    tag = _as_tag(setting)
    if tag in refs:
        return pinned(repo, setting, refs[tag], refs=(tag,))
    return _find_by_id(repo, setting)


def _refs_that_may_match(repo: Repository, setting: BaseSetting, namespaces: Sequence[str]) -> Refs:
    """List only the folders that can match, since a server may have 100,000 other branches."""
    prefixes: set[str] = set()
    for pattern in names.branch_patterns(setting):
        folder = re.sub(r"(?s)[^/]*[*?\[].*", "", pattern)
        prefixes.update(namespace + folder for namespace in namespaces)
    if isinstance(setting, str):
        prefixes.add(_as_tag(setting))
    if not prefixes:
        return Refs()
    return repo.refs(*sorted(prefixes))


def _as_tag(name: str) -> str:
    return TAGS + name.removeprefix(TAGS)


def _find_by_id(repo: Repository, digits: str) -> Base | None:
    if not re.fullmatch("[0-9a-fA-F]{4,64}", digits):
        return None
    objects = repo.git.text("rev-parse", f"--disambiguate={digits}").split()
    commits = [oid for oid in objects if repo.store.kind(oid) == "commit"]
    if len(commits) != 1:
        return None
    return Base(digits, (commits[0],), pinned=True)
