"""The change to review, from a pull request or from a clone."""

import io
import shutil
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from git_fence.bases.names import is_base_branch
from git_fence.contract.contract_file import find_in_files
from git_fence.contract.in_force import Flags, choose_contracts
from git_fence.contract.layers import with_areas
from git_fence.engine.lifting import is_waivable, may_turn_on_consent
from git_fence.fences.content import ALLOW_BINARY
from git_fence.fences.settings import BASE
from git_fence.git.repository import NotARepository, Repository
from git_fence.git.run import Git
from git_fence.local.checks import check_committed, work_on
from git_fence.local.clone import Clone
from git_fence.local.patches import Surroundings, judge_sections, surroundings
from git_fence.model.contract import Contract
from git_fence.model.verdict import Verdict
from git_fence.model.waivers import Consent, Waiver, waivers_in
from git_fence.patch.reader import Section, read_sections
from git_fence.patch.stream import patch_lines
from git_fence.review import approvals
from git_fence.review.api import ForgeError
from git_fence.review.expectations import with_expectations
from git_fence.review.forge import Diff, PullRequest


class Reviewed(NamedTuple):
    verdict: Verdict
    sections: list[Section]
    diff_bytes: int
    description: str = ""


def from_pull_request(pull: PullRequest, flags: Flags) -> Reviewed:
    """Fetch a pull request's diff, and judge it as a patch."""
    around = Surroundings(_contracts(pull, flags), pull.base_files, Consent())
    diff = pull.diff()
    sections = _sections(diff.patch)
    for section in sections:
        added, deleted = diff.unseen.get(section.path, (0, 0))
        if added or deleted:
            section.added = added
            section.deleted = deleted
            section.edited = True
            section.adds_text = bool(added)
    notices = ["judged from the diff alone; `git fence check` also reads the commits, and decides"]
    if not diff.complete:
        notices.append("the API left out some line counts, so the true total is higher")
    if any(contract.sets(ALLOW_BINARY.key) for contract in with_areas(around.contracts)):
        notices += _mark_binary(sections, diff, pull)
    verdict = _judge(pull, sections, around)
    if may_turn_on_consent(verdict):
        answer = approvals.ask(pull, verdict.contracts)
        verdict = _judge(pull, sections, around._replace(consent=answer.consent))
        if not verdict.ok:
            notices += answer.notices
    verdict = with_expectations(verdict.with_notice(*notices), pull, sections)
    return Reviewed(verdict, sections, len(diff.patch), pull.description)


def _mark_binary(sections: list[Section], diff: Diff, pull: PullRequest) -> list[str]:
    """Mark the files that were edited with no line changed. Return any notice."""
    if diff.lineless and not diff.complete:
        return ["allow_binary was not applied to files that the API lists with no lines"]
    by_path = {section.path: section for section in sections}
    for path, old_path, blob in diff.lineless:
        if old_path is None or blob != pull.base_files.blob_of(old_path):
            by_path[path].binary = True
            by_path[path].edited = True
    return []


def from_clone(repo: Repository, flags: Flags) -> Reviewed:
    """Judge HEAD, and take the diff of its own work: none of what it merged from a base."""
    clone = Clone(repo, flags)
    work = work_on(clone, "HEAD")
    verdict = check_committed(clone, work)
    start = work.start_tree.tree or repo.store.empty_tree
    git = repo.without_attributes(repo.store.reading_git())
    patch = git.run("diff-tree", "-p", "-M", start, work.heads[0], "--")
    return Reviewed(verdict, _sections(patch), len(patch))


def _contracts(pull: PullRequest, flags: Flags) -> Sequence[Contract]:
    """Return the base's contract, or else the one here, with any policies."""
    flags = _with_configured_policy(flags)
    if flags.contract_file is None:
        file = find_in_files(pull.base_files, "the base")
        if file:
            return choose_contracts(flags, committed=[lambda: file])
    with surroundings(flags) as around:
        return around.contracts


def _with_configured_policy(flags: Flags) -> Flags:
    """Add the policy that git config names, even where there is no clone."""
    if not shutil.which("git"):
        return flags
    with suppress(NotARepository), Repository() as repo:
        return Clone(repo, flags).with_policy(flags)
    paths = Git().config("fence.policy")
    if not paths:
        return flags
    return flags.with_configured_policy({"fence.policy": paths[-1]}, ".")


def _judge(pull: PullRequest, sections: list[Section], around: Surroundings) -> Verdict:
    """Judge the diff. The commits are fetched only if a waiver in one could matter."""
    if _comes_from_a_base(pull, around.contracts[0]):
        notice = f"{pull.own_branch} is a base branch, so its work was judged as it arrived there"
        return judge_sections([], around).with_notice(notice)
    verdict = judge_sections(sections, around)
    if not any(is_waivable(found.fence, found.contract) for found in verdict.violations):
        return verdict
    try:
        messages = pull.messages
    except ForgeError as error:
        return verdict.with_notice(f"any waivers could not be read: {error}")
    waivers: list[Waiver] = []
    for commit, message in messages.items():
        waivers += waivers_in(message, commit)
    verdict = judge_sections(sections, around, waivers)
    if len(messages) < pull.facts.get("commits", 0):
        return verdict.with_notice(f"only {len(messages)} commits could be searched for waivers")
    return verdict


def _comes_from_a_base(pull: PullRequest, contract: Contract) -> bool:
    """Return whether it comes from a base branch, as a release from develop to main does."""
    if pull.own_branch is None:
        return False
    return is_base_branch(pull.own_branch, contract.get(BASE), pull.default_branch)


def _sections(patch: bytes) -> list[Section]:
    return list(read_sections(patch_lines(io.BytesIO(patch))))
