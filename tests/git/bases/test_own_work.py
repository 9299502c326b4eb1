"""Forks, stacks, orphan branches and shrinking: a clone is charged only for its own work."""

import pytest

from support import guarded, lines, project

LIMIT = {"max_diff_lines": 100, "forbidden_globs": "**/.env"}


@pytest.fixture
def clone(tmp_path):
    remote = project(tmp_path / "source", LIMIT).clone(tmp_path / "remote.git", "--bare")
    clone = remote.clone(tmp_path / "clone")
    clone.fence("install")
    return clone


def branch(repo, name, size, *start):
    repo.git("switch", "-q", "-c", name, *start)
    return repo.commit({name: lines(size, name)})


def size(repo, *args):
    return repo.report(*args)["diff_lines"]


def test_a_fork_is_not_charged_for_upstream(clone, tmp_path):
    source = project(tmp_path / "source2", LIMIT)
    source.git("fetch", "-q", clone.path, "main")
    source.git("reset", "-q", "--hard", "FETCH_HEAD")
    source.commit({"theirs": lines(500)})
    clone.git("remote", "add", "-f", "upstream", source.path)
    clone.git("switch", "--no-track", "-c", "fix", "upstream/main")
    clone.stage({"mine": "1\n"})
    assert "1 of 100 lines" in clone.run("git", "commit", "-m", "x").said
    clone.git("push", "origin", "fix")
    assert ": a base branch of another remote" in clone.fence("base").out
    clone.git("push", "origin", "upstream/main:refs/heads/main")


def test_a_stale_origin_main_costs_nothing_at_push(clone, tmp_path):
    stale = clone.rev()
    clone.commit({"landed": lines(90)})
    clone.git("push")
    clone.git("update-ref", "refs/remotes/origin/main", stale)
    clone.commit({"more": lines(90, "more")})
    assert "90 of 100 lines" in clone.run("git", "push").said


def test_a_stack(clone):
    branch(clone, "one", 90)
    clone.git("switch", "-c", "two")
    clone.stage({"two": lines(80, "two")})
    assert "this passes measured from one" in clone.blocked("commit", "-m", "x")
    clone.follow_remedies("--staged")
    clone.git("commit", "-m", "x")
    assert "one: the parent of two\n  it has 1 commit of its own" in clone.fence("base").out
    clone.git("push", "origin", "two")
    assert "170 of 100" in clone.blocked("push", "origin", "two:main")
    assert size(clone, "--target", "main") == 170
    assert size(clone, "--target", "one") == 80

    clone.git("switch", "-c", "three")
    assert size(clone) == 170  # a parent belongs to one branch
    clone.git("branch", "-m", "two", "renamed")
    assert size(clone, "renamed") == 80
    clone.fence("base", "--branch", "renamed", "--unset")
    assert size(clone, "renamed") == 170


def test_a_tracked_branch_is_a_parent_until_it_is_deleted(clone):
    branch(clone, "develop", 90)
    clone.git("push", "origin", "develop")
    branch(clone, "fix", 80, "--track", "origin/develop")
    assert size(clone) == 80
    clone.git("push", "origin", ":develop")
    assert size(clone) == 170
    assert "no longer exists" in clone.fence("base").out


def test_a_parent_supplies_no_contract_and_hides_no_secret(clone):
    clone.git("switch", "-c", "one")
    clone.commit({"contract.json": "{}", ".env": "1"})
    branch(clone, "two", 101)
    clone.fence("base", "one")
    assert clone.report()["notes"] == ["diff too large", "forbidden path"]


def test_a_squash_merged_parent(clone):
    branch(clone, "one", 90)
    branch(clone, "two", 80)
    clone.fence("base", "one")
    clone.git("switch", "main")
    clone.git("merge", "--squash", "one")
    clone.git("commit", "-m", "one, squashed")
    clone.git("push")
    clone.git("switch", "two")
    assert "is merged, so it does not apply" in clone.fence("base").out
    assert "this passes once you merge origin/" in clone.fence("check", code=1).out
    clone.git("merge", "--no-edit", "origin/main")
    assert size(clone) == 80


@pytest.mark.parametrize(
    ("args", "problem"),
    [
        (["two"], "cannot be its own parent"),
        (["--branch", "one", "two"], "two is itself built on one"),
        (["--branch", "main", "one"], "main is a base branch"),
        (["onw"], "did you mean one?"),
        (["--branch", "gone", "one"], "there is no local branch gone"),
    ],
)
def test_what_cannot_be_a_parent(clone, args, problem):
    branch(clone, "one", 1)
    branch(clone, "two", 1)
    clone.fence("base", "one")
    settings = clone.git("config", "--local", "--list")
    assert problem in clone.fence("base", *args, code=2).said
    assert clone.git("config", "--local", "--list") == settings


def test_a_pin_knows_no_parent(clone):
    branch(clone, "one", 90)
    branch(clone, "two", 80, "--track", "one")
    clone.git("tag", "fence-base", "main")
    assert "pinned" in clone.fence("base", "one", code=2).said
    assert size(clone) == size(clone, "--target", "one") == 170


def test_a_branch_with_a_history_of_its_own(clone):
    clone.git("switch", "--orphan", "gh-pages")
    clone.commit({"index.html": lines(500)})
    assert "500 of 100" in clone.blocked("push", "origin", "gh-pages")
    clone.push("gh-pages")
    clone.stage({"index.html": lines(502)})
    assert "2 of 100 lines" in clone.run("git", "commit", "-m", "x").said
    assert "2 of 100 lines" in clone.run("git", "push", "origin", "gh-pages").said


def test_an_oversized_branch_can_shrink_but_not_grow(clone):
    branch(clone, "big", 150)
    clone.stage({"big": lines(130, "big")})
    assert "needed before you push" in clone.run("git", "commit", "-m", "less").said
    clone.stage({"big": lines(131, "big")})
    clone.blocked("commit", "-m", "more")
    assert "130 of 100" in clone.blocked("push", "origin", "big")


def test_a_target_supplies_the_contract_and_a_release_costs_nothing(tmp_path):
    source = project(tmp_path / "source", {**LIMIT, "base": ["main", "develop"]})
    branch(source, "develop", 500)
    source.commit({"contract.json": '{"max_diff_lines": 5, "base": ["main", "develop"]}'})
    source.git("switch", "main")
    clone = source.clone(tmp_path / "clone")
    clone.git("switch", "--detach", "origin/develop")
    assert size(clone, "--target", "main") == 0
    clone.commit({"mine": lines(6)})
    assert clone.report("--target", "main")["ok"]
    assert not clone.report("--target", clone.rev("origin/develop"))["ok"]
    assert "cannot find the base gone" in clone.fence("check", "--target", "gone", code=2).said


def test_a_forks_own_main_is_charged_in_a_pull_request_to_upstream(clone, tmp_path):
    clone.git("remote", "add", "-f", "upstream", tmp_path / "source")
    clone.commit({"mine": lines(150)})
    clone.push("main")
    assert size(clone, "--target", "upstream/main") == 150


def test_unpushed_work_on_a_base_branch_is_no_parent(clone):
    clone.commit({"unpushed": lines(90)})
    branch(clone, "fix", 20, "--track", "main")
    assert "110 of 100" in clone.blocked("push", "origin", "fix")
    assert "its unpushed commits count too" in clone.fence("base").out


def test_a_child_does_not_carry_a_refused_parent_through_a_push(clone):
    branch(clone, "big", 150)
    branch(clone, "two", 5, "--track", "big")
    branch(clone, "three", 5, "--track", "two")
    said = clone.blocked("push", "origin", "three")
    assert "150 of 100" in said
    assert "the verdict on big, whose unpushed commits three holds" in said
    clone.push("big")
    clone.git("push", "origin", "three")


def test_a_child_may_bring_the_test_that_its_unpushed_parent_lacks(tmp_path):
    clone = project(tmp_path / "source", {"required_test_globs": "two"}).clone(tmp_path / "clone")
    clone.fence("install")
    branch(clone, "one", 5)
    branch(clone, "two", 5, "--track", "one")
    clone.git("push", "origin", "two")


def test_an_amended_parent_calls_for_a_rebase(clone):
    old = branch(clone, "one", 90)
    branch(clone, "two", 80, "--track", "one")
    clone.git("switch", "one")
    clone.stage({"one": lines(90, "reviewed")})
    clone.git("commit", "--amend", "-m", "reworded")
    clone.git("switch", "two")
    advice = f"up to {old[:10]}; this passes once you rebase the commits after that one onto one"
    assert advice in clone.fence("check", code=1).out
    assert advice in clone.fence("check", "--target", "one", code=1).out
    clone.git("rebase", "--onto", "one", old)
    assert size(clone) == 80


def test_a_parent_that_was_cut_short_does_not_excuse_what_it_gave_up(clone):
    branch(clone, "one", 10)
    clone.commit({"large": lines(150)})
    branch(clone, "two", 5, "--track", "one")
    clone.git("switch", "one")
    clone.git("reset", "--hard", "HEAD~")
    clone.commit({"other": "1\n"})
    said = clone.fence("check", "two", code=1).out
    assert "155 of 100" in said
    assert "rebase" not in said


def test_a_squash_is_found_among_many_release_branches(tmp_path):
    source = project(tmp_path / "source", {**LIMIT, "base": ["*.x", "main"]})
    for major in range(4):
        source.git("switch", "-c", f"{major}.x", "main")
        source.git(
            "commit", "--allow-empty", "-m", f"{major}", env={"GIT_COMMITTER_DATE": "@9 +0000"}
        )
    source.git("switch", "main")
    clone = source.clone(tmp_path / "clone")
    branch(clone, "one", 90)
    branch(clone, "two", 80, "--track", "one")
    shown = clone.fence("base").out
    assert "measured from origin/0.x, origin/1.x, one and 3 more\n" in shown
    source.commit({"one": lines(90, "one")}, "one, squashed")
    clone.git("fetch", "origin")
    assert "once you merge origin/main into" in clone.fence("check", code=1).out


def test_a_secret_is_not_blamed_on_a_missing_parent(clone):
    clone.git("switch", "-c", "theirs")
    clone.commit({".env": "1"})
    branch(clone, "mine", 1, "main")
    clone.git("merge", "--no-commit", "theirs")
    clone.stage({"more": "1\n"})
    assert "git fence base" not in clone.blocked("commit", "-m", "x")


def test_a_server_tells_how_to_let_a_stack_through(tmp_path):
    _, clone = guarded(tmp_path, LIMIT)
    branch(clone, "one", 90)
    clone.push("one")
    branch(clone, "two", 80)
    assert "land one first, or have the contract's `enforce` set" in clone.refused("two")
    assert "a server knows no parents" not in clone.refused("two:main")


def test_a_branchs_own_copy_under_another_name_is_no_parent(clone):
    branch(clone, "old", 90)
    clone.git("push", "-u", "origin", "old")
    clone.git("branch", "-m", "new")
    clone.commit({"more": lines(90, "more")})
    assert "180 of 100" in clone.blocked("push", "-u", "origin", "new")
    branch(clone, "child", 5, "--track", "origin/old")
    assert size(clone) == 5
