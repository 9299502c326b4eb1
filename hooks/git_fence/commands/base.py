from git_fence.atomic import Transaction
from git_fence.commands.options import Parser
from git_fence.contract.in_force import Flags
from git_fence.git.repository import Repository
from git_fence.local import stacking
from git_fence.local.clone import Clone
from git_fence.report.terminal import show
from git_fence.rework.branches import find_branch


def main(argv: list[str]) -> int:
    parser = Parser(
        "git fence base",
        "Show what a branch is measured from, and why; or name the branch that it is built on.\n"
        "A parent's work is not charged to the branch, until the parent is merged or deleted.",
        "git switch -c part-2 && git fence base part-1",
    )
    what = parser.add_mutually_exclusive_group()
    what.add_argument("parent", nargs="?", metavar="BRANCH", help="make this the parent")
    what.add_argument("--unset", action="store_true", help="forget the parent")
    parser.add_argument("--branch", metavar="NAME", help="default: the one checked out")
    args = parser.parse_args(argv)
    with Repository() as repo:
        if args.unset or args.parent is not None:
            with Transaction(repo.common_dir):
                clone = Clone(repo, Flags())
                stacking.change_parent(clone, find_branch(repo, args.branch).name, args.parent)
                lines = _explanation(clone, args.branch)
        else:
            lines = _explanation(Clone(repo, Flags()), args.branch)
    show(*lines)
    return 0


def _explanation(clone: Clone, name: str | None) -> list[str]:
    branch = clone.branch if name is None else find_branch(clone.repo, name).name
    return stacking.explain_base(clone, branch)
