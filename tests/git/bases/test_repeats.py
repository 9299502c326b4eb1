"""Moves, reverts and backports, in real histories."""

import json
import random

import pytest

from git_fence.bases import originals
from git_fence.contract.in_force import Flags
from git_fence.git.repository import Repository
from git_fence.git.run import Git
from git_fence.local import checks
from support import broken_fences, guarded, lines, project, seeds

KEYS = {
    "max_diff_lines": 20,
    "base": ["main", "release/*"],
    "count_moves": False,
    "count_reverts": False,
    "count_backports": False,
}
BIG = lines(50, "big")
OLD = lines(30, "a")


def judged(repo, revision="HEAD", **flags):
    """The counts and the reasons, without the cost of starting a command."""
    with Repository(Git(str(repo.path))) as opened:
        verdict = checks.check_revision(opened, Flags(**flags), revision)
    reasons = [saving.reason for saving in verdict.bill.savings]
    return verdict.files_touched, verdict.diff_lines, reasons


def land(repo, *commits, onto="main"):
    """Merge a branch of these commits. Return their ids."""
    repo.git("switch", "-qC", "landed", onto)
    ids = [repo.commit(files) for files in commits]
    repo.git("switch", "-q", onto)
    repo.git("merge", "-q", "--no-ff", "--no-verify", "-m", "merge", "landed")
    return ids


def work(repo, start, *command):
    """Start a branch with a revert or a pick, whose message gives nothing away."""
    repo.git("switch", "-qC", "work", start)
    repo.git(*command, "--no-commit")
    return repo.commit(message="again")


@pytest.fixture
def repo(tmp_path):
    return project(tmp_path / "repo", KEYS)


def test_a_revert_is_free_while_it_lasts(repo):
    original = repo.commit({"src/a.py": lines(15, "a") + BIG, "logo": b"\0", "empty": ""})
    repo.commit({"src/a.py": "later\n" + lines(15, "a") + BIG})
    revert = work(repo, "main", "revert", original)
    (free,) = repo.report()["free"]
    assert (free["commit"], free["original"]) == (revert, original)
    assert (free["reason"], free["files"], free["lines"]) == ("revert", 3, 65)
    assert judged(repo) == (0, 0, ["revert"])

    repo.commit({"src/a.py": "later\n" + OLD.replace("a 20\n", "edited\n")})
    assert judged(repo) == (1, 1, ["revert"])
    repo.commit({"src/a.py": "later\n" + lines(15, "a") + lines(15, "other")})
    assert judged(repo) == (1, 15, ["revert"])
    repo.commit({"src/a.py": "later\n" + lines(15, "a"), "copy": BIG})
    assert judged(repo) == (1, 50, ["revert"])  # a line that is free already pays for no move


def test_only_an_exact_revert_is_free(repo):
    repo.commit({"src/a.py": "top\nmiddle\n" + OLD + "bottom\n"})
    original = repo.commit({"src/a.py": "top\nmiddle\nbottom\n"})
    repo.git("switch", "-qc", "work")
    repo.commit({"src/a.py": "top\n" + OLD + "middle\nbottom\n"}, f"This reverts commit {original}")
    assert judged(repo) == (1, 30, [])
    repo.git("switch", "-qC", "work", "main")
    repo.commit({"src/a.py": "top\nmiddle\n" + OLD + "bottom\n", "more": "1\n"})
    assert judged(repo) == (2, 31, [])


def test_a_merge_or_one_of_its_commits_may_be_reverted(repo):
    deletion, _ = land(repo, {"src/a.py": None}, {"b": BIG})
    work(repo, "main", "revert", "-m1", "main")
    assert judged(repo) == (0, 0, ["revert"])
    work(repo, "main", "revert", deletion)
    assert judged(repo) == (0, 0, ["revert"])


def test_lines_that_no_base_branch_held_are_not_free(repo):
    repo.git("branch", "release/1")
    addition, deletion = land(repo, {"b": BIG, "src/a.py": OLD * 2}, {"b": None, "src/a.py": OLD})
    work(repo, "main", "revert", deletion)
    counts = judged(repo)
    assert counts[0] == 2
    assert counts[1] >= 50
    work(repo, "release/1", "cherry-pick", addition)
    assert judged(repo)[0] == 2


@pytest.mark.parametrize("seed", seeds(1))
def test_over_a_random_history_a_line_is_free_only_if_main_held_it(repo, seed):
    dice = random.Random(seed)
    repo.git("branch", "release/1")
    held = set(OLD.splitlines())
    commits = []
    files = {"a": "", "b": ""}
    for turn in range(3):
        edits = []
        for step in range(3):
            path = dice.choice("ab")
            new = lines(5, f"new {turn} {step}")
            files[path] = dice.choice([new, files[path] + new, new + files[path]])
            edits.append({path: files[path]})
        commits += land(repo, *edits)
        held.update("".join(files.values()).splitlines())
    for commit in commits:
        start, verb = dice.choice([("main", "revert"), ("release/1", "cherry-pick")])
        repo.git("switch", "-qfC", "work", start)
        repo.git(verb, "--no-commit", "-Xtheirs", commit, code=None)
        repo.commit(message="again")
        patch = repo.git("diff", start, "work").splitlines()
        added = {row[1:] for row in patch if row.startswith("+new")}
        assert judged(repo)[1] >= len(added - held)


def test_a_parents_commit_is_no_original(repo):
    repo.git("switch", "-qc", "below")
    repo.commit({"b": BIG})
    deletion = repo.commit({"b": None})
    work(repo, "below", "revert", deletion)
    assert judged(repo, target="below") == (1, 50, [])
    repo.git("config", "branch.work.fenceParent", "refs/heads/below")
    assert judged(repo) == (1, 50, [])


def test_a_backport_comes_from_another_base_branch(repo):
    start = repo.rev()
    repo.git("switch", "-qc", "release/1")
    repo.commit({"src/a.py": "only here\n" + OLD})
    repo.git("switch", "-q", "main")
    behind = repo.commit({"c": "1\n"})
    (fix,) = land(repo, {"src/a.py": OLD + BIG})
    work(repo, "release/1", "cherry-pick", fix)
    assert judged(repo) == (0, 0, ["backport"])
    assert judged(repo, target="release/1") == (0, 0, ["backport"])
    assert judged(repo, overrides={"count_backports": True}) == (1, 50, [])
    work(repo, behind, "cherry-pick", fix)  # from main, for main
    assert judged(repo) == (1, 50, [])

    repo.git("switch", "-qc", "unlanded", start)
    work(repo, "release/1", "cherry-pick", repo.commit({"d": BIG}))
    assert judged(repo) == (1, 50, [])


def test_a_backport_may_resolve_a_conflict(repo):
    repo.git("branch", "release/1")
    repo.commit({"src/a.py": OLD + BIG})
    repo.git("switch", "-q", "release/1")
    repo.commit({"src/a.py": OLD + "only here\n"})
    repo.git("switch", "-qc", "work")
    repo.commit({"src/a.py": OLD + "only here\n" + BIG})
    assert judged(repo) == (0, 0, ["backport"])


def test_under_a_pin_only_moves_are_free(tmp_path):
    repo = project(tmp_path, {**KEYS, "base": "fence-base"})
    original = repo.commit({"b": BIG})
    repo.git("tag", "fence-base")
    work(repo, "main", "revert", original)
    repo.git("mv", "src/a.py", "moved.py")
    repo.commit()
    assert judged(repo) == (1, 50, ["move"])


def test_the_reach(repo, monkeypatch):
    original = repo.commit({"b": BIG})
    repo.commit({"c": "1\n"})
    work(repo, "main", "revert", original)
    monkeypatch.setattr(originals, "REACH", 2)
    assert judged(repo) == (0, 0, ["revert"])
    monkeypatch.setattr(originals, "REACH", 1)
    assert judged(repo) == (1, 50, [])


def test_a_hook_looks_only_near_a_limit_or_at_a_sign(repo):
    original = repo.commit({"b": "1\n"})
    repo.git("switch", "-qc", "work")

    def staged(is_thorough=False):
        with Repository(Git(str(repo.path))) as opened:
            return checks.check_staged(opened, Flags(), is_thorough=is_thorough).diff_lines

    repo.stage({"b": None})
    assert (staged(), staged(is_thorough=True)) == (1, 0)
    repo.git("reset", "-q", "--hard")
    repo.git("revert", "--no-commit", original)
    assert staged() == 0
    repo.git("commit", "-q", "--no-edit")
    assert staged() == 0


def test_split_keeps_a_revert_whole_and_counts_as_check_does(repo):
    original = repo.commit({"b": BIG})
    work(repo, "main", "revert", original)
    repo.commit({"c": lines(15, "c")})
    repo.commit({"d": lines(15, "d"), "src/a.py": None, "moved.py": OLD})
    plan = json.loads(repo.fence("split", "--apply", "--format", "json").out)
    pieces = plan["pieces"]
    assert [piece["diff_lines"] for piece in pieces] == [15, 15]
    assert [judged(repo, piece["branch"])[1] for piece in pieces] == [15, 15]


@pytest.mark.parametrize("seed", seeds(2))
def test_the_hooks_ci_and_the_server_agree(tmp_path, seed):
    """A random mix of what is free costs just its new lines, at every door."""
    dice = random.Random(seed)
    files = {"gone": lines(40, "gone"), "from": lines(60, "kept") + lines(25, "block")}
    remote, clone = guarded(tmp_path, KEYS, files)
    clone.git("branch", "release/1")
    deletion, addition = land(clone, {"gone": None}, {"new": BIG})
    remote.git("fetch", "-q", clone.path, "main:main", "release/1:release/1")
    clone.git("fetch", "-q")
    clone.fence("install")
    target = ("main", "release/1")[seed % 2]
    new_lines = (20, 21, 21, 20)[seed % 4]

    clone.git("switch", "-qc", "work", target)
    verb = "revert" if target == "main" else "cherry-pick"
    steps = [
        lambda: clone.git(verb, "--no-commit", deletion),
        lambda: clone.git(verb, "--no-commit", addition),
        lambda: clone.stage({"from": lines(60, "kept"), "to": lines(25, "block")}),
        lambda: clone.git("mv", "src/a.py", "src/b.py"),
    ]
    dice.shuffle(steps)
    for step in steps:
        step()
        clone.git("commit", "-qm", "step")  # through the hook
    clone.stage({"logic": lines(new_lines, "logic")})
    hook = clone.run("git", "commit", "-qm", "logic", code=None)
    clone.commit()
    pre_push = clone.run("git", "push", "--dry-run", "origin", f"work:{target}", code=None)
    ci = clone.report("--target", target)
    server = clone.run("git", "push", "--no-verify", "origin", f"work:{target}", code=None)

    assert ci["diff_lines"] == new_lines
    assert sum(free["lines"] for free in ci["free"]) == 40 + 50 + 2 * 25
    expected = [] if new_lines == 20 else ["max_diff_lines"]
    for door in (hook, pre_push, server):
        assert (door.returncode == 0, list(broken_fences(door.said))) == (not expected, expected)


@pytest.mark.parametrize("options", [["-M"], ["--no-renames"], ["-C", "--find-copies-harder"]])
def test_a_patch_counts_moves_as_the_trees_do(tmp_path, options):
    keys = {**KEYS, "uncounted_globs": ["gen/"], "count_whitespace": False}
    files = {"gen/parked": lines(7, "parked"), "from": BIG + lines(9, "block")}
    repo = project(tmp_path, keys, files)
    repo.git("switch", "-qc", "work")
    edits = {"src/a.py": None, "b.py": OLD, "gen/parked": None, "out": lines(7, "parked")}
    repo.commit({**edits, "from": BIG, "to": lines(9, "  block") + "new\n"})
    patch = repo.run("git", "diff", *options, "main", "work").out
    repo.git("switch", "-q", "main")
    done = repo.fence("check", "--patch", "-", "--format", "json", stdin=patch, code=None)
    report = json.loads(done.out)
    assert judged(repo, "work") == (3, 8, ["move"])
    assert (report["files_touched"], report["diff_lines"]) == (3, 8)


def test_a_revert_is_found_among_many_commits(tmp_path):
    repo = project(tmp_path, {"count_reverts": False})
    repo.commit({"big": lines(50), "src/a.py": lines(31, "a")})
    repo.git("switch", "-c", "work")
    repo.git("revert", "--no-edit", "HEAD")
    for number in range(25):
        repo.commit({f"new-{number}": f"{number}\n"})
    assert repo.report()["diff_lines"] == 25
