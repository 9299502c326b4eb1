"""Keep a settings file that holds this machine's paths out of the change.

Git overwrites an ignored file without a word, so one that holds the user's own is never ignored.
"""

import os
import re
from pathlib import Path

from git_fence.atomic import Transaction
from git_fence.git.changing import update_index
from git_fence.git.index import is_ignored
from git_fence.git.repository import Repository


def is_tracked(repo: Repository, path: str) -> bool:
    return bool(_index_tag(repo, path))


def is_hidden(repo: Repository, path: str) -> bool:
    """True if git overlooks the file, or edits to it."""
    if tag := _index_tag(repo, path):
        return tag == "S" or tag.islower()  # skip-worktree, or assume-unchanged
    return is_ignored(repo, path)


def indexed_text(repo: Repository, path: str) -> str:
    """Return the file's text in the index, as a checkout would write it."""
    data = repo.git.run("-C", repo.root, "cat-file", "--filters", f":0:{path}")
    return data.decode(errors="surrogateescape")


def hide(changes: Transaction, repo: Repository, path: str) -> None:
    if not is_tracked(repo, path):
        _exclude(changes, repo, path, wanted=True)
        return
    _exclude(changes, repo, path, wanted=False)
    flag = "--skip-worktree"
    if repo.git.is_on("core.sparseCheckout"):
        flag = "--assume-unchanged"  # a sparse checkout takes the other off each file present
    update_index(changes, repo, flag, "--", path)


def reveal(changes: Transaction, repo: Repository, path: str) -> None:
    if is_tracked(repo, path):
        update_index(changes, repo, "--no-skip-worktree", "--", path)
        update_index(changes, repo, "--no-assume-unchanged", "--", path)
    _exclude(changes, repo, path, wanted=False)


def is_excluded(repo: Repository, path: str) -> bool:
    """True if git-fence has listed the file in info/exclude for this worktree."""
    return _exclude_lines(repo, path) in _excluded(repo)


def _index_tag(repo: Repository, path: str) -> str:
    """Return the letter that `git ls-files -v` gives the file, or "" if it is untracked."""
    return repo.git.text("ls-files", "-v", "--", f":(top,literal){path}")[:1]


def _exclude_file(repo: Repository) -> Path:
    return Path(repo.common_dir, "info", "exclude").resolve()


def _excluded(repo: Repository) -> bytes:
    try:
        return _exclude_file(repo).read_bytes()
    except FileNotFoundError:
        return b""


def _exclude_lines(repo: Repository, path: str) -> bytes:
    owner = os.path.relpath(repo.git_dir, repo.common_dir)
    pattern = re.sub(r"[\\*?[ ]", r"\\\g<0>", path)
    return os.fsencode(f"# git-fence: an assistant's hooks ({owner})\n/{pattern}\n")


def _exclude(changes: Transaction, repo: Repository, path: str, *, wanted: bool) -> None:
    """Add or remove this worktree's own lines in info/exclude, which all worktrees share."""
    lines = _exclude_lines(repo, path)
    old = _excluded(repo)
    new = old.replace(lines, b"")
    if wanted:
        if new and not new.endswith(b"\n"):
            new += b"\n"
        new += lines
    if new != old:
        changes.rewrite(_exclude_file(repo), new)
        changes.apply()  # the next step reads it
