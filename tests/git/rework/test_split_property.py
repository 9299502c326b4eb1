"""Any split fits, ends at the original tree, and touches nothing else. Git is the witness."""

import json
import random

import pytest

from support import project, seeds, snapshot


class Branch:
    """Random commits, in which no single hunk is over 12 lines."""

    def __init__(self, folder, rng):
        self.rng = rng
        self.max_files, self.max_lines = rng.randint(2, 4), rng.randint(15, 40)
        self.area_files = rng.choice([1, 99])
        contract = {
            "max_files": self.max_files,
            "max_diff_lines": self.max_lines,
            "areas": [{"paths": ["pay/"], "max_files": self.area_files}],
        }
        long = {f"long{n}.txt": self.text(150) for n in range(2)}
        short = {self.new_name(): self.text(rng.randint(1, 8)) for _ in range(8)}
        self.repo = project(folder, contract, long | short)
        self.short = sorted(short)

    def text(self, count):
        return "".join(f"v{self.rng.getrandbits(40)} = 1\n" for _ in range(count))

    def new_name(self):
        rng = self.rng
        folder = rng.choice(["", "pay/", "lib/deep/", "tests/test_", "é x/"])
        return f"{folder}m{rng.getrandbits(24)}{rng.choice(['.py', '.js', '.md'])}"

    def edit(self):
        rng, repo = self.rng, self.repo
        kind = rng.choice(["add", "add", "hunks", "delete", "move", "folder", "mode", "odd"])
        if kind == "hunks":
            path = repo.path / f"long{rng.randrange(2)}.txt"
            rows = path.read_text().splitlines(keepends=True)
            for at in rng.sample(range(0, 150, 6), rng.randint(1, 20)):
                rows[at : at + 2] = self.text(2).splitlines(keepends=True)
            path.write_text("".join(rows))
        elif kind == "odd":
            repo.write({self.new_name(): b"\0" + rng.randbytes(9)})
            (repo.path / f"link{rng.getrandbits(24)}").symlink_to(self.new_name())
        elif kind == "add" or not self.short:
            modules = [name.rpartition("/")[2][:-3] for name in self.short[-2:]]
            self.short.append(self.new_name())
            imports = "".join(f"import {module}\n" for module in modules)
            repo.write({self.short[-1]: imports + self.text(rng.randint(1, 9))})
        elif kind == "mode":
            (repo.path / rng.choice(self.short)).chmod(0o755)
        else:
            name = self.short.pop(rng.randrange(len(self.short)))
            text = (repo.path / name).read_text()
            after = {"move": {self.new_name(): text}, "folder": {f"{name}/in": self.text(2)}}
            repo.write({name: None})
            repo.write(after.get(kind, {}))

    def grow(self):
        rng, repo = self.rng, self.repo
        repo.git("switch", "-qc", "work")
        repo.commit({self.new_name(): self.text(1) for _ in range(self.max_files + 1)})
        for step in range(rng.randint(1, 4)):
            for _ in range(rng.choice([0, 1, 2, 7])):
                self.edit()
            repo.commit(message=f"step {step}")
            if rng.random() < 0.4:
                other = rng.choice(["main", f"side{step}"])
                repo.git("switch", "-q", *([other] if other == "main" else ["-c", other, "main"]))
                repo.commit({self.new_name(): self.text(9)})
                repo.git("switch", "-q", "work")
                repo.git("merge", "-q", "--no-edit", other)
        repo.stage({"staged": "1"})
        repo.write({"staged": "2", "untracked": "3"})


def numstat(repo, old, new):
    """Each changed path, by its new name, and its lines."""
    fields, found = repo.run("git", "diff", "--numstat", "-z", "-M", old, new).out.split("\0"), {}
    while row := fields.pop(0):
        added, deleted, path = row.split("\t")
        if not path:
            _, path = fields.pop(0), fields.pop(0)
        found[path] = 0 if added == "-" else int(added) + int(deleted)
    return found


@pytest.mark.parametrize("seed", seeds(6))
def test_any_split_fits_and_touches_nothing_else(tmp_path, seed):
    branch = Branch(tmp_path, random.Random(seed))
    branch.grow()
    repo = branch.repo
    before = snapshot(repo.path)
    pieces = json.loads(repo.fence("split", "--apply", "--format", "json").out)["pieces"]
    names = [f"work-{number}" for number in range(1, len(pieces) + 1)]
    assert [piece["branch"] for piece in pieces] == names
    assert len(pieces) > 1

    after = snapshot(repo.path)
    changed = {path.as_posix() for path in before if after.get(path) != before[path]}
    assert changed == {".git/config"}
    for path in after.keys() - before.keys():
        assert path.parts[:2] == (".git", "objects") or path.name in names

    previous = repo.git("merge-base", "main", "work")
    for piece in pieces:
        counts = numstat(repo, previous, piece["branch"])
        assert sorted(counts) == sorted(piece["files"])
        assert 0 < len(counts) <= branch.max_files
        assert sum(path.startswith("pay/") for path in counts) <= branch.area_files
        assert sum(counts.values()) == piece["diff_lines"] <= branch.max_lines
        repo.git("merge-base", "--is-ancestor", previous, piece["branch"])
        previous = piece["branch"]
    assert repo.rev(f"{previous}^{{tree}}") == repo.rev("work^{tree}")
    assert repo.report(previous)["ok"]
    repo.git("fsck", "--strict")
