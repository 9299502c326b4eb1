"""Read a submission of any form."""

import os
from functools import partial
from pathlib import Path

from git_fence.errors import FenceError, explain
from git_fence.git.refs import HEADS, TAGS
from git_fence.grading.packet.load import Packet
from git_fence.grading.submission.history import from_refs, open_beside_the_handout, unbundle
from git_fence.grading.submission.loose_files import lost_on_the_way, worth_reading, wrapper_of
from git_fence.grading.submission.record import Submission
from git_fence.grading.submission.remote import from_remote
from git_fence.model.prose import listing
from git_fence.running import files as trees
from git_fence.running import repositories
from git_fence.running.files import Files

_NO_HISTORY = "no git history, so only the final files were checked"
_MOST_NAMED = 5


def read_submission(
    path: Path, packet: Packet, scratch: Path, ref: str | None = None
) -> Submission:
    """Read a clone, a bare repository, a bundle, a zip or a folder.

    `ref` is the branch, tag or commit to read. Plain files are read as they are.
    """
    choose = partial(worth_reading, packet)
    if path.is_file():
        if is_bundle(path):
            return _from_bundle(path, packet, scratch, ref)
        return from_files(trees.read_zip(path, choose), packet, scratch)
    if not path.is_dir():
        raise FenceError(f"{path} does not exist")
    if (path / ".git").is_dir() and not (path / ".git").is_symlink():
        committed = _from_git(path / ".git", packet, scratch / "history", ref)
        if committed:
            return committed
    elif (path / "HEAD").is_file() and (path / "objects").is_dir():
        return from_remote(path, packet, scratch, ref)
    return from_files(trees.read_folder(path, choose), packet, scratch)


def is_bundle(path: Path) -> bool:
    with path.open("rb") as file:
        return b" git bundle\n" in file.read(16)


def from_files(files: Files, packet: Packet, scratch: Path) -> Submission:
    """Read plain files. They are what is graded: a .git among them only adds its history."""
    project = {}
    git_data = {}
    wrapper = wrapper_of(files, packet.base)
    for wrapped, file in files.items():
        path = wrapped.removeprefix(wrapper)
        if path.startswith(".git/"):
            git_data[path] = file
        elif ".git" not in path.lower().split("/"):
            project[path] = file
    if not project:
        raise FenceError("it holds no files")
    notices = _about_spelling(project, packet)
    project = trees.as_checked_out(lost_on_the_way(project, packet.base) | project, packet.base)
    if not git_data:
        return Submission(project, notices=[_NO_HISTORY, *notices])

    trees.write_out(git_data, scratch / "unpacked")
    try:
        committed = _from_git(scratch / "unpacked/.git", packet, scratch / "copied")
    except FenceError as error:
        unreadable = f"its .git is unreadable: {explain(error)[0]}"
        return Submission(project, notices=[_NO_HISTORY, unreadable, *notices])
    if committed is None:
        return Submission(project, notices=[_NO_HISTORY, *notices])
    submission = Submission(
        project,
        notices=notices,
        history=committed.history,
        repo=committed.repo,
        waivers=committed.waivers,
        replaced=committed.replaced,
        started_from=committed.started_from,
    )
    submission.add_last_commit(committed.files, packet.base)
    return submission


def _about_spelling(files: Files, packet: Packet) -> list[str]:
    """Tell the grader which files were graded under another name than they came with."""
    respelled = sorted(trees.git_spellings(files, packet.base))
    if not respelled:
        return []
    return [
        f"accents in names were spelled as git would have them: {listing(respelled, _MOST_NAMED)}"
    ]


def _from_git(
    git_dir: Path, packet: Packet, folder: Path, ref: str | None = None
) -> Submission | None:
    """Read a repository through a copy in `folder`. Return None if it holds no work."""
    repositories.copy_repository(git_dir, folder)
    with open_beside_the_handout(folder, packet) as repo:
        return from_refs(repo, packet, ref)


def _from_bundle(path: Path, packet: Packet, scratch: Path, ref: str | None) -> Submission:
    folder = scratch / "history"
    repositories.new_repository(folder)
    with open_beside_the_handout(folder, packet) as repo:
        refs = unbundle(repo, path)
        script = ""
        for name, oid in refs.items():
            if name.startswith((HEADS, TAGS)):
                script += f"update {name} {oid}\n"
        repo.git.run("update-ref", "--stdin", stdin=os.fsencode(script))
        (folder / "HEAD").write_bytes(os.fsencode(refs.get("HEAD", "ref: refs/none") + "\n"))
        return from_refs(repo, packet, ref) or Submission(packet.base)
