"""Who wrote a submission's commits, so that a blind card can leave them out."""

from pathlib import Path

from git_fence.errors import FenceError
from git_fence.folders import scratch_folder
from git_fence.grading.packet.load import Packet
from git_fence.grading.submission.history import open_beside_the_handout, unbundle
from git_fence.running import repositories
from git_fence.server import refused

_MOST_COMMITS = 200


def authors_of(source: Path, packet: Packet) -> list[str]:
    """Return the authors' names and e-mail addresses. Plain files and zips have none."""
    try:
        with scratch_folder() as scratch:
            logged = _log_authors(source, packet, scratch / "copy")
    except (FenceError, OSError):
        return []  # not a bundle, or unreadable, which its card says
    people = dict.fromkeys(logged.split("\n"))
    return [person[:100] for person in people if person]


def _log_authors(source: Path, packet: Packet, copy: Path) -> str:
    git_dir = source
    if (source / ".git").is_dir():
        git_dir = source / ".git"
    if (git_dir / "objects").is_dir() and not git_dir.is_symlink():
        repositories.copy_repository(git_dir, copy)
    else:
        repositories.new_repository(copy)
    with open_beside_the_handout(copy, packet) as repo:
        tips = ["--all"]
        for kept in refused.kept_in(str(git_dir)):
            tips += unbundle(repo, kept.path).values()
        if source.is_file():
            tips = list(unbundle(repo, source).values())
        log = ("log", f"--max-count={_MOST_COMMITS}", "--format=%an%n%ae")
        return repo.git.text(*log, *tips, f"^{packet.base_commit}", "--")
