"""After a refusal: would it vanish from another base, or after a merge or a rebase?"""

from collections.abc import Iterator, Sequence

from git_fence.bases.base import Base
from git_fence.bases.git_work import GitWork
from git_fence.bases.names import branch_patterns, is_named
from git_fence.bases.parents import parent_of
from git_fence.engine.evaluate import evaluate
from git_fence.engine.work import Work
from git_fence.errors import FenceError
from git_fence.fences.registry import history_fences
from git_fence.fences.settings import BASE, SCOPE, BaseSetting
from git_fence.git.ancestry import Revision, list_commits, newest_first
from git_fence.git.merges import automatic_merge, draft_commit
from git_fence.git.refs import HEADS, REMOTES, branch_of, short_name
from git_fence.model.change import Change
from git_fence.model.globs import has_wildcard
from git_fence.model.remedy import Remedy, fence_command, from_root
from git_fence.model.verdict import Stage, Verdict

_MOST_TRIED = 3
_MOST_PATHS = 50
_MOST_BELOW = 100  # commits, at which a server looks for the branch below


def with_other_base(verdict: Verdict, work: GitWork, stage: Stage, *, parents: bool) -> Verdict:
    """Replace a refusal's remedies with advice on another base, if one would let it pass.

    `parents` is false where none could apply: on a server, or for a push to a base branch.
    """
    if verdict.ok or work.measured_from.pinned or not work.starts or not work.commits:
        return verdict
    if any(found.contract.since for found in verdict.violations if found.blocking):
        return verdict
    try:
        advice = _Adviser(verdict, work, stage).advice(parents=parents)
    except FenceError:
        return verdict  # advice must not turn a refusal into an error
    if advice is None:
        return verdict
    advised = []
    for found in verdict.violations:
        if found.blocking:
            remedy = found.remedy._replace(text=advice.text, command=advice.command)
            found = found._replace(remedy=remedy)
        advised.append(found)
    return verdict._replace(violations=tuple(advised))


class _Adviser:
    def __init__(self, verdict: Verdict, work: GitWork, stage: Stage) -> None:
        self._verdict = verdict
        self._work = work
        self._stage: Stage = stage
        self._repo = work.repo
        self._base = work.measured_from
        self._blocking = [found for found in verdict.violations if found.blocking]
        self._blames_history = any(found.fence in history_fences() for found in self._blocking)

    def advice(self, *, parents: bool) -> Remedy | None:
        remedy = self._after_rebasing() or self._after_merging()
        if remedy is None and parents:
            remedy = self._from_a_parent()
        if remedy is None and self._work.state.place == "received" and self._stage == "push":
            remedy = self._stacked_on_the_server()
        return remedy

    def _after_rebasing(self) -> Remedy | None:
        """Advise a rebase if the parent was amended, and the branch holds its old commits."""
        if self._base.parent is None:
            return None
        name = short_name(self._base.parent)
        tip = self._base.named.get(name)
        if tip is None:
            return None
        last = _last_old_copy(self._work, tip)
        if last is None or not self._passes_with(Base(last, (last,))):
            return None
        return Remedy(
            f"{name} was amended or rebased, and this branch still has its old commits, up to "
            f"{last[:10]}; this passes once you rebase the commits after that one onto {name}"
        )

    def _after_merging(self) -> Remedy | None:
        """Advise a merge if a parent was squashed: the base has its work, but not its commits."""
        work = self._work
        if self._verdict.contract.get(SCOPE) == "commit":
            return None
        if any(found.commit for found in self._blocking):
            return None
        ahead = [commit for commit in self._safe_to_merge() if commit not in work.starts]
        if not ahead:
            return None
        tip = work.heads[0]
        if work.pending:
            tip = draft_commit(self._repo, work.pending, work.heads)
        names = {commit: name for name, commit in reversed(self._base.named.items())}
        for commit in newest_first(self._repo, ahead)[:_MOST_TRIED]:
            left = _once_merged(work, tip, commit)
            if self._passes(Work(left, waivers=work.waivers(), consent=work.consent)):
                name = names.get(commit, commit[:10])
                if commit != work.destination and _had_it_first(work, commit, left):
                    return Remedy(
                        f"{name} had this work first; if it is a backport, the contract's `base` "
                        "must list the branch that it is for, with count_backports: false"
                    )
                return Remedy(
                    f"{name} already has some of this work under other commits, as after a squash "
                    f"merge; this passes once you merge {name} into your branch"
                )
        return None

    def _safe_to_merge(self) -> Sequence[str]:
        """Return the base's commits that the work may be told to merge.

        Only the branch that it goes into is safe: main would bring unreleased work into a backport.
        """
        work = self._work
        if work.destination:
            return [work.destination]
        if self._base.parent:  # it goes into its parent, which may be a release branch
            return self._base.stacked
        setting = self._verdict.contract.get(BASE)
        if not _names_several_branches(setting) or self._is_stacked(setting):
            return self._base.commits
        # Unless one base branch alone has all that the work is built on, it could be meant for any.
        holders = set(self._base.refs)
        for start in work.starts:
            holders.intersection_update(self._repo.refs(f"--contains={start}", HEADS, REMOTES))
        if len(holders) != 1:
            return []
        return list(self._repo.refs(*holders).values())

    def _is_stacked(self, setting: BaseSetting | None) -> bool:
        """True if the branch has a parent of its own. It goes wherever that has landed."""
        branch = self._work.state.branch
        parent = parent_of(self._repo, branch) if branch else None
        return parent is not None and not is_named(branch_of(parent.ref), setting)

    def _from_a_parent(self) -> Remedy | None:
        branch = self._work.state.branch
        if branch is None:
            return None
        for ref, tip in _possible_parents(self._work):
            name = short_name(ref)
            unpushed = () if ref.startswith(REMOTES) else (tip,)
            if unpushed and self._blames_history:
                continue  # the push would take the secret along
            if self._passes_with(Base(name, (tip,), unpushed=unpushed)):
                text = f"this passes measured from {name}; if {branch} is built on it, say so"
                return Remedy(text, fence_command("base", branch, name))
        return None

    def _stacked_on_the_server(self) -> Remedy | None:
        """Name the branch below. The pusher has a stack already, so a split is no use."""
        below = [commit.oid for commit in self._work.commits[-_MOST_BELOW:-1]]
        if self._blames_history or not below:
            return None
        refs = self._repo.refs(*(f"--points-at={oid}" for oid in below), HEADS)
        others = [ref for ref in refs if short_name(ref) != self._work.state.branch]
        others.sort(key=lambda ref: -below.index(refs[ref]))
        for ref in others[:_MOST_TRIED]:
            name = short_name(ref)
            if self._passes_with(Base(name, (refs[ref],))):
                fences = " and ".join(dict.fromkeys(found.fence for found in self._blocking))
                return Remedy(
                    f"this passes measured from {name}, but a server knows no parents: land {name} "
                    f"first, or have the contract's `enforce` set {fences} to land"
                )
        return None

    def _passes_with(self, more: Base) -> bool:
        """True if some work is left, and passes, once this is added to the base."""
        other = self._work.from_base(self._base.plus(more))
        return bool(other.result().files) and self._passes(other)

    def _passes(self, work: Work) -> bool:
        return evaluate(work, self._verdict.contracts, self._stage).ok


def _names_several_branches(setting: BaseSetting | None) -> bool:
    patterns = branch_patterns(setting)
    return len(patterns) > 1 or any(map(has_wildcard, patterns))


def _last_old_copy(work: GitWork, parent: str) -> str | None:
    """Return the last of the work's first commits that the parent has a newer copy of.

    An amend or a rebase keeps a commit's author and date, and some of its paths.
    """
    store = work.repo.store
    newer: dict[bytes, list[Revision]] = {}
    for commit in list_commits(work.repo, [parent], work.heads):
        newer.setdefault(store.commit(commit.oid).header(b"author"), []).append(commit)
    last = None
    for old in work.commits:
        same_author = newer.get(store.commit(old.oid).header(b"author"), [])
        for copy in same_author:
            if _overlap(_paths(work, copy), _paths(work, old)):
                same_author.remove(copy)
                break
        else:
            return last
        last = old.oid
    return last


def _paths(work: GitWork, commit: Revision) -> set[str]:
    before = automatic_merge(work.diff, commit.parents[:1])
    deltas = work.diff.deltas_from(before, work.repo.store.tree_of(commit.oid))
    return {delta.path for delta in deltas}


def _overlap(one: set[str], other: set[str]) -> bool:
    return one == other or not one.isdisjoint(other)


def _once_merged(work: GitWork, tip: str, commit: str) -> Change:
    """Return the work as it would be after merging a commit.

    Where the two conflict, the branch has gone on from the squashed work, and keeps its side.
    """
    merged = automatic_merge(work.diff, [tip, commit])
    after = GitWork(work.diff, work.measured_from, [*work.heads, commit], merged.tree)
    files = [file for file in after.result().files if file.path not in merged.conflicts]
    if merged.conflicts:
        own = work.diff.change_from(after.start_tree, work.tree).files
        files += [file for file in own if file.path in merged.conflicts]
    return after.result()._replace(files=tuple(files))


def _had_it_first(work: GitWork, commit: str, left: Change) -> bool:
    """True if the base wrote the shared files before the work did. A squash comes afterwards."""
    paths = [file.path for file in work.result().files]
    not_shared = {file.path for file in left.files}
    shared = [path for path in paths if path not in not_shared] or paths
    pathspecs = [from_root(path) for path in shared[:_MOST_PATHS]]

    def times(tips: Sequence[str]) -> list[int]:
        rows = work.repo.rev_list(tips, work.starts, "--timestamp", paths=pathspecs)
        return [int(row.split()[0]) for row in rows]

    theirs = times([commit])
    return bool(theirs) and all(max(theirs) < ours for ours in times(work.heads))


def _possible_parents(work: GitWork) -> Iterator[tuple[str, str]]:
    """Give the branches that share commits with this one, those that share most first."""
    places = {commit.oid: place for place, commit in enumerate(work.commits)}
    refs = work.repo.refs(f"--contains={work.commits[0].oid}", HEADS, REMOTES, newest_first=True)
    others = [
        ref for ref in refs if ref not in refs.aliases and branch_of(ref) != work.state.branch
    ]
    # A tip among our own commits is the likeliest; the others have moved on since.
    others.sort(key=lambda ref: -places.get(refs[ref], -1))
    for ref in others[: 2 * _MOST_TRIED]:
        tip = refs[ref]
        if tip in places or not work.repo.is_reachable(work.heads[0], [tip]):
            yield ref, tip
