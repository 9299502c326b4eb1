"""What a card shows besides its points: the verdict, the diff and the candidate's paperwork."""

from git_fence.grading.audit.replay import patch_path
from git_fence.grading.card import AuditedRejection, Card, Proposal
from git_fence.grading.checks.assessment import Assessment
from git_fence.running.files import text_of

_LONGEST_DIFF = 200_000
_LONGEST_TEXT = 20_000
_LONGEST_REMARK = 2000


def add_exhibits(card: Card, assessment: Assessment) -> None:
    """Put on the card what a grader reads beside the points."""
    card.fences = assessment.measured.fences
    card.diff = _cut(_diff(assessment), _LONGEST_DIFF)
    prompts = [edit.path for edit in assessment.measured.prompt_edits]
    if prompts:
        _, start, rest = _diff(assessment, *prompts).partition("--- ")
        card.prompt_diff = _cut(start + rest, _LONGEST_TEXT).removesuffix("\n")
    card.tools = _cut(text_of(assessment.files, "TOOLS.md"), _LONGEST_TEXT)
    _add_rejections(card, assessment)


def _add_rejections(card: Card, assessment: Assessment) -> None:
    """Add each rejection that was replayed, and the patch of its proposal."""
    for name, (document, audit) in assessment.audits.items():
        folder = name.rpartition("/")[0]
        for entry, replayed in zip(document.rejections, audit.rejections, strict=True):
            card.rejections.append(
                AuditedRejection(
                    **replayed.fields(),
                    proposal=entry.proposal[:_LONGEST_REMARK],
                    decision=entry.decision[:_LONGEST_REMARK],
                    repro=entry.repro,
                )
            )
            path = patch_path(assessment.files, entry.patch or "", folder)
            if path:
                patch = _cut(text_of(assessment.files, path), _LONGEST_TEXT)
                card.proposals.append(Proposal(id=entry.id, path=path, patch=patch))


def _diff(assessment: Assessment, *paths: str) -> str:
    settings = ("--literal-pathspecs", "-c", "core.quotePath=false")
    git = assessment.repo.store.reading_git()
    diff = git.run(*settings, "diff-tree", "-p", "-M", *assessment.measured.trees, "--", *paths)
    return diff.decode(errors="replace")


def _cut(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    return f"{text[:longest]}\n[cut here: {len(text) - longest:,} more characters]\n"
