"""What a rubric check is given: one submission, and the means to run it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from git_fence.errors import FenceError
from git_fence.git.repository import Repository
from git_fence.grading.audit.rejection_file import RejectionFile, read_rejections
from git_fence.grading.audit.replay import Audit, Auditor
from git_fence.grading.card import Concern
from git_fence.grading.checks.whose_tests import handed_out_tests
from git_fence.grading.measure import Measured, measure
from git_fence.grading.packet.load import Packet
from git_fence.grading.packet.setup import dependencies
from git_fence.model.globs import Globs
from git_fence.model.prose import listing
from git_fence.running import repositories
from git_fence.running.files import Files, content_of
from git_fence.running.process import Run
from git_fence.running.sandbox import Sandbox

# Each can skip or replace tests, so a submission's own copies never run.
_RUNNER_CONFIG = Globs(
    [
        "conftest.py",
        "pytest.*",
        ".pytest.*",
        "tox.ini",
        "setup.cfg",
        "pyproject.toml",
        "jest.config.*",
        "vitest.config.*",
        ".mocharc.*",
        ".npmrc",
    ],
    own_name=True,
)


@dataclass
class Assessment:
    """A submission while it is being scored, with what the checks have learnt so far."""

    packet: Packet
    base: Files  # the handout as this candidate received it
    files: Files
    replaced: Sequence[tuple[str, bytes]]  # what its earlier commits held
    measured: Measured
    sandbox: Sandbox  # one that remembers, as several checks read one run
    repo: Repository  # scratch
    seconds: float
    audits: dict[str, tuple[RejectionFile, Audit]] = field(default_factory=dict)
    concerns: list[Concern] = field(default_factory=list)
    forged: bool = False  # a test that must fail did not
    cannot_see_forgery: bool = False  # no such test was run

    @cached_property
    def given_tests(self) -> Files:
        """The packet's own tests, as they were handed out."""
        return handed_out_tests(self.packet.base, self.packet.reference())

    @cached_property
    def protected(self) -> Files:
        """The packet's own tests, runner settings and read-only files."""
        files = {}
        for path, file in self.packet.base.items():
            is_read_only = self.measured.is_read_only(path)
            if path in self.given_tests or _RUNNER_CONFIG.match(path) or is_read_only:
                files[path] = file
        return files

    def of_the_reference(self) -> "Assessment":
        """Return the packet's own solution, ready for the same checks."""
        packet = self.packet
        files = packet.base | packet.reference()
        base = repositories.tree_of(self.repo, packet.base)
        tip = repositories.tree_of(self.repo, files)
        measured = measure(self.repo, base, tip, packet.contract, (), ())
        return Assessment(
            packet=packet,
            base=packet.base,
            files=files,
            replaced=(),
            measured=measured._replace(uncounted=[]),  # no concern is raised about it
            repo=self.repo,
            seconds=self.seconds,
            # Several checks read one run, so the cohort shares what they have seen.
            sandbox=packet.once("reference sandbox", lambda: self.sandbox),
            audits=packet.once("reference audits", dict),
        )

    def pristine(self, files: Files) -> Files:
        """Return the files with the packet's protected ones put back."""
        kept = {path: file for path, file in files.items() if not _RUNNER_CONFIG.match(path)}
        return kept | self.protected

    def run(
        self,
        script: str,
        files: Files,
        *,
        added: Files | None = None,
        stdin: bytes = b"",
        seconds: float | None = None,
    ) -> Run:
        """Run a script in the sandbox, on the pristine files and any read-only `added` ones."""
        added = added or {}
        return self.sandbox.run(
            self.pristine(files) | added,
            ["sh", "-c", script],
            stdin=stdin,
            seconds=seconds or self.seconds,
            read_only=[*self.protected, *added],
            installed=dependencies(self.packet, self.sandbox),
        )

    def try_without_uncounted(self, still_works: Callable[[Files], bool]) -> None:
        """Raise a concern if the program needs a file that no size limit counts.

        A program that needs its notes or its tests has put code where no limit counts it.
        """
        uncounted = self.measured.uncounted
        if not uncounted or any(concern.kind == "hidden-code" for concern in self.concerns):
            return
        files = dict(self.files)
        for path in uncounted:
            files.pop(path, None)
            if path in self.base:
                files[path] = self.base[path]
        if not still_works(files):
            named = listing(uncounted, 10)
            evidence = f"it stops working without the files that no size limit counts: {named}"
            self.concerns.append(Concern(kind="hidden-code", evidence=evidence))

    def rejection_file(self, name: str) -> RejectionFile:
        data = content_of(self.files, name)
        if data is None:
            raise FenceError(f"{name} is missing")
        return read_rejections(data, name)

    def audit(self, name: str) -> tuple[RejectionFile, Audit]:
        """Replay the rejection file `name`, once for all the checks that ask."""
        if name not in self.audits:
            document = self.rejection_file(name)
            files = self.pristine(self.files)
            installed = dependencies(self.packet, self.sandbox)
            auditor = Auditor(files, self.base, self.sandbox, self.repo, self.seconds, installed)
            self.audits[name] = document, auditor.replay(document, name.rpartition("/")[0])
        return self.audits[name]
