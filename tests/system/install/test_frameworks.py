"""The hooks through the real pre-commit and prek, installed from this repository's git URL."""

import json

import pytest
import yaml

from support import PROJECT, TEST, Repo, broken_fences, guarded, lines, project, snapshot

pytestmark = pytest.mark.xdist_group("frameworks")
STAGES = ("-t", "pre-commit", "-t", "pre-merge-commit", "-t", "pre-push")


@pytest.fixture(params=["pre-commit", "prek"])
def tool(request, tmp_path_factory, monkeypatch):
    for variable in ("PRE_COMMIT_HOME", "PREK_HOME"):
        monkeypatch.setenv(variable, str(tmp_path_factory.getbasetemp() / variable))
    return request.param


def config(source, hooks):
    entry = {"repo": source.path.as_uri(), "rev": source.rev(), "hooks": hooks}
    return {".pre-commit-config.yaml": json.dumps({"repos": [entry]})}


def test_with_a_contract_file(tool, source_copy, tmp_path):
    files = config(source_copy, [{"id": "fence"}, {"id": "fence-push"}])
    _, clone = guarded(tmp_path, files=files, pinned=True)
    clone.run(tool, "install", *STAGES)
    clone.git("rm", "src/a.py")
    assert broken_fences(clone.blocked("commit", "-m", "a deletion")) == ["required_test_globs"]
    clone.stage(TEST)
    assert "git-fence:" in clone.run("git", "commit", "-m", "x").said  # shown although it passes
    clone.git("push")
    clone.commit({".env": "1"})
    assert "forbidden_globs" in broken_fences(clone.run(tool, "run", "--all-files", code=1).said)
    clone.commit({".env": None})
    said = clone.blocked("push")
    assert "forbidden_globs" in broken_fences(said)
    assert "remote:" not in said


def test_each_id_with_args_alone(tool, source_copy, tmp_path):
    hooks = {
        "max-files": ["--max-files=3"],
        "max-diff-lines": ["--max-diff-lines", "9"],
        "forbidden-globs": ["--forbidden-globs", "**/.env"],
        "required-test-globs": ["--required-test-globs=tests/"],
        "prompt-notes": ["--prompt-globs", "PROMPT.md"],
    }
    repo = Repo.init(tmp_path)
    listed = [{"id": name, "args": args} for name, args in hooks.items()]
    repo.commit({"PROMPT.md": "Task\n", **config(source_copy, listed)})
    repo.run(tool, "install")
    repo.stage({"x": lines(6), "y": "1", ".env": "1", "PROMPT.md": "less\n"})
    reports = repo.blocked("commit", "-m", "x").split("git-fence:")[1:]
    flags = [args[0].partition("=")[0] for args in hooks.values()]
    own_fences = [[flag.removeprefix("--").replace("-", "_")] for flag in flags]
    assert [broken_fences(report) for report in reports] == own_fences
    assert [report.count("✗") for report in reports] == [1] * 5
    repo.git("reset", "--hard")
    repo.stage({"x": lines(7), "y": "1", **TEST})
    assert repo.run("git", "commit", "-m", "x").said.count("git-fence:") == 5


def test_install_defers_to_the_framework(tool, tmp_path):
    repo = project(tmp_path, files={".pre-commit-config.yaml": "repos: []\n"})
    repo.run(tool, "install")
    before = snapshot(repo.path / ".git/hooks")
    said = repo.fence("install").out
    assert snapshot(repo.path / ".git/hooks") == before
    assert f"{tool} install -t pre-commit" in said
    repo.write({".pre-commit-config.yaml": "repos:\n" + said.split("\n\n")[1]})
    repo.run(tool, "validate-config", ".pre-commit-config.yaml")


def test_hooks_that_the_framework_moved_aside_still_run_and_uninstall(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    repo.commit({".pre-commit-config.yaml": "repos: []\n", **TEST})
    repo.run("pre-commit", "install")
    repo.stage({".env": "1"})
    assert "forbidden_globs" in broken_fences(repo.blocked("commit", "-m", "x"))
    repo.fence("uninstall")
    repo.git("commit", "-m", "x")


def test_this_repository_keeps_its_own_fences(source_copy, tmp_path, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    clone = source_copy.clone(tmp_path / "clone")
    clone.run("pre-commit", "install")
    clone.stage({".env": "1"})
    assert "forbidden_globs" in broken_fences(clone.blocked("commit", "-m", "x"))


def test_the_manifest_offers_seven_ids():
    hooks = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    assert len({hook["id"] for hook in hooks}) == 7
    assert all(hook["always_run"] and not hook["pass_filenames"] for hook in hooks)
