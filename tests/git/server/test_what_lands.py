"""Merges, waivers and edits to `base`: what a push to a base branch may bring."""

import json

import pytest

from support import broken_fences, fence, guarded, lines, project

SIZE = {"max_diff_lines": 10, "waivable": ["max_diff_lines"]}
RELEASES = {
    "base": ["main", "develop"],
    "read_only_globs": ["db/"],
    "waivable": ["read_only_globs"],
}
WAIVER = "Allow it\n\nFence-Waive: max_diff_lines,read_only_globs agreed"


def branch(clone, name, files, start="origin/main", message="work"):
    clone.git("switch", "--no-track", "-C", name, start)
    return clone.commit(files, message)


def merge(clone, *args, **options):
    return clone.git("merge", "--no-ff", "--no-edit", *args, **options)


def test_the_clones_hooks_let_two_good_merges_by_and_stop_a_third_that_is_too_large(tmp_path):
    _, clone = guarded(tmp_path, SIZE)
    for name, size in (("a", 6), ("b", 6), ("c", 11)):
        branch(clone, name, {name: lines(size)})
    clone.git("switch", "main")
    clone.fence("install")
    merge(clone, "a")
    merge(clone, "b")
    assert clone.report()["ok"] and clone.report(command="status")["ok"]
    assert not clone.report("--target", "origin/main")["ok"]
    assert broken_fences(clone.blocked("merge", "--no-ff", "--no-edit", "c")) == ["max_diff_lines"]
    clone.git("merge", "--abort")
    clone.git("push")


def test_a_merged_branchs_waiver_lifts_no_other_after_a_pull_either(tmp_path):
    _, clone = guarded(tmp_path, SIZE)
    branch(clone, "a", {"a": lines(11)}, message=WAIVER)
    branch(clone, "b", {"b": lines(90)})
    branch(clone, "theirs", {"c": "1\n"})
    clone.git("switch", "main")
    merge(clone, "a")
    good = clone.rev()
    merge(clone, "b")
    clone.push("theirs:main")
    merge(clone, "origin/main")
    assert broken_fences(clone.refused("main")) == ["max_diff_lines"]
    clone.git("reset", "--hard", good)
    merge(clone, "origin/main")
    clone.push("main")


def test_no_waiver_is_offered_that_would_miss_the_part_at_fault(tmp_path):
    _, clone = guarded(tmp_path, SIZE)
    branch(clone, "large", {"a": lines(11)})
    branch(clone, "small", {"b": "1\n"})
    clone.git("switch", "main")
    merge(clone, "large")
    assert "git fence waive" in clone.refused("main")
    merge(clone, "small")
    assert "git fence waive" not in clone.refused("main")


@pytest.fixture
def two_bases(tmp_path):
    _, clone = guarded(tmp_path, RELEASES, {"db/1.sql": lines(20), "draft.sql": lines(20, "d")})
    clone.push("main:refs/heads/develop")
    return clone


def land(clone, name, files, message="work"):
    branch(clone, name, files, f"origin/{name}", message)
    clone.push(name)


def test_a_release_may_not_overwrite_a_read_only_file_through_a_rename(two_bases):
    clone = two_bases
    land(clone, "develop", {"draft.sql": lines(21, "d")})
    land(clone, "main", {"draft.sql": None, "db/2.sql": lines(20, "d")})
    merge(clone, "develop")
    assert broken_fences(clone.refused("main")) == ["read_only_globs"]
    assert not clone.report()["ok"]


def test_nor_by_a_conflict_that_was_resolved_on_the_other_branch(two_bases):
    clone = two_bases
    land(clone, "main", {"db/2.sql": "main\n"})
    land(clone, "develop", {"db/2.sql": "develop\n"})
    merge(clone, "-X", "ours", "main")
    clone.push("develop")
    assert broken_fences(clone.refused("develop:main")) == ["read_only_globs"]


def test_a_release_brings_an_edit_that_was_waived_and_a_new_file(two_bases):
    clone = two_bases
    land(clone, "develop", {"db/1.sql": lines(21), "db/2.sql": "new\n"}, WAIVER)
    land(clone, "main", {"db/3.sql": "fix\n"})
    merge(clone, "develop")
    clone.push("main")


def test_taking_a_side_overwrites_when_each_commit_is_judged_alone(tmp_path):
    _, clone = guarded(tmp_path, {"scope": "commit", "read_only_globs": ["db/"]})
    branch(clone, "work", {"db/2.sql": "work\n"})
    land(clone, "main", {"db/2.sql": "main\n"})
    merge(clone, "-X", "theirs", "work")
    assert broken_fences(clone.refused("main")) == ["read_only_globs"]


@pytest.fixture
def under_policy(tmp_path):
    """The policy lets a working branch be of any size."""
    remote, clone = guarded(tmp_path, {"base": ["main", "develop"]})
    policy = {
        "max_diff_lines": 10,
        "read_only_globs": ["db/"],
        "enforce": {"max_diff_lines": "land"},
    }
    (tmp_path / "policy.json").write_text(json.dumps(policy))
    fence("server", "install", remote.path, "--policy", tmp_path / "policy.json")
    branch(clone, "large", {"large": lines(50)})
    return clone


def set_base(clone, base, on="main"):
    branch(clone, on, {"contract.json": json.dumps({"base": base})}, f"origin/{on}")


@pytest.mark.parametrize("base", [["main", "large"], "*", "v1", "ID"])
def test_no_spelling_of_base_accepts_what_the_policy_refuses(under_policy, base):
    clone = under_policy
    clone.git("tag", "v1")
    clone.push("large", "v1")
    set_base(clone, clone.rev("large") if base == "ID" else base)
    assert broken_fences(clone.refused("main")) == ["contract"]


def test_nor_a_branch_of_the_same_push(under_policy):
    set_base(under_policy, ["main", "large"])
    assert broken_fences(under_policy.refused("main", "large")) == ["contract"]


def test_nor_an_edit_that_comes_with_a_release(under_policy):
    clone = under_policy
    clone.push("large", "main:refs/heads/develop")
    set_base(clone, ["main", "develop", "large"], on="develop")
    clone.push("develop", code=None)
    assert broken_fences(clone.refused("develop:main")) == ["contract"]


def test_a_policy_takes_no_pin_from_the_repository(under_policy):
    clone = under_policy
    set_base(clone, clone.rev("origin/main"))
    clone.push("main")
    land(clone, "main", {"db/1.sql": "first\n"})
    clone.commit({"db/1.sql": "second\n"})
    assert broken_fences(clone.refused("main")) == ["read_only_globs"]


@pytest.mark.parametrize("way", ["bypass", "warn-only"])
def test_no_push_deletes_a_kept_submission(tmp_path, way):
    remote, clone = guarded(tmp_path, SIZE, pinned=True)
    first = clone.commit({"a": "1\n"})
    clone.push("main")
    clone.git("commit", "--amend", "-m", "again")
    clone.push("--force", "main")
    remote.git("config", "fence.bypasser", "boss")
    if way == "warn-only":
        fence("server", "install", remote.path, "--warn-only")
    options = ["-o", "fence.bypass=tidy"] if way == "bypass" else []
    clone.refused(*options, f":refs/fence/kept/{first}", env={"REMOTE_USER": "boss"})


def three_commits_after_a_release(folder, contract):
    source = project(folder / "source", contract)
    source.git("branch", "release/1")
    for name in ("unreleased", "fix-1", "fix-2"):
        source.commit({name: lines(7, name)})
    return source.clone(folder / "clone")


@pytest.mark.parametrize("target", [(), ("--target", "release/1")])
def test_a_backport_is_not_told_to_merge_main(tmp_path, target):
    clone = three_commits_after_a_release(tmp_path, {**SIZE, "base": ["main", "release/*"]})
    branch(clone, "backport", {n: lines(7, n) for n in ("fix-1", "fix-2")}, "origin/release/1")
    [violation] = clone.report(*target)["violations"]
    assert violation["blocking"] and "merge" not in violation["remedy"]["text"]


@pytest.mark.parametrize("tracks", ["--track", "--no-track"])
def test_a_backport_is_not_told_to_merge_main_where_base_is_not_set(tmp_path, tracks):
    clone = three_commits_after_a_release(tmp_path, SIZE)
    clone.git("switch", tracks, "-c", "backport", "origin/release/1")
    later = {"GIT_COMMITTER_DATE": "2099-01-01T00:00:00Z"}
    clone.git("cherry-pick", "origin/main~", "origin/main", env=later)
    [violation] = clone.report()["violations"]
    assert violation["blocking"] and "merge" not in violation["remedy"]["text"]


def test_no_other_base_is_advised_while_a_waiver_lacks_consent(tmp_path):
    _, clone = guarded(tmp_path, {**SIZE, "approvers": ["bo"]})
    branch(clone, "low", {"low": lines(1)})
    clone.git("switch", "-c", "high")
    clone.commit({"high": lines(50)}, "big\n\nFence-Waive: max_diff_lines agreed")
    [violation] = clone.report("--opened-by", "ann")["violations"]
    assert violation["blocking"] and violation["remedy"]["command"] is None


def test_a_smaller_part_keeps_what_its_reviewer_must_see(tmp_path):
    _, clone = guarded(tmp_path, SIZE)
    branch(clone, "small", {"PROMPT.md": "Other\n", "NOTES.md": "PROMPT.md: it was wrong\n"})
    branch(clone, "large", {"large": lines(9)})
    clone.git("switch", "main")
    for name in ("small", "large"):
        clone.git("merge", "--no-ff", "--no-edit", name)
    report = clone.report()
    assert (report["ok"], report["diff_lines"], len(report["declared_edits"])) == (True, 9, 1)
