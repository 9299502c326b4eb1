"""Whole-process timings, as ratios of pairs run back to back. Usage: run.py [GROUP...]"""

import compileall
import os
import platform
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import git_fence
import repos
from git_fence.sources.git import isolated_environment
from repos import git

BIN = Path(sys.executable).parent
FENCE = str(BIN / "git-fence")
FLOOR = [sys.executable, "-c", "import pygit2, yaml"]
PEAK_MEMORY = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def shell(script):
    return ["sh", "-c", script]


def seconds(command, folder):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"{command} exited {done.returncode}: {done.stderr.decode()}")
    return time.perf_counter() - start


def compare(title, ours, other, folder, pairs, *, start_up=None, other_folder=None):
    """Prints the median ratio. `start_up` is timed too, and taken off our side."""
    rows = []
    for _ in range(pairs + 1):
        mine, theirs = seconds(ours, folder), seconds(other, other_folder or folder)
        rows.append(
            (mine, theirs, (mine - (seconds(start_up, folder) if start_up else 0)) / theirs)
        )
    mine, theirs, ratio = (statistics.median(column) for column in zip(*rows[1:], strict=True))
    peak = int(
        subprocess.check_output([sys.executable, "-S", "-c", PEAK_MEMORY, *ours], cwd=folder)
    )
    megabytes = peak / (2**20 if sys.platform == "darwin" else 2**10)
    times = f"{mine * 1000:.0f} ms | {theirs * 1000:.0f} ms"
    print(f"| {title} | {times} | {ratio:.2f} | {megabytes:.0f} MB |")


def hooks(root):
    staged = [FENCE, "check", "--staged"]
    small = repos.wide(root / "small", 200)
    compare("`check --staged`, 3 of 200 files / floor", staged, FLOOR, small, 31)
    subprocess.run([FENCE, "install"], cwd=small, check=True, stdout=subprocess.DEVNULL)
    compare(
        "the installed commit hook, the same / floor", [".git/hooks/pre-commit"], FLOOR, small, 31
    )
    other = [
        str(BIN / "check-added-large-files"),
        *git(small, "diff", "--cached", "--name-only").split(),
    ]
    compare("`check --staged`, the same / `check-added-large-files`", staged, other, small, 31)

    large = repos.wide(root / "large", 100_000, commits=10_000)
    compare("`check --staged`, 3 of 100,000 files / floor", staged, FLOOR, large, 31)
    tip = git(large, "rev-parse", "work~9000")
    check = [FENCE, "check", tip]
    plumbing = shell(f"git log --raw main..{tip} && git diff --numstat -M main {tip}")
    remote = root / "remote.git"
    git(root, "clone", "-q", "--bare", large, remote)
    subprocess.run([FENCE, "server", "install", remote], check=True, stdout=subprocess.DEVNULL)
    receive = shell(
        f"echo {git(large, 'rev-parse', 'main')} {tip} refs/heads/main | hooks/pre-receive"
    )
    per_commit = shell(f"git rev-list main..{tip} | xargs -n 1 git diff-tree -r --numstat")
    compare("`check`, 1,000 commits on 100,000 files / git", check, plumbing, large, 9)
    compare("pre-receive, the same / git", receive, plumbing, remote, 9)
    compare("pre-receive, the same / one git process per commit", receive, per_commit, remote, 3)
    compare("`check`, 10,000 commits / 1,000", [FENCE, "check", "work"], check, large, 5)


def scaling(root):
    (root / "contract.yaml").write_text(repos.CONTRACT.replace("999999", "99999999"))
    small, large = (
        [
            FENCE,
            "check",
            "--contract",
            "contract.yaml",
            "--patch",
            repos.patch(root / f"{n}.diff", n),
        ]
        for n in (1_000, 10_000)
    )
    compare("`check --patch`, 2,000,000 lines / 200,000", large, small, root, 5)
    few, many = (repos.moved(root / f"moved{n}", n) for n in (500, 5_000))
    check = [FENCE, "check", "work"]
    compare("`check`, 5,000 files moved and edited / 500", check, check, many, 5, other_folder=few)


def replay(root):
    folder = repos.ordinary(root / "ordinary", 500)
    ours, log = [FENCE, "replay", "-n", "500"], shlex.split("git log --numstat main~500..main")
    title = "`replay -n 500`, less the floor / `git log --numstat`"
    compare(title, ours, log, folder, 9, start_up=FLOOR)


def grading(root):
    subprocess.run(
        [FENCE, "packet", "new", "contract-check", "packet"],
        cwd=root,
        check=True,
        stdout=subprocess.DEVNULL,
    )
    names = [f"s{n}" for n in range(20)]
    for name in names:
        git(root, "clone", "-q", "packet/handout", name)
        subprocess.run(["cp", "-R", "packet/grader/reference/.", name], cwd=root, check=True)
        git(root / name, "add", "-A")
        git(root / name, "commit", "-qm", "work")
    twenty, one = (
        [FENCE, "grade", "packet", *some, "--out", f"out{len(some)}"] for some in (names, names[:1])
    )
    compare("`grade`, 20 submissions / 1", twenty, one, root, 5)


def main(chosen):
    env = isolated_environment()
    os.environ.clear()
    os.environ.update(env)
    compileall.compile_dir(Path(git_fence.__file__).parent, quiet=1)  # as pip does on install
    print(f"Python {platform.python_version()}, {git('.', '--version')}, {os.cpu_count()} cores\n")
    print("| Work / compared with | Ours | Other | Ratio | Our peak |\n|---|---|---|---|---|")
    groups = {group.__name__: group for group in (hooks, scaling, replay, grading)}
    for name in chosen or groups:
        with tempfile.TemporaryDirectory(prefix="fence-bench-") as folder:
            groups[name](Path(folder))


if __name__ == "__main__":
    main(sys.argv[1:])
