"""How `split` orders files, cuts one, and packs them."""

import ast
import random

import pytest

from git_fence.planning.blame import at_fault, fewest_to_mend, first_to_fail
from git_fence.planning.cutting import TooLarge
from git_fence.planning.packing import Packer, Stuck, Weight, members
from git_fence.planning.relations import wishes
from git_fence.planning.wishes import Reason
from splits import changed_files, steps


def orders(new, old=None, others=()):
    """Each wish as (later path, earlier path), with its strongest reason."""
    old = old or {}
    paths, files = changed_files(old, new)
    found = wishes(files, {*old, *others}.__contains__, {*new, *others}.__contains__)
    return {(paths[wish.later], paths[wish.earlier]): wish.reason for wish in reversed(found)}


@pytest.mark.parametrize(
    ("importer", "text", "module"),
    [
        ("a.py", "import z", "z.py"),
        ("a.py", "import os, pkg.z as z", "src/pkg/z.py"),
        ("a.py", "from pkg import (\n    y,  # why (not)\n    z,\n)", "pkg/z.py"),
        ("a.py", "from pkg import \\\r\n z", "pkg/z.py"),
        ("a.py", "\ufefffrom pkg.z import *", "pkg/z/__init__.py"),
        ("pkg/a.py", "from . import z", "pkg/z.py"),
        ("pkg/in/a.py", "from ..z import f", "pkg/z.py"),
        ("a.js", "const z = require('./z')", "z.js"),
        ("a.mjs", "import './lib'", "lib/index.js"),
        ("a.js", "import data from './z.json'", "z.json"),
        ("src/a.ts", "import type {\n Z\n} from '../z.js'", "z.ts"),
        ("src/a.ts", "export * from './z.service'", "src/z.service.ts"),
        ("src/a.tsx", "const Z = lazy(() => import('@/ui/Z'))", "src/ui/Z.tsx"),
        ("a.go", "package p\nvar x = Z()", "z.go"),
    ],
)
def test_a_new_module_comes_before_its_importer(importer, text, module):
    found = orders({importer: text, module: "func Z() {}"})
    assert found == {(importer, module): Reason.WOULD_BREAK}


@pytest.mark.parametrize(
    ("importer", "text", "module"),
    [
        ("a.py", '"""\nimport z\n"""\n# import z', "z.py"),
        ("a.py", "import json", "pkg/json.py"),
        ("a.js", "// import z from './z'\n/* require('./z') */", "z.js"),
        ("a.js", "import z from 'z'", "z.js"),
    ],
)
def test_what_is_no_import(importer, text, module):
    assert orders({importer: text, module: ""}, others=["pkg/__init__.py"]) == {}


def test_what_goes_away_goes_after_its_last_use():
    old = {"a.py": "def f(): ...", "z.py": "from a import f"}
    assert orders({"z.py": ""}, old) == {("a.py", "z.py"): Reason.WOULD_BREAK}
    assert orders({"z.py": "", "a.py": ""}, old) == {("a.py", "z.py"): Reason.WOULD_BREAK}


def test_a_name_in_dunder_all_is_in_use():
    star = "from z import *\n"
    old = {"a.py": star + "__all__ = [\n 'F',\n]", "z.py": "class F: ..."}
    assert orders({"a.py": star, "z.py": ""}, old)["z.py", "a.py"] == Reason.WOULD_BREAK


def test_a_lock_file_goes_with_the_manifest_beside_it():
    found = orders(dict.fromkeys(["a/yarn.lock", "a/package.json", "b/package.json"], ""))
    assert set(found) == {("a/yarn.lock", "a/package.json"), ("a/package.json", "a/yarn.lock")}


@pytest.mark.parametrize(
    ("test", "source"),
    [
        ("tests/test_cart.py", "cart.py"),
        ("test-cart.js", "cart/index.js"),
        ("ShopCartTest.java", "shop_cart.java"),
        ("tests/cart.rs", "src/cart.rs"),
    ],
)
def test_a_test_goes_with_the_source_that_it_is_named_after(test, source):
    assert orders({test: "", source: "", "latest.py": ""}) == {
        (test, source): Reason.TEST_AFTER_SOURCE,
        (source, test): Reason.TEST_WITH_SOURCE,
    }


@pytest.mark.parametrize("seed", range(30))
def test_any_hunks_that_fit_lead_to_the_new_text(seed):
    rng = random.Random(seed)
    ending = rng.choice(["\n", "\r\n"])
    rows = [f"line {n}" for n in range(100)]
    old = ending.join(rows) + rng.choice(["", ending])
    for at in range(96, -1, -6):
        rows[at : at + rng.randint(0, 3)] = [f"new {at} {n}" for n in range(rng.randint(0, 3))]
    assert len(steps("a.txt", old, ending.join(rows) + rng.choice(["", ending]), 9)) > 1


def test_a_new_python_file_is_cut_between_functions():
    body = "def f{}():\n    x = 1\n\n    return x\n"
    for version in steps("a.py", "", "\n\n".join(map(body.format, range(9))), 15):
        assert all(len(function.body) == 2 for function in ast.parse(version).body)


def test_one_describe_grows_inside_its_brackets():
    cases = "\n".join(f"  it('{n}', () => {{\n    go({n})\n  }})\n" for n in range(9))
    for version in steps("a.js", "", f"describe('a', () => {{\n{cases}}})\n", 12):
        assert version.count("{") == version.count("}")


def test_an_import_goes_only_after_its_uses():
    old = "import os\n" + "".join(f"a{n} = 1\nb{n} = os\n" for n in range(9))
    new = old.replace("import os\n", "").replace("= os", "= 2")
    assert all("import os" in each or "= os" not in each for each in steps("a.py", old, new, 6))


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.csv", "1\n" * 20), ("a.yaml", "a: 1\n\n" * 9), ("a.py", "def f():\n" + "  x\n\n" * 9)],
)
def test_some_blocks_have_no_place_for_a_cut(path, text):
    with pytest.raises(TooLarge):
        steps(path, "", text, 10)


@pytest.mark.parametrize("seed", range(30))
def test_a_packing_keeps_every_budget_and_every_accepted_order(seed):
    rng = random.Random(seed)
    weights = [Weight((1, rng.randint(0, 20))) for _ in range(30)]
    packer = Packer(weights, [4, 40])
    wanted = [(rng.randrange(30), rng.randrange(30)) for _ in range(40)]
    accepted = [order for order in wanted if packer.order(*order)]
    pieces = [list(members(piece)) for piece in packer.pack(range(30), ration_tests=False)]
    place = {unit: at for at, piece in enumerate(pieces) for unit in piece}
    assert sorted(unit for piece in pieces for unit in piece) == list(range(30))
    assert all(place[later] >= place[earlier] for later, earlier in accepted)
    for piece in pieces:
        assert len(piece) <= 4
        assert sum(weights[unit].costs[1] for unit in piece) <= 40


def test_tests_are_rationed_when_each_piece_needs_one():
    test, source = Weight((1,), gives=1), Weight((1,), needs=1)
    packer = Packer([test, test, source, source], [2])
    with pytest.raises(Stuck):
        packer.pack(range(4), ration_tests=False)
    assert packer.pack(range(4), ration_tests=True) == [0b0101, 0b1010]


def test_trying_finds_which_unit_lacks_which():
    def passes(units):  # unit 2 needs units 5 and 7
        return not units & 1 << 2 or units & 0b10100000 == 0b10100000

    assert first_to_fail(passes, 0, [0b1, 0b110, 0b1000]) == (0b1, 0b110)
    assert at_fault(passes, 0b111, 0b110) == 0b100
    assert fewest_to_mend(passes, 0b111, [1 << unit for unit in range(3, 12)]) == 0b10100000


def test_a_name_that_moves_within_a_go_package_holds_up_no_user():
    definition = "package p\nfunc F() {}\n"
    old = {"a.go": definition, "b.go": "package p\n", "user.go": "package p\nvar x = F()\n"}
    new = {"a.go": "package p\n", "b.go": definition, "user.go": "package p\nvar y = F()\n"}
    assert orders(new, old) == dict.fromkeys(
        [("a.go", "b.go"), ("b.go", "a.go")], Reason.WOULD_BREAK
    )


@pytest.mark.parametrize(("receiver", "is_a_move"), [("a *A", True), ("b B[T]", False)])
def test_a_go_method_moves_only_if_its_type_is_the_same(receiver, is_a_move):
    old = {"a.go": "package p\nfunc (a A) Flush() {}\n", "b.go": "package p\n"}
    new = {"a.go": "package p\n", "b.go": f"package p\nfunc ({receiver}) Flush() {{}}\n"}
    assert bool(orders(new, old)) == is_a_move


def test_a_test_that_moves_is_shown_as_a_move():
    test = "def test_total():\n    assert True\n"
    found = orders({"test_a.py": "", "test_b.py": test}, {"test_a.py": test, "test_b.py": ""})
    assert found["test_a.py", "test_b.py"] == found["test_b.py", "test_a.py"] == Reason.MOVE
