"""`git fence drop` takes paths out of unpushed commits, and harms nothing else."""

import random
import re
import shlex

import pytest

from support import Repo, lines, needs_unix, project, require, seeds, snapshot

FACTS = "--format=%an %ae %ad %cn %cd %B"
UNDO = "git fence drop .* --undo"


@pytest.fixture
def clone(tmp_path):
    """On the branch `work`, whose base origin/main holds src/a.py."""
    source = project(tmp_path / "source").clone(tmp_path / "remote.git", "--bare")
    clone = source.clone(tmp_path / "clone")
    clone.git("switch", "-qc", "work")
    return clone


def files(repo, revision="HEAD"):
    return set(repo.run("git", "ls-tree", "-rz", "--name-only", revision).out.split("\0")[:-1])


def work_tree(repo):
    return {path: data for path, data in snapshot(repo.path).items() if path.parts[0] != ".git"}


def refused(repo, *args, **options):
    before = snapshot(repo.path)
    said = repo.fence("drop", *args, code=2, **options).said
    assert snapshot(repo.path) == before
    return said


def paste(repo, said, pattern):
    """Run the one command in the output that starts with this pattern."""
    (command,) = re.findall(f"(?m): ({pattern}.*)", said)
    return repo.run(*shlex.split(command), code=None)


def test_only_the_path_goes_and_there_is_a_way_back(clone):
    first = clone.commit({"one": "1"}, "first")
    clone.stage({".env": "secret", "two": "2"})
    clone.git("commit", "-qm", "second\n\nwhy", "--author=B <b@example.com>", "--date=2001-01-01")
    old = clone.commit({".env": "newer"}, "third")
    clone.git("branch", "copy")
    clone.git("tag", "v1")
    clone.stage({"wip": "staged"})
    clone.write({"wip": "edited since"})
    log, tree, status = clone.git("log", FACTS), work_tree(clone), clone.git("status", "-s")
    said = clone.fence("drop", ".env").said
    assert clone.git("log", "--format=%h", "--", ".env") == ""
    assert (clone.git("log", FACTS), work_tree(clone), clone.rev("HEAD~2")) == (log, tree, first)
    assert clone.git("status", "-s") == "AM wip\n?? .env"
    assert clone.rev("copy") == clone.rev("v1") == clone.rev("work@{1}") == old
    for words in ("2 unpushed", "1 commit", "branch copy", "tag v1"):
        assert words in said
    assert "git show" not in said
    assert paste(clone, said, UNDO).returncode == 0
    assert (clone.rev(), clone.git("status", "-s")) == (old, status)
    clone.git("fsck", "--strict")


def test_going_back_never_loses_later_commits(clone):
    old = clone.commit({".env": "s"})
    said = clone.fence("drop", ".env").said
    later = clone.commit({".env": None, "later": "x"})
    refusal = paste(clone, said, UNDO)
    assert (refusal.returncode, clone.rev()) == (2, later)
    paste(clone, refusal.said, "git branch")
    assert clone.rev("work-before-drop") == old


@pytest.mark.parametrize("init", [(), ("--object-format=sha256",)])
def test_a_secret_in_the_root_commit_with_no_remote(tmp_path, init):
    repo = Repo.init(tmp_path, *init)
    repo.commit({".env": "s"})
    repo.commit({"a/b": "x", "a.b": "y"})
    repo.fence("drop", ".env")
    assert (files(repo, "HEAD~"), files(repo)) == (set(), {"a/b", "a.b"})
    repo.git("fsck", "--strict")


ODD = "src/new\nline \udcff'.pem"  # the byte 0xff, which is not UTF-8
ALL = {".env", "src/odd[a]", "src/odda", "src/keys/k.pem", "src/-x", "src/e\u0301", ODD}


@needs_unix
@pytest.mark.parametrize(
    ("typed", "gone"),
    [
        ([":/.env", ":(top,literal)src/odd[a]"], {".env", "src/odd[a]"}),
        (["../.env", "odd[a]", "-x", "e\u0301"], {".env", "src/odd[a]", "src/-x", "src/e\u0301"}),
        (["keys/", "keys/k.pem", f":/{ODD}"], {"src/keys/k.pem", ODD}),
        (["*.pem"], {"src/keys/k.pem", ODD}),
        (["."], ALL - {".env"}),
        ([":/"], ALL),
    ],
)
def test_ways_to_name_a_path_from_a_subfolder(clone, typed, gone):
    clone.commit(dict.fromkeys(ALL, "x"))
    clone.fence("drop", "--", *typed, cwd=clone.path / "src")
    assert files(clone) == files(clone, "main") | ALL - gone
    assert clone.git("diff", "--cached", "--name-only") == ""


def test_an_edit_and_a_deletion_go_back_to_the_base(clone):
    clone.commit({"src/a.py": "edited", "PROMPT.md": None, "new": "x"})
    clone.fence("drop", clone.path / "src/a.py", "PROMPT.md")
    assert clone.git("diff", "--name-only", "main", "HEAD") == "new"
    assert clone.git("status", "-s") == "D PROMPT.md\n M src/a.py"


def test_a_merge_keeps_what_the_base_brought(clone):
    clone.commit({"conf/mine": "secret", "src/a.py": "mine\n" + lines(30, "a")})
    clone.git("switch", "-q", "main")
    clone.commit({"conf/theirs": "x", "src/a.py": lines(31, "a")})
    clone.push("main")
    clone.git("switch", "-q", "work")
    clone.git("merge", "-q", "--no-commit", "main")
    clone.commit({"conf/slipped-in": "secret", "kept": "x"}, "merge")
    clone.fence("drop", "conf", "src/a.py")
    assert clone.git("diff", "--name-only", "main", "HEAD") == "kept"
    assert clone.rev("HEAD^2") == clone.rev("main")


def test_a_merge_of_two_bases_keeps_the_lines_of_both(tmp_path):
    repo = project(tmp_path, {"base": ["main", "develop"]})
    repo.git("switch", "-qc", "develop")
    repo.commit({"src/a.py": "top\n" + lines(30, "a")})
    repo.git("switch", "-q", "main")
    repo.commit({"src/a.py": lines(31, "a")})
    repo.git("switch", "-qc", "work")
    repo.git("merge", "-q", "--no-commit", "develop")
    repo.commit({"src/a.py": "mine"})
    repo.fence("drop", "src/a.py")
    assert repo.run("git", "show", "HEAD:src/a.py").out == "top\n" + lines(31, "a")


def test_a_pushed_commit_is_never_rewritten(clone):
    pushed = clone.commit({".env": "s"})
    clone.push("work")
    clone.commit({".env": "t", "key.pem": "k"})
    said = refused(clone, ".env", "key.pem")
    assert re.search(rf"{pushed[:12]} .*\.env.* origin/work", said)
    assert "revoke" in said
    clone.fence("drop", "key.pem")
    assert clone.rev("HEAD~") == pushed


def test_a_pin_and_the_default_branch_are_never_rewritten(tmp_path):
    repo = project(tmp_path, files={".env": "handed out"})
    repo.git("switch", "-qc", "work")
    assert "its base" in refused(repo, ".env")
    repo.git("switch", "-q", "main")
    repo.git("tag", "fence-base")
    repo.commit({".env": "mine"})
    repo.fence("drop", ".env")
    assert repo.rev("HEAD~") == repo.rev("fence-base")
    assert repo.git("show", "HEAD:.env") == "handed out"


def test_bad_input_changes_nothing(clone):
    clone.commit({".env": "s", "src/a.py": None})
    assert "git restore --staged -- :/.evn" in refused(clone, ".env", ".evn")
    assert "outside" in refused(clone, "../x")
    assert "magic" in refused(clone, ":!x")
    assert "empty" in refused(clone, "")
    assert "one path" in refused(clone)
    assert "wrok" in refused(clone, "--branch", "wrok", ".env")
    (clone.path / "src").rmdir()
    clone.stage({"src": "a file"})
    assert "unstage" in clone.fence("drop", "src/a.py", code=2).said
    clone.commit()
    assert "drop src " in refused(clone, "src/a.py")


def test_it_waits_for_other_operations(clone, tmp_path):
    clone.git("switch", "-qc", "other")
    clone.commit({"x": "theirs"})
    clone.git("switch", "-q", "work")
    clone.commit({".env": "s", "x": "ours"})
    for operation in ("merge", "rebase", "cherry-pick"):
        clone.git(operation, "other", code=1)
        assert f"a {operation}" in refused(clone, ".env")
        clone.git(operation, "--abort")
    clone.write({".git/index.lock": ""})
    assert "index.lock" in refused(clone, ".env")
    clone.write({".git/index.lock": None, ".git/refs/heads/work.lock": ""})
    index = (clone.path / ".git/index").read_bytes()
    clone.fence("drop", ".env", code=2)
    assert [path.read_bytes() for path in clone.path.glob(".git/index*")] == [index]
    clone.write({".git/refs/heads/work.lock": None})
    clone.git("switch", "-q", "--detach")
    assert "git switch -c" in refused(clone, ".env")
    clone.git("worktree", "add", "-q", tmp_path / "second", "work")
    Repo(tmp_path / "second").git("rebase", "other", code=1)
    assert "a rebase" in refused(clone, "--branch", "work", ".env")


def test_the_index_of_another_worktree_is_brought_in_line(clone, tmp_path):
    clone.commit({".env": "s"})
    clone.git("switch", "-qc", "here")
    clone.git("worktree", "add", "-q", tmp_path / "second", "work")
    clone.fence("drop", "--branch", "work", "--", ":/.env")
    assert Repo(tmp_path / "second").git("status", "-s") == "?? .env"
    assert (clone.git("status", "-s"), ".env" in files(clone)) == ("", True)


def test_a_sparse_checkout_stays_clean(clone):
    clone.commit({"src/a.py": "edited"})
    clone.git("sparse-checkout", "set", "--sparse-index", "docs")
    assert ":src/a.py" in clone.fence("drop", "src").said
    assert clone.git("status", "-s") == ""


def test_it_says_where_content_can_still_be_found(clone):
    clone.commit({"it's gone": "only in history", ".env": "s"})
    clone.commit({"it's gone": None})
    clone.stage({".env": "only staged"})
    clone.write({".env": "s"})
    said = clone.fence("drop", "it's gone", ".env").said
    assert paste(clone, said, "git show .*gone").out == "only in history"
    assert paste(clone, said, "git show [0-9a-f]+$").out == "only staged"


def test_a_lost_signature_is_reported(clone, tmp_path):
    clone.run(require("ssh-keygen"), "-qt", "ed25519", "-N", "", "-f", tmp_path / "key")
    for key, value in (("gpg.format", "ssh"), ("user.signingKey", tmp_path / "key")):
        clone.git("config", key, value)
    clone.git("config", "commit.gpgSign", "true")
    first = clone.commit({"a": "1"})
    clone.commit({".env": "s"}, "gpgsig in a message")
    assert re.search("1 commit .*signature", clone.fence("drop", ".env").said)
    assert "SIGNATURE" not in clone.git("cat-file", "commit", "HEAD")
    assert (clone.rev("HEAD~"), clone.git("log", "-1", "--format=%s")) == (
        first,
        "gpgsig in a message",
    )


def random_history(repo, rng):
    """Work, side branches and merges of a moving base, all of which touch the folder `conf`."""
    for step in range(rng.randint(3, 7)):
        mine = {f"conf/mine{rng.randrange(2)}": f"{step}"} if rng.random() < 0.5 else {}
        move = rng.choice(["commit", "commit", "base", "side"])
        if move == "commit":
            repo.commit({f"file{step}": "x", **mine}, f"step {step}")
            continue
        repo.git("switch", "-qC", "side", "origin/main" if move == "base" else "work")
        repo.commit({f"conf/{move}{step}": "x", f"{move}{step}": "x"}, f"{move} {step}")
        if move == "base":
            repo.git("update-ref", "refs/remotes/origin/main", "HEAD")
        repo.git("switch", "-q", "work")
        repo.git("merge", "-q", "--no-ff", "--no-commit", "side")
        repo.commit(mine, f"merge {step}")
    repo.commit({"conf/last": "secret"})


@pytest.mark.parametrize("seed", seeds(3))
def test_any_history_loses_the_path_and_nothing_else(clone, seed):
    rng = random.Random(seed)
    random_history(clone, rng)
    if rng.random() < 0.4:
        clone.git("switch", "-q", *rng.choice([("--detach",), ("main",)]))
    clone.stage({"wip": "staged"})
    clone.write({"wip": "unstaged", "src/untracked": "x"})

    def untouched():
        refs = [line for line in clone.git("show-ref").split("\n") if not line.endswith("/work")]
        outside = clone.git(
            "log",
            "--topo-order",
            "-m",
            "--raw",
            "--full-history",
            "--sparse",
            FACTS,
            "work",
            "--",
            ":!conf",
        )
        return refs, outside, work_tree(clone), clone.git("diff", "--cached", "--raw")

    before, old = untouched(), clone.git("rev-list", "--topo-order", "work").split()
    clone.fence("drop", "--branch", "work", "--", ":/conf", cwd=clone.path / "src")
    assert untouched() == before
    new = clone.git("rev-list", "--topo-order", "work").split()
    for was, now in zip(old, new, strict=True):
        fork = clone.git("merge-base", "origin/main", now)
        assert clone.git("diff", "--name-only", fork, now, "--", "conf") == ""
        held = clone.git(
            "log", "--full-history", "-c", "--name-only", "--format=", f"{fork}..{was}"
        )
        assert (was == now) == ("conf/" not in held)


def test_a_stack_stays_one_when_each_branch_drops_the_path(clone):
    clone.commit({".env": "secret", "one": "1"})
    clone.git("switch", "-qc", "child", "--track", "work")
    clone.commit({"two": "2"})
    for branch in ("child", "work"):
        clone.fence("drop", "--branch", branch, ".env")
    assert clone.rev("child^") == clone.rev("work")
    assert files(clone, "child") - files(clone, "main") == {"one", "two"}


def test_a_secret_that_was_moved_or_copied_is_named(clone):
    secret = lines(20, "secret")
    clone.commit({".env": secret, "empty.key": "", "src/__init__.py": ""})
    clone.commit({"a copy": secret, "other": "1"})
    clone.commit({".env": None, "moved": secret + "edited\n"})
    clone.git("mv", "moved", "moved again")
    clone.commit()
    said = clone.fence("drop", ".env", "empty.key").said
    assert re.search(r"\.env .* moved again", said)
    again = paste(clone, said, "git fence drop .* -- ")
    assert again.returncode == 0
    assert re.findall("git fence drop .* -- ", again.said) == []
    assert "secret" not in clone.git("log", "-p", "--format=", "origin/main..")
    assert files(clone) >= {"other", "src/__init__.py"}


def test_a_pushed_secret_can_be_dropped_from_a_new_branch(clone):
    clone.stage({".env": "1", "one": "1"})
    clone.git("commit", "-qm", "first", env={"GIT_COMMITTER_DATE": "2001-01-01T00:00Z"})
    clone.git("push", "-q", "origin", "work")
    assert "cherry-pick" in refused(clone, ".env")
    clone.git("switch", "-qc", "fresh", "origin/main")
    clone.git("cherry-pick", "..work")
    clone.fence("drop", ".env")
    assert files(clone) == files(clone, "work") - {".env"}


@pytest.mark.parametrize("typed", ["*.key", "a.key"])
def test_the_hint_for_a_path_that_is_only_staged_unstages_it(clone, typed):
    clone.stage({"a.key": "1"})
    assert paste(clone, refused(clone, typed), "git restore").returncode == 0
    assert clone.git("status", "-s") == "?? a.key"
