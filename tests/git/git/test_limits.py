"""Hostile and huge input: a quick refusal that names the limit, or the right count."""

import pytest

from git_fence.git import history
from git_fence.git.ancestry import list_commits
from git_fence.git.diff import TreeDiff
from git_fence.git.lines import count_changes
from git_fence.git.repository import Repository
from git_fence.git.run import Git
from support import BIN, TEST, guarded, limited_to, lines, project, run

CONTRACT = {"max_diff_lines": 120, "forbidden_globs": "**/.env"}


def bomb(repo, leaf=None):
    """One subtree, repeated to 10^8 paths."""
    entry = leaf or ("100644", "blob", repo.make_object("blob", "x\n"))
    for _ in range(8):
        entry = ("040000", "tree", repo.make_tree([(*entry, f"n{n}") for n in range(10)]))
    return entry[2]


def commit_with(repo, name, tree, parent="HEAD"):
    rows = repo.git("ls-tree", parent) + f"\n040000 tree {tree}\t{name}\n"
    return repo.git("commit-tree", "-p", parent, "-m", "x", repo.git("mktree", stdin=rows))


@pytest.mark.parametrize("where", ["tip", "history", "empty folders"])
def test_a_tree_bomb(tmp_path, where):
    _, clone = guarded(tmp_path, CONTRACT)
    leaf = ("040000", "tree", clone.make_tree([])) if where == "empty folders" else None
    tip = commit_with(clone, "bomb", bomb(clone, leaf))
    if where == "history":
        tip = clone.git("commit-tree", "-p", tip, "-m", "x", "HEAD^{tree}")
    said = clone.refused(
        f"{tip}:main", f"{tip}:refs/heads/again", preexec_fn=limited_to("RLIMIT_AS", 2**31)
    )
    assert said.count("limit of 200,000 changed tree entries") == 1


def test_an_unchanged_bomb_costs_nothing(tmp_path):
    repo = project(tmp_path, CONTRACT)
    base = commit_with(repo, "bomb", bomb(repo))
    small = repo.make_tree([("100644", "blob", repo.make_object("blob", "x\n"), "x")])
    assert repo.report(commit_with(repo, "new", small, base), "--base", base)["diff_lines"] == 1


@pytest.mark.parametrize(("depth", "expected"), [(1500, ".env matches"), (2040, "4,096 bytes")])
def test_deep_folders(tmp_path, depth, expected):
    _, clone = guarded(tmp_path, CONTRACT)
    path = "d/" * depth + "long-enough-to-pass-the-limit/.env"
    script = f"commit refs/heads/deep\ncommitter T <t@t> 0 +0000\ndata 0\nfrom {clone.rev()}\n"
    clone.git("fast-import", "--quiet", stdin=f"{script}M 100644 inline {path}\ndata 1\nx\n")
    assert expected in clone.fence("check", "deep", code=None).said


@pytest.mark.parametrize("names", [[b"a", b"a"], [b"x/y"], [b".."]])
def test_malformed_trees(tmp_path, names):
    repo = project(tmp_path, CONTRACT)
    blobs = [bytes.fromhex(repo.make_object("blob", str(n))) for n in range(len(names))]
    raw = b"".join(b"100644 %s\0%s" % pair for pair in zip(names, blobs, strict=True))
    tip = commit_with(repo, "odd", repo.make_object("tree", raw))
    assert "malformed tree" in repo.fence("check", tip, code=2).said


def test_too_many_refs(tmp_path):
    _, clone = guarded(tmp_path)
    tip = clone.rev()
    clone.git(
        "update-ref",
        "--stdin",
        stdin="".join(f"create refs/tags/t{n} {tip}\n" for n in range(1001)),
    )
    assert clone.refused("--tags").count("limit of 1,000 refs") == 1


def test_too_many_commits(tmp_path):
    _, clone = guarded(tmp_path)
    commit = "commit refs/heads/long\ncommitter T <t@t> 0 +0000\ndata 0\n"
    clone.git("fast-import", "--quiet", stdin=f"{commit}from {clone.rev()}\n" + commit * 100_000)
    assert "limit of 100,000 new commits" in clone.refused("long")


def test_huge_files(repo):
    size = 50 * 2**20 + 1
    repo.stage({"big": b"\0" * size, **TEST})
    report = repo.report("--staged", "--max-file-bytes", "100")
    assert f"{size} of 100 bytes" in report["violations"][0]["message"]
    assert report["diff_lines"] == 1
    repo.stage({"big": b"x" * size})
    assert (
        "text file big is over the limit of 50 MB" in repo.fence("check", "--staged", code=2).said
    )


def test_forty_megabytes_of_newlines(repo):
    repo.stage({"src/a.py": b"\n" * 40_000_000})
    done = repo.fence("check", "--staged", code=1, preexec_fn=limited_to("RLIMIT_AS", 2**31))
    assert "+40000000 -30" in done.out


def test_a_small_edit_to_a_file_too_long_to_diff():
    half = b"x\n" * 600_000
    assert count_changes(half + b"old\n" + half, half + b"new\nnew\n" + half) == (2, 1)
    assert count_changes(half * 2, half * 2 + b"x\n") == (1, 0)


def test_a_byte_order_mark_does_not_hide_lines(repo):
    repo.stage({"wide": lines(5).encode("utf-16"), "marked": b"\xff\xfe" + lines(7).encode()})
    assert repo.report("--staged")["diff_lines"] == 12


def test_a_huge_patch(repo):
    feed = "{ printf -- '--- a/x\\n+++ b/x\\n'; yes +$(printf %0999d 0) | head -c 270000000; }"
    command = f"{feed} | {BIN}/contract_check --contract contract.json"
    assert "limit of 256 MB" in run("sh", "-c", command, cwd=repo.path, code=2).said


def test_both_history_scans_agree(tmp_path, monkeypatch):
    repo = project(tmp_path)
    repo.git("switch", "-c", "side")
    repo.commit({"a b": "1", "src/a.py": None})
    repo.git("switch", "main")
    repo.commit({"c\nd": "2"})
    repo.git("merge", "--no-commit", "side")
    merge = repo.commit({"evil": "3"})

    def scan():
        with Repository(Git(str(repo.path))) as opened:
            commits = list_commits(opened, [merge], [])
            written = history.HistoryScan(TreeDiff(opened), commits).written_by(commits)
            return [(file.path, change.commit) for change in written for file in change.files]

    by_git = scan()
    monkeypatch.setattr(history, "_SCAN", ("no-such-command",))
    assert scan() == by_git
    assert [path for path, commit in by_git if commit == merge] == ["evil"]
    assert len(by_git) == 6


def test_an_alias_bomb_is_an_error_within_little_memory(tmp_path):
    levels = [f"&n{n + 1} [{', '.join([f'*n{n}'] * 10)}]" for n in range(12)]
    (tmp_path / "c.yaml").write_text(f"forbidden_globs: [&n0 x, {', '.join(levels)}]\n")
    done = run(
        *(BIN / "contract_check", "--contract", tmp_path / "c.yaml"),
        code=2,
        preexec_fn=limited_to("RLIMIT_DATA", 2**27),
    )
    assert "found a list" in done.said
