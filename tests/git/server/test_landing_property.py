"""Random pushes to a guarded remote get the verdict of an oracle written from the manual.

The oracle shares no code with git-fence, and asks git nothing. Each commit adds files of its own
or rewrites the one-line contract, so the size of any work is a sum over its commits.
"""

import json
import random
from dataclasses import dataclass, field
from itertools import product

import pygit2
import pytest

from support import BIN, Repo, fence, lines, seeds

POLICY_LIMIT = 24
CEILING = 15
APPROVER, BOT, ANYONE = "ann", "bot", "cy"
UNKNOWN = None  # a hook cannot tell who will push
POLICY = {
    "max_diff_lines": POLICY_LIMIT,
    "forbidden_globs": ["*.env"],
    "enforce": {"max_diff_lines": "land"},
}
AUTHOR = pygit2.Signature("A", "a@example.invalid")


@dataclass(eq=False)
class Commit:
    oid: str
    parents: list
    files: dict
    contract: tuple  # a serial number, the limit and the base
    lines: int = 0
    is_secret: bool = False
    is_waiver: bool = False
    edits_contract: bool = False
    history: set = field(default_factory=set)


def own_commits(tip, accepted):
    return tip.history.difference(*(commit.history for commit in accepted))


def keeps(commits, limit, who=ANYONE):
    """The contract's limit can be waived, and the policy's cannot."""
    size = sum(c.lines for c in commits) + 2 * any(c.edits_contract for c in commits)
    has_consent = who in (APPROVER, UNKNOWN) and any(commit.is_waiver for commit in commits)
    is_waived = size <= CEILING and (has_consent or who == BOT)
    has_secret = any(commit.is_secret for commit in commits)
    return not has_secret and size <= POLICY_LIMIT and (size <= limit or is_waived)


def parts(tip, accepted):
    """Each merged branch with the waivers straight after its merge, and each run of commits."""
    new, line = own_commits(tip, accepted), []
    while tip in new:
        line.insert(0, tip)
        tip = tip.parents[0]
    found, landed, last_merge, run = [], list(accepted), [], None
    for commit in line:
        if len(commit.parents) > 1:
            last_merge, run = [], None
            for branch in commit.parents[1:]:
                last_merge.append(own_commits(branch, [*landed, commit.parents[0]]))
                landed.append(branch)
            found += last_merge
        elif commit.is_waiver and last_merge:
            for part in last_merge:
                part.add(commit)
        else:
            if run is None:
                last_merge, run = [], set()
                found.append(run)
            run.add(commit)
    return found


def may_land(tip, accepted, limit, who=ANYONE):
    if keeps(own_commits(tip, accepted), limit):
        return True
    return all(keeps(part, limit, who) for part in parts(tip, accepted))


def should_accept(branches, ref, tip, who):
    if not ref.startswith("refs/heads/"):
        return True
    _, limit, base = branches["main"].contract
    accepted = [branches[name] for name in base if name in branches]
    name = ref.removeprefix("refs/heads/")
    if name not in base:  # size is due only at landing
        return not any(commit.is_secret for commit in own_commits(tip, accepted))
    if not may_land(tip, accepted, limit, who):
        return False
    new_base = tip.contract[2]
    if name != "main" or new_base == base:
        return True
    if isinstance(new_base, str):  # the id of a commit that is on no branch
        return False
    added = [branches[name] for name in new_base if name in branches]
    return all(may_land(other, [*accepted, tip], POLICY_LIMIT) for other in added)


class Team:
    """Makes random work, and knows what the remote holds."""

    def __init__(self, folder, seed):
        self.rng, self.serial = random.Random(seed), 0
        self.clone = Repo.init(folder / "clone")
        self.objects = pygit2.Repository(self.clone.path)
        start = self.commit([], contract=(0, 10, ("main", "develop")))
        self.branches, self.topics = {"main": start, "develop": start}, []
        for name in self.branches:
            self.clone.git("update-ref", f"refs/heads/{name}", start.oid)
        self.remote = self.clone.clone(folder / "remote.git", "--bare")
        (folder / "policy.json").write_text(json.dumps(POLICY))
        fence("server", "install", self.remote.path, "--policy", folder / "policy.json")
        self.clone.git("config", "fence.policy", folder / "policy.json")
        self.clone.git("remote", "add", "origin", self.remote.path)
        self.clone.git("fetch", "origin")

    def commit(self, parents, size=0, *, secret=False, waiver=False, contract=None):
        self.serial += 1
        files = {name: text for parent in parents for name, text in parent.files.items()}
        if size:
            files[f"{self.serial}.{'env' if secret else 'py'}"] = lines(size, str(self.serial))
        serial, limit, base = contract or max((p.contract for p in parents), key=lambda c: c[0])
        keys = {"max_diff_lines": limit, "base": base, "notes_file": f"{serial}.md"}
        keys |= {"waivable": {"max_diff_lines": CEILING}, "enforce": {"max_diff_lines": "land"}}
        keys |= {"approvers": [APPROVER.upper()], "exempt_accounts": [BOT]}
        tree = self.objects.TreeBuilder()
        for name, text in {**files, "contract.json": json.dumps(keys) + "\n"}.items():
            tree.insert(name, self.objects.create_blob(text.encode()), 0o100644)
        message = f"{self.serial}\n" + "\nFence-Waive: max_diff_lines agreed\n" * waiver
        ids = [parent.oid for parent in parents]
        oid = str(self.objects.create_commit(None, AUTHOR, AUTHOR, message, tree.write(), ids))
        made = Commit(oid, parents, files, (serial, limit, base), size, secret, waiver)
        made.edits_contract = contract is not None
        made.history = {made}.union(*(parent.history for parent in parents))
        return made

    def topic(self):
        rng = self.rng
        tip = rng.choice(
            [self.branches["main"]] * 3 + [self.branches["develop"], *self.topics[-1:]]
        )
        tip = self.commit([tip], rng.choice([3, 6, 6, 9, 12, 30]), secret=rng.random() < 0.1)
        if rng.random() < 0.3:
            tip = self.commit([tip], waiver=True)
        self.topics.append(tip)
        return tip

    def landing(self, branch):
        rng, tip = self.rng, self.branches[branch]
        for step in rng.choices(["merge", "octopus", "commit", "waive"], [6, 1, 2, 2], k=3):
            if step == "commit":
                tip = self.commit([tip], rng.choice([2, 6, 12]))
            elif step == "waive":
                tip = self.commit([tip], waiver=True)
            else:
                known = [each for each in self.topics[-3:] if each not in tip.history]
                merged = [rng.choice(known) if known and rng.random() < 0.3 else self.topic()]
                if step == "octopus":
                    merged.append(self.commit([self.branches[branch]], 6))
                tip = self.commit([tip, *merged])
        return tip

    def next_push(self):
        rng, main = self.rng, self.branches["main"]
        kind = rng.choices(["main", "develop", "topic", "unjudged", "edit"], [8, 2, 3, 1, 3])[0]
        if kind in ("main", "develop"):
            return f"refs/heads/{kind}", self.landing(kind)
        if kind == "topic":
            tip = self.topic()
            return f"refs/heads/topic-{self.serial}", tip
        if kind == "unjudged":
            self.unjudged = self.commit([main], 40, secret=True)
            self.topics.append(self.unjudged)
            return f"refs/pull/{self.serial}/head", self.unjudged
        bases = [("main",), ("main", "develop")]
        bases += [("main", name) for name in list(self.branches)[2:][-3:]]
        if self.unjudged:
            bases.append(self.unjudged.oid)
        contract = (self.serial + 1, rng.choice([10, 14]), rng.choice(bases))
        return "refs/heads/main", self.commit([main], contract=contract)

    unjudged = None

    def push(self, ref, tip, who):
        command = ("git", "push", "origin", f"{tip.oid}:{ref}")
        return self.clone.run(*command, env={"REMOTE_USER": who}, code=None)

    def ci_accepts(self, tip, who):
        """An approver approves another's pull request. Anyone else opens one."""
        flags = ("--opened-by", who, "--approved-by", who)
        if who == APPROVER:
            flags = ("--opened-by", ANYONE, "--approved-by", who)
        return self.clone.report("--target", "main", *flags, tip.oid)["ok"]

    def hook_accepts(self, ref, tip):
        old = self.branches[ref.removeprefix("refs/heads/")]
        update = f"{tip.oid} {tip.oid} {ref} {old.oid}\n"
        done = self.clone.run(
            BIN / "git-fence", "hook", "pre-push", "origin", stdin=update, code=None
        )
        assert done.returncode in (0, 1), done.said
        return done.returncode == 0


@pytest.mark.parametrize("seed", seeds(1))
def test_the_remote_and_the_push_hook_agree_with_the_oracle(tmp_path, seed):
    team, verdicts = Team(tmp_path, seed + 1), set()
    for number in range(20):
        ref, tip = team.next_push()
        who = [APPROVER, ANYONE, APPROVER, BOT][number % 4]
        expected = should_accept(team.branches, ref, tip, who)
        if ref == "refs/heads/main" and not isinstance(tip.contract[2], str):
            in_the_hook = should_accept(team.branches, ref, tip, UNKNOWN)
            assert team.hook_accepts(ref, tip) == in_the_hook, f"push {number}, in the clone"
        pushed = team.push(ref, tip, who)
        assert (pushed.returncode == 0) == expected, f"push {number}: {pushed.said}"
        assert "could not check" not in pushed.said
        if expected and ref.startswith("refs/heads/"):
            team.branches[ref.removeprefix("refs/heads/")] = tip
        verdicts.add(expected)
    assert verdicts == {True, False}


def test_the_hook_ci_and_the_remote_agree_on_ceilings_and_consent(tmp_path):
    team, verdicts = Team(tmp_path, 3), set()
    cases = list(product([10, CEILING, CEILING + 1], [True, False], [APPROVER, ANYONE, BOT]))
    team.rng.shuffle(cases)
    for size, waiver, who in cases:
        main = team.branches["main"]
        first = team.rng.randint(1, size - 1)
        topic = team.commit([team.commit([main], first, waiver=waiver)], size - first)
        work, case = own_commits(topic, [main]), (size, waiver, who)
        tip = team.rng.choice([topic, team.commit([main, topic])])
        expected = keeps(work, 10, who)
        assert team.ci_accepts(topic, who) == expected, case
        assert team.hook_accepts("refs/heads/main", tip) == keeps(work, 10, UNKNOWN), case
        assert (team.push("refs/heads/main", tip, who).returncode == 0) == expected, case
        if expected:
            team.branches["main"] = tip
        verdicts.add(expected)
    assert verdicts == {True, False}
