"""Write the guard's files into a repository: all of them, or none."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from git_fence.atomic import Transaction
from git_fence.bases.names import PIN_REF
from git_fence.contract.contract_file import ContractFile
from git_fence.errors import FenceError
from git_fence.git.changing import RefChange, change_refs, set_config
from git_fence.git.repository import Repository
from git_fence.install import hook_files
from git_fence.install.script import Options
from git_fence.server import log, settings
from git_fence.server.settings import Settings
from git_fence.server.setup.bare import Bare
from git_fence.server.setup.placement import Placement, usual_hooks

PUSH_OPTIONS = "receive.advertisePushOptions"
CONTRACT_COPIES = ("contract.json", "contract.yaml", "contract.new.json", "contract.new.yaml")


def write_guard(
    changes: Transaction,
    bare: Bare,
    repo: Repository,
    places: Mapping[str, Placement],
    before: Settings,
    wanted: Settings,
    contract: ContractFile | None,
) -> list[str]:
    """Write the settings, any new contract and the hooks. Return what to tell the user.

    An error undoes every step. Even after SIGKILL, a push meets the old guard or the new.
    One rename decides which: the hook's in a first install, and otherwise the settings'.
    """
    place = places["pre-receive"]
    isolation = hook_files.isolation_flags()
    # Gitaly turns push options on by itself.
    needs_push_options = not place.is_gitlab and not repo.git.is_on(PUSH_OPTIONS)
    if needs_push_options:
        wanted = wanted._replace(added_push_options=True)
    notes = []
    if "post-receive" in places:  # before the settings say that it runs
        notes += _write_hook(changes, bare, "post-receive", places["post-receive"], isolation)
    for file, data in _files(repo.git_dir, before, wanted, contract):
        changes.write(file, data, bare.file_mode, bare.owner)
        changes.apply()
    if needs_push_options:
        set_config(changes, repo, PUSH_OPTIONS, "true")
    notes += _try_hook(bare, isolation)
    notes += _write_hook(changes, bare, "pre-receive", place, isolation)
    notes += _tidy(changes, repo, places, wanted)
    # Only clones read the tag, so a push does not mind that it comes last.
    if wanted.pin and repo.resolve(PIN_REF) != wanted.pin:
        tag = RefChange(PIN_REF, repo.refs(PIN_REF).get(PIN_REF), wanted.pin)
        change_refs(changes, repo.git, [tag], "git fence server install")
    return notes


def _write_hook(
    changes: Transaction, bare: Bare, name: str, place: Placement, isolation: str
) -> list[str]:
    """Put the hook in place, with any link to it. Return what to tell the user."""
    options = Options(isolation, place.prefix)
    notes = hook_files.plan_install(changes, place.path, name, options, bare.owner)
    changes.apply()
    if os.path.lexists(hook_files.kept_path(place.path)):
        when = "first" if name == "pre-receive" else "too"
        notes.append(f"the {name} hook that was there is kept, and runs {when}")
    if place.link and not os.path.lexists(place.link):
        changes.protect(place.link)
        place.link.symlink_to(place.path)
    return notes


def _files(
    git_dir: str, before: Settings, wanted: Settings, contract: ContractFile | None
) -> list[tuple[Path, bytes]]:
    """Return the files to write, in an order that leaves a whole guard after each one."""
    folder = settings.folder(git_dir)
    settings_file = settings.settings_path(git_dir)
    files = []
    if not os.path.lexists(log.log_path(git_dir)):
        files.append((log.log_path(git_dir), b""))
    if contract is not None:
        if contract.name == before.contract and wanted != before:
            # The old settings name this file, and must never be read with the new contract.
            detour = contract.name.replace(".", ".new.")
            files.append((folder / detour, contract.data))
            files.append((settings_file, wanted._replace(contract=detour).serialise()))
        files.append((folder / contract.name, contract.data))
    files.append((settings_file, wanted.serialise()))
    return files


def _tidy(
    changes: Transaction, repo: Repository, places: Mapping[str, Placement], wanted: Settings
) -> list[str]:
    """Clear away what the new guard does not use. It works before and after each step."""
    folder = settings.folder(repo.git_dir)
    for name in CONTRACT_COPIES:
        if name != wanted.contract:
            changes.remove(folder / name)
    notes = []
    for name, place in places.items():
        for hook in usual_hooks(repo, name):
            # A second hook of ours would judge and log each push twice.
            if hook.resolve() != place.path.resolve() and hook_files.is_ours(hook):
                notes += hook_files.plan_uninstall(changes, hook)
    changes.apply()
    if places["pre-receive"].is_gitlab and folder != settings.gitlab_folder(repo.git_dir):
        changes.move(folder, settings.gitlab_folder(repo.git_dir))
    return notes


def _try_hook(bare: Bare, isolation: str) -> list[str]:
    """Refuse if the owner cannot start the hook. Return a note if that cannot be tried."""
    if not bare.can_act_as_owner:
        return [f"not tried: check that {bare.owner_name} can run {sys.executable}"]
    if cause := _why_hook_fails(bare, isolation):
        raise FenceError(
            f"the repository's owner, {bare.owner_name}, cannot run the hook ({cause})",
            "nothing was changed, since that hook would refuse every push",
            f"install git-fence where {bare.owner_name} can read it, such as /opt, "
            "and run this again",
        )
    return []


def _why_hook_fails(bare: Bare, isolation: str) -> str | None:
    """Run the guard on an empty push, so that it loads all it needs and stops."""
    command = [sys.executable, *isolation.split(), "-m", "git_fence", "hook", "pre-receive"]
    try:
        trial = subprocess.run(
            command, input=b"", capture_output=True, cwd=bare.path, env=bare.env, **bare.as_owner
        )
    except OSError as error:
        return f"{sys.executable}: {error.strerror}"
    if trial.returncode == 0:
        return None
    output: bytes = trial.stdout + trial.stderr
    said = output.decode(errors="replace").strip()
    if not said:
        return f"exit {trial.returncode}"
    return said.splitlines()[-1]
