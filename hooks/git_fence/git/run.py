"""Run git so that replace refs, grafts, hooks and the locale cannot change its answers."""

import os
import subprocess
from collections.abc import Mapping
from typing import Any

from git_fence.errors import FenceError

Process = subprocess.Popen[bytes]

NO_FILE = os.path.join(os.devnull, "none")
_IDENTITY = {
    "GIT_AUTHOR_NAME": "git-fence",
    "GIT_AUTHOR_EMAIL": "git-fence@example.invalid",
    "GIT_COMMITTER_NAME": "git-fence",
    "GIT_COMMITTER_EMAIL": "git-fence@example.invalid",
}
_SAFE_OPTIONS = (
    "--no-replace-objects",
    *("-c", "core.useReplaceRefs=false"),
    *("-c", "core.fsmonitor=false"),
    *("-c", f"core.hooksPath={os.devnull}"),
    # Hooks set in git config, for the two events that our commands raise.
    *("-c", "hook.post-index-change.enabled=false"),
    *("-c", "hook.reference-transaction.enabled=false"),
)


class GitError(FenceError):
    def __init__(self, args: tuple[str, ...], stderr: bytes) -> None:
        self.stderr = stderr.decode(errors="replace").strip()
        lines = self.stderr.splitlines() or ["it gave no reason"]
        fatal = [line for line in lines if line.startswith("fatal:")]
        cause = fatal[0] if fatal else lines[-1]
        remedy = []
        if "dubious ownership" in cause:  # git goes on to say how to mend it
            remedy = [line.strip() for line in lines[lines.index(cause) + 1 :] if line.strip()]
        elif "safe.bareRepository" in cause:
            remedy = ["name it, as in: git --git-dir REPO.git fence COMMAND"]
        message = f"git {_subcommand(args)} failed: {cause.removeprefix('fatal: ')}"
        super().__init__(message, *remedy)


def _subcommand(args: tuple[str, ...]) -> str:
    for arg in args:
        if not arg.startswith("-") and "=" not in arg:
            return arg
    return ""


def environment_without_repository() -> dict[str, str]:
    """Return our environment, fit for a repository other than the one whose hook runs us.

    It keeps the user's config, however that is given: a container sets safe.directory here.
    """
    kept = ("GIT_CONFIG_", "GIT_EXEC_PATH")
    return {k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith(kept)}


def isolated_environment() -> dict[str, str]:
    """Return an environment for repositories of our own making, with none of the user's config."""
    inherited = environment_without_repository()
    env = {k: v for k, v in inherited.items() if not k.startswith("GIT_CONFIG_")}
    env.update(GIT_CONFIG_GLOBAL=os.devnull, GIT_CONFIG_NOSYSTEM="1", GIT_ATTR_NOSYSTEM="1")
    env["XDG_CONFIG_HOME"] = os.devnull  # the default ignore and attributes files live there
    return env | _IDENTITY


class Git:
    def __init__(
        self,
        folder: str | None = None,
        env: Mapping[str, str] | None = None,
        user: Mapping[str, Any] | None = None,
    ) -> None:
        """`user` holds the arguments that make `subprocess` run as someone else."""
        self.folder = folder
        self.env = dict(os.environ if env is None else env)
        self.env["LC_ALL"] = "C"
        self.env["GIT_GRAFT_FILE"] = NO_FILE
        self.env["GIT_OPTIONAL_LOCKS"] = "0"  # or a look into a submodule rewrites its index
        self.env.pop("GIT_CONFIG", None)  # or `git config` would read only that, unlike git itself
        for magic in ("LITERAL", "GLOB", "NOGLOB", "ICASE"):
            self.env.pop(f"GIT_{magic}_PATHSPECS", None)
        self._user = user or {}
        self._started: dict[tuple[str, ...], Process] = {}

    def with_env(self, more: Mapping[str, str]) -> "Git":
        """Return a git like this one, with some more variables."""
        return Git(self.folder, {**self.env, **more}, self._user)

    def start(self, *args: str, env: Mapping[str, str] | None = None) -> Process:
        # Asking for config must see the user's hooksPath, not ours; it runs no hook.
        if args[0] not in ("config", "--version"):
            args = (*_SAFE_OPTIONS, *args)
        try:
            return subprocess.Popen(
                ("git", *args),
                cwd=self.folder,
                env={**self.env, **(env or {})},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                **self._user,
            )
        except FileNotFoundError as error:
            if error.filename in ("git", None):  # Windows names no file
                raise FenceError("git is not on PATH; install it") from None
            raise

    def start_early(self, *args: str) -> None:
        """Begin now what a later `run` with the same arguments will collect."""
        if args not in self._started:
            self._started[args] = self.start(*args)

    def abandon(self, *args: str) -> None:
        """Forget what `start_early` began, since its answer is out of date."""
        if args in self._started:
            stop(self._started.pop(args))

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
        accept: tuple[int, ...] = (0,),
        timeout: float | None = None,
    ) -> bytes:
        """Return the command's output. An exit status that is not in `accept` is an error."""
        process = self._started.pop(args, None) or self.start(*args, env=env)
        return finish(process, args, stdin, accept, timeout)

    def text(self, *args: str, accept: tuple[int, ...] = (0,)) -> str:
        return os.fsdecode(self.run(*args, accept=accept)).removesuffix("\n")

    def config(self, key: str) -> list[str]:
        """Return every value of a key in git config."""
        return self.text("config", "-z", "--get-all", key, accept=(0, 1)).split("\0")[:-1]

    def is_on(self, key: str) -> bool:
        """Return whether a switch in git config is true, however that is spelled."""
        return self.text("config", "--type=bool", key, accept=(0, 1)) == "true"

    def version_if_older(self, needed: str) -> str | None:
        """Return git's version if it is older than `needed`, such as "2.38"."""
        found = self.text("--version").removeprefix("git version ")
        numbers = [int(part) for part in found.split(".")[:2] if part.isdecimal()]
        if len(numbers) == 2 and numbers < [int(part) for part in needed.split(".")]:
            return found
        return None


def finish(
    process: Process,
    args: tuple[str, ...],
    stdin: bytes = b"",
    accept: tuple[int, ...] = (0,),
    timeout: float | None = None,
) -> bytes:
    """Wait for a process that `Git.start` began with these arguments, and return its output."""
    try:
        stdout, stderr = process.communicate(stdin, timeout)
    except BaseException:
        stop(process)
        raise
    if process.returncode not in accept:
        raise GitError(args, stderr)
    return stdout


def stop(process: Process) -> None:
    with process:
        process.kill()
