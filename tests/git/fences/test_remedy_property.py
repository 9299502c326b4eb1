"""In any clone, a suggested command mends its violation or refuses, and never loses work."""

import random
import re
from typing import NamedTuple

import pytest

from support import DEPTH, Repo, lines, project, snapshot

CONTRACT = {
    "max_files": 14,
    "max_diff_lines": 150,
    "forbidden_globs": [".env", "*.pem"],
    "read_only_globs": ["vendor/"],
    "allowed_globs": ["**", "!outside/"],
    "allow_binary": False,
    "max_file_bytes": 5000,
}
START = {"vendor/lib.py": lines(9, "v"), "vendor/old.py": lines(9, "o"), "src/b.py": lines(9, "b")}
# Each makes the edits that break one fence. `n` makes the text differ from the last time.
OFFENCES = [
    lambda n: {".env": f"secret {n}\n"},
    lambda n: {"src/-it's $HOME [1]*.pem": f"key {n}\n"},
    lambda n: {"src/b.py": None, "src/b.pem": START["src/b.py"]},
    lambda n: {"vendor/lib.py": f"edit {n}\n" + START["vendor/lib.py"]},
    lambda n: {"vendor/old.py": None},
    lambda n: {"outside/é.txt": f"{n}\n"},
    lambda n: {"logo.png": b"\0%d" % n},
    lambda n: {"dump.sql": f"{n}" * 6000},
    lambda n: {f"src/part{k}.py": lines(60, f"p{n}{k}") for k in range(3)},
    lambda n: {"contract.json": None},
]
SITUATIONS = ["on it", "detached", "mid-merge", "mid-rebase", "on another branch", "in a worktree"]
CLONES_FOR_EACH = 2 * DEPTH
GOOD_REASONS = ("is under way",)


class Clone(Repo):
    """The branch `work` has pushed, foreign and merged commits, and breaks the contract."""

    def __init__(self, folder, situation, seed):
        self.rng = rng = random.Random(seed)
        self.situation = situation
        contract = CONTRACT | {"scope": rng.choice(["branch", "branch", "commit"])}
        source = project(folder / "source", contract, START)
        super().__init__(source.clone(folder / "remote.git", "--bare").clone(folder / "clone").path)
        self.offences = [OFFENCES[seed % len(OFFENCES)], rng.choice(OFFENCES)]
        self._write_history()
        self._leave_it_in_its_situation(folder)
        self._leave_it_dirty()
        self.here = self.path / rng.choice([".", "src"])

    def _offend(self, offence=None):
        edits = (offence or self.rng.choice(self.offences))(self.rng.randint(1, 9))
        self.write({p: text for p, text in edits.items() if text or (self.path / p).exists()})

    def _work(self, *options):
        name = f"src/w{self.rng.getrandbits(24)}.py"
        self.stage({name: lines(2, name)})
        self.git("commit", "-qm", f"Add {name}", *options)

    def _write_history(self):
        rng = self.rng
        self.git("switch", "-qc", "work")
        self._work("--author=B <b@example.com>")
        steps = ["push", "merge", "main", "upstream", "parent", "offend", "offend", "undo"]
        chosen = rng.sample(steps, rng.randint(1, 5))
        chosen.insert(rng.randint(len(chosen) - 1, len(chosen)), "surely offend")
        for step in chosen:
            if step == "push":
                self.git("push", "-q", "origin", "work")
            elif step == "parent":
                self.git("branch", "parent")
                self.git("branch", "-q", "--set-upstream-to=parent")
            elif step.endswith("offend"):
                self._offend(self.offences[0] if step == "surely offend" else None)
                self._work()
            elif step == "undo":
                self.git("restore", "--source=main", "--", ":/", ":!src/w*")
                self._work()
            else:
                self._merge_in(step)
        if rng.random() < 0.3:
            self.git("branch", "copy")

    def _merge_in(self, kind):
        """A colleague's branch, or a base that has moved on and has edited a read-only file."""
        self.git("switch", "-q", "--detach", "origin/main")
        if kind == "upstream":
            self.write({"vendor/lib.py": START["vendor/lib.py"] + "accepted\n"})
        self._work("--author=C <c@example.com>")
        if kind != "merge":
            remote = "origin" if kind == "main" else kind
            self.git("update-ref", f"refs/remotes/{remote}/main", "HEAD")
        self.git("switch", "-q", "work")
        self.git("merge", "-q", "--no-edit", "-Xours", "-")

    def _leave_it_in_its_situation(self, folder):
        if self.situation == "detached":
            self.git("switch", "-q", "--detach")
        elif self.situation == "in a worktree":
            self.git("worktree", "add", "-q", "-b", "other", folder / "tree", "main")
            self.path = folder / "tree"
        elif self.situation != "on it":
            self.commit({"both": "work\n"})
            self.git("switch", "-qc", "other", "main")
            self.commit({"both": "other\n", "theirs": "1\n"})
            if self.situation != "on another branch":
                self.git("switch", "-q", "work")
                self.git(self.situation.removeprefix("mid-"), "other", code=None)
                self.stage({"both": "resolved\n"})

    def _leave_it_dirty(self):
        self._offend()
        self.stage({"wip": "staged\n"})
        self.write({"wip": "edited since\n", "untracked": "1\n"})
        if self.rng.random() < 0.3:
            self._offend()


class State(NamedTuple):
    refs: dict
    head: str
    files: dict
    staged: dict
    tree: dict
    log: list
    pushed: set

    @classmethod
    def of(cls, clone):
        def listing(*command):
            rows = clone.run("git", *command).out.split("\0")[:-1]
            return {row.partition("\t")[2]: row.partition("\t")[0] for row in rows}

        own = clone.git("rev-list", "work").split()
        return cls(
            refs={name: oid for oid, name in map(str.split, clone.git("show-ref").splitlines())},
            head=clone.git("-c", "advice.statusHints=false", "status", "-uno").partition("\n")[0],
            files={
                (folder, path): data
                for folder in clone.path.parent.glob("[ct]*")
                for path, data in snapshot(folder).items()
                if path.parts[0] != ".git" or path.name == "MERGE_HEAD"
            },
            staged=listing("ls-files", "-sz"),
            tree=listing("ls-tree", "-rz", "work"),
            log=sorted(clone.git("log", "--format=%an %ad %s", "work").splitlines()),
            pushed=set(own) & set(clone.git("rev-list", "--remotes").split()),
        )


def apart_from(paths, listing):
    return {path: entry for path, entry in listing.items() if path not in paths}


def assert_nothing_lost(clone, before, after, paths, said):
    assert (after.files, after.head) == (before.files, before.head)
    assert (after.log, after.pushed) == (before.log, before.pushed)
    assert apart_from(paths, after.staged) == apart_from(paths, before.staged)
    assert apart_from(paths, after.tree) == apart_from(paths, before.tree)
    moved = {ref for ref in before.refs if after.refs.get(ref) != before.refs[ref]}
    assert moved <= {"refs/heads/work", "refs/heads/other"}
    kept = clone.git("rev-list", "--objects", "--all", "--reflog", "--indexed-objects")
    for path in paths & before.staged.keys():
        blob = before.staged[path].split()[1]
        if blob not in kept and blob[:12] not in said:
            assert clone.git("hash-object", "--", path) == blob


def follow_remedies(clone, question):
    """Runs one suggested command after another, and returns how many of them worked."""
    worked, tried = 0, []
    report = clone.report(*question[1:], command=question[0])
    while found := next(
        (v for v in report["violations"] if v["remedy"]["command"] not in [None, *tried]), None
    ):
        command = found["remedy"]["command"]
        tried.append(command)
        paths = {re.sub(r"^:(/|\(top,literal\))", "", word) for word in command if word[0] == ":"}
        assert paths <= {"src/b.py", *(path for v in report["violations"] for path in v["paths"])}
        before = State.of(clone)
        done = clone.run(*command, cwd=clone.here, code=None)
        after = State.of(clone)
        is_split = "split" in command
        if done.returncode:
            assert any(reason in done.said for reason in GOOD_REASONS), done.said
            assert after == before
            continue
        worked += 1
        assert_nothing_lost(clone, before, after, paths, done.said)
        if is_split:
            pieces = [ref for ref in after.refs if ref not in before.refs]
            assert pieces
            assert all(clone.report(piece)["ok"] for piece in pieces)
            continue
        report = clone.report(*question[1:], command=question[0])
        for left in report["violations"]:
            if (left["fence"], left["paths"]) == (found["fence"], found["paths"]):
                # The file stays in the work tree, where only `status` looks.
                assert question == ("status",), (command, left)
                assert left["remedy"]["command"] is None, (command, left)
    return worked


@pytest.mark.parametrize("situation", SITUATIONS)
def test_a_remedy_mends_or_refuses_and_loses_nothing(tmp_path, situation):
    first, worked = SITUATIONS.index(situation) * CLONES_FOR_EACH, 0
    for seed in range(first, first + CLONES_FOR_EACH):
        print("seed", seed)
        clone = Clone(tmp_path / str(seed), situation, seed)
        questions = [("check", "--staged"), ("check", "work"), ("status",)]
        clone.rng.shuffle(questions)
        worked += sum(follow_remedies(clone, question) for question in questions)
    assert worked >= 2


def test_a_fork_and_a_mix_of_committed_and_staged_paths(tmp_path):
    """Drop refused both of these, though the report suggested it."""
    clone = project(tmp_path / "source", CONTRACT, START).clone(tmp_path / "clone")
    clone.git("switch", "-qc", "work")
    clone.git("update-ref", "refs/remotes/upstream/main", clone.commit({"vendor/lib.py": "new\n"}))
    clone.commit({"vendor/lib.py": "mine\n", ".env": "1"})
    clone.stage({"src/a.pem": "2"})
    for _ in range(3):
        found = clone.report("--staged")["violations"][0]
        clone.run(*found["remedy"]["command"], cwd=clone.path / "src")
    assert clone.report("--staged")["ok"]
    assert clone.git("show", ":vendor/lib.py") == "new"


def test_split_is_offered_only_where_it_can_cut(tmp_path):
    repo = project(tmp_path, {"max_diff_lines": 10})
    for name, sizes in (("at-once", [20]), ("in-steps", [10, 20])):
        repo.git("switch", "-qc", name, "main")
        for size in sizes:
            repo.commit({"table.csv": lines(size)})
    assert repo.report("at-once")["violations"][0]["remedy"]["command"] is None
    repo.run(*repo.report("in-steps")["violations"][0]["remedy"]["command"])
    assert repo.report("in-steps-2")["diff_lines"] == 10
