"""A submission once it has been read, whatever form it came in."""

from dataclasses import dataclass, field

from git_fence.git.repository import Repository
from git_fence.grading.card import Refusal
from git_fence.model.change import Change
from git_fence.model.waivers import Waiver
from git_fence.running.files import Files, content_of


@dataclass
class Submission:
    files: Files
    history: list[Change] = field(default_factory=list)  # what each of its commits wrote
    repo: Repository | None = None  # `history` reads from it on demand: close it after measuring
    waivers: list[Waiver] = field(default_factory=list)
    replaced: list[tuple[str, bytes]] = field(default_factory=list)  # in its earlier commits
    started_from: str | None = None  # a version of the handout, if its history says
    notices: list[str] = field(default_factory=list)
    commit: str | None = None
    ref: str | None = None
    later_work: list[str] = field(default_factory=list)
    pushed_at: str | None = None
    refused: Refusal | None = None  # if it is itself a refused push
    rival: Refusal | None = None  # the last push that came in time, if that was refused and kept
    refusals: list[Refusal] = field(default_factory=list)

    def add_last_commit(self, committed: Files, handout: Files) -> None:
        """Note what was committed and has since been changed: a deleted key is still there."""
        for path, file in committed.items():
            if file.data not in (content_of(self.files, path), content_of(handout, path)):
                self.replaced.append((path, file.data))
