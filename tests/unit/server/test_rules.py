"""Deadlines, stored settings, the log's reader, and who a forge says is pushing."""

import json
import tracemalloc
from contextlib import redirect_stdout
from datetime import UTC, datetime, timedelta

import pytest

from git_fence.errors import FenceError
from git_fence.server import deadline, forges, kept, log, log_report, settings
from support import write_files


@pytest.mark.parametrize(
    "text",
    [
        "2030-06-01T17:00+02:00",
        "2030-06-01 15:00:00Z",
        " 2030-06-01t15:00z\n",
        "2030-06-01T08:00:00.9-0700",
        "2030-06-02T00:00+09",
        "20300601T150000Z",
    ],
)
def test_spellings_of_one_moment(text):
    assert deadline.format_time(deadline.parse_time(text)) == "2030-06-01T15:00:00Z"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2030-06-01T17:00", "no time zone"),
        ("2030-06-01", "no time zone"),
        ("2030-06-01+02:00", "no time zone"),
        ("01/06/2030 17:00Z", "not an ISO 8601"),
        ("2030-06-01T17:00 CET", "not an ISO 8601"),
        ("2030-02-30T17:00Z", "not an ISO 8601"),
        ("9999-12-31T23:59-05:00", "not an ISO 8601"),
        ("", "not an ISO 8601"),
    ],
)
def test_a_doubtful_time_is_refused(text, cause):
    with pytest.raises(FenceError, match=cause):
        deadline.parse_time(text)


def test_a_deadline_passes():
    now, minute = datetime.now(UTC), timedelta(minutes=1)
    assert deadline.has_passed(deadline.format_time(now - minute))
    assert not deadline.has_passed(deadline.format_time(now + minute))


def test_settings_of_each_format(tmp_path):
    first = {"contract": None, "pin": "a" * 40, "warn_only": False, "added_push_options": True}
    write_files(tmp_path, {"fence/settings.json": json.dumps({"format": 1, **first})})
    assert settings.load(tmp_path) == settings.Settings(**first)
    for added in ({"deadline": "2030-06-01T15:00:00Z"}, {"policy": "/etc/policy.yaml"}):
        stored = settings.Settings(**first, **added)
        assert json.loads(stored.serialise())["format"] == 2
        write_files(tmp_path, {"fence/settings.json": stored.serialise()})
        assert settings.load(tmp_path) == stored
    write_files(tmp_path, {"fence/settings.json": json.dumps({"format": 2, **first})})
    with pytest.raises(settings.SettingsLost):
        settings.load(tmp_path)


@pytest.mark.parametrize(
    ("env", "name"),
    [
        ({"GL_USERNAME": "lead", "USER": "git"}, "lead"),
        ({"GL_USER": "lead", "USER": "git"}, "lead"),
        ({"GITEA_PUSHER_NAME": "owner"}, "owner"),
        ({"GITEA_PUSHER_NAME": "owner", "GITEA_DEPLOY_KEY_ID": "0"}, "owner"),
        ({"GITEA_PUSHER_NAME": "owner", "GITEA_DEPLOY_KEY_ID": "7"}, "deploy-key:7"),
    ],
)
def test_the_pushers_name(env, name):
    assert forges.pusher(env) == name


def test_the_servers_own_refs():
    assert all(map(kept.is_ours, ["refs/fence", "refs/fence/kept/a", "refs/FENCE/x"]))
    assert not any(map(kept.is_ours, ["refs/fences/x", "refs/heads/fence/x"]))


def test_damaged_lines_are_named_and_skipped(tmp_path):
    write_files(tmp_path, {"fence/decisions.jsonl": b'{"n": 1}\r\n\n[]\n\xff\n{"n": 2}\n{"n'})
    damaged = []
    assert [record["n"] for record in log.read(tmp_path, damaged.append)] == [1, 2]
    assert damaged == [3, 4, 6]


@pytest.mark.parametrize("printer", [log_report.print_as_json, log_report.print_as_table])
def test_the_log_is_never_held_whole(tmp_path, printer):
    line = json.dumps({"ref": "refs/heads/main", "notes": ["x" * 5000]}) + "\n"
    write_files(tmp_path, {"fence/decisions.jsonl": line * 1200})
    with open(tmp_path / "out", "w") as out, redirect_stdout(out):
        tracemalloc.start()
        printer(tmp_path)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert (tmp_path / "out").read_text().count("refs/heads/main") == 1200
    assert peak < len(line) * 200


def test_an_empty_log_is_an_empty_array(tmp_path, capsys):
    write_files(tmp_path, {"fence/decisions.jsonl": ""})
    log_report.print_as_json(tmp_path)
    assert json.loads(capsys.readouterr().out) == []
