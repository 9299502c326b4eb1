"""`git fence prove` with real pytest and real `node --test`."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
import yaml

from manual import blocks, page
from support import BIN, Repo, needs_unix, require, run, snapshot, write_files

EXITS = {"proven": 0, "old-tests-pass": 0, "cannot-run": 2}
SITUATIONS = ["fix", "new module", "weak", "wrong", "none", "empty", "skipped", "not installed"]
BUG, FIX = "def add(a, b):\n    return a - b\n", "def add(a, b):\n    return a + b\n"
JS_BUG, JS_FIX = "exports.add = (a, b) => a - b;\n", "exports.add = (a, b) => a + b;\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """Every test also shows that the scratch trees are removed."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setenv("NODE_DISABLE_COMPILE_CACHE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    yield folder
    assert list(folder.glob("git-fence-*")) == []


def branch(tmp_path, base, change):
    """The change is left uncommitted."""
    repo = Repo.init(tmp_path / "repo")
    repo.commit(base)
    repo.git("switch", "-qc", "work")
    repo.write(change)
    return repo


def prove(repo, *args, **options):
    before = snapshot(repo.path)
    done = repo.fence("prove", "--format", "json", *args, code=None, **options)
    assert done.out, done.said
    report = json.loads(done.out)
    assert done.returncode == EXITS.get(report["verdict"], 1)
    assert snapshot(repo.path) == before
    return report


def endings(report):
    """For each run that took place, the states of its cases."""
    found = []
    for side in (report["with_change"], report["without_change"]):
        if side:
            counts = side["cases"] or {}
            found.append(" ".join(state for state in counts if counts[state]))
    return found


def python_test(check="add(2, 2) == 4", start="from calc import add"):
    return f"{start}\n\ndef test_add():\n    assert {check}\n"


def node_test(check="add(2, 2) === 4", module="../calc.js", case="test"):
    return (
        f"const test = require('node:test'); const {{ add }} = require('{module}');\n"
        f"{case}('adds', () => require('node:assert').ok({check}));\n"
    )


@pytest.mark.parametrize(
    ("test", "verdict", "runs", "cause"),
    [
        (python_test(), "proven", ["passed", "failed"], ""),
        (python_test(start="from extra import add"), "proven", ["passed", "error"], "extra"),
        (python_test("add(2, 0) == 2"), "passes-without-change", ["passed", "passed"], ""),
        (python_test("add(2, 2) == 5"), "fails-with-change", ["failed"], ""),
        (None, "no-tests", [], "no test"),
        ("import os\n", "cannot-run", [""], "collected"),
        (python_test("pytest.skip()", "import pytest"), "cannot-run", ["skipped"], "skipped"),
        (python_test(start="import absent"), "cannot-run", ["error"], "absent"),
    ],
    ids=SITUATIONS,
)
def test_each_verdict_with_pytest(tmp_path, test, verdict, runs, cause):
    tests = {"tests/test_calc.py": test} if test else {}
    report = prove(branch(tmp_path, {"calc.py": BUG}, {"calc.py": FIX, "extra.py": FIX, **tests}))
    assert (report["verdict"], endings(report)) == (verdict, runs), report
    assert cause in report["reason"]


@pytest.mark.parametrize(
    ("test", "verdict", "runs", "cause"),
    [
        (node_test(), "proven", ["passed", "failed"], ""),
        (node_test(module="../extra.js"), "proven", ["passed", "error"], "../extra.js"),
        (node_test("add(2, 0) === 2"), "passes-without-change", ["passed", "passed"], ""),
        (node_test("add(2, 2) === 5"), "fails-with-change", ["failed"], ""),
        (None, "no-tests", [], "no test"),
        ("require('node:test');\n", "cannot-run", [""], "collected"),
        (node_test(case="test.skip"), "cannot-run", ["skipped"], "skipped"),
        (node_test(module="absent"), "cannot-run", ["error"], "absent"),
    ],
    ids=SITUATIONS,
)
def test_each_verdict_with_node(tmp_path, test, verdict, runs, cause):
    require("node")
    change = {"calc.js": JS_FIX, "extra.js": JS_FIX, **({"test/calc.js": test} if test else {})}
    report = prove(branch(tmp_path, {"calc.js": JS_BUG}, change))
    assert (report["verdict"], endings(report)) == (verdict, runs), report
    assert cause in report["reason"]


@pytest.mark.parametrize("reporter", ["spec", "junit --test-reporter-destination=$FENCE_JUNIT"])
def test_nodes_other_reporters(tmp_path, reporter):
    require("node")
    repo = branch(tmp_path, {"calc.js": JS_BUG}, {"calc.js": JS_FIX, "test/a.js": node_test()})
    script = f"node --test --test-reporter={reporter} {{tests}}"
    assert prove(repo, "--", script)["without_change"]["failing"] in (["adds"], ["test::adds"])
    repo.write({"test/a.js": "require('node:test');\n"})
    assert prove(repo, "--", script)["verdict"] == "cannot-run"


def test_new_helpers_and_fixtures_go_to_the_base_and_prove_nothing(tmp_path):
    change = {
        "calc.py": FIX,
        "conftest.py": "import pytest\n@pytest.fixture\ndef two():\n    return 2\n",
        "tests/helpers.py": "zero = int(open('tests/data/zero.txt').read())\n",
        "tests/data/zero.txt": "0",
        "tests/test_a b;$(x).py": "from calc import add\nfrom helpers import zero\n"
        "def test_add(two):\n    assert add(two, zero) == 2\n",
    }
    contract = {".fence.yaml": "test_command: pytest -q {tests}\n"}
    repo = branch(tmp_path, {"calc.py": BUG, **contract}, change)
    repo.commit({".fence.yaml": "test_command: grep + calc.py\n"})
    report = prove(repo, cwd=repo.path / "tests")
    assert report["verdict"] == "passes-without-change", report
    assert report["command"] == "pytest -q 'tests/test_a b;$(x).py'"
    assert report["support_files"] == ["conftest.py", "tests/data/zero.txt", "tests/helpers.py"]


def test_a_new_row_of_data_runs_the_tests_that_read_it(tmp_path):
    test = python_test("add(2, int(open('tests/n.txt').read())) >= 2")
    base = {"calc.py": BUG, "tests/n.txt": "0", "tests/test_a.py": test, "tests/test_b.py": ""}
    report = prove(branch(tmp_path, base, {"calc.py": FIX, "tests/n.txt": "1"}))
    assert (report["verdict"], report["tests"]) == ("proven", ["tests/test_a.py"])


def test_an_areas_own_kind_of_test_is_a_test_there_alone(tmp_path):
    area = {"paths": ["svc/"], "required_test_globs": ["**/checks/**"]}
    base = {".fence.yaml": json.dumps({"areas": [area]}), "svc/word": "old\n"}
    check = "grep new svc/word\n"
    edits = {"svc/word": "new\n", "svc/checks/a.sh": check, "web/checks/b.sh": check}
    report = prove(branch(tmp_path, base, edits), "--", "sh", "{tests}")
    assert (report["verdict"], report["tests"]) == ("proven", ["svc/checks/a.sh"])


def test_a_stacked_branch_answers_for_its_own_tests(tmp_path):
    repo = branch(tmp_path, {"calc.py": BUG}, {"calc.py": FIX, "test_one.py": python_test()})
    repo.commit()
    repo.git("switch", "-qc", "second", "--track", "work")
    repo.commit({"notes.txt": "more\n", "test_two.py": python_test("add(1, 1) == 2")})
    report = prove(repo)
    assert (report["verdict"], report["tests"]) == ("passes-without-change", ["test_two.py"])
    assert prove(repo, "--base", "main")["verdict"] == "proven"


@pytest.mark.parametrize("style", ["path", "finder", "strict", "copy"])
def test_an_installed_project_is_imported_from_the_scratch_tree(tmp_path, style):
    folder = {"finder": "code", "copy": "src/calc"}.get(style, "python/calc")
    place = "{'calc': 'code'}" if style == "finder" else f"{{'': '{folder.split('/')[0]}'}}"
    setup = f"import setuptools\nsetuptools.setup(name='c', packages=['calc'], package_dir={place})"
    base = {"setup.py": setup, ".gitignore": ".venv\nbuild\n*.egg-info\n__pycache__\n"}
    test = "import calc, unittest\nclass T(unittest.TestCase):\n"
    test += "    def test_add(self):\n        self.assertEqual(calc.add(2, 2), 4)\n"
    module = f"{folder}/__init__.py"
    repo = branch(tmp_path, {**base, module: BUG}, {module: FIX, "tests/test_calc.py": test})
    repo.run(sys.executable, "-m", "venv", "--without-pip", ".venv")
    how = {"strict": ["-Ceditable_mode=strict", "-e"], "copy": []}.get(style, ["-e"])
    repo.run(BIN / "uv", "pip", "install", "-q", "--python", ".venv", *how, ".")
    assert bool(list(repo.path.glob(".venv/**/__editable__*finder.py"))) == (style == "finder")
    report = prove(repo, "--", ".venv/bin/python", "-m", "unittest", "{tests}")
    assert report["verdict"] == "proven", report
    assert report["without_change"]["failing"] == ["test_add"]
    if style == "finder":
        script = "PYTHONPATH=. .venv/bin/python -m unittest {tests}"
        assert prove(repo, "--", script)["verdict"] == "proven"
        isolated = prove(repo, "--", ".venv/bin/python -E -B -m unittest {tests}")
        assert "editable install" in isolated["notices"][0]


def test_any_other_import_hook_and_the_users_own_sitecustomize(tmp_path):
    test = "import builtins, calc\nassert builtins.customised and calc.add(2, 2) == 4\n"
    repo = branch(tmp_path, {"lib/x.py": BUG}, {"lib/x.py": FIX, "tests/sums.py": test})
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    hook = (
        "import sys, importlib.util as util\nclass Finder:\n"
        "    def find_spec(self, name, *_):\n        if name == 'calc':\n"
        f"            return util.spec_from_file_location(name, '{repo.path}/lib/x.py')\n"
        "sys.meta_path.append(Finder())\n"
    )
    site = next(tmp_path.glob("venv/lib/*/site-packages"))
    write_files(site, {"hook.py": hook, "hook.pth": "import hook\n"})
    write_files(tmp_path, {"own/sitecustomize.py": "import builtins\nbuiltins.customised = 1\n"})
    command = ["--", tmp_path / "venv/bin/python", "{tests}"]
    assert prove(repo, *command, env={"PYTHONPATH": f"{tmp_path}/own"})["verdict"] == "proven"


def test_ignored_node_modules_and_a_workspaces_own_packages(tmp_path):
    base = {
        ".gitignore": "node_modules\n",
        "package.json": '{"workspaces": ["packages/*"]}',
        "packages/calc/package.json": '{"name": "@shop/calc", "version": "1.0.0"}',
        "packages/calc/index.js": JS_BUG,
        "packages/app/package.json": '{"scripts": {"test": "node --test --no-warnings"}}',
    }
    test = node_test("add(2, require('two')) === 4", "@shop/calc")
    repo = branch(
        tmp_path, base, {"packages/calc/index.js": JS_FIX, "packages/app/a.test.js": test}
    )
    repo.run(require("npm"), "install", "--offline", "--no-audit", "--no-fund")
    repo.write({"node_modules/two/index.js": "module.exports = 2;\n"})
    report = prove(repo)
    assert report["command"] == "(cd ./packages/app && npm test -- a.test.js)"
    assert (report["verdict"], report["without_change"]["failing"]) == ("proven", ["adds"])


def test_ignored_files_submodules_and_git_are_there_and_only_as_copies(tmp_path):
    inner = Repo.init(tmp_path / "inner")
    inner.commit({"needed": "x"})
    repo = branch(tmp_path, {".gitignore": ".env\nout/\n", "state": "old\n"}, {})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", inner.path, "vendor")
    repo.git("tag", "v1", repo.commit())
    script = "set -e; cat .env vendor/needed out/log; git describe --tags; echo more >> out/log\n"
    script += "git add -A; rm .env; grep new state || exit 3\n"
    repo.write({".env": "", "out/log": "", "state": "new\n", "tests/state.sh": script})
    report = prove(repo, "--base", "v1", "--", "sh", repo.path / "tests/state.sh")
    assert (report["verdict"], report["without_change"]["exit"]) == ("proven", 3)


def test_rust_with_tests_beside_the_code(tmp_path):
    require("cargo")
    code = "pub fn add(a: i32, b: i32) -> i32 { a %s b }\n"
    tests = "#[cfg(test)]\nmod tests {\n#[test]\nfn adds() { assert_eq!(super::add(2, 2), 4); }\n}"
    manifest = '[package]\nname = "calc"\nversion = "0.1.0"\n[lib]\ndoctest = false\n'
    base = {"Cargo.toml": manifest, "src/lib.rs": code % "-"}
    report = prove(branch(tmp_path, base, {"src/lib.rs": code % "+" + tests}))
    assert (report["verdict"], report["without_change"]["failing"]) == ("proven", ["tests::adds"])


def test_a_test_that_passes_either_way_is_told_of_the_built_files_that_both_runs_got(tmp_path):
    built = {f"{name}.so": "" for name in "abcd"}
    change = {"state": "new\n", "tests/a.sh": "true\n", **built}
    repo = branch(tmp_path, {".gitignore": "*.so\n", "state": "old\n"}, change)
    (notice,) = prove(repo, "--", "sh", "{tests}")["notices"]
    assert "a.so, b.so, c.so and 1 more" in notice


@pytest.fixture
def scripted(tmp_path):
    return branch(tmp_path, {"state": "old\n"}, {"state": "new\n", "tests/a.sh": "grep new state"})


def test_commands_that_cannot_run(scripted):
    assert "test_command" in prove(scripted)["reason"]
    assert "no-such-runner" in prove(scripted, "--", "no-such-runner", "{tests}")["reason"]
    assert "--timeout" in prove(scripted, "--timeout", "0.2", "--", "sleep", "60")["reason"]
    scripted.write({"run.sh": "sh tests/a.sh\n"})
    assert prove(scripted, "--", "sh", "run.sh")["verdict"] == "cannot-run"
    assert "after --" in scripted.fence("prove", "pytest", code=2).said
    assert "no command" in scripted.fence("prove", "--", code=2).said


@needs_unix
def test_an_interrupt_stops_the_tests_and_cleans_up(scripted, tmp_path):
    marker = tmp_path / "pid"
    command = [BIN / "git-fence", "prove", "--", f"echo $$ > {marker}; exec sleep 60"]
    with subprocess.Popen(command, cwd=scripted.path, stderr=subprocess.PIPE) as process:
        assert b"1/2" in process.stderr.readline()
        while process.poll() is None and not (marker.exists() and marker.read_text()):
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM)
        assert process.wait() == 2
    with pytest.raises(ProcessLookupError):
        os.kill(int(marker.read_text()), 0)


def test_no_hook_or_server_runs_the_tests(tmp_path):
    marker = tmp_path / "ran"
    repo = branch(tmp_path, {".fence.yaml": f"test_command: touch {marker}\n"}, {})
    remote = repo.clone(tmp_path / "remote.git", "--bare")
    repo.fence("server", "install", remote.path)
    repo.fence("install")
    repo.stage({"tests/test_a.py": python_test()})
    repo.git("commit", "-m", "work")
    repo.git("push", remote.path, "work")
    assert "work tree" in remote.fence("prove", code=2).said
    assert "server" in repo.fence("prove", env={"GIT_QUARANTINE_PATH": "x"}, code=2).said
    assert not marker.exists()
    repo.fence("prove", "--base", "main", code=1)
    assert marker.exists()


def manual(language):
    return blocks(page("docs/prove.md"), language)


def test_the_manuals_example_and_fields(tmp_path):
    repo = branch(tmp_path, {"calc.py": BUG}, {"calc.py": FIX, "tests/test_calc.py": python_test()})
    said = repo.run("bash", "-ec", manual("sh")[0]).said
    assert sorted(said.splitlines()) == sorted(manual("text")[0].splitlines())
    report, text = prove(repo), page("docs/prove.md")
    assert [key for key in (*report, *report["with_change"]) if f"`{key}`" not in text] == []


def test_the_ci_recipes(tmp_path):
    contract, github, gitlab = manual("yaml")
    change = {"calc.py": FIX, "tests/test_calc.py": python_test()}
    source = branch(tmp_path, {"calc.py": BUG, ".fence.yaml": contract}, change)
    source.commit()
    source.git("switch", "main")
    clone = source.clone(tmp_path / "clone")
    clone.git("switch", "--detach", "origin/work")
    env = {"GITHUB_BASE_REF": "main", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    for script in (
        yaml.safe_load(github)["jobs"]["prove"]["steps"][-1]["run"],
        "\n".join(yaml.safe_load(gitlab)["prove"]["script"][-2:]),
    ):
        assert "git-fence: proven" in clone.run("bash", "-ec", script, env=env).out
    run(require("actionlint"), "-", stdin=github, cwd=tmp_path)


OLD_TEST = "from calc import add\ndef test_add(): assert add(1, 2) == 3\n"
DESELECTS = '[tool.pytest.ini_options]\naddopts = "-k nothing"\n'


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({"calc.py": FIX + "X = 1\n", "test_new.py": "def test_new(): 1 / 0\n"}, "old-tests-pass"),
        ({"calc.py": BUG, "test_calc.py": OLD_TEST.replace("3", "-1")}, "old-tests-fail"),
        ({"calc.py": BUG, "pyproject.toml": DESELECTS}, "old-tests-fail"),
        ({"calc.py": None, "test_calc.py": None}, "old-tests-fail"),
        ({"calc.py": BUG, "test_calc.py": None, "conftest.py": "exit(0)\n"}, "old-tests-fail"),
    ],
)
def test_the_old_tests_meet_the_new_source(tmp_path, change, verdict):
    report = prove(
        branch(tmp_path, {"calc.py": FIX, "test_calc.py": OLD_TEST}, change), "--old-tests"
    )
    assert (report["verdict"], report["without_change"]) == (verdict, None)
    assert len(report["with_change"]["failing"]) == (verdict == "old-tests-fail")


def test_a_base_without_tests_has_none_to_run(tmp_path):
    report = prove(branch(tmp_path, {"calc.py": BUG}, {"calc.py": FIX}), "--old-tests")
    assert report["verdict"] == "cannot-run"
