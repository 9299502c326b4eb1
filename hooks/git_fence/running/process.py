"""Run a command as the user, on any system, with a time limit and a cap on its output."""

import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from git_fence import systems
from git_fence.atomic import stop_signals_deferred
from git_fence.errors import FenceError
from git_fence.folders import scratch_folder
from git_fence.model.limits import MEGABYTE

# A shell's exit statuses for a command that it cannot start.
NOT_EXECUTABLE = 126
NOT_FOUND = 127
_LARGEST_REPORT = 16 * MEGABYTE
_MAVEN_FAILURE = re.compile(r"(?:\x1b\[0m)*\[ERROR\] Failed to execute goal .*?on project (.+)")
_WATCH_SECONDS = 0.02
_stopping = threading.Event()  # a signal reaches only the main thread, which tells the others


class NoShell(FenceError):
    """This machine cannot run a script. That is never held against a candidate."""


class Run(NamedTuple):
    exit: int | None  # None: we stopped it
    stdout: str
    stderr: str
    flooded: bool
    junit: bytes  # empty unless it wrote a report
    seconds: float = 0

    @property
    def trouble(self) -> str | None:
        """Why we stopped it, if we did."""
        if self.flooded:
            return "flooded its output, and was stopped"
        if self.exit is None:
            return "timed out, and was stopped"
        return None

    @property
    def output(self) -> str:
        """Both streams, one after the other."""
        return f"{self.stdout}\n{self.stderr}"

    def with_output(self, edit: Callable[[str], str]) -> "Run":
        """Return this run with both streams edited."""
        return self._replace(stdout=edit(self.stdout), stderr=edit(self.stderr))

    def last_line(self) -> str:
        """Return the line that most likely says why it failed."""
        return telling_line(self.stderr.strip() or self.stdout)

    def why_it_failed(self) -> str:
        """Return why we stopped it, or else its own word on the failure."""
        return self.trouble or self.last_line()


def telling_line(output: str) -> str:
    """Return the line where a program says why it failed. Node and Maven go on with more."""
    lines = output.strip().splitlines()
    if not lines:
        return "no output"
    for line in lines:
        maven = _MAVEN_FAILURE.match(line)
        if maven:
            return maven[1][:200]
    if lines[-1].startswith(("Node.js v", "}", "    at ")):
        errors = [line for line in lines if "Error" in line.partition(":")[0]]
        lines = errors or lines
        unindented = [line for line in lines if not line[:1].isspace()]
        lines = unindented or lines
    return lines[-1][:200]


def run_command(
    command: Sequence[str],
    folder: Path,
    *,
    seconds: float,
    env: Mapping[str, str] | None = None,
    stdin: bytes = b"",
    junit: Path | None = None,
    most_output: int = MEGABYTE,
    pass_fds: Sequence[int] = (),
) -> Run:
    """Run a command until it ends, runs out of time, or floods its output.

    `env` is the whole environment, by default the user's own. `junit` is read afterwards.
    A command that cannot be started exits 127, as in a shell. A request to stop is acted on
    only once the command is gone, so none can come between its start and our hold on it.
    """
    with stop_signals_deferred() as stop_requests, scratch_folder() as scratch:
        source = scratch / "stdin"
        out = scratch / "stdout"
        err = scratch / "stderr"
        source.write_bytes(stdin)
        with source.open("rb") as reading, out.open("ab") as stdout, err.open("ab") as stderr:
            for stream in (source, out, err):
                stream.chmod(0o666)  # a sandbox's own user may open /dev/stdout again
            try:
                process = subprocess.Popen(
                    [_located(command[0], env), *command[1:]],
                    cwd=folder,
                    env=env,
                    stdin=reading,
                    stdout=stdout,
                    stderr=stderr,
                    pass_fds=pass_fds,
                    start_new_session=True,
                )
            except OSError as error:
                return Run(NOT_FOUND, "", f"{command[0]}: {error.strerror}", False, b"")
        began = time.monotonic()
        status = _wait(process, seconds, (out, err), most_output, stop_requests)
        took = time.monotonic() - began
        said = _read(out, most_output + 1)
        complained = _read(err, most_output + 1)
    report = b""
    if junit and junit.is_file():
        report = _read(junit, _LARGEST_REPORT)
    return Run(
        exit=status,
        stdout=said.decode(errors="replace"),
        stderr=complained.decode(errors="replace"),
        flooded=max(len(said), len(complained)) > most_output,
        junit=report,
        seconds=took,
    )


@contextmanager
def commands_stopped() -> Iterator[None]:
    """Interrupt each thread that is running a command, or starts one, during the block."""
    _stopping.set()
    try:
        yield
    finally:
        _stopping.clear()


def in_shell(script: str) -> list[str]:
    """Return the command that runs a POSIX shell script. On Windows, that is Git's own shell."""
    shell = shutil.which("sh") or _shell_beside_git()
    if shell is None:
        raise NoShell("there is no sh on PATH", "on Windows, run this in Git Bash")
    return [shell, "-c", script]


def _located(program: str, env: Mapping[str, str] | None) -> str:
    """Find a program on the child's PATH.

    Windows finds npm.cmd only by its full name, and searches our PATH and not the child's.
    """
    if os.path.dirname(program):
        return program
    if env is None:
        env = os.environ
    return shutil.which(program, path=env.get("PATH")) or program


def _shell_beside_git() -> str | None:
    git = shutil.which("git")
    if git is None:
        return None
    for folder in Path(git).resolve().parents:
        if (folder / "bin/sh.exe").is_file():
            return str(folder / "bin/sh.exe")
    return None


def _wait(
    process: subprocess.Popen[bytes],
    seconds: float,
    outputs: Sequence[Path],
    most_output: int,
    stop_requests: Sequence[int],
) -> int | None:
    """Wait for the exit status, or None if we had to stop it. Nothing that it started stays.

    The waits are short, as a long one sleeps through a signal that comes just before it.
    """
    deadline = time.monotonic() + seconds
    try:
        while not stop_requests and time.monotonic() < deadline:
            if _stopping.is_set():
                raise KeyboardInterrupt
            with suppress(subprocess.TimeoutExpired):
                return process.wait(_WATCH_SECONDS)
            if any(output.stat().st_size > most_output for output in outputs):
                break
        return None
    finally:
        systems.kill_tree(process)
        process.wait()


def _read(path: Path, most: int) -> bytes:
    with path.open("rb") as file:
        return file.read(most)
