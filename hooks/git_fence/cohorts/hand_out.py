"""Bring a cohort's folder in line with a roster. No remote is ever reset or made again."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from git_fence.atomic import Transaction
from git_fence.bases.handout import handout_versions
from git_fence.bases.names import PIN_NAME
from git_fence.cohorts import files, keys, links, record
from git_fence.cohorts.candidate import Candidate
from git_fence.cohorts.invitation import invitation
from git_fence.cohorts.links import Link
from git_fence.cohorts.people import name_rows
from git_fence.cohorts.record import Options, Record, remote_of
from git_fence.errors import FenceError
from git_fence.git.repository import Repository
from git_fence.server import settings
from git_fence.server.deadline import format_duration
from git_fence.server.settings import Settings
from git_fence.server.setup import creation, installation
from git_fence.server.setup.bare import Bare
from git_fence.server.setup.installation import Request


class Job(NamedTuple):
    """What one run is asked to do."""

    packet: Path
    roster: list[Candidate] | None  # None: the people stay as they are
    options: Options
    new_link: str | None = None  # whose secret to replace


class Handed(NamedTuple):
    """What one run did for one candidate."""

    name: str
    guard: Settings
    link: Link | None
    notes: list[str]


class Done(NamedTuple):
    """What one run did."""

    cohort: Record
    handed: list[Handed]
    left_out: list[Candidate]  # rows of people who were erased


class _Handout(NamedTuple):
    """The repository in a packet that candidates get a copy of."""

    path: Path
    versions: list[str]  # the commit at the tag, then those before it
    head_is_tagged: bool


def hand_out(
    changes: Transaction, folder: Path, job: Job, progress: Callable[[int, int], None]
) -> Done:
    """Make or update each remote, and write the invitations, as part of one transaction."""
    record.require_owner(folder)
    keys.check_quotable(str(folder))
    _check_spellable(job.roster or [])
    handout = _read_handout(job.packet)
    before = record.load(folder)
    people = _still_there(folder, before)
    rows, left_out = _sort_out_erased(job.roster or [], before)
    listed = {row.name: row for row in name_rows(rows, people.values())}
    after = Record(job.options.over(before.options), people | listed, before.erased)
    _check_keys_differ(after.candidates)
    relinked = _whose_link(job.new_link, after)
    guards = {name: _guard_of(remote_of(folder, name), handout) for name in after.candidates}
    has_newcomers = None in guards.values()
    if has_newcomers and not handout.head_is_tagged:
        raise FenceError(
            f"{handout.path} is not at its {PIN_NAME} tag, so candidates would get other commits",
            "switch to the branch to hand out, or tag its last commit there:"
            f" git tag -f {PIN_NAME}",
        )

    run = _Run(changes, folder, handout, before, after)
    handed = []
    for name, guard in guards.items():
        changes.stop_if_asked()
        done = run.set_up(name, guard, wants_new_link=name == relinked)
        if job.roster is not None and name not in listed:
            done.notes.append("not on this roster, and keeps access")
        handed.append(done)
        progress(len(handed), len(guards))
    for name in before.candidates.keys() - after.candidates.keys():
        changes.remove(files.invitation_of(folder, name))
    linked = {each.name: each.link for each in handed if each.link}
    for path, data in files.lists(folder, after, linked).items():
        changes.write(path, data, files.PRIVATE)
    return Done(after, handed, left_out)


class _Run:
    """Makes the new remotes, which nothing opens yet, and plans every other change."""

    def __init__(
        self, changes: Transaction, folder: Path, handout: _Handout, before: Record, after: Record
    ) -> None:
        self._folder = folder
        self._handout = handout
        self._before = before
        self._after = after
        self._changes = changes

    def set_up(self, name: str, guard: Settings | None, *, wants_new_link: bool) -> Handed:
        """Make one candidate's remote, or bring it up to date. `guard` is None if it is new."""
        remote = remote_of(self._folder, name)
        deadline = self._after.deadline_of(name)
        time_box = self._after.time_box_of(name)
        lacks_link = bool(self._after.options.url) and not links.secret_of(remote)
        if guard is None:
            creation.create(str(remote), str(self._handout.path), Request(), single_branch=True)
            notes = ["added"]
        else:
            # Where the roster's deadline is as it was, one set with `server install` stands.
            if deadline == self._before.deadline_of(name):
                deadline = guard.deadline
            if lacks_link or (deadline, time_box) != (guard.deadline, guard.time_box):
                # Its hook may run an earlier release, which cannot read these terms.
                installation.install(str(remote), Request(warn_only=guard.warn_only))
            notes = self._describe_changes(name, guard, deadline, time_box)
            if lacks_link:
                notes.append("given a link")
            elif wants_new_link:
                notes.append("link replaced")

        present = settings.load(str(remote))
        wanted = present._replace(deadline=deadline, time_box=time_box)
        if wanted != present:
            self._plan_in(remote, settings.settings_path(str(remote)), wanted.serialise())
        link = self._link(remote, is_new=lacks_link or wants_new_link)
        text = invitation(self._after.candidates[name], remote, wanted, link, self._after.options)
        self._changes.write(files.invitation_of(self._folder, name), text.encode(), files.PRIVATE)
        return Handed(name, wanted, link, notes)

    def _link(self, remote: Path, *, is_new: bool) -> Link | None:
        url = self._after.options.url
        secret = links.secret_of(remote)
        if is_new:
            secret = links.new_secret()
            self._plan_in(remote, links.secret_path(remote), f"{secret}\n".encode(), private=True)
        if not url or not secret:
            return None
        return Link(url, remote.stem, secret)

    def _plan_in(self, remote: Path, path: Path, data: bytes, *, private: bool = False) -> None:
        """Plan a file that the remote's owner can read."""
        bare = Bare(str(remote))
        self._changes.write(path, data, files.PRIVATE if private else bare.file_mode, bare.owner)

    def _describe_changes(
        self, name: str, guard: Settings, deadline: str | None, time_box: int | None
    ) -> list[str]:
        notes = []
        if deadline != guard.deadline:
            notes.append(f"deadline was {guard.deadline or 'not set'}")
        if time_box != guard.time_box:
            was = format_duration(guard.time_box) if guard.time_box else "not set"
            notes.append(f"time box was {was}")
        earlier = self._before.candidates.get(name)
        key = self._after.candidates[name].key
        if earlier and earlier.key != key:
            notes.append("key replaced" if key else "key withdrawn")
        if guard.pin != self._handout.versions[0]:
            notes.append("keeps the earlier handout")
        return notes


def _check_spellable(roster: list[Candidate]) -> None:
    """Refuse a name that this locale cannot give to a file."""
    for candidate in roster:
        try:
            os.fsencode(candidate.name)
        except UnicodeEncodeError:
            raise FenceError(
                f"{candidate.name} cannot be a file name in this locale",
                "run this in a UTF-8 locale, or with PYTHONUTF8=1",
            ) from None


def _read_handout(packet: Path) -> _Handout:
    """Read the handout with git alone, as this machine need not be able to grade."""
    path = packet / "handout"
    if not (path / ".git").exists():
        raise FenceError(
            f"{packet} is not a packet: it has no git repository called handout",
            "make one: git fence packet new contract-check DIR",
        )
    with Repository.at(path) as repo:
        versions = handout_versions(repo)
        head_is_tagged = repo.resolve("HEAD") == versions[0] and repo.head_branch() is not None
        return _Handout(path, versions, head_is_tagged)


def _still_there(folder: Path, before: Record) -> dict[str, Candidate]:
    """Return everyone from earlier runs whose remote has not been moved away."""
    people = {}
    for name, candidate in before.candidates.items():
        if remote_of(folder, name).exists():
            people[name] = candidate
    return people


def _sort_out_erased(
    roster: list[Candidate], before: Record
) -> tuple[list[Candidate], list[Candidate]]:
    """Return the rows to use, and those of people who were erased."""
    rows = []
    erased = []
    for row in roster:
        if any(person.matches(row) for person in before.erased):
            erased.append(row)
        else:
            rows.append(row)
    return rows, erased


def _whose_link(typed: str | None, cohort: Record) -> str | None:
    if typed is None:
        return None
    if not cohort.options.url:
        raise FenceError("this cohort has no links", "give everyone one with --url")
    return cohort.person(typed).name


def _check_keys_differ(candidates: dict[str, Candidate]) -> None:
    owners: dict[str, str] = {}
    for name, candidate in candidates.items():
        if not candidate.key:
            continue
        owner = owners.setdefault(candidate.key, name)
        if owner != name:
            raise FenceError(
                f"{name} has the same key as {owner}, and a key can open only one remote",
                f"if they are one person, rename {owner}.git to {name}.git, and run this again",
            )


def _guard_of(remote: Path, handout: _Handout) -> Settings | None:
    """Return a remote's settings, or None if the remote is yet to be made."""
    if not remote.exists():
        return None
    try:
        guard = settings.load(str(remote))
    except FenceError as error:
        raise FenceError(f"{remote} is not a guarded remote: {error}", *error.remedy) from None
    if guard.pin not in handout.versions:
        raise FenceError(
            f"{remote} was made from another handout than {handout.path}",
            "give the packet that it was made from, or start a new cohort in another folder",
        )
    return guard
