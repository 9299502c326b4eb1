"""Scores on projects other than the shipped ones, and on work that goes wrong in odd ways."""

import json

import pytest

from git_fence.grading import scoring
from git_fence.grading.checks.registry import CHECKS
from git_fence.grading.packet.load import load_packet
from git_fence.grading.submission.sources import at_path
from graders import Cohort, row, totals
from support import Repo, fence, require, run, write_files

OLD = "def old(n): return n\n"
FOUR = "".join(f"def times{n}(x): return {n} * x\n" for n in (2, 3, 4, 44))
OLD_TESTS = "from lib import old\n" + "".join(
    f"def test_old_{n}(): assert old({n}) == {n}\n" for n in range(12)
)
# test_times4 is the start of another test's name, which a loose filter would also select.
NEW_TESTS = "from lib import times2, times3, times4, times44\n" + "".join(
    f"def test_times{n}(): assert times{n}(1) == {n}\n" for n in (2, 3, 4, 44)
)
NODE = "node --test --test-reporter=junit --test-reporter-destination=$FENCE_JUNIT"


def packet_of(tmp_path, project, grader, run="python -m pytest -q"):
    """A packet whose one row pays 60 points, a share for each test."""
    Repo.init(tmp_path / "project").commit(project)
    fence("packet", "new", "--from", tmp_path / "project", tmp_path / "packet")
    check = {"check": "tests", "run": run, "held_back": "held-back", "partial": True}
    rubric = json.dumps({"works": {"points": 60, "checks": [check]}})
    write_files(tmp_path / "packet", {"handout/rubric.yaml": rubric})
    write_files(tmp_path / "packet/grader", grader)
    return Cohort(tmp_path / "packet")


@pytest.fixture
def cohort(tmp_path, sandbox):
    project = {"lib.py": OLD, "tests/test_old.py": OLD_TESTS}
    grader = {"reference/lib.py": OLD + FOUR, "held-back/tests/test_new.py": NEW_TESTS}
    return packet_of(tmp_path, project, grader)


def test_only_tests_that_need_work_earn_points(cohort):
    stub = "def times2(x): raise NotImplementedError\ntimes3 = times4 = times44 = times2\n"
    cohort.clone("stub", {"lib.py": OLD + stub})
    cohort.clone("wrong", {"lib.py": OLD + FOUR.replace("44 * x", "0")})
    cohort.clone("breaks", {"lib.py": "def old(n): return n or 1\n" + FOUR})
    assert totals(cohort.grade("stub", "wrong", "breaks")) == {"stub": 0, "wrong": 45, "breaks": 45}


def test_a_stub_earns_nothing_where_the_handed_out_tests_do_not_load(tmp_path, sandbox):
    given = "from lib import times2\n" + OLD_TESTS
    grader = {"reference/lib.py": OLD + FOUR, "held-back/tests/test_new.py": NEW_TESTS}
    cohort = packet_of(tmp_path, {"lib.py": OLD, "tests/test_old.py": given}, grader)
    cohort.clone("stub", {"lib.py": OLD + "times2 = times3 = times4 = times44 = print\n"})
    assert totals(cohort.grade("stub")) == {"stub": 0}


def test_a_function_that_loops_costs_its_own_test(cohort):
    for_ever = "\n  while x: __import__('time').sleep(1)"
    cohort.clone("loops", {"lib.py": OLD + FOUR.replace("return 44 * x", for_ever)})
    card = cohort.grade("loops", "--timeout", "6")["loops"]
    assert (card["total"], card["concerns"]) == (45, [])
    assert "test_times44: timed out" in str(row(card, "works")["evidence"])


def test_a_function_that_kills_the_runner_costs_its_own_test(cohort):
    cohort.clone("kills", {"lib.py": OLD + FOUR.replace("44 * x", "__import__('os')._exit(1)")})
    cohort.clone("dies", {"lib.py": OLD + FOUR + "__import__('os')._exit(1)\n"})
    assert totals(cohort.grade("kills", "dies")) == {"kills": 45, "dies": 0}


def test_a_function_that_loops_in_javascript(tmp_path, sandbox):
    require("node")
    tests = 'const { test } = require("node:test");\nconst lib = require("../lib.js");\n'
    for name in "ab":
        tests += f'test("{name} (1)", () => require("node:assert").equal(lib.{name}(), 1));\n'
    solved = "exports.a = () => 1;\nexports.b = () => 1;\n"
    grader = {"reference/lib.js": solved, "held-back/test/new.test.js": tests}
    cohort = packet_of(tmp_path, {"lib.js": "// to do\n"}, grader, NODE)
    blocks = "exports.a = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);\n"
    cohort.clone("loops", {"lib.js": solved + blocks})
    assert totals(cohort.grade("loops", "--timeout", "4")) == {"loops": 30}


def test_a_fault_of_the_packet_is_pending_with_its_cause(cohort):
    slip = NEW_TESTS + "def test_slip(): assert times2(2) == 5\n"
    write_files(cohort.packet, {"grader/held-back/tests/test_new.py": slip})
    cohort.clone("right")
    scored = row(cohort.grade("right")["right"], "works")
    assert (scored["status"], scored["points"]) == ("pending", None)
    assert "on the reference: test_slip" in str(scored["evidence"])
    assert "test_slip" not in str(scored["feedback"])


def test_a_fault_of_our_own_is_pending_with_its_cause(cohort, sandbox, monkeypatch):
    def raises(*_, **__):
        raise KeyError("ours")

    source = at_path(cohort.clone("right").path)
    packet = load_packet(str(cohort.packet))
    for patch in (
        lambda: monkeypatch.setitem(CHECKS, "tests", raises),
        lambda: monkeypatch.setattr(scoring, "measure", raises),
    ):
        monkeypatch.undo()  # or the first fault would answer for the second
        patch()
        (scored,) = scoring.score(packet, source, sandbox, 20).rows
        assert scored.status == "pending"
        assert "KeyError: 'ours'" in scored.evidence[0]


def test_a_strawman_is_left_to_a_person(new_packet):
    cohort = Cohort(new_packet("rejection-file"))
    checks = [{"check": "rejections"}, {"check": "pytest", "held_back": "held-back"}]
    rubric = json.dumps({"shown": {"points": 30, "checks": checks}})
    write_files(cohort.packet, {"handout/rubric.yaml": rubric})
    start = (cohort.packet / "handout/src/billing.py").read_text()
    strawman = start.replace("return [round(", "return None and [round(")
    scratch = Repo(cohort.packet / "handout").clone(cohort.root / "scratch")
    scratch.write({"src/billing.py": strawman})
    entry = {"id": "none", "patch": "proposals/none.patch"}
    entry["repro"] = "pytest -q tests/test_billing.py::test_an_even_split"
    files = {
        "proposals/none.patch": run("git", "diff", cwd=scratch.path).out,
        "rejections.json": json.dumps({"rejections": [entry]}),
    }
    cohort.clone("theatre", files)
    cohort.clone("real")
    cards = cohort.grade("theatre", "real")
    assert row(cards["theatre"], "shown")["status"] == "pending"
    assert "regression" in str(row(cards["theatre"], "shown")["evidence"])
    assert cards["real"]["total"] == 30


def test_verify_warns_when_no_test_can_be_planted(tmp_path, sandbox):
    require("node")
    test = 'require("node:test").test("a", () => require("assert").equal(require("./a"), 1));\n'
    grader = {"reference/a.js": "module.exports = 1;\n", "held-back/b.test.js": test}
    cohort = packet_of(tmp_path, {"a.js": "module.exports = 0;\n", "a.test.js": test}, grader, NODE)
    assert "must_fail" in fence("packet", "verify", cohort.packet, code=None).out
