"""Who wrote a submission's commits, so that a blind card can leave them out."""

from contextlib import suppress
from pathlib import Path

from git_fence.errors import FenceError
from git_fence.folders import scratch_folder
from git_fence.git.repository import Repository
from git_fence.grading.packet.load import Packet
from git_fence.grading.submission.history import open_beside_the_handout, unbundle
from git_fence.grading.submission.read import read_submission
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
    repo: Repository | None = None
    if (git_dir / "objects").is_dir() and not git_dir.is_symlink():
        repositories.copy_repository(git_dir, scratch / "copy")
        repo = open_beside_the_handout(scratch / "copy", packet)
    else:
        with suppress(Exception):  # its card gives the cause, and holds none of the work
            repo = read_submission(source, packet, scratch).repo
    if repo is None:
        return ""
    with repo:
        tips = ["--all"]
        for kept in refused.kept_in(str(git_dir)):
            tips += unbundle(repo, kept.path).values()
        log = ("log", f"--max-count={_MOST_COMMITS}", "--format=%an%n%ae")
        return repo.git.text(*log, *tips, f"^{packet.base_commit}", "--")
