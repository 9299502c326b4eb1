"""The verdict on each ref of a push, before it leaves the clone."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from subprocess import TimeoutExpired

from git_fence.bases import forks
from git_fence.bases.base import NO_BASE, Base, moving
from git_fence.bases.git_work import GitWork
from git_fence.bases.walk import Walk
from git_fence.contract.layers import only
from git_fence.engine.evaluate import evaluate
from git_fence.engine.work import Work
from git_fence.errors import FenceError
from git_fence.fences.paths import FORBIDDEN_GLOBS
from git_fence.git.ancestry import merge_bases
from git_fence.git.refs import HEADS, ORIGIN, TAGS, UPSTREAM, Refs, short_name
from git_fence.git.updates import Update
from git_fence.local.checks import judge
from git_fence.local.clone import Clone
from git_fence.local.push_input import UNKNOWN
from git_fence.model.change import Change
from git_fence.model.verdict import Verdict

_FIRST_PUSH = "first push, with no base yet: only forbidden paths were checked"
_ASK_SECONDS = 20


class Push:
    def __init__(self, clone: Clone, updates: Sequence[Update], url: str | None) -> None:
        """Deletions, and refs such as notes, are left for a server to rule on."""
        self._clone = clone
        self._repo = clone.repo
        self._url = url
        self._updates = [update for update in updates if update.is_judged and not update.deletes]
        self._widened = cache(clone.widened)
        self._reported = cache(self._look_up_reported)
        self._walk: Walk | None = None

    def verdicts(self) -> Iterator[tuple[Update, Verdict]]:
        for update in self._updates:
            yield update, self._judge(update)

    def _judge(self, update: Update) -> Verdict:
        tip = self._tips[update]
        branch = None if update.is_tag else self._local_branch(update)
        lands = self._lands(update)
        base = self._base(update, branch, lands)
        if base is None:
            return self._first_push(tip, branch)
        nothing_new = Verdict(self._clone.contracts, base=base.name)
        if self._tags_pushed_work(update):
            return nothing_new
        # Most refs of a push have the same base, and can share the first one's walk.
        if self._walk is None:
            tips = [at for each, at in self._tips.items() if not self._tags_pushed_work(each)]
            self._walk = Walk(self._clone.diff, tips, base.commits)
        if lands:
            work = self._work(base, [tip], branch, self._destination(update))
            verdict = judge(self._clone, work, "land", lands=True)
            if not verdict.ok and (first := self._base_branch_within(update)):
                advice = f"it holds the new work of {first}; push that alone first, and it is free"
                verdict = verdict.with_notice(advice)
        else:
            verdict = judge(self._clone, self._work(base, [tip], branch), "push")
        if verdict.ok and branch and base.unpushed:
            return self._refused_parent(update, branch, base) or verdict
        # A branch of the same push is judged in a tag's place, and blocks for both.
        is_refused_tag = update.is_tag and not verdict.ok
        if is_refused_tag and (self._has_branch_at(tip) or self._is_tagged_there(tip)):
            return nothing_new
        return verdict

    def _work(
        self, base: Base, heads: Sequence[str], branch: str | None, destination: str | None = None
    ) -> GitWork:
        return GitWork(
            self._clone.diff,
            base,
            heads,
            branch=branch,
            shared=self._walk,
            find_base=self._clone.bases.find,
            destination=destination,
        )

    def _destination(self, update: Update) -> str | None:
        """Return the tip that the remote's base branch has before this push."""
        if update.old == UNKNOWN:
            return self._clone.destination_of(update.branch)
        reported = self._reported(update)
        return reported.tip if reported else None

    def _lands(self, update: Update) -> bool:
        return update.branch is not None and self._clone.is_base_branch(update.branch)

    def _base_branch_within(self, update: Update) -> str | None:
        """Return another base branch of this push that is merged into this one."""
        own_tip = self._tips[update]
        for other, tip in self._tips.items():
            if tip != own_tip and self._lands(other) and self._repo.is_reachable(tip, [own_tip]):
                return other.branch
        return None

    def _has_branch_at(self, commit: str) -> bool:
        return any(update.branch and tip == commit for update, tip in self._tips.items())

    def _refused_parent(self, update: Update, branch: str, base: Base) -> Verdict | None:
        """Return the refusal of an unpushed parent, if any. The push takes its commits along."""
        clone = self._clone
        tip = self._tips[update]
        root = self._base(update, None, lands=False)
        assert root
        in_this_push = {self._local_branch(each) for each in self._updates}
        seen = {branch}
        while base.parent and base.unpushed:
            name = short_name(base.parent)
            if name in seen or name in in_this_push:
                return None
            seen.add(name)
            parents_tips = base.unpushed
            held = merge_bases(self._repo, [tip], parents_tips)
            if not self._repo.rev_list(held, [], "--not", "--remotes"):
                return None
            base = clone.with_parent(root, name)
            verdict = judge(clone, self._work(base, parents_tips, name), "push")
            if verdict.ok:
                continue
            # The child may bring what the parent lacks, such as the test.
            if not evaluate(self._work(base, [tip], branch), clone.contracts, "push").ok:
                notice = f"this is the verdict on {name}, whose unpushed commits {branch} holds"
                return verdict.with_notice(notice)
        return None

    @cached_property
    def _tips(self) -> dict[Update, str]:
        tips = {}
        for update in self._updates:
            tip = self._repo.store.peel(update.new)
            if tip is None:
                raise FenceError(f"{update.ref} is not a commit, so it cannot be judged")
            tips[update] = tip
        return tips

    def _tags_pushed_work(self, update: Update) -> bool:
        return update.is_tag and self._tips[update] not in self._unpushed_tagged

    @cached_property
    def _unpushed_tagged(self) -> set[str]:
        """The tagged commits that the remote lacks. One walk serves all, since it is slow."""
        tips = {tip for update, tip in self._tips.items() if update.is_tag}
        remotes = [f"--glob={prefix}*" for prefix in {self._clone.remote, ORIGIN}]
        return tips.intersection(self._repo.rev_list(tips, [], "--not", *remotes))

    @cached_property
    def _on_remote(self) -> Refs:
        return self._repo.refs(self._clone.remote, ORIGIN)

    def _local_branch(self, update: Update) -> str | None:
        if update.source == "HEAD" or (not update.source and update.new == self._clone.head):
            return self._clone.branch
        if update.source.startswith(HEADS):
            return update.source.removeprefix(HEADS)
        return None

    def _base(self, update: Update, branch: str | None, lands: bool) -> Base | None:
        clone = self._clone
        base = clone.base
        if base and (base.pinned or clone.bases.given):
            return base
        if base is None or not self._is_evidence(base, update):
            return self._whatever_the_remote_has(update)
        # Our copy of a base branch may be stale, and the remote has just said where it is.
        for reported in self._reported_bases:
            base = base.plus(reported)
        if lands:
            return self._widened(base, (UPSTREAM,))
        base = self._widened(base, (ORIGIN, UPSTREAM))
        if branch:
            base = clone.with_parent(base, branch, pushed_as=update.branch)
        return base._replace(if_unrelated=partial(self._last_pushed, update))

    def _whatever_the_remote_has(self, update: Update) -> Base | None:
        base = self._reported(update)
        if base is None and self._on_remote:
            base = moving(self._on_remote)
        if base is None:
            return None
        return self._widened(base, (UPSTREAM,))

    def _is_evidence(self, base: Base, update: Update) -> bool:
        """True if the base shows what the remote has accepted. A local branch may not."""
        if not any(ref.startswith(HEADS) for ref in base.refs):
            return True
        if not self._on_remote or update.ref in base.refs:
            return False
        # As in `git push origin main:other`, or a tag on main's unpushed work.
        return not self._repo.is_reachable(update.new, base.commits)

    @cached_property
    def _reported_bases(self) -> list[Base]:
        reported = [self._reported(update) for update in self._updates if self._lands(update)]
        return [base for base in reported if base]

    def _look_up_reported(self, update: Update) -> Base | None:
        """Return where the remote says that this ref is, if we have that commit."""
        if update.creates:
            return None
        old = self._repo.resolve(update.old)
        if old is None:
            return None
        return Base(f"the remote's {short_name(update.ref)}", (old,))

    def _last_pushed(self, update: Update) -> Base | None:
        if update.branch is None:
            return None
        if update.old == UNKNOWN:
            return forks.last_pushed(self._repo, update.branch)
        return self._reported(update)

    def _first_push(self, tip: str, branch: str | None) -> Verdict:
        commits = GitWork(self._clone.diff, NO_BASE, [tip], branch=branch)
        work = Work(Change(), commits.history(), state=commits.state)
        contracts = [only(each, FORBIDDEN_GLOBS.name) for each in self._clone.contracts]
        return evaluate(work, contracts, "push").with_notice(_FIRST_PUSH)

    def _is_tagged_there(self, commit: str) -> bool:
        """Ask the remote whether one of its tags holds a commit. A clone does not record that."""
        tags = self._repo.refs(f"--contains={commit}", TAGS)
        pushed = {update.ref for update in self._updates}
        others = {oid for ref, oid in tags.items() if ref not in pushed}
        if not others or not self._url:
            return False
        ask = ("ls-remote", "--tags", "--", self._url)
        try:
            listing = self._repo.git.run(
                *ask, env={"GIT_TERMINAL_PROMPT": "0"}, timeout=_ASK_SECONDS
            )
        except (FenceError, TimeoutExpired):
            return False
        return not others.isdisjoint(listing.decode(errors="replace").split())
