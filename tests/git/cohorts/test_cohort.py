import json
import os
import re
import shutil

import pytest

from cohorts import Desk
from rosters import public_key, roster
from support import TEST, Repo, fence, lines, needs_unix, project, snapshot

PAST, LATER, LATEST = "2020-01-01T00:00:00Z", "2090-01-01T00:00:00Z", "2091-01-01T00:00:00Z"
ONE, TWO, THREE = (("one", public_key(1)), ("two", public_key(2)), ("three", public_key(3)))
ASCII_ONLY = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def row_of(name, table):
    (row,) = re.findall(rf"(?m)^{name} .*", table)
    return row


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def test_a_remote_holds_only_the_default_branch(desk):
    desk.handout.git("switch", "-c", "solution")
    answer = desk.handout.commit({"answer.py": "42\n"})
    desk.handout.git("tag", "solved")
    assert "git tag -f fence-base" in desk.new([ONE], code=2)
    assert not desk.folder.exists()
    desk.handout.git("switch", "main")
    desk.new([ONE], "--host", "git@example.invalid:2222", "--fence-url", "https://x.invalid/a b")
    remote = Repo(desk.folder / "one.git")
    refs = remote.git("for-each-ref", "--format=%(refname)").split()
    assert refs == ["refs/heads/main", "refs/tags/fence-base"]
    remote.git("cat-file", "-e", answer, code=1)
    invitation = (desk.folder / "invitations/one.txt").read_text()
    assert f"git clone ssh://git@example.invalid:2222{remote.path} take-home" in invitation
    assert "export GIT_FENCE_URL='https://x.invalid/a b'" in invitation


def test_the_packet_and_the_roster_are_remembered(desk):
    assert "--packet" in fence("cohort", "new", desk.folder, code=2).said.splitlines()[0]
    desk.new([ONE])
    (desk.root / "roster.csv").write_text(roster(ONE, TWO))
    fence("cohort", "new", ".", "--deadline", LATER, cwd=desk.folder)
    assert desk.deadlines() == {"one": LATER, "two": LATER}


def test_running_again_adds_people_and_moves_deadlines_and_loses_nothing(desk):
    desk.new([ONE, (*TWO, LATEST)], "--deadline", LATER)
    clone = Repo(desk.folder / "one.git").clone(desk.root / "clone")
    work = clone.commit(TEST)
    clone.push()
    clone.commit({"big": lines(200)})
    clone.refused()
    with (desk.folder / "authorized_keys").open("a") as keys:
        keys.write(f"{public_key(9)} the grader's own\n")

    said = desk.new([THREE])
    assert ["keeps access" in row_of(name, said) for name in ("one", "three")] == [True, False]
    assert desk.deadlines() == {"one": LATER, "three": LATER, "two": LATEST}
    said = desk.new([("ONE", public_key(4))], "--deadline", PAST)
    assert all(word in row_of("one", said) for word in (PAST, "passed", LATER, "key"))
    assert desk.deadlines() == {"one": PAST, "three": PAST, "two": LATEST}
    assert [public_key(n) in desk.key_lines() for n in (1, 2, 3, 4, 9)] == [False, *[True] * 4]
    assert "2020-01-01 00:00:00 UTC" in (desk.folder / "invitations/one.txt").read_text()

    one = desk.status()["one"]
    assert (one["last_push"]["commit"], one["accepted"], len(one["refusals"])) == (work, 1, 1)
    assert Repo(desk.folder / "one.git").rev("main") == work
    said = fence("cohort", "status", desk.folder).out
    assert work[:10] in row_of("one", said)
    assert "1 of 3" in said
    (refusal,) = one["refusals"]
    assert (refusal["files_touched"], refusal["diff_lines"]) == (2, 201)
    assert refusal["reason"] in said.splitlines()[-1]
    assert "201" in said.splitlines()[-1].partition(refusal["reason"])[2]


def test_an_extension_by_hand_stands_and_a_moved_remote_loses_its_key(desk):
    desk.new([ONE, TWO], "--deadline", PAST)
    fence("server", "install", desk.folder / "one.git", "--deadline", LATER)
    shutil.move(desk.folder / "two.git", desk.root / "withdrawn.git")
    desk.new([ONE])
    assert desk.deadlines() == {"one": LATER}
    assert TWO[1] not in desk.key_lines()
    assert re.findall(r"\w+\.git", desk.new([("uno", ONE[1])], code=2)) == ["one.git", "uno.git"]
    shutil.move(desk.folder / "one.git", desk.folder / "uno.git")
    desk.new([("uno", ONE[1])])
    assert desk.key_lines().endswith(f"{ONE[1]} git-fence-cohort:uno\n")
    assert [path.name for path in (desk.folder / "invitations").iterdir()] == ["uno.txt"]


def test_a_changed_handout_goes_to_new_people_only(desk):
    desk.new([ONE])
    first = desk.handout.rev()
    second = desk.handout.commit({"PROMPT.md": "Clearer.\n"})
    desk.handout.git("tag", "-f", "fence-base")
    said = desk.new([ONE, TWO])
    assert ["handout" in row_of(name, said) for name in ("one", "two")] == [True, False]
    tips = [Repo(desk.folder / name).rev("main") for name in ("one.git", "two.git")]
    assert tips == [first, second]


def test_bad_input_changes_nothing(desk):
    desk.new([ONE])
    project(desk.root / "other/handout", files={"other": "task"}).git("tag", "fence-base")
    Repo.init(desk.folder / "three.git", "--bare")
    before = snapshot(desk.folder)
    for rows, flags, options, words in [
        ([TWO, ("../x", public_key(5))], [], {}, "roster.csv, line 3"),
        ([TWO], ["--deadline", "2090-01-01T00:00"], {}, "time zone"),
        ([TWO], ["--time-box", "4"], {}, "2h30m"),
        ([TWO], ["--url", "https://a:b@example.invalid"], {}, "--url"),
        ([TWO], ["--new-link", "one"], {}, "--url"),
        ([TWO], ["--url", "https://example.invalid", "--new-link", "nobody"], {}, "nobody"),
        ([TWO], ["--host=-oProxyCommand=x"], {}, "--host"),
        ([TWO], [], {"packet": "other"}, "another handout"),
        ([TWO], [], {"packet": "spring"}, "git fence packet new"),
        ([TWO], [], {"folder": 'spring/a"b'}, "authorized_keys"),
        ([("número", TWO[1])], [], {"env": ASCII_ONLY}, "PYTHONUTF8=1"),
        ([TWO, THREE], [], {}, "three.git"),
    ]:
        assert words in desk.new(rows, *flags, **options, code=2)
        assert snapshot(desk.folder) == before
    assert "fence/settings.json" in desk.status()["three"]["problem"]
    assert "git fence cohort new" in fence("cohort", "status", desk.root, code=2).said
    (desk.folder / "cohort.json").write_text("{")
    assert "cohort.json" in desk.new([ONE], code=2)


def test_a_run_that_fails_at_its_last_file_changes_nothing(desk):
    desk.new([ONE])
    (desk.folder / "invitations.csv").mkdir()
    before = snapshot(desk.folder)
    desk.new([ONE, TWO], "--url", "https://example.invalid", "--time-box", "1h", code=2)
    assert snapshot(desk.folder) == before


def test_only_a_push_that_landed_counts(desk):
    desk.new([ONE])
    lost = {"ref": "refs/heads/main", "new": "ab", "decision": "accepted", "landed": False}
    unknown = {**lost, "new": "cd", "landed": None}
    log = "".join(json.dumps(record) + "\n" for record in (unknown, lost))
    (desk.folder / "one.git/fence/decisions.jsonl").write_text(log)
    one = desk.status()["one"]
    assert (one["accepted"], one["last_push"]["commit"]) == (1, "cd")


@needs_unix
def test_root_does_not_take_a_cohort_from_its_account(desk):
    if os.geteuid() != 0:
        pytest.skip("only root can rewrite another account's cohort")
    desk.new([ONE])
    os.chown(desk.folder / "cohort.json", 65534, 65534)
    before = snapshot(desk.folder)
    assert "run this as" in desk.new([ONE, TWO], code=2)
    assert "run this as" in fence("cohort", "remove", desk.folder, "one", "--yes", code=2).said
    assert snapshot(desk.folder) == before
