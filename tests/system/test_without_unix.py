"""Windows and macOS, imitated by taking the Unix-only calls out of Python."""

import os
import shutil
import sys

import pytest

from containers import stand_ins
from git_fence.folders import remove_folder
from git_fence.running import bubblewrap
from support import Repo, fence, run, snapshot, write_files

WITHOUT_UNIX = """
import os, sys
import shutil, subprocess, tempfile  # they choose their way as they are imported
for name in ("geteuid", "getuid", "killpg", "sched_getaffinity", "fork", "setsid"):
    delattr(os, name)
sys.modules.update(dict.fromkeys(("fcntl", "resource", "pwd", "grp")))
which = shutil.which
missing = ("bwrap", "podman", "docker")
shutil.which = lambda name, *a, **k: None if name in missing else which(name, *a, **k)
from git_fence.cli import run
run()
"""


@pytest.fixture
def elsewhere(tmp_path):
    temporary = tmp_path / "temporary"
    temporary.mkdir()
    env = {"TMPDIR": str(temporary), "PYTHONIOENCODING": "cp1252"}
    yield lambda *args, **options: run(
        sys.executable, "-c", WITHOUT_UNIX, *args, env=env, **options
    )
    assert not list(temporary.iterdir())


def test_a_candidate_audits_their_own_work(elsewhere, tmp_path):
    elsewhere("packet", "new", "rejection-file", tmp_path / "packet")
    clone = Repo(tmp_path / "packet/handout").clone(tmp_path / "my work")
    clone.write(snapshot(tmp_path / "packet/grader/reference"))
    refused = elsewhere("audit", "rejections.json", cwd=clone.path, code=2).said
    assert "for your own work" in refused
    assert "git fence audit rejections.json --no-sandbox" in (clone.path / "PROMPT.md").read_text()
    said = elsewhere("audit", "rejections.json", "--no-sandbox", cwd=clone.path).out
    assert said.count("credible=true") == 3


def test_with_no_shell_a_row_stays_open_and_costs_nothing(tmp_path):
    fence("packet", "new", "contract-check", tmp_path / "packet")
    clone = Repo(tmp_path / "packet/handout").clone(tmp_path / "work")
    clone.write(snapshot(tmp_path / "packet/grader/reference"))
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    said = clone.fence("rehearse", env={"PATH": str(tmp_path / "bin")}).out
    assert "no sh on PATH" in said
    assert "disqualified" not in said


def test_a_repro_that_hangs_is_stopped(elsewhere, tmp_path):
    entry = '{"rejections": [{"repro": "sleep 600; true", "expect": "timeout"}]}'
    write_files(tmp_path, {"work/rejections.json": entry})
    args = ("audit", tmp_path / "work/rejections.json", "--no-sandbox", "--timeout", "0.3")
    assert "1: exit=none credible=true" in elsewhere(*args, code=1).out


def test_the_demo(elsewhere):
    assert "git-fence:" in elsewhere("demo").said


def test_read_only_objects_are_removed(tmp_path, monkeypatch):
    def unlink_as_windows_does(path, *, dir_fd=None, unlink=os.unlink):
        if not os.stat(path, dir_fd=dir_fd, follow_symlinks=False).st_mode & 0o200:
            raise PermissionError(path)
        unlink(path, dir_fd=dir_fd)

    Repo.init(tmp_path / "repo").commit({"a": "1"})
    monkeypatch.setattr(os, "unlink", unlink_as_windows_does)
    shutil.rmtree(tmp_path / "repo", ignore_errors=True)
    assert (tmp_path / "repo").exists()
    remove_folder(tmp_path / "repo")
    assert not (tmp_path / "repo").exists()


@pytest.mark.parametrize(
    ("version", "restricted", "remedy"),
    [("0.6.1", "0", "needs 0.7 or later"), ("0.9.0", "1", "apparmor_parser"), ("0.10.0", "0", "")],
)
def test_the_remedy_for_a_sandbox_that_will_not_start(
    tmp_path, monkeypatch, version, restricted, remedy
):
    write_files(
        tmp_path, {"bwrap": f"#!/bin/sh\necho bubblewrap {version}\n", "switch": restricted}
    )
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setattr(bubblewrap, "_APPARMOR_SWITCH", tmp_path / "switch")
    said = " ".join(bubblewrap.remedy(str(tmp_path / "bwrap")))
    assert remedy in said if remedy else not said


def test_an_old_bubblewrap_is_named_by_the_command(tmp_path, monkeypatch):
    script = '[ "$1" = --version ] && exec echo bubblewrap 0.6.1\necho "Unknown option --size" >&2'
    stand_ins(tmp_path, monkeypatch, bwrap=f"{script}; exit 1")
    write_files(tmp_path, {"r.json": '{"rejections": []}'})
    assert "needs 0.7 or later" in fence("audit", tmp_path / "r.json", code=2).said
