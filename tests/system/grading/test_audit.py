import json

import pytest

from support import Repo

BROKEN = "def double(x):\n    return x + 2\n"
FILES = {
    "calc.py": "def double(x):\n    return x * 2\n",
    "tests/test_new.py": (
        "import pytest\nfrom calc import double\n"
        "def test_two(): assert double(2) == 4\n"
        "def test_three(): assert double(3) == 6\n"
        "def test_false(): assert False\n"
        "@pytest.mark.skip\ndef test_skipped(): assert False\n"
    ),
}
TEST = "python -m pytest -q tests/test_new.py::test_"
FIXED = "python -c 'import calc; assert calc.double(3) == 6'"
IS_FOUR = "python -c 'import calc; assert calc.double(2) == 4'"


def proposal(body):
    hunk = f"@@ -1,2 +1,2 @@\n def double(x):\n-    return x + 2\n+    {body}\n"
    return f"--- a/calc.py\n+++ b/calc.py\n{hunk}"


@pytest.fixture
def audit(tmp_path, sandbox):
    repo = Repo.init(tmp_path / "repo")
    repo.commit({"calc.py": BROKEN})
    repo.git("tag", "fence-base")
    repo.commit(FILES)

    def replay(*entries, flags=(), acceptance=FIXED):
        """An entry's `text` is saved as its patch."""
        listed = []
        for number, entry in enumerate(entries):
            listed.append({"id": f"no-{number}", "expect_failure": True, **entry})
            if "text" in entry:
                listed[-1]["patch"] = f"{number}.patch"
                repo.write({f"{number}.patch": listed[-1].pop("text")})
        document = {"acceptance": {"repro": acceptance}, "rejections": listed}
        repo.write({"rejections.json": json.dumps(document)})
        done = repo.fence("audit", "rejections.json", "--format", "json", *flags, code=None)
        report = json.loads(done.out)
        assert done.returncode == (0 if report["ok"] else 1)
        return report

    replay.repo = repo
    return replay


def verdicts(report):
    return [(entry["verdict"], entry["credible"]) for entry in report["rejections"]]


def test_with_a_patch(audit):
    table = [
        (TEST + "two", "return 6", "regression"),
        (TEST + "three", "return x + 1", "does-not-fix"),
        (IS_FOUR, "return 6", "regression"),
        (TEST + "two", "return x + x", "unsupported"),
        (TEST + "missing", "return 6", "inconclusive"),
        (TEST + "skipped", "return 6", "inconclusive"),
        (TEST + "false", "return 6", "inconclusive"),
        (TEST + "two", "return )", "inconclusive"),
        ("no-such-command", "return 6", "inconclusive"),
        ("false", "return 6", "inconclusive"),
    ]
    report = audit(*({"repro": repro, "text": proposal(body)} for repro, body, _ in table))
    credible = ("regression", "does-not-fix")
    assert verdicts(report) == [(verdict, verdict in credible) for *_, verdict in table]
    assert (report["ok"], report["acceptance"]["credible"]) == (False, True)
    breaks = {"repro": IS_FOUR, "text": proposal("return 6")}
    does_not_fix = {"repro": FIXED, "text": proposal("return x + 1")}
    report = audit(breaks, does_not_fix)
    assert (report["ok"], verdicts(report)) == (True, [(verdict, True) for verdict in credible])


def test_without_a_patch(audit):
    table = [
        (TEST + "false", True, True),
        (TEST + "two", False, True),
        (TEST + "two", True, False),
        (TEST + "missing", True, False),
        (TEST + "skipped", False, False),
        ("pytest tests/test_gone.py", True, False),
        ("python gone.py", True, False),
        ("python -m unittest gone", True, False),
        ("no-such-command", True, False),
    ]
    report = audit(*({"repro": repro, "expect_failure": fails} for repro, fails, _ in table))
    assert verdicts(report) == [("unverified", credible) for *_, credible in table]


def test_a_time_out_counts_only_when_expected(audit):
    entry = {"repro": IS_FOUR, "text": proposal("__import__('time').sleep(600)")}
    report = audit(entry | {"expect": "timeout"}, entry, flags=("--timeout", "2"))
    assert verdicts(report) == [("regression", True), ("inconclusive", False)]


def test_a_proposal_cannot_fail_by_planting_a_test(audit):
    planted = "--- /dev/null\n+++ b/tests/test_new.py\n@@ -0,0 +1 @@\n+def test_two(): assert 0\n"
    assert verdicts(audit({"repro": TEST + "two", "text": planted})) == [("unsupported", False)]


def test_patches_cannot_reach_outside(audit, tmp_path):
    (tmp_path / "outside.patch").write_text(proposal("return 6"))
    (audit.repo.path / "link.patch").symlink_to(tmp_path / "outside.patch")
    paths = ("../outside.patch", str(tmp_path / "outside.patch"), "link.patch")
    escape = f"--- /dev/null\n+++ b/../../../../../..{tmp_path}/escaped\n@@ -0,0 +1 @@\n+x\n"
    entries = [{"repro": IS_FOUR, "patch": path} for path in paths]
    report = audit(*entries, {"repro": IS_FOUR, "text": escape})
    assert verdicts(report) == [("inconclusive", False)] * 4
    assert not (tmp_path / "escaped").exists()


def test_acceptance_must_fail_on_the_base_and_something_must_be_rejected(audit):
    assert not audit({"repro": "false"}, acceptance=TEST + "two")["acceptance"]["credible"]
    report = audit(acceptance=TEST + "three")
    assert (report["ok"], report["acceptance"]["credible"]) == (False, True)


def test_text_output_and_a_project_with_no_base(audit):
    audit({"repro": TEST + "false"})
    audit.repo.git("tag", "-d", "fence-base")
    assert (
        "\nno-0: exit=1 credible=true unverified"
        in audit.repo.fence("audit", "rejections.json").out
    )
    audit.repo.fence("audit", "rejections.json", "--base", "nowhere", code=2)


@pytest.mark.parametrize(
    "text", ["", "{", "[]", '{"rejections": 1}', '{"rejections": [{"id": 1}]}']
)
def test_a_malformed_file_is_exit_2(audit, text):
    audit.repo.write({"rejections.json": text})
    assert "rejections.json" in audit.repo.fence("audit", "rejections.json", code=2).said
