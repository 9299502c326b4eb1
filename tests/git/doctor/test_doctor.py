"""`git fence doctor`, and the warning in `status`, on real repositories."""

import json
import os
import re
import sys

import pytest

from git_fence.assistants.installation import Installation
from git_fence.git.repository import Repository
from git_fence.git.run import Git
from git_fence.install import health, hook_files
from git_fence.install.places import Places
from manual import blocks, page
from support import TEST, Repo, fence, guarded, needs_unix, project, snapshot, write_files


def to_mend(repo, *args, **options):
    """The lines that doctor marks as needing it, and all that it said."""
    said = repo.fence("doctor", *args, code=1, **options).out
    return [line[4:] for line in said.splitlines() if line.startswith("  ✗")], said


@pytest.fixture
def clone(tmp_path):
    clone = project(tmp_path / "source").clone(tmp_path / "clone")
    clone.fence("install")
    return clone


def test_it_says_what_applies_and_why_and_changes_nothing(clone, tmp_path):
    (tmp_path / "org.yaml").write_text("max_files: 9\n")
    clone.git("remote", "set-head", "origin", "--delete")
    clone.git("config", "fence.policy", tmp_path / "org.yaml")
    clone.git("switch", "-c", "first")
    clone.commit(TEST)
    clone.git("switch", "-c", "second", "--track", "first")
    clone.commit({"contract.json": '{"max_files": 50}'})
    before = snapshot(clone.path)
    assert clone.fence("doctor", cwd=clone.path / "src").out.splitlines() == [
        "Hooks",
        "  ✓ pre-commit, pre-merge-commit, pre-push: live, in .git/hooks",
        "Contract",
        "  ✓ contract.json at origin/main: the base's copy, which your change cannot loosen",
        "  ✓ policy org.yaml: named by git config fence.policy",
        "  ! your contract.json differs; contract.json at origin/main is in force",
        "Base",
        "  ✓ origin/main: the default branch",
        "  ✓ first: the parent of second, which tracks it",
        "  ✓ second has 1 commit of its own",
        "git-fence: nothing to mend",
    ]
    assert snapshot(clone.path) == before


def test_two_policies_of_one_name_are_told_apart(clone, tmp_path):
    write_files(tmp_path, {"a/org.yaml": "max_files: 8\n", "b/org.yaml": "max_files: 9\n"})
    clone.git("config", "fence.policy", tmp_path / "a/org.yaml")
    said = clone.fence("doctor", "--policy", tmp_path / "b/org.yaml").out
    assert re.findall(r"--policy|fence\.policy", said) == ["--policy", "fence.policy"]


def test_status_warns_about_a_dead_hook_and_its_json_stays_clean(clone):
    assert "doctor" not in clone.fence("status").said
    (clone.path / ".git/hooks/pre-push").chmod(0o644)
    warning = re.compile(r"\.git/hooks/pre-push.*git fence doctor")
    assert warning.search(clone.fence("status", "--exit-code").out)
    done = clone.fence("status", "--format", "json")
    assert json.loads(done.out)["ok"]
    assert warning.search(done.said)
    (problem,), said = to_mend(clone)
    assert problem.startswith("pre-push: .git/hooks/pre-push")
    clone.run("sh", "-c", re.search(r"chmod .*", said)[0])
    clone.fence("doctor")


@needs_unix
def test_each_way_for_a_hook_to_die(clone, monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    hook = clone.path / ".git/hooks/pre-commit"
    script = hook.read_text()

    def cause():
        with Repository(Git(str(clone.path))) as repo:
            return health.hook_states(repo, Places.of(repo))["pre-commit"].cause

    for text, said in (
        ("#!/bin/sh\n", "does not call git-fence"),
        (script.replace("\nfence hook", "\n# fence hook"), "does not call git-fence"),
        (script.replace("\n", "\nexit 0\n", 1), "ends before"),
        (script.replace("\n", "\r\n"), "CRLF"),
        (script.replace(sys.executable, "/gone/python"), "/gone/python"),
        (script.replace("commit || exit", "commit || true"), "verdict"),
    ):
        hook.write_text(text)
        assert said in cause()
    hook.unlink()
    assert "not installed" in cause()
    os.mkfifo(hook)
    assert "not a file" in cause()
    clone.git("config", "core.hooksPath", os.devnull)
    assert "not a folder" in cause()


def test_a_manager_that_cannot_be_joined_is_pointed_out(clone):
    clone.write({"package.json": '{"simple-git-hooks": {"pre-commit": "lint"}}'})
    assert "! simple-git-hooks" in clone.fence("doctor").out


def test_install_and_doctor_agree_before_husky_has_run(clone):
    clone.write({".husky/pre-commit": "npm test\n"})
    heading = clone.fence("install").out.splitlines()[0].replace(os.sep, "/")
    assert ".git/hooks" in heading
    assert "through husky" not in heading
    assert "live, in .git/hooks" in clone.fence("doctor").out


def test_an_interpreter_that_lost_git_fence(clone):
    for name in ("pre-commit", "pre-merge-commit", "pre-push"):
        hook = clone.path / ".git/hooks" / name
        hook.write_text(hook.read_text().replace(sys.executable, "/bin/false"))
    (problem,) = to_mend(clone)[0]
    assert problem.startswith("pre-commit, pre-merge-commit, pre-push: /bin/false")


def test_mistakes_in_the_edited_copy_and_among_the_files(clone):
    clone.commit({"web/.fence.yaml": "max_files: 1\n", "keys/é.pem": "1"})
    clone.write(
        {
            "contract.json": '{"forbidden_globs": ["*.pem", "*.md", "^secrets/"]}',
            "new/contract.yaml": "max_files: 1\n",
            "api/contract.yaml": "openapi: 3.0.0\n",
            "tests/data/.fence.yaml": "max_files: 1\n",
            ".fence.yml": "max_files: 1\n",
        }
    )
    problems, _ = to_mend(clone, cwd=clone.path / "src")
    expected = [
        r'forbidden_globs: "\^secrets/"',
        r"your change.*: keys/é\.pem$",
        r"already.*: PROMPT\.md$",
        r"^\.fence\.yml ",
        r"^web/\.fence\.yaml ",
        r"^new/contract\.yaml ",
    ]
    for problem, subject in zip(problems, expected, strict=True):
        assert re.search(subject, problem)


def test_a_contract_that_is_missing_invalid_or_not_committed(tmp_path):
    repo = Repo.init(tmp_path)
    repo.fence("install")
    assert "git fence init" in to_mend(repo)[1]
    repo.write({".fence.yaml": "max_files: 1\n"})
    assert re.search(r"! .*\.fence\.yaml", repo.fence("doctor").out)
    repo.commit({".fence.yaml": "max_fils: 1\n"})
    (problem,) = to_mend(repo)[0]
    assert "max_fils" in problem
    repo.write({".fence.yaml": "max_files: 1\n"})
    (problem,) = to_mend(repo)[0]
    assert "stands in" in problem and "max_fils" in problem
    repo.commit()
    repo.write({".fence.yaml": "max_files: [\n"})
    (problem,) = to_mend(repo)[0]
    assert problem.startswith(".fence.yaml")
    assert "absent.yaml" in repo.fence("doctor", "--contract", "absent.yaml", code=2).said


def test_a_base_that_is_missing_or_out_of_reach(tmp_path):
    source = project(tmp_path / "source")
    source.git("switch", "-c", "work")
    source.commit(TEST)
    clone = source.clone(tmp_path / "clone", "--depth", "1", "--no-single-branch")
    clone.fence("install")
    clone.git("config", "fence.base", "main")
    assert "git fetch --unshallow" in to_mend(clone)[1]
    assert "git fetch --unshallow" in clone.fence("check", code=2).said
    clone.git("config", "fence.base", "trunk")
    (problem,) = to_mend(clone)[0]
    assert "trunk" in problem and "fence.base" in problem
    source.git("branch", "-D", "main")
    assert any("fence-base" in problem for problem in to_mend(source)[0])


def test_an_assistants_hooks_that_are_switched_off(clone):
    with Repository(Git(str(clone.path))) as repo:
        Installation(repo, "claude").apply()
    assert "✓ Claude Code" in clone.fence("doctor").out
    clone.write({".claude/settings.json": '{"disableAllHooks": true}'})
    (problem,) = to_mend(clone)[0]
    assert "disableAllHooks" in problem and ".claude/settings.json" in problem


def test_a_guarded_bare_repository(tmp_path):
    remote, _ = guarded(tmp_path, pinned=True)
    said = remote.fence("doctor").out
    assert all(text in said for text in ("✓ pre-receive", "contract.json", "pinned"))
    hook = remote.path / "hooks/pre-receive"
    script = hook.read_text()
    for text, cause in (
        (script.replace("pre-receive || exit", "pre-receive || true"), "verdict"),
        (script.replace("hook pre-receive", "--version"), "does not call"),
    ):
        hook.write_text(text)
        (problem,) = to_mend(remote)[0]
        assert cause in problem
    hook.write_text(script.replace(sys.executable, "/gone/python"))
    (problem,) = to_mend(remote)[0]
    assert problem.startswith("pre-receive: /gone/python")
    fence("server", "uninstall", remote.path)
    (problem,) = to_mend(remote)[0]
    assert problem.startswith("pre-receive: ") and "not installed" in problem


def test_the_manuals_first_example(tmp_path):
    repo = Repo.init(tmp_path)
    repo.commit({".fence.yaml": 'forbidden_globs: ["^secrets/"]\n'})
    repo.git("switch", "-c", "coupons")
    repo.commit(TEST)
    script, output = blocks(page("docs/hooks.md"), "(?:sh|text)")[:2]
    said = repo.run("sh", "-ec", script, code=1).out
    assert said == output.replace("/home/you/shop", str(tmp_path))


def test_jj_is_known_to_run_no_hook(clone):
    (clone.path / ".jj").mkdir()
    for command in ("doctor", "status"):
        assert re.search(r"! jj\b", clone.fence(command).out)
    assert re.search(r"\bjj\b", clone.fence("install").out)


@pytest.mark.parametrize(("name", "fetch"), [("master", []), ("trunk", []), ("trunk", ["--prune"])])
def test_a_renamed_default_branch_is_noticed_and_mended(clone, tmp_path, name, fetch):
    source = Repo(tmp_path / "source")
    source.git("branch", "-m", name)
    source.commit({"contract.json": '{"forbidden_globs": ["*.sql"]}'})
    clone.git("switch", "-qc", "work")
    clone.git("-c", "remote.origin.followRemoteHEAD=never", "fetch", *fetch)
    _, said = to_mend(clone)
    remedy = re.search("to mend it: (.*)", said)[1]
    assert remedy in clone.fence("status").out
    assert remedy in clone.fence("hook", "pre-commit").out
    clone.run("sh", "-c", remedy)
    clone.fence("doctor")
    clone.stage({"dump.sql": "1\n"})
    clone.blocked("commit", "-m", "x")


def test_a_fetch_of_one_branch_or_from_elsewhere_is_no_renaming(clone, tmp_path):
    source = Repo(tmp_path / "source")
    source.git("branch", "topic")
    clone.git("fetch", "origin", "topic")
    clone.fence("doctor")
    other = Repo.init(tmp_path / "other", "-b", "trunk")
    other.commit()
    clone.git("remote", "add", "-f", "other", other.path)
    clone.fence("doctor")


def test_a_task_is_not_blamed_for_what_it_takes_from_the_contract(tmp_path):
    repo = project(tmp_path, {"max_files": 4, "uncounted_globs": ["*.md"]})
    repo.fence("install")
    repo.fence("task", "start", "--allowed-globs", "src/")
    assert "uncounted_globs" not in repo.fence("doctor").out


def test_a_hook_that_cannot_be_read_is_a_warning(clone, monkeypatch):
    def refuse(path, *_):
        raise PermissionError(13, "Permission denied", str(path))

    monkeypatch.setattr(hook_files, "first_bytes", refuse)  # no mode keeps root out
    with Repository.at(clone.path) as repo:
        assert "Permission denied" in health.dead_hooks_warning(repo)
