"""Installing the guard, its log, the bypass, and what happens when things break."""

import getpass
import json
import os
import re
import signal
import subprocess
import sys

import pytest

from support import (
    SIX_FIELDS,
    TEST,
    Repo,
    broken_fences,
    fence,
    guarded,
    needs_unix,
    project,
    snapshot,
)

BYPASS = ("-o", "fence.bypass=hot fix")


@pytest.fixture
def pair(tmp_path):
    return guarded(tmp_path, pinned=True)


def test_create_pins_the_sources_tag_else_its_head(tmp_path):
    source = project(tmp_path / "source")
    first, second = source.rev(), source.commit({"x": "1"})
    fence("server", "create", tmp_path / "a.git", "--from", source.path)
    source.git("tag", "-a", "-m", "x", "fence-base", first)
    fence("server", "create", tmp_path / "b.git", "--from", source.path)
    assert Repo(tmp_path / "a.git").rev("fence-base") == second
    assert Repo(tmp_path / "b.git").rev("fence-base^{}") == first
    assert Repo(tmp_path / "b.git").git("remote") == ""


def test_create_names_the_hook_where_it_ends_up(tmp_path):
    source = project(tmp_path / "source")
    said = fence("server", "create", tmp_path / "a.git", "--from", source.path).out
    assert str(tmp_path / "a.git/hooks/pre-receive") in said.split()
    assert ".a.git." not in said


def test_create_leaves_nothing_half_made_and_overwrites_nothing(tmp_path):
    source = Repo.init(tmp_path / "source")
    source.commit({"x": "1"})
    said = fence("server", "create", tmp_path / "a.git", "--from", source.path, code=2).said
    assert "no contract" in said
    assert not (tmp_path / "a.git").exists()
    before = snapshot(source.path)
    fence("server", "create", source.path, "--from", source.path, code=2)
    assert snapshot(source.path) == before


def test_a_bad_install_changes_nothing(pair, tmp_path):
    remote, clone = pair
    (tmp_path / "bad.yaml").write_text("max_file: 1\n")
    before = snapshot(remote.path)
    for args in (["--contract", tmp_path / "bad.yaml"], ["--base", "nowhere"]):
        fence("server", "install", remote.path, *args, code=2)
        assert snapshot(remote.path) == before
    assert "not a bare repository" in fence("server", "install", clone.path, code=2).said
    assert "not a git repository" in fence("server", "install", tmp_path, code=2).said


def test_installing_again_changes_only_what_is_given(pair, tmp_path):
    remote, clone = pair
    (tmp_path / "one.yaml").write_text("max_files: 1\n")
    fence("server", "install", remote.path, "--contract", tmp_path / "one.yaml")
    clone.commit({"a": "1"})
    clone.push()
    clone.commit({"b": "2"})
    assert "max_files" in broken_fences(clone.refused())
    fence("server", "install", remote.path, "--base", "main")
    clone.push()
    assert remote.decisions()[-1]["files_touched"] == 1
    assert remote.rev("fence-base") == clone.rev("HEAD~")


def test_an_unpinned_install_says_that_a_take_home_needs_a_pin(tmp_path):
    remote, _ = guarded(tmp_path)
    assert "--base" in fence("server", "install", remote.path).out
    assert "--base" not in fence("server", "install", remote.path, "--base", "main").out


def test_an_earlier_hook_gets_all_its_input_and_is_restored(tmp_path):
    remote = project(tmp_path / "source").clone(tmp_path / "remote.git", "--bare")
    remote.write({"hooks/pre-receive": "#!/bin/sh\ncat > seen\n"})
    (remote.path / "hooks/pre-receive").chmod(0o755)
    before = snapshot(remote.path / "hooks"), (remote.path / "config").read_text()
    fence("server", "install", remote.path)
    assert not (remote.path / "seen").exists()
    clone = remote.clone(tmp_path / "clone")
    tip = clone.commit({".env": "1"})
    clone.refused("HEAD:refs/heads/a", "HEAD:refs/heads/b")
    expected = "".join(f"{'0' * 40} {tip} refs/heads/{name}\n" for name in "ab")
    assert (remote.path / "seen").read_text() == expected
    fence("server", "uninstall", remote.path)
    assert (snapshot(remote.path / "hooks"), (remote.path / "config").read_text()) == before
    clone.push()
    assert len(remote.decisions()) == 2


def test_push_options_that_were_on_stay_on(tmp_path):
    remote = project(tmp_path / "source").clone(tmp_path / "remote.git", "--bare")
    remote.git("config", "receive.advertisePushOptions", "yes")
    fence("server", "install", remote.path)
    fence("server", "uninstall", remote.path)
    assert remote.git("config", "receive.advertisePushOptions") == "yes"


def test_the_log(pair):
    remote, clone = pair
    old, new = clone.rev(), clone.commit(TEST)
    clone.push(env={"GL_USER": "evil\x1b[2J\nname"})
    clone.commit({".env": "1"})
    clone.refused()
    accepted, refused = remote.decisions()
    head = ["format", "time", "pusher", "ref", "old", "new", "decision", "reason"]
    assert list(accepted) == [*head, *SIX_FIELDS, "landed"]
    assert [accepted[key] for key in head[3:7]] == ["refs/heads/main", old, new, "accepted"]
    assert (refused["pusher"], refused["forbidden_hits"]) == (getpass.getuser(), [".env"])
    table = fence("server", "log", remote.path).out.splitlines()
    assert len(table) == 3
    assert "evil\\x1b[2J\\nname" in table[1]


def test_the_log_tells_a_warning_from_the_cause_of_a_refusal(tmp_path):
    contract = {"forbidden_globs": [".env"], "max_files": 0, "enforce": {"max_files": "warn"}}
    remote, clone = guarded(tmp_path, contract)
    clone.commit({"a": "1"})
    clone.push()
    clone.commit({".env": "1"})
    clone.refused()
    accepted, refused = remote.decisions()
    assert accepted["reason"] == "too many files (a warning only)"
    assert refused["reason"] == "forbidden path"
    assert refused["notes"] == ["too many files", "forbidden path"]


@pytest.mark.parametrize("button", [{"GITEA_PR_ID": "3"}, {"GL_PROTOCOL": "web"}])
def test_a_refused_merge_suggests_no_command_on_its_target(tmp_path, button):
    contract = {"forbidden_globs": [".env"], "max_files": 1, "waivable": ["max_files"]}
    _, clone = guarded(tmp_path, contract)
    clone.commit({".env": "1", "a": "1"})
    assert "drop --branch main" in clone.refused(env={"GITEA_PR_ID": "0"})
    said = clone.refused(env=button)
    assert "forbidden_globs" in broken_fences(said)
    assert "--branch main" not in said


def test_warn_only(pair):
    remote, clone = pair
    fence("server", "install", remote.path, "--warn-only")
    clone.commit({".env": "1"})
    assert "forbidden_globs" in clone.push()
    assert remote.decisions()[-1]["decision"] == "warned"
    fence("server", "install", remote.path)
    clone.commit(TEST)
    clone.refused()


def test_bypass_is_for_listed_pushers(pair):
    remote, clone = pair
    remote.git("config", "--add", "fence.bypasser", "lead")
    remote.git("config", "--add", "fence.bypasser", "admin")
    clone.commit({".env": "1"})
    assert "not listed" in clone.refused(*BYPASS, env={"USER": "lead", "LOGNAME": "lead"})
    assert "give a reason" in clone.refused("-o", "fence.bypass=", env={"GL_USER": "lead"})
    assert "forbidden path" in remote.decisions()[0]["reason"]
    assert "not listed" in remote.decisions()[0]["reason"]
    clone.push(*BYPASS, env={"GL_USER": "lead"})
    last = remote.decisions()[-1]
    assert (last["decision"], last["pusher"], last["reason"]) == ("bypassed", "lead", "hot fix")


@pytest.mark.parametrize(
    ("damage", "expected"),
    [
        ({"fence/contract.json": None}, "lost"),
        ({"fence/contract.json": "{"}, "JSON"),
        ({"fence/settings.json": None}, "fence/settings.json"),
        ({"fence/settings.json": "[]"}, "damaged"),
        ({"fence/settings.json": '{"format": 99}'}, "upgrade"),
    ],
)
def test_a_broken_guard_refuses_and_can_be_bypassed(pair, damage, expected):
    remote, clone = pair
    fence("server", "install", remote.path, "--contract", clone.path / "contract.json")
    remote.write(damage)
    clone.commit(TEST)
    assert expected in clone.refused()
    remote.git("config", "fence.bypasser", getpass.getuser())
    clone.push(*BYPASS)
    assert [each["decision"] for each in remote.decisions()] == ["refused", "bypassed"]


@pytest.mark.parametrize("interpreter", ["/gone/python", "./crashes"])
def test_a_missing_or_crashing_interpreter_refuses(pair, interpreter):
    remote, clone = pair
    remote.write({"crashes": "#!/bin/sh\nkill -SEGV $$\n"})
    (remote.path / "crashes").chmod(0o755)
    hook = remote.path / "hooks/pre-receive"
    hook.write_text(hook.read_text().replace(sys.executable, interpreter))
    clone.commit(TEST)
    clone.refused()


def test_an_unwritable_log_is_said_and_refuses_a_bypass(pair):
    remote, clone = pair
    (remote.path / "fence/decisions.jsonl").unlink()
    (remote.path / "fence/decisions.jsonl").mkdir()
    remote.git("config", "fence.bypasser", getpass.getuser())
    clone.commit(TEST)
    assert "decision log" in clone.push()
    clone.commit({".env": "1"})
    assert "cannot be logged" in clone.refused(*BYPASS)


def test_twenty_pushes_at_once(pair):
    remote, clone = pair
    clone.commit(TEST)
    pushes = [
        subprocess.Popen(["git", "push", "-q", "origin", f"HEAD:refs/heads/b{n}"], cwd=clone.path)
        for n in range(20)
    ]
    assert [push.wait() for push in pushes] == [0] * 20
    raw = (remote.path / "fence/decisions.jsonl").read_text().splitlines()
    assert sorted(json.loads(line)["ref"] for line in raw) == sorted(
        f"refs/heads/b{n}" for n in range(20)
    )


@needs_unix
def test_a_killed_hook_moves_no_ref_and_the_log_stays_readable(pair):
    remote, clone = pair
    clone.push("HEAD:refs/heads/first")
    hook = remote.path / "hooks/pre-receive"
    script, settings = hook.read_text(), remote.path / "fence/settings.json"
    saved = settings.read_bytes()
    # The hook stops at this pipe, so it is certain to be mid-run when it is killed.
    settings.unlink()
    os.mkfifo(settings)
    hook.write_text(script.replace('\n"$python"', '\necho $$ > pid; exec "$python"'))
    clone.commit(TEST)
    push = subprocess.Popen(["git", "push", "-q"], cwd=clone.path)
    with open(settings, "wb"):
        os.kill(int((remote.path / "pid").read_text()), signal.SIGKILL)
        assert push.wait() != 0
    assert remote.rev("main") == clone.rev("HEAD~")

    settings.unlink()
    settings.write_bytes(saved)
    with open(remote.path / "fence/decisions.jsonl", "a") as log:
        log.write('{"format": 1, "time": "20')  # as if killed while writing
    clone.push()
    assert [each["ref"] for each in remote.decisions()] == ["refs/heads/first", "refs/heads/main"]
    assert "line 2" in fence("server", "log", remote.path).said


def test_odd_characters_in_the_servers_path(tmp_path):
    folder = tmp_path / "a:b 'c' \"d\"\né"
    _, clone = guarded(folder, {"max_files": 1, "scope": "commit"})
    clone.git("switch", "-c", "side")
    clone.commit({"src/a.py": None, "src/b.py": (clone.path / "src/a.py").read_text()})
    clone.git("switch", "main")
    clone.commit({"x": "1"})
    clone.git("merge", "--no-edit", "side")
    clone.push()
    clone.commit({"y": "2", "z": "3"})
    assert "max_files" in broken_fences(clone.refused())


@pytest.mark.parametrize("damage", ["{", None])
def test_repairing_lost_settings_drops_neither_pin_nor_contract(pair, tmp_path, damage):
    remote, clone = pair
    (tmp_path / "strict.json").write_text('{"max_files": 1}')
    install = ("server", "install", remote.path)
    contract, base = ("--contract", tmp_path / "strict.json"), ("--base", "fence-base")
    fence(*install, *contract)
    clone.commit({"first": "1"})
    clone.push()
    remote.write({"fence/settings.json": damage})
    before = snapshot(remote.path)

    def flags_asked_for(*given):
        return re.findall(r"(?<!\S)--\w+", fence(*install, *given, code=2).said)

    assert flags_asked_for() == ["--contract", "--base"]
    assert flags_asked_for(*contract) == ["--base"]
    assert flags_asked_for(*base) == ["--contract"]
    assert snapshot(remote.path) == before
    fence(*install, *contract, *base)
    clone.commit({"second": "2"})
    assert "max_files" in broken_fences(clone.refused())


@pytest.mark.parametrize("damage", ["{", None])
def test_lost_settings_that_held_nothing_are_mended_by_a_plain_install(tmp_path, damage):
    remote, clone = guarded(tmp_path)
    remote.write({"fence/settings.json": damage})
    fence("server", "install", remote.path)
    clone.commit(TEST)
    clone.push()
    assert [each["decision"] for each in remote.decisions()] == ["accepted"]


def test_a_later_releases_settings_are_not_overwritten(pair):
    remote, _ = pair
    remote.write({"fence/settings.json": '{"format": 99}'})
    install = ("server", "install", remote.path, "--base", "fence-base")
    assert "upgrade" in fence(*install, code=2).said
    assert (remote.path / "fence/settings.json").read_text() == '{"format": 99}'
    fence("server", "uninstall", remote.path)
    fence(*install)
    stored = json.loads((remote.path / "fence/settings.json").read_text())
    assert stored["pin"] == remote.rev("fence-base")
