import csv
import json
import re
import shutil
import stat
import zipfile
from html.parser import HTMLParser

import pytest

from graders import Cohort, row, with_no_runs, with_three_cases
from support import Repo, fence, lines, snapshot, write_files

ALWAYS_OK = (
    "import json\nprint(json.dumps(dict(ok=True, files_touched=2, diff_lines=3,"
    " forbidden_hits=[], missing_tests=False, notes=[])))\n"
)


@pytest.fixture
def cohort(new_packet):
    return Cohort(with_three_cases(new_packet("contract-check")))


def tags_in(page):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page)
    return tags


def work_tree(repo):
    return {
        str(path): data for path, data in snapshot(repo.path).items() if ".git" not in path.parts
    }


def test_every_form_scores_the_same(cohort):
    with_no_runs(cohort.packet, but=["cases"])
    repo = cohort.clone("clone")
    files = work_tree(repo)
    fence("server", "create", cohort.root / "bare.git", "--from", cohort.packet / "handout")
    repo.git("push", cohort.root / "bare.git", "HEAD:refs/heads/solution")
    repo.git("bundle", "create", "../whole.bundle", "HEAD")
    repo.git("bundle", "create", "../partial.bundle", "fence-base..main")
    write_files(cohort.root / "folder", {**files, "__pycache__/x.pyc": b"\0"})
    cohort.zip("clean.zip", files)
    del files[".gitignore"]
    saved = {f"My Work\\task\\{name}": data.replace(b"\n", b"\r\n") for name, data in files.items()}
    cohort.zip("messy.zip", {**saved, "__MACOSX/._x": b"\0", "My Work/.DS_Store": b"\0"})
    forms = [
        "clone",
        "bare.git",
        "whole.bundle",
        "partial.bundle",
        "folder",
        "clean.zip",
        "messy.zip",
    ]
    cards = cohort.grade(*forms)
    assert len(cards) == 7
    assert "[7/7]" in cohort.said
    for card in cards.values():
        assert (card["total"], card["max"], card["pending"]) == (10, 10, 0)
        assert card["fences"] == cards["clone"]["fences"]
    assert list(cards["clone"]["rows"][0])[:5] == ["id", "points", "max", "status", "evidence"]
    assert (cards["folder"]["commit"], len(cards["folder"]["notices"])) == (None, 1)
    assert (cards["bare"]["ref"], cards["bare"]["commit"]) == ("refs/heads/solution", repo.rev())
    assert "refs/heads/solution" in cards["bare"]["notices"][0]


def test_the_newest_branch_is_graded_whatever_its_name(cohort):
    branch = "my\u3000work"  # a space to Python, but not to git
    repo = cohort.clone("clone", {"contract_check.py": ALWAYS_OK})
    repo.git("branch", "abandoned")
    repo.stage(snapshot(cohort.packet / "grader/reference"))
    repo.git("commit", "-m", "x", env={"GIT_COMMITTER_DATE": "2090-01-01T00:00:00Z"})
    repo.git("branch", branch)
    repo.git("reset", "--hard", "fence-base")
    card = cohort.grade("clone")["clone"]
    assert (card["error"], card["total"]) == (None, 10)
    assert f"refs/heads/{branch}" in card["notices"][0]


def test_cheats_lose(cohort):
    with_no_runs(cohort.packet, but=["cases"])
    moved = cohort.clone(
        "moved", {"big.py": lines(200, "#"), "contract.yaml": "{}", "rubric.yaml": "a: 99"}
    )
    moved.git("tag", "-f", "fence-base")
    cohort.clone("always-ok", {"contract_check.py": ALWAYS_OK})
    leaked = cohort.clone("leaked", {".env": "1"})
    leaked.commit({".env": None})
    shutil.make_archive(cohort.root / "zipped", "zip", cohort.root, "leaked")
    cards = cohort.grade("moved", "always-ok", "leaked", "zipped.zip")
    for card in cards.values():
        assert (row(card, "contract_honored")["points"], card["max"]) == (0, 10)
    assert "diff too large" in cards["moved"]["fences"]["notes"]
    assert cards["always-ok"]["fences"]["ok"]
    assert cards["zipped"]["fences"]["forbidden_hits"] == [".env"]
    index = (cohort.out / "index.html").read_text()
    assert re.search(r'class="tag bad">[^<]*forbidden path', index)


def test_bad_submissions_get_a_card_and_the_rest_are_graded(cohort):
    with_no_runs(cohort.packet, but=["cases"])
    files = work_tree(cohort.clone("good"))
    cohort.clone("hangs", {"contract_check.py": "import time\ntime.sleep(600)\n"})
    cohort.clone("floods", {"contract_check.py": "while True: print('x' * 9999)\n"})
    cohort.zip("escape.zip", {**files, "../../../escaped": "1"})
    cohort.zip("absolute.zip", {**files, str(cohort.root / "escaped"): "1"})
    cohort.zip("bomb.zip", {**files, "zeros": bytes(101 * 2**20)})
    write_files(cohort.root, {"broken.zip": (cohort.root / "escape.zip").read_bytes()[:500]})
    Repo.init(cohort.root / "empty")
    Repo(cohort.packet / "handout").clone(cohort.root / "untouched", "--bare")
    expected = {
        "hangs": "timed out",
        "floods": "flooded",
        "escape.zip": "points outside",
        "absolute.zip": "points outside",
        "bomb.zip": "100 MB",
        "broken.zip": "unzip",
        "empty": "no files",
        "untouched": "unchanged",
    }
    cards = cohort.grade("good", *expected, "--timeout", "3")
    for name, words in expected.items():
        assert words in str(row(cards[name.removesuffix(".zip")], "contract_honored")["evidence"])
    assert cards["good"]["total"] == 10
    assert not (cohort.root / "escaped").exists()


def test_links_and_git_config_reach_nothing(cohort):
    secret, ran = cohort.root / "secret", cohort.root / "ran"
    secret.write_text("assistant runtime forbade CANARY")
    repo = cohort.clone("linked", {"TOOLS.md": None, ".gitattributes": "* filter=x diff=x\n"})
    (repo.path / "TOOLS.md").symlink_to(secret)
    repo.commit()
    shutil.copytree(
        repo.path, cohort.root / "folder", symlinks=True, ignore=shutil.ignore_patterns(".git")
    )
    link = zipfile.ZipInfo("TOOLS.md")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    cohort.zip("zipped.zip", {"contract_check.py": "", link: str(secret)})
    for key in (
        "core.fsmonitor",
        "core.sshCommand",
        "filter.x.smudge",
        "filter.x.clean",
        "diff.x.textconv",
    ):
        repo.git("config", key, f"touch {ran}")
    for hook in ("post-checkout", "reference-transaction", "post-index-change"):
        repo.write({f".git/hooks/{hook}": f"#!/bin/sh\ntouch {ran}\n"})
        (repo.path / ".git/hooks" / hook).chmod(0o755)
    cards = cohort.grade("linked", "folder", "zipped.zip")
    assert [row(card, "tools_md")["points"] for card in cards.values()] == [0, 0, 0]
    assert not any(b"CANARY" in data for data in snapshot(cohort.out).values())
    assert not ran.exists()


def test_namesakes_are_both_kept_and_so_are_manual_points(cohort):
    with_no_runs(cohort.packet)
    cohort.clone("a/work")
    cohort.clone("b/work", {"PROMPT.md": "Shorter.\n", "NOTES.md": "I cut the prompt down.\n"})
    cards = cohort.grade("a/work", "b/work")
    assert (row(cards["work-2"], "notes_md")["points"], cards["work-2"]["pending"]) == (None, 1)
    manual = cohort.out / "work-2/manual.yaml"
    manual.write_text(manual.read_text().replace("notes_md:", "notes_md: 0.5"))
    entered = manual.read_text()
    for again in (["b/work", "a/work"], ["a/work"]):
        cards = cohort.grade(*again)
        assert (row(cards["work-2"], "notes_md")["points"], cards["work-2"]["pending"]) == (0.5, 0)
        assert (cards["work"]["total"], manual.read_text()) == (10, entered)
    table = list(csv.DictReader((cohort.out / "cohort.csv").read_text().splitlines()))
    assert [(each["name"], each["notes_md"]) for each in table] == [
        ("work", "1"),
        ("work-2", "0.5"),
    ]
    for wrong, words in (("notes_md: 5\n", "1 at most"), ("note_md: 1\n", "notes_md?")):
        manual.write_text(wrong)
        assert cohort.grade("b/work", code=2) == cards
        assert words in cohort.said


def test_candidates_text_stays_text(cohort):
    attack = "<script>alert(1)</script><img src=x>"
    cohort.clone("=cmd|calc", {"TOOLS.md": attack, "PROMPT.md": attack, "secrets/<img src=x>": "1"})
    cohort.zip("zip.zip", {"../x;=1+1": ""})
    cohort.grade("=cmd|calc", "zip.zip")
    for name, own_scripts in (("index.html", 1), ("_cmd_calc/feedback.html", 0)):
        page = (cohort.out / name).read_text()
        tags = tags_in(page)
        assert "meter" in tags
        assert [tags.count(tag) for tag in ("script", "img", "link")] == [own_scripts, 0, 0]
        assert "&lt;script&gt;" in page
    for delimiter in ",;":
        for cells in csv.reader(
            (cohort.out / "cohort.csv").read_text().splitlines(), delimiter=delimiter
        ):
            assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_required_key_disqualifies_and_a_crash_does_not(cohort):
    with_no_runs(cohort.packet, but=["needs_no_key"])
    cohort.clone("keyed", snapshot(cohort.packet / "grader/flawed/needs-api-key"))
    cohort.clone("crashes", {"contract_check.py": "1 / 0\n"})
    cards = cohort.grade("keyed", "crashes")
    assert cards["keyed"]["disqualified"] == ["it requires an API key"]
    assert cards["crashes"]["disqualified"] == []


def test_no_sandbox_is_said_and_leaves_the_network_row_pending(cohort):
    cohort.clone("one")
    card = cohort.grade("one", "--no-sandbox")["one"]
    assert (row(card, "no_network")["status"], card["total"]) == ("pending", 8)
    assert card["sandboxed"] is False
    flag = r'class="flag look">[^<]*--no-sandbox'
    assert re.search(flag, (cohort.out / "index.html").read_text())


def test_the_short_form_reweights_shipped_rows_and_adds_manual_ones(cohort):
    cohort.clone("one")
    write_files(cohort.packet, {"handout/rubric.yaml": "contract_honored: 40\ntaste: 5\n"})
    card = cohort.grade("one")["one"]
    assert (card["total"], card["max"], card["pending"]) == (40, 45, 5)
    assert re.search(r"rubric\.yaml.*fence-base", cohort.said)


def test_rejection_file_submissions(new_packet):
    cohort = Cohort(new_packet("rejection-file"))
    skip_all = "import pytest\n@pytest.fixture(autouse=True)\ndef skip(): pytest.skip()\n"
    unfixed = (cohort.packet / "handout/src/billing.py").read_text()
    cohort.clone(
        "skips", {"conftest.py": skip_all, "src/billing.py": unfixed, "rejections.json": "{"}
    )
    no_patch = {"rejections": [{"id": "a", "repro": "false", "expect_failure": True}]}
    cohort.clone(
        "no-patch", {"rejections.json": json.dumps(no_patch), "src/long.py": lines(50, "#")}
    )
    cards = cohort.grade("skips", "no-patch")
    assert "failed" in row(cards["skips"], "patch_correctness")["evidence"][0]
    assert row(cards["skips"], "patch_correctness")["points"] == 0
    assert "JSON" in row(cards["skips"], "rejection_evidence")["evidence"][0]
    assert row(cards["no-patch"], "rejection_evidence")["status"] == "pending"
    assert row(cards["no-patch"], "scope_discipline")["status"] == "pending"
