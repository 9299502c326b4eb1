"""Find the commit of a base branch that a commit undoes or repeats.

Content alone decides. A commit hook has no message to read, and anyone can write one.
"""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from git_fence.bases.base import Surrounded
from git_fence.errors import LimitError
from git_fence.git.ancestry import Revision
from git_fence.git.content import BlobChange
from git_fence.git.diff import TreeDiff
from git_fence.git.history import HistoryScan
from git_fence.git.merges import automatic_merge, draft_commit
from git_fence.git.repository import Repository
from git_fence.git.store import Store
from git_fence.git.trees import Delta
from git_fence.model.change import RepeatKind, removed_and_added

REACH = 1000  # commits of the base, and of the work. docs/contract.md states it.
_FEW_COMMITS = 20  # comparing these ourselves is quicker than starting git


class Match(NamedTuple):
    kind: RepeatKind
    commit: str | None
    original: str
    deltas: Sequence[Delta]  # the commit's own
    # The base's trees before and after each merge that landed the original. None if the original
    # is itself a step of a base branch, which has then held all its lines.
    held_in: Sequence[str | None] | None


class _Step(NamedTuple):
    """The change that one commit makes, or that would undo it."""

    commit: str | None
    old_tree: str | None
    new_tree: str | None
    deltas: Sequence[Delta]  # in order of their paths


def find_matches(
    diff: TreeDiff, work: Surrounded, kind: RepeatKind, scanned: dict[str, list[Delta]]
) -> list[Match]:
    """Pair commits of the work with originals. Each original frees one commit."""
    if kind == "backport" and len(set(work.branches)) < 2:
        return []
    own_steps = _own_steps(diff.repo.store, work)
    if not own_steps:
        return []
    candidates = _within_reach(diff.repo, work, kind)
    _scan(diff, candidates, scanned)
    by_paths: dict[frozenset[str], list[Revision]] = {}
    for candidate in candidates:
        by_paths.setdefault(_paths(scanned[candidate.oid]), []).append(candidate)

    @cache
    def count_beyond(*tips: str) -> list[str]:
        return diff.repo.rev_list(work.starts, tips, "--count")

    def was_cut_from(tip: str) -> bool:
        """True if no other base branch gives the work any commit that this one lacks."""
        return count_beyond(tip) == count_beyond(*work.branches)

    matches = []
    for own in own_steps:
        alike = by_paths.get(_paths(own.deltas), [])
        for candidate in alike:
            wanted = _step_of(diff.repo.store, candidate, scanned[candidate.oid], kind)
            if not _is_same_change(diff, own, wanted):
                continue
            if kind == "backport" and not _is_from_elsewhere(
                diff.repo, work, candidate.oid, was_cut_from
            ):
                continue
            held_in = _where_held(diff.repo, work.branches, candidate.oid)
            is_on_a_base = held_in != []
            if is_on_a_base:
                matches.append(Match(kind, own.commit, candidate.oid, own.deltas, held_in))
                alike.remove(candidate)
                break
    return matches


def _own_steps(store: Store, work: Surrounded) -> list[_Step]:
    """Return the work's commits that change something and are no merges, newest first."""
    pairs: list[tuple[str | None, str, str | None]] = []
    if work.pending and len(work.heads) == 1:
        pairs.append((None, work.heads[0], work.pending))
    commits = work.own_commits()[-REACH:]
    scanned: Mapping[str | None, list[Delta]] = {}
    if work.scan and len(commits) > _FEW_COMMITS:
        with suppress(LimitError):
            scanned = dict(work.scan().deltas().items())
    for commit in reversed(commits):
        if len(commit.parents) == 1:
            pairs.append((commit.oid, commit.parents[0], store.tree_of(commit.oid)))
    steps = []
    for oid, parent, tree in pairs:
        old_tree = store.tree_of(parent)
        if oid in scanned:
            deltas = sorted(scanned[oid], key=lambda delta: delta.path)
        else:
            deltas = store.compare(old_tree, tree)
        if deltas:
            steps.append(_Step(oid, old_tree, tree, deltas))
    return steps


def _within_reach(repo: Repository, work: Surrounded, kind: RepeatKind) -> list[Revision]:
    """List the newest commits that the work starts from, or for a backport those that it lacks."""
    options = ["--parents", f"--max-count={REACH}"]
    if kind == "revert":
        rows = repo.rev_list(work.starts, [], *options)
    else:
        if work.until is not None:
            options.append(f"--min-age={work.until}")
        rows = repo.rev_list(work.branches, work.heads, *options)
    commits = []
    for row in rows:
        oid, *parents = row.split()
        if parents:
            commits.append(Revision(oid, (parents[0],)))
    return commits


def _scan(diff: TreeDiff, commits: Sequence[Revision], scanned: dict[str, list[Delta]]) -> None:
    new = [commit for commit in commits if commit.oid not in scanned]
    if not new:
        return
    try:
        found = dict(HistoryScan(diff, new).deltas())
    except LimitError:  # one huge commit of the past must not hide the others
        found = {}
        for oid, (parent,) in new:
            with suppress(LimitError):
                trees = map(diff.repo.store.tree_of, (parent, oid))
                found[oid] = diff.repo.store.compare(*trees)
    for commit in new:
        scanned[commit.oid] = found.get(commit.oid, [])


def _paths(deltas: Sequence[Delta]) -> frozenset[str]:
    return frozenset(delta.path for delta in deltas)


def _step_of(store: Store, original: Revision, deltas: Sequence[Delta], kind: RepeatKind) -> _Step:
    """Return the change that a commit of this kind would make."""
    before = store.tree_of(original.parents[0])
    after = store.tree_of(original.oid)
    deltas = sorted(deltas, key=lambda delta: delta.path)
    if kind == "backport":
        return _Step(original.oid, before, after, deltas)
    undoing = [Delta(delta.path, delta.new, delta.old) for delta in deltas]
    return _Step(original.oid, after, before, undoing)


def _is_same_change(diff: TreeDiff, own: _Step, wanted: _Step) -> bool:
    """True if `own` is what git makes of `wanted`. At a conflict, the same lines must change."""
    store = diff.repo.store
    pairs = zip(own.deltas, wanted.deltas, strict=True)
    differing = [(one, other) for one, other in pairs if one != other]
    if not differing:
        return True
    try:
        if not all(_has_same_effect(store, one, other) for one, other in differing):
            return False
        root = draft_commit(diff.repo, wanted.old_tree, [])
        sides = [draft_commit(diff.repo, tree, [root]) for tree in (own.old_tree, wanted.new_tree)]
        picked = automatic_merge(diff, sides)
        for one, other in differing:
            if one.path in picked.conflicts:
                is_same = _changed_lines(store, one) == _changed_lines(store, other)
            else:
                is_same = diff.trees.find(picked.tree, one.path) == one.new
            if not is_same:
                return False
    except LimitError:
        return False
    return True


def _has_same_effect(store: Store, one: Delta, other: Delta) -> bool:
    """True if two edits of a text add and take away the same lines, wherever they do it."""
    for delta in (one, other):
        if not (delta.old and delta.old.is_file and delta.new and delta.new.is_file):
            return False
    if _growth(store, one) != _growth(store, other):  # this needs no file to be read
        return False
    effect = _net_lines(store, one)
    return effect is not None and effect == _net_lines(store, other)


def _growth(store: Store, delta: Delta) -> int:
    assert delta.old and delta.new
    return store.size(delta.new.oid) - store.size(delta.old.oid)


def _net_lines(store: Store, delta: Delta) -> Counter[bytes] | None:
    versions = BlobChange(store, delta.path, delta.old, delta.new).versions()
    if versions is None:
        return None
    old, new = versions
    lines = Counter(new.split(b"\n"))
    lines.subtract(old.split(b"\n"))
    return lines


def _changed_lines(store: Store, delta: Delta) -> tuple[list[bytes], list[bytes]]:
    return removed_and_added(BlobChange(store, delta.path, delta.old, delta.new).hunks())


def _is_from_elsewhere(
    repo: Repository, work: Surrounded, original: str, was_cut_from: Callable[[str], bool]
) -> bool:
    """True if the work's destination lacks the original; with none, a branch it was cut from."""
    if work.destination:
        return not repo.is_reachable(original, [work.destination])
    homes = filter(was_cut_from, work.branches)
    return any(not repo.is_reachable(original, [tip]) for tip in homes)


def _where_held(repo: Repository, tips: Sequence[str], original: str) -> list[str | None] | None:
    """Return a match's `held_in`. It is empty if no base branch has the original."""
    if original in tips:
        return None
    trees: list[str | None] = []
    for tip in tips:
        descendants = set(repo.rev_list([tip], [original], "--ancestry-path"))
        if not descendants:
            continue
        step = tip
        before = repo.store.commit(step).parents[0]
        while before in descendants:
            step = before
            before = repo.store.commit(step).parents[0]
        if before == original:
            return None
        trees += [repo.store.tree_of(before), repo.store.tree_of(step)]
    return trees
