"""Score one submission. Whatever is wrong with it goes on its card."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path

from git_fence.errors import FenceError, explain
from git_fence.folders import scratch_folder
from git_fence.git.repository import Repository
from git_fence.grading.card import Card, Choice, RowScore
from git_fence.grading.checks.assessment import Assessment
from git_fence.grading.checks.result import failed, pending
from git_fence.grading.concerns.copies import code_of, reference_concerns
from git_fence.grading.concerns.tricks import trick_concerns
from git_fence.grading.exhibits import add_exhibits
from git_fence.grading.measure import measure
from git_fence.grading.packet.load import Packet
from git_fence.grading.rows import add_rows, score_row
from git_fence.grading.submission.history import NoSuchRef
from git_fence.grading.submission.read import from_files, read_submission
from git_fence.grading.submission.record import Submission
from git_fence.grading.submission.sources import Source
from git_fence.grading.submission.start import received
from git_fence.running import repositories
from git_fence.running.files import Files
from git_fence.running.sandbox import Sandbox

_MOST_TRICKS = 5


def score(packet: Packet, source: Source, sandbox: Sandbox, seconds: float) -> Card:
    """Score a submission. The caller gives the card its name."""
    if source.error:
        card = Card(packet=packet.base_commit, sandboxed=sandbox.enabled)
        _add_error(card, _NotTheirFault(source.error), packet)
    else:
        read = partial(read_submission, source.path, packet, ref=source.ref)
        card = _score(packet, read, sandbox, seconds)
    if card.rival:
        refused = score(packet, source._replace(ref=card.rival.commit), sandbox, seconds)
        _leave_the_choice_open(card, refused, card.rival.reason)
    card.source = source.label
    card.email = source.email
    card.is_chosen = source.ref is not None
    return card


def score_submission(
    packet: Packet, submission: Submission, sandbox: Sandbox, seconds: float
) -> Card:
    """Score a submission that has been read already."""
    return _score(packet, lambda _: submission, sandbox, seconds)


class _NotTheirFault(FenceError):
    """The submission could not be fetched, which says nothing of the work."""


_NO_VERDICT_ON_THE_WORK = (_NotTheirFault, repositories.GitTooOld, NoSuchRef)


def _leave_the_choice_open(accepted: Card, refused: Card, reason: str) -> None:
    """Show the scores of an accepted push and a later, refused one, and let neither count yet."""
    accepted.choices = [_as_choice(accepted, None), _as_choice(refused, reason)]
    for row, other in zip(accepted.rows, refused.rows, strict=True):
        row.evidence.insert(0, f"accepted push: {_points(row)}; refused push: {_points(other)}")
        row.points = None
        row.status = "pending"


def _as_choice(card: Card, refused_for: str | None) -> Choice:
    commit = card.commit or ""
    return Choice(commit=commit, total=card.total, pending=card.pending, refused_for=refused_for)


def _points(row: RowScore) -> str:
    return "pending" if row.points is None else str(row.points)


def score_files(packet: Packet, files: Files, sandbox: Sandbox, seconds: float) -> Card:
    """Score a submission that is held in memory."""
    return _score(packet, partial(from_files, files, packet), sandbox, seconds)


def _score(
    packet: Packet, read: Callable[[Path], Submission], sandbox: Sandbox, seconds: float
) -> Card:
    """Score the submission that `read` gives, when it is lent a scratch folder."""
    card = Card(packet=packet.base_commit, sandboxed=sandbox.enabled)
    with scratch_folder() as scratch:
        # A repository of our own, so that no object or tag of theirs can stand in for the base.
        repositories.new_repository(scratch / "ours")
        with repositories.open_repository(scratch / "ours") as repo:
            try:
                submission = read(scratch)
                _add_origin(card, submission)
                with submission.repo or nullcontext():
                    assessment = _assess(packet, submission, card, repo, sandbox, seconds)
            except Exception as error:
                _add_error(card, error, packet)
                return card
            add_rows(card, assessment)
            card.cannot_see_forgery = assessment.cannot_see_forgery
            for add in (add_exhibits, _add_concerns):
                try:
                    add(card, assessment)
                except Exception as error:
                    card.notices.append(f"this card is not complete: {explain(error)[0]}")
    return card


def _add_origin(card: Card, submission: Submission) -> None:
    card.commit = submission.commit
    card.ref = submission.ref
    card.pushed_at = submission.pushed_at
    card.notices = submission.notices
    card.refusals = submission.refusals
    card.later_work = submission.later_work
    card.refused = submission.refused
    card.rival = submission.rival


def _add_error(card: Card, error: Exception, packet: Packet) -> None:
    """Fail every row, or leave each pending if the cause lies with the grader's side."""
    card.error = f"could not be graded: {explain(error)[0]}"
    card.lacks_ref = isinstance(error, NoSuchRef)
    evidence = f"the submission {card.error}"
    result = failed(evidence)
    is_our_fault = not isinstance(error, FenceError)
    if is_our_fault or isinstance(error, _NO_VERDICT_ON_THE_WORK):
        result = pending([evidence])
    card.rows = [score_row(row, [result]) for row in packet.rubric.rows]


def _assess(
    packet: Packet,
    submission: Submission,
    card: Card,
    repo: Repository,
    sandbox: Sandbox,
    seconds: float,
) -> Assessment:
    """Measure the submission against its handout's contract, and get it ready for the checks."""
    handout = received(packet, submission)
    base = repositories.tree_of(repo, handout.files)
    tip = repositories.tree_of(repo, submission.files)
    measured = measure(repo, base, tip, handout.contract, submission.history, submission.waivers)
    if handout.commit != packet.base_commit:
        # A limit that was tightened since does not bind it, and one that was loosened helps it.
        today = measure(repo, base, tip, packet.contract, submission.history, submission.waivers)
        which = "that"
        if today.fences.ok and len(today.broken) < len(measured.broken):
            measured = today
            which = "the present"
        card.notices.append(
            f"it began from an earlier handout ({handout.commit[:10]}), and is measured from that, "
            f"by {which} contract"
        )
    refusals = submission.refusals
    if measured.unchanged and refusals:
        raise FenceError(
            f"the remote refused every push of work ({len(refusals)}); "
            f"the last: {refusals[-1].reason}"
        )
    if measured.unchanged:
        raise FenceError("it is the handout, unchanged")
    return Assessment(
        packet=packet,
        base=handout.files,
        files=submission.files,
        replaced=submission.replaced,
        measured=measured,
        sandbox=sandbox.remembering(),
        repo=repo,
        seconds=seconds,
    )


def _add_concerns(card: Card, assessment: Assessment) -> None:
    written = assessment.measured.written
    card.code = code_of(assessment.files, written)
    tricks = islice(trick_concerns(assessment.files, written, assessment.base), _MOST_TRICKS)
    card.concerns = [
        *assessment.concerns,
        *tricks,
        *reference_concerns(card.code, assessment.packet),
    ]
