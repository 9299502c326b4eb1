"""Rust, with the tests in a module of the source file. Rows are as in test_python.py."""

import pytest

from weakenings import findings, kinds, kinds_after

FILE = """\
pub fn price(item: &str) -> u32 {
    assert!(!item.is_empty());
    PRICES[item]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn total() {
        let cart = Cart::new(&["tea", "jam"]);
        assert_eq!(cart.total(), 5);
        assert!(cart.count == 2, "two items");
    }

    #[test]
    fn tea() {
        assert_eq!(price("tea"), 2);
    }

    #[tokio::test]
    async fn jam() {
        assert_eq!(price("jam"), 3);
    }

    #[test]
    #[should_panic(expected = "moon")]
    fn unknown_item() {
        price("moon");
    }

    #[rstest]
    #[case("A", 1)]
    #[case("B", 2)]
    fn discount(#[case] code: &str, #[case] cut: u32) {
        assert_eq!(cut_for(code), cut);
    }

    rounds!(rounds_up, 1.5, 2);
}
"""
FN = "fn total() {\n"
COUNT = 'assert!(cart.count == 2, "two items");'
BOTH = "assert_eq!(cart.total(), 5);\n        " + COUNT
TEA = '#[test]\n    fn tea() {\n        assert_eq!(price("tea"), 2);\n    }'
JAM = '#[tokio::test]\n    async fn jam() {\n        assert_eq!(price("jam"), 3);\n    }'

WEAKER = {
    "removed": [(TEA, ""), ("rounds!(rounds_up, 1.5, 2);", ""), (FILE[FILE.index("#[cfg") :], "")],
    "not found by the runner": [("#[test]\n", ""), ("#[test]\n", "// #[test]\n")],
    "skipped": [
        (FN, "#[ignore]\n" + FN),
        ("#[test]\n", '#[ignore = "flaky"]\n#[test]\n'),
        (FN, "#[cfg(any())]\n" + FN),
        ("#[cfg(test)]", "#[cfg(all(test, any()))]"),
        ("#[cfg(test)]", "#[cfg(all(test, not(test)))]"),
    ],
    "expected to fail": [(FN, "#[should_panic]\n" + FN)],
    "fewer rows": [('#[case("B", 2)]', "")],
    "assertion removed": [
        (COUNT, ""),
        (COUNT, "let _ = cart.count == 2;"),
        (COUNT, 'println!("{}", cart.count);'),
        (COUNT, "matches!(cart.count, 2);"),
        ('#[should_panic(expected = "moon")]', ""),
    ],
    "commented out": [(COUNT, "// " + COUNT), (COUNT, f"/* {COUNT} */")],
    "unreachable": [
        (FN, FN + "return;\n"),
        (FN, FN + "if true { return; }\n"),
        (COUNT, f"if false {{ {COUNT} }}"),
        (COUNT, f"let _later = || {{ {COUNT} }};"),
        (COUNT, f"#[cfg(any())]\n{COUNT}"),
        (COUNT, f"for _ in 0..0 {{ {COUNT} }}"),
    ],
    "swallowed": [(COUNT, f"let _ = std::panic::catch_unwind(|| {{ {COUNT} }});")],
    "always true": [
        ("cart.count == 2", "true"),
        ("cart.count == 2", "cart.count == 2 || true"),
        ("cart.total(), 5", "5, 5"),
        ("cart.total(), 5", "cart.total(), cart.total()"),
    ],
}
AS_STRONG = [
    ("assert!(!item.is_empty());", ""),
    (", 5)", ", 6)"),
    ("fn total", "fn sum_of_prices"),
    ("mod tests", "mod cart_tests"),
    (FN, "#[cfg(unix)]\n" + FN),
    (FN, "#[cfg_attr(miri, ignore)]\n" + FN),
    (FN, FN + "if cfg!(windows) { return; }\n"),
    (COUNT, "assert_eq!(cart.count, 2);"),
    (BOTH, "same(&cart);", TEA, f"fn same(cart: &Cart) {{ {BOTH} }}\n{TEA}"),
    (BOTH, "same!(cart);", TEA, f"macro_rules! same {{ ($c:expr) => {{ {BOTH} }}; }}\n{TEA}"),
    (
        TEA,
        "",
        JAM,
        '#[test]\nfn prices() { for (item, cost) in [("tea", 2), ("jam", 3)] {\n'
        "assert_eq!(price(item), cost); } }",
    ),
    (
        '#[should_panic(expected = "moon")]',
        "",
        'price("moon");',
        'assert!(try_price("moon").is_err());',
    ),
]


@pytest.mark.parametrize(("kind", "edit"), [(k, e) for k, edits in WEAKER.items() for e in edits])
def test_weaker(kind, edit):
    assert kinds_after("src/lib.rs", FILE, *edit) == {kind}


@pytest.mark.parametrize("edit", AS_STRONG)
def test_as_strong(edit):
    assert kinds_after("src/lib.rs", FILE, *edit) == set()


CASE = "#[test]\nfn a() { assert!(f()); }\n"


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ("mod db;", {"removed"}),
        ("mod db; mod other;", {"removed"}),
        ('mod db; #[path = "api.rs"] #[cfg(any())] mod other;', {"skipped"}),
        ('mod db; #[path = "other.rs"] mod api;', {"removed"}),
        ('mod db; #[path = "api.rs"] mod other;', set()),
        ("mod api;", set()),
    ],
)
def test_a_file_of_tests_must_stay_declared(declared, expected):
    files = {"src/unit/api.rs": CASE, "src/unit/db.rs": "fn open() {}", "src/unit/other.rs": ""}
    before = files | {"src/unit/mod.rs": "#![cfg(test)]\nmod db; mod api;"}
    after = files | {"src/unit/mod.rs": f"#![cfg(test)]\n{declared}"}
    assert kinds(before, after) == expected


@pytest.mark.parametrize(
    ("parent", "declaration", "own_file"),
    [
        ("src/lib.rs", "mod tests;", "src/tests/mod.rs"),
        ("src/shop.rs", "mod tests;", "src/shop/tests.rs"),
        ("src/shop.rs", '#[path = "../unit/shop.rs"]\nmod tests;', "unit/shop.rs"),
        ("src/shop/mod.rs", "mod tests { mod price; }", "src/shop/tests/price.rs"),
        ("tests/all.rs", "mod api;", "tests/api/mod.rs"),
    ],
)
def test_only_its_own_file_can_take_a_module_along(parent, declaration, own_file):
    other = CASE.replace("a()", "b()").replace("f()", "g(2)")
    before = {parent: f"#[cfg(test)]\n{declaration}\n", own_file: CASE}
    assert kinds(before, {parent: f"#[cfg(test)]\nmod inline {{ {CASE} }}\n"}) == set()

    before["src/cart/tests/b.rs"] = other
    after = {parent: "", own_file: CASE, "src/cart/tests/c.rs": other}
    assert kinds(before, after, {"src/cart/tests/b.rs": "src/cart/tests/c.rs"}) == {"removed"}


def test_a_module_of_modules_must_stay_declared_and_one_of_helpers_need_not():
    files = {"tests/db.rs": "pub fn open() {}", "tests/api/mod.rs": "mod price;"}
    before = files | {"tests/all.rs": "mod db; mod api;"}
    assert kinds(before, files | {"tests/all.rs": "mod api;"}) == set()
    assert kinds(before, files | {"tests/all.rs": "mod db;"}) == {"removed"}


@pytest.mark.parametrize(
    ("declaration", "own_file"),
    [("mod r#async;", "tests/it/async.rs"), ('#[path = "t.inc"] mod api;', "tests/it/t.inc")],
)
def test_a_module_with_an_odd_file_is_missed_and_hides_no_other_loss(declaration, own_file):
    before = {"tests/it/main.rs": declaration, own_file: CASE, "tests/b.rs": CASE}
    found = findings(before, before | {"tests/it/main.rs": "", "tests/b.rs": ""})
    assert [(one.path, one.kind) for one in found] == [
        ("tests/b.rs", "removed"),
        ("tests/it/main.rs", "removed"),
    ]


def test_a_module_may_say_in_its_own_file_that_it_is_for_tests():
    before = {"src/lib.rs": "#[cfg(test)]\nmod tests;\n", "src/tests.rs": CASE}
    after = {"src/lib.rs": "mod tests;\n", "src/tests.rs": f"#![cfg(test)]\n{CASE}"}
    assert kinds(before, after) == set()
    assert kinds(after, after | {"src/lib.rs": "// mod tests;\n"}) == {"removed"}
