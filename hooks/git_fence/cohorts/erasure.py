"""Erase one person from a cohort's folder."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from git_fence.atomic import Transaction, stop_signals_deferred
from git_fence.cohorts import files, links
from git_fence.cohorts.candidate import Candidate, safe_name
from git_fence.cohorts.people import Erased, find_person
from git_fence.cohorts.record import Record, remote_of, require_owner
from git_fence.errors import FenceError
from git_fence.folders import remove_folder

_SET_ASIDE = ".erased-"


class Plan(NamedTuple):
    """All that holds a trace of one person."""

    folders: list[Path]  # to delete whole
    files: dict[Path, bytes | None]  # each as it is to be; None: deleted


def whom_to_erase(cohort: Record, typed: str) -> Candidate:
    """Return the person. One who has left the record may still have a remote, or scores."""
    found = find_person(typed, cohort.candidates)
    if found:
        return found
    name = safe_name(typed.removesuffix(".git"))
    return Candidate(name, name, None, None)


def plan(folder: Path, cohort: Record, person: Candidate) -> Plan:
    """Return what must change in the cohort's folder."""
    require_owner(folder)
    found = Plan(_folders_of(folder, person), {})
    if person.name not in cohort.candidates:
        return found
    invitation = files.invitation_of(folder, person.name)
    if invitation.exists():
        found.files[invitation] = None
    others = {name: each for name, each in cohort.candidates.items() if name != person.name}
    after = Record(cohort.options, others, (*cohort.erased, Erased.of(person)))
    for path, data in files.lists(folder, after, links.links_in(folder, after)).items():
        if path.exists() and path.read_bytes() != data:
            found.files[path] = data
    return found


def _folders_of(folder: Path, person: Candidate) -> list[Path]:
    """Return the person's whole remote, and any half-made one that a killed run left."""
    remote = remote_of(folder, person.name)
    found = list(folder.glob(f".{glob.escape(remote.name)}.unfinished-*"))
    if remote.exists():
        found.append(remote)
    for path in found:
        if path.is_symlink():
            raise FenceError(f"{path} is a link", f"move {path.resolve()} back in its place first")
    return found


def carry_out(wanted: Plan, folder: Path, scores: Sequence[Path]) -> None:
    """Make all the changes, or none. Deleting cannot be undone, so folders are first set aside."""
    with stop_signals_deferred():
        with Transaction(folder) as changes:
            for path, data in wanted.files.items():
                if data is None:
                    changes.remove(path)
                else:
                    changes.rewrite(path, data)
            changes.apply()
            for doomed in wanted.folders:
                # One level down, where nothing looks for a remote or a card.
                holder = doomed.with_name(f"{_SET_ASIDE}{os.urandom(4).hex()}")
                changes.make_folders(holder)
                changes.move(doomed, holder / "folder")
        for parent in (folder, *scores):
            _delete_set_aside(parent)


def _delete_set_aside(parent: Path) -> None:
    """Delete what was set aside in a folder, by this run or by one that was killed."""
    for holder in parent.glob(f"{_SET_ASIDE}*"):
        remove_folder(holder)
        if holder.exists():
            raise FenceError(f"could not delete all of {holder}", "delete it by hand")
