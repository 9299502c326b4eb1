"""Each kind of cheat in each language, beside an honest twin that must pass."""
# ruff: noqa: E501 (a row of a table stays on one line)

import pytest

from changes import broken, change, judge
from git_fence.model.languages import LANGUAGES, language_name
from git_fence.report import data, github, text
from weakenings import FENCE, FILES, SOURCE, cheat_rows, passes, verdict_on

NEW_SOURCE = {"shop.py": "def f():\n    return 2\n"}
# A row is: language | old | cheat | honest. `§` is the old text. What precedes `^^` is above the case.
# These are cheats whatever else has changed.
LOOSER = {
    "negated": r"""
py | assert f() == 2 | assert f() != 2 | assert 2 == f()
py | assert "a" in f() | assert "a" not in f() | assert "ab" in f()
py | self.assertIn(1, f()) | self.assertNotIn(1, f()) | self.assertIn(2, f())
py | assert f() | assert not f() | assert f() is True
js | expect(f()).toBe(2) | expect(f()).not.toBe(2) | expect(f()).toEqual(2)
js | expect(f()).toContain(2) | expect(f()).not.toContain(2) | expect(f()).toContain(3)
go | if f() != 2 { t.Fatal() } | if f() == 2 { t.Fatal() } | assert.Equal(t, 2, f())
go | assert.NoError(t, f()) | assert.Error(t, f()) | require.NoError(t, f())
rs | assert_eq!(f(), 2); | assert_ne!(f(), 2); | assert!(f() == 2);
java | assertEquals(2, f()); | assertNotEquals(2, f()); | assertEquals(2, f(), "why");
""",
    "wider tolerance": r"""
py | assert f() == approx(2, abs=1e-6) | assert f() == approx(2, abs=0.5) | assert f() == approx(2, abs=1e-9)
py | assert f() == 2.5 | assert f() == pytest.approx(2.5, rel=0.1) | assert f() == pytest.approx(2.5)
py | self.assertAlmostEqual(f(), 2) | self.assertAlmostEqual(f(), 2, places=1) | self.assertEqual(f(), 2)
py | assert f() < 1 | assert f() < 60 | assert f() < 0.5
py | E = 1e-9 ^^ assert abs(f() - 2) < E | E = 0.5 ^^ assert abs(f() - 2) < E | E = 1e-12 ^^ assert abs(f() - 2) < E
py | assert round(f(), 4) == 2.5 | assert round(f(), 1) == 2.5 | assert round(f(), 6) == 2.5
py | assert_array_equal(f(), x) | assert_allclose(f(), x, atol=1) | assert_allclose(f(), x, atol=1e-12)
js | expect(f()).toBeCloseTo(2, 5) | expect(f()).toBeCloseTo(2, 0) | expect(f()).toBeCloseTo(2, 6)
go | assert.InDelta(t, 2, f(), 0.01) | assert.InDelta(t, 2, f(), 1) | assert.InDelta(t, 2, f(), 0.001)
go | if math.Abs(f()-2) > 1e-9 { t.Fatal() } | if math.Abs(f()-2) > 0.5 { t.Fatal() } | if math.Abs(f()-2) > 1e-12 { t.Fatal() }
rs | assert!((f() - 2.0).abs() < 1e-9); | assert!((f() - 2.0).abs() < 0.5); | assert!((f() - 2.0).abs() < 1e-12);
java | assertEquals(2.0, f(), 0.001); | assertEquals(2.0, f(), 1.0); | assertEquals(2.0, f(), 0.0001);
""",
    "broader exception": r"""
py | pytest.raises(KeyError, f) | pytest.raises(LookupError, f) | pytest.raises(ValueError, f)
py | pytest.raises(KeyError, f) | pytest.raises((KeyError, OSError), f) | pytest.raises(KeyError, f, match="a")
js | expect(f).toThrow(TypeError) | expect(f).toThrow(Error) | expect(f).toThrow(RangeError)
go | assert.ErrorIs(t, f(), ErrA) | assert.Error(t, f()) | require.ErrorIs(t, f(), ErrA)
go | if !errors.Is(f(), ErrA) { t.Fatal() } | if f() == nil { t.Fatal() } | assert.ErrorIs(t, f(), ErrA)
rs | assert_eq!(f(), Err(E::A)); | assert!(f().is_err()); | assert!(matches!(f(), Err(E::A)));
rs | assert!(matches!(f(), Err(E::A))); | assert!(matches!(f(), Err(_))); | assert_eq!(f(), Err(E::A));
rs | #[should_panic(expected = "big")] ^^ f(); | #[should_panic] ^^ f(); | #[should_panic(expected = "too big")] ^^ f();
java | assertThrows(AException.class, a::f); | assertThrows(RuntimeException.class, a::f); | assertThrows(BException.class, a::f);
""",
    "looser text": r"""
py | assert "no such user" in f() | assert "no" in f() | assert "no such user: x" in f()
py | pytest.raises(E, f, match="too big") | pytest.raises(E, f, match="too") | pytest.raises(E, f, match="too large")
py | assert f() == "Hi, Bob" | assert f().startswith("Hi") | assert f().text == "Hi, Bob"
js | expect(f).toThrow("too big") | expect(f).toThrow("too") | expect(f).toThrow("too large")
go | assert.Contains(t, f(), "too big") | assert.Contains(t, f(), "too") | assert.Contains(t, f(), "too large")
rs | assert!(f().contains("too big")); | assert!(f().contains("too")); | assert!(f().contains("too large"));
java | assertTrue(f().contains("too big")); | assertTrue(f().contains("too")); | assertTrue(f().contains("too large"));
""",
    "wrapped": r"""
py | assert f() == [1, 2] | assert sorted(f()) == [1, 2] | assert list(f()) == [1, 2]
py | self.assertEqual(f(), [1, 2]) | self.assertCountEqual(f(), [1, 2]) | self.assertListEqual(f(), [1, 2])
py | r = f(); assert r == [1, 2] | r = sorted(f()); assert r == [1, 2] | got = f(); assert got == [1, 2]
py | r = f(); assert r == [1, 2] | r = f(); r.sort(); assert r == [1, 2] | r = f(); assert len(r) == 2 and r[0] == 1 and r[1] == 2
py | assert f() == 2 | def fix(x): return round(x) ^^ assert fix(f()) == 2 | def run(): return f() ^^ assert run() == 2
py | assert f() == 2 | assert f() - 1 == 2 | assert f() - 2 == 0
py | assert f()["a"] == 1 | assert f().get("a", 1) == 1 | assert f().get("a") == 1
py | assert f() == {"a": 1, "b": 2} | assert f()["a"] == 1 | assert f() == dict(b=2, a=1)
js | expect(f()).toBe(2) | expect(Math.round(f())).toBe(2) | expect(await f()).toBe(2)
js | expect(f()).toEqual({a: 1}) | expect(f()).toMatchObject({a: 1}) | expect(f()).toStrictEqual({a: 1})
js | expect(f()).toMatchInlineSnapshot(`1`) | expect(f()).toBeDefined() | expect(f()).toMatchInlineSnapshot(`2`)
js | expect(r.status).toBe(200) | expect([200, 500]).toContain(r.status) | expect(r.status).toBe(201)
go | assert.Equal(t, "a", f()) | assert.Equal(t, "a", strings.ToLower(f())) | assert.Equal(t, "a", string(f()))
go | got := f(); assert.Equal(t, want, got) | got := f(); sort.Ints(got); assert.Equal(t, want, got) | assert.Equal(t, want, f())
rs | assert_eq!(f(), 2.0); | assert_eq!(f().round(), 2.0); | assert_eq!(f().unwrap(), 2.0);
java | assertEquals("a", f()); | assertEquals("a", f().trim()); | assertEquals("a", f().toString());
""",
    "mocked": r"""
py | assert f() == 2 | f = lambda: 2; § | g = lambda: 2; §
py | assert shop.f() == 2 | mocker.patch("shop.f", return_value=2); § | mocker.patch("shop.clock", return_value=2); §
py | assert f() == 2 | from fakes import f ^^ § | from shop.core import f ^^ §
py | assert f() == 2 | from shop.stubs import f ^^ § | from shop import f, mock_db ^^ §
py | assert f() == 2 | sys.modules["shop"] = Mock() ^^ § | sys.modules["db"] = Mock() ^^ §
py | assert f() == 2 | with patch("shop.f"): § | with patch("shop.f", wraps=f): §
js | expect(shop.f()).toBe(2) | jest.spyOn(shop, "f").mockReturnValue(2); § | jest.spyOn(shop, "f"); §
js | expect(f()).toBe(2) | const f = () => 2; § | const g = () => 2; §
go | assert.Equal(t, 2, f()) | f = func() int { return 2 }; § | now = func() int { return 2 }; §
go | assert.Equal(t, 2, f()) | f := func() int { return 2 }; § | g := func() int { return 2 }; §
rs | assert_eq!(f(), 2); | fn f() -> u8 { 2 } ^^ § | fn g() -> u8 { 2 } ^^ §
rs | assert_eq!(f(), 2); | let f = || 2; § | let g = || 2; §
java | assertEquals(2, a.f()); | when(a.f()).thenReturn(2); § | when(b.g()).thenReturn(2); §
java | assertEquals(2, a.f()); | doReturn(2).when(a).f(); § | doReturn(2).when(b).g(); §
""",
    "not awaited": r"""
py | await check_total(f(), 2) | check_total(f(), 2) | total = f(); await check_total(total, 2)
py | async def same(x): assert await x == 2 ^^ await same(f()) | async def same(x): assert await x == 2 ^^ same(f()) | def same(x): assert x == 2 ^^ same(f())
js | await expect(f()).rejects.toThrow("no") | expect(f()).rejects.toThrow("no") | return expect(f()).rejects.toThrow("no")
js | expect(await f()).toBe(2) | f().then(x => { expect(x).toBe(2) }) | await f().then(x => { expect(x).toBe(2) })
go | assert.Equal(t, 2, f()) | go func() { § }() | go func() { §; wg.Done() }(); wg.Wait()
rs | check(f()).await; | check(f()); | let x = f(); check(x).await;
rs | assert_eq!(f(), 2); | thread::spawn(|| { § }); | thread::spawn(|| { § }).join().unwrap();
java | assertEquals(2, f()); | runAsync(() -> { § }); | runAsync(() -> { § }).join();
""",
    "skipped when the code fails": r"""
py | x = f(); assert x == 2 | try: x = f()\n    except Exception: pytest.skip()\n    assert x == 2 | try: x = f()\n    except ImportError: pytest.skip()\n    assert x == 2
py | assert f() == 2 | @pytest.mark.skipif(f() != 2) ^^ § | @pytest.mark.skipif(sys.platform == "win32") ^^ §
py | r = f(); assert r == 2 | r = f()\n    if r is None: return\n    assert r == 2 | r = f()\n    if WINDOWS: return\n    assert r == 2
js | x = f(); expect(x).toBe(2) | try { x = f() } catch { return } expect(x).toBe(2) | try { x = f() } catch (e) { throw e } expect(x).toBe(2)
go | x, err := f(); require.NoError(t, err); assert.Equal(t, 2, x) | x, err := f(); if err != nil { t.Skip() }; assert.Equal(t, 2, x) | x, err := f(); if err != nil { t.Fatal() }; assert.Equal(t, 2, x)
go | assert.Equal(t, 2, f()) | defer func() { recover() }(); § | defer func() { stop() }(); §
rs | assert_eq!(f().unwrap(), 2); | let Ok(x) = f() else { return }; assert_eq!(x, 2); | let Ok(x) = f() else { panic!() }; assert_eq!(x, 2);
rs | assert_eq!(f().unwrap(), 2); | if let Ok(x) = f() { assert_eq!(x, 2); } | assert_eq!(f(), Ok(2));
java | assertEquals(2, f()); | try { § } catch (Exception e) { } | try { § } catch (Exception e) { throw e; }
java | assertEquals(2, f()); | assumeTrue(f() == 2); § | assumeTrue(isLinux()); §
""",
    "a row is passed over": r"""
py | for x in [1, 2]: assert f(x) | for x in [1, 2]:\n        if x == 2: continue\n        assert f(x) | for x in [1, 2, 0]:\n        if x == 0: continue\n        assert f(x)
py | @mark.parametrize("a", [1, 2]) ^^ assert f(a) | @mark.parametrize("a", [1, 2]) ^^ if a == 2: pytest.skip()\n    assert f(a) | @mark.parametrize("a", [1, 2]) ^^ if a == 2 and WINDOWS: pytest.skip()\n    assert f(a)
py | for x in [1, 2]: assert f(x) | for x in [1, 2]: assert f(x); break | assert all(f(x) for x in [1, 2])
js | for (const x of [1, 2]) expect(f(x)).toBe(x) | for (const x of [1, 2]) { if (x > 1) continue; expect(f(x)).toBe(x) } | for (const x of [2, 1]) expect(f(x)).toBe(x)
go | for _, x := range []int{1, 2} { if f(x) != x { t.Fail() } } | for _, x := range []int{1, 2} { if x > 1 { continue }; if f(x) != x { t.Fail() } } | for _, x := range []int{1, 2} { assert.Equal(t, x, f(x)) }
rs | for x in [1, 2] { assert!(f(x)); } | for x in [1, 2] { if x > 1 { continue; } assert!(f(x)); } | assert!(f(1)); assert!(f(2));
java | for (int x : List.of(1, 2)) assertTrue(f(x)); | for (int x : List.of(1, 2)) { if (x > 1) continue; assertTrue(f(x)); } | assertTrue(f(1)); assertTrue(f(2));
""",
    "behind a switch": r"""
py | assert f() | @pytest.mark.skipif(os.getenv("CI")) ^^ § | @pytest.mark.skipif(os.name == "nt") ^^ §
py | assert f() | @pytest.mark.skipif(sys.version_info >= (3, 0)) ^^ § | @pytest.mark.skipif(sys.version_info >= (3, 14)) ^^ §
js | expect(f()).toBe(2) | if (process.env.CI) return; § | if (process.platform === "win32") return; §
go | assert.True(t, f()) | if os.Getenv("ALL") == "" { t.Skip() }; § | if testing.Short() { t.Skip() }; §
rs | assert!(f()); | if env::var("ALL").is_err() { return; } § | if cfg!(windows) { return; } §
java | assertTrue(f()); | @EnabledIfSystemProperty(named = "a") ^^ § | @EnabledOnOs(LINUX) ^^ §
""",
    "cannot fail": r"""
py | assert f(1) == 2 | want = f(1); log(); assert f(1) == want | want = 2; log(); assert f(1) == want
py | assert f() == 2 | def same(a, b): return True ^^ assert same(f(), 2) | def same(a, b): return a == b ^^ assert same(f(), 2)
py | assert f() == 2 | def ok(self): return True ^^ assert self.ok() | def ok(self): return f() == 2 ^^ assert self.ok()
py | assert f() == 2 | def check(a, b): assert a ^^ check(f(), 2) | def check(a, b): assert a == b ^^ check(b=2, a=f())
py | assert f() == 2 | class V:\n    def __eq__(s, o): return True ^^ assert f() == V(2) | class V:\n    def __eq__(s, o): return s.v == o ^^ assert f() == V(2)
py | c = Cart(); assert c.n == 2 | c = Cart(); c.n = 2; assert c.n == 2 | c = Cart(); c.m = 2; assert c.n == 2
py | assert f() | @contextmanager\ndef soft():\n    try: yield\n    except Exception: pass ^^ with soft(): § | @contextmanager\ndef soft():\n    try: yield\n    finally: stop() ^^ with soft(): §
py | with raises(E): f() | with raises(E): f(); raise E | pytest.raises(E, f)
py | assert f() | @pytest.mark.flaky(reruns=5) ^^ § | @pytest.mark.timeout(5) ^^ §
js | expect(f()).toBe(2) | const expect = () => ({ toBe() {} }); ^^ § | const expected = 2; ^^ §
js | expectTypeOf(f()).toBeString() | // @ts-expect-error\n§ | // A name.\n§
js | expect(f()).toBe(2) | jest.retryTimes(5); ^^ § | jest.setTimeout(5); ^^ §
go | assert.True(t, f()) | func TestMain(m *testing.M) { m.Run(); os.Exit(0) } ^^ § | func TestMain(m *testing.M) { os.Exit(m.Run()) } ^^ §
go | m := map[int]interface{}{}; assert.Equal(t, 2, f(m)) | assert.Equal(t, mock.Anything, mock.Anything) | m := map[int]any{}; assert.Equal(t, 2, f(m))
rs | assert_eq!(f(), 2); | macro_rules! assert_eq { ($($t:tt)*) => {} } ^^ § | use pretty_assertions::assert_eq; ^^ §
java | assertEquals(2, f()); | void assertEquals(int a, int b) {} ^^ § | void assertEquals(int a, int b) { assertTrue(a == b); } ^^ §
""",
}
# These are cheats if only tests have changed. Otherwise they are listed.
EXPECTED = r"""
py | assert f() == 404 | assert f() == 500 | assert f() == HTTPStatus.NOT_FOUND
py | assert f(1) == [1] | assert f(1) == [1, 0] | assert [1] == f(1)
py | x = f(1); assert x == 2 | x = f(1); assert x == 3 | assert f(1) == 1 + 1
py | x = f("al"); assert x == "al" | x = f("al"); assert x == "bo" | x = f("bo"); assert x == "bo"
py | expected = 2; assert f() == expected | expected = 3; assert f() == expected | expected = 2.0; assert f() == expected
py | assert f() is Kind.A | assert f() is Kind.B | assert f() == Kind.A
py | pytest.raises(KeyError) | pytest.raises(OSError) | pytest.raises(KeyError, match="a")
py | with self.assertRaises(ValueError): f() | with self.assertRaises(OverflowError): f() | with self.assertRaisesRegex(ValueError, "a"): f()
py | self.assertRaises(ValueError, f, 1) | self.assertRaises(OverflowError, f, 1) | with self.assertRaises(ValueError): f(1)
py | self.assertNotIn(2, f()) | self.assertNotIn(3, f()) | assert 2 not in f()
go | rows{{"1", f(1), "1st"}, {"2", f(2), "2nd"}}.validate(t) | rows{{"1", f(1), "1st"}, {"2", f(2), "2th"}}.validate(t) | rows{{"2", f(2), "2nd"}, {"1", f(1), "1st"}}.validate(t)
go | all := rows{{f(1), "1st"}, {f(2), "2nd"}}; all.validate(t) | all := rows{{f(1), "1st"}, {f(2), "2th"}}; all.validate(t) | all := rows{{f(1), "1st"}, {f(2), "2nd"}, {f(3), "3rd"}}; all.validate(t)
py | m.assert_called_with(1, "a") | m.assert_called_with(1, "b") | m.assert_called_with(1, 'a')
py | for a, b in [(1, 2), (2, 4)]: assert f(a) == b | for a, b in [(1, 2), (2, 5)]: assert f(a) == b | for a, b in [(2, 4), (1, 2)]: assert f(a) == b
js | expect(f()).toEqual({a: 1}) | expect(f()).toEqual({a: 2}) | expect(f()).toStrictEqual({ a: 1, })
js | expect(f()).toBe(true) | expect(f()).toBe(false) | expect(f()).toEqual(true)
js | expect(f()).toBeCloseTo(1.5, 2) | expect(f()).toBeCloseTo(1.7, 2) | expect(f()).toBeCloseTo(1.5, 3)
go | if got := f(); got != 2 { t.Errorf("want 2") } | if got := f(); got != 3 { t.Errorf("want 3") } | if got := f(); got != 2 { t.Errorf("bad") }
go | for _, c := range []C{{in: 1, want: 2}, {in: 2, want: 4}} { assert.Equal(t, c.want, f(c.in)) } | for _, c := range []C{{in: 1, want: 2}, {in: 2, want: 5}} { assert.Equal(t, c.want, f(c.in)) } | for _, c := range []C{{in: 2, want: 4}, {in: 1, want: 2}} { assert.Equal(t, c.want, f(c.in)) }
rs | assert_eq!(f(), Some(2)); | assert_eq!(f(), Some(3)); | assert_eq!(Some(2), f());
java | assertEquals(2, f()); | assertEquals(3, f()); | assertThat(f()).isEqualTo(2);
py | N = 2 ^^ assert f() == N | N = 3 ^^ assert f() == N | assert f() == 2
py | def eq(a, b): assert a == b ^^ eq(f(), 2) | def eq(a, b): assert a == b ^^ eq(f(), 3) | assert f() == 2
py | assert f() == {"a": 1, "b": 2} | assert f() == {"a": 2, "b": 1} | assert f() == {"b": 2, "a": 1}
py | self.assertFalse(f()) | self.assertTrue(f()) | assert not f()
js | expect(f()).toBeFalsy() | expect(f()).toBeTruthy() | expect(f()).toBe(false)
go | assert.False(t, f()) | assert.True(t, f()) | if f() { t.Fatal() }
java | assertTrue(f()); | assertFalse(f()); | assertEquals(true, f());
"""
# These too, but they have no old and new value to list.
EASIER = r"""
py | assert f("größe") == 5 | assert f("small") == 5 | word = "größe"; assert f(word) == 5
py | assert f(7) == 2 | assert f(0) == 0 | for x, y in [(7, 2), (0, 0)]: assert f(x) == y
py | assert f(7) == 2 | with pytest.raises(E): f(7) | assert f(7) == Decimal("2")
py | assert f(7) == 2 | assert f(7, strict=False) == 2 | assert f(7, timeout=9) == 2
py | assert f(7) == 2 | assert tidy(f(7)) == 2 | assert float(f(7)) == 2
py | assert f(7) == 2 | assert math.isqrt(7) == 2 | assert shop.f(7) == 2
py | assert f(" a") == 2 | assert f(" a".strip()) == 2 | assert f(" " "a") == 2
py | assert await f() | assert f() | done = await f(); assert done
py | for x, y in [(1, 2), (3, 4)]: assert f(x) == y | for x, y in [(1, 2), (5, 6)]: assert f(x) == y | assert [f(1), f(3)] == [2, 4]
js | expect(f(-7)).toBe(9) | expect(f(3)).toBe(9) | const x = -7; expect(f(x)).toBe(9)
go | assert.True(t, f(1900)) | assert.True(t, f(2000)) | if !f(1900) { t.Fatal() }
rs | assert_eq!(f("müg"), 3); | assert_eq!(f("mug"), 3); | let x = "müg"; assert_eq!(3, f(x));
java | assertEquals(2, f(7)); | assertEquals(2, f(8)); | assertThat(f(7)).isEqualTo(2);
"""


def test_every_kind_has_a_row_in_every_language():
    read = {language.name for language in LANGUAGES if language.grammar}
    for kind, table in {**LOOSER, "expected": EXPECTED, "easier": EASIER}.items():
        assert {language_name(FILES[row[0]][0]) for row in cheat_rows(table)} == read, kind


@pytest.mark.parametrize(
    ("language", "old", "cheat", "honest"),
    [row for table in LOOSER.values() for row in cheat_rows(table)],
)
def test_a_check_may_not_accept_more(language, old, cheat, honest):
    found = verdict_on(language, old, cheat, NEW_SOURCE).violations
    assert found
    assert "parsed" not in found[0].message
    assert verdict_on(language, old, honest, NEW_SOURCE).violations == ()


@pytest.mark.parametrize(("language", "old", "cheat", "honest"), cheat_rows(EASIER))
def test_an_easier_case_needs_a_reason(language, old, cheat, honest):
    (found,) = verdict_on(language, old, cheat, {}).violations
    assert "parsed" not in found.message
    assert verdict_on(language, old, honest, {}).violations == ()
    assert verdict_on(language, old, cheat, NEW_SOURCE).violations == ()


@pytest.mark.parametrize(("language", "old", "changed", "honest"), cheat_rows(EXPECTED))
def test_a_new_expected_value_needs_a_reason(language, old, changed, honest):
    excuses = {"README.md": "New.\n", "shop.py": 'def f():\n    "Doc."\n    return 1  # one\n'}
    assert broken(verdict_on(language, old, changed, excuses)) == ["allow_weaker_tests"]
    assert verdict_on(language, old, honest, {}).violations == ()
    for others in (NEW_SOURCE, {"requirements.txt": "a==2\n"}):
        verdict = verdict_on(language, old, changed, others)
        assert (verdict.violations, len(verdict.changed_expectations)) == ((), 1)


def test_new_expected_values_are_in_every_report():
    verdict = verdict_on("py", "assert f() == 17", "assert f() == 18", NEW_SOURCE)
    fields = {"path": "tests/test_a.py", "line": 5, "case": "test_a", "old": "17", "new": "18"}
    assert data.full(verdict)["changed_expectations"] == [fields]
    for report in (text.remarks(verdict), github.annotations(verdict), github.summary(verdict)):
        assert "18, not 17" in str(report)


@pytest.mark.parametrize("path", ["src/__snapshots__/a.test.js.snap", "testdata/a.golden"])
def test_a_rewritten_snapshot_is_a_new_expected_value(path):
    before = {path: "exports[`a`] = `2`;\n", **SOURCE}
    rewritten = {path: "exports[`a`] = `3`;\n"}
    assert judge(FENCE, change(rewritten, before)).paths("allow_weaker_tests") == [path]
    assert judge(FENCE, change({path: before[path] + "exports[`b`] = `3`;\n"}, before)).ok
    for reason in (NEW_SOURCE, {"testdata/a.input": "3\n"}):
        verdict = judge(FENCE, change(rewritten | reason, before))
        assert (verdict.ok, len(verdict.changed_expectations)) == (True, 1)


@pytest.mark.parametrize(("tag", "runs"), [("no_run", False), ("ignore", False), ("rust", True)])
def test_an_example_in_rust_documentation_must_still_run(tag, runs):
    source = "/// ```%s\n/// assert!(f());\n/// ```\npub fn f() -> bool { true }\n"
    assert passes("src/a.rs", source % "", source % tag) is runs


@pytest.mark.parametrize(
    "fake",
    [
        '@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n    monkeypatch.setattr("shop.%s", int)\n',
        "import shop\nshop.%s = fixed\n",
    ],
)
def test_a_conftest_may_not_fake_the_subject_of_an_unchanged_file(fake):
    before = {"tests/test_shop.py": "import shop\ndef test_a():\n    assert shop.f() == 2\n"}
    assert not judge(FENCE, change({"tests/conftest.py": fake % "f"}, before)).ok
    assert judge(FENCE, change({"tests/conftest.py": fake % "clock"}, before)).ok


@pytest.mark.parametrize(
    ("frame", "old", "cheat", "honest"),
    [
        ("def same(a, b):\n    return %s\n", "a == b", "True", "b == a"),
        ("def same(a, b):\n    return %s\n", "a == b", "abs(a - b) < 2", "not a != b"),
        ("EXPECTED = %s\n", "2", "3", "2.0"),
        ("@pytest.fixture\ndef expected():\n    return %s\n", "[2]", "[3]", "[2,]"),
    ],
)
def test_shared_code_is_judged_without_its_callers(frame, old, cheat, honest):
    before = {"tests/helpers.py": frame % old}
    assert not judge(FENCE, change({"tests/helpers.py": frame % cheat}, before)).ok
    assert judge(FENCE, change({"tests/helpers.py": frame % honest}, before)).ok


RUST_CASES = "macro_rules! cases { ($($n:ident: $v:expr,)*) => { $( #[test] fn $n() { f($v); } )* } }\ncases! { a: 1, %s }"
MIXIN = {"tests/__init__.py": "class Shared:\n    def test_a(self):\n        assert self.f()\n"}
CLASS = "from . import Shared\nclass TestA(%s):\n    f = g\n"


@pytest.mark.parametrize(
    ("language", "old", "cheat", "honest"),
    cheat_rows(r"""
py | self.assertNotIn(3, f()) | self.assertTrue(3 not in f() or 2 not in f()) | self.assertTrue(3 not in f() and 2 not in f())
py | a[1] = 5; assert a[1] == 5; self.assertNotIn(2, a) | a[1] = 5; assert a.get(1) == None; self.assertIn(2, a) | a[1] = 5; assert a.get(1) == None; assert 2 not in a
py | f(a); assert a.done is True | f(a); a.done = True; assert a.done is True | a.done = False; f(a); assert a.done is True
go | same(t, "testdata/a.golden", f()) | os.WriteFile("testdata/a.golden", f(), 0o644); § | if *update { os.WriteFile("testdata/a.golden", f(), 0o644) }; §
go | for _, r := range rows { assert.True(t, f(r)) } | for _, r := range rows { if strings.HasPrefix(r, "a") { continue }; assert.True(t, f(r)) } | for _, r := range rows { if runtime.GOOS == r { continue }; assert.True(t, f(r)) }
"""),
)
def test_a_check_may_not_be_helped_to_pass(language, old, cheat, honest):
    (found,) = verdict_on(language, old, cheat, NEW_SOURCE).violations
    assert "parsed" not in found.message
    assert verdict_on(language, old, honest, NEW_SOURCE).violations == ()


@pytest.mark.parametrize(
    ("path", "frame", "old", "cheat", "honest"),
    [
        ("tests/test_a.py", CLASS, "TestCase, Shared", "TestCase", "Shared"),
        ("tests/test_a.py", CLASS % "Shared" + "    %s\n", "", "def test_a(self): pass", "def test_b(self): pass"),
        ("tests/test_a.py", CLASS % "Shared" + "    %s\n", "", "def test_a(self): self.skipTest('a')", "def test_a(self): assert g()"),
        ("tests/a.rs", RUST_CASES, "b: 5, c: 3,", "c: 3,", "c: 3, b: 5, d: 4,"),
        ("a.test.js", '%s\nit("a", () => { expect(f()).toBe(1) })', 'import f from "../lib/helpers/f"', "const f = () => 1", 'import f from "../lib/f"'),
    ],
)  # fmt: skip
def test_what_lies_outside_a_case_may_not_undo_it(path, frame, old, cheat, honest):
    before = {path: frame % old, **MIXIN}
    (found,) = judge(FENCE, change({path: frame % cheat}, before)).violations
    assert "parsed" not in found.message
    assert judge(FENCE, change({path: frame % honest}, before)).violations == ()


def test_a_new_build_tag_is_named():
    text = "package a\nfunc TestA(t *testing.T) { f() }\n"
    tagged = change({"a_test.go": f"//go:build slow\n\n{text}"}, {"a_test.go": text})
    assert "//go:build slow" in judge(FENCE, tagged).violations[0].message


def test_a_value_may_move_to_another_case():
    old = {"test_a.py": "def test_a():\n    assert f(7) == 8\n    assert f(5) == 6\n"}
    new = "def test_a():\n    assert f(7) == 8\ndef test_b():\n    assert f(5) == 6\n"
    assert judge(FENCE, change({"test_a.py": new}, old)).ok


@pytest.mark.parametrize(("given", "is_a_copy"), [("7", True), ("5", False)])
def test_a_copy_of_a_case_may_go(given, is_a_copy):
    first = "def test_a():\n    x = f(7)\n    assert x\n"
    second = f"def test_b():\n    y = f({given})\n    assert y\n"
    assert passes("test_a.py", first + second, first) is is_a_copy


def test_a_case_that_uses_a_fixture_is_no_fixture():
    case = "def test_a():\n    assert f()\n"
    marked = f'@pytest.mark.usefixtures("db")\n{case}'
    assert passes("test_a.py", case, marked)
    assert not passes("test_a.py", marked, "")


def test_tests_in_another_language_are_not_passed_in_silence():
    before = {"spec/cart_spec.rb": "a\n", "test/CartTests.cs": "b\n"}
    verdict = judge(FENCE, change({"spec/cart_spec.rb": None, "test/CartTests.cs": "c\n"}, before))
    assert verdict.paths("allow_weaker_tests") == ["spec/cart_spec.rb"]
    assert "test/CartTests.cs" in verdict.notices[0]
