"""Real pushes: aliases, namespaces, and refs whose effects add up."""

import json
import shlex

import pytest

from support import Repo, fence, guarded, limited_to, lines, project

SMALL = {"max_diff_lines": 10, "forbidden_globs": ".env"}
IN_NAMESPACE = "--receive-pack=env GIT_NAMESPACE=n git-receive-pack"


def from_source(source, *flags):
    remote = source.clone(source.path.with_name("remote.git"), "--bare")
    remote.git("symbolic-ref", "HEAD", "refs/heads/main")
    fence("server", "install", remote.path, *flags)
    source.git("remote", "add", "origin", remote.path)
    source.git("fetch", "origin")
    return remote


@pytest.mark.parametrize("storage", ["files", "reftable"])
def test_a_symbolic_ref_is_judged_as_its_target(tmp_path, request, monkeypatch, storage):
    if storage == "reftable":
        request.getfixturevalue("recent_git")
        monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", storage)
    remote, clone = guarded(tmp_path, SMALL)
    remote.git("symbolic-ref", "refs/heads/master", "refs/heads/main")
    remote.git("symbolic-ref", "refs/aliases/next", "refs/heads/unborn")
    clone.commit({"x": lines(10)})
    clone.push("HEAD:master")
    assert remote.rev("main") == clone.rev()
    assert "rewound" in clone.refused("+HEAD~:master")
    assert "cannot be deleted" in clone.refused(":master")
    clone.commit({".env": "1"})
    assert ".env matches" in clone.refused("HEAD:refs/aliases/next")


def test_namespaces(tmp_path):
    remote, clone = guarded(tmp_path, SMALL)
    clone.commit({"x": lines(10)})
    clone.push("main", "HEAD:refs/namespaces/n/refs/heads/work")
    remote.git("symbolic-ref", "refs/namespaces/n/refs/heads/alias", "refs/heads/main")
    assert "rewound" in clone.refused(IN_NAMESPACE, "+HEAD~:refs/heads/alias")
    clone.commit({".env": "1"})
    for ref in ("refs/heads/main", "refs/tags/v1", "refs/namespaces/m/refs/heads/deep"):
        assert ".env matches" in clone.refused(f"HEAD:refs/namespaces/n/{ref}")
    assert ".env matches" in clone.refused(IN_NAMESPACE, "HEAD:work")


def test_no_push_removes_the_last_base(tmp_path):
    source = project(tmp_path / "source", {**SMALL, "base": ["release/*"]})
    for name in ("release/1", "release/2", "develop"):
        source.git("branch", name)
    from_source(source)
    assert "cannot be deleted" in source.refused(":release/1", ":release/2")
    # Git may reject the new one, and still delete the old.
    source.refused(":release/1", ":release/2", "main:refs/heads/release/3")
    source.commit({"contract.json": json.dumps({**SMALL, "base": "develop"})})
    assert "develop does not exist" in source.refused("main", ":develop")
    source.push("main", ":release/1")


def test_the_default_branch_keeps_the_contract_though_it_is_no_base(tmp_path):
    source = Repo.init(tmp_path / "source")
    source.commit({"a": "1"})
    source.git("branch", "develop")
    source.commit({".fence.yaml": "base: develop\nmax_files: 4\n"})
    from_source(source)
    source.commit({".fence.yaml": None})  # the same tree as the base's, so no change from it
    assert "must not be deleted" in source.refused("main")


def test_a_pin_holds_for_the_result_as_well_as_each_commit(tmp_path):
    source = Repo.init(tmp_path / "source")
    source.commit({"draft": lines(30)})
    source.git("branch", "side")
    source.git("mv", "draft", "locked")
    source.commit({".fence.yaml": "scope: commit\nread_only_globs: [locked]\n"})
    from_source(source, "--base", "main")
    source.git("switch", "side")
    source.commit({"draft": lines(31)})
    source.git("switch", "main")
    source.git("merge", "--no-edit", "side")
    assert "locked must stay unchanged" in source.refused("main")


def test_the_contracts_base_does_not_move_the_servers_pin(tmp_path):
    _, clone = guarded(tmp_path, {**SMALL, "base": "main"}, pinned=True)
    clone.commit({"x": lines(10)})
    clone.push()
    clone.commit({"y": "1\n"})
    assert "11 of 10" in clone.refused()


@pytest.mark.parametrize("holder", ["tag", "branch"])
def test_pre_push_and_the_server_agree_on_tags(tmp_path, holder):
    source = project(tmp_path / "source", SMALL)
    source.git("switch", "--detach")
    source.commit({"x": lines(50)})
    source.commit({"y": "1\n"})
    source.git(holder, "old")
    remote = from_source(source)
    source.fence("install")
    source.git("tag", "stable", "old~")
    source.git("push", "origin", "stable")
    assert remote.decisions()[-1]["reason"] == "tag on accepted history"
    source.commit({"z": "1\n"})
    source.git("tag", "new")
    assert "52 of 10" in source.blocked("push", "origin", "new")
    assert "52 of 10" in source.refused("new")


def test_a_tag_goes_with_the_branch_that_it_is_pushed_with(tmp_path):
    source = project(tmp_path / "source", SMALL)
    source.git("switch", "--orphan", "gh-pages")
    source.commit({"index.html": lines(50)})
    remote = from_source(source)
    source.fence("install")
    source.commit({"index.html": lines(51)})
    source.git("tag", "-a", "-m", "x", "site-1")
    assert "51 of 10" in source.refused("site-1")
    source.git("push", "--follow-tags", "origin", "gh-pages")
    assert remote.rev("site-1^{}") == source.rev()

    # Git would reject a branch whose old id is wrong, and still create the tag.
    wrong_old, tip = source.commit({".env": "1"}), source.commit()
    source.push("HEAD:refs/pull/1/head")
    updates = f"{wrong_old} {tip} refs/heads/gh-pages\n{'0' * 40} {tip} refs/tags/site-2\n"
    said = remote.run("hooks/pre-receive", stdin=updates, code=1).said
    assert "push of site-2 refused" in said


def test_more_base_branches_than_a_command_line_holds(tmp_path):
    # Linux gives arguments a quarter of the stack: here 256 KB, or 6,400 commit ids.
    small = {"preexec_fn": limited_to("RLIMIT_STACK", 2**20)}
    source = project(tmp_path / "source", {**SMALL, "base": ["main", "release/*"]})
    remote, start = from_source(source), source.rev()
    commit = (
        "commit refs/made\nmark :{0}\ncommitter A <a@example.invalid> {0} +0000\ndata 0\nfrom {1}\n"
    )
    script = "".join(commit.format(n, start) for n in range(1, 7001))
    marks = tmp_path / "marks"
    remote.git("fast-import", "--quiet", f"--export-marks={marks}", stdin=script)
    tips = marks.read_text().split()[1::2]
    with open(remote.path / "packed-refs", "w") as packed:  # not 7,000 files
        packed.write(f"{start} refs/heads/main\n")
        packed.writelines(f"{tip} refs/heads/release/{n}\n" for n, tip in enumerate(tips))
    source.git("pull", "origin", "release/7")
    source.commit({"x": lines(10)})
    assert "10 of 10" in source.push("main", **small)
    source.commit({"y": lines(11)})
    assert "11 of 10" in source.refused("main", **small)

    # A clone that has them all, in the middle of a merge.
    with open(source.path / ".git/packed-refs", "w") as packed:
        packed.writelines(f"{tip} refs/remotes/origin/release/{n}\n" for n, tip in enumerate(tips))
    source.write({".git/objects/info/alternates": f"{remote.path}/objects\n"})
    source.git("reset", "--hard", "HEAD~")
    source.git("merge", "--no-commit", "origin/release/8")
    trace = tmp_path / "trace"
    source.fence("check", "--staged", env={"GIT_TRACE": str(trace)}, **small)
    assert trace.read_text().count("built-in: git") < 30


def test_one_edit_changes_the_policy_of_every_repository(tmp_path):
    policy, config = tmp_path / "policy.yaml", tmp_path / "server.gitconfig"
    policy.write_text("max_diff_lines: 8\n")
    config.write_text(f"[fence]\npolicy = {policy}\n")
    own, bare, configured = (tmp_path / name / "source" for name in ("own", "bare", "configured"))
    own, configured, bare = project(own, SMALL), project(configured, SMALL), Repo.init(bare)
    bare.commit({"a": "1"})
    from_source(own, "--policy", policy)
    from_source(bare, "--policy", policy)
    from_source(configured)
    server = f"env GIT_CONFIG_GLOBAL={shlex.quote(str(config))} git-receive-pack"
    configured.git("config", "remote.origin.receivepack", server)
    for repo in (own, bare, configured):
        repo.commit({"x": lines(8)})
        repo.push("main")
    policy.write_text("max_diff_lines: 5\n")
    for repo in (own, bare, configured):
        repo.commit({"y": lines(6)})
        assert "policy policy.yaml: 6 of 5 lines" in repo.refused("main")
    policy.write_text("max_diff_lines: 50\n")
    own.commit({"y": lines(11)})
    assert "11 of 10 lines" in own.refused("main")  # it cannot loosen the repository's own
    policy.unlink()
    assert "cannot read the policy" in bare.refused("main")


def test_under_a_policy_alone_a_first_contract_must_be_usable(tmp_path):
    (tmp_path / "policy.yaml").write_text("max_files: 5\n")
    source, remote = Repo.init(tmp_path / "source"), Repo.init(tmp_path / "remote.git", "--bare")
    fence("server", "install", remote.path, "--policy", tmp_path / "policy.yaml")
    source.git("remote", "add", "origin", remote.path)
    for text, words in (("max_fils: 1", "max_fils"), ("base: develop", "develop does not exist")):
        source.commit({".fence.yaml": text})
        assert words in source.refused("main")
    source.commit({".fence.yaml": "base: main\nmax_files: 1"})
    source.push("main")
    source.commit({"a": "1", "b": "2"})
    assert "2 of 1 files" in source.refused("main")
