from git_fence.commands.options import Parser, run_subcommand
from git_fence.errors import FenceError
from git_fence.report.data import print_json
from git_fence.report.table import table
from git_fence.report.terminal import show, warn
from git_fence.server import installation, log
from git_fence.server.bare import Bare

_COLUMNS = {
    "time": "TIME",
    "pusher": "PUSHER",
    "ref": "REF",
    "new": "NEW",
    "decision": "DECISION",
    "files_touched": "FILES",
    "diff_lines": "LINES",
    "reason": "REASON",
}


def main(argv: list[str]) -> int:
    jobs = {"create": _create, "install": _install, "log": _log, "uninstall": _uninstall}
    return run_subcommand("server", jobs, "git fence server create one.git --from handout", argv)


def _parser(name: str, description: str | None, arguments: str = "") -> Parser:
    command = f"git fence server {name}"
    parser = Parser(command, description or "", f"{command} /srv/git/one.git {arguments}".rstrip())
    parser.add_argument("repo", metavar="REPO", help="the bare repository")
    return parser


def _create(argv: list[str]) -> int:
    """Make a guarded bare copy of SOURCE, with its base pinned."""
    parser = _parser("create", _create.__doc__, "--from packet/handout")
    parser.add_argument("--from", dest="source", metavar="SOURCE", required=True)
    parser.add_argument("--contract", metavar="FILE", help="default: the base's own copy")
    args = parser.parse_args(argv)
    show(*installation.create(args.repo, args.source, args.contract))
    return 0


def _install(argv: list[str]) -> int:
    """Guard a bare repository. Run it again to change the contract or the pin."""
    parser = _parser("install", _install.__doc__, "--contract contract.json --base main")
    parser.add_argument("--contract", metavar="FILE", help="default: the base's own copy")
    parser.add_argument("--base", metavar="REV", help="pin the base, and tag it fence-base")
    parser.add_argument("--warn-only", action="store_true", help="report and log, refuse nothing")
    args = parser.parse_args(argv)
    show(*installation.install(args.repo, args.contract, args.base, args.warn_only))
    return 0


def _log(argv: list[str]) -> int:
    """Print the guard's decisions, oldest first."""
    parser = _parser("log", _log.__doc__, "--format json")
    parser.add_format("json")
    args = parser.parse_args(argv)
    with Bare(args.repo).open() as repo:
        if not log.log_path(repo.git_dir).exists():
            raise FenceError(f"{args.repo} has no decision log; see: git fence server install -h")
        records, damaged = log.read(repo.git_dir)
    warn(*(f"git-fence: skipped line {number} of the log, which is damaged" for number in damaged))
    if args.format == "json":
        print_json(records)
    else:
        short = ({**record, "new": str(record.get("new"))[:10]} for record in records)
        show(*table([list(_COLUMNS.values()), *([r.get(key) for key in _COLUMNS] for r in short)]))
    return 0


def _uninstall(argv: list[str]) -> int:
    """Remove the guard, and restore the hook from before. The log stays."""
    show(*installation.uninstall(_parser("uninstall", _uninstall.__doc__).parse_args(argv).repo))
    return 0
