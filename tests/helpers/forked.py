"""Run a git-fence command in a fork of a Python that has already imported it.

Importing is most of what a short command costs, and the tests run thousands of them. Each still
has a process of its own. Hooks start a new Python as usual.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from git_fence import cli

PROGRAMS = {"git-fence": cli.run, "contract_check": cli.run_contract_check}
_STREAMS = ("stdin", "stdout", "stderr")
# Python or a library reads these as it starts, which a fork is too late for.
_READ_AT_START = ("PYTHON", "LC_", "LANG", "SSL_", "TMPDIR")
# The slow imports that commands put off until they need them.
_PUT_OFF = ["pygit2", "yaml", "git_fence.review.run", "git_fence.grading.verify"]
_PUT_OFF += ["git_fence.grading.output.cohort", "git_fence.commands.clone_hook"]


def can_fork(variables):
    """True if a fork would see these extra variables as a new Python does."""
    has_forks = "forkserver" in multiprocessing.get_all_start_methods()
    return has_forks and not any(name.startswith(_READ_AT_START) for name in variables)


def run_forked(command, *, cwd, env, stdin, timeout):
    """Return what `subprocess.run` would, with the output captured."""
    context = multiprocessing.get_context("forkserver")
    commands = [f"git_fence.commands.{name}" for name in cli.COMMANDS]
    context.set_forkserver_preload([*commands, *_PUT_OFF])
    with tempfile.TemporaryDirectory() as folder:
        streams = [Path(folder, name) for name in _STREAMS]
        streams[0].write_bytes(stdin)
        child = context.Process(target=_become_git_fence, args=(command, cwd, env, streams))
        child.start()
        child.join(timeout)
        if child.exitcode is None:
            child.kill()
            raise subprocess.TimeoutExpired(command, timeout)
        return subprocess.CompletedProcess(
            command, child.exitcode, streams[1].read_bytes(), streams[2].read_bytes()
        )


def _become_git_fence(command, cwd, environment, streams):
    for number, (name, path) in enumerate(zip(_STREAMS, streams, strict=True)):
        mode = "r" if name == "stdin" else "a"
        with open(path, mode) as file:
            os.dup2(file.fileno(), number)
        stream = open(number, mode, encoding="utf-8", errors="surrogateescape", closefd=False)  # noqa: SIM115
        setattr(sys, name, stream)
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(cwd or ".")
    sys.argv = command
    PROGRAMS[Path(command[0]).name]()
