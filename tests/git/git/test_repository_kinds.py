"""Commit and push give the right answer in every kind of repository."""

import os
import sys

import pytest

from support import FOUR_KEYS, TEST, Repo, guarded, lines, needs_unix, project

FILES = {"other/deep/file": "1\n", "tests/test_old.py": "1\n"}


def works_in_the_clone(clone):
    """A rename with edits and a test: one line over the limit, then exactly at it."""
    clone.fence("install")
    clone.git("switch", "-c", "work")
    moved = {"src/a.py": None, "src/b.py": lines(31, "a"), **TEST}
    clone.stage({**moved, "x": lines(119)})
    assert "121 of 120" in clone.blocked("commit", "-m", "x")
    clone.commit()
    assert "121 of 120" in clone.blocked("push", "origin", "work")
    clone.write({"x": lines(118)})
    assert clone.report(command="status")["diff_lines"] == 120
    clone.git("commit", "-am", "x")
    assert "3 of 4 files, 120 of 120" in clone.run("git", "push", "origin", "work").said


def works(clone):
    """The same, and the guard on its remote too."""
    works_in_the_clone(clone)
    assert "121 of 120" in clone.refused("work~:refs/heads/over")
    clone.commit({".env": "1"})
    clone.commit({".env": None})
    assert ".env matches" in clone.refused("work")


@pytest.fixture
def remote(tmp_path):
    """With no guard, which would see nothing of a clone's own layout."""
    return project(tmp_path / "source", files=FILES).clone(tmp_path / "remote.git", "--bare")


def test_sha256(tmp_path):
    works(guarded(tmp_path, init=["--object-format=sha256"])[1])


@pytest.mark.parametrize("hash_name", ["sha1", "sha256"])
def test_reftable(tmp_path, recent_git, monkeypatch, hash_name):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")
    remote, clone = guarded(tmp_path, init=[f"--object-format={hash_name}"], pinned=True)
    assert (remote.path / "reftable").is_dir()
    assert (clone.path / ".git/reftable").is_dir()
    works(clone)


@pytest.mark.parametrize(
    "set_up",
    [
        ["update-index", "--split-index"],
        ["update-index", "--index-version", "4"],
        ["sparse-checkout", "set", "--cone", "--sparse-index", "src", "tests"],
    ],
    ids=["split", "version 4", "sparse"],
)
def test_indexes(remote, tmp_path, set_up):
    clone = remote.clone(tmp_path / "clone")
    clone.git(*set_up)
    works_in_the_clone(clone)


@pytest.mark.parametrize(
    "option", ["--filter=blob:none", "--filter=tree:0", "--separate-git-dir=../apart"]
)
def test_clones(remote, tmp_path, monkeypatch, option):
    first = remote.clone(tmp_path / "first")
    remote.git("config", "uploadpack.allowFilter", "true")
    first.commit({"tests/test_old.py": "2\n"})
    first.push()
    monkeypatch.chdir(first.path)
    works_in_the_clone(remote.clone(tmp_path / "second", option))


def test_a_shallow_clone(tmp_path):
    remote, first = guarded(tmp_path)
    first.commit({"tests/test_old.py": "2\n"})
    first.push()
    works(remote.clone(tmp_path / "second", "--depth=1"))


def test_a_partial_clone_fetches_what_it_lacks(tmp_path):
    source = project(tmp_path / "source")
    source.git("tag", "fence-base")
    source.commit({"src/a.py": lines(35, "a")})
    source.git("config", "uploadpack.allowFilter", "true")
    clone = source.clone(tmp_path / "clone", "--filter=blob:none")
    assert "?" in clone.git("rev-list", "--objects", "--missing=print", "HEAD")
    assert clone.report()["diff_lines"] == 5


def test_a_worktree(remote, tmp_path):
    clone = remote.clone(tmp_path / "clone")
    clone.git("worktree", "add", "--detach", tmp_path / "tree")
    works_in_the_clone(Repo(tmp_path / "tree"))


def test_a_submodule(remote, tmp_path):
    outer = project(tmp_path / "outer", {**FOUR_KEYS, "required_test_globs": []})
    outer.git("submodule", "add", remote.path, "inner")
    outer.commit()
    works_in_the_clone(Repo(outer.path / "inner"))
    outer.git("config", "diff.ignoreSubmodules", "all")
    outer.git("add", "--force", "inner")
    report = outer.report("--staged")
    assert (report["files_touched"], report["diff_lines"]) == (1, 2)


def test_a_remote_with_alternates(tmp_path):
    remote, clone = guarded(tmp_path)
    (remote.path / "objects").rename(tmp_path / "pool")
    remote.write({"objects/info/alternates": f"{tmp_path}/pool\n", "objects/pack/.keep": ""})
    works(clone)


def test_another_owner(repo):
    repo.stage({".env": "1"})
    foreign = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}
    assert "dubious ownership" in repo.fence("check", "--staged", env=foreign, code=2).said
    config = repo.path / ".git/trusting"
    config.write_text("[safe]\ndirectory = *\n")
    trusted = {**foreign, "GIT_CONFIG_GLOBAL": str(config)}
    assert ".env matches" in repo.fence("check", "--staged", env=trusted, code=1).said


@needs_unix
@pytest.mark.skipif(sys.platform != "linux", reason="other file systems refuse such names")
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_odd_paths(tmp_path, monkeypatch, locale):
    monkeypatch.setenv("LC_ALL", locale)
    _, clone = guarded(tmp_path, pinned=True)
    names = ["secrets/a b", "secrets/new\nline", os.fsdecode(b"secrets/\xff\xfe")]
    clone.commit({name: lines(2, str(n)) for n, name in enumerate(names)})
    report = clone.report()
    assert (report["forbidden_hits"], report["diff_lines"]) == (names, 6)
    assert "secrets/\\xff\\xfe" in clone.refused()


def test_the_users_diff_settings_change_nothing(repo):
    for key, value in {
        "diff.renames": "false",
        "diff.renameLimit": "1",
        "color.ui": "always",
    }.items():
        repo.git("config", key, value)
    repo.stage({"src/a.py": None, "src/b.py": lines(31, "a"), **TEST})
    assert repo.report("--staged")["diff_lines"] == 2


def test_a_bare_repository_that_must_be_named_says_how(tmp_path):
    remote, _ = guarded(tmp_path)
    strict = {"GIT_CONFIG_PARAMETERS": "'safe.bareRepository=explicit'"}
    assert "--git-dir" in remote.fence("doctor", env=strict, code=2).said
    remote.git("--git-dir", remote.path, "fence", "doctor", env=strict)
