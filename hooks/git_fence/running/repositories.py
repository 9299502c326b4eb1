"""Scratch git repositories, with our config and no hooks, for other people's files."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from git_fence import systems
from git_fence.errors import FenceError
from git_fence.git.commits import Commit
from git_fence.git.refs import HEADS
from git_fence.git.repository import Repository
from git_fence.git.run import Git, GitError, isolated_environment
from git_fence.git.trees import SUBMODULE, Entry
from git_fence.running.files import Budget, File, Files

_GIT_DATA = ("HEAD", "packed-refs", "shallow", "refs", "reftable", "objects")
_FIRST_WITH_REFTABLE = "2.45"
_FIXED_TIME = 1_700_000_000  # in every handout's commit id, so it must never change


class GitTooOld(FenceError):
    """This machine's git cannot read a repository. That is never the repository's fault."""


def new_repository(folder: Path, extensions: Mapping[str, str] = {}) -> None:
    """Make an empty bare repository."""
    for name in ("objects/info", "refs"):
        (folder / name).mkdir(parents=True)
    (folder / "HEAD").write_bytes(b"ref: refs/heads/main\n")
    lines = ["[core]", "repositoryformatversion = 1", "bare = true", "[extensions]"]
    lines += [f"{key} = {value}" for key, value in extensions.items()]
    (folder / "config").write_text("\n".join(lines) + "\n", "utf-8", newline="\n")


def open_repository(folder: Path) -> Repository:
    """Open a bare repository, with none of the user's git config."""
    return Repository(Git(str(folder), {**isolated_environment(), "GIT_DIR": "."}))


def copy_repository(git_dir: Path, folder: Path) -> None:
    """Copy a repository's objects and refs. Its config, hooks, alternates and links stay behind."""
    extensions = {}
    config = git_dir / "config"
    if config.is_file() and re.search(rb"(?i)objectformat\s*=\s*sha256", config.read_bytes()):
        extensions["objectformat"] = "sha256"
    if (git_dir / "reftable").is_dir():
        _require_reftable()
        extensions["refstorage"] = "reftable"
    new_repository(folder, extensions)
    pending = list(_GIT_DATA)
    while pending:
        name = pending.pop()
        source = git_dir / name
        target = folder / name
        if source.is_symlink() or name == "objects/info":
            continue
        if source.is_dir():
            target.mkdir(exist_ok=True)
            pending += (f"{name}/{child}" for child in os.listdir(source))
        elif source.is_file():
            _link_or_copy(source, target)


def files_at(repo: Repository, commit: str) -> Files:
    """Read a commit's files. A submodule's content is the id of its commit."""
    return files_in(repo, repo.store.tree_of(commit))


def commit_files(repo: Repository, files: Mapping[str, File], branch: str) -> str:
    """Point a branch at a new root commit of these files. Its id depends on the files alone."""
    commit = Commit.by_us(tree_of(repo, files), [], b"Handout\n", when=_FIXED_TIME)
    oid = repo.store.add_commit(commit)
    repo.store.keep([oid])
    repo.git.run("update-ref", HEADS + branch, oid)
    return oid


def patched(repo: Repository, files: Mapping[str, File], patch: bytes) -> Files:
    """Apply a patch to files. That is done in git's index, so no path in it can touch the disk."""
    tree = tree_of(repo, files)
    git = repo.store.drafting_git()
    git.run("read-tree", tree)
    try:
        git.run("apply", "--cached", "--recount", "--whitespace=nowarn", stdin=patch)
    except GitError as error:
        reason = error.stderr.rstrip().rpartition("\n")[2].removeprefix("error: ")
        raise FenceError(f"the patch does not apply to the base: {reason}") from None
    return files_in(repo, git.text("write-tree"))


def _require_reftable() -> None:
    too_old = Git(env=isolated_environment()).version_if_older(_FIRST_WITH_REFTABLE)
    if too_old:
        raise GitTooOld(
            f"it keeps its branches in the reftable format, which your git {too_old} cannot "
            f"read; upgrade git to {_FIRST_WITH_REFTABLE} or later"
        )


def _link_or_copy(source: Path, target: Path) -> None:
    target.unlink(missing_ok=True)
    if not systems.share_file(source, target):
        shutil.copyfile(source, target)


def files_in(repo: Repository, tree: str | None) -> Files:
    files = {}
    budget = Budget()
    for path, _, entry, _ in repo.store.compare(None, tree):
        assert entry
        if entry.mode == SUBMODULE:
            files[path] = File(entry.oid.encode(), SUBMODULE)
        else:
            budget.spend(repo.store.size(entry.oid))
            files[path] = File(repo.store.read(entry.oid), entry.mode)
    return files


def tree_of(repo: Repository, files: Mapping[str, File]) -> str:
    """Return a draft tree of these files."""
    id_length = len(repo.store.empty_tree)
    entries = {}
    for path, (data, mode) in files.items():
        if mode == SUBMODULE:  # its id may come from a repository with the other kind of hash
            oid = data.decode()[:id_length].ljust(id_length, "0")
        else:
            oid = repo.store.add_blob(data)
        entries[path] = Entry(mode, oid)
    return repo.store.edit(None, entries)
