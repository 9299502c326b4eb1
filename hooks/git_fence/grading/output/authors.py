"""Who wrote a submission's commits, so that a blind card can leave them out."""

from pathlib import Path

from git_fence.errors import FenceError
from git_fence.folders import scratch_folder
from git_fence.git.repository import Repository
from git_fence.grading.packet.load import Packet
from git_fence.grading.submission.history import open_beside_the_handout, unbundle
from git_fence.grading.submission.read import is_bundle, read_submission
from git_fence.running import repositories
from git_fence.server import refused

_MOST_COMMITS = 200


def authors_of(source: Path, packet: Packet) -> list[str]:
    """Return the authors' names and e-mail addresses. Files with no .git among them have none."""
    try:
        with scratch_folder() as scratch:
            logged = _log_authors(source, packet, scratch)
    except (FenceError, OSError):
        return []  # it is unreadable, which its card says
    people = dict.fromkeys(logged.split("\n"))
    return [person[:100] for person in people if person]


def _log_authors(source: Path, packet: Packet, scratch: Path) -> str:
    git_dir = source
    if (source / ".git").is_dir():
        git_dir = source / ".git"
    bundles = [kept.path for kept in refused.kept_in(str(git_dir))]
    copy = scratch / "copy"
    if (git_dir / "objects").is_dir() and not git_dir.is_symlink():
        repositories.copy_repository(git_dir, copy)
    elif source.is_file() and is_bundle(source):
        repositories.new_repository(copy)
        bundles.append(source)
    else:
        return _log_among_files(source, packet, scratch)
    with open_beside_the_handout(copy, packet) as repo:
        tips: list[str] = []
        for bundle in bundles:
            tips += unbundle(repo, bundle).values()
        return _log(repo, packet, tips)


def _log_among_files(source: Path, packet: Packet, scratch: Path) -> str:
    """Log the .git that a zip or a folder may hold."""
    try:
        repo = read_submission(source, packet, scratch).repo
    except Exception:  # its card gives the cause, and holds none of the work
        return ""
    if repo is None:
        return ""
    with repo:
        return _log(repo, packet, [])


def _log(repo: Repository, packet: Packet, tips: list[str]) -> str:
    log = ("log", f"--max-count={_MOST_COMMITS}", "--format=%an%n%ae", "--all")
    return repo.git.text(*log, *tips, f"^{packet.base_commit}", "--")
