"""What holds in every language: several files, helpers, bad input and the limits."""

from pkgutil import iter_modules
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from changes import change, judge
from git_fence.model.change import Change, FileChange
from git_fence.model.languages import LANGUAGES
from git_fence.weakening import analysis, languages
from git_fence.weakening.paths import MAX_FILE_BYTES, may_hold_tests, touches_tests
from weakenings import findings, kinds, passes

A, B, HELPERS = "tests/test_a.py", "tests/test_b.py", "tests/helpers.py"
CHECKS = "    assert page.status == 200\n    assert page.title\n"
HOME = f'def test_home():\n    page = get("/")\n{CHECKS}'
PRICE = 'def test_price():\n    assert price("tea") == 2\n'


def said(before, after):
    return [(one.path, one.line, one.case, one.kind) for one in findings(before, after)]


def test_a_finding_names_the_file_the_line_and_the_case():
    before = "class TestShop:\n    def test_tea(self):\n        assert a\n        assert b == 1\n"
    [found] = findings({A: before}, {A: "\n" + before.replace("assert b", "# assert b")})
    assert found[:4] == (A, 5, "TestShop > test_tea", "commented out")
    assert "assert b == 1" in found.detail


def test_each_language_with_a_grammar_has_a_reader():
    readers = {module.name for module in iter_modules(languages.__path__)}
    assert readers == {language.name for language in LANGUAGES if language.grammar}


def test_a_deleted_file_loses_each_case():
    assert said({A: HOME + PRICE}, {}) == [
        (A, 1, "test_home", "removed"),
        (A, 5, "test_price", "removed"),
    ]


def test_files_may_be_split_and_joined():
    whole, halves = {A: HOME + PRICE}, {"tests/test_home.py": HOME, B: PRICE}
    assert kinds(whole, halves) == kinds(halves, whole) == set()


def test_a_case_that_moves_is_still_compared():
    after = {A: PRICE, B: HOME.replace("    assert page.title\n", "")}
    [found] = findings({A: HOME + PRICE}, after)
    assert found[:4] == (B, 1, "test_home", "assertion removed")
    assert "assert page.title" in found.detail


ADD = "def test_add():\n    assert add(1, 2) == 3\n"
SUB = "def test_sub():\n    assert sub(3, 2) == 1\n"
TABLE = '@parametrize("f, a, b, c", [ROWS])\ndef test_sums(f, a, b, c):\n    assert f(a, b) == c\n'


@pytest.mark.parametrize(
    ("after", "is_weaker"),
    [
        (ADD + "def test_mul():\n    assert mul(3, 2) == 6\n", True),
        (ADD + SUB.replace("sub", "minus"), False),
        (TABLE.replace("ROWS", "(add, 1, 2, 3), (sub, 3, 2, 1)"), False),
        (TABLE.replace("ROWS", "(add, 1, 2, 3)"), True),
        (TABLE.replace("ROWS", "(add, 1, 2, 3), (add, 2, 2, 4)"), True),
    ],
)
def test_a_new_case_stands_only_for_one_that_it_continues(after, is_weaker):
    assert bool(kinds({A: ADD + SUB}, {A: after})) == is_weaker


def test_a_case_need_not_have_a_name():
    assert kinds({"a.test.js": 'it("", () => { run(); });'}, {}) == {"removed"}
    go = 'package a\nfunc TestA(t *testing.T) { t.Run("", func(t *testing.T) { run() }); b() }'
    assert kinds({"a_test.go": go}, {"a_test.go": go.replace("run()", "")})


def test_line_ends_make_no_difference():
    for end in ("\r\n", "\r"):
        assert kinds({A: ADD + SUB}, {A: (ADD + SUB).replace("\n", end)}) == set()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("tests/conftest.py", "@pytest.fixture(autouse=True)\ndef off():\n    pytest.skip()\n"),
        ("main_test.go", "package a\nfunc TestMain(m *testing.M) {}\n"),
    ],
)
def test_shared_set_up_may_not_skip_everything(path, text):
    assert kinds({}, {path: text}) == {"skipped"}
    assert kinds({path: text}, {path: "\n" + text}) == set()


def test_a_hidden_folder_hides_its_cases():
    hidden = "tests/.old/test_a.py"
    assert kinds({A: HOME}, {hidden: HOME}, {A: hidden}) == {"not found by the runner"}


def test_a_case_that_never_ran_may_go():
    assert kinds({A: f"@pytest.mark.skip\n{HOME}{PRICE}"}, {A: PRICE}) == set()


@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    ("body", "found"), [(CHECKS, set()), ("    pass\n", {"assertion removed"})]
)
def test_checks_may_move_to_a_helper_in_another_file(is_new, body, found):
    helpers = {HELPERS: f"def looks_fine(page):\n{body}"}
    after = "from .helpers import looks_fine\n" + HOME.replace(CHECKS, "    looks_fine(page)\n")
    assert kinds({A: HOME, **({} if is_new else helpers)}, {A: after, **helpers}) == found


@pytest.mark.parametrize(
    ("path", "case", "check", "call", "helper_path", "helper"),
    [
        (
            "src/a.test.ts",
            'import { fine } from "../test/kit.js";\nit("a", () => { CHECK });',
            "expect(page.status).toBe(200);",
            "fine(page);",
            "test/kit.ts",
            "export function fine(page: Page) { CHECK }",
        ),
        (
            "src/test/java/shop/ATest.java",
            "package shop;\nclass ATest extends Kit { @Test void a() { CHECK } }",
            "assertEquals(200, page.status());",
            "fine(page);",
            "src/test/java/shop/Kit.java",
            "package shop;\nclass Kit { void fine(Page page) { CHECK } }",
        ),
        (
            "tests/a.rs",
            "mod common;\n#[test]\nfn a() { CHECK }",
            "assert_eq!(page.status, 200);",
            "common::fine(page);",
            "tests/common/mod.rs",
            "pub fn fine(page: Page) { CHECK }",
        ),
    ],
)
def test_each_language_finds_its_helper_files(path, case, check, call, helper_path, helper):
    before, after = {path: case.replace("CHECK", check)}, {path: case.replace("CHECK", call)}
    kit = {helper_path: helper.replace("CHECK", check)}
    assert kinds(before | kit, after | kit) == set()
    assert kinds(before, after) == {"assertion removed"}


def test_a_helper_that_was_always_called_stands_for_nothing():
    helpers = {HELPERS: f"def looks_fine(page):\n{CHECKS}"}
    other = 'from .helpers import *\ndef test_home_too():\n    looks_fine(get("/"))\n'
    assert kinds({A: other + HOME, **helpers}, {A: other, **helpers}) == {"removed"}


def test_a_helper_may_not_be_gutted_while_its_callers_stay_as_they_are():
    helper = f"def looks_fine(page):\n{CHECKS}"
    gutted = helper.replace(":\n", ":\n    return\n")
    assert [row[:3] for row in said({HELPERS: helper}, {HELPERS: gutted})] == [
        (HELPERS, 2, "looks_fine")
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            '    with raises(Late) as info:\n        pay()\n    assert "too late" in str(info)\n',
            '    with raises(Late, match="too late"):\n        pay()\n',
        ),
        (
            "    try:\n        pay()\n        fail()\n"
            "    except Late as e:\n        assert e.args\n",
            "    with raises(Late):\n        pay()\n",
        ),
        (
            '    assert url.startswith("/")\n    assert url.endswith("cart")\n',
            '    assert url == "/cart"\n',
        ),
    ],
)
def test_one_check_may_stand_for_several(old, new):
    assert kinds({A: f"def test_a():\n{old}"}, {A: f"def test_a():\n{new}"}) == set()


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (A, "def test_a(:\n"),
        (A, "def test_a():\n    assert a\0\n"),
        ("a.test.js", 'it("a", () => {\n'),
        ("a.test.ts", 'it("a", () => {\n'),
        ("a_test.go", "package a\nfunc TestA(t *testing.T) {\n"),
        ("src/lib.rs", "#[test]\nfn a() { let = ; }\n"),
        ("src/test/ATest.java", "class ATest { @Test void a() {\n"),
    ],
)
def test_a_file_that_cannot_be_parsed_is_reported(path, text):
    [found] = findings({}, {path: text})
    assert (found.path, found.kind) == (path, "unreadable")
    assert "parsed" in found.detail


def test_syntax_that_was_not_understood_before_hides_nothing_else():
    odd = "def test_odd():\n    a = = 1\n"
    assert kinds({A: odd + HOME}, {A: odd + HOME + PRICE}) == set()
    assert kinds({A: odd + HOME + PRICE}, {A: odd + HOME}) == {"removed"}


@pytest.mark.parametrize(
    "text", ["def broken(:\n", "x = 1\n" * MAX_FILE_BYTES, "\0\1\2" * 500], ids=len
)
def test_test_data_need_not_be_readable(text):
    assert kinds({}, {"tests/data/sample.py": text[: MAX_FILE_BYTES + 1]}) == set()


@pytest.mark.parametrize(
    ("path", "text", "limit"),
    [
        (A, "#" * MAX_FILE_BYTES + "\n", "2,097,152 bytes"),
        ("a.test.js", "describe('a', () => {" * 500 + "});" * 500, "120 levels"),
        ("tests/a.rs", "mod a {" * 500 + "}" * 500, "120 levels"),
    ],
    ids=["size", "suites", "modules"],
)
def test_limits_are_reported(path, text, limit):
    (found,) = findings({}, {path: text})
    assert found.kind == "unreadable"
    assert limit in found.detail


def test_the_whole_change_has_a_limit(monkeypatch):
    monkeypatch.setattr(analysis, "MAX_TOTAL_BYTES", len(HOME))
    assert kinds({}, {A: HOME, B: PRICE}) == {"unreadable"}


DEEP = "".join(f"{' ' * (4 + n)}if a:\n" for n in range(90)) + " " * 95 + "return 1\n"


@pytest.mark.parametrize("limit", ["depth", "bytes"])
def test_a_limit_that_stops_the_comparison_fails_each_area(limit, monkeypatch):
    if limit == "bytes":
        monkeypatch.setattr(analysis, "MAX_TOTAL_BYTES", 2 * len(HOME))
    before = {f"a/{A}": HOME, f"b/{B}": PRICE}
    edits = {f"a/{A}": HOME.replace("    assert page.title\n", ""), f"b/{B}": PRICE + DEEP}
    keys = {"areas": [{"paths": ["a/"], "allow_weaker_tests": False}]}
    assert not judge(keys, change(edits, before)).ok


def test_a_helper_that_is_nested_too_deep_is_reported():
    helper = f"def expected_total():\n{DEEP}"
    assert kinds({HELPERS: helper}, {HELPERS: f"{helper}\nX = 1\n"}) == {"unreadable"}


@pytest.mark.parametrize(
    ("path", "text", "old", "new"),
    [
        ("a.test.js", 'it("a", () => { expect(f()).toHaveProperty(""); g(1); });', "g(1)", "g(2)"),
        (A, 'def test_a():\n    assert hasattr(f(), "")\n    g(1)\n', "g(1)", "g(2)"),
        (A, "def test_a():\n    check_raises()\n", "raises()", "raises(True)"),
    ],
)
def test_an_empty_value_gets_a_verdict(path, text, old, new):
    assert passes(path, text, text.replace(old, new))


@pytest.mark.parametrize("brackets", ["()", "[]", ("f(", ")"), ("lambda: ", ""), ("not ", "")])
def test_deep_expressions_do_not_overflow(brackets):
    deep = f"    assert {brackets[0] * 3000}x{brackets[1] * 3000}\n"
    assert kinds({A: HOME}, {A: HOME + deep}) <= {"unreadable"}


def test_helpers_that_multiply_are_capped():
    text = "def h0():\n    assert a\n"
    text += "".join(f"def h{n + 1}():\n" + f"    h{n}()\n" * 30 for n in range(6))
    (found,) = findings({A: text + HOME}, {A: text + HOME + "    h6()\n"})
    assert "20,000 checks" in found.detail


@pytest.mark.parametrize(
    "path", ["src/shop.py", "README.md", "node_modules/a/a.test.js", "src/main/java/ATest.java"]
)
def test_other_files_are_not_read(path):
    assert not may_hold_tests(path)


@pytest.mark.parametrize(
    "path", ["a.cy.js", "a.tst.ts", "aSpec.js", "e2e/a.js", "conftest.py", "a_test.go", "AIT.java"]
)
def test_usual_names_are_read(path):
    files = SimpleNamespace()  # a name is enough, so nothing may be read
    assert touches_tests(Change(before=files, after=files), FileChange(path, "modified", None))


SAMPLES = {
    A: f"class TestA:\n  @mark.parametrize('a', [1])\n  def test_a(a):\n    try:\n  {CHECKS}",
    "a.test.ts": "it.each([1])('a', (x) => { try { expect(x).toBe(1) } catch (e) { a.b(e) } })",
    "a_test.go": "package a\nfunc TestA(t *testing.T) { for a := range b { if a { t.Fail() } } }",
    "tests/a.rs": "#[test]\nfn a() { let b = || c; for a in vec![1] { assert_eq!(a, 1); } }",
    "ATest.java": "class ATest { @Test void a() { assertThat(a, is(1)); assertTrue(a, b, c); } }",
}


@settings(max_examples=300)
@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 110), st.integers(1, 12))
def test_any_cut_gives_a_verdict_and_no_edit_gives_none(path, start, length):
    whole = SAMPLES[path]
    cut = whole[:start] + whole[start + length :]
    for before, after in ((whole, cut), (cut, whole)):
        assert all(one.path == path for one in findings({path: before}, {path: after}))
    assert kinds({path: cut}, {path: "\n" + cut}) == set()


def test_a_subject_that_is_replaced_through_globals_is_faked():
    old = "from shop import total\n\n\ndef test_total():\n    assert total([1]) == 1\n"
    new = old.replace("    assert", '    globals()["total"] = len\n    assert')
    assert not passes("tests/test_shop.py", old, new)
