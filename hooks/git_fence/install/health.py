"""Would git run git-fence at a commit, a merge and a push? Files are read, and none is run."""

import os
import shlex
import shutil
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from git_fence import systems
from git_fence.errors import FenceError
from git_fence.git.repository import Repository
from git_fence.install import entry, frameworks, hook_files, husky, lefthook, pieces
from git_fence.install.frameworks import Framework
from git_fence.install.lefthook import OUR_CONFIG, Lefthook
from git_fence.install.places import HOOKS, Places
from git_fence.report.escape import shell

REINSTALL = "git fence install"
MEND_THE_FILE = "mend that file"
# A tool that can run lefthook, by the file that would list it.
_LEFTHOOK_SUPPLIERS = {
    "go.mod": "go",
    "Gemfile": "bundle",
    "pyproject.toml": "uv",
    "mise.toml": "mise",
}


class Dead(NamedTuple):
    """Why a hook does not run git-fence, and what to do."""

    cause: str
    remedy: str = REINSTALL


class Live(NamedTuple):
    """How a hook reaches git-fence."""

    manager: str | None  # the hook manager that runs it; None: git runs our own script
    starter: Path | None = None  # the file that names the interpreter, if one does


def unhooked_tool(repo: Repository) -> str | None:
    """Say so if the work tree is shared with a tool whose commits and pushes run no hook."""
    if not os.path.isdir(os.path.join(repo.root, ".jj")):
        return None
    return (
        "jj runs no git hook, so its commits and pushes are not checked here; "
        "run git fence status before you push, and guard the server or CI"
    )


def dead_hooks_warning(repo: Repository) -> str | None:
    """Return one line for `status`, or None if every hook is live."""
    if not repo.has_work_tree:
        return None
    causes = {}
    for name, state in hook_states(repo, Places.of(repo)).items():
        if isinstance(state, Dead):
            causes[name] = state.cause
    if not causes:
        return unhooked_tool(repo)
    first_cause = next(iter(causes.values()))
    return f"hooks that check nothing: {', '.join(causes)} ({first_cause}); see git fence doctor"


def hook_states(repo: Repository, places: Places) -> dict[str, Live | Dead]:
    """Return the state of each of our git hooks, by its name."""
    find_framework = cache(partial(frameworks.find, repo, places))
    states: dict[str, Live | Dead] = {}
    for name in HOOKS:
        try:
            states[name] = _state(places, name)
            if isinstance(states[name], Dead) and (framework := find_framework()):
                states[name] = _through_framework(places, framework, name)
        except FenceError as error:
            states[name] = Dead(str(error), MEND_THE_FILE)
        except OSError as error:
            states[name] = Dead(f"{error.filename}: {error.strerror}", "make it readable")
    return states


def interpreter(starter: Path) -> str | None:
    """Return the Python that a hook or the launcher names, if it names one."""
    found = pieces.find(pieces.PYTHON, hook_files.read(starter))
    if found is None:
        return None
    return shlex.split(found["path"])[0]


def _state(places: Places, name: str) -> Live | Dead:
    path = places.active / name
    if dead := _cannot_run(places, path):
        return dead
    script = hook_files.read(path)
    if husky.is_generated(script):
        return _through_husky(places, name)
    if lefthook.is_generated(script) and not entry.calls_fence(script):
        return _through_lefthook(places, name, script)
    if "/husky.sh" in script:  # husky 5 to 8
        off = _husky_off(path.parent / "_/husky.sh")
        if off:
            return off
    return _through_script(places, path, None)


def _cannot_run(places: Places, path: Path) -> Dead | None:
    if places.scope == "command":
        cause = f"`git -c` or your environment sets core.hooksPath to {places.setting}"
        return Dead(cause, "remove that setting")
    if not os.path.lexists(path):
        return _why_missing(places, path)
    if not path.is_file():
        cause = f"{places.name(path)} is not a file, or is a broken link"
        if path.is_symlink():
            return Dead(cause)
        return Dead(cause, f"move it away, then {REINSTALL}")
    if not os.access(path, os.X_OK):
        return Dead(f"{places.name(path)} is not executable", f"chmod +x {shell(str(path))}")
    return None


def _why_missing(places: Places, path: Path) -> Dead:
    if places.setting is None:
        return Dead("the hook is not installed")
    cause = _describe_setting(places)
    if os.path.lexists(path.parent) and not path.parent.is_dir() and places.is_own_setting:
        remedy = f"git config --{places.scope} --unset core.hooksPath, then {REINSTALL}"
        return Dead(f"{cause}, which is not a folder", remedy)
    return Dead(f"{cause}, which has no such hook")


def _describe_setting(places: Places) -> str:
    return f"core.hooksPath in your {places.scope} git config is {places.setting}"


def _through_script(places: Places, path: Path, manager: str | None) -> Live | Dead:
    """Judge a shell script that should call git-fence, and whether that call can start it."""
    script = hook_files.read(path)
    if not entry.calls_fence(script):
        return _why_not_called(places, path)
    if dead := fault_in_call(places.name(path), script, under_husky=manager == "husky"):
        return dead
    starter = _starter_of(places, path, script)
    python = None
    if starter:
        python = interpreter(starter)
    if python and os.access(python, os.X_OK):
        return Live(manager, starter)
    falls_back_to_path = not pieces.is_first_format(script)
    if falls_back_to_path and shutil.which("git-fence"):
        return Live(manager, starter)
    if python:
        return Dead(f"the hook needs {python}, which is gone")
    return Dead("git-fence is not on PATH")


def _why_not_called(places: Places, path: Path) -> Dead:
    if not places.is_own_setting:
        return Dead(_describe_setting(places))
    return Dead(f"{places.name(path)} does not call git-fence")


def fault_in_call(
    name: str, script: str, *, gives_verdict: bool = True, under_husky: bool = False
) -> Dead | None:
    """Say why a script's call of git-fence would stop nothing. `name` is the script's."""
    if entry.calling_line(script).endswith("\r") and not systems.WINDOWS:  # Git Bash copes
        return Dead(f"{name} has CRLF line ends", "save it with LF line ends")
    if entry.leaves_before_fence(script):
        remedy = "move the `exit` or `exec` line below git-fence's lines"
        return Dead(f"{name} ends before it calls git-fence", remedy)
    if gives_verdict and entry.ignores_verdict(script, under_husky=under_husky):
        remedy = "call it outside any pipe, and end that line with `|| exit`"
        return Dead(f"{name} ignores git-fence's verdict", remedy)
    return None


def _starter_of(places: Places, path: Path, script: str) -> Path | None:
    """Return the file that names the script's interpreter: the launcher, or the script itself."""
    if pieces.FIND_ANYWHERE in script:
        if os.access(places.launcher, os.X_OK):
            return places.launcher
        return None
    if hook_files.is_ours(path):
        return path
    return None


def _through_husky(places: Places, name: str) -> Live | Dead:
    if off := _husky_off(places.active / "h"):
        return off
    script = places.active.parent / name
    if not entry.calls_fence(hook_files.read(script)):
        folder = places.name(script.parent)
        return Dead(f"husky owns the hooks, and its scripts in {folder} do not call git-fence")
    return _through_script(places, script, "husky")


def _husky_off(runner: Path) -> Dead | None:
    if not runner.is_file():
        return Dead("husky is not set up in this work tree", "npm install")
    if source := husky.switched_off():
        return Dead(f"HUSKY=0 in {source} turns husky off", "unset HUSKY there")
    return None


def _through_lefthook(places: Places, name: str, script: str) -> Live | Dead:
    manager = Lefthook.find(places)
    if setting := lefthook.switched_off():
        return Dead(f"{setting} in your environment turns lefthook off", "unset LEFTHOOK")
    if manager is None:
        return Dead("lefthook owns the hook, and has no configuration here")
    if not any(shutil.which(program) for program in _lefthook_programs(places, script)):
        return Dead("lefthook owns the hook, and is not installed", "install lefthook")
    if manager.skips_us(name):
        return Dead("lefthook's configuration skips it", f"remove `skip: true` from {name} there")
    if manager.excludes_us(name):
        return Dead("lefthook excludes it", "take it out of LEFTHOOK_EXCLUDE and `exclude_tags`")
    if manager.lists_our_script(name):
        return _through_script(places, manager.script(name), "lefthook")
    if manager.lists_us(name):
        return Live("lefthook")
    return Dead(f"lefthook owns the hook, and {manager.name} does not extend {OUR_CONFIG}")


def _lefthook_programs(places: Places, script: str) -> Iterator[str]:
    """Yield what lefthook's hook may run. A tool that may supply it counts as supplying it."""
    yield os.environ.get("LEFTHOOK_BIN") or "lefthook"
    yield str(places.root / "node_modules/.bin/lefthook")
    for word in script.split():
        if word.endswith("/lefthook"):
            yield word
    for manifest, tool in _LEFTHOOK_SUPPLIERS.items():
        if "lefthook" in hook_files.read(places.root / manifest):
            yield tool


def _through_framework(places: Places, framework: Framework, name: str) -> Live | Dead:
    tool = framework.tool
    path = places.active / name
    config = frameworks.config_file(places.root, tool)
    legacy = hook_files.legacy_path(path)
    if name in framework.hooks:
        if hook_files.is_ours(legacy) and os.access(legacy, os.X_OK):
            return _through_script(places, legacy, tool)
        dead = _cannot_run(places, path)
        if dead and frameworks.is_generated(path, tool):
            return dead
    ids = frameworks.listed_ids(config, name)
    if not ids:
        remedy = f"add the entry that `{REINSTALL}` prints"
        return Dead(f"{tool} owns the hooks, and {config.name} does not list it there", remedy)
    if name not in framework.hooks:
        return Dead(f"{tool} is not installed for the hook", frameworks.install_command(tool))
    for variable in ("SKIP", "PREK_SKIP"):
        skipped = {word.strip() for word in os.environ.get(variable, "").split(",")}
        if skipped.issuperset(ids):
            return Dead(f"{variable} in your environment skips it", f"unset {variable}")
    return Live(tool)
