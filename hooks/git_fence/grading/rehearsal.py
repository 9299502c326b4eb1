"""Run a handout's rubric on a candidate's own work, with nothing of the grader's."""

from pathlib import Path

from git_fence.bases.names import PIN_NAME
from git_fence.contract.in_force import Flags
from git_fence.errors import FenceError
from git_fence.fences.paths import FORBIDDEN_GLOBS
from git_fence.git import index
from git_fence.git.repository import Repository
from git_fence.grading.card import Card, RowScore
from git_fence.grading.checks.registry import validate
from git_fence.grading.measure import contract_at
from git_fence.grading.packet.load import Packet
from git_fence.grading.packet.rubric import read_rubric
from git_fence.grading.scoring import score_submission
from git_fence.grading.submission.history import add_history
from git_fence.grading.submission.record import Submission
from git_fence.local.clone import Clone
from git_fence.model.prose import first_rows, listing
from git_fence.report.terminal import Line, Mark
from git_fence.running.files import Files, content_of
from git_fence.running.repositories import files_at, files_in
from git_fence.running.sandbox import Sandbox

_INDENT = " " * 8
_MOST_LINES = 8


def rehearse(repo: Repository, seconds: float) -> Card:
    """Score the work tree, uncommitted files included. It runs in scratch copies, unconfined."""
    repo.require_work_tree()
    packet = _packet_in(repo)
    head = repo.resolve("HEAD") or packet.base_commit
    files = files_in(repo, index.working_tree(repo))
    submission = Submission(files)
    add_history(submission, repo, head, [packet.base_commit])
    submission.started_from = packet.base_commit
    committed = files_at(repo, head)
    submission.add_last_commit(committed, packet.base)
    card = score_submission(packet, submission, Sandbox(enabled=False), seconds)
    card.name = Path(repo.root).name
    card.source = repo.root
    card.notices += _not_handed_in(repo, packet, head, files, committed)
    return card


def _not_handed_in(
    repo: Repository, packet: Packet, head: str, files: Files, committed: Files
) -> list[str]:
    """Say so if the grader would get other work than was rehearsed."""
    edited = sorted(path for path in files | committed if files.get(path) != committed.get(path))
    forbidden = packet.contract.get(FORBIDDEN_GLOBS.key)
    edited = [path for path in edited if not forbidden.match(path)]  # never ask to commit one
    if edited:
        return [f"not handed in until you commit and push: {listing(edited, _MOST_LINES)}"]
    if repo.rev_list([head], [], "-1", "--not", "--remotes"):
        return ["not handed in until you push"]
    return []


def something_failed(card: Card) -> bool:
    return any(row.loses_points for row in card.rows)


def lines(card: Card) -> list[str]:
    """Write the report for a candidate: each row, and why it fails or must wait."""
    headline = "something failed" if something_failed(card) else "nothing failed"
    if card.error:
        return [f"git-fence: your work {card.error}"]
    shown = [
        f"git-fence: {headline}; {card.total} of {card.max} points so far, {card.pending} open"
    ]
    for row in card.rows:
        shown += _row_lines(row)
    shown += [f"  disqualified: {reason}" for reason in card.disqualified]
    shown += [f"  a grader would be shown this: {concern.evidence}" for concern in card.concerns]
    shown += [f"  note: {notice}" for notice in card.notices]
    return shown


def _row_lines(row: RowScore) -> list[str]:
    mark: Mark = "warn"
    if row.loses_points:
        mark = "fail"
    elif row.status == "pass":
        return [Line.marked("pass", f"{row.id}  {row.points} of {row.max}")]
    if row.status == "held-back":
        state = f"up to {row.max}, once the held-back checks have run"
    elif row.status == "pending":
        state = f"up to {row.max}, for the grader to decide"
    else:
        state = f"{row.points} of {row.max}"
    shown = first_rows("\n".join(row.evidence).splitlines(), _MOST_LINES, "line")
    evidence = [_INDENT + line for line in shown]
    return [Line.marked(mark, f"{row.id}  {state}"), *evidence]


def _packet_in(repo: Repository) -> Packet:
    """Make a packet of the pinned commit. What its setup step installs goes in the git folder."""
    base = Clone(repo, Flags()).base
    if base is None or not base.pinned:
        raise FenceError(
            f"this is no take-home: it has no {PIN_NAME} tag",
            "run this in your clone of the handout; to get its tag: git fetch --tags",
        )
    pin = base.commits[0]
    files = files_at(repo, pin)
    rubric = content_of(files, "rubric.yaml")
    contract = contract_at(repo, pin)
    if rubric is None or contract is None:
        raise FenceError(
            f"there is nothing to rehearse: {base.name} has no rubric.yaml or contract"
        )
    packet = Packet(
        folder=Path(repo.git_dir),
        base_commit=pin,
        versions=(pin,),
        objects_dir=repo.objects_dir,
        base=files,
        contract=contract,
        rubric=read_rubric(rubric, "rubric.yaml"),
        notices=(),
        is_handout_only=True,
    )
    validate(packet)
    return packet
