"""The verdict on staged, committed or unfinished work in a clone."""

import re
from collections.abc import Callable

from git_fence.bases import renaming
from git_fence.bases.base import NO_BASE, Base
from git_fence.bases.choosing import fetch_command
from git_fence.bases.git_work import GitWork
from git_fence.bases.landing import judge_landing
from git_fence.bases.new_base import with_new_base_judged
from git_fence.contract.in_force import Flags
from git_fence.engine.evaluate import evaluate
from git_fence.engine.lifting import is_waivable
from git_fence.errors import BaseNotFound, FenceError
from git_fence.fences.settings import SCOPE
from git_fence.git import index, libgit2
from git_fence.git.refs import HEADS
from git_fence.git.repository import Repository
from git_fence.local.clone import Clone
from git_fence.model.remedy import Place
from git_fence.model.verdict import Stage, Verdict
from git_fence.model.waivers import TRAILER, waivers_in


def check_staged(repo: Repository, flags: Flags, *, is_thorough: bool = True) -> Verdict:
    """Give the verdict on a commit of the index. A hook is not thorough; see `GitWork`."""
    repo.require_work_tree()
    with index.StagedTree(repo) as staged:
        clone = Clone(repo, flags)
        libgit2.load()  # now, while git reads the index and the refs
        work = unfinished_work(
            clone, lambda: staged.result(clone.head), "staged", is_thorough=is_thorough
        )
        verdict = judge(clone, work, "commit")
    if _rests_on_a_squashed_waiver(verdict, work):
        verdict = verdict.with_notice(f"keep the {TRAILER} line in this commit's message")
    if verdict.contract.get(SCOPE) == "commit" and not work.origin.leaves_pin:
        return verdict._replace(base="HEAD")
    return verdict


def check_unfinished(repo: Repository, flags: Flags) -> Verdict:
    """Give the verdict of `check`, as if everything in the work tree were committed."""
    repo.require_work_tree()
    clone = Clone(repo, flags)
    work = unfinished_work(clone, lambda: index.working_tree(repo), "unstaged", is_thorough=True)
    return judge(clone, work, "land")


def check_revision(repo: Repository, flags: Flags, revision: str) -> Verdict:
    """Give the verdict on a branch or commit, as if it landed now."""
    clone = Clone(repo, flags)
    return check_committed(clone, work_on(clone, revision))


def check_committed(clone: Clone, work: GitWork) -> Verdict:
    verdict = judge(clone, work, "land")
    if not verdict.files and verdict.ok and _has_uncommitted_work(clone.repo):
        hint = "uncommitted work is not counted; see git fence status, or add --staged"
        return verdict.with_notice(hint)
    return verdict


def unfinished_work(
    clone: Clone, tree: Callable[[], str | None], place: Place, *, is_thorough: bool = False
) -> GitWork:
    """Return the checked-out branch, with a tree on top that is yet to be committed.

    `tree` is asked for last, so that git can write it while the base is looked up.
    """
    contract = clone.contracts_here[0]
    base = clone.base_for(clone.branch or clone.branch_being_rebased())
    heads = index.incoming_commits(clone.repo)
    if clone.head:
        heads.insert(0, clone.head)
        base = base or Base("HEAD", (clone.head,))
    return GitWork(
        clone.diff,
        base or NO_BASE,
        heads,
        tree(),
        place=place,
        branch=clone.branch,
        find_base=clone.bases.find,
        destination=clone.destination_of(clone.branch),
        consent=clone.flags.consent,
        founds_repository=base is None and bool(contract.tracked),
        is_thorough=is_thorough,
    )


def work_on(clone: Clone, revision: str) -> GitWork:
    """Return the commits of a branch or any other revision, since its base."""
    branch, tip = _look_up(clone, revision)
    base = clone.base_for(branch)
    if base is None:
        raise BaseNotFound(
            "no base to measure from: found no fence-base tag, and no main or master branch",
            f"name one with --base REV, or fetch it: {fetch_command(clone.repo)}",
        )
    if tip is None:
        raise FenceError(f"{revision} is not a commit here")
    return GitWork(
        clone.diff,
        base,
        [tip],
        branch=branch,
        find_base=clone.bases.find,
        destination=clone.destination_of(branch),
        consent=clone.flags.consent,
        is_thorough=True,
    )


def judge(clone: Clone, work: GitWork, stage: Stage, *, lands: bool = False) -> Verdict:
    """Evaluate work in a clone, and add the advice that only a clone can give.

    `lands`: it is being pushed to a base branch. Work on a base branch is bound for that too.
    """

    def evaluate_here(part: GitWork) -> Verdict:
        is_checked_out = part.pending is not None or list(part.heads) == [clone.head]
        return evaluate(part, clone.contracts_here if is_checked_out else clone.contracts, stage)

    whole = work
    if (lands or work.destination) and not clone.target:
        verdict, work = judge_landing(work, evaluate_here, only_last=stage == "commit")
    else:
        verdict = evaluate_here(work)
    renamed = _renamed_default(clone, work)
    if renamed:
        verdict = verdict.with_notice(renamed)
    if verdict.ok:
        if stage == "land" and not clone.bases.given:
            return with_new_base_judged(verdict, whole)
        return verdict
    verdict = _with_unread_waiver(verdict, work)
    if renamed:
        return verdict  # any advice would rest on the wrong base
    if work is whole:
        from git_fence.planning.offer import with_split_offer  # only a refusal needs it

        verdict = with_split_offer(verdict, work, clone.flags)
    if clone.bases.given:
        return verdict

    from git_fence.bases.advice import with_other_base  # only a refusal needs it

    branch = work.state.branch
    has_no_parent = lands or clone.target or (branch and clone.is_base_branch(branch))
    return with_other_base(verdict, work, stage, parents=not has_no_parent)


def _renamed_default(clone: Clone, work: GitWork) -> str | None:
    """Return a notice if the work is measured from a default branch that seems to be gone."""
    if clone.bases.given or clone.target or work.state.pinned:
        return None
    sign = renaming.sign_of_renaming(clone.repo, clone.bases.default_branch)
    if sign is None:
        return None
    return f"{sign}, so the contract and the counts may be out of date; run: {renaming.REMEDY}"


def _look_up(clone: Clone, revision: str) -> tuple[str | None, str | None]:
    """Return the local branch that a revision names, if it names one, and its commit."""
    if revision == "HEAD":
        return clone.branch, clone.head
    branch = revision.removeprefix(HEADS)
    tip = clone.repo.resolve(revision)
    if tip and clone.repo.refs(HEADS + branch).get(HEADS + branch) == tip:
        return branch, tip
    return None, tip


def _with_unread_waiver(verdict: Verdict, work: GitWork) -> Verdict:
    """Add a notice if a commit has a waiver that would help, but is not written as one."""
    wanted = set()
    for found in verdict.violations:
        if found.blocking and is_waivable(found.fence, found.contract):
            wanted.add(found.fence)
    if not wanted:
        return verdict
    for waiver in work.waivers():
        wanted -= set(waiver.fences)
    for commit in work.commits:
        message = work.repo.store.message_of(commit.oid)
        if any(wanted.intersection(each.fences) for each in waivers_in(message, commit.oid)):
            return verdict.with_notice(
                f"the waiver that commit {commit.oid[:10]} quotes has already landed, and is spent"
            )
        lines = re.findall(rf"(?im)^[ \t*>-]*{TRAILER} *:(.*)", message)
        if wanted.intersection(re.findall(r"\w+", " ".join(lines))):
            return verdict.with_notice(
                f"the {TRAILER} line of commit {commit.oid[:10]} does not count: it must give a "
                "reason, and stand unindented in the message's last paragraph"
            )
    return verdict


def _rests_on_a_squashed_waiver(verdict: Verdict, work: GitWork) -> bool:
    """True if a waiver is only in the message that git offers, which `commit -m` replaces."""
    used = verdict.waiver_commits - {None}
    return bool(used) and not used <= {commit.oid for commit in work.commits}


def _has_uncommitted_work(repo: Repository) -> bool:
    if not repo.has_work_tree:
        return False
    return bool(repo.git.run("status", "--porcelain", "--untracked-files=normal"))
