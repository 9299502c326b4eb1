"""Which work is graded, whose name shows where, and the grader's own points."""

import csv
import json
import re
import shutil

import pytest
import yaml

from graders import Cohort, row, with_no_runs, with_three_cases
from support import Repo, fence, lines, snapshot, write_files


@pytest.fixture
def cohort(new_packet):
    return Cohort(with_no_runs(new_packet("contract-check")))


def flags_of(cohort, name):
    table = csv.DictReader((cohort.out / "cohort.csv").read_text().splitlines())
    return {line["name"]: line["flags"] for line in table}[name]


def test_later_work_is_named_and_ref_grades_it_or_a_tip_that_was_forced_away(cohort):
    fence("server", "create", cohort.root / "one.git", "--from", cohort.packet / "handout")
    repo = cohort.clone("clone")
    repo.git("remote", "set-url", "origin", cohort.root / "one.git")
    first = repo.rev()
    repo.push("main")
    repo.git("commit", "--amend", "-m", "again")
    repo.push("--force", "main")
    second, later = repo.rev(), repo.commit({"TOOLS.md": "More.\n"})
    repo.push("HEAD:refs/heads/final")
    card = cohort.grade("one.git")["one"]
    assert (card["commit"], card["later_work"]) == (second, ["final"])
    assert "final" in flags_of(cohort, "one")
    assert "--ref" in cohort.said

    write_files(cohort.out, {"one/manual.yaml": "tools_md: 1.5\n"})
    card = cohort.grade("one.git", "--ref", "final")["one"]
    assert (card["commit"], row(card, "tools_md")["points"]) == (later, 1.5)
    assert second[:10] in card["overruled"]["tools_md"]["stale"]
    assert second[:10] in row(card, "tools_md")["evidence"][-1]
    assert "tools_md" in cohort.said
    write_files(cohort.out, {"one/manual.yaml": "tools_md: 1\n"})
    card = cohort.grade()["one"]
    assert (row(card, "tools_md")["points"], card["overruled"]["tools_md"]["stale"]) == (1, None)
    assert "tools_md" not in cohort.said
    assert cohort.grade("one.git", "--ref", first)["one"]["commit"] == first


def test_a_waiver_is_flagged_and_its_reason_shown(cohort):
    handout = Repo(cohort.packet / "handout")
    contract = (handout.path / "contract.yaml").read_text()
    handout.commit({"contract.yaml": f"{contract}waivable: [max_diff_lines]\n"})
    handout.git("tag", "-f", "fence-base")
    repo = cohort.clone("one", {"tests/data.txt": lines(120)})
    repo.fence("waive", "max_diff_lines", "-m", "a <b>fixture")
    assert row(cohort.grade("one")["one"], "contract_honored")["status"] == "pending"
    assert "max_diff_lines" in flags_of(cohort, "one")
    for page in ("index.html", "one/feedback.html"):
        assert "a &lt;b&gt;fixture" in (cohort.out / page).read_text()


def test_blind_output_holds_no_name(new_packet):
    cohort = Cohort(with_three_cases(new_packet("contract-check")))
    signed = {
        "TOOLS.md": "Assistant: none. Quillon Zarvex, qz77@mail.invalid, /home/qzhome/task\n",
        "tests/test_zarvex.py": "def test_by_wexlund():\n    pass\n",
    }
    repo = cohort.clone("Quillon-Zarvex", signed)
    repo.git("commit", "--amend", "--no-edit", "--author", "Wexlund <qz77@mail.invalid>")
    repo.git("branch", "-m", "qzbranch")
    repo.git("bundle", "create", "../Yorvath.bundle", "HEAD")
    zipped = cohort.clone("zipped", {"TOOLS.md": "By Ostrevan\n", "contract_check.py": None})
    zipped.git("commit", "--amend", "--no-edit", "--author", "Ostrevan <o@mail.invalid>")
    shutil.make_archive(zipped.path, "zip", cohort.root, "zipped")
    write_files(cohort.root, {"Umbrix.zip": "not a zip"})
    sources = ["Quillon-Zarvex", "Yorvath.bundle", "Umbrix.zip", "zipped.zip"]
    cards = cohort.grade(*sources, "--blind")
    listing = cohort.root / "out-names.csv"
    people = list(csv.DictReader(listing.read_text("utf-8-sig").splitlines()))
    alias = {each["name"]: each["alias"] for each in people}
    assert sorted(alias.values()) == sorted(cards)
    copied = {"kind": "copy", "other": alias["Yorvath"]}
    assert any(copied.items() <= c.items() for c in cards[alias["Quillon-Zarvex"]]["concerns"])

    assert cohort.grade(*reversed(sources)).keys() == cards.keys()  # the flag was forgotten
    everything = f"{cohort.said} {snapshot(cohort.out)}".lower()
    assert "tests/test_redacted.py" in everything
    names = "quillon zarvex wexlund qz77 qzhome qzbranch yorvath umbrix ostrevan"
    assert [name for name in names.split() if name in everything] == []

    listing.unlink()
    assert cohort.grade().keys() == cards.keys()
    cohort.grade(*sources, code=2)
    assert str(listing) in cohort.said
    shutil.rmtree(cohort.out)
    cohort.grade("Umbrix.zip")
    cohort.grade("Umbrix.zip", "--blind", code=2)
    assert "--out" in cohort.said


def test_feedback_shows_nobody_else_no_concern_and_no_held_back_case(new_packet):
    cohort = Cohort(with_three_cases(new_packet("contract-check")))
    checker = (cohort.packet / "grader/reference/contract_check.py").read_text()
    for name in ("first", "rival"):
        cohort.clone(name, {"contract_check.py": checker.replace("fnmatchcase(", "max(")})
    card = cohort.grade("first", "rival")["first"]
    assert re.search("copy.*rival", flags_of(cohort, "first"))
    index, feedback = ((cohort.out / n).read_text() for n in ("index.html", "first/feedback.html"))
    cases = yaml.safe_load((cohort.packet / "grader/cases.yaml").read_text())["cases"]
    failed = [case for case in cases if case in str(card["rows"])]
    assert failed
    for secret in ("rival", "concern", *failed):
        assert secret in index
        assert secret not in feedback.lower()
    assert "cases right" in feedback
    assert card["commit"] in feedback

    shutil.rmtree(cohort.out / "rival")
    cohort.grade()
    assert "rival" not in (cohort.out / "index.html").read_text()


def test_points_files_are_merged_by_time_and_a_bad_one_changes_nothing(cohort):
    cohort.clone("one")
    card = cohort.grade("one")["one"]

    def saved(file, *marks, packet=card["packet"]):
        common = {"name": "one", "row": "tools_md", "max": 2, "work": card["commit"]}
        marks = [{**common, "time": "2030-01-01T00:00:00Z", **mark} for mark in marks]
        text = json.dumps({"format": 1, "packet": packet, "marks": marks})
        write_files(cohort.root, {file: text})
        return file

    saved("out/points (1).json", {"points": 1, "time": "2031-01-01T00:00:00Z"})
    older = saved("older.json", {"points": 0}, {"row": "no_network", "points": 0}, {"name": "gone"})
    assert cohort.grade("--points", older)["one"]["total"] == 7
    assert " gone " in cohort.said
    assert cohort.grade()["one"]["total"] == 7

    before = snapshot(cohort.out)
    write_files(cohort.root, {"cut.json": "{"})
    for file, words in [
        ("cut.json", "JSON"),
        (saved("high.json", {"points": 3}), "one: tools_md:"),
        (saved("low.json", {"points": -1}), "marks.0.points"),
        (saved("other.json", packet="0" * 40), "another packet"),
    ]:
        cohort.grade("one", "--points", file, code=2)
        assert words in cohort.said
        assert snapshot(cohort.out) == before


def test_moving_the_handouts_tag_keeps_earlier_cards(cohort):
    cohort.grade(code=2)
    assert "no scores" in cohort.said
    cohort.clone("one")
    cohort.grade("one")
    handout = Repo(cohort.packet / "handout")
    handout.commit({"HINT.md": "Read it twice.\n"})
    handout.git("tag", "-f", "fence-base")
    cohort.grade()
    assert "one,10,10,0" in (cohort.out / "cohort.csv").read_text()


def test_a_folder_from_the_first_release_opens_and_takes_points(cohort):
    said = "points from manual.yaml; the checks said pending"
    rows = [
        {"id": "notes_md", "points": 1, "max": 1, "status": "manual", "evidence": [said]},
        {"id": "tools_md", "points": None, "max": 2, "status": "pending", "evidence": ["Enough?"]},
    ]
    old = {
        **{"total": 1, "max": 3, "pending": 2, "name": "one", "source": "/gone", "format": 1},
        **{"packet": Repo(cohort.packet / "handout").rev(), "rows": rows, "sandboxed": True},
        **{"error": None, "notices": [], "disqualified": [], "fences": None},
        **{"prompt_diff": "", "tools": "", "rejections": []},
    }
    typed = "notes_md: 1\ntools_md: 1.5\n"
    write_files(cohort.out, {"one/score.json": json.dumps(old), "one/manual.yaml": typed})
    card = cohort.grade()["one"]
    assert (card["total"], card["pending"], row(card, "notes_md")["evidence"]) == (2.5, 0, [said])
    assert "Enough?" not in (cohort.out / "one/feedback.html").read_text()
