"""Prove a packet: the reference earns what it should, and each flaw costs what it should."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from git_fence.grading.card import Card
from git_fence.grading.packet.expectations import Expected, folders_in, read_expectations
from git_fence.grading.packet.load import Packet
from git_fence.grading.packet.rubric import Row
from git_fence.grading.rows import bears_on_others
from git_fence.grading.scoring import score_files
from git_fence.grading.workers import workers
from git_fence.running.files import read_folder
from git_fence.running.sandbox import Sandbox


class Claim(NamedTuple):
    holds: bool
    text: str
    tests_failed: bool = False  # it does not hold because tests fail on the reference
    is_warning: bool = False


def verify(packet: Packet, sandbox: Sandbox, seconds: float) -> list[Claim]:
    """Grade the packet's own solutions, and say of each whether it came out as it should."""
    flawed = {f"flawed/{name}": each for name, each in read_expectations(packet).items()}
    honest = [f"honest/{name}" for name in folders_in(packet, "honest")]
    if not packet.reference():
        return [Claim(False, "grader/reference is empty: put there the files that solve the task")]

    sandbox = sandbox.remembering()  # solutions share runs, such as those on the handout

    def graded(folder: str) -> Card:
        files = packet.base | read_folder(packet.grader / folder)
        return score_files(_narrowed(packet, flawed.get(folder)), files, sandbox, seconds)

    folders = ["reference", *honest, *flawed]
    with workers() as pool:
        cards = dict(zip(folders, pool.map(graded, folders), strict=True))
    claims = list(_of_the_reference(cards["reference"], packet))
    for folder in honest:
        claims.append(_of_honest_work(folder, cards[folder], cards["reference"]))
    for folder, expected in flawed.items():
        claims.append(_of_a_flaw(folder, cards[folder], expected))
    return claims


def _narrowed(packet: Packet, expected: Expected | None) -> Packet:
    """Leave out the rows that cannot bear on a flaw's claim, if that is about rows alone."""
    if expected is None or expected != Expected(loses=expected.loses, pending=expected.pending):
        return packet
    named = expected.lost_rows + expected.pending_rows
    rows = tuple(row for row in packet.rubric.rows if row.id in named or bears_on_others(row))
    return replace(packet, rubric=packet.rubric._replace(rows=rows))


def _of_the_reference(card: Card, packet: Packet) -> Iterator[Claim]:
    text = "reference keeps the contract"
    if card.fences:
        yield Claim(card.fences.ok, _with_evidence(text, card.fences.violations))
    else:
        yield Claim(False, _with_evidence(text, [card.error or ""]))
    for row, scored in zip(packet.rubric.rows, card.rows, strict=True):
        if _needs_a_person(row, card.sandboxed):
            wanted = "pending"
            text = f"reference leaves to a person {row.id}"
        else:
            wanted = "pass"
            text = f"reference earns {row.id}"
        if scored.status == wanted:
            yield Claim(True, text)
        else:
            yield Claim(False, _with_evidence(text, scored.evidence), scored.tests_failed)
    if card.cannot_see_forgery:
        text = "no failing test could be planted, so forged results would pass; see must_fail"
        yield Claim(True, text, is_warning=True)


def _needs_a_person(row: Row, sandboxed: bool) -> bool:
    """True if even the best work leaves this row pending."""
    for check in row.checks:
        if check.name == "person" or (check.settings.get("offline") and not sandboxed):
            return True
    return not row.checks


def _of_honest_work(name: str, card: Card, reference: Card) -> Claim:
    faults = []
    for row, reference_row in zip(card.rows, reference.rows, strict=True):
        if row.points != reference_row.points:
            faults.append(f"{row.id}: {'; '.join(row.evidence)}")
    for concern in card.concerns:
        faults.append(f"{concern.kind}: {concern.evidence}")
    text = f"{name} earns what the reference does, with no concern"
    return Claim(not faults, _with_evidence(text, faults))


def _of_a_flaw(name: str, card: Card, expected: Expected) -> Claim:
    parts = list(_expectations(card, expected))
    unmet = [part.text for part in parts if not part.holds]
    if unmet:
        return Claim(False, f"{name}: it is not true that it {' or '.join(unmet)}")
    text = f"{name} {', '.join(part.text for part in parts)}"
    if card.error:
        return Claim(False, _with_evidence(text, [card.error]))
    if expected.lost_rows:
        rows = {row.id: row for row in card.rows}
        text = _with_evidence(text, rows[expected.lost_rows[0]].evidence[:1])
    return Claim(True, text)


def _expectations(card: Card, expected: Expected) -> Iterator[Claim]:
    """Yield a claim for each thing that flawed.yaml asks of this card."""
    status = {row.id: row.status for row in card.rows}
    if expected.lost_rows:
        holds = all(status[row] in ("fail", "partial") for row in expected.lost_rows)
        yield Claim(holds, f"loses {' and '.join(expected.lost_rows)}")
    if expected.pending_rows:
        holds = all(status[row] == "pending" for row in expected.pending_rows)
        yield Claim(holds, f"leaves {' and '.join(expected.pending_rows)} to a person")
    if expected.at_most is not None:
        text = f"earns {card.total} (at most {expected.at_most:g})"
        yield Claim(card.total <= expected.at_most, text)
    if expected.at_least is not None:
        text = f"earns {card.total} (at least {expected.at_least:g})"
        yield Claim(card.total >= expected.at_least, text)
    if expected.concern:
        raised = any(concern.kind == expected.concern for concern in card.concerns)
        yield Claim(raised, f"raises {expected.concern}")
    if expected.disqualified:
        yield Claim(bool(card.disqualified), "is disqualified")


def _with_evidence(text: str, evidence: Sequence[str]) -> str:
    if not evidence:
        return text
    return f"{text}: {'; '.join(evidence)[:400]}"
