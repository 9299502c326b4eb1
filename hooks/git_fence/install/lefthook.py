"""Join lefthook's configuration, since it rewrites its hooks whenever that changes."""

import glob
import os
from functools import cache
from pathlib import Path
from typing import Self

from git_fence.atomic import Transaction
from git_fence.errors import FenceError
from git_fence.install import config_files, edits, entry, hook_files, lefthook_config, lfs
from git_fence.install.config_files import Settings
from git_fence.install.places import HOOKS, Places
from git_fence.model.values import field

OUR_CONFIG = ".lefthook/git-fence.yml"
_OUR_SETTINGS = """\
# Written by `git fence install`, and removed by `git fence uninstall`.
# These are scripts, since lefthook skips a command when it sees no changed file.
pre-commit:
  scripts:
    git-fence:
      runner: sh
pre-merge-commit:
  scripts:
    git-fence:
      runner: sh
pre-push:
  scripts:
    git-fence:
      runner: sh
      use_stdin: true
"""
_EXTENSIONS = (".yml", ".yaml", ".json", ".jsonc", ".toml")


def is_generated(script: str) -> bool:
    """True if lefthook wrote this hook."""
    return "call_lefthook" in script


def switched_off() -> str | None:
    """Return the setting in the environment that turns lefthook off, if there is one."""
    value = os.environ.get("LEFTHOOK")
    if value in ("0", "false"):
        return f"LEFTHOOK={value}"
    return None


def _find_config(root: Path, stem: str) -> Path | None:
    """Return the first file that lefthook would try."""
    for extension in _EXTENSIONS:
        for prefix in ("", ".", ".config/"):
            path = root / f"{prefix}{stem}{extension}"
            if os.path.isfile(path):
                return path
    return None


class Lefthook:
    """lefthook's configuration in one work tree."""

    def __init__(self, places: Places, config: Path) -> None:
        self._places = places
        self._ours = places.root / OUR_CONFIG
        self.config = config
        self.name = places.name(config)
        self.layers = cache(self._read_layers)

    @classmethod
    def find(cls, places: Places) -> Self | None:
        """Return the configuration that lefthook would read here, if there is one."""
        root = places.root
        config: Path | None
        if chosen := os.environ.get("LEFTHOOK_CONFIG"):
            config = root / chosen
        else:
            config = _find_config(root, "lefthook") or _find_config(root, "lefthook-local")
        if config is None or not config.is_file():
            return None
        return cls(places, config)

    def _read_layers(self, *, with_ours: bool = True) -> list[Settings]:
        """Return the settings of each file that lefthook merges, but for those of its remotes."""
        waiting = [self.config]
        if local := _find_config(self._places.root, "lefthook-local"):
            waiting.append(local)
        seen = set()
        if not with_ours:
            seen.add(self._ours)
        layers = []
        while waiting:
            path = waiting.pop(0)
            if path in seen:
                continue
            seen.add(path)
            layer = config_files.parse(hook_files.read(path), self._places.name(path))
            layers.append(layer)
            waiting = self._extended_files(layer) + waiting
        return layers

    def _extended_files(self, layer: Settings) -> list[Path]:
        root = self._places.root
        files = []
        for pattern in lefthook_config.extends(layer):
            files += [root / name for name in glob.glob(pattern, root_dir=root)]
        return files

    def setting(self, *keys: str) -> object:
        """Return the last value that any file gives to this nested key."""
        for layer in reversed(self.layers()):
            value = field(layer, *keys)
            if value is not None:
                return value
        return None

    def script(self, hook: str) -> Path:
        """Return where lefthook looks for our script for this hook."""
        source_dir = str(self.setting("source_dir") or ".lefthook")
        return self._places.root / source_dir / hook / "git-fence"

    def has_own_jobs(self, hook: str) -> bool:
        """True if any file but ours names this hook."""
        return any(hook in layer for layer in self.layers(with_ours=False))

    def lists_our_script(self, hook: str) -> bool:
        """True if this hook has the entry that `install` writes."""
        return self.setting(hook, "scripts", "git-fence") is not None

    def lists_us(self, hook: str) -> bool:
        """True if this hook calls git-fence, by our script or by a job that the user wrote."""
        if self.lists_our_script(hook):
            return True
        return any("fence hook" in str(layer.get(hook)) for layer in self.layers())

    def skips_us(self, hook: str) -> bool:
        """True if `skip: true` stands on the whole hook, or on our script."""
        if self.setting(hook, "skip") is True:
            return True
        return self.setting(hook, "scripts", "git-fence", "skip") is True

    def excludes_us(self, hook: str) -> bool:
        """True if the environment or `exclude_tags` leaves our script out."""
        if "git-fence" in os.environ.get("LEFTHOOK_EXCLUDE", "").split(","):
            return True
        tags = self.setting(hook, "exclude_tags")
        return isinstance(tags, list) and "git-fence" in tags

    def ran_only_for_us(self, hook: str) -> bool:
        """True if lefthook has nothing to do in this hook once our script is gone."""
        has_remotes = any(layer.get("remotes") for layer in self.layers())
        return not has_remotes and not self.has_own_jobs(hook)

    def passes_input(self, hook: str) -> bool:
        """True if our script for that hook is given git's input."""
        if self.setting(hook, "scripts", "git-fence", "use_stdin") is False:
            return False
        return hook_files.read(self._ours).splitlines() == _OUR_SETTINGS.splitlines()

    def plan_install(self, changes: Transaction) -> list[Path]:
        """Plan to add our scripts and settings. Return the files that change."""
        old = hook_files.read_to_edit(self.config)
        new = lefthook_config.with_item(old, self.name, OUR_CONFIG)
        if new != old:
            for hook in HOOKS:
                self._refuse_to_displace(self._places.active / hook)
        changed = []
        for hook in HOOKS:
            script = self.script(hook)
            if entry.plan_add(changes, script, hook):
                changed.append(script)
        hook_files.require_file(self._ours)
        if not self._ours.exists():
            changes.write(self._ours, _OUR_SETTINGS.encode())
            changed.append(self._ours)
        if entry.rewrite(changes, self.config, old, new):
            changed.insert(0, self.config)
        return changed

    def _refuse_to_displace(self, path: Path) -> None:
        """Refuse if naming this hook would make lefthook set aside a script of the user's."""
        script = self._users_script(path)
        if script and os.access(script, os.X_OK) and not self.has_own_jobs(path.name):
            raise FenceError(
                f"lefthook would stop running your own commands in {self._places.name(script)}",
                f"list them under {path.name} in {self.name}, and run this again",
            )

    def _users_script(self, path: Path) -> Path | None:
        """Return the file that would hold the user's own commands for the hook at `path`."""
        if hook_files.is_ours(path):
            added = edits.read(hook_files.read(path))
            if added and added.has_lines:
                return path
        other = hook_files.theirs(path)
        text = hook_files.read(other)
        if is_generated(text):
            return None
        if lfs.is_stock_hook(text) and not self.setting("skip_lfs"):
            return None  # lefthook runs Git LFS itself
        return other

    def plan_uninstall(self, changes: Transaction) -> list[Path]:
        """Plan to take out our scripts and settings. Return the files that change."""
        old = hook_files.read(self.config)
        new = lefthook_config.without_item(old, self.name, OUR_CONFIG)
        if new == old and not self._ours.exists():
            return []
        changed = []
        if entry.rewrite(changes, self.config, old, new):
            changed.append(self.config)
        if hook_files.read(self._ours).splitlines() == _OUR_SETTINGS.splitlines():
            changes.remove(self._ours)
            changed.append(self._ours)
        for hook in HOOKS:
            script = self.script(hook)
            if entry.plan_remove(changes, script, hook):
                changed.append(script)
        return changed
