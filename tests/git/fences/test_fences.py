"""Each fence at its limit and one past it: alone, and all at once in a real commit and push."""

import os

import pytest

from support import TEST, broken_fences, guarded, lines, project

START = {
    "tests/test_old.py": lines(30, "t"),
    "secrets/old": lines(30, "s"),
    "NOTES.md": "# Notes\n",
    ".gitattributes": "*.out linguist-generated\n",
}
TESTS = {"required_test_globs": ["tests/test_*.py", "*_test.py"]}
EDIT = {"PROMPT.md": "Task\n"}

# name: (contract, fence, files that pass, files that do not)
CASES = {
    "files": ({"max_files": 2}, "max_files", dict.fromkeys("xy", "1"), dict.fromkeys("xyz", "1")),
    "lines": ({"max_diff_lines": 9}, "max_diff_lines", {"x": lines(9)}, {"x": lines(10)}),
    "forbidden": (
        {"forbidden_globs": "**/.env"},
        "forbidden_globs",
        {".env.example": "1"},
        {".ENV": "1"},
    ),
    "allowed deletion": (
        {"forbidden_globs": "secrets/*", "allow_deleting_forbidden": True},
        "forbidden_globs",
        {"secrets/old": None},
        {"secrets/old": None, "moved": START["secrets/old"]},
    ),
    "test": (TESTS, "required_test_globs", TEST, {"test.md": "tested\n"}),
    "prompt": ({}, "prompt_globs", {**EDIT, "NOTES.md": "# Notes\nCut the prompt's rule.\n"}, EDIT),
    "read only": (
        {"read_only_globs": "Tests/"},
        "read_only_globs",
        TEST,
        {"tests/test_old.py": "1"},
    ),
    "required": (
        {"required_files": "TOOLS.md"},
        "required_files",
        {"TOOLS.md": "x"},
        {"TOOLS.md": " \n"},
    ),
    "bytes": ({"max_file_bytes": 10}, "max_file_bytes", {"x": "1" * 10}, {"x": "1" * 11}),
    "binary": (
        {"allow_binary": False},
        "allow_binary",
        {"x": "é\n".encode("utf-16")},
        {"x": "a\0"},
    ),
    "allowed": ({"allowed_globs": "src/"}, "allowed_globs", {"src/b": "1"}, {"a/src/b": "1"}),
    "line": ({"max_line_length": 9}, "max_line_length", {"x": "1" * 9}, {"x": "1" * 10}),
    "area": (
        {"areas": [{"paths": "src/", **TESTS}]},
        "required_test_globs",
        {"src/b.py": "1", "src/b_test.py": "1"},
        {"src/b.py": "1", **TEST},
    ),
    "added lines only": (
        {"max_diff_lines": 1, "count_deletions": False, "count_whitespace": False},
        "max_diff_lines",
        {"src/a.py": lines(9, "  a") + "new\n"},
        {"x": lines(2)},
    ),
    "generated": (
        {"max_diff_lines": 5, "count_generated": False},
        "max_diff_lines",
        {"a.out": lines(9)},
        {"x": lines(9), ".gitattributes": "* linguist-generated\n"},
    ),
    "uncounted": (
        {"max_diff_lines": 5, "max_files": 1, "uncounted_globs": "*.lock"},
        "max_diff_lines",
        {"a.lock": lines(99), "x": "1"},
        {"src/a.py": None, "a.lock": lines(30, "a") + lines(6)},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_passes_at_the_limit_and_blocks_past_it(tmp_path, case):
    contract, fence, passing, failing = CASES[case]
    repo = project(tmp_path, contract, START)
    repo.stage(failing)
    assert fence in broken_fences(repo.fence("check", "--staged", code=1).said)
    repo.git("reset", "--hard")
    repo.stage(passing)
    repo.fence("check", "--staged")


def test_every_fence_at_commit_at_push_and_on_the_server(tmp_path):
    contract = {
        "max_files": 5,
        "max_diff_lines": 6,
        "forbidden_globs": "**/.env",
        "prompt_globs": "PROMPT.md",
        "read_only_globs": "vendor/",
        "required_files": "TOOLS.md",
        "max_file_bytes": 40,
        "allow_binary": False,
        "allowed_globs": ["**", "!outside/"],
        "max_line_length": 30,
        **TESTS,
    }
    within = {**CASES["prompt"][2], **TEST, "TOOLS.md": "x", "x": f"{'1' * 30}\n{'2' * 9}"}
    past = {**EDIT, ".ENV": "1", "vendor/lib": "2\n", "outside/a": "1", "picture": "a\0"}
    past["x"] = f"{'1' * 31}\n{'2' * 9}"
    start = {"NOTES.md": START["NOTES.md"], "vendor/lib": "1\n"}
    remote, clone = guarded(tmp_path, contract, start, pinned=True)
    clone.fence("install")

    clone.stage(past)
    refusals = [clone.blocked("commit", "-m", "over")]
    clone.commit()
    refusals += [clone.blocked("push"), clone.refused()]
    for said in refusals:
        assert set(broken_fences(said)) == set(contract)
        assert "6 of 5 files" in said and "7 of 6 lines" in said

    clone.git("reset", "--hard", "fence-base")
    clone.stage(within)
    assert "5 of 5 files, 6 of 6 lines" in clone.run("git", "commit", "-m", "within").said
    clone.git("push")
    assert remote.rev("main") == clone.rev()


@pytest.mark.parametrize(
    "how", ["deleted", "empty", "emptied", "moved", "chmod", "symlink", "folder", "other case"]
)
def test_what_is_no_test(tmp_path, how):
    repo = project(tmp_path, TESTS, START)
    old = repo.path / "tests/test_old.py"
    {
        "deleted": old.unlink,
        "empty": lambda: repo.write({"tests/test_new.py": "\n"}),
        "emptied": lambda: old.write_text(""),
        "moved": lambda: old.rename(old.with_name("test_moved.py")),
        "chmod": lambda: old.chmod(0o755),
        "symlink": lambda: os.symlink("test_old.py", old.with_name("test_link.py")),
        "folder": lambda: repo.write({"a_test.py/test.md": "x"}),
        "other case": lambda: repo.write({"tests/TEST_x.py": "x"}),
    }[how]()
    repo.stage({})
    assert repo.report("--staged")["missing_tests"]


def test_a_test_that_moved_and_changed_counts(tmp_path):
    repo = project(tmp_path, TESTS, START)
    repo.stage({"tests/test_old.py": None, "tests/test_two.py": lines(31, "t")})
    report = repo.report("--staged")
    assert (report["ok"], report["files_touched"], report["diff_lines"]) == (True, 1, 1)


def test_enforce_levels(tmp_path):
    enforce = {"required_test_globs": "push", "max_files": "warn"}
    _, clone = guarded(tmp_path, {**TESTS, "max_files": 0, "enforce": enforce})
    clone.fence("install")
    clone.stage({"x": "1"})
    reminder = clone.run("git", "commit", "-qm", "x").said
    assert reminder.count("\n") == 1
    assert "required_test_globs" in reminder
    assert broken_fences(clone.refused()) == ["required_test_globs"]
    clone.commit(TEST)
    assert "max_files" in clone.push()
