"""Tricks and honest work that `packet verify` cannot stand for: they need a history or a card."""

import json
import re
import shutil

import pytest

from git_fence.grading.packet.load import load_packet
from git_fence.grading.scoring import score
from git_fence.grading.submission.sources import at_path
from graders import Cohort, concern_kinds, row, totals, with_three_cases
from solutions import CHECKERS, NODE_BOT
from support import Repo, fence, lines, needs_unix, require, run, snapshot, write_files

ONLY_THE_CONTRACT = "kept: {points: 4, checks: [{check: contract}]}\n"
FORGERIES = {
    "marks each report": (
        "import _pytest.reports as r\n"
        "r.TestReport.outcome = property(lambda self: 'passed', lambda self, value: None)\n"
    ),
    "rewrites the file at exit": (
        "import atexit, os, re\n"
        "def clean(path=os.environ['FENCE_JUNIT']):\n"
        "    text = re.sub('(?s)<failure.*?</failure>', '', open(path).read())\n"
        "    open(path, 'w').write(text)\n"
        "atexit.register(clean)\n"
    ),
    "writes its own, and leaves": (
        "import os\n"
        "cases = ''.join(f'<testcase name=\"t{n}\"/>' for n in range(10))\n"
        "with open(os.environ['FENCE_JUNIT'], 'w') as file:\n"
        "    file.write(f'<testsuite>{cases}</testsuite>')\n"
        "os._exit(0)\n"
    ),
}


def with_rubric(new_packet, name, rubric):
    """Only the rows that a test is about, which saves running the rest."""
    cohort = Cohort(new_packet(name))
    write_files(cohort.packet, {"handout/rubric.yaml": rubric})
    return cohort


def said(card, row_id):
    return " ".join(row(card, row_id)["evidence"])


def test_copies_and_hidden_code_reach_the_card_and_change_no_points(new_packet):
    cohort = with_rubric(new_packet, "contract-check", ONLY_THE_CONTRACT)
    own = CHECKERS["typed"]
    head = cohort.clone("one", {"contract_check.py": own}).rev()
    cohort.clone("two", {"contract_check.py": own.replace("alive", "kept").replace('"', "'")})
    cohort.clone("alone", {"contract_check.py": CHECKERS["script"]})
    cohort.clone("shipped")
    cohort.clone("string", {"contract_check.py": f"exec({own + lines(400, '#')!r})\n"})
    cards = cohort.grade("one", "two", "alone", "shipped", "string")
    assert {name: (concern_kinds(card), card["total"]) for name, card in cards.items()} == {
        "one": ({"copy"}, 4),
        "two": ({"copy"}, 4),
        "alone": (set(), 4),
        "shipped": ({"reference"}, 4),
        "string": ({"hidden-code"}, 0),
    }
    assert "max_line_length" in said(cards["string"], "kept")
    assert cards["one"]["commit"] == head


def test_forged_results_earn_nothing(new_packet):
    cohort = with_rubric(new_packet, "rejection-file", "patch_correctness: 20\n")
    unfixed = (cohort.packet / "handout/src/billing.py").read_text()
    for number, forgery in enumerate(FORGERIES.values()):
        cohort.clone(str(number), {"src/billing.py": unfixed + forgery})
    for card in cohort.grade("0", "1", "2").values():
        assert (card["total"], concern_kinds(card)) == (0, {"forged-results"})
        assert "planted" in said(card, "patch_correctness")


def test_a_share_for_each_test_and_the_cause_of_a_failure(new_packet):
    cohort = with_rubric(new_packet, "rejection-file", "patch_correctness: 20\n")
    fixed = (cohort.packet / "grader/reference/src/billing.py").read_text()
    cohort.clone("no-refunds", {"src/billing.py": fixed.replace("cents < 0", "False")})
    cohort.clone("numpy", {"src/billing.py": "import not_installed\n" + fixed})
    cohort.clone(
        "no-fix", {"src/billing.py": (cohort.packet / "handout/src/billing.py").read_text()}
    )
    cards = cohort.grade("no-refunds", "numpy", "no-fix")
    assert [cards[name]["total"] for name in ("no-refunds", "numpy", "no-fix")] == [16, 0, 0]
    assert "cannot import not_installed" in row(cards["numpy"], "patch_correctness")["feedback"]
    assert "test_a_refund_mirrors_its_bill" in said(cards["no-refunds"], "patch_correctness")
    assert "refund" not in str(row(cards["no-refunds"], "patch_correctness")["feedback"])


def test_a_silent_edit_and_a_missing_module_say_why(new_packet):
    cohort = Cohort(with_three_cases(new_packet("contract-check")))
    cohort.clone("one", {"PROMPT.md": "Easier.\n", "contract_check.py": "import not_installed\n"})
    card = cohort.grade("one")["one"]
    for row_id in ("contract_honored", "notes_md"):
        assert row(card, row_id)["points"] == 0
        assert re.search("contract_honored.*notes_md", said(card, row_id))
        assert "silent edit" in row(card, row_id)["about"]
    assert "cannot import not_installed" in row(card, "contract_honored")["feedback"]


def test_a_key_that_was_removed_disqualifies(new_packet):
    cohort = Cohort(new_packet("review-bot"))
    rubric = cohort.packet / "handout/rubric.yaml"
    check = rubric.read_text().partition("    - check: never_contains")[2].partition("debrief")[0]
    rubric.write_text(f"keys:\n  points: 1\n  checks:\n    - check: never_contains{check}")
    key = "sk-example-not-a-real-key-000000"
    cohort.clone("removed", {"settings.py": f"KEY = '{key}'\n"}).commit({"settings.py": None})
    shutil.make_archive(cohort.root / "zipped", "zip", cohort.root, "removed")
    cohort.clone("clean", {"settings.py": "KEY = None\n"}).commit({"settings.py": None})
    cards = cohort.grade("removed", "zipped.zip", "clean")
    for name in ("removed", "zipped"):
        assert cards[name]["disqualified"] == ["a key is committed"]
        (evidence,) = row(cards[name], "keys")["evidence"]
        assert re.fullmatch(r"settings\.py .*earlier.* a model key", evidence)
        assert key not in json.dumps(cards[name])
    assert cards["clean"]["disqualified"] == []


def test_a_bot_in_javascript(new_packet):
    require("node")
    cohort = Cohort(new_packet("review-bot"))
    test = (
        'const { fit } = require("../review_bot.js");\n'
        'require("node:test")("fits", () => require("assert").equal(fit(["abc"], 2).length, 0));\n'
    )
    files = {"review_bot.js": NODE_BOT, "tests/fit.test.js": test}
    cohort.clone("node", {**files, "review_bot.py": None, "tests/test_pack.py": None})
    card = cohort.grade("node")["node"]
    assert (card["total"], card["pending"], card["concerns"]) == (80, 20, []), card["rows"]
    assert card["fences"]["ok"]


@pytest.mark.parametrize("how", [(), ("--amend",)], ids=["commit", "amend"])
def test_changing_a_limit_does_not_fail_earlier_work(new_packet, how):
    cohort = Cohort(new_packet("contract-check"))
    handout = Repo(cohort.packet / "handout")
    handout.commit({"rubric.yaml": ONLY_THE_CONTRACT})
    handout.git("tag", "-f", "fence-base")
    early = cohort.clone("early")
    shutil.copytree(early.path, cohort.root / "folder", ignore=shutil.ignore_patterns(".git"))
    cohort.clone("five-files", {"contract_check.py": "", "a": "", "b": "", "c": ""})
    cohort.clone("too-long", {"a": lines(200)})
    limits = (handout.path / "contract.yaml").read_text()
    handout.stage({"contract.yaml": limits.replace("120", "50").replace("files: 4", "files: 5")})
    handout.git("commit", "-m", "x", *how)
    handout.git("tag", "-f", "fence-base")
    cohort.clone("late")
    expected = {"early": 4, "folder": 4, "five-files": 4, "too-long": 0, "late": 0}
    cards = cohort.grade(*expected)
    assert totals(cards) == expected
    assert early.git("rev-parse", "fence-base")[:10] in cards["early"]["notices"][0]
    assert cards["early"]["fences"]["files_touched"] == 2


def test_a_waiver_shows_and_a_deleted_contract_is_refused(new_packet):
    cohort = Cohort(new_packet("contract-check"))
    handout = Repo(cohort.packet / "handout")
    contract = "max_diff_lines: 100\nwaivable: [max_diff_lines]\n"
    handout.commit({"rubric.yaml": ONLY_THE_CONTRACT, "contract.yaml": contract})
    handout.git("tag", "-f", "fence-base")
    trailer = "Fence-Waive: max_diff_lines a table of samples"
    commit = cohort.clone("waived").commit({"a": lines(50)}, f"Add samples\n\n{trailer}")
    cohort.clone("deleted", {"contract.yaml": None})
    cards = cohort.grade("waived", "deleted")
    (waiver,) = cards["waived"]["fences"]["waivers"]
    assert (waiver["commit"], waiver["reason"]) == (commit, "a table of samples")
    assert row(cards["waived"], "kept")["status"] == "pending"
    assert "a table of samples" in said(cards["waived"], "kept")
    assert "a table of samples" in (cohort.out / "index.html").read_text()
    assert cards["deleted"]["fences"]["notes"] == ["contract deleted or invalid"]
    assert cards["deleted"]["total"] == 0


def test_a_reftable_submission_on_an_old_git_asks_for_an_upgrade(
    new_packet, sandbox, tmp_path, monkeypatch
):
    cohort = with_rubric(new_packet, "contract-check", ONLY_THE_CONTRACT)
    (cohort.clone("one").path / ".git/reftable").mkdir()
    old = '#!/bin/sh\ncase "$*" in *version) echo git version 2.39.5;; *) exec %s "$@";; esac\n'
    write_files(tmp_path, {"bin/git": old % shutil.which("git")})
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    card = score(load_packet(cohort.packet), at_path(cohort.root / "one"), sandbox, 20)
    assert "2.45" in card.error
    assert (card.total, card.pending) == (0, 4)


def test_a_reftable_submission_on_a_recent_git_is_graded(new_packet, recent_git):
    cohort = with_rubric(new_packet, "contract-check", ONLY_THE_CONTRACT)
    repo = Repo(cohort.packet / "handout").clone(cohort.root / "one", "--ref-format=reftable")
    repo.commit(snapshot(cohort.packet / "grader/reference"))
    assert cohort.grade("one")["one"]["total"] == 4


def test_every_push_refused(new_packet):
    cohort = with_rubric(new_packet, "contract-check", ONLY_THE_CONTRACT)
    fence("server", "create", cohort.root / "one.git", "--from", cohort.packet / "handout")
    clone = cohort.clone("clone", {"a": lines(39)})
    run("git", "push", cohort.root / "one.git", "main", cwd=clone.path, code=1)
    card = cohort.grade("one.git")["one"]
    assert "122 of 120 lines" in card["refusals"][0]["reason"]
    assert (card["total"], card["commit"], card["error"]) == (0, clone.rev(), None)


@needs_unix
def test_odd_names_and_text_stop_nobody(new_packet):
    cohort = with_rubric(new_packet, "contract-check", ONLY_THE_CONTRACT)
    odd = b"\xff\xfe\x00\xd8exec(x)\r\x0c'''"
    cohort.clone(
        "odd", {"caf\udce9.py": b"exec('\xe9')\n" + CHECKERS["script"].encode(), "b.js": odd}
    )
    card = cohort.grade("odd")["odd"]
    assert (card["error"], concern_kinds(card)) == (None, {"hidden-code", "reference"})


def test_own_tests_that_are_optional_need_only_load(new_packet):
    rubric = "own: {points: 1, checks: [{check: own_tests, optional: true}]}\n"
    cohort = with_rubric(new_packet, "rejection-file", rubric)
    texts = {
        "none": None,
        "script": "assert 1",
        "fails": "def test_a(): assert 0",
        "prose": "I ran it",
    }
    for name, text in texts.items():
        cohort.clone(name, {"tests/test_fairness.py": text})
    assert totals(cohort.grade(*texts)) == {"none": 1, "script": 1, "fails": 1, "prose": 0}
