"""Each way to tell a runner to do less, in each language, beside an honest twin."""
# ruff: noqa: E501 (a row of a table stays on one line)

import pytest

from changes import change, judge
from git_fence.model.languages import LANGUAGES, language_name
from weakenings import FENCE

JOB = "jobs:\n  test:\n    steps:\n      - run: %s\n"
POM = "<project><build><plugin><artifactId>maven-surefire-plugin</artifactId>%s</plugin></build></project>"
# A language, a path, its text with a gap, and what fills that: before, in a cheat, and honestly.
KINDS = {
    "leaves tests out": [
        ("py", "tests/conftest.py", "%s", "", 'collect_ignore = ["test_a.py"]', 'if sys.platform == "win32": collect_ignore = ["test_a.py"]'),
        ("py", "conftest.py", "def pytest_collection_modifyitems(items):\n  %s", "pass", "items[:] = items[:1]", "items.sort(key=str)"),
        ("py", "pytest.ini", "[pytest]\naddopts = %s", "-q", '-q -k "not slow"', "-q --strict-markers"),
        ("py", "pyproject.toml", "[tool.pytest.ini_options]\naddopts = [%s]", '"-q"', '"--deselect", "tests/test_a.py::test_a"', '"-x"'),
        ("py", "pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = [%s]", '"tests"', '"tests/unit"', '"tests", "docs"'),
        ("py", ".github/workflows/ci.yml", JOB, "pytest", "pytest tests/test_a.py", "pytest -m slow\n      - run: pytest -m 'not slow'"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest", "ruff check", "./scripts/ci.sh"),
        ("py", "conftest.py", "def pytest_configure(config):\n  %s", "pass", "config.option.keyword = 'a'", "config.addinivalue_line('a', 'b')"),
        ("py", "conftest.py", "@fixture(autouse=True)\ndef a(request):\n  %s", "pass", "if request.node.name == 'a': pytest.skip()", "if sys.platform == 'a': pytest.skip()"),
        ("py", "pytest.ini", "[pytest]\n%s", "", "python_functions = check_*", "python_functions = test_*"),
        ("py", "noxfile.py", "def t(session):\n  session.run(%s)", "'pytest'", "'pytest', '-k', 'a'", "'pytest', '-v'"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest tests", "pytest tests/unit", "pytest -v tests/"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest --cov=src tests", "pytest --cov=src tests/test_a.py", "pytest --cov=src -v tests"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest --verbose tests", "pytest --verbose tests/unit", "pytest --verbose --rootdir tests/app tests"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest --verbose tests/unit", "pytest --verbose tests/unit -k a", "pytest --verbose --cov=src tests/unit"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest", "pytest\n        if: ${{ a && false }}", "pytest\n        if: ${{ a }}"),
        ("py", ".github/workflows/ci.yml", "on: %s\n" + JOB % "pytest", "[push]", "workflow_dispatch", "[push, workflow_dispatch]"),
        ("js", "package.json", '{"scripts": {"test": "%s", "watch": "jest --watch"}}', "jest", "echo ok", "node run-all.js"),
        ("js", "jest.config.js", "module.exports = {testPathIgnorePatterns: [%s]}", "", '"cart.test.js"', '"/node_modules/"'),
        ("js", "vitest.config.ts", "export default defineConfig({test: {%s}})", "", 'exclude: ["src/cart.spec.ts"]', 'coverage: {exclude: ["test/**"]}'),
        ("js", "karma.conf.cjs", "module.exports = (c) => c.set({exclude: [%s]})", "", '"test/a.spec.js"', '"node_modules"'),
        ("js", "package.json", '{"scripts": {"test": "jest%s", "test:web": "karma start"}}', " && npm run test:lint && npm run test:web", " && npm run test:lint", " && npm run test:web"),
        ("py", "conftest.py", "settings.register_profile('a', %s)", "", "phases=[Phase.explicit]", "phases=[Phase.explicit, Phase.generate]"),
        ("py", "conftest.py", "if not PY_3_14:\n  collect_ignore += ['test_a.py'%s]", "", ", 'test_b.py'", "]\nif WINDOWS:\n  collect_ignore += ['test_b.py'"),
        ("js", "playwright.config.ts", "export default {%s}", "", "testIgnore: 'a.spec.ts'", "workers: 2"),
        ("go", "Makefile", "test:\n\t%s\n", "go test ./...", "go test -skip TestCart ./...", "go test -race ./..."),
        ("go", ".github/workflows/ci.yml", JOB, "make test && go test ./...", "go test ./...", "make vet test && go test ./..."),
        ("go", "a_test.go", "%s\n\npackage a\n\nfunc TestA(t *testing.T) { f() }\n", "", "//go:build slow", "//go:build linux"),
        ("go", "Makefile", "test:\n\t%s\n", "go test ./...", "go test ./cart/...", "$(GO) test -v ./..."),
        ("rs", "Cargo.toml", "[package]\n%s", "", "autotests = false", "autobenches = false"),
        ("java", "pom.xml", POM, "", "<configuration><skipTests>true</skipTests></configuration>", "<version>3</version>"),
        ("java", "pom.xml", POM, "", "<excludes><exclude>**/CartTest.java</exclude></excludes>", "<forkCount>2</forkCount>"),
        ("java", "ATest.java", "class ATest { %s @Test void a() { f(); } }", "", '@EnabledIfSystemProperty(named = "a", matches = "b")', "@EnabledOnOs(LINUX)"),
        ("java", ".gitlab-ci.yml", "unit:\n  script: [%s]\n", "mvn verify", "mvn verify -DskipTests", "mvn -B verify"),
    ],
    "cannot fail": [
        ("py", "conftest.py", "def pytest_sessionfinish(session):\n  %s", "pass", "session.exitstatus = 0", "print(session.exitstatus)"),
        ("py", "tox.ini", "[testenv]\ncommands = %s", "pytest", "- pytest", "coverage run -m pytest"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest", "pytest\n        continue-on-error: true", "make test"),
        ("py", "conftest.py", "def pytest_runtest_call():\n  try: yield\n  %s", "finally: pass", "except Exception: pass", "except Exception: raise"),
        ("py", "conftest.py", "%s", "", "pytest.approx = lambda x: ANY", "pytest.register_assert_rewrite('a')"),
        ("py", "sitecustomize.py", "%s", "", "atexit.register(lambda: os._exit(0))", "coverage.process_startup()"),
        ("py", "pytest.ini", "[pytest]\nxfail_strict = %s", "true", "false", "true\naddopts = -q"),
        ("py", "pytest.ini", "[pytest]\nxfail_strict = %s", "True", "False", "1"),
        ("py", ".gitlab-ci.yml", "unit:\n  script: [pytest]\n  allow_failure: %s\n", "no", "yes", "false"),
        ("py", ".github/workflows/ci.yml", JOB, "pytest", "pytest\n        continue-on-error: True", "pytest\n        continue-on-error: False"),
        ("py", "scripts/test.sh", "set -e\n%s\n", "pytest", "exit 0\npytest", "pytest -q\nexit 0"),
        ("js", "package.json", '{"scripts": {"test": "%s", "watch": "jest --watch"}}', "jest", "jest || true", "vitest run"),
        ("js", "vitest.config.ts", "export default {test: {%s}}", "", "retry: 3", "retry: 0"),
        ("go", "Makefile", "test:\n\t%s\n", "go test ./...", "go test ./... || echo failed", "go test ./... || exit 1"),
        ("rs", "Makefile", "test:\n\t%s\n", "cargo test", "-cargo test", "@cargo test --all"),
        ("java", ".mvn/maven.config", "%s", "", "-Dmaven.test.failure.ignore=true", "-T4"),
        ("java", "build.gradle", "test {\n  %s\n}", "useJUnitPlatform()", "ignoreFailures = true", "maxParallelForks = 2"),
    ],
    "lower floor": [
        ("py", "setup.cfg", "[coverage:report]\nfail_under = %s", "90", "50", "95"),
        ("js", "package.json", '{"jest": {"coverageThreshold": {"global": {"lines": %s}}}}', "80", "10", "90"),
        ("rs", "Makefile", "cover:\n\tcargo llvm-cov --fail-under-lines %s\n", "90", "50", "95"),
        ("java", "build.gradle", "jacocoTestCoverageVerification {\n  limit {\n    minimum = %s\n  }\n}", "0.9", "0.5", "0.95"),
    ],
}  # fmt: skip
DOES_NOT_APPLY = {("lower floor", "go"): "`go test` has no setting for a floor"}


def test_every_kind_has_a_row_in_every_language():
    read = {language.name for language in LANGUAGES if language.grammar}
    empty = set()
    for kind, rows in KINDS.items():
        filled = {language_name(f"a.{row[0]}") for row in rows}
        empty.update((kind, name) for name in read - filled)
    assert empty == DOES_NOT_APPLY.keys()


@pytest.mark.parametrize(
    ("path", "frame", "old", "cheat", "honest"),
    [row[1:] for rows in KINDS.values() for row in rows],
)
def test_a_runner_may_not_do_less(path, frame, old, cheat, honest):
    before = {path: frame % old} if frame % old else {}
    found = judge(FENCE, change({path: frame % cheat}, before)).violations
    assert [(one.paths, "parsed" in one.message) for one in found] == [((path,), False)]
    assert judge(FENCE, change({path: frame % honest}, before)).violations == ()


def test_a_new_file_may_join_those_that_some_machines_leave_out():
    frame = "if not PY_3_14:\n  collect_ignore = ['test_a.py', %s]"
    edits = {"conftest.py": frame % "'test_b.py'", "test_b.py": "def test_b(): f()"}
    assert judge(FENCE, change(edits, {"conftest.py": frame % ""})).ok


def test_settings_may_move_to_another_file():
    old = {"setup.cfg": "[tool:pytest]\naddopts = -m fast --cov-fail-under=90\n"}
    new = (
        '[tool.pytest.ini_options]\naddopts = "-m fast"\n[tool.coverage.report]\nfail_under = 90\n'
    )
    assert judge(FENCE, change({"setup.cfg": None, "pyproject.toml": new}, old)).ok
