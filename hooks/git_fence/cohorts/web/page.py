"""A candidate's own page: how to begin, then how they stand, then their feedback."""

import secrets
from pathlib import Path
from typing import NamedTuple

import jinja2
from flask import Response

from git_fence.cohorts import feedback
from git_fence.cohorts.standing import read_pushes
from git_fence.cohorts.web import wheel
from git_fence.cohorts.web.directory import Guest
from git_fence.fences.size import MAX_DIFF_LINES, MAX_FILES
from git_fence.git.refs import HEADS, short_name
from git_fence.report.escape import plain, posix_shell
from git_fence.server import clock, settings
from git_fence.server.deadline import format_duration, in_words
from git_fence.server.guard import Guard
from git_fence.server.log import Logged
from git_fence.server.settings import Settings
from git_fence.server.setup.bare import Bare

_REFUSALS_SHOWN = 5
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(
    duration=format_duration, in_words=in_words, plain=plain, short=short_name
)


class _Work(NamedTuple):
    """What a remote holds, and the limits that it is held to."""

    handed_in: list[Logged]  # the tip of each branch with work; the one that is graded comes first
    most_files: int | None
    most_lines: int | None


def respond(guest: Guest) -> Response:
    git_dir = str(guest.remote)
    guard = settings.load(git_dir)
    time = clock.read(git_dir, guard)
    shown = feedback.path_in(guest.remote)
    if shown.exists() and not feedback.can_push(guest.remote):
        return _html(shown.read_bytes(), "style-src 'unsafe-inline'")

    pushes = read_pushes(guest.remote)
    work = None
    if time.started or pushes.landed:
        work = _read_work(guest.remote, guard, pushes.landed)
    nonce = secrets.token_hex(16)
    text = _TEMPLATES.get_template("page.html").render(
        name=guest.full_name,
        clock=time,
        work=work,
        refusals=pushes.refusals[::-1][:_REFUSALS_SHOWN],
        refused=len(pushes.refusals),
        last_refused=pushes.last_was_refused,
        package=posix_shell(_package(guest)),
        address=posix_shell(guest.link.clone),
        nonce=nonce,
    )
    return _html(text.encode(), f"style-src 'nonce-{nonce}'; script-src 'nonce-{nonce}'")


def _html(content: bytes, allowed: str) -> Response:
    policy = f"default-src 'none'; base-uri 'none'; form-action 'none'; {allowed}"
    return Response(content, mimetype="text/html", headers={"Content-Security-Policy": policy})


def _package(guest: Guest) -> str:
    """Return what uv is to install: git-fence from where the grader said, or else from here."""
    source = f"{guest.link.url}/{wheel.FILE_NAME}"
    if guest.fence_url:
        source = f"git+{guest.fence_url}"
    return f"git-fence[grade] @ {source}"


def _read_work(remote: Path, guard: Settings, landed: list[Logged]) -> _Work:
    """The refs say what is handed in. The log adds when it came, and how large it is."""
    with Bare(str(remote)).open() as repo:
        contract = Guard(repo, guard).contract
        branches = repo.refs(HEADS, newest_first=True)
        default = repo.head_branch()
    by_commit = {push.commit: push for push in landed}
    handed_in = []
    for ref in sorted(branches, key=lambda ref: ref != default):
        commit = branches[ref]
        if commit != guard.pin and commit in by_commit:
            handed_in.append(by_commit[commit]._replace(ref=ref))
    return _Work(handed_in, contract.get(MAX_FILES.key), contract.get(MAX_DIFF_LINES.key))
