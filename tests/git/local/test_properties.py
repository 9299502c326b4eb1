import random
import re

import pytest

import histories
from git_fence.server import log
from support import SIX_FIELDS, guarded, project, seeds


@pytest.mark.parametrize("seed", seeds(4))
def test_counts_equal_gits(tmp_path, seed):
    """For the tree diff and, on git's own patch of it, for the patch reader."""
    rng = random.Random(seed)
    repo = project(tmp_path / "repo", {})
    for _ in range(5):
        histories.mutate(repo, rng, 14)
        expected = histories.numstat(repo, "--cached")
        counted = histories.counts_in(repo.report("--staged"))
        assert counted.keys() == expected.keys()
        for key, counts in expected.items():
            # Git counts no lines where text replaces a binary file; we count them all.
            text = repo.run("git", "show", f":{key[1]}", code=None)
            if counts[2] and text.returncode == 0 and b"\0" not in text.stdout:
                counts = (len(re.findall(rb"[^\n]*\n|[^\n]+", text.stdout)), 0, False)
            assert counted[key] == counts
        style = rng.choice([[], ["--no-prefix"], ["-U0"], ["--color"], ["--binary"]])
        repo.git("diff", "--cached", "-M", *style, f"--output={tmp_path}/patch")
        from_patch = histories.counts_in(repo.report("--patch", tmp_path / "patch"))
        # A patch shows a change of type as a deletion and an addition, each with its own lines.
        retyped = repo.git("diff", "--cached", "--name-only", "-z", "--diff-filter=T").split("\0")
        assert from_patch.keys() == expected.keys()
        for key, counts in expected.items():
            assert from_patch[key][:2] == counts[:2] or key[1] in retyped
        repo.git("commit", "-qm", "x", "--allow-empty")


def test_check_in_the_clone_equals_the_remotes_verdict(tmp_path):
    verdicts = []
    for seed in seeds(4):
        rng = random.Random(seed)
        contract = histories.contract(rng)
        pinned = "base" not in contract and rng.random() < 0.5
        remote, clone = guarded(tmp_path / str(seed), contract, pinned=pinned)
        clone.push("HEAD:refs/heads/release/1")
        for step in range(5):
            branch = rng.choice(["main", "release/1", "work"])
            start = branch if branch != "work" else "main"
            clone.git("checkout", "-qf", "--detach", f"origin/{start}")
            for _ in range(rng.randint(1, 2)):
                histories.mutate(clone, rng, rng.randint(1, 3), secrets=0.3)
                clone.git("commit", "-qm", f"step {step}", "--allow-empty")
            if rng.random() < 0.5:
                other = rng.choice(["origin/main", "origin/release/1"])
                clone.git("merge", "--no-commit", "--no-ff", other, code=None)
                histories.mutate(clone, rng, rng.randint(0, 1), secrets=0.3)
                clone.git("commit", "-qm", "merge", "--allow-empty")
            if rng.random() < 0.3:
                clone.commit(message="waive\n\nFence-Waive: max_files,max_diff_lines a revert")
            if branch != "work":  # only on a base branch does a clone know that the work lands
                clone.git("checkout", "-qB", branch)
            local = clone.report()
            if branch == "work" and not pinned:  # what is due only at landing does not block yet
                levels = contract.get("enforce", {})
                due = [v for v in local["violations"] if levels.get(v["fence"]) != "land"]
                local["ok"] = not any(violation["blocking"] for violation in due)
            clone.push(f"+HEAD:refs/heads/{branch}", code=0 if local["ok"] else 1)
            logged = list(log.read(remote.path))[-1]
            assert [logged[key] for key in SIX_FIELDS] == [local[key] for key in SIX_FIELDS], seed
            verdicts.append(local["ok"])
    assert min(verdicts.count(True), verdicts.count(False)) >= len(verdicts) // 4


@pytest.mark.parametrize("edit", ["", "one more line\n"])
def test_a_move_of_5000_files(tmp_path, edit):
    repo = project(tmp_path, {})
    body = "".join(f"file {{n}} line {row}\n" for row in range(10))
    script = ""
    for folder, extra in (("old", ""), ("new", edit)):
        script += "commit refs/heads/move\ncommitter T <t@t> 0 +0000\ndata 0\ndeleteall\n"
        for n in range(5000):
            data = body.format(n=n) + extra
            script += f"M 100644 inline {folder}/f{n}\ndata {len(data)}\n{data}\n"
    repo.git("fast-import", "--quiet", stdin=script)
    report = repo.report("move", "--base", "move~")
    assert (report["files_touched"], report["diff_lines"]) == (5000, 5000 * bool(edit))
