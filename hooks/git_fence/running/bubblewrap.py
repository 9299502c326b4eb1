"""Run a job in bubblewrap, and say what to do when it will not start."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from importlib import resources
from pathlib import Path

from git_fence import systems
from git_fence.running import toolchains
from git_fence.running.confinement import (
    INSIDE,
    PROJECT,
    SYSTEM_PATH,
    Job,
    SandboxError,
    worker_id,
)
from git_fence.running.process import Run, run_command

_LAUNCHER = Path(__file__).with_name("launcher.py")
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# What programs under /usr need of /etc. Not Maven's settings.xml, which can hold passwords.
_SETTINGS = ("alternatives", "ld.so.cache", "java", "java-*", "maven/m2.conf", "maven/logging")
_OLDEST = (0, 7)  # the first with --size
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PROFILE = "bwrap-userns-restrict"


class Bubblewrap:
    def __init__(self, hidden: Iterable[Path]) -> None:
        """Work out what a job may see: the system, and the grader's toolchains."""
        bwrap = shutil.which("bwrap")
        if bwrap is None:
            raise SandboxError("bwrap is not installed", *remedy(None))
        self._bwrap = bwrap
        self.drops_root = systems.user_id() == 0
        self._visible = [*_SYSTEM, sys.base_prefix, sys.prefix]
        for pattern in _SETTINGS:
            self._visible += map(str, Path("/etc").glob(pattern))
        if node := toolchains.real_path_of("node"):
            self._show(Path(node))
        search_path = []
        for home in toolchains.homes():
            self._show(home)
            if str(home / "bin") not in SYSTEM_PATH.split(":"):
                search_path.append(str(home / "bin"))
        self._path = ":".join([*search_path, SYSTEM_PATH])
        self._hidden = [path.resolve() for path in hidden]
        for package in ("git_fence", "git_fence.contracts"):  # they hold packets' answers
            self._hidden.append(Path(str(resources.files(package))).resolve())

    def _show(self, path: Path) -> None:
        if not any(path.is_relative_to(folder) for folder in self._visible):
            self._visible.append(str(path))

    def remedy(self) -> list[str]:
        return remedy(self._bwrap)

    def tools(self) -> dict[str, str]:
        return toolchains.own_tools()

    def has(self, program: str) -> bool:
        return shutil.which(program, path=self._path) is not None

    def run(self, job: Job) -> Run:
        user = str(worker_id()) if self.drops_root else ""
        caps = " ".join(f"{name}={cap}" for name, cap in job.caps().items())
        with open(job.host / "ready", "wb") as ready:
            launcher = [sys.executable, "-I", "-S", f"{INSIDE}/launcher.py", str(ready.fileno())]
            launcher += [user, caps, f"{INSIDE}/tree", *job.cache_copy()]
            done = run_command(
                [self._bwrap, *self._confining(job), "--", *launcher, *job.command],
                job.host / "tree",
                seconds=job.seconds,
                env={**job.env, "PATH": f"{INSIDE}/tools:{self._path}"},
                stdin=job.stdin,
                junit=job.report,
                pass_fds=[ready.fileno()],
            )
        if done.exit is not None and not (job.host / "ready").read_bytes():
            raise SandboxError(f"the sandbox did not start: {done.last_line()}")
        return done

    def _confining(self, job: Job) -> list[str]:
        """Return the arguments that cut a job off from everything but what it may see."""
        args = ["--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        args += ["--unshare-net", "--unshare-pid", "--unshare-ipc", "--unshare-uts"]
        args += ["--hostname", "localhost"]
        if self.drops_root:
            args += ["--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
        else:
            args += ["--unshare-user", "--uid", "1000", "--gid", "1000"]
        args += ["--proc", "/proc", "--dev", "/dev"]
        for folder, size in job.scratch_folders().items():
            args += [*_folders_above(folder), "--perms", "0777", "--size", str(size)]
            args += ["--tmpfs", folder]
        for path in dict.fromkeys(self._visible):
            if os.path.exists(path):
                args += _mount(path, path)
                args += _masks(path, self._hidden)
        launcher = shutil.copyfile(_LAUNCHER, job.host / "launcher.py")
        launcher.chmod(0o644)
        args += _mount(launcher, f"{INSIDE}/launcher.py")
        for target, source in job.shown().items():
            args += _mount(source, target)
        args += ["--bind", str(job.report), f"{INSIDE}/junit.xml"]
        return [*args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", PROJECT]


def _mount(source: str | Path, target: str) -> list[str]:
    """Return the arguments that show `source` at `target`, read-only."""
    return [*_folders_above(target), "--ro-bind", str(source), target]


def _folders_above(target: str) -> list[str]:
    """Return the arguments that make the way to a mount. bwrap would close it to other users."""
    args = []
    for folder in reversed(Path(target).parents[:-1]):
        args += ["--perms", "0755", "--dir", str(folder)]
    return args


def _masks(mounted: str, hidden: Iterable[Path]) -> list[str]:
    """Return the arguments that cover whatever is hidden under a mounted path."""
    args = []
    real = Path(mounted).resolve()
    for secret in sorted(hidden, reverse=True):
        if not secret.is_relative_to(real) or not secret.exists():
            continue
        seen_as = str(mounted / secret.relative_to(real))
        if secret.is_dir():
            args += ["--tmpfs", seen_as]
        else:
            args += _mount(os.devnull, seen_as)
    return args


def remedy(bwrap: str | None) -> list[str]:
    """Say what would make the sandbox work here, as far as we can tell."""
    if not systems.LINUX:
        return ["it needs Linux; elsewhere, install Podman or Docker"]
    if bwrap is None:
        return ["on Debian and Ubuntu: sudo apt install bubblewrap"]
    said = subprocess.run([bwrap, "--version"], capture_output=True, text=True).stdout
    version = re.search(r"(\d+)\.(\d+)", said)
    if version and (int(version[1]), int(version[2])) < _OLDEST:
        return [
            f"this is bubblewrap {version[0]}, and the cap on disk needs 0.7 or later",
            "Debian 12 and Ubuntu 24.04 have one, and so has conda-forge",
        ]
    if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        return [
            "AppArmor keeps bubblewrap from making a user namespace; load Ubuntu's profile for it:",
            "sudo apt install apparmor-profiles",
            f"sudo cp -n /usr/share/apparmor/extra-profiles/{_PROFILE} /etc/apparmor.d/",
            f"sudo apparmor_parser -r /etc/apparmor.d/{_PROFILE}",
        ]
    return []
