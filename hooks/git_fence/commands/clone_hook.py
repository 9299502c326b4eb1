"""The hooks of a clone, and the ids in .pre-commit-hooks.yaml.

Every commit runs this, so the push hook's code is imported only for a push.
"""

from typing import NamedTuple

from git_fence.contract.in_force import Flags
from git_fence.contract.layers import with_areas
from git_fence.fences.registry import FENCES
from git_fence.git.repository import Repository
from git_fence.local.checks import check_staged
from git_fence.model.verdict import Verdict
from git_fence.report import text
from git_fence.report.terminal import show

_ONE_FENCE = {fence.hook: fence for fence in FENCES if fence.hook}
_AT_COMMIT = ("pre-commit", "pre-merge-commit", "fence", *_ONE_FENCE)
_AT_PUSH = ("pre-push", "fence-push")
_ON_A_SERVER = ("pre-receive", "post-receive")


class _Call(NamedTuple):
    name: str
    remote: list[str]  # for pre-push: its name and address
    flags: Flags


def main(argv: list[str]) -> int:
    if len(argv) == 1 and argv[0] in _AT_COMMIT:
        call = _Call(argv[0], [], Flags())  # no argparse in the common case
    else:
        call = _parse(argv)
    with Repository() as repo:
        if call.name in _AT_PUSH:
            return _at_push(repo, call)
        return _at_commit(repo, call)


def _parse(argv: list[str]) -> _Call:
    from git_fence.commands import options

    parser = options.Parser(
        "git fence hook",
        "Run one hook. Git and pre-commit call this for you.",
        "git fence hook max-files --max-files 4",
    )
    parser.add_argument("name", choices=(*_AT_COMMIT, *_AT_PUSH, *_ON_A_SERVER), metavar="ID")
    parser.add_argument("remote", nargs="*", help="for pre-push: the remote's name and address")
    parser.add_contract_flags()
    args = parser.parse_intermixed_args(argv)
    most_arguments = 2 if args.name == "pre-push" else 0
    if args.name in _ON_A_SERVER or len(args.remote) > most_arguments:
        parser.error(f"{args.name} does not take {' '.join(argv[1:])}")
    return _Call(args.name, args.remote, options.flags(args))


def _at_commit(repo: Repository, call: _Call) -> int:
    fence = _ONE_FENCE.get(call.name)
    if fence is None:
        return _report(check_staged(repo, call.flags, is_thorough=False), "commit blocked")
    verdict = check_staged(repo, call.flags._replace(only=fence.name), is_thorough=False)
    if not any(contract.sets(fence.key) for contract in with_areas(verdict.contracts)):
        unset = f"the contract sets no {fence.name}, so this hook checks nothing"
        verdict = verdict.with_notice(unset)
    return _report(verdict, "commit blocked")


def _at_push(repo: Repository, call: _Call) -> int:
    from git_fence.git.refs import short_name
    from git_fence.local import push_input
    from git_fence.local.clone import Clone
    from git_fence.local.pre_push import Push

    if call.name == "fence-push":
        pushed = push_input.from_framework(repo)
    else:
        pushed = push_input.from_git(repo, call.remote)
    clone = Clone(repo, call.flags, pushed.remote_name)
    status = 0
    for update, verdict in Push(clone, pushed.updates, pushed.remote_url).verdicts():
        ref = short_name(update.ref)
        verdict = verdict.with_notice(*pushed.notices)
        status = max(status, _report(verdict, f"push of {ref} blocked", f"{ref} "))
    return status


def _report(verdict: Verdict, failed: str, subject: str = "") -> int:
    if verdict.ok:
        show(text.brief(verdict, subject))
        return 0
    show(*text.full(verdict, failed))
    return 1
