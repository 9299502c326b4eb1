from git_fence.commands.options import Parser
from git_fence.local.installation import install
from git_fence.report.terminal import show
from git_fence.sources.repository import Repository


def main(argv: list[str]) -> int:
    Parser(
        "git fence install",
        "Add the pre-commit, pre-merge-commit and pre-push hooks. Hooks already there still run.",
        "git fence install",
    ).parse_args(argv)
    with Repository() as repo:
        show(*install(repo))
    return 0
