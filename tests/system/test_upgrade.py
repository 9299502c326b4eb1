"""What each earlier release set up goes on working after `pip install --upgrade`.

A story is a generator. Up to its `yield` it runs under the earlier release, and after that under
this one. All the stories of a release share one upgrade, and all releases share one environment,
so that no wheel is built twice and no dependency is installed twice.
"""

import json
import os
import sys
from pathlib import Path

import pytest

import git_fence
from cohorts import clone_of, forced_command, invitations, serving
from rosters import public_key, roster
from servers import free_port
from support import (
    FOUR_KEYS,
    PROJECT,
    SIX_FIELDS,
    TEST,
    Repo,
    broken_fences,
    lines,
    project,
    run,
    snapshot,
    write_files,
    write_script,
)

pytestmark = pytest.mark.xdist_group("frameworks")
UV = (sys.executable, "-m", "uv", "--system-certs")
PAST, FUTURE = "2020-01-01T00:00:00Z", "2090-01-01T00:00:00Z"
TOO_LONG = {"big": lines(121), **TEST}
OWN_HOOK = "#!/bin/sh\necho ran >> .git/ran\n"
ASSISTANTS = ("claude", "codex", "gemini", "cursor", "copilot")


class Desk:
    """A folder for one story, and the git-fence that is being upgraded."""

    def __init__(self, path, venv):
        path.mkdir()
        self.path = path
        self.program = venv / "bin/git-fence"

    def fence(self, *args, at=None, **options):
        folder = at.path if at else self.path
        return run(self.program, *args, cwd=folder, **options).out

    def json(self, *args, **options):
        return json.loads(self.fence(*args, "--format", "json", **options))

    def team(self, contract=FOUR_KEYS, files=None):
        """Return a bare repository with no guard yet, and a clone of it."""
        source = project(self.path / "source", contract, files)
        remote = source.clone(self.path / "remote.git", "--bare")
        return remote, remote.clone(self.path / "clone")

    def score(self, name):
        return json.loads((self.path / "out" / name / "score.json").read_text())


def points(score):
    return {row["id"]: row["points"] for row in score["rows"]}


def assert_hooks_block(clone):
    """At a commit, a merge and a push."""
    clone.git("switch", "-c", "long")
    clone.stage(TOO_LONG)
    assert broken_fences(clone.blocked("commit", "-m", "x")) == ["max_diff_lines"]
    clone.commit()
    clone.git("switch", "-")
    assert broken_fences(clone.blocked("merge", "--no-ff", "long")) == ["max_diff_lines"]
    clone.git("merge", "--abort")
    assert broken_fences(clone.blocked("push", "origin", "long")) == ["max_diff_lines"]
    clone.git("branch", "-D", "long")


def contracts(desk):
    reports = {}
    for preset in ("team", "take-home"):
        repo = Repo.init(desk.path / preset)
        desk.fence("init", preset, at=repo)
        repo.commit()
        repo.git("switch", "-c", "work")
        repo.commit({".env": "1", "big.py": lines(1001)})
        reports[repo] = desk.json("check", at=repo, code=1)
    yield
    for repo, before in reports.items():
        after = desk.json("check", at=repo, code=1)
        assert after.keys() >= before.keys()
        assert after["forbidden_hits"] == [".env"]
        for field in (*SIX_FIELDS, "limits", "base"):
            assert after[field] == before[field]
        for old, new in zip(before["violations"], after["violations"], strict=True):
            assert new.keys() >= old.keys()
            assert (new["fence"], new["blocking"]) == (old["fence"], old["blocking"])


def hooks(desk):
    _, clone = desk.team()
    folder = clone.path / ".git/hooks"
    write_script(folder / "pre-commit", OWN_HOOK)
    without_ours = snapshot(folder)
    desk.fence("install", at=clone)
    yield
    assert_hooks_block(clone)
    assert (clone.path / ".git/ran").read_text() == "ran\n"
    clone.stage(TEST)
    clone.git("commit", "-m", "x")
    clone.git("push")
    desk.fence("install", at=clone)
    desk.fence("doctor", at=clone)
    desk.fence("uninstall", at=clone)
    assert snapshot(folder) == without_ours


def server_and_log(desk):
    remote, clone = desk.team()
    write_files(desk.path, {"strict.yaml": "max_files: 1\n"})
    desk.fence("server", "install", remote.path, "--base", "main", "--contract", "strict.yaml")
    clone.commit({"a": "1"})
    clone.push()
    clone.commit({"b": "2"})
    clone.refused()
    logged = desk.json("server", "log", remote.path)
    yield
    # Only the pin makes these two files one change, and only the server's contract refuses it.
    assert broken_fences(clone.refused()) == ["max_files"]
    desk.fence("server", "install", remote.path)
    assert broken_fences(clone.refused()) == ["max_files"]
    clone.commit({"b": None})
    clone.push()
    log = desk.json("server", "log", remote.path)
    assert log[:2] == [{**logged[0], "landed": None}, {**logged[1], "landed": False}]
    assert [each["decision"] for each in log] == ["accepted", *["refused"] * 3, "accepted"]
    desk.fence("server", "uninstall", remote.path)
    clone.commit({"b": "2"})
    clone.push()


def packet_and_scores(desk):
    desk.fence("packet", "new", "contract-check", "packet")
    work = Repo(desk.path / "packet/handout").clone(desk.path / "early")
    work.commit(snapshot(desk.path / "packet/grader/reference"))
    desk.fence("grade", "packet", "early", "--out", "out")
    before = desk.score("early")
    assert before["total"] == 10
    write_files(desk.path, {"out/early/manual.yaml": "tools_md: 1\n"})
    yield
    work.clone(desk.path / "late")
    desk.fence("grade", "packet", "late", "--out", "out")
    assert points(desk.score("late")) == points(before)
    assert desk.score("late").keys() >= before.keys()
    assert points(desk.score("early")) == points(before) | {"tools_md": 1}
    assert "early,9,10" in (desk.path / "out/cohort.csv").read_text()


def packet_verifies(desk):
    desk.fence("packet", "new", "contract-check", "packet")
    yield
    desk.fence("packet", "verify", "packet")


def hooks_of_format_2(desk):
    """A committed hooks folder, and the launcher. Installing again changes no byte of them."""
    _, clone = desk.team(files={".githooks/pre-commit": OWN_HOOK})
    write_script(clone.path / ".githooks/pre-commit", OWN_HOOK)
    clone.git("config", "core.hooksPath", ".githooks")
    desk.fence("install", at=clone)
    push_hook = clone.path / ".githooks/pre-push"
    assert "git-fence hook, format 2" in push_hook.read_text()
    push_hook.write_text(push_hook.read_text() + "echo pushed >> .git/ran\n")
    clone.commit()
    clone.push()
    launcher = snapshot(clone.path / ".git/fence")
    yield
    assert_hooks_block(clone)
    clone.stage(TEST)
    clone.git("commit", "-m", "x")
    clone.git("push")
    assert (clone.path / ".git/ran").read_text() == "ran\npushed\n"
    desk.fence("install", at=clone)
    assert clone.git("status", "--porcelain") == ""
    assert snapshot(clone.path / ".git/fence") == launcher
    desk.fence("uninstall", at=clone)
    assert (clone.path / ".githooks/pre-commit").read_text() == OWN_HOOK


def policy_and_deadline(desk):
    remote, clone = desk.team()
    write_files(desk.path, {"policy.yaml": "forbidden_globs: ['*.pem']\n"})
    desk.fence("server", "install", remote.path, "--policy", "policy.yaml", "--deadline", PAST)
    assert json.loads((remote.path / "fence/settings.json").read_text())["format"] == 2
    hook = (remote.path / "hooks/pre-receive").read_bytes()
    yield
    clone.commit(TEST)
    assert PAST in clone.refused()
    desk.fence("server", "install", remote.path, "--no-deadline")
    assert (remote.path / "hooks/pre-receive").read_bytes() == hook
    clone.push()
    clone.commit({"key.pem": "1"})
    clone.refused()
    assert desk.json("server", "log", remote.path)[-1]["forbidden_hits"] == ["key.pem"]


def cohort_points_and_kept_work(desk):
    people = [("one", public_key(1)), ("two", public_key(2))]
    write_files(desk.path, {"roster.csv": roster(people[0])})
    desk.fence("packet", "new", "contract-check", "packet")
    flags = ("--packet", "packet", "--roster", "roster.csv", "--deadline", FUTURE)
    desk.fence("cohort", "new", "spring", *flags, "--host", "git@example.invalid")
    remote = Repo(desk.path / "spring/one.git")
    clone = remote.clone(desk.path / "clone")
    first = clone.commit(snapshot(desk.path / "packet/grader/reference"))
    clone.push()
    clone.git("commit", "--amend", "-m", "second attempt")
    clone.push("+main")
    desk.fence("grade", "packet", "spring", "--out", "out")
    card = desk.score("one")
    mark = {"name": "one", "row": "tools_md", "points": 1, "max": 2, "work": card["commit"]}
    saved = {"format": 1, "packet": card["packet"], "marks": [{**mark, "time": FUTURE}]}
    write_files(desk.path, {"saved.json": json.dumps(saved)})  # as the page saves it
    desk.fence("grade", "packet", "--out", "out", "--points", "saved.json")
    standings = desk.json("cohort", "status", "spring")
    yield
    standings = [{**each, "started": None, "ends": FUTURE, "email": None} for each in standings]
    assert desk.json("cohort", "status", "spring") == standings
    assert remote.rev(f"refs/fence/kept/{first}") == first
    desk.fence("grade", "packet", remote.path, "--ref", first, "--out", "out")
    card = desk.score("one")
    assert (card["commit"], card["total"], points(card)["tools_md"]) == (first, 9, 1)

    write_files(desk.path, {"roster.csv": roster(*people)})
    desk.fence("cohort", "new", "spring")
    one, two = desk.json("cohort", "status", "spring")
    assert [one] == standings
    assert (two["name"], two["deadline"]) == ("two", FUTURE)
    assert (desk.path / "spring/authorized_keys").read_text().count(people[0][1]) == 1
    assert "ssh://git@example.invalid/" in (desk.path / "spring/invitations/two.txt").read_text()
    clone.commit(TOO_LONG)
    assert "max_diff_lines" in broken_fences(clone.refused())


def cohort_over_ssh_is_given_links(desk):
    write_files(desk.path, {"roster.csv": roster(("one", public_key(1)))})
    project(desk.path / "packet/handout").git("tag", "fence-base")
    desk.fence("cohort", "new", "spring", "--packet", "packet", "--roster", "roster.csv")
    folder = desk.path / "spring"
    ssh = forced_command(desk.path, public_key(1), folder)
    clone = clone_of(f"ssh://example.invalid{folder}/one.git", desk.path / "clone", env=ssh)
    yield
    clone.commit(TEST)
    clone.push(env=ssh)
    port = free_port()
    second = ("cohort", "new", "autumn", "--packet", "packet", "--roster", "roster.csv")
    assert f"git fence cohort new {folder}" in desk.fence(*second)
    desk.fence("cohort", "new", "spring", "--url", f"http://127.0.0.1:{port}", "--time-box", "1h")
    assert json.loads((folder / "one.git/fence/settings.json").read_text())["format"] == 3
    assert "warning" not in desk.fence(*second)
    work = clone.commit({"a": "1"})
    assert work[:10] in clone.push(env=ssh)
    with serving(port, folder, program=desk.program):
        by_link = clone_of(invitations(folder)[0]["clone"], desk.path / "by-link")
        assert by_link.rev() == work
        by_link.commit(TOO_LONG)
        assert "max_diff_lines" in broken_fences(by_link.refused())


def task(desk):
    _, clone = desk.team({"max_files": 9})
    desk.fence("install", at=clone)
    clone.write({"begun-earlier": "1"})
    desk.fence("task", "start", "--allowed-globs", "src/**", at=clone)
    yield
    clone.stage({"src/b.py": "1", "outside": "1"})
    (violation,) = desk.json("status", at=clone)["violations"]
    assert (violation["fence"], violation["paths"]) == ("allowed_globs", ["outside"])
    assert broken_fences(clone.blocked("commit", "-m", "x")) == ["allowed_globs"]
    desk.fence("task", "end", at=clone)
    clone.git("commit", "-m", "x")
    assert clone.git("for-each-ref", "refs/fence") == ""


def parent(desk):
    _, clone = desk.team({"max_files": 1})
    for name in ("part-1", "part-2"):
        clone.git("switch", "-c", name)
        clone.commit({name: "1"})
    desk.fence("base", "part-1", at=clone)
    yield
    assert desk.json("check", at=clone)["files_touched"] == 1
    desk.fence("base", "--unset", at=clone)
    assert desk.json("check", at=clone, code=1)["files_touched"] == 2


def waiver(desk):
    remote, clone = desk.team({"max_diff_lines": 120, "waivable": ["max_diff_lines"]})
    desk.fence("server", "install", remote.path)
    desk.fence("install", at=clone)
    clone.git("switch", "-c", "work")
    clone.commit(TOO_LONG)
    desk.fence("waive", "max_diff_lines", "-m", "a vendored table", at=clone)
    yield
    (violation,) = desk.json("check", at=clone)["violations"]
    assert violation["waiver"]["commit"] == clone.rev()
    assert violation["waiver"]["reason"] == "a vendored table"
    clone.git("push", "origin", "work")
    assert broken_fences(clone.refused("work~:refs/heads/unwaived")) == ["max_diff_lines"]


def assistants_hooks(desk):
    _, clone = desk.team()

    def files():
        return clone.git("status", "--porcelain", "--ignored")

    def send(event, **fields):
        """Run the installed command, as Claude Code would."""
        settings = json.loads((clone.path / ".claude/settings.local.json").read_text())
        command = settings["hooks"][event][0]["hooks"][0]["command"]
        payload = {"session_id": "s", "cwd": str(clone.path), "hook_event_name": event, **fields}
        return json.loads(clone.run("sh", "-c", command, stdin=json.dumps(payload)).out or "{}")

    desk.fence("install", *(f"--agent={name}" for name in ASSISTANTS), at=clone)
    clone.write({".env": "the person's own"})
    send("UserPromptSubmit", prompt="Fix it")
    clone.write(TOO_LONG)
    yield
    edit = {"file_path": str(clone.path / "src/.env"), "content": "x"}
    reply = send("PreToolUse", tool_name="Write", tool_input=edit)
    assert reply["hookSpecificOutput"]["permissionDecision"] == "deny"
    # The turn began before the upgrade, and is held to its own work alone.
    reply = send("Stop", stop_hook_active=False)
    assert reply["decision"] == "block"
    assert "max_diff_lines" in reply["reason"]
    assert "forbidden_globs" not in reply["reason"]
    clone.git("clean", "-fd")
    assert len(files().splitlines()) == len(ASSISTANTS)
    desk.fence("doctor", at=clone)
    desk.fence("uninstall", at=clone)
    assert files() == ""
    assert list(clone.path.glob(".git/fence*")) == []


STORED_BY_BOTH = [contracts, hooks, server_and_log, packet_and_scores]
# `packet verify` grades each flawed solution, so it is run on the packet that has fewer.
STORED_BY_DD0406F = [*STORED_BY_BOTH, packet_verifies]
STORED_BY_396D71E = [
    *STORED_BY_BOTH,
    hooks_of_format_2,
    policy_and_deadline,
    cohort_points_and_kept_work,
    cohort_over_ssh_is_given_links,
    task,
    parent,
    waiver,
    assistants_hooks,
]


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    """An environment of its own. No git-fence is on PATH for a hook to fall back to."""
    path = tmp_path_factory.mktemp("upgraded") / "venv"
    run(*UV, "venv", "--python", sys.executable, path)
    folders = [folder for folder in os.get_exec_path() if not Path(folder, "git-fence").exists()]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join(folders))
        yield path


@pytest.fixture(scope="module")
def upgrade(venv, wheel, sandbox, tmp_path_factory):
    def begin_and_upgrade(release, stories):
        """Begin the stories under that release, and upgrade. Return them, each half told."""
        folder = tmp_path_factory.mktemp(release)
        run(*UV, "pip", "install", "-p", venv, f"{wheel_of(release, folder)}[grade]")
        assert version_in(venv) == "0.1.0"
        begun = {}
        for story in stories:
            begun[story] = story(Desk(folder / story.__name__, venv))
            next(begun[story])
        pip = (sys.executable, "-m", "pip", "--python", venv / "bin/python")
        run(*pip, "install", "--upgrade", f"{wheel}[grade,serve]")
        assert version_in(venv) == git_fence.__version__
        return begun

    return begin_and_upgrade


def wheel_of(release, folder):
    if run("git", "cat-file", "-e", release, cwd=PROJECT, code=None).returncode:
        pytest.skip(f"this checkout lacks the commit {release}")
    run("git", "archive", "--prefix=release/", "-o", folder / "release.tar", release, cwd=PROJECT)
    run("tar", "-xf", "release.tar", cwd=folder)
    run(*UV, "build", "--wheel", "-o", folder / "dist", folder / "release")
    (built,) = (folder / "dist").glob("*.whl")
    return built


def version_in(venv):
    script = "import git_fence; print(git_fence.__version__)"
    return run(venv / "bin/python", "-I", "-c", script).out.strip()


def finish(story):
    assert list(story) == [], "a story yields only once"


@pytest.fixture(scope="module")
def from_dd0406f(upgrade):
    return upgrade("dd0406f", STORED_BY_DD0406F)


@pytest.fixture(scope="module")
def from_396d71e(upgrade):
    return upgrade("396d71e", STORED_BY_396D71E)


@pytest.mark.parametrize("story", STORED_BY_DD0406F)
def test_from_dd0406f(from_dd0406f, story):
    finish(from_dd0406f[story])


@pytest.mark.parametrize("story", STORED_BY_396D71E)
def test_from_396d71e(from_396d71e, story):
    finish(from_396d71e[story])
