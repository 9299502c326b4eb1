"""`git fence check`: bases, flags, errors and output."""

import json
import os
import subprocess

import pytest

from support import BIN, SIX_FIELDS, TEST, Repo, fence, lines, project, unix_module


def test_json_report(repo):
    repo.commit({"src/a.py": None, "src/b.py": lines(31, "a"), "pic": b"\0", "x.lock": "1\n"})
    report = repo.report("--uncounted-globs", "*.lock")
    assert list(report)[:10] == [*SIX_FIELDS, "violations", "files", "base", "contract"]
    assert [report[key] for key in SIX_FIELDS] == [False, 2, 1, [], True, ["no test file in diff"]]
    assert report["violations"] == [
        {
            "fence": "required_test_globs",
            "blocking": True,
            "message": "no test yet",
            "paths": [],
            "commit": None,
            "line": None,
            "source": "contract.json at fence-base and flags",
            "remedy": {
                "text": "add or edit a test matching tests/test_*.py or *_test.py",
                "command": None,
            },
            "waiver": None,
        }
    ]
    assert [tuple(file.values()) for file in report["files"]] == [
        ("pic", None, "added", 0, 0, True, True, 0),
        ("src/b.py", "src/a.py", "renamed", 1, 0, False, True, 1),
        ("x.lock", None, "added", 1, 0, False, False, 0),
    ]
    assert report["base"] == "fence-base"
    assert "binary, so counted as no lines: pic" in repo.fence("check", code=1).out


def test_flags_alone_are_a_contract_and_override_a_file(tmp_path, repo):
    bare = Repo.init(tmp_path / "other")
    bare.stage({"a": "1", "b": b"\0"})
    flags = ["--forbidden-globs", "a", "--forbidden-globs", "b", "--allow-binary", "false"]
    report = bare.report("--staged", *flags, "--enforce", "allow_binary=warn")
    assert report["forbidden_hits"] == ["a", "b"]
    assert [found["blocking"] for found in report["violations"]] == [True, False]
    repo.stage({"x": lines(200), **TEST})
    assert repo.report("--staged", "--max-diff-lines", "201")["ok"]


@pytest.mark.parametrize(
    ("args", "expected"),
    [
        (["--base", "nowhere"], "cannot find the base nowhere"),
        (["--staged", "--base", "nowhere"], "cannot find the base nowhere"),
        (["--base", ""], "cannot find the base"),
        (["nothing"], "nothing is not a commit"),
        (["--contract", "gone.yaml"], "cannot read the contract gone.yaml"),
        (["--contract", "PROMPT.md"], "PROMPT.md"),
        (["--max-files", "many"], "--max-files: write a whole number"),
        (["--staged", "HEAD"], "not allowed with"),
        (["--patch", "gone.diff"], "gone.diff: No such file"),
    ],
)
def test_errors_are_exit_2_with_one_message(repo, args, expected):
    done = repo.fence("check", *args, code=2)
    assert expected in done.said
    assert done.said.count("git-fence:") == 1
    assert done.out == ""


@pytest.mark.parametrize("command", ["check", "status", "replay", "install", "init"])
def test_outside_a_repository(tmp_path, command):
    assert "is not a git repository" in fence(command, cwd=tmp_path, code=2).said


def test_no_contract_names_the_command_that_makes_one(tmp_path):
    assert "git fence init" in Repo.init(tmp_path).fence("check", "--staged", code=2).said


def test_a_misspelt_command():
    assert "did you mean check?" in fence("chek", code=2).said


def test_order_of_default_bases(tmp_path):
    clone = project(tmp_path / "source", {}).clone(tmp_path / "clone")
    clone.git("tag", "fence-base")
    clone.git("tag", "mine")
    clone.git("config", "fence.base", "mine")
    for expected, removal in [
        ("mine", ["config", "--unset", "fence.base"]),
        ("fence-base", ["tag", "-d", "fence-base"]),
        ("origin/HEAD", ["remote", "set-head", "origin", "-d"]),
        ("origin/main", ["remote", "remove", "origin"]),
        ("main", ["branch", "-m", "trunk"]),
    ]:
        assert clone.report()["base"] == expected
        clone.git(*removal)
    assert clone.report("--staged")["base"] == "HEAD"
    assert "no base to measure from" in clone.fence("check", code=2).said


def test_a_branch_in_the_contract_means_its_origin_copy(tmp_path):
    clone = project(tmp_path / "source", {"base": "main"}).clone(tmp_path / "clone")
    clone.commit({"x": "1\n"})
    report = clone.report()
    assert (report["base"], report["files_touched"]) == ("origin/main", 1)


def test_a_branch_must_descend_from_a_pin_but_not_from_a_base_flag(repo):
    repo.git("commit", "--amend", "--no-verify", "-m", "rewritten")
    assert repo.report()["notes"] == ["not built on the pinned base"]
    assert repo.report("--base", "fence-base")["notes"] == ["no test file in diff"]


def test_an_empty_change_says_so_and_points_on(repo):
    assert "the change is empty" in repo.fence("check").out
    assert "--staged" not in repo.fence("check").out
    repo.write({"x": "1"})
    assert "--staged" in repo.fence("check").out


def test_shallow_clones(tmp_path):
    source = project(tmp_path / "source")
    source.git("switch", "-c", "work")
    source.commit(TEST)
    source.commit({"x": "1"})
    source.git("switch", "main")
    source.commit({"y": "1"})
    clone = source.clone(tmp_path / "clone", "--depth", "1", "-b", "work")
    said = clone.fence("check", code=2).said
    clone.git("fetch", "--depth", "1", "origin", "main:refs/remotes/origin/main")
    assert "git fetch --unshallow" in clone.fence("check", code=2).said
    clone.run("sh", "-c", said.partition("fetch it: ")[2])
    assert clone.report()["files_touched"] == 2


def test_control_characters_are_escaped(repo):
    repo.stage({"secrets/\x1b[2J\nx\u202e": "1"})
    for form in ("text", "json", "github"):
        out = repo.fence("check", "--staged", "--format", form, code=1).out
        assert "\x1b" not in out
        assert "\u202e" not in out
        assert "\nx" not in out


@pytest.mark.parametrize("env", [{"LC_ALL": "C"}, {"LANG": "C"}, {"PYTHONIOENCODING": "ascii"}])
def test_plain_marks_off_utf8(repo, env):
    repo.stage({"secrets/key": "1"})
    out = repo.fence("check", "--staged", env=env, code=1).out
    assert out.isascii()
    assert "x forbidden_globs" in out


def on_a_terminal(repo, *args, env=None):
    ours, theirs = unix_module("pty").openpty()
    env = {**os.environ, "TERM": "xterm", **(env or {})}
    subprocess.run([BIN / "git-fence", *args], cwd=repo.path, stdout=theirs, stderr=theirs, env=env)
    shown = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_colour_and_progress_only_on_a_terminal(repo):
    repo.commit({"x": "1"})
    assert "\x1b[31m" in on_a_terminal(repo, "check")
    assert "\x1b" not in on_a_terminal(repo, "check", env={"NO_COLOR": "1"})
    assert "\x1b" not in repo.fence("check", code=1).said
    assert "replaying" in on_a_terminal(repo, "replay")
    assert "replaying" not in repo.fence("replay").said


def test_github_format(repo, tmp_path):
    repo.commit({"secrets/a,b:100%\n::error::<img src=x> @all": "1", **TEST})
    summary = tmp_path / "summary.md"
    summary.write_text("earlier step\n")
    env = {"GITHUB_STEP_SUMMARY": str(summary)}
    error, notice = repo.fence("check", "--format", "github", env=env, code=1).out.splitlines()
    assert error.startswith("::error file=secrets/a%2Cb%3A100%25%0A%3A%3Aerror%3A%3A<img")
    assert notice.startswith("::notice title=git-fence::the contract is broken")
    written = summary.read_text()
    assert written.startswith("earlier step\n### git-fence: the contract is broken")
    assert "<img" not in written
    assert "@all" not in written


def imported_by(repo, *command, **options):
    said = repo.run(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}, **options).stderr.decode()
    return {line.rpartition("|")[2].strip() for line in said.splitlines()}


def test_hooks_import_little(repo):
    heavy = {"git_fence.grading", "git_fence.review", "jinja2", "requests", "argparse"}
    modules = imported_by(repo, BIN / "git-fence", "hook", "pre-commit")
    assert "pygit2" in modules
    assert not heavy & modules
    command = [BIN / "contract_check", "--contract", "contract.json"]
    assert "pygit2" not in imported_by(repo, *command, code=1)


def test_patch_check_uses_the_contract_in_force(repo):
    patch = "--- a/x\n+++ b/x\n@@ -0,0 +1 @@\n+1\n"
    repo.write({"contract.json": "{}"})
    done = repo.fence("check", "--patch", "-", "--format", "json", stdin=patch, code=1)
    assert json.loads(done.out)["missing_tests"]


def test_a_clone_can_take_its_base_from_another_remote(tmp_path):
    clone = project(tmp_path / "source", {}).clone(tmp_path / "clone", "--origin", "upstream")
    clone.git("config", "fence.base", "upstream/main")
    clone.commit({"x": "1\n"})
    clone.git("update-ref", "refs/remotes/upstream/main", "HEAD")
    clone.git("reset", "--hard", "HEAD~")
    clone.commit({"y": "2\n"})
    report = clone.report()
    assert (report["ok"], report["base"], report["files_touched"]) == (True, "upstream/main", 1)


def test_a_remotes_name_stands_for_its_default_branch_alone(tmp_path):
    clone = project(tmp_path / "source", {}).clone(tmp_path / "clone")
    clone.git("config", "fence.base", "origin")
    clone.git("switch", "-c", "work")
    clone.git("update-ref", "refs/remotes/origin/work", clone.commit({"pushed": "1\n"}))
    clone.commit({"new": "2\n"})
    assert clone.report()["files_touched"] == 2
