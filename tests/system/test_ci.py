"""The action's steps and the manual's GitLab job, in clones laid out as each service does it."""

import os
import re
import shutil
import sys

import pytest
import yaml

from action_steps import ACTION, AFTER_INSTALL, checkout, run_steps
from git_fence.grading import standins
from manual import blocks, page
from support import PROJECT, Repo, lines, project, require, run, write_files

MANUAL = (PROJECT / "docs/ci.md").read_text()
WORKFLOW, GITLAB_JOB = blocks(page("docs/team.md"), "yaml")
CONTRACT = {"max_diff_lines": 10, "base": ["main", "develop"], "waivable": ["max_diff_lines"]}
ODD_NAME = "one$(false);'x"


@pytest.fixture(scope="module")
def upstream(tmp_path_factory):
    """A stack, a develop branch that is far ahead of main, and an oversized change."""
    repo = project(tmp_path_factory.mktemp("forge") / "acme/shop.git", CONTRACT)
    for branch, start, files in (
        (ODD_NAME, "main", {"one": lines(10)}),
        ("two", ODD_NAME, {"two": lines(9)}),
        ("develop", "main", {"features": lines(500)}),
        ("large", "main", {"contract.json": "{}", "large": lines(50)}),
        ("waived", "main", {"large": lines(50)}),
    ):
        repo.git("switch", "-c", branch, start)
        repo.commit(files)
    repo.commit(message="Waive\n\nFence-Waive: max_diff_lines the outage, 100% of users")
    repo.git("switch", "main")
    repo.commit({"later": lines(10)})
    return repo


def merged(repo, target, head, ref):
    """The merge commit that a forge makes for a job."""
    tree = repo.git("merge-tree", "--write-tree", target, head)
    repo.git("update-ref", ref, repo.git("commit-tree", "-p", target, "-p", head, "-m", "x", tree))
    return ref


def pull_request(upstream, head, target, folder, code=0, steps=AFTER_INSTALL, context=()):
    ref = merged(upstream, target, head, "refs/pull/1/merge")
    clone = checkout(upstream, ref, folder / "clone", "--depth=1")
    event = {"github.event.pull_request.head.sha": upstream.rev(head), **dict(context)}
    return run_steps(clone, steps, event, target, code)


def test_the_workflow_and_the_action_pass_actionlint(tmp_path):
    def lint(workflow, code=0):
        write_files(tmp_path, {".github/workflows/fence.yml": workflow})
        run(require("actionlint"), cwd=tmp_path, code=code)

    Repo.init(tmp_path)
    shutil.copy(PROJECT / "action.yml", tmp_path)
    local = WORKFLOW.replace("OWNER/git-fence@COMMIT", "./")
    lint(WORKFLOW)
    lint(local + "        with: {target: main, policy: policy.yaml}\n")
    lint(local + "        with: {no-such-input: main}\n", code=1)
    # actionlint reads an action's inputs but not its steps, so it gets those as a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}
    inlined = yaml.safe_dump({"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"fence": job}})
    lint(inlined)
    lint(inlined.replace("inputs.target", "inputs.tagret"), code=1)
    assert "vars." not in WORKFLOW + inlined
    assert not any("${{" in step["run"] for step in job["steps"])


def test_our_own_workflow_passes_actionlint_and_covers_three_systems():
    workflow = PROJECT / ".github/workflows/tests.yml"
    run(require("actionlint"), workflow)
    systems = yaml.safe_load(workflow.read_text())["jobs"]["tests"]["strategy"]["matrix"]["system"]
    assert {system.split("-")[0] for system in systems} == {"ubuntu", "macos", "windows"}


def test_the_action_brings_a_python_if_the_runners_is_too_old(upstream, source_copy, tmp_path):
    """RUNNER_TEMP has a colon, as on Windows. The branch's own settings would mislead uv."""
    (tmp_path / "temp").mkdir()
    (tmp_path / "D:a").symlink_to("temp")
    # git and a newer Python are on this PATH. uv, and the git-fence under test, are not.
    runner = {"RUNNER_TEMP": str(tmp_path / "D:a"), "GITHUB_API_URL": ""}
    runner["PATH"] = os.pathsep.join([f"{sys.base_prefix}/bin", os.defpath])
    clone = checkout(upstream, "refs/heads/large", tmp_path / "clone", "--depth=1")
    clone.write({"uv.toml": "not = toml = at all", ".python-version": "3.9"})
    context = {
        "github.action_path": str(source_copy.clone(tmp_path / "action").path),
        "inputs.python": require("old-python"),
        "inputs.target": "main",
    }
    steps = ACTION["runs"]["steps"]
    assert "52 of 10" in run_steps(clone, steps, context, code=1, forge=runner)


def test_a_runner_with_no_python_is_told_so(tmp_path):
    runner = {"PATH": os.defpath}
    if shutil.which("uv", path=os.defpath):
        pytest.skip("the system has uv, which would fetch one")
    install = ACTION["runs"]["steps"][:1]
    context = {"inputs.python": "no-such-python"}
    said = run_steps(Repo.init(tmp_path / "clone"), install, context, code=2, forge=runner)
    assert "neither Python nor uv" in said


def test_the_whole_action_on_a_forks_pull_request(upstream, source_copy, tmp_path):
    fork = upstream.clone(tmp_path / "fork")
    shadows = {f"{name}.py": "raise SystemExit('imported')\n" for name in ("venv", "pip")}
    fork.commit({"contract.json": "{}", "large": lines(50), **shadows})
    upstream.git("fetch", fork.path, "+main:refs/pull/1/head")
    action = {"github.action_path": str(source_copy.clone(tmp_path / "action").path)}
    steps = ACTION["runs"]["steps"]
    said = pull_request(upstream, "refs/pull/1/head", "main", tmp_path, 1, steps, action)
    assert "::error file=large,title=git-fence max_diff_lines::54 of 10 lines" in said
    assert (tmp_path / "runner/git-fence/bin/git-fence").is_file()
    assert "the contract is broken" in (tmp_path / "runner/summary").read_text()


@pytest.mark.parametrize(
    ("head", "target", "code", "words"),
    [
        ("two", ODD_NAME, 0, "the contract holds"),
        ("two", "main", 1, "19 of 10 lines"),
        ("develop", "main", 0, "the contract holds"),
        ("large", "develop", 1, "52 of 10 lines"),
    ],
)
def test_stacked_and_release_pull_requests(upstream, tmp_path, head, target, code, words):
    assert words in pull_request(upstream, head, target, tmp_path, code)


def test_a_waiver_shows_and_does_not_lift_a_policy(upstream, tmp_path):
    said = pull_request(upstream, "waived", "main", tmp_path)
    reason = f"waived: the outage, 100%25 of users (commit {upstream.rev('waived')[:10]})"
    assert re.search(rf"(?m)^::warning .*50 of 10 lines.*{re.escape(reason)}", said)
    assert "| waived |" in (tmp_path / "runner/summary").read_text()
    write_files(tmp_path, {"org/the policy.yaml": "max_diff_lines: 40"})
    policy = {"inputs.policy": str(tmp_path / "org/the policy.yaml")}
    said = pull_request(upstream, "waived", "main", tmp_path / "org", 1, context=policy)
    assert re.search(r"(?m)^::error .*50 of 40 lines", said)


@pytest.mark.parametrize(("second", "code"), [("two", 0), ("large", 1)])
def test_a_merge_queue_judges_each_entry_alone(upstream, tmp_path, second, code):
    first = merged(upstream, "main", ODD_NAME, "refs/heads/gh-readonly-queue/main/pr-1")
    entry = merged(upstream, first, second, "refs/heads/gh-readonly-queue/main/pr-2")
    clone = checkout(upstream, entry, tmp_path / "clone", "--depth=1")
    event = {"github.event.merge_group.base_sha": upstream.rev(first)}
    run_steps(clone, AFTER_INSTALL, event, code=code)
    assert ("52 of 10" if code else "9 of 10") in (tmp_path / "runner/summary").read_text()


def test_a_full_checkout_needs_no_credentials_and_a_push_needs_a_target(upstream, tmp_path):
    every_branch = "+refs/heads/*:refs/remotes/origin/*"
    clone = checkout(upstream, "refs/heads/large", tmp_path / "clone", every_branch)
    clone.git("remote", "set-url", "origin", tmp_path / "out-of-reach")
    assert "no target" in run_steps(clone, AFTER_INSTALL, {}, code=2)
    assert "52 of 10" in run_steps(clone, AFTER_INSTALL, {"inputs.target": "main"}, code=1)


def test_a_default_branch_of_any_name_is_a_base(tmp_path):
    repo = project(tmp_path / "origin", {"max_diff_lines": 10})
    repo.git("switch", "-c", "trunk")
    repo.commit({"features": lines(500)})
    default = {"github.event.repository.default_branch": "trunk"}
    assert "holds" in pull_request(repo, "trunk", "main", tmp_path, context=default)


class GitHub(standins.StandIn):
    """A pull request from a fork, which `opener` opened, and its branch's pushes, newest first."""

    def __init__(self, head, opener, pushers, reviews, status=200):
        super().__init__({})
        self.head, self.opener, self.pushers, self.status = head, opener, pushers, status
        self.reviews = []
        for name, state, minute in reviews:
            review = {"user": {"login": name}, "state": state, "commit_id": head}
            self.reviews.append({**review, "submitted_at": f"2026-01-03T10:{minute:02}:00Z"})

    def answer(self, method, target, headers, body):
        path = target.partition("?")[0]
        if path.endswith("/pulls/7/reviews"):
            return self._page(self.reviews, target) if self.status == 200 else (self.status, {}, {})
        if path == "/repos/fork/shop/activity" and "ref=refs%2Fheads%2Fwork" in target:
            push = {
                "activity_type": "push",
                "after": self.head,
                "timestamp": "2026-01-03T10:30:00Z",
            }
            pushes = [{**push, "actor": {"login": name}} for name in [*self.pushers, "earlier"]]
            pushes[-2]["activity_type"] = "branch_creation"
            return 200, pushes, {}
        assert path == "/repos/acme/shop/pulls/7"
        head = {"sha": self.head, "ref": "work", "repo": {"full_name": "fork/shop"}}
        return 200, {"user": {"login": self.opener}, "base": {"sha": "b"}, "head": head}, {}

    def check(self, clone, event, code):
        forge = {"GITHUB_API_URL": self.url, "GITHUB_REPOSITORY": standins.REPO}
        event = {"github.token": standins.TOKEN, **event}
        return run_steps(clone, AFTER_INSTALL[-1:], event, code=code, forge=forge)


@pytest.fixture(scope="module")
def needing_consent(tmp_path_factory):
    """A checkout of a waived change, and the event of a review, which has no GITHUB_BASE_REF."""
    folder = tmp_path_factory.mktemp("consent")
    repo = project(folder / "origin", CONTRACT | {"approvers": ["ann"], "exempt_accounts": ["bot"]})
    repo.git("switch", "-c", "work")
    head = repo.commit({"large": lines(50)}, "Add\n\nFence-Waive: max_diff_lines a table")
    clone = checkout(repo, "refs/heads/work", folder / "clone", "--depth=1")
    facts = {"head.sha": head, "base.ref": "main", "number": "7"}
    event = {f"github.event.pull_request.{key}": value for key, value in facts.items()}
    run_steps(clone, AFTER_INSTALL[:1], event)
    return clone, head, event


APPROVAL = ("Ann", "APPROVED", 31)


@pytest.mark.parametrize(
    ("opener", "pushers", "reviews", "code", "words"),
    [
        ("cy", ["cy"], [("dee", "APPROVED", 31)], 1, "Re-run all jobs"),
        ("cy", ["cy"], [("dee", "COMMENTED", 1)] * 120 + [APPROVAL], 0, "approved by ann"),
        ("cy", ["cy", "ann"], [APPROVAL, ("Ann", "COMMENTED", 32)], 0, "approved by ann"),
        ("cy", ["cy"], [APPROVAL, ("Ann", "CHANGES_REQUESTED", 32)], 1, "ask ann"),
        ("cy", ["cy"], [("Ann", "DISMISSED", 31)], 1, "ask ann"),
        ("cy", ["cy"], [("Ann", "APPROVED", 29)], 1, "before the last push"),
        ("ann", ["cy"], [APPROVAL], 1, "ask ann"),
        ("bot", ["bot", "bot"], [], 0, "exempt"),
        ("bot", ["bot", "cy", "bot"], [], 1, "cy pushed here too"),
        ("bot", ["ann", "bot"], [APPROVAL], 1, "made the last push"),
    ],
)
def test_consent_is_read_from_github(needing_consent, opener, pushers, reviews, code, words):
    clone, head, event = needing_consent
    with GitHub(head, opener, pushers, reviews) as github:
        assert words in github.check(clone, event, code)


def test_a_merge_queue_reads_the_queued_pull_request(needing_consent):
    clone, head, _ = needing_consent
    base = clone.rev("origin/main")
    event = {"github.event.merge_group.base_sha": base}
    event["github.event.merge_group.head_ref"] = f"refs/heads/gh-readonly-queue/pr-1-a/pr-7-{base}"
    for reviews, code in (([APPROVAL], 0), ([], 1)):
        with GitHub(head, "cy", ["cy"], reviews) as github:
            github.check(clone, event, code)


def test_there_is_no_approval_where_the_forge_cannot_vouch_for_this_commit(needing_consent):
    clone, head, event = needing_consent
    with GitHub(head, "cy", ["cy"], [APPROVAL], status=403) as github:
        assert "pull-requests: read" in github.check(clone, event, 1)
        assert "GITHUB_TOKEN is not set" in github.check(clone, event | {"github.token": ""}, 1)
    with GitHub("d" * 40, "cy", ["cy"], [APPROVAL]) as github:
        assert "newer push" in github.check(clone, event, 1)


def gitlab_job(running_in, ref, target, folder, code=0, **more):
    clone = checkout(running_in, ref, folder / "clone", "+refs/heads/*:refs/remotes/origin/*")
    clone.git("fetch", "--tags")
    env = {
        "CI_REPOSITORY_URL": running_in.path.as_uri(),
        "CI_PROJECT_PATH": f"{running_in.path.parent.name}/shop",
        "CI_MERGE_REQUEST_PROJECT_PATH": "acme/shop",
        "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": target,
    }
    script = "\n".join(yaml.safe_load(GITLAB_JOB)["fence"]["script"][1:])
    return clone.run("bash", "-ec", script, env=env | more, code=code).said


def test_gitlab_stacks_releases_and_trains(upstream, tmp_path):
    assert "9 of 10" in gitlab_job(upstream, "refs/heads/two", ODD_NAME, tmp_path / "stacked")
    assert "empty" in gitlab_job(upstream, "refs/heads/develop", "main", tmp_path / "release")
    first = merged(upstream, "main", ODD_NAME, "refs/merge-requests/1/train")
    second = merged(upstream, first, "two", "refs/merge-requests/2/train")
    before = {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": upstream.rev(first)}
    assert "9 of 10" in gitlab_job(upstream, second, "main", tmp_path / "train", **before)


def test_gitlab_takes_nothing_from_the_fork(upstream, tmp_path):
    fork = upstream.clone(upstream.path.parents[1] / "someone/shop.git")
    fork.commit({"contract.json": "{}", "large": lines(50)})
    fork.git("branch", "develop")
    fork.git("tag", "fence-base")
    assert "52 of 10" in gitlab_job(fork, "refs/heads/main", "main", tmp_path, code=1)


def test_the_manuals_example(tmp_path):
    repo = Repo.init(tmp_path / "origin")
    repo.commit({".fence.yaml": "max_files: 8\nmax_diff_lines: 200\n"})
    clone = repo.clone(tmp_path / "clone")
    clone.git("switch", "-c", "work")
    clone.commit({"src/pay.py": lines(60), "tests/test_pay.py": lines(25)})
    command, output = blocks(MANUAL, "(?:sh|text)")
    assert clone.run("bash", "-ec", command).said == output
    shallow = clone.clone(tmp_path / "shallow", "--depth=1")
    assert "git fetch --unshallow" in shallow.run("bash", "-ec", command, code=2).said
