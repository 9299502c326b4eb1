"""What is to be proved: a change, taken apart into its tests and the rest."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from git_fence.contract.layers import with_areas
from git_fence.fences.tests import REQUIRED_TEST_GLOBS
from git_fence.git import index
from git_fence.git.tree_edits import PathClash
from git_fence.git.trees import FILE, Entry
from git_fence.local.checks import unfinished_work
from git_fence.local.clone import Clone
from git_fence.model import test_files
from git_fence.model.change import FileChange, Files, encode_path
from git_fence.model.languages import language_name
from git_fence.model.limits import MEGABYTE
from git_fence.proving.command import runnable
from git_fence.proving.rust_modules import with_new_tests


class Subject:
    def __init__(self, clone: Clone) -> None:
        self.clone = clone
        self.repo = clone.repo
        self.contracts = clone.contracts_here
        self._with_areas = list(with_areas(self.contracts))
        self.tree = index.working_tree(self.repo)
        self.work = unfinished_work(clone, lambda: self.tree, "unstaged")
        self.change = self.work.result()
        self.test_side = [file for file in self.change.files if self.is_for_tests(file.path)]
        self.source = [file for file in self.change.files if not self.is_for_tests(file.path)]

    @cached_property
    def tests(self) -> list[str]:
        """The files that `{tests}` stands for."""
        edited = [file.path for file in self.test_side if file.has_new_content and file.regular]
        changed = [*runnable(edited, self.read), *self._inline_tests]
        if changed:
            return changed
        return self._readers_of([path for path in edited if not test_files.is_runnable(path)])

    @property
    def changed_paths(self) -> list[str]:
        """Every path that the change touches, with both names of a renamed file."""
        paths: list[str] = []
        for file in self.change.files:
            paths += file.paths
        return paths

    @property
    def tests_in_new_source(self) -> list[str]:
        """New source files with tests in them. No part of one compiles without the change."""
        added = {file.path for file in self.source if file.status == "added"}
        return [path for path in self._inline_tests if path in added]

    def read(self, path: str) -> bytes:
        """Return a file as it is with the change. Empty if there is no such file."""
        return _content(self.change.after, path)

    def read_on_base(self, path: str) -> bytes:
        return _content(self.change.before, path)

    def base_with_tests(self) -> str:
        """Build the base's tree with the change's tests in it."""
        store = self.repo.store
        entries: dict[str, Entry | None] = {}
        for file in self.change.files:
            for path in filter(self.is_for_tests, file.paths):
                entries[path] = self.clone.diff.trees.find(self.tree, path)
        for file in self.source:
            if file.status != "added" and file.path in self._inline_tests:
                blob = store.add_blob(self._inline_tests[file.path])
                entries[file.paths[0]] = Entry(FILE, blob)
        return self.edited(self.work.start_tree.tree, entries)

    def edited(self, tree: str | None, entries: dict[str, Entry | None]) -> str:
        while True:
            try:
                return self.repo.store.edit(tree, entries)
            except PathClash as clash:  # a folder of tests stands where the tree has a file
                entries[clash.path] = None

    def brings(self, missing: str) -> bool:
        """Return whether a module or name that could not be imported is this change's doing."""
        name = re.sub(r"(/index)?\.([cm]?[jt]sx?|json)$", "", missing.replace("\\", "/"))
        name = re.split(r"[/.:]", name.rstrip("/"))[-1]
        word = re.compile(rb"(?<!\w)%s(?!\w)" % re.escape(encode_path(name)))
        return any(_mentions(file, word) for file in self.source)

    def is_for_tests(self, path: str) -> bool:
        if test_files.belongs_to_tests(path):
            return True
        # A pattern such as `*.rs` allows for inline tests, and does not make the source one.
        if language_name(path) == "rust":
            return False
        for contract in self._with_areas:
            applies = contract.paths is None or contract.paths.match(path)
            if applies and contract.get(REQUIRED_TEST_GLOBS.key).match(path):
                return True
        return False

    def rust_versions(self) -> Iterator[tuple[str, bytes, bytes]]:
        """Yield the path of each Rust source file that has new content, and both its versions."""
        for file in self.source:
            if language_name(file.path) != "rust" or not file.has_new_content:
                continue
            if versions := file.content.versions():
                yield file.path, *versions

    @cached_property
    def _inline_tests(self) -> dict[str, bytes]:
        """Source files whose own tests change: each as the base should have it."""
        grafted = {}
        for path, old, new in self.rust_versions():
            if content := with_new_tests(old, new):
                grafted[path] = content
        return grafted

    def _readers_of(self, data: Sequence[str]) -> list[str]:
        """Return the tests that name these data files: a new row of cases is a new test."""
        if not data:
            return []
        names = {PurePosixPath(path).name for path in data}
        with_snapshots = {name.removesuffix(".snap") for name in names}
        any_name = re.compile(b"|".join(re.escape(encode_path(name)) for name in names))
        every_file = self.clone.diff.trees.compare(None, self.tree)
        for_tests = [file.path for file in every_file if self.is_for_tests(file.path)]
        readers = []
        for path in runnable(for_tests, self.read):
            if PurePosixPath(path).name in with_snapshots or any_name.search(self.read(path)):
                readers.append(path)
        return readers


def _content(files: Files | None, path: str) -> bytes:
    if files is None:
        return b""
    return files.read(path, 4 * MEGABYTE) or b""


def _mentions(file: FileChange, word: re.Pattern[bytes]) -> bool:
    """Return whether a word is in a name that comes or goes, or in a line that changes."""
    if file.status != "modified" and any(word.search(encode_path(path)) for path in file.paths):
        return True
    if not file.regular:
        return False
    for hunk in file.content.hunks():
        if any(word.search(line) for line in (*hunk.added, *hunk.removed)):
            return True
    return False
