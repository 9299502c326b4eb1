"""No step of a cut, and no order among files, leaves a name in use but undefined."""

import random
import re
from itertools import pairwise

import pytest

from git_fence.planning.cutting import TooLarge
from git_fence.planning.names.reading import read_source
from git_fence.planning.ordering import wishes_for_units
from git_fence.planning.packing import Weight
from git_fence.planning.relations import wishes
from git_fence.planning.units import Unit
from git_fence.planning.wishes import Reason, Wish
from splits import changed_files, steps

# For each language: the start of a file, and a function with a blank line in its body.
FUNCTIONS = {
    "a.py": ("", "def {0}():\n    {0}_x = 1\n\n    return [{1}]  # {0}\n"),
    "a.js": ("", "function {0}() {{\n  {0}_x = 1\n\n  return [{1}]\n}} // {0}\n"),
    "a.ts": ("", "const {0} = (): any => {{\n  {0}_x = 1\n\n  return [{1}]\n}} // {0}\n"),
    "a.go": ("package a\n\n", "func {0}() any {{\n\t{0}_x := 1\n\n\treturn l({1})\n}} // {0}\n"),
}
METHODS = {
    "a.py": ("class A:\n    x = 1\n\n", "    def {0}(self):\n        return [{1}]\n", "self.", ""),
    "a.js": ("class A {\n  x = 1\n\n", "  {0}() {{\n    return [{1}]\n  }}\n", "this.", "}\n"),
    "a.go": ("package a\n\n", "func (a A) {0}() any {{\n\treturn l({1})\n}}\n", "a.", ""),
}


def module(path, calls):
    """Write a function for each key, which calls the functions in its value."""
    start, function = FUNCTIONS[path]
    functions = []
    for name, callees in calls.items():
        functions.append(function.format(name, ", ".join(f"{each}(0)" for each in callees)))
    return start + "\n".join(functions)


def versions(path, old, new, limit):
    found = steps(path, old, new, limit)
    assert len(found) > 1
    return found


def defined(text):
    return re.findall(r"\b(f\d+)(?:\(\)|\(self\)| = \()", text)


def undefined(text):
    return set(re.findall(r"\b(f\d+)\(0\)", text)) - set(defined(text))


def random_calls(rng, numbers):
    """Functions in any order, each of which calls some with lower numbers."""
    calls = {}
    for number in rng.sample(numbers, len(numbers)):
        lower = [f"f{each}" for each in numbers if each < number]
        calls[f"f{number}"] = rng.sample(lower, min(2, len(lower)))
    return calls


@pytest.mark.parametrize("path", FUNCTIONS)
@pytest.mark.parametrize("seed", range(4))
def test_a_function_comes_before_its_callers_and_goes_after_them(path, seed):
    text = module(path, random_calls(random.Random(seed), range(12)))
    for version in versions(path, "", text, 16) + versions(path, text, "", 16):
        assert not undefined(version)


@pytest.mark.parametrize("path", METHODS)
def test_a_method_comes_before_its_callers(path):
    start, method, own, end = METHODS[path]
    methods = [method.format(f"f{n}", f"{own}f{n + 1}(0)") for n in range(8)]
    text = start + "\n".join([*methods, method.format("f8", "")]) + end
    for version in versions(path, "", text, 12):
        assert version.startswith(start.rstrip())
        assert not undefined(version)


@pytest.mark.parametrize("path", FUNCTIONS)
def test_functions_that_call_each_other_are_not_parted(path):
    text = module(path, {"f0": ["f1"], "f1": ["f2"], "f2": ["f0"]})
    with pytest.raises(TooLarge) as refusal:
        versions(path, "", text, 12)
    assert refusal.value.for_names


@pytest.mark.parametrize("path", FUNCTIONS)
def test_a_function_that_moves_is_never_missing(path):
    others = {f"f{n}": ["f0"] for n in range(2, 9)}
    old = module(path, {"f0": [], "f1": [], **others})
    new = module(path, {**others, "f0": [], "f1": []})
    if path == "a.py":
        assert not any(undefined(version) for version in versions(path, old, new, 12))
    else:
        for version in versions(path, old, new, 14):
            assert defined(version).count("f0") == defined(version).count("f1") == 1


def test_a_local_variable_is_no_use_of_the_name():
    text = "def a(b):\n    return b\n\n\ndef b():\n    c = 1\n    return a(c)\n\n\nc = b()\n"
    assert versions("a.py", "", text, 5)[0] == "def a(b):\n    return b\n"


def must_follow(old, new):
    """Each (later path, earlier path, name) that may never give way."""
    paths, files = changed_files(old, new)
    found = wishes(files, old.__contains__, new.__contains__)
    firm = [wish for wish in found if wish.reason == Reason.WOULD_BREAK]
    return {(paths[wish.later], paths[wish.earlier], wish.name) for wish in firm}


@pytest.mark.parametrize(
    ("user", "use", "module", "definition", "name"),
    [
        ("a.py", "from z import f as g", "z.py", "def f(): ...", "f"),
        ("a.py", "from p import z\nz.f()", "p/z.py", "f, g = 1, 2", "f"),
        ("a.py", "import p.z\np.z.F", "p/z.py", "if x:\n    class F: ...", "F"),
        ("a.py", "def g():\n    from z import f", "z.py", "from y import f", "f"),
        ("a.py", "from z import *\nf()", "z.py", "type f[T] = int", "f"),
        ("a.py", "import z\nx.f()", "z.py", "class A:\n    def f(self): ...", ".f"),
        ("a.js", "import {f as g} from './z'", "z.js", "export const e = 1, f = 2", "f"),
        ("a.js", "import * as z from './z'\nz.f()", "z.js", "export {g as f}", "f"),
        ("a.js", "import z from './z'", "z.js", "export default function g() {}", "default"),
        ("a.js", "const {f: g} = require('./z')", "z.js", "module.exports = {f, g: 1}", "f"),
        ("a.js", "const z = require('./z')\nz.f", "z.js", "exports.f = 1", "f"),
        ("a.js", "export {f} from './z'", "z.js", "export async function f() {}", "f"),
        ("a.ts", "import z = require('./z')\nlet x: z.F", "z.ts", "export interface F {}", "F"),
        ("a.vue", "<p/><script>import {f} from './z'</script>", "z.ts", "export enum f {}", "f"),
        ("a.go", "package p\nvar x F\n", "z.go", "package p\ntype (\n\tF int\n)\n", "F"),
        ("a.go", 'package a\nimport "m/z"\nvar x = z.F\n', "z/z.go", "const E, F = 1, 2\n", "F"),
        ("a_test.go", "package p\nvar x = f()\n", "z_test.go", "package p\nfunc f() {}\n", "f"),
    ],
)
def test_a_name_from_another_file(user, use, module, definition, name):
    without = {user: "", module: ""}
    with_it = {user: use, module: definition}
    assert must_follow(without, with_it) == {(user, module, name)}
    assert must_follow(with_it, without) == {(module, user, name)}


@pytest.mark.parametrize(
    ("user", "text", "module", "definition"),
    [
        ("a.py", "import z\nfrom typing import Any\nx: Any", "z.py", "from typing import Any"),
        ("a.py", "if TYPE_CHECKING:\n    from z import F", "z.py", "class F: ..."),
        ("a.js", "import {g} from './z'\nconst f = 1", "z.js", "export const f = 1"),
        ("a.go", "package p\nfunc g(f int) int { return f }\n", "z.go", "package p\nvar f int\n"),
    ],
)
def test_what_needs_no_name_from_the_other_file(user, text, module, definition):
    assert must_follow({user: "", module: ""}, {user: text, module: definition}) == set()


def test_a_name_moves_within_a_go_package_at_once():
    function = "package p\nfunc F() {}\n"
    found = must_follow({"a.go": function, "b.go": ""}, {"a.go": "", "b.go": function})
    assert found == {("a.go", "b.go", "F"), ("b.go", "a.go", "F")}


def test_a_file_goes_after_the_one_that_takes_over_its_imports():
    user = {"a.js": "import './z'"}
    assert must_follow(user | {"z.js": ""}, user | {"z.ts": ""}) == {("z.js", "z.ts", "")}


def test_a_name_binds_only_the_part_of_a_cut_file_that_touches_it():
    texts = [b"old = 1\n", b"old = 1\nnew = 2\n", b"new = 2\n"]
    units = [Unit(0, "z.py", {}, Weight(()), *step) for step in pairwise(texts)]
    units.append(Unit(1, "a.py", {}, Weight(())))
    for_files = [Wish(Reason.WOULD_BREAK, 1, 0, "new"), Wish(Reason.WOULD_BREAK, 0, 1, "old")]
    found = wishes_for_units(units, for_files)
    assert [(wish.later, wish.earlier) for wish in found] == [(2, 0), (1, 2)]


@pytest.mark.parametrize("path", FUNCTIONS)
def test_any_text_can_be_read(path):
    rng = random.Random(0)
    words = b"import export from require ( ) { } . , = 'a' a class func def type * as \xff".split()
    for _ in range(200):
        text = b" ".join(rng.choices([*words, b"\n"], k=12))
        assert all(use.offset <= len(text) for use in read_source(path, text).uses)


def test_deep_nesting_is_read():
    source = read_source("a.js", b"[" * 3000 + b"x" + b"]" * 3000)
    assert [use.name for use in source.uses] == ["x"]
