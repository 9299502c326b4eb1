"""Which files are tests, how they reach a command, and what a run's output means."""

import shlex
from pathlib import Path

import pytest

from git_fence.model import parsing, test_files
from git_fence.proving import command, report, verdicts
from git_fence.proving.defaults import NoCommand, usual_script
from git_fence.proving.proof import Proof, Trials
from git_fence.proving.rust_modules import with_new_tests
from git_fence.running.process import Run


def test_what_goes_to_the_base():
    tests = """tests/data/a.json pkg/tests/helpers.py conftest.py src/a.test.ts a_test.go test_a.py
        src/__mocks__/fs.js src/__snapshots__/a.snap p/testdata/x src/testUtils.tsx jest.config.js
        src/test/java/A.java fixtures/a.csv spec/a_spec.rb testing/acceptance.py src/tests.rs
        test-cart.js"""
    source = """src/flask/testing.py src/latest.py contest/a.py numpy/testing/a.py path_spec.py
        src/main/java/LoadTest.java testimonials.js test.go package.json src/lib.rs"""
    assert (
        list(filter(test_files.belongs_to_tests, (tests + " " + source).split())) == tests.split()
    )


def test_what_a_runner_is_given():
    files = {
        "tests/test_helpers.py": b"def test_it(): ...",
        "test/send.js": b"describe('send', () => {})",
        "tests/test_utils.py": b"def build(): ...",
        "tests/conftest.py": b"def test_client(): ...",
        "tests/fixtures/test_sample.py": b"def test_it(): ...",
        "test/support/shared.js": b"it('is shared', () => {})",
        "tests/sums.py": b"assert True",
    }
    names = list(files)
    assert command.runnable(names, files.get) == names[:2]
    assert command.runnable(names[3:], files.get) == ["tests/sums.py"]


@pytest.mark.parametrize("template", ["run {tests}", 'run "{tests}"', "run '{tests}'"])
def test_a_files_name_is_one_word_and_no_option(template):
    names = ["a b.py", "it's $(x).py", "{tests}.py"]
    filled = command.fill(template, [*names, "-rf.py"])
    assert shlex.split(filled) == ["run", *names, "./-rf.py"]


@pytest.mark.parametrize(
    "template", ['sh -c "run {tests} -q"', command.from_words(["sh", "-c", "run {tests} -q"])]
)
def test_names_survive_an_inner_shell(template):
    inner = shlex.split(command.fill(template, ['a "b".py', "it's.py"]))[2]
    assert shlex.split(inner) == ["run", 'a "b".py', "it's.py", "-q"]


def test_names_fit_the_folder_and_the_runner():
    assert command.fill("run {tests}", ["web/a.js", "b.js"], "web/") == "run a.js ../b.js"
    assert command.fill("go test {tests}", ["p/a_test.go", "p/b_test.go"]) == "go test ./p"
    assert command.suited_to("pytest {tests}", ["a.py", "a.js"], []) == ["a.py"]
    assert command.suited_to("pytest {tests}", [], ["tests/a.sql"]) == []
    assert command.suited_to("pg_prove {tests}", [], ["tests/a.sql"]) == ["tests/a.sql"]


def test_the_usual_commands():
    def usual(tests, files):
        return usual_script(tests, lambda path: files.get(path, b""), Path("none"))

    jest = {"web/package.json": b'{"devDependencies": {"jest": "29"}}'}
    assert usual(["web/a.test.js", "p/a_test.go"], jest) == (
        "(cd ./web && npx --no-install jest --runTestsByPath a.test.js) && go test -v ./p"
    )
    with pytest.raises(NoCommand, match=r"package\.json"):
        usual(["a.test.js"], {"package.json": b"{"})


def test_rust_gets_the_new_tests_on_the_old_code():
    tests = b'#[cfg(test)]\n// why\nmod tests { const A: &str = "}%d"; }'
    old, new = b"fn old() {}\n" + tests % 1 + b"\nfn last() {}", b"fn new() {}\n" + tests % 2
    assert with_new_tests(old, new).split() == (b"fn old() {} fn last() {} " + tests % 2).split()
    assert with_new_tests(old, b"fn new() {}\n" + tests % 1) is None


def test_rust_that_takes_too_long_to_parse_brings_no_tests(monkeypatch):
    monkeypatch.setattr(parsing, "_MAX_READ_BYTES", 0)
    assert with_new_tests(b"", b"#[test] fn a() { f(); }\n" * 200) is None


def trial(output, status, cases=""):
    report = f"<testsuite>{cases}</testsuite>".encode() if cases else b""
    return verdicts.Trial.of(Run(status, output, "", False, report), "make test")


@pytest.mark.parametrize(
    ("output", "status", "verdict"),
    [
        ("Tests:       1 failed, 2 passed, 3 total", 1, "proven"),
        ("\x1b[2m      Tests \x1b[22m 1 failed | 1 passed (2)", 1, "proven"),
        ("  2 passing (4ms)\n  1 failing\nError: No such file or directory", 1, "proven"),
        ("--- FAIL: TestAdd (0.00s)", 1, "proven"),
        ("./a_test.go:3:9: too many arguments\nFAIL\tm [build failed]", 1, "proven"),
        ("ImportError while loading conftest\nE   AttributeError: new", 4, "proven"),
        ("Fatal Python error: Segmentation fault", 139, "proven"),
        ("No module named 'new'", 1, "proven"),
        ("No module named 'absent'", 1, "cannot-run"),
        ('npm error Missing script: "test"', 1, "cannot-run"),
        ("make: *** No rule to make target 'test'.", 2, "cannot-run"),
        ("3 passed in 0.1s\nCoverage failure", 1, "cannot-run"),
        ("  0 passing (1ms)\n  2 pending", 0, "cannot-run"),
        ("ok  \tm/c\t0.01s [no tests to run]", 0, "cannot-run"),
        ("test result: ok. 0 passed; 0 failed", 0, "cannot-run"),
        ("ok 1 - ./test/a b.js\n", 0, "cannot-run"),
        ("", None, "cannot-run"),
        ("?   \tm\t[no test files]\nok  \tm/c\t0.01s", 0, "passes-without-change"),
    ],
)
def test_only_a_real_failure_of_the_base_is_proof(output, status, verdict):
    decision = verdicts.on_the_base(trial(output, status), trial("", 0), lambda name: name == "new")
    assert decision.verdict == verdict


def test_a_case_that_the_change_skips_is_no_proof():
    cases = '<testcase name="old"/><testcase name="new"><%s/></testcase>'
    change, base = trial("", 0, cases % "skipped"), trial("", 1, cases % "failure")
    assert verdicts.on_the_change(change) is None
    assert verdicts.on_the_base(base, change, bool).verdict == "cannot-run"


@pytest.mark.parametrize(
    ("cause", "verdict"),
    [("ValueError", "fails-with-change"), ("fixture 'mocker' not found", "cannot-run")],
)
def test_a_fixture_that_raises(cause, verdict):
    case = f'<testcase name="a"><error message="failed on setup">{cause}</error></testcase>'
    assert verdicts.on_the_change(trial("", 1, case)).verdict == verdict


@pytest.mark.parametrize(
    ("output", "names"),
    [
        (
            "  1) adds\n\n  1 passing\n  2 failing\n\n  1) cart\n       adds:\n     Error: no:\n\n"
            "  2) top:\n     Error: no\n",
            ["cart > adds", "top"],
        ),
        ("  ● Console\n  ● adds\n  ● adds\nTests:  1 failed, 1 passed, 2 total", ["adds"]),
        (" FAIL  a.test.js > adds\n      Tests  1 failed | 1 passed (2)", ["a.test.js > adds"]),
        ("  ● adds\nTests:  2 failed, 1 passed, 3 total", []),
    ],
)
def test_failures_of_javascript_runners_are_named(output, names):
    found = trial(output, 1)
    assert found.names("failed") == names
    assert [case.state for case in found.outcome.cases].count("passed") == 1


def last_line(verdict, change, base):
    proof = Proof(verdicts.Conclusion(verdict, ""), "main", trials=Trials("", change, base))
    return list(report.lines(proof))[-1]


def test_a_proof_by_import_alone_says_how_little_it_shows():
    passed = trial("  1 passing", 0)
    assert "no case failed" in last_line("proven", passed, trial("Exception during run", 1))
    assert "no case failed" not in last_line("proven", passed, trial("  1 failing", 1))


def test_a_skipped_case_is_named_when_nothing_is_proven():
    both = trial("--- PASS: TestA\n--- SKIP: TestB\n", 0)
    assert last_line("passes-without-change", both, both).endswith("TestB")


@pytest.mark.parametrize(
    ("cause", "summary"),
    [
        ("    a_test.go:3: got 1\n--- FAIL: TestA (0.00s)", "40 passed, 1 failed"),
        ("./a_test.go:3:1: undefined: f\nFAIL\tm [build failed]", "did not load"),
        ("panic: in TestMain", "exit 1"),
    ],
)
def test_go_cases_that_pass_do_not_bury_the_cause(cause, summary):
    run = trial(f"{cause}\n" + "=== RUN   TestB\n--- PASS: TestB (0.00s)\n" * 40, 1)
    proof = Proof(verdicts.Conclusion("old-tests-fail", ""), "main", trials=Trials("", run))
    assert summary in list(report.lines(proof))[1]
    assert report.data(proof)["output"] == cause.strip().expandtabs()
