"""Shorthand for the tests of how `split` cuts and orders files."""

from itertools import pairwise

from git_fence.git.lines import count_changes
from git_fence.planning.cutting import cut
from git_fence.planning.wishes import ChangedFile


def changed_files(old, new):
    """The paths in order, and the file at each. `old` and `new` map paths to text."""
    paths = sorted({*old, *new})
    files = []
    for path in paths:
        old_path = path if path in old else None
        new_path = path if path in new else None
        texts = (old.get(path, "").encode(), new.get(path, "").encode())
        files.append(ChangedFile(old_path, new_path, *texts))
    return paths, files


def steps(path, old, new, limit):
    def fits(one, other):
        return sum(count_changes(one, other)) <= limit

    versions = cut(path, old.encode(), new.encode(), fits, fits)
    assert versions[-1] == new.encode()
    assert all(fits(*step) for step in pairwise([old.encode(), *versions]))
    return [version.decode() for version in versions]
