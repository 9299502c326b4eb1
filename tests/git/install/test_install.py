import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

import git_fence
from support import (
    BIN,
    PROJECT,
    TEST,
    Repo,
    broken_fences,
    guarded,
    limited_to,
    lines,
    needs_unix,
    project,
    snapshot,
    write_script,
)

HOOKS = ["pre-commit", "pre-merge-commit", "pre-push"]
WITHOUT_FENCE = {"PATH": "/usr/bin:/bin"}


def assert_too_long(said, diff_lines):
    assert broken_fences(said) == ["max_diff_lines"]
    assert str(diff_lines) in said.split()


def test_install_twice_then_uninstall_restores_everything(tmp_path):
    repo = project(tmp_path)
    write_script(repo.path / ".git/hooks/pre-commit", "#!/bin/sh\necho ran >> .git/ran\n")
    before = snapshot(repo.path / ".git/hooks")
    repo.fence("install")
    once = snapshot(repo.path / ".git/hooks")
    repo.fence("install")
    assert snapshot(repo.path / ".git/hooks") == once
    repo.stage({".env": "1"})
    repo.blocked("commit", "-m", "x")
    assert (repo.path / ".git/ran").read_text() == "ran\n"
    for _ in range(2):
        repo.fence("uninstall")
        assert snapshot(repo.path / ".git/hooks") == before
    repo.git("commit", "-m", "x")
    assert (repo.path / ".git/ran").read_text() == "ran\nran\n"


@pytest.mark.parametrize(
    "script",
    [
        '#!/usr/bin/env sh\n[ "$(basename "$0")" = pre-commit ] || exit 0\necho no; exit 1\n',
        '#!/bin/sh\n[ -n "$AGAIN" ] || AGAIN=1 exec "$0"\necho no; exit 1\n',
        f"#!{sys.executable}\nraise SystemExit('no')\n",
    ],
    ids=["dispatches on its name", "starts itself again", "python"],
)
def test_a_kept_hook_can_still_refuse(tmp_path, script):
    repo = project(tmp_path)
    write_script(repo.path / ".git/hooks/pre-commit", script)
    repo.fence("install")
    repo.stage(TEST)
    assert repo.run("git", "commit", "-m", "x", code=1).said == "no\n"


def test_a_kept_pre_push_hook_gets_its_input_and_arguments(tmp_path):
    _, clone = guarded(tmp_path)
    write_script(clone.path / ".git/hooks/pre-push", '#!/bin/sh\n{ echo "$1"; cat; } > .git/seen\n')
    clone.fence("install")
    old, new = clone.rev(), clone.commit({".env": "1"})
    assert "forbidden_globs" in broken_fences(clone.blocked("push", "origin", "main"))
    seen = (clone.path / ".git/seen").read_text()
    assert seen == f"origin\nrefs/heads/main {new} refs/heads/main {old}\n"


def test_a_symlinked_hook_and_its_target_survive(tmp_path):
    repo = project(tmp_path)
    write_script(repo.path / "lint.sh", "#!/bin/sh\nexit 0\n")
    hook = repo.path / ".git/hooks/pre-commit"
    hook.symlink_to("../../lint.sh")
    repo.fence("install")
    assert (repo.path / "lint.sh").read_text() == "#!/bin/sh\nexit 0\n"
    repo.fence("uninstall")
    assert str(hook.readlink()) == "../../lint.sh"


def test_two_foreign_hooks_are_never_overwritten(tmp_path):
    repo = project(tmp_path)
    write_script(repo.path / ".git/hooks/pre-push", "first")
    repo.fence("install")
    write_script(repo.path / ".git/hooks/pre-push", "second")
    before = snapshot(repo.path / ".git/hooks")
    assert "pre-push.before-fence" in repo.fence("install", code=2).said
    assert snapshot(repo.path / ".git/hooks") == before


def test_the_repositorys_own_hooks_path(tmp_path):
    repo = project(tmp_path)
    repo.git("config", "core.hooksPath", "my hooks")
    repo.fence("install", cwd=repo.path / "src")
    assert sorted(path.name for path in (repo.path / "my hooks").iterdir()) == HOOKS
    repo.stage({".env": "1"})
    repo.blocked("commit", "-m", "x")


def test_a_committed_hooks_folder_gets_no_path_of_this_machine(tmp_path):
    repo = project(tmp_path / "repo")
    write_script(repo.path / ".githooks/pre-commit", "#!/bin/sh\n# ours\necho linted\nexit 0\n")
    write_script(repo.path / ".githooks/pre-push", "#!/usr/bin/env python3\nprint('pushing')\n")
    repo.commit()
    repo.git("config", "core.hooksPath", ".githooks")
    said = repo.fence("install").out
    assert all(f".githooks/{name}" in said for name in [*HOOKS, "pre-push.before-fence"])
    for text in snapshot(repo.path / ".githooks").values():
        assert str(BIN.parent).encode() not in text
    repo.stage({".env": "1"})
    assert "forbidden_globs" in broken_fences(repo.blocked("commit", "-m", "x", env=WITHOUT_FENCE))
    repo.git("reset")
    repo.stage({".env": None, **TEST})
    repo.git("reset", "--", ".githooks")
    assert "linted" in repo.run("git", "commit", "-m", "x").said
    repo.fence("uninstall")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("scope", ["global", "system"])
def test_the_hooks_of_a_shared_path_keep_running(tmp_path, monkeypatch, scope):
    _, clone = guarded(tmp_path)
    shared, log = tmp_path / "shared hooks", tmp_path / "log"
    calls_own = '[ ! -x .git/hooks/"${0##*/}" ] || .git/hooks/"${0##*/}"'
    record = f'#!/bin/sh\necho "$0 $# $(wc -l)" >> {log}\n{calls_own}\n'
    for name in ("pre-commit", "commit-msg", "pre-push"):
        write_script(shared / name, record)
    clone.fence("install")
    (tmp_path / "config").write_text(
        f"[include]\npath = {PROJECT}/tests/gitconfig\n[core]\nhooksPath = {shared}\n"
    )
    monkeypatch.setenv(f"GIT_CONFIG_{scope.upper()}", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "0")
    assert str(shared) in clone.fence("doctor", code=1).out
    before = snapshot(shared), (clone.path / ".git/config").read_text()
    for _ in range(2):
        assert str(shared) in clone.fence("install").out
    clone.fence("doctor")

    write_script(shared / "post-commit", record)
    clone.git("worktree", "add", "-b", "task", tmp_path / "task")
    for repo in (clone, Repo(tmp_path / "task")):
        log.write_text("")
        repo.stage({f"tests/test_{repo.path.name}.py": "1\n"})
        assert repo.run("git", "commit", "-m", "x").said.count("git-fence:") == 1
        repo.git("push", "origin", "HEAD")
        ran = ["pre-commit 0 0", "commit-msg 1 0", "post-commit 0 0", "pre-push 2 1"]
        assert log.read_text().splitlines() == [f"{shared}/{line}" for line in ran]
        repo.stage({".env": "1"})
        repo.blocked("commit", "-m", "x")

    (shared / "post-commit").unlink()
    clone.fence("uninstall")
    assert (snapshot(shared), (clone.path / ".git/config").read_text()) == before
    assert not (clone.path / ".git/fence").exists()


def test_the_relay_follows_a_moved_clone_and_a_changed_global_path(tmp_path, monkeypatch):
    repo = project(tmp_path / "repo")
    shutil.copy(PROJECT / "tests/gitconfig", tmp_path / "config")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    repo.git("config", "--global", "core.hooksPath", tmp_path / "first")
    repo.fence("install")
    repo = Repo(repo.path.rename(tmp_path / "moved"))
    assert str(tmp_path / "repo/.git/fence/hooks") in repo.fence("doctor", code=1).out
    repo.fence("install")
    write_script(tmp_path / "second/pre-commit", "#!/bin/sh\necho scanned; exit 1\n")
    repo.git("config", "--global", "core.hooksPath", tmp_path / "second")
    assert "global hooks" in repo.fence("doctor", code=1).out
    repo.fence("install")
    repo.stage({".env": "1"})
    assert repo.run("git", "commit", "-m", "x", code=1).said == "scanned\n"
    relay = repo.git("config", "core.hooksPath")
    repo.git("config", "core.hooksPath", ".git/hooks")
    assert "git config --unset core.hooksPath" in repo.fence("install").out
    assert "git config --unset core.hooksPath" in repo.fence("doctor", code=None).out
    repo.git("config", "core.hooksPath", relay)
    repo.git("config", "--global", "--unset", "core.hooksPath")
    repo.fence("install")
    repo.git("config", "core.hooksPath", code=1)
    repo.blocked("commit", "-m", "x")


@pytest.mark.parametrize("gone", [sys.executable, str(Path(git_fence.__file__).parent)])
def test_a_hook_whose_environment_is_gone_uses_the_one_on_path(repo, gone):
    hook = repo.path / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text().replace(gone, "/gone").replace(sys.executable, "/bin/false"))
    repo.stage({"git_fence.py": "", ".env": "1"})
    said = repo.blocked("commit", "-m", "x", env={"PYTHONPATH": "."})
    assert "forbidden_globs" in broken_fences(said)


def test_a_hook_with_no_git_fence_anywhere_blocks(repo):
    hook = repo.path / ".git/hooks/pre-commit"
    hook.write_text(hook.read_text().replace(sys.executable, "/gone/python"))
    said = repo.blocked("commit", "--allow-empty", "-m", "x", env=WITHOUT_FENCE)
    assert "/gone/python" in said


def test_a_server_never_falls_back_to_path(tmp_path):
    remote, clone = guarded(tmp_path)
    hook = remote.path / "hooks/pre-receive"
    hook.write_text(hook.read_text().replace(sys.executable, "/gone/python"))
    clone.commit(TEST)
    assert "/gone/python" in clone.refused()


@needs_unix
@pytest.mark.parametrize("make", ["mkfifo", "mkdir"])
@pytest.mark.parametrize("name", ["pre-push", "pre-push.before-fence"])
def test_a_hook_that_is_no_file_is_refused_and_left(tmp_path, make, name):
    repo = project(tmp_path)
    getattr(os, make)(repo.path / ".git/hooks" / name)
    before = sorted(os.listdir(repo.path / ".git/hooks"))
    assert f".git/hooks/{name} is" in repo.fence("install", code=2).said
    repo.fence("uninstall")
    assert sorted(os.listdir(repo.path / ".git/hooks")) == before


@needs_unix
@pytest.mark.parametrize("target", ["nowhere", "/dev/zero", "pre-commit", "../fifo"])
def test_a_link_to_no_script_is_kept_and_skipped(tmp_path, target):
    repo = project(tmp_path)
    os.mkfifo(repo.path / ".git/fifo")
    hook = repo.path / ".git/hooks/pre-commit"
    hook.symlink_to(target)
    assert "cannot be run" in repo.fence("install").out
    repo.stage(TEST)
    assert repo.run("git", "commit", "-m", "x").said.count("git-fence:") == 1
    repo.fence("uninstall")
    assert str(hook.readlink()) == target


def test_a_full_disk_changes_nothing(tmp_path):
    repo = project(tmp_path)
    write_script(repo.path / ".git/hooks/pre-commit", "#!/bin/sh\n" + lines(900, "#"))
    before = snapshot(repo.path / ".git")
    limit = limited_to("RLIMIT_FSIZE", 1200)  # room for all but pre-push
    assert "pre-push: File too large" in repo.fence("install", code=2, preexec_fn=limit).said
    assert snapshot(repo.path / ".git") == before
    repo.fence("install")


def test_a_copy_that_was_cut_short_is_replaced(tmp_path):
    repo = project(tmp_path)
    write_script(repo.path / ".git/hooks/pre-commit", "#!/bin/sh\necho no; exit 1\n")
    write_script(repo.path / ".git/hooks/pre-commit.before-fence", "#!/bin/sh\nec")
    repo.fence("install")
    assert repo.run("git", "commit", "--allow-empty", "-m", "x", code=1).said == "no\n"


STOPPED = """
import os, sys
from git_fence.cli import main
replace, left = os.replace, [int(sys.argv[2])]
def stop_at_a_rename(*paths):
    left[0] -= 1
    if left[0] == 0:
        os.kill(os.getpid(), int(sys.argv[1]))
    replace(*paths)
os.replace = stop_at_a_rename
main(["install"])
"""


@needs_unix
@pytest.mark.parametrize(
    ("sent", "rename"), [("SIGTERM", 2), ("SIGKILL", 1), ("SIGKILL", 2), ("SIGKILL", 4)]
)
def test_an_install_that_is_killed(tmp_path, sent, rename):
    repo = project(tmp_path)
    hooks = repo.path / ".git/hooks"
    write_script(hooks / "pre-commit", "#!/bin/sh\necho no; exit 1\n")
    before = snapshot(hooks)
    repo.run(sys.executable, "-c", STOPPED, str(signal.Signals[sent].value), str(rename), code=None)
    stopped = snapshot(hooks)
    assert repo.run("git", "commit", "--allow-empty", "-m", "x", code=1).said == "no\n"
    repo.fence("install")
    assert (snapshot(hooks) == stopped) == (sent == "SIGTERM")
    repo.fence("uninstall")
    assert snapshot(hooks) == before


def test_a_push_of_nothing_passes_unless_the_input_was_used_up(tmp_path):
    _, clone = guarded(tmp_path)
    clone.fence("install")
    clone.git("switch", "-c", "bad")
    clone.commit({".env": "1"})
    clone.git("push", "origin", "main")
    hook = clone.path / ".git/hooks/pre-push"
    hook.write_text(hook.read_text().replace("\n", "\ncat > .git/seen\n", 1))
    assert "forbidden_globs" in broken_fences(clone.blocked("push", "origin", "bad"))
    clone.fence("install")
    clone.git("switch", "main")
    assert "forbidden_globs" in broken_fences(clone.blocked("push", "origin", "bad"))
    assert "refs/heads/bad" in (clone.path / ".git/seen").read_text()


def test_a_hook_imports_nothing_from_the_repository(repo):
    repo.stage({"git_fence.py": "", "pygit2.py": "", ".env": "1"})
    said = repo.blocked("commit", "-m", "x", env={"PYTHONPATH": "."})
    assert "forbidden_globs" in broken_fences(said)


def test_first_push_checks_only_forbidden_paths(tmp_path):
    repo = project(tmp_path / "repo", files={"big": lines(500)})
    Repo.init(tmp_path / "remote.git", "--bare")
    repo.git("remote", "add", "upstream", tmp_path / "remote.git")
    repo.fence("install")
    start = repo.rev()
    repo.commit({".env": "1"})
    repo.commit({".env": None})
    assert "forbidden_globs" in broken_fences(repo.blocked("push", "upstream", "main"))
    repo.git("reset", "--hard", start)
    assert "only forbidden paths" in repo.run("git", "push", "upstream", "main").said
    repo.commit({"more": lines(500, "more"), **TEST})
    for target in ("main", "main:other"):
        assert_too_long(repo.blocked("push", "upstream", target), 501)
    assert_too_long(repo.blocked("push", tmp_path / "remote.git", "main"), 501)


def test_pre_push_judges_every_ref_and_lets_deletions_by(tmp_path):
    _, clone = guarded(tmp_path)
    clone.fence("install")
    clone.git("branch", "good")
    clone.commit({".env": "1"})
    said = clone.blocked("push", "origin", "good", "main:bad")
    assert "forbidden_globs" in broken_fences(said)
    assert "bad" in said.split()
    clone.git("push", "origin", "good")
    clone.git("push", "origin", ":good")


def test_init_never_overwrites(tmp_path):
    repo = project(tmp_path)
    before = snapshot(repo.path)
    assert "contract.json" in repo.fence("init", code=2).said
    assert snapshot(repo.path) == before


@pytest.fixture
def team(tmp_path):
    repo = Repo.init(tmp_path)
    repo.commit({"src/a.py": "1\n", ".env": "OLD=1\n"})
    repo.fence("init")
    repo.stage({})
    return repo


def test_the_team_preset_asks_for_no_test_of_itself_and_only_reminds_of_one_for_code(team):
    assert "required_test_globs" not in team.run("git", "commit", "-m", "Adopt").said
    team.stage({"src/lib.rs": "#[test]\n"})
    assert "required_test_globs" in team.run("git", "commit", "-m", "x").said


@pytest.mark.parametrize(
    ("files", "notes"),
    [
        (
            {
                "Cargo.lock": lines(5000),
                "web/package-lock.json": lines(5000),
                "go.sum": lines(5000),
            },
            [],
        ),
        ({".env.example": "KEY=\n", "README.md": "docs\n"}, []),
        ({".env": None}, []),
        ({"src/a.py": "2\n", "tests/test_a.py": "2\n"}, []),
        ({"a.go": "2\n", "a_test.go": "2\n"}, []),
        ({"src/a.ts": "2\n", "src/a.test.ts": "2\n"}, []),
        ({"src/lib.rs": "#[test]\n"}, ["no test file in diff"]),
    ],
)
def test_the_team_preset_passes_ordinary_work(team, files, notes):
    team.commit()
    team.stage(files)
    report = team.report("--staged")
    assert (report["ok"], report["notes"]) == (True, notes)


def test_the_team_preset_blocks_secrets(team):
    secrets = [".env", "api/.env.production", "deploy/id_ed25519", "tls.key"]
    team.commit()
    team.stage(dict.fromkeys(secrets, "new"))
    assert team.report("--staged")["forbidden_hits"] == secrets


def test_init_with_the_take_home_preset(tmp_path):
    repo = Repo.init(tmp_path)
    repo.fence("init", "take-home")
    repo.stage({})
    repo.git("commit", "-m", "Adopt")
    assert json.dumps(repo.report()["limits"]) == '{"max_files": 4, "max_diff_lines": 120}'
