"""The verdict on a patch, inside a clone or anywhere else."""

import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import IO, NamedTuple

from git_fence.contract.contract_file import find_in_folder
from git_fence.contract.in_force import Flags, choose_contracts
from git_fence.engine.evaluate import evaluate
from git_fence.engine.work import Work
from git_fence.errors import FenceError
from git_fence.git.repository import NotARepository, Repository
from git_fence.local.clone import Clone
from git_fence.model.change import Files
from git_fence.model.contract import Contract
from git_fence.model.verdict import Verdict
from git_fence.model.waivers import Consent, Waiver
from git_fence.patch.change import combine_sections
from git_fence.patch.reader import Section, read_sections
from git_fence.patch.stream import patch_lines


class Surroundings(NamedTuple):
    contracts: Sequence[Contract]
    base: Files | None = None  # for its .gitattributes
    consent: Consent | None = None


@contextmanager
def surroundings(flags: Flags) -> Iterator[Surroundings]:
    """Find the contracts in force in this clone, or outside one those of this folder."""
    with ExitStack() as stack:
        repo = None
        if shutil.which("git"):
            with suppress(NotARepository):
                repo = stack.enter_context(Repository())
        if repo is None:
            contracts = choose_contracts(flags, working=partial(find_in_folder, "."))
            yield Surroundings(contracts, consent=flags.consent)
            return
        clone = Clone(repo, flags)
        contracts = clone.contracts
        home = clone.target or clone.bases.home
        if home:
            yield Surroundings(contracts, clone.diff.files_at(home.tip), flags.consent)
        else:
            yield Surroundings(contracts, consent=flags.consent)


def judge_patch_file(path: str, around: Surroundings) -> Verdict:
    if path != "-":
        with open(path, "rb") as file:
            return judge_stream(file, around)
    if sys.__stdin__ is None or sys.stdin.isatty():
        raise FenceError("no patch on standard input", "pipe one in: git diff BASE...HEAD | ...")
    return judge_stream(sys.stdin.buffer, around)


def judge_stream(stream: IO[bytes], around: Surroundings) -> Verdict:
    return judge_sections(read_sections(patch_lines(stream)), around)


def judge_sections(
    sections: Iterable[Section], around: Surroundings, waivers: Iterable[Waiver] = ()
) -> Verdict:
    result, passed_through, maybe_edited = combine_sections(sections)
    work = Work(
        result._replace(base=around.base),
        [passed_through],
        waivers,
        consent=around.consent,
        maybe_edited=maybe_edited,
    )
    return evaluate(work, around.contracts, "land")
