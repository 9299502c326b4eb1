"""Ask the engine what a file costs, and whether the step from one tree to another holds."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from git_fence.bases.git_work import GitWork
from git_fence.contract.layers import with_areas
from git_fence.engine.evaluate import evaluate
from git_fence.engine.lifting import is_lifted
from git_fence.engine.views import part_for
from git_fence.engine.work import Work
from git_fence.fences.fence import Meter
from git_fence.fences.registry import FENCES
from git_fence.fences.tests import REQUIRED_TEST_GLOBS, TESTS_NEEDED_FOR
from git_fence.git.diff import Start
from git_fence.model.change import Change, FileChange, Repeats
from git_fence.model.contract import Contract
from git_fence.model.verdict import Verdict, Violation
from git_fence.planning.packing import Weight

SIZE_FENCES = {fence.name for fence in FENCES if fence.meter}
_LEAST_EFFORT_FOR_A_FILE = 4000


class NoSplit(Exception):
    """No split fits. The `hints` say what might help."""

    def __init__(self, cause: str, *hints: str) -> None:
        super().__init__(cause, *hints)
        self.cause = cause
        self.hints = hints


class OutOfEffort(Exception):
    """The search was given up, so nothing is known."""


class Limit(NamedTuple):
    meter: Meter
    most: int
    contract: Contract

    def cost(self, change: Change) -> int:
        return self.meter.read(part_for(change, self.contract), self.contract)


def problems_in(verdict: Verdict) -> list[Violation]:
    """Return what blocks, and any excess of size, even if it only warns or is waived."""
    return [found for found in verdict.violations if found.blocking or found.fence in SIZE_FENCES]


def describe(found: Violation) -> str:
    if found.contract.label:
        return f"{found.fence} ({found.contract.label}): {found.message}"
    return f"{found.fence}: {found.message}"


class Judge:
    def __init__(self, work: GitWork, contracts: Sequence[Contract], effort: float) -> None:
        """`effort` is how many bytes of files all trials together may look at."""
        self._effort = effort
        self._work = work
        self.diff = work.diff
        self.store = work.repo.store
        self.contracts = contracts
        self.with_areas = list(with_areas(contracts))
        self._base = work.result().base
        self._waivers = work.waivers()
        self.limits: list[Limit] = []
        for contract in self.with_areas:
            for fence in FENCES:
                if fence.meter and contract.sets(fence.key):
                    self.limits.append(Limit(fence.meter, contract.get(fence.key), contract))
        self.asking_for_tests = [each for each in self.with_areas if self._asks_for_tests(each)]
        self.change = lru_cache(maxsize=256)(self._change)
        self.verdict = lru_cache(maxsize=256)(self._verdict)

    def _verdict(self, old_tree: str, new_tree: str) -> Verdict:
        change = self.change(old_tree, new_tree)
        self._spend(change.files)
        work = Work(change, waivers=self._waivers)
        return evaluate(work, self.contracts, "land")

    def problems(self, old_tree: str, new_tree: str) -> list[Violation]:
        return problems_in(self.verdict(old_tree, new_tree))

    def exceeded(
        self, files: Sequence[FileChange], share: float = 1, repeats: Repeats | None = None
    ) -> Limit | None:
        """Return the first budget that the files are over. `share` narrows those for lines."""
        self._spend(files)
        change = Change(tuple(files), base=self._base, repeats=repeats)
        for limit in self.limits:
            most: float = limit.most
            if limit.meter.unit == "line":
                most *= share
            if limit.cost(change) > most:
                return limit
        return None

    def weigh(self, file: FileChange) -> Weight:
        alone = Change((file,), base=self._base)
        needs = 0
        gives = 0
        for bit, contract in enumerate(self.asking_for_tests):
            change = part_for(alone, contract)
            if REQUIRED_TEST_GLOBS.is_broken(change, contract):
                needs |= 1 << bit
            elif change.files and _holds_a_test(change, contract):
                gives |= 1 << bit
        costs = tuple(limit.cost(alone) for limit in self.limits)
        return Weight(costs, needs, gives)

    def _spend(self, files: Sequence[FileChange]) -> None:
        if self._effort == math.inf:
            return
        self._effort -= sum(max(file.content.size, _LEAST_EFFORT_FOR_A_FILE) for file in files)
        if self._effort < 0:
            raise OutOfEffort

    def _change(self, old_tree: str, new_tree: str) -> Change:
        return self._work.change_from(Start(old_tree), new_tree)

    def _asks_for_tests(self, contract: Contract) -> bool:
        if not contract.sets(REQUIRED_TEST_GLOBS.key):
            return False
        return not is_lifted(REQUIRED_TEST_GLOBS.name, contract, self._waivers)


def _holds_a_test(change: Change, contract: Contract) -> bool:
    """True if the change would meet `required_test_globs` even where every file needs a test."""
    values = dict(contract.values)
    values.pop(TESTS_NEEDED_FOR.name, None)
    return not REQUIRED_TEST_GLOBS.is_broken(change, Contract(values))
