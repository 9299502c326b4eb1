"""cohort.json: what `cohort new` was told, so that a later run need give only what changes."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from git_fence import systems
from git_fence.cohorts.candidate import Candidate, safe_name
from git_fence.cohorts.keys import read_key
from git_fence.cohorts.people import Erased, find_person
from git_fence.errors import FenceError

FILE = "cohort.json"
_FORMATS = (1, 2)
_ONLY_IN_FORMAT_2 = ("url", "time_box", "email", "erased")


class Options(NamedTuple):
    """The flags of `cohort new`."""

    deadline: str | None = None  # for those with none of their own, as is the time box
    host: str | None = None
    fence_url: str | None = None
    packet: str | None = None  # absolute, as is the roster
    roster: str | None = None
    url: str | None = None
    time_box: int | None = None  # in seconds

    def over(self, earlier: "Options") -> "Options":
        """Return these options, with the earlier value of each that was not given."""
        values: list[Any] = [new or old for new, old in zip(self, earlier, strict=True)]
        return Options(*values)


class Record(NamedTuple):
    """What cohort.json holds."""

    options: Options
    candidates: dict[str, Candidate]
    erased: tuple[Erased, ...] = ()

    def deadline_of(self, name: str) -> str | None:
        """Return a candidate's own deadline, or else the cohort's. A stranger has none."""
        if name not in self.candidates:
            return None
        return self.candidates[name].deadline or self.options.deadline

    def time_box_of(self, name: str) -> int | None:
        """Return a candidate's own time box, or else the cohort's."""
        return self.candidates[name].time_box or self.options.time_box

    def person(self, typed: str) -> Candidate:
        """Return whom the grader means, or refuse."""
        found = find_person(typed, self.candidates)
        if found is None:
            raise FenceError(
                f"nobody in this cohort is called {typed}", "see: git fence cohort status DIR"
            )
        return found

    def serialise(self) -> bytes:
        """Write format 1 if it can hold everything, so that an earlier release still reads it."""
        people = [candidate._asdict() for candidate in self.candidates.values()]
        erased = [person._asdict() for person in self.erased]
        stored = {"format": 1, **self.options._asdict(), "candidates": people, "erased": erased}
        for fields in (stored, *people):
            for key in _ONLY_IN_FORMAT_2:
                if fields.get(key):
                    stored["format"] = 2
                else:
                    fields.pop(key, None)
        return json.dumps(stored, indent=2).encode() + b"\n"


def remote_of(folder: Path, name: str) -> Path:
    """Return where a candidate's remote is, or will be."""
    return folder / f"{name}.git"


def remotes_in(folder: Path) -> list[Path]:
    """Return a cohort's remotes, in order of name."""
    remotes = [path for path in folder.glob("*.git") if path.is_dir() and path.name != ".git"]
    return sorted(remotes, key=lambda path: path.stem.casefold())


def submissions_at(path: Path) -> list[Path]:
    """Return the remotes in a cohort's folder. Any other path is one submission."""
    if not (path / FILE).is_file() or (path / ".git").exists():
        return [path]
    # No links: this may yet be a candidate's own folder, dressed up.
    remotes = [remote for remote in remotes_in(path) if not remote.is_symlink()]
    return remotes or [path]


def people_in(folder: Path) -> dict[str, Candidate]:
    """Return a cohort's people, for their details alone. A damaged record stops no other job."""
    try:
        return load(folder).candidates
    except (FenceError, OSError):
        return {}


def load(folder: Path) -> Record:
    """Return the record of the last run, which is empty for a new cohort."""
    path = folder / FILE
    if not path.exists():
        return Record(Options(), {})
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] in _FORMATS:
            return _from_json(stored)
    except (ValueError, KeyError, TypeError, AttributeError, FenceError):
        raise FenceError(
            f"{path} is damaged",
            "delete it, and run `git fence cohort new` with the whole roster; the remotes stay",
        ) from None
    raise FenceError(f"{path} has format {stored['format']}; upgrade git-fence")


def _from_json(stored: dict[str, Any]) -> Record:
    candidates = {}
    for fields in stored["candidates"]:
        candidate = Candidate(**fields)
        # Checked again, because they go into paths and authorized_keys.
        if candidate.name != safe_name(candidate.name):
            raise ValueError("a name was edited")
        if candidate.key and candidate.key != read_key(candidate.key):
            raise ValueError("a key was edited")
        candidates[candidate.name] = candidate
    options = {key: stored.get(key) for key in Options._fields}
    erased = tuple(Erased(**fields) for fields in stored.get("erased", ()))
    return Record(Options(**options), candidates, erased)


def require_owner(folder: Path) -> None:
    """Keep root from rewriting another account's cohort, which that account could then not read."""
    path = folder / FILE
    if systems.user_id() == 0 and path.exists() and (owner := path.stat().st_uid):
        name = systems.account_of(owner).name
        raise FenceError(f"{folder} belongs to {name}", f"run this as {name}")


def load_existing(folder: Path) -> Record:
    """Return the record of a cohort that must already be there."""
    if not (folder / FILE).exists():
        raise FenceError(
            f"{folder} is not a cohort: it has no {FILE}", "see: git fence cohort new -h"
        )
    return load(folder)
