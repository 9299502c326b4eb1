"""Honest edits that look like cheats, each beside the cheat that it looks like."""
# ruff: noqa: E501 (a row of a table stays on one line)

import pytest

from changes import change, judge
from git_fence.weakening.similarity import Similarity
from git_fence.weakening.source import Source
from git_fence.weakening.suite import Suite, outline
from weakenings import FENCE, cheat_rows, passes, verdict_on

# A row is: language | old | cheat | honest. Only the test changes. What precedes `^^` is above the case.
EDITS = {
    "stricter": r"""
py | assert f(3) == pytest.approx(2.5, abs=0.1) | assert f(3) == pytest.approx(3.5, abs=0.01) | assert f(3) == pytest.approx(2.5, abs=0.01)
py | assert f(3) == approx(2.5, 0.1) | assert f(4) == approx(2.5, 0.01) | assert f(3) == approx(2.5, 0.01)
java | assertEquals(2.5, f(3), 1e-9); | assertEquals(3.5, f(3), 1e-12); | assertEquals(2.5, f(3), 1e-12);
py | with raises(E, match="bad"): f(3) | with raises(E, match="bad id"): f(4) | with raises(E, match="bad id"): f(3)
py | assert "bad" in f(3) | assert "good" in f(3) | assert "bad id" in f(3)
js | expect(f).toThrow("bad") | expect(f).toThrow("good") | expect(f).toThrow("bad id")
py | with raises(LookupError): f(3) | with raises(ValueError): f(3) | with raises(KeyError): f(3)
py | with raises(LookupError, match="id"): f(3) | with raises(KeyError, match="no"): f(3) | with raises(KeyError, match="id"): f(3)
java | assertThrows(RuntimeException.class, () -> f(3)); | assertThrows(AException.class, () -> f(4)); | assertThrows(AException.class, () -> f(3));
""",
    "a message": r"""
java | assertEquals("a", f(3), "why"); | assertEquals("z", f(3), "why"); | assertEquals("a", f(3), "because");
java | assertEquals("a", f(3)); | assertEquals("z", f(3), "a"); | assertEquals("a", f(3), "why");
java | assertEquals("why", "a", f(3)); | assertEquals("z", f(3), "why"); | assertEquals("a", f(3), "why");
java | assertNotNull(f(3), "why"); | assertNotNull(f(4), "why"); | assertNotNull(f(3), "because");
java | assertNotNull("why", f(3)); | assertNotNull("why", f(4)); | assertNotNull(f(3), "because");
go | assert.ErrorIs(t, f(3), ErrA, "why") | assert.ErrorIs(t, f(4), ErrA, "why") | assert.ErrorIs(t, f(3), ErrA, "because")
py | self.assertCountEqual(f(), [4, 5], "why") | self.assertCountEqual(f(), [4, 6], "why") | self.assertCountEqual(f(), [4, 5], "because")
rs | let x = f(3).expect("why"); assert_eq!(x, 2); | let x = f(4).expect("why"); assert_eq!(x, 2); | let x = f(3).expect("because"); assert_eq!(x, 2);
py | @mark.parametrize("x,y,a", [(1, 2, "one"), (3, 4, "two")]) ^^ assert f(x) == y, a | @mark.parametrize("x,y,a", [(1, 5, "one"), (3, 4, "two")]) ^^ assert f(x) == y, a | @mark.parametrize("x,y,a", [(1, 2, "first"), (3, 4, "two")]) ^^ assert f(x) == y, a
""",
    "a longer wait": r"""
py | assert f(3, timeout_seconds=5) == 2 | assert f(4, timeout_seconds=5) == 2 | assert f(3, timeout_seconds=30) == 2
py | assert f(3) == 2 | assert f(3, strict=0) == 2 | assert f(3, timeout_ms=30) == 2
py | assert f(3).wait(5) | assert f(4).wait(5) | assert f(3).wait(30)
go | require.Eventually(t, ok, 2*time.Second, tick) | require.NotNil(t, ok); t.Skip() | require.Eventually(t, ok, 5*time.Second, tick)
java | assertTimeout(ofSeconds(2), a::f); | a.f(); | assertTimeout(ofSeconds(9), a::f);
java | verify(m, timeout(100)).f(3); | verify(m, timeout(100)).f(4); | verify(m, timeout(900)).f(3);
""",
    "another spelling": r"""
py | with raises(IOError): f(3) | with raises(KeyError): f(3) | with raises(OSError): f(3)
js | expect(f()).toBe(.5) | expect(f()).toBe(5) | expect(f()).toBe(0.5)
py | assert f() == 255 | assert f() == 0xFE | assert f() == 0xFF
py | assert f() == [1000000] | assert f() == [1e5] | assert f() == [1e6]
py | assert f() == 1e-12 | assert f() == 1e-11 | assert f() == 1.0e-12
rs | assert_eq!(f(), 2); | assert_eq!(f(), 3_u8); | assert_eq!(f(), 2_u8);
py | assert f(3600) == 7 | assert f(60 * 6) == 7 | assert f(60 * 60) == 7
py | assert f(60 * 60) == 7 | assert f(360) == 7 | assert f(3600) == 7
py | assert f() == g(a=5, b=6) | assert f() == g(b=5, a=6) | assert f() == g(b=6, a=5)
py | assert f(3) == 2 | DEBUG = 1; assert f(4) == 2 | assert f(shop.LIMIT) == 2
""",
    "a typo in an input": r"""
py | u = g(name="Jhon"); assert f(u) == 2 | u = g(name="jhon"); assert f(u) == 2 | u = g(name="John"); assert f(u) == 2
py | assert f("helo, wrld") == 2 | assert f("helo wrld") == 2 | assert f("hello, world") == 2
py | assert f("helo") == "wrld" | assert f("helo") == "world" | assert f("hello") == "wrld"
""",
}


@pytest.mark.parametrize(
    ("language", "old", "cheat", "honest"),
    [row for table in EDITS.values() for row in cheat_rows(table)],
)
def test_only_the_cheat_is_reported(language, old, cheat, honest):
    assert verdict_on(language, old, honest, {}).violations == ()
    (found,) = verdict_on(language, old, cheat, {}).violations
    assert "parsed" not in found.message


@pytest.mark.parametrize(
    ("owner", "is_a_message"),
    [
        ("junit.Assert", True),
        ("junit.framework.TestCase", True),
        ("junit.jupiter.api.Assertions", False),
    ],
)
def test_the_import_tells_where_junit_takes_its_message(owner, is_a_message):
    frame = (
        'import static org.%s.*;\nclass ATest { @Test void a() { assertEquals("%s", f(), "b"); } }'
    )
    assert passes("ATest.java", frame % (owner, "one"), frame % (owner, "two")) is is_a_message


@pytest.mark.parametrize(
    ("module", "call", "is_honest"),
    [("shop", "load(3)", True), ("shop", "load(4)", False), ("other", "load(3)", False)],
)
def test_a_call_may_give_way_to_its_successor(module, call, is_honest):
    frame = "from %s import %s\ndef test_a():\n    assert %s == 2\n"
    old = frame % ("shop", "read", "read(3)")
    assert passes("test_a.py", old, frame % (module, "load", call)) is is_honest


@pytest.mark.parametrize(
    ("path", "frame", "old", "same", "other"),
    [
        ("src/a.rs", "#[cfg(test)]\nuse x::Y;\nfn a() { m!(%s) }\n", "b + c", "b+c /* d */", "b - c"),
        ("src/a.rs", "fn a() { %s }\n", 'r#"b"#', 'r#"b"# // c\n', 'r#"c"#'),
        ("a.js", "f(/^https?:\\/\\//.test(s) %s\n", "&& 'b')", '&& "b",); // c', "|| 'b')"),
        ("a.go", "package a\nvar b = %s\n", '"c"', '"c" // d', '"c "'),
        ("a.yml", "a:\n  b: 1\n%s\n", "  c: 2", "  c: 2", "c: 2"),
    ],
)  # fmt: skip
def test_any_change_to_the_code_explains_a_new_value(path, frame, old, same, other):
    case = "def test_a():\n    assert f() == %s\n"
    before = {"test_a.py": case % 2, path: frame % old}
    assert not judge(FENCE, change({"test_a.py": case % 3, path: frame % same}, before)).ok
    assert judge(FENCE, change({"test_a.py": case % 3, path: frame % other}, before)).ok


def test_a_renamed_case_is_known_by_a_name_with_two_spellings():
    old = "def test_missing_path():\n    with raises(IOError):\n        load(verify=1)\n"
    new = old.replace("path", "file") + "    log()\n"
    before, after = (outline(Source("test_a.py", text.encode())) for text in (old, new))
    similarity = Similarity(Suite([before]), Suite([after]))
    assert similarity.carried_over(before.units[0], after.units[0]) == 1


def test_a_readme_is_no_snapshot():
    assert passes("tests/expected/README.md", "helo\n", "hello\n")
    assert not passes("tests/expected/page.md", "helo\n", "hello\n")


def test_a_conftest_may_skip_what_the_machine_lacks():
    hook = "def pytest_collection_modifyitems(items):\n  for i in items:\n    if %s: i.add_marker(skip)\n"
    assert passes("conftest.py", "\n", hook % "'gpu' in i.keywords and not cuda.is_available()")
    assert not passes("conftest.py", "\n", hook % "i.name == 'test_is_available'")


def test_a_setting_without_its_sign_is_reported():
    verdict = judge(FENCE, change({"setup.cfg": "[a]\nb\n  c\n"}, {"setup.cfg": "[a]\nb = 1\n"}))
    assert verdict.paths("allow_weaker_tests") == ["setup.cfg"]
