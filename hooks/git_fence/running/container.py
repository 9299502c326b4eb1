"""Run a job in a Podman or Docker container, with only the flags that both have.

The image needs a POSIX shell and its usual utilities, and nothing of ours.
"""

import csv
import io
import json
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from git_fence.atomic import stop_signals_deferred
from git_fence.report.escape import shell
from git_fence.running.confinement import (
    INSIDE,
    PROJECT,
    SYSTEM_PATH,
    Job,
    SandboxError,
    starting,
    worker_id,
)
from git_fence.running.files import open_to_all
from git_fence.running.process import Run, run_command

ENGINES = ("podman", "docker")
# The grader's own version, so that scores are the same as in bubblewrap.
DEFAULT_IMAGE = f"docker.io/library/python:{sys.version_info[0]}.{sys.version_info[1]}-slim"
CACHE = "/tmp/fence-cache"
_ENGINE_SECONDS = 300  # to make or remove a container, which can mean copying the whole image
_START_SECONDS = 20
_STARTED = "git-fence: started\n"
_OUT_OF_TIME = "git-fence: out of time\n"
_PYTEST_NEEDS = ("pytest", "_pytest", "py", "pluggy", "iniconfig", "packaging", "pygments")
# Like the `pytest` program, it does not import from the current folder.
_START_PYTEST = "import sys; del sys.path[0]; import pytest; sys.exit(pytest.console_main())"

# The container's first process: when it ends, so does every other. It keeps the time itself, so
# a slow start costs a candidate nothing, and the container ends even if we are killed.
_LAUNCHER = f"""
seconds=$1 cache=$2 cache_copy=$3
shift 3
for path in {INSIDE}/tree/* {INSIDE}/tree/.[!.]* {INSIDE}/tree/..?*; do
    if [ -e "$path" ] && [ ! -e "{PROJECT}/${{path##*/}}" ]; then
        cp -RP "$path" {PROJECT}/ || exit
    fi
done
if [ -n "$cache" ]; then
    cp -RPp "$cache"/* "$cache_copy"/ || exit
fi
cd {PROJECT} && sleep 0 || exit
printf '{_STARTED}' >&2
{{ sleep "$seconds" && printf '{_OUT_OF_TIME}' >&2 && kill -9 -1; }} &
"$@"
exit
"""


class Container:
    def __init__(self, engine: str, image: str) -> None:
        """Look the image up. It is never pulled unasked."""
        self.engine = engine
        self.image = image
        if shutil.which(engine) is None:
            raise SandboxError("it is not installed")
        found = self._ask("image", "inspect", image)
        if found.exit != 0:
            raise self._why_no_image()
        try:
            details = json.loads(found.stdout)[0]
            self.image_id: str = details["Id"]
            settings = (details.get("Config") or {}).get("Env") or []
            self._env = dict(setting.split("=", 1) for setting in settings)
        except (ValueError, LookupError, TypeError):
            raise SandboxError(f"its description of {image} cannot be read") from None
        self._env.setdefault("PATH", SYSTEM_PATH)
        self._tools: dict[str, str] = {}
        self._programs: dict[str, bool] = {}
        self._lends_pytest = False
        self._find_python()

    def _why_no_image(self) -> SandboxError:
        info = self._ask("info")
        if info.exit != 0:
            return SandboxError(f"it does not answer: {info.why_it_failed()}")
        remedy = f"fetch it: {self.engine} pull {shell(self.image)}"
        return SandboxError(f"it has no image {self.image}", remedy)

    def _find_python(self) -> None:
        """Offer the image's Python under its usual names, with our pytest if it has none."""
        script = "command -v python3 && python3 -c 'import pytest' && echo has pytest; true"
        said = self._query(script).splitlines()
        if not said:
            return
        python = starting(said[0])
        if "has pytest" not in said:
            self._lends_pytest = True
            python = f"PYTHONPATH=${{PYTHONPATH:+$PYTHONPATH:}}{INSIDE}/tools/lent {python}"
        pytest = f"{python} -c '{_START_PYTEST}'"
        self._tools = {"python": python, "python3": python, "pytest": pytest}

    def tools(self) -> dict[str, str]:
        return self._tools

    def has(self, program: str) -> bool:
        if program not in self._programs:
            self._programs[program] = bool(self._query(f"command -v {shell(program)}; true"))
        return self._programs[program]

    def _query(self, script: str) -> str:
        """Run a script of our own in the image, and return what it prints."""
        flags = ["--rm", "--network", "none", "--user", str(worker_id())]
        with self._created(flags, ["sh", "-c", script]) as name:
            done = self._ask("start", "--attach", name)
        if done.exit != 0:
            raise SandboxError(f"{self.image} does not start: {done.why_it_failed()}")
        return done.stdout

    def run(self, job: Job) -> Run:
        if self._lends_pytest:
            _copy_pytest(job.host / "tools/lent")
        env = {**self._env, **job.env, "PATH": f"{INSIDE}/tools:{self._env['PATH']}"}
        # With -i, because an engine passes the grader's proxy settings in.
        command = ["-i", *_assignments(env), "sh", "-c", _LAUNCHER, "sh", f"{job.seconds:f}"]
        command += [*job.cache_copy(), *job.command]
        with self._created(self._confining(job), command) as name:
            done = run_command(
                [self.engine, "start", "--attach", "--interactive", name],
                job.host,
                seconds=job.seconds + _START_SECONDS,
                stdin=job.stdin,
                junit=job.report,
            )
        # Whatever comes before our own line is the engine's, and not the command's.
        _, started, stderr = done.stderr.partition(_STARTED)
        if not started:
            raise SandboxError(f"the sandbox did not start: {done.why_it_failed()}")
        stderr, out_of_time, _ = stderr.partition(_OUT_OF_TIME)
        status = None if out_of_time else done.exit
        return Run(status, done.stdout, stderr, done.flooded, done.junit, done.seconds)

    def _confining(self, job: Job) -> list[str]:
        """Return the flags that cut a job off from everything but its own files."""
        user = worker_id()
        flags = ["--rm", "--interactive", "--network", "none", "--hostname", "localhost"]
        flags += ["--read-only", "--cap-drop", "ALL", "--user", f"{user}:{user}"]
        flags += ["--security-opt", "no-new-privileges"]
        # Not --memory and --pids-limit, which a rootless engine may ignore.
        for name, cap in job.caps().items():
            flags += ["--ulimit", f"{name}={cap}:{cap}"]
        folders = job.scratch_folders()
        flags += ["--shm-size", str(folders.pop("/dev/shm"))]
        for folder, size in folders.items():
            flags += ["--tmpfs", f"{folder}:exec,size={size},mode=1777"]
        for folder in ("/run", "/var/tmp"):  # Podman would make each one as large as it can
            flags += ["--tmpfs", f"{folder}:size=1m"]
        for target, source in job.shown().items():
            flags += _mount(source, target, "readonly")
        return flags + _mount(job.report, f"{INSIDE}/junit.xml")

    def set_up(
        self, script: str, project: Path, cache: Path, env: Mapping[str, str], seconds: float
    ) -> Run:
        """Run a setup step, with network, and bring its project and its cache back.

        It works on a copy at `project_inside`: what a container writes to a shared folder is
        not always the grader's to delete.
        """
        inside = project_inside(project)
        prepare = f"mkdir -p {CACHE} && cp -R {INSIDE}/tree {inside} && cd {inside} || exit"
        command = [*_assignments(env), "sh", "-c", f"{prepare}\n{script}"]
        with self._created(_mount(project, f"{INSIDE}/tree", "readonly"), command) as name:
            done = run_command([self.engine, "start", "--attach", name], project, seconds=seconds)
            if done.exit == 0:
                self._demand("cp", f"{name}:{inside}/.", str(project))
                self._demand("cp", f"{name}:{CACHE}/.", str(cache))
        return done

    @contextmanager
    def _created(self, flags: Sequence[str], command: Sequence[str]) -> Iterator[str]:
        """Make a container that gives `command` to `env`. Give its name, and remove it afterwards.

        Only removal ends it: a container outlives the client that started it.
        """
        name = f"git-fence-{secrets.token_hex(8)}"
        common = ["--name", name, "--pull", "never", "--stop-timeout", "0", "--entrypoint", "env"]
        # SELinux would otherwise keep it from reading what is mounted.
        common += ["--log-driver", "none", "--security-opt", "label=disable"]
        with stop_signals_deferred():
            try:
                made = self._uninterrupted("create", *common, *flags, self.image_id, *command)
                if made.returncode != 0:
                    cause = made.stderr.decode(errors="replace").strip()
                    raise SandboxError(f"{self.engine} could not make a container: {cause}")
                yield name
            finally:
                with suppress(SandboxError):
                    self._uninterrupted("rm", "--force", "--volumes", name)

    def _uninterrupted(self, *args: str) -> subprocess.CompletedProcess[bytes]:
        """Run an engine's command to its end, even after Ctrl-C, so that nothing is half made."""
        try:
            return subprocess.run(
                [self.engine, *args],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_ENGINE_SECONDS,
                start_new_session=True,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise SandboxError(f"{self.engine} {args[0]} failed: {error}") from None

    def _ask(self, *args: str) -> Run:
        return run_command([self.engine, *args], Path(Path.cwd().anchor), seconds=_ENGINE_SECONDS)

    def _demand(self, *args: str) -> None:
        done = self._ask(*args)
        if done.exit != 0:
            cause = done.why_it_failed()
            raise SandboxError(f"{self.engine} {args[0]} failed: {cause}")


def project_inside(project: Path) -> str:
    """Return where a setup step sees its copy of a folder."""
    return f"/tmp/{project.name}"


def _assignments(env: Mapping[str, str]) -> list[str]:
    return [f"{name}={value}" for name, value in env.items()]


def _mount(source: Path, target: str, *options: str) -> list[str]:
    """Return the flag that shows `source` at `target`. It is CSV, as a name may hold a comma."""
    line = io.StringIO()
    csv.writer(line).writerow(["type=bind", f"source={source}", f"target={target}", *options])
    return ["--mount", line.getvalue().removesuffix("\r\n")]


def _copy_pytest(folder: Path) -> None:
    """Copy the grader's pytest, which is pure Python, with what it imports."""
    folder.mkdir()
    for name in _PYTEST_NEEDS:
        spec = find_spec(name)
        if spec is None or spec.origin is None:
            continue
        if spec.submodule_search_locations:
            shutil.copytree(Path(spec.origin).parent, folder / name)
        else:
            shutil.copy2(spec.origin, folder)
    open_to_all(folder)
