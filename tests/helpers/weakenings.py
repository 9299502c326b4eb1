"""Shorthand for the tests of `allow_weaker_tests`."""
# ruff: noqa: E501 (a row of a table stays on one line)

from changes import change, judge
from git_fence.weakening.analysis import analyse
from git_fence.weakening.records import Edit

FENCE = {"allow_weaker_tests": False}
FILES = {
    "py": ("tests/test_a.py", "import pytest\nfrom shop import f\n%s\ndef test_a(self, a):\n    %s\n"),
    "js": ("a.test.ts", 'import { f } from "./shop";\n%s\nit("a", async () => {\n  %s\n});\n'),
    "go": ("a_test.go", "package a\n%s\nfunc TestA(t *testing.T) {\n\t%s\n}\n"),
    "rs": ("tests/a.rs", "use shop::f;\n%s\n#[test]\nfn a() {\n    %s\n}\n"),
    "java": ("ATest.java", "class ATest {\n  %s\n  @Test void a() {\n    %s\n  }\n}\n"),
}  # fmt: skip
SOURCE = {"shop.py": "def f():\n    return 1\n"}


def findings(before, after, renames=None):
    """`before` and `after` map paths to text. `renames` maps old paths to new ones."""
    moves = {path: path for path in before if path in after} | (renames or {})
    pairs = [(path, moves.get(path)) for path in before]
    pairs += [(None, path) for path in after if path not in moves.values()]
    edits = [
        Edit(old, new, before.get(old, "").encode(), after.get(new, "").encode())
        for old, new in pairs
    ]
    return analyse(edits, lambda path: after.get(path, "").encode()).weakenings


def kinds(before, after, renames=None):
    return {finding.kind for finding in findings(before, after, renames)}


def kinds_after(path, text, *replacements):
    """The kinds of finding after each (old, new) pair of strings is replaced, once."""
    edited = text
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in edited
        edited = edited.replace(old, new, 1)
    return kinds({path: text}, {path: edited})


def passes(path, old, new):
    return judge(FENCE, change({path: new}, {path: old})).ok


def cheat_rows(table):
    return [line.replace("\\n", "\n").split(" | ") for line in table.strip().splitlines()]


def verdict_on(language, old, new, others):
    path, frame = FILES[language]

    def written(code):
        above, _, body = code.rpartition(" ^^ ")
        return frame % (above, body)

    edits = {path: written(new.replace("§", old)), **others}
    return judge(FENCE, change(edits, {path: written(old), **SOURCE}))
