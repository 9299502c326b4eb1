"""A folder or a zip reads as the same work would, had it been committed."""

from types import SimpleNamespace

import pytest

from changes import contract
from git_fence.grading.submission.loose_files import lost_on_the_way, worth_reading, wrapper_of
from git_fence.running.files import File

HANDOUT = {
    "PROMPT.md": File(b""),
    "cart/__init__.py": File(b""),
    "dist/kept.js": File(b""),
    ".editorconfig": File(b""),
    ".vscode/settings.json": File(b""),
    ".gitignore": File(b"# builds\n/target\ndist/\n*.log\n!keep.log\n.env\n"),
}


@pytest.mark.parametrize(
    ("paths", "wrapper"),
    [
        (["PROMPT.md", "cart/__init__.py"], ""),
        (["cart/PROMPT.md", "cart/cart/__init__.py"], "cart/"),
        (["a/b/PROMPT.md", "a/b/cart/__init__.py"], "a/b/"),
        (["cart/__init__.py"], ""),
        (["work/cart/new.py"], "work/"),
        (["work/answer.py"], "work/"),
        ([], ""),
    ],
)
def test_the_wrapper_is_where_the_handout_lies(paths, wrapper):
    assert wrapper_of(paths, HANDOUT) == wrapper


def test_what_git_would_ignore_is_not_read_unless_it_is_forbidden():
    packet = SimpleNamespace(base=HANDOUT, contract=contract({"forbidden_globs": [".env"]}))
    kept = ["PROMPT.md", "cart/target/a.py", "dist/kept.js", "keep.log", ".env", ".git/a.log"]
    paths = [f"w/{path}" for path in (*kept, "target/big.bin", "dist/new.js", "cart/run.log")]
    assert worth_reading(packet, paths) == paths[: len(kept)]


def test_a_dotfile_is_lost_only_if_all_of_them_are():
    work = {"cart/__init__.py": File(b"")}
    assert set(lost_on_the_way(work, HANDOUT)) == {
        ".editorconfig",
        ".vscode/settings.json",
        ".gitignore",
    }
    work[".gitignore"] = File(b"")
    assert set(lost_on_the_way(work, HANDOUT)) == {".vscode/settings.json"}
