"""The guard behind a real sshd, gitolite and Gitea."""

import json
import os
import re
import sys

import pytest

import landings
import servers
from action_steps import AFTER_INSTALL, checkout, run_steps
from git_fence.grading.standins import StandIn
from support import PROJECT, TEST, Repo, fence, lines, needs_unix, project, require, run

pytestmark = pytest.mark.xdist_group("forges")


@pytest.fixture(scope="module")
def host(wheel):
    with servers.hosting(wheel) as host:
        yield host


@pytest.fixture(scope="module")
def gitea(host):
    with servers.running_gitea(host) as gitea:
        yield gitea


def decisions(host, path):
    return json.loads(run(host.fence, "server", "log", path, "--format", "json").out)


def bare_copy(host, tmp_path, name):
    source = project(tmp_path / "source")
    source.git("bundle", "create", host.root / f"{name}.bundle", "HEAD", "main")
    host.run(host.fence, "server", "create", f"{name}.git", "--from", f"{name}.bundle")
    return host.root / f"{name}.git"


def test_one_remote_per_candidate_over_ssh(host, tmp_path, monkeypatch):
    mine, theirs = (bare_copy(host, tmp_path / name, name) for name in ("one", "two"))
    documented = re.search("(?m)^restrict,.*", (PROJECT / "docs/server.md").read_text())[0]
    line = documented.replace("/srv/git/one.git", str(mine))
    keys = host.write("keys", line.replace("PUBLIC_KEY", servers.new_key(tmp_path / "key")))
    with servers.sshd(host, keys) as (url, env_for):
        monkeypatch.setenv("GIT_SSH_COMMAND", env_for(tmp_path / "key")["GIT_SSH_COMMAND"])
        run("git", "clone", f"{url}{mine}", tmp_path / "clone")
        clone = Repo(tmp_path / "clone")
        clone.commit(TEST)
        clone.push()
        clone.commit({".env": "1"})
        assert ".env matches" in clone.refused()
        assert ".env matches" in clone.run("git", "push", f"{url}{theirs}", "main", code=1).said
    assert [(each["pusher"], each["decision"]) for each in decisions(host, mine)] == [
        (host.account.pw_name, "accepted"),
        (host.account.pw_name, "refused"),
        (host.account.pw_name, "refused"),  # the key reaches its own remote, whatever it asks for
    ]
    assert decisions(host, theirs) == []
    assert host.account.pw_uid != 0


@needs_unix
def test_the_installer_says_when_the_owner_cannot_run_the_hook(host, tmp_path):
    if os.geteuid() != 0:
        pytest.skip("only root can try the hook as another user")
    remote = bare_copy(host, tmp_path, "private")
    tmp_path.chmod(0o700)
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    site = next((tmp_path / "venv").glob("lib/*/site-packages"))
    ours = [path for path in sys.path if path.endswith("site-packages")]
    (site / "ours.pth").write_text(f"import site; list(map(site.addsitedir, {ours}))\n")
    command = (tmp_path / "venv/bin/python", "-m", "git_fence", "server", "install", remote)
    assert f"{host.account.pw_name}, cannot run the hook" in run(*command, code=2).said
    run(host.fence, "server", "install", remote, "--base", "main")
    assert {path.stat().st_uid for path in remote.rglob("*")} == {host.account.pw_uid}


def test_gitolite(host, tmp_path, monkeypatch):
    gitolite, home = require("gitolite"), host.root / "gitolite"
    env = {"HOME": str(home)}
    host.run("mkdir", "-p", home / "local/hooks/repo-specific")
    key = host.write("dev.pub", servers.new_key(tmp_path / "key"))
    host.run(gitolite, "setup", "-pk", key, env=env)
    rc = (
        (home / ".gitolite.rc")
        .read_text()
        .replace("# 'repo-specific-hooks'", "'repo-specific-hooks'")
    )
    host.write(
        home / ".gitolite.rc", rc.replace("%RC = (", f'%RC = (LOCAL_CODE => "{home}/local",')
    )
    other = host.write(home / "local/hooks/repo-specific/other", "#!/bin/sh\necho other ran\n")
    other.chmod(0o755)

    def configure(hooks):
        conf = f"repo work\n  RW+ = dev\n  option hook.pre-receive = {hooks}\n"
        host.write(home / ".gitolite/conf/gitolite.conf", conf)
        host.run(gitolite, "compile", env=env)
        host.run(gitolite, "trigger", "POST_COMPILE", env=env)

    configure("other")
    keys = (
        (home / ".ssh/authorized_keys").read_text().replace('command="', f'command="HOME={home} ')
    )
    remote, repo = home / "repositories/work.git", project(tmp_path / "repo")
    with servers.sshd(host, host.write("gitolite-keys", keys)) as (url, env_for):
        monkeypatch.setenv("GIT_SSH_COMMAND", env_for(tmp_path / "key")["GIT_SSH_COMMAND"])
        repo.git("remote", "add", "origin", f"{url}/work")
        repo.push("main")
        assert "option hook.pre-receive" in host.run(host.fence, "server", "install", remote).out
        assert (home / "local/hooks/repo-specific/git-fence").is_file()
        repo.commit({".env": "1"})
        assert ".env matches" in repo.refused("main")
        configure("other git-fence")
        said = repo.refused("main")
        assert "other ran" in said
        assert said.count(".env matches") == 1
        host.run(host.fence, "server", "uninstall", remote)
        assert "other ran" in repo.push("main")
    assert [each["pusher"] for each in decisions(host, remote)] == ["dev", "dev"]
    assert (home / "local/hooks/repo-specific/git-fence").is_file()  # other repositories use it


def test_gitea_refuses_a_push_and_a_merge(gitea, tmp_path):
    repo = project(tmp_path / "repo")
    remote = gitea.publish(repo, "guarded")
    for name, count in (("small", 119), ("large", 120)):
        repo.git("switch", "-c", name, "main")
        repo.commit({name: lines(count), f"tests/test_{name}.py": "1\n"})
        repo.push(name)
    run(gitea.host.fence, "server", "install", remote)
    assert (remote / "hooks/pre-receive.d/git-fence").is_file()

    repo.commit({".env": "1"})
    assert ".env matches" in repo.refused("large")

    merges = {}
    for name in ("large", "small"):
        merges[name] = gitea.merge("guarded", gitea.open_pull("guarded", name))
    assert merges["large"].status_code == 409
    assert "121 of 120 lines" in merges["large"].text
    assert "--branch main" not in merges["large"].text
    assert merges["small"].status_code == 200
    on_main = [each for each in decisions(gitea.host, remote) if each["ref"] == "refs/heads/main"]
    assert [(each["pusher"], each["decision"]) for each in on_main] == [
        ("owner", "refused"),
        ("owner", "accepted"),
    ]


def test_a_stack_a_release_and_a_waived_revert_on_gitea(gitea, tmp_path):
    repo = project(tmp_path / "repo", landings.CONTRACT)
    remote, refused, last = gitea.publish(repo, "team"), {}, {}
    run(gitea.host.fence, "server", "install", remote)
    repo.fence("install")

    def land(branch, target):
        number = last[branch] = refused.pop(branch, None) or gitea.open_pull("team", branch, target)
        reply = gitea.merge("team", number)
        assert reply.status_code in (200, 409), reply.text
        if reply.status_code == 200:
            return None
        refused[branch] = number
        return reply.text

    def verdict_in_review(branch):
        with StandIn({"reply": json.dumps({"summary": "x", "findings": []})}) as model:
            api = {"GITHUB_API_URL": gitea.api_url, "GITHUB_TOKEN": gitea.token}
            which = ("--repo", "owner/team", "--pr", str(last[branch]))
            fence("review", *which, env=model.environment() | api, cwd=tmp_path)
        return gitea.api("GET", f"/repos/owner/team/issues/{last[branch]}/comments").text

    landings.a_stack_lands_in_order_and_not_at_once(repo, land)
    landings.develop_is_released_to_main(repo, land)
    assert "develop is a base branch" in verdict_in_review("develop")
    landings.a_waiver_lands_a_revert_and_ends_with_it(
        repo, land, lambda: decisions(gitea.host, remote)
    )
    assert "the contract is broken" in verdict_in_review("revert")
    repo.git("switch", "revert")
    repo.commit(message="Waive\n\nFence-Waive: max_diff_lines a second outage")
    repo.push("revert")
    gitea.wait_for("team", repo.rev(), f"issues/{last['revert']}/timeline")
    assert land("revert", "main") is None
    assert "waived: a second outage" in verdict_in_review("revert")


def test_a_deploy_key_cannot_bypass_as_the_owner(gitea, tmp_path):
    repo = project(tmp_path / "repo")
    remote = gitea.publish(repo, "keyed")
    run(gitea.host.fence, "server", "install", remote)
    gitea.host.run("git", "-C", remote, "config", "fence.bypasser", "owner")
    repo.commit({".env": "1"})
    said = {}
    for name, route, code in (("deploy", "/repos/owner/keyed/keys", 1), ("own", "/user/keys", 0)):
        added = gitea.api(
            "POST", route, title=name, key=servers.new_key(tmp_path / name), read_only=False
        )
        assert added.status_code == 201, added.text
        url, env = gitea.over_ssh("keyed", tmp_path / name)
        push = ("git", "push", "-o", "fence.bypass=hot fix", url, "main")
        said[name] = repo.run(*push, env=env, code=code).said
    assert "deploy-key:1 is not listed" in said["deploy"]
    assert [(each["pusher"], each["decision"]) for each in decisions(gitea.host, remote)] == [
        ("deploy-key:1", "refused"),
        ("owner", "bypassed"),
    ]


def test_gitea_makes_a_tag_without_the_guard_but_no_branch_gains_by_it(gitea, tmp_path):
    repo = project(tmp_path / "repo")
    remote = gitea.publish(repo, "tagged")
    assert "make a tag" in run(gitea.host.fence, "server", "install", remote).out
    secret = repo.commit({".env": "1"})
    repo.push("main:refs/unjudged/x")
    made = gitea.api("POST", "/repos/owner/tagged/tags", tag_name="fence-base", target=secret)
    assert made.status_code == 201
    assert [each["ref"] for each in decisions(gitea.host, remote)] == ["refs/unjudged/x"]
    assert ".env matches" in repo.refused("main")


def test_a_take_home_on_gitea(gitea, tmp_path):
    repo = project(tmp_path / "repo")
    remote = gitea.publish(repo, "take-home")
    run(gitea.host.fence, "server", "install", remote, "--base", "main")
    first = repo.commit(TEST)
    repo.push("main:work")
    repo.git("commit", "--amend", "-m", "second attempt")
    repo.push("+main:work")
    assert f"{first}\trefs/fence/kept/{first}" in repo.git("ls-remote", "origin")
    run(gitea.host.fence, "server", "install", remote, "--deadline", "2020-01-01T00:00Z")
    repo.commit({"late": "1"})
    assert "has passed" in repo.refused("main:work")
    gitea.open_pull("take-home", "work")  # a grader can still open one to read the work


def test_review_creates_and_then_updates_its_comment_on_gitea(gitea, tmp_path):
    repo = project(tmp_path / "repo")
    gitea.publish(repo, "reviewed")
    repo.git("switch", "-c", "work")
    repo.commit({"contract.json": "{}", "src/new.py": "eval(x)\n"})
    repo.push("work")
    repo.git("switch", "main")
    repo.commit({"later.py": "only_on_main\n"})
    repo.push("main")
    number = gitea.open_pull("reviewed", "work")
    seen = []
    by_number, by_branch = ("--pr", str(number)), ("--head", "owner:work")
    for summary, which in (("first advice", by_number), ("second advice", by_branch)):
        with StandIn({"reply": json.dumps({"summary": summary, "findings": []})}) as model:
            env = model.environment() | {
                "GITHUB_API_URL": gitea.api_url,
                "GITHUB_TOKEN": gitea.token,
            }
            fence("review", "--repo", "owner/reviewed", *which, env=env, cwd=tmp_path)
        (comment,) = gitea.api("GET", f"/repos/owner/reviewed/issues/{number}/comments").json()
        assert summary in comment["body"]
        assert "no test yet" in comment["body"]  # by the base's contract, not the branch's
        assert "+eval(x)" in str(model.model_requests())
        assert "only_on_main" not in str(model.model_requests())
        seen.append(comment["id"])
    assert seen[0] == seen[1]


class WaivedPull:
    """A waived pull request that cy opens on Gitea, where ann is the approver."""

    def __init__(self, gitea, folder, name, pusher="cy", **keys):
        self.gitea, self.name = gitea, name
        keys = {**landings.CONTRACT, "approvers": ["Ann"], **keys}
        self.repo = project(folder / "repo", keys)
        self.remote = gitea.publish(self.repo, name)
        self.members = {user: gitea.add_member(user, name) for user in ("ann", "cy")}
        self.repo.git("switch", "-c", "big")
        self.repo.commit({"big": lines(20)}, "Add a table\n\nFence-Waive: max_diff_lines agreed")
        self.repo.commit(message="Tidy")
        self.repo.git("push", self.members[pusher][1], "big")
        self.wait_for("activities/feeds", "activities/feeds?page=2")
        gitea.open_pull(name, "big", token=self.members["cy"][0])
        self.wait_for("issues/1/timeline")
        self.clone = checkout(self.repo, "refs/heads/big", folder / "clone")

    def wait_for(self, *routes):
        self.gitea.wait_for(self.name, self.repo.rev(), *routes)

    def push(self, user):
        self.repo.commit(message=f"More from {user}")
        self.repo.git("push", self.members[user][1], "big")
        self.wait_for("issues/1/timeline")

    def review(self, event):
        route, token = f"/repos/owner/{self.name}/pulls/1/reviews", self.members["ann"][0]
        made = self.gitea.api("POST", route, token, event=event, body="Seen")
        assert made.status_code == 200, made.text
        return f"{route}/{made.json()['id']}"

    def check(self, code):
        event = {"github.event.pull_request.head.sha": self.repo.rev()}
        event |= {"github.event.pull_request.number": "1", "github.token": self.members["cy"][0]}
        forge = {"GITHUB_API_URL": self.gitea.api_url, "GITHUB_REPOSITORY": f"owner/{self.name}"}
        return run_steps(self.clone, AFTER_INSTALL, event, "main", code, forge)


def test_the_action_and_the_guard_need_an_approver_on_gitea(gitea, tmp_path):
    pull = WaivedPull(gitea, tmp_path, "approved")
    run(gitea.host.fence, "server", "install", pull.remote)
    assert "Re-run all jobs" in pull.check(1)
    for event in ("COMMENT", "COMMENT", "APPROVED", "COMMENT"):
        pull.review(event)
    assert "approved by Ann" in pull.check(0)
    pull.push("cy")
    assert "before the last push" in pull.check(1)
    approval = pull.review("APPROVED")
    pull.check(0)
    assert gitea.api("POST", f"{approval}/dismissals", message="No").status_code == 200
    pull.check(1)

    # The text that Gitea's page proposes for a squash, when it is set to list the commits.
    listed = pull.repo.git("log", "--reverse", "--format=%B", "main..")
    for style, fields in (("merge", {}), ("squash", {"MergeMessageField": listed})):
        by_author = gitea.merge("approved", 1, style, token=pull.members["cy"][0], **fields)
        assert by_author.status_code == 409
        assert "ask Ann to push or merge" in by_author.text
    by_approver = gitea.merge("approved", 1, style, token=pull.members["ann"][0], **fields)
    assert by_approver.status_code == 200
    (violation,) = decisions(gitea.host, pull.remote)[-1]["violations"]
    assert violation["waiver"]["approved_by"] == ["Ann"]


def test_an_exemption_ends_when_another_pushes_on_gitea(gitea, tmp_path):
    pull = WaivedPull(gitea, tmp_path, "exempt", exempt_accounts=["cy"])
    assert "cy is an exempt account" in pull.check(0)
    pull.push("ann")
    pull.review("APPROVED")
    said = pull.check(1)
    assert "ann pushed here too" in said
    assert "made the last push" in said


def test_a_push_before_the_pull_request_was_opened_is_seen_on_gitea(gitea, tmp_path):
    pull = WaivedPull(gitea, tmp_path, "early", pusher="ann", exempt_accounts=["cy"])
    pull.review("APPROVED")
    said = pull.check(1)
    assert "ann pushed here too" in said
    assert "made the last push" in said


def test_review_follows_giteas_pages_and_a_new_name(gitea, tmp_path):
    repo = project(tmp_path / "repo")
    gitea.publish(repo, "old-name")
    repo.commit({"src/new.py": "eval(x)\n"})
    repo.push("main:a", "main:b", "main:c")
    numbers = [gitea.open_pull("old-name", branch) for branch in "abc"]
    assert gitea.api("PATCH", "/repos/owner/old-name", name="new-name").status_code == 200
    for summary in ("first advice", "second advice"):
        with StandIn({"reply": json.dumps({"summary": summary, "findings": []})}) as model:
            api = {"GITHUB_API_URL": gitea.api_url, "GITHUB_TOKEN": gitea.token}
            which = ("--repo", "owner/old-name", "--head", "owner:a")
            fence("review", *which, env=model.environment() | api, cwd=tmp_path)
        (comment,) = gitea.api("GET", f"/repos/owner/new-name/issues/{numbers[0]}/comments").json()
        assert summary in comment["body"]
