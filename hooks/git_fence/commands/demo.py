from git_fence.commands.options import Parser
from git_fence.local.demo import run_demo


def main(argv: list[str]) -> int:
    Parser(
        "git fence demo",
        "Make a temporary remote and clone, and show real commits and pushes being judged.",
        "git fence demo",
    ).parse_args(argv)
    run_demo()
    return 0
