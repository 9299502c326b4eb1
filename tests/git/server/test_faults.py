"""`server create` and `server install` when killed, out of disk, or without Unix's APIs."""

import errno
import itertools
import os
import shutil
import signal
import sys

import pytest

from git_fence.git.run import Git
from git_fence.server import settings
from git_fence.server.setup import installation
from git_fence.server.setup.installation import Request
from support import Repo, fence, needs_unix, project, run, snapshot, write_files

# Runs the command, which signals itself just before its Nth rename.
STOPPED = """
import itertools, os, sys
from git_fence import cli
number, at, renames = int(sys.argv[1]), int(sys.argv[2]), itertools.count(1)
def watch(event, _):
    if event == "os.rename" and next(renames) == at:
        os.kill(os.getpid(), number)
sys.addaudithook(watch)
sys.exit(cli.main(sys.argv[3:]))
"""
WITHOUT_UNIX = """
import os, signal, sys
sys.modules.update(dict.fromkeys(["fcntl", "pwd", "grp", "resource"]))
for name in "geteuid getuid getgrouplist chown fchown lchown pread killpg".split():
    delattr(os, name)
del signal.SIGHUP
open(os.environ["STARTED"], "a").write(" ".join(sys.orig_argv) + "\\n")
"""


def stopped(number, at, *args):
    return run(sys.executable, "-c", STOPPED, str(int(number)), str(at), *args, code=None)


@pytest.fixture
def remote(tmp_path):
    """Unguarded, with two commits and a hook of its own."""
    source = project(tmp_path / "source")
    source.commit({"later": "1"})
    remote = source.clone(tmp_path / "remote.git", "--bare")
    remote.write({"hooks/pre-receive": "#!/bin/sh\ncat > /dev/null\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    write_files(tmp_path, {"old.yaml": "max_files: 1\n", "new.yaml": "max_files: 2\n"})
    return remote


def guard_old(remote):
    request = Request(contract=str(remote.path.with_name("old.yaml")), base="main~")
    installation.install(str(remote.path), request)


def in_force(path):
    if "git-fence" not in (path / "hooks/pre-receive").read_text():
        return None
    stored = settings.load(path)
    return stored.pin, (settings.folder(path) / stored.contract).read_text()


@needs_unix
@pytest.mark.parametrize("exists", [False, True], ids=["new folder", "empty folder"])
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_killed_create_leaves_no_repository_and_can_be_repeated(tmp_path, name, exists):
    number = signal.Signals[name]
    source, target = project(tmp_path / "source"), tmp_path / "srv/one.git"
    (target if exists else target.parent).mkdir(parents=True)
    create = ("server", "create", target, "--from", source.path)
    assert stopped(number, 1, *create).returncode != 0
    assert not (target / "HEAD").exists()
    assert target.exists() == exists
    assert bool(list(tmp_path.rglob(".one.git.*"))) == (number == signal.SIGKILL)
    fence(*create)
    assert not list(tmp_path.rglob(".one.git.*"))
    assert settings.load(target).pin == Repo(target).rev("fence-base") == source.rev()


@needs_unix
@pytest.mark.parametrize("again", [False, True], ids=["first install", "second install"])
def test_after_sigkill_the_old_guard_or_the_new_is_whole(remote, tmp_path, again):
    if again:
        guard_old(remote)
    old, new = in_force(remote.path), (remote.rev("main"), "max_files: 2\n")
    flags, seen = ("--contract", tmp_path / "new.yaml", "--base", "main"), []
    for step in itertools.count(1):
        copy = shutil.copytree(remote.path, tmp_path / f"{step}.git")
        status = stopped(signal.SIGKILL, step, "server", "install", copy, *flags).returncode
        seen.append(in_force(copy))
        if status == 0:
            break
        assert status == -signal.SIGKILL
    assert len(seen) > 3
    assert set(seen) == {old, new}
    last_killed = tmp_path / f"{step - 2}.git"
    fence("server", "install", last_killed, *flags)
    assert in_force(last_killed) == new
    assert Repo(last_killed).rev("fence-base") == new[0]


@needs_unix
def test_sigterm_waits_for_the_install_to_finish(remote, tmp_path):
    flags = ("--contract", tmp_path / "new.yaml", "--base", "main")
    assert stopped(signal.SIGTERM, 2, "server", "install", remote.path, *flags).returncode != 0
    assert in_force(remote.path) == (remote.rev("fence-base"), "max_files: 2\n")
    assert not list(remote.path.rglob("*~"))


@pytest.mark.parametrize("again", [False, True], ids=["first install", "second install"])
def test_a_full_disk_at_any_step_changes_nothing(remote, tmp_path, monkeypatch, again):
    if again:
        guard_old(remote)
    before = snapshot(remote.path), sorted(remote.path.rglob("*"))
    real_sync, real_run = os.fsync, Git.run

    def spend():
        if next(writes) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    def run_git(git, *args, **options):
        if args[0] == "update-ref" or "--replace-all" in args:
            spend()
        return real_run(git, *args, **options)

    monkeypatch.setattr(os, "fsync", lambda file: spend() or real_sync(file))
    monkeypatch.setattr(Git, "run", run_git)
    for room in itertools.count():  # noqa: B007
        writes = itertools.count()
        try:
            installation.install(str(remote.path), Request(str(tmp_path / "new.yaml"), "main"))
            break
        except OSError:
            assert (snapshot(remote.path), sorted(remote.path.rglob("*"))) == before
    assert room > 4


def test_create_reaches_its_source_as_git_would(tmp_path):
    source = project(tmp_path / "source")
    ssh = tmp_path / "ssh"  # runs the remote command here, so no connection is made
    ssh.write_text('#!/bin/sh\nfor last; do :; done\nexec sh -c "$last"\n')
    ssh.chmod(0o755)
    env = {"GIT_SSH_COMMAND": str(ssh), "GIT_SSH_VARIANT": "simple", "GIT_DIR": "elsewhere"}
    env["PATH"] = f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}"
    write_files(tmp_path, {"bin/ssh": "#!/bin/sh\nexit 1\n"})
    (tmp_path / "bin/ssh").chmod(0o755)
    origin = ("--from", f"localhost:{source.path}", "--single-branch")
    fence("server", "create", tmp_path / "one.git", *origin, env=env)
    assert Repo(tmp_path / "one.git").rev("fence-base") == source.rev()


def test_the_demo_runs_without_unix_apis(tmp_path):
    # An interpreter of its own, as hooks run isolated and would ignore PYTHONPATH.
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    ours = [path for path in sys.path if path.endswith("site-packages")]
    start = f"import site; list(map(site.addsitedir, {ours})); import without_unix\n"
    site = next((tmp_path / "venv").glob("lib/*/site-packages"))
    write_files(site, {"ours.pth": start, "without_unix.py": WITHOUT_UNIX})
    python, env = tmp_path / "venv/bin/python", {"STARTED": str(tmp_path / "started")}
    run(python, "-c", "import sys; sys.exit(sys.modules['pwd'] is not None)", env=env)
    assert "accepted" in run(python, "-m", "git_fence", "demo", env=env).out
    for command in ("server create", "hook pre-receive", "server log"):
        assert command in (tmp_path / "started").read_text()
