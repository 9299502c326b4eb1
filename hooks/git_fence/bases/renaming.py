"""Notice that the remote's default branch was renamed, which a fetch does not tell a clone.

The base is never changed on a guess, since anyone may push a branch that is called main.
"""

import os
import re
from contextlib import suppress

from git_fence.bases.base import Base
from git_fence.bases.names import USUAL_DEFAULTS, branch_patterns, is_named
from git_fence.fences.settings import BaseSetting
from git_fence.git.refs import ORIGIN, REMOTES, branch_of, short_name
from git_fence.git.repository import Repository
from git_fence.model.globs import has_wildcard

REMEDY = "git fetch --prune origin && git remote set-head origin --auto"
EDIT_THE_SETTING = "if that branch was renamed, put its new name in `base`"
_FETCHED_BRANCH = r"(?m)^(\w+)\t(not-for-merge)?\tbranch '(.+)' of "


def sign_of_renaming(repo: Repository, default: Base | None) -> str | None:
    """Say why the default branch that this clone knows seems to be gone, if it does."""
    if default is None or not default.refs[0].startswith(REMOTES):
        return _dangling_head(repo)
    ref = default.refs[0]
    if ref.startswith(ORIGIN) and _was_missed_by_last_fetch(repo, ref):
        return f"{short_name(ref)} is taken for the default branch, but seems to have been renamed"
    return None


def stale_setting(setting: BaseSetting | None, base: Base | None, default: Base | None) -> str:
    """Say so if `base` names a branch that is gone, and leaves out the default branch."""
    if base is None or base.pinned or default is None:
        return ""
    default_name = branch_of(default.refs[0])
    found = {branch_of(ref) for ref in base.refs}
    for name in branch_patterns(setting):
        is_gone = name not in found and not has_wildcard(name)
        if is_gone and default_name and not is_named(default_name, setting):
            return f"`base` names {name}, which does not exist, and leaves out {default_name}"
    return ""


def _dangling_head(repo: Repository) -> str | None:
    if not os.path.exists(os.path.join(repo.common_dir, ORIGIN, "HEAD")):
        return None  # so a repository with no remote runs no git for this
    target = repo.git.text("symbolic-ref", "--quiet", f"{ORIGIN}HEAD", accept=(0, 1))
    if not target:
        return None
    return f"the default branch was {short_name(target)}, which is gone"


def _was_missed_by_last_fetch(repo: Repository, ref: str) -> bool:
    """True if the last fetch from origin did not bring this branch, and should have."""
    rows = []
    with suppress(OSError), open(os.path.join(repo.git_dir, "FETCH_HEAD"), "rb") as file:
        rows = re.findall(_FETCHED_BRANCH, os.fsdecode(file.read()))
    fetched = {name: commit for commit, _, name in rows}
    if not fetched or branch_of(ref) in fetched:
        return False
    was_of_every_branch = any(is_unasked for _, is_unasked, _ in rows)
    # If it was of one branch, that one must look like the successor.
    successors = [commit for name, commit in fetched.items() if name in USUAL_DEFAULTS]
    if not was_of_every_branch and not successors:
        return False
    known = repo.refs(ORIGIN)
    if any(known.get(ORIGIN + name) != commit for name, commit in fetched.items()):
        return False  # it was from another remote
    return was_of_every_branch or repo.is_reachable(known[ref], successors)
