"""The work that the engine judges."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from git_fence.fences.settings import BaseSetting
from git_fence.model.change import Change
from git_fence.model.globs import Globs
from git_fence.model.remedy import WorkState
from git_fence.model.waivers import Consent, Waiver


class Origin(NamedTuple):
    """Where some work starts, and what it means for the repository."""

    base: str | None = None  # its name
    start: str | None = None  # the commit measured from
    leaves_pin: bool = False  # its history does not descend from a pinned base
    supplies_contract: bool = False  # once accepted, it is where the contract is read from
    founds_repository: bool = False  # a first commit, which brings the contract with it


class Work:
    """One change that is already at hand, such as a patch. `GitWork` reads a repository."""

    maybe_edited: Change | None = None  # files that a patch names, and may or may not change

    def __init__(
        self,
        result: Change,
        history: Iterable[Change] = (),
        waivers: Iterable[Waiver] = (),
        state: WorkState | None = None,
        consent: Consent | None = None,
        maybe_edited: Change | None = None,
    ) -> None:
        """`consent` is None where nobody could vouch for it, as in a hook. Then none is needed."""
        self.consent = consent
        self.maybe_edited = maybe_edited
        self._result = result
        self._history = list(history)
        self._waivers = list(waivers)
        self.state = state or WorkState()
        self.origin = Origin()

    def result(self) -> Change:
        """Return everything since the base, together."""
        return self._result

    def steps(self) -> Sequence[Change]:
        """Return each commit alone, for `scope: commit`."""
        return [self.result()]

    def since(self, snapshot: str) -> Change:
        """Return everything since a task began."""
        return self.result()

    def written_since(self, snapshot: str, written: Change) -> Change:
        """Return the part of one commit of `history` that a task answers for."""
        return written

    def before_this_commit(self) -> Change | None:
        """Return the result as it was in HEAD, if a commit is being made."""
        return None

    def history(self) -> Iterable[Change]:
        """Give what each new commit wrote, oldest first."""
        return self._history

    def overwritten(self, protected: Globs) -> Change:
        """Return the protected files of the branch landed on that the work's merges replace."""
        return Change()

    def waivers(self) -> Sequence[Waiver]:
        return self._waivers

    def has_base(self, setting: BaseSetting) -> bool:
        """True if a contract could name this base, once the work is accepted."""
        return True
