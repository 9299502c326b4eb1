"""Real repositories for tests."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from forked import PROGRAMS, can_fork, run_forked

PROJECT = Path(__file__).resolve().parents[2]
BIN = Path(sys.executable).parent
FOUR_KEYS = json.loads((PROJECT / "contracts/take-home.json").read_text())
SIX_FIELDS = ["ok", "files_touched", "diff_lines", "forbidden_hits", "missing_tests", "notes"]
TEST = {"tests/test_new.py": "assert True\n"}
needs_unix = pytest.mark.skipif(
    os.name != "posix", reason="needs Unix's signals, accounts, links, named pipes or file names"
)
DEPTH = int(os.environ.get("FENCE_TEST_DEPTH", 1))
_FORKED = [BIN / name for name in PROGRAMS]
_SECONDS = 600
_ORIGINALS = tempfile.TemporaryDirectory(prefix="fence-originals-")


def lines(count, word="line"):
    return "".join(f"{word} {n}\n" for n in range(count))


def seeds(count):
    """The seeds of a property test that uses real git. FENCE_TEST_DEPTH multiplies them."""
    return range(count * DEPTH)


def run(*command, cwd=None, env=None, stdin=b"", code=0, **options):
    """`code=None` accepts any exit status. The result's `.said` is stdout and stderr together."""
    words = [os.fspath(word) for word in command]
    stdin = stdin.encode() if isinstance(stdin, str) else stdin
    extra = env or {}
    env = {**os.environ, **extra}
    if command[0] in _FORKED and can_fork(extra) and not options:
        done = run_forked(words, cwd=cwd, env=env, stdin=stdin, timeout=_SECONDS)
    else:
        done = subprocess.run(
            words,
            cwd=cwd,
            env=env,
            input=stdin,
            capture_output=True,
            timeout=_SECONDS,
            **options,
        )
    done.out = done.stdout.decode(errors="surrogateescape")
    done.said = (done.stdout + done.stderr).decode(errors="replace")
    assert "Traceback" not in done.said, done.said
    assert "internal error" not in done.said, done.said
    assert code is None or done.returncode == code, f"exit {done.returncode}: {done.said}"
    return done


def fence(*args, **options):
    return run(BIN / "git-fence", *args, **options)


def broken_fences(said):
    """The fences that a text report shows as blocking, in its order. Their names are public."""
    return list(
        dict.fromkeys(re.findall(r"(?m)^(?:remote: )?(?:GL-HOOK-ERR: )? *[✗x] (\w+)", said))
    )


def require(program):
    path = shutil.which(program, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if path is None:
        pytest.skip(f"{program} is not installed")
    return path


def unix_module(name):
    """Import a module that Windows lacks, or skip the test."""
    return pytest.importorskip(name, reason=f"needs Unix, for the module {name}")


def limited_to(limit, size):
    """A `preexec_fn` that sets one of `resource`'s limits, such as "RLIMIT_DATA"."""
    resource = unix_module("resource")
    return lambda: resource.setrlimit(getattr(resource, limit), (size, size))


def write_script(path, text):
    write_files(path.parent, {path.name: text})
    path.chmod(0o755)


def write_files(folder, files):
    """None deletes a file."""
    for name, content in files.items():
        path = Path(folder, name)
        if content is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)


def snapshot(folder):
    return {p.relative_to(folder): p.read_bytes() for p in Path(folder).rglob("*") if p.is_file()}


class Repo:
    def __init__(self, path):
        self.path = Path(path)

    @classmethod
    def init(cls, path, *options):
        run("git", "init", "-q", "-b", "main", *options, path)
        return cls(path)

    def clone(self, path, *options):
        run("git", "clone", "-q", *options, self.path.as_uri(), path)
        return Repo(path)

    def run(self, *command, **options):
        return run(*command, **{"cwd": self.path, **options})

    def git(self, *args, **options):
        return self.run("git", *args, **options).out.strip()

    def fence(self, *args, **options):
        return self.run(BIN / "git-fence", *args, **options)

    def report(self, *args, command="check"):
        done = self.fence(command, "--format", "json", *args, code=None)
        assert done.returncode in (0, 1), done.said
        report = json.loads(done.out)
        assert done.returncode == (0 if report["ok"] or command == "status" else 1)
        return report

    def follow_remedies(self, *args, **options):
        """Runs each command that a refusal suggests."""
        violations = self.report(*args)["violations"]
        commands = {tuple(v["remedy"]["command"]): None for v in violations if v["blocking"]}
        assert commands
        for command in commands:
            self.run(*command, **options)

    def write(self, files):
        write_files(self.path, files)

    def stage(self, files):
        self.write(files)
        self.git("add", "-A")

    def commit(self, files=None, message="work"):
        """Commits without hooks."""
        self.stage(files or {})
        self.git("commit", "-q", "--no-verify", "--allow-empty", "-m", message)
        return self.rev()

    def rev(self, name="HEAD"):
        return self.git("rev-parse", name)

    def blocked(self, *args, **options):
        """Runs a git command that a hook must stop, and returns what was said."""
        head = self.git("rev-parse", "-q", "--verify", "HEAD", code=None)
        done = self.run("git", *args, code=None, **options)
        assert done.returncode != 0, done.said
        assert "git-fence:" in done.said, done.said
        assert self.git("rev-parse", "-q", "--verify", "HEAD", code=None) == head
        return done.said

    def push(self, *args, **options):
        return self.run("git", "push", "--no-verify", "origin", *args, **options).said

    def refused(self, *args, **options):
        """Pushes past the local hook; the remote must refuse and move nothing."""
        before = self.git("ls-remote", "origin")
        said = self.push(*args, code=1, **options)
        assert "pre-receive hook declined" in said, said
        assert self.git("ls-remote", "origin") == before
        return said

    def decisions(self):
        return json.loads(fence("server", "log", self.path, "--format", "json").out)

    def make_tree(self, entries):
        rows = "".join(f"{mode} {kind} {oid}\t{name}\0" for mode, kind, oid, name in entries)
        return self.git("mktree", "-z", stdin=rows)

    def make_object(self, kind, data):
        return self.git("hash-object", "-w", "--literally", "-t", kind, "--stdin", stdin=data)


def project(path, contract=FOUR_KEYS, files=None, init=()):
    """A repository whose first commit, on main, holds the contract and a little code."""
    repo = Repo.init(path, *init)
    start = {"PROMPT.md": "Task\nNo network.\n", "src/a.py": lines(30, "a"), **(files or {})}
    repo.commit({"contract.json": json.dumps(contract), **start}, "start")
    return repo


def guarded(folder, contract=FOUR_KEYS, files=None, *, pinned=False, init=()):
    """A guarded bare repository and a clone of it.

    Making them takes as long as a push, so a test gets a copy if an earlier one asked for the same.
    """
    original = _original(contract, files, pinned, init)
    for name in ("source", "remote.git", "clone"):
        _copy_repository(original / name, folder / name)
    clone = Repo(folder / "clone")
    clone.git("remote", "set-url", "origin", (folder / "remote.git").as_uri())
    clone.git("update-index", "--refresh")
    return Repo(folder / "remote.git"), clone


def _original(contract, files, pinned, init):
    variables = {**os.environ, "PYTEST_CURRENT_TEST": ""}
    wanted = repr((contract, files, pinned, init, sorted(variables.items())))
    folder = Path(_ORIGINALS.name, hashlib.sha256(wanted.encode()).hexdigest())
    if (folder / "clone").exists():
        return folder
    source = project(folder / "source", contract, files, init)
    remote = Repo(folder / "remote.git")
    if pinned or (contract, files) == (FOUR_KEYS, None):
        source.clone(remote.path, "--bare")
        fence("server", "install", remote.path, *(["--base", "main"] if pinned else []))
    else:  # a guard with no pin is the same for any history
        _copy_repository(_original(FOUR_KEYS, None, pinned, init) / "remote.git", remote.path)
        remote.git("fetch", source.path, "+main:main")
    remote.clone(folder / "clone")
    return folder


def _copy_repository(source, target):
    shutil.copytree(source, target, symlinks=True, ignore=shutil.ignore_patterns("*.sample"))
