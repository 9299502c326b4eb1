"""Read a submission from a scratch copy of its repository: which commit, and how it got there."""

import os
from pathlib import Path

from git_fence.bases.walk import OnBase, waivers_of
from git_fence.errors import FenceError
from git_fence.git.ancestry import list_commits
from git_fence.git.diff import TreeDiff
from git_fence.git.history import HistoryScan
from git_fence.git.refs import HEADS, short_name
from git_fence.git.repository import Repository
from git_fence.grading.packet.load import Packet
from git_fence.grading.submission.record import Submission
from git_fence.model.change import Change
from git_fence.model.limits import MEGABYTE
from git_fence.running import repositories
from git_fence.running.files import MOST_MB, Files, content_of


class NoSuchRef(FenceError):
    """A submission has nothing of the name that the grader gave."""


def open_beside_the_handout(folder: Path, packet: Packet) -> Repository:
    """Open a scratch repository, and lend it the handout's objects, which a bundle may lack."""
    (folder / "objects/info/alternates").write_bytes(os.fsencode(packet.objects_dir + "\n"))
    return repositories.open_repository(folder)


def unbundle(repo: Repository, bundle: Path) -> dict[str, str]:
    """Take a bundle's objects into the repository. Return its refs, with their objects."""
    refs = {}
    for line in repo.git.text("bundle", "unbundle", str(bundle.resolve())).split("\n"):
        oid, _, name = line.partition(" ")
        refs[name] = oid
    return refs


def from_refs(repo: Repository, packet: Packet, ref: str | None) -> Submission | None:
    """Read the named ref, else HEAD, else the newest branch with work. None if nothing has any."""
    base = []
    if repo.resolve(packet.base_commit):
        base = list(packet.versions)
    branches = repo.refs(HEADS, newest_first=True)
    with_work = {name: oid for name, oid in branches.items() if not repo.is_reachable(oid, base)}
    notices = []
    if ref is not None:
        name = HEADS + ref if HEADS + ref in branches else ref
        tip = repo.resolve(name)
        if tip is None:
            raise NoSuchRef(f"it has no branch, tag or commit called {ref}")
    else:
        name = repo.head_branch() or "HEAD"
        tip = repo.resolve("HEAD")
        if tip is None or repo.is_reachable(tip, base):
            if not with_work:
                return None
            name = next(iter(with_work))
            tip = with_work[name]
            notices.append(f"graded {name} ({tip[:10]}), as HEAD holds no work")
    later = [short_name(other) for other, oid in with_work.items() if _is_later(repo, oid, tip)]
    if later:
        notices.append(f"later work on {', '.join(later)} was not graded; choose it with --ref")
    files = repositories.files_at(repo, tip)
    submission = Submission(
        files, repo=repo, notices=notices, commit=tip, ref=name, later_work=later
    )
    add_history(submission, repo, tip, base)
    if not submission.started_from:
        notices.append("its history does not start at the packet's base, which it is measured from")
        submission.history = [_without(packet.base, step) for step in submission.history]
    return submission


def _is_later(repo: Repository, other: str, tip: str) -> bool:
    """True if `other` builds on `tip`, or went its own way and was committed after it."""
    if other == tip or repo.is_reachable(other, [tip]):
        return False
    return repo.is_reachable(tip, [other]) or _time(repo, other) > _time(repo, tip)


def _time(repo: Repository, commit: str) -> int:
    return int(repo.git.text("log", "-1", "--format=%ct", commit) or 0)


def add_history(submission: Submission, repo: Repository, tip: str, base: list[str]) -> None:
    """Add what each commit since the base wrote and waived, and where they began."""
    commits = list_commits(repo, [tip], base)
    submission.history = list(HistoryScan(TreeDiff(repo), commits).written_by(commits))
    submission.waivers += waivers_of(repo.store, commits, OnBase(repo, base))
    if base:
        submission.started_from = repo.git.text("merge-base", tip, *base, accept=(0, 1)) or None
    _add_replaced(submission, repo, tip, base)


def _without(handout: Files, step: Change) -> Change:
    """Leave out the handout's files, which a history of the candidate's own had to add again."""
    return step._replace(files=tuple(file for file in step.files if file.path not in handout))


def _add_replaced(submission: Submission, repo: Repository, tip: str, base: list[str]) -> None:
    """Add each version of a file that was committed and is no longer there, up to a limit."""
    room = MOST_MB * MEGABYTE
    for size, oid, path in sorted(_new_blobs(repo, tip, base)):
        room -= size
        if room < 0:
            submission.notices.append(f"only {MOST_MB} MB of its history was searched")
            break
        data = repo.store.read(oid)
        if data != content_of(submission.files, path):
            submission.replaced.append((path, data))


def _new_blobs(repo: Repository, tip: str, base: list[str]) -> list[tuple[int, str, str]]:
    """Return the size, id and path of each blob that was committed since the base."""
    wanted = f"{tip}\n"
    for commit in base:
        wanted += f"^{commit}\n"
    listed = repo.git.run("rev-list", "--objects", "--stdin", stdin=wanted.encode())
    blobs = []
    for line in listed.decode(errors="replace").split("\n"):
        oid, has_path, path = line.partition(" ")
        if has_path and repo.store.kind(oid) == "blob":
            blobs.append((repo.store.size(oid), oid, path))
    return blobs
