"""Find what is broken in a worktree, and which part of it an assistant's turn answers for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from git_fence.assistants import breaches
from git_fence.assistants.authorship import Authorship, Versions, id_of, stashes
from git_fence.assistants.breaches import CONTRACT_EDIT, MENDED_BY_UNDOING, Breach
from git_fence.assistants.memory import Baseline, Turn
from git_fence.assistants.survey import Survey
from git_fence.bases.git_work import GitWork
from git_fence.contract.in_force import Flags
from git_fence.engine.evaluate import evaluate
from git_fence.engine.lifting import only_warns
from git_fence.fences.size import files_to_trim
from git_fence.git import reflog
from git_fence.git.diff import TreeFiles
from git_fence.git.tree_edits import PathClash
from git_fence.local.checks import unfinished_work
from git_fence.local.clone import Clone
from git_fence.model.verdict import Budget, Verdict, Violation


class Standing:
    """The verdict on everything in a work tree, as `status` gives it."""

    def __init__(self, survey: Survey) -> None:
        self._repo = survey.repo
        self._clone = Clone(survey.repo, Flags())
        self._work = unfinished_work(self._clone, survey.tree, "unstaged")
        self._verdict = evaluate(self._work, self._clone.contracts_here, "land")
        self.due = [violation for violation in self._verdict.violations if violation.blocking]
        self._to_tell = list(filter(_is_worth_telling, self._verdict.violations))

    @cached_property
    def baseline(self) -> Baseline:
        """The work tree as it is, for a later event to compare with."""
        tree = self._work.pending
        out_of_bounds: list[str] = []
        for violation in self.due:
            if violation.fence in MENDED_BY_UNDOING:
                out_of_bounds += violation.paths
        return Baseline(
            tree=tree or "",
            last_move=reflog.last_move(self._repo),
            broken=dict(_extent(self._verdict)),
            contract_files=self._contract_ids(tree),
            uncommitted=self._uncommitted_ids(),
            out_of_bounds=self._ids(tree, out_of_bounds),
            head=self._clone.head,
            stashes=stashes(self._repo),
        )

    def authorship(self, turn: Turn) -> Authorship:
        return Authorship(self._clone.diff, self._work.pending, turn)

    def breaches_of(self, turn: Turn, authorship: Authorship) -> list[Breach]:
        """Return what a turn has broken, or made worse."""
        before = turn.baselines[self._repo.root]
        if not self._to_tell and self._contract_ids(self._work.pending) == before.contract_files:
            return []
        now = self.baseline
        moves: list[reflog.Move] = []
        if now.last_move != before.last_move:
            moves = reflog.moves_since(self._repo, before.last_move)
        elif now.tree == before.tree:
            return []
        arrival = self._arrival(moves)
        by_others = authorship.by_others(arrival or before.head)
        earlier, reached = self._extents(before, arrival, authorship, by_others)
        left_by_others = self._still_as(by_others)
        changed_again = self._edited_again(before, now, moves) | by_others.keys()
        edited_by_turn = changed_again - left_by_others
        changed_contracts = self._edited_contracts(before, now, arrival)
        edited_contracts = [path for path in changed_contracts if path not in left_by_others]

        found = [breaches.edited_contract(path) for path in edited_contracts]
        for violation in self._to_tell:
            if edited_contracts and violation.fence == CONTRACT_EDIT:
                continue  # it is named already
            worsened = {}
            for key, path in _paths_by_key(self._verdict, violation).items():
                is_edited_again = violation.fence in MENDED_BY_UNDOING and path in edited_by_turn
                if reached[key] > earlier[key] or is_edited_again:
                    worsened[key] = path
            if worsened:
                breach = self._breach(violation, worsened, earlier, before, left_by_others)
                found.append(breach if violation.blocking else breaches.warning(violation, breach))
        return found

    def _extents(
        self, before: Baseline, arrival: str | None, authorship: Authorship, by_others: Versions
    ) -> tuple[Counter[str], Counter[str]]:
        """Measure how far each rule is broken without the turn's edits, and then with them.

        Of two counters, `|` keeps the greater of each count, and `&` the lesser.
        """
        head = arrival or before.head
        earlier = Counter(before.broken)
        if arrival:
            earlier |= self._extent_at(arrival)
        for broken in authorship.broken_when_stashed(head):
            earlier |= Counter(broken)
        reached = Counter(self.baseline.broken)
        with suppress(PathClash):  # a file has taken a folder's name, so the two cannot be parted
            if by_others:
                tree = authorship.tree_without_own_edits(head, by_others)
                earlier |= self._extent_of(tree, [head] if head else [])
            if overwritten := authorship.overwritten():
                tree = self._repo.store.edit(self._work.pending, overwritten)
                reached &= self._extent_of(tree, self._work.heads)
        return earlier, reached

    def _breach(
        self,
        violation: Violation,
        worsened: dict[str, str],
        earlier: Counter[str],
        before: Baseline,
        left_by_others: set[str],
    ) -> Breach:
        """Word the part of a violation that is in `worsened`, which holds paths by their key."""
        keys = tuple(worsened)
        paths = [path for path in worsened.values() if path]
        care = self._care_for_uncommitted(violation, paths or violation.paths, before)
        if budget := _budget(self._verdict, violation):
            to_trim = files_to_trim(violation, self._verdict.contracts)
            own = [path for path in to_trim if path not in left_by_others]
            return breaches.over_budget(violation, budget, earlier[keys[0]], own, care)
        return Breach(violation.fence, keys, breaches.what_to_mend(violation, paths) + care)

    def _arrival(self, moves: Sequence[reflog.Move]) -> str | None:
        """Return the commit that the turn checked out or pulled, and so does not answer for."""
        made = set()
        arrival = None
        for move in moves:
            if not move.is_arrival:
                made.add(move.commit)
            elif move.commit not in made:
                arrival = move.commit
        if arrival and self._repo.is_reachable(arrival, self._work.heads):
            return arrival
        return None

    def _extent_at(self, commit: str) -> Counter[str]:
        """Measure how far a commit breaks each rule. A task has no say over a commit."""
        contracts = [contract for contract in self._verdict.contracts if not contract.is_task]
        if not contracts:
            return Counter()
        work = GitWork(self._clone.diff, self._work.measured_from, [commit])
        return _extent(evaluate(work, contracts, "land"))

    def _extent_of(self, tree: str, heads: Sequence[str]) -> Counter[str]:
        """Measure how far each rule would be broken if the work tree held these files."""
        work = GitWork(self._clone.diff, self._work.measured_from, heads, tree, place="unstaged")
        return _extent(evaluate(work, self._verdict.contracts, "land"))

    def _still_as(self, versions: Versions) -> set[str]:
        """Return the files that the work tree has in just these versions."""
        ids = self._ids(self._work.pending, versions)
        return {path for path, entry in versions.items() if ids[path] == id_of(entry)}

    def _edited_again(
        self, before: Baseline, now: Baseline, moves: Sequence[reflog.Move]
    ) -> set[str]:
        """Return the files that were out of bounds already, and have changed since."""
        is_merging = len(self._work.heads) > 1
        has_only_committed = all(move.action.startswith("commit:") for move in moves)
        if is_merging or not has_only_committed:
            return set()  # what a pull does to them is no edit
        both = before.out_of_bounds.keys() & now.out_of_bounds.keys()
        return {path for path in both if before.out_of_bounds[path] != now.out_of_bounds[path]}

    def _edited_contracts(self, before: Baseline, now: Baseline, arrival: str | None) -> list[str]:
        """Return the contract files that have changed, other than by a pull or a checkout."""
        accepted = [before.contract_files, self._contract_ids(self._work.start_tree.tree)]
        if arrival:
            accepted.append(self._contract_ids(self._repo.store.tree_of(arrival)))
        edited = []
        for path in sorted({*before.contract_files, *now.contract_files}):
            accepted_ids = [ids.get(path) for ids in accepted]
            if now.contract_files.get(path) not in accepted_ids:
                edited.append(path)
        return edited

    def _care_for_uncommitted(
        self, violation: Violation, paths: Sequence[str], before: Baseline
    ) -> str:
        """Warn where the usual ways to undo an edit would lose the person's uncommitted work."""
        at_risk = {path: before.uncommitted[path] for path in paths if path in before.uncommitted}
        if not at_risk:
            return ""
        names = breaches.quoted_paths(list(at_risk))
        warning = f" Keep the uncommitted work that was in {names} before this turn"
        snapshot = violation.contract.since
        if snapshot and violation.fence in MENDED_BY_UNDOING:
            command = self._command_to_restore(snapshot, at_risk)
            if command:
                return f"{warning}: run {command}."
        return f"{warning}: git checkout, git restore or rm would lose it."

    def _command_to_restore(self, snapshot: str, wanted_ids: dict[str, str]) -> str | None:
        """Return a command that restores files from a task's snapshot, if it holds them all."""
        tree = self._repo.store.tree_of(self._repo.resolve(snapshot) or snapshot)
        if "" in wanted_ids.values() or self._ids(tree, wanted_ids) != wanted_ids:
            return None
        pathspecs = [f":(top,literal){path}" for path in wanted_ids]
        return breaches.quoted_command(["git", "restore", f"--source={snapshot}", "--", *pathspecs])

    def _ids(self, tree: str | None, paths: Iterable[str]) -> dict[str, str]:
        """Return each file's object id in a tree, or "" for one that is not there."""
        files = TreeFiles(self._clone.diff, tree)
        return {path: id_of(files.entry(path)) for path in paths}

    def _contract_ids(self, tree: str | None) -> dict[str, str]:
        ids = self._ids(tree, breaches.contract_names(self._verdict.contracts))
        return {path: oid for path, oid in ids.items() if oid}

    def _uncommitted_ids(self) -> dict[str, str]:
        diff = self._clone.diff
        committed = diff.files_at(self._clone.head).tree
        deltas = diff.trees.compare(committed, self._work.pending)
        return {delta.path: id_of(delta.new) for delta in deltas}


def _is_worth_telling(violation: Violation) -> bool:
    """True for what blocks, and for a warning. What is waived has been decided by a person."""
    return violation.blocking or only_warns(violation.fence, violation.contract)


def _extent(verdict: Verdict) -> Counter[str]:
    """Measure how far each rule is broken: a budget's use, or else how often."""
    broken: Counter[str] = Counter()
    for violation in verdict.violations:
        if not _is_worth_telling(violation):
            continue
        budget = _budget(verdict, violation)
        for key in _paths_by_key(verdict, violation):
            if budget:
                broken[key] = budget.used
            else:
                broken[key] += 1
    return broken


def _paths_by_key(verdict: Verdict, violation: Violation) -> dict[str, str]:
    """Give each path of a violation its key. A budget is broken as a whole, so its path is ""."""
    paths = violation.paths
    if not paths or _budget(verdict, violation):
        paths = ("",)
    return {breaches.rule_key(violation.contract, violation.fence, path): path for path in paths}


def _budget(verdict: Verdict, violation: Violation) -> Budget | None:
    for budget in verdict.budgets:
        if budget.fence == violation.fence and budget.contract.label == violation.contract.label:
            return budget
    return None
