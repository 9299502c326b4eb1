"""What the server stores, in the bare repository's fence/ folder."""

import json
from pathlib import Path
from typing import NamedTuple

from git_fence.errors import FenceError

FORMAT = 1
_TYPES = {
    "contract": (str, type(None)),
    "pin": (str, type(None)),
    "warn_only": (bool,),
    "added_push_options": (bool,),
}


class SettingsLost(FenceError):
    """Missing or damaged, as opposed to written by a later release."""


class Settings(NamedTuple):
    contract: str | None = None  # a file in the folder; None: the base's own copy
    pin: str | None = None
    warn_only: bool = False
    added_push_options: bool = False  # so that uninstall undoes only what install did

    def serialise(self) -> bytes:
        return json.dumps({"format": FORMAT, **self._asdict()}, indent=2).encode() + b"\n"


def folder(git_dir: str) -> Path:
    return Path(git_dir, "fence")


def settings_path(git_dir: str) -> Path:
    return folder(git_dir) / "settings.json"


def load(git_dir: str) -> Settings:
    cure = "an administrator must run `git fence server install` again"
    try:
        stored = json.loads(settings_path(git_dir).read_bytes())
        if stored["format"] != FORMAT:
            raise FenceError(
                f"fence/settings.json has format {stored['format']}; upgrade git-fence"
            )
        if all(isinstance(stored[key], types) for key, types in _TYPES.items()):
            return Settings(**{key: stored[key] for key in _TYPES})
    except OSError as error:
        raise SettingsLost(f"cannot read fence/settings.json: {error.strerror}", cure) from None
    except (ValueError, KeyError, TypeError):
        pass
    raise SettingsLost("fence/settings.json is damaged", cure)
