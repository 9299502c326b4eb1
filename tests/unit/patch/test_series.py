"""A series of patches comes to what its steps do to the files, taken together."""

import random

from git_fence.patch.change import combine_sections
from git_fence.patch.reader import Section

PATHS = "abcd"


def random_step(files, chance):
    """Add, edit, delete or move one of the files, and return the section that says so."""
    path, other = chance.sample(PATHS, 2)
    action = chance.choice(["modified", "deleted", "renamed"])
    if path not in files:
        files[path] = object()
        return Section(path, status="added", added=1)
    if action == "renamed" and other not in files:
        files[other] = files.pop(path)
        return Section(other, old_path=path, status="renamed")
    if action == "deleted":
        del files[path]
        return Section(path, status="deleted", deleted=1)
    files[path] = object()
    return Section(path, added=1, edited=True)


def test_no_path_is_lost_and_none_that_stays_counts_as_deleted():
    for seed in range(2000):
        chance = random.Random(seed)
        before = {path: object() for path in PATHS[:2]}
        after = dict(before)
        steps = [random_step(after, chance) for _ in range(chance.randint(1, 8))]
        files = combine_sections(steps).result.files

        written = {file.path for file in files if file.status != "deleted"}
        touched = {path for file in files for path in file.paths}
        differing = {path for path in PATHS if before.get(path) is not after.get(path)}
        assert differing <= touched, seed
        assert differing & after.keys() <= written <= after.keys(), seed
