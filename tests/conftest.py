import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from containers import rootless_podman
from git_fence import systems
from git_fence.running.sandbox import Sandbox, SandboxError
from support import BIN, PROJECT, Repo, fence, lines, project, run

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """No test may depend on, or touch, the developer's own git set-up."""
    # A job in the background starts with Ctrl-C ignored, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for key in list(os.environ):
        is_git = key.startswith(("GIT_", "GITHUB_", "GL_", "PRE_COMMIT")) and "SSL" not in key
        if is_git or key in ("LC_ALL", "LC_CTYPE", "NO_COLOR", "PYTHONDONTWRITEBYTECODE"):
            del os.environ[key]
    os.environ.update(
        GIT_CONFIG_GLOBAL=str(Path(__file__).with_name("gitconfig")),
        GIT_CONFIG_NOSYSTEM="1",
        GIT_EDITOR="true",
        LANG="C.UTF-8",
        PIP_COMPILE="0",  # or most of an install's time goes on modules that nothing imports
        PATH=f"{BIN}{os.pathsep}{os.environ['PATH']}",
    )


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers(config):
    """One worker more than there are cores, since some tests wait for a server or a time limit."""
    return systems.usable_cores() + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("FENCE_TEST_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"skipped, which this run does not allow: {report.longrepr}"
    return report


@pytest.fixture
def repo(tmp_path):
    """The four-key contract, pinned at the first commit, with the hooks installed."""
    repo = project(tmp_path / "repo")
    repo.git("tag", "fence-base")
    repo.fence("install")
    return repo


@pytest.fixture
def ordinary(tmp_path):
    """A repository with a little history, and no contract."""
    repo = Repo.init(tmp_path / "ordinary")
    for n in range(3):
        repo.commit({f"src/m{n}.py": lines(20, str(n))})
    return repo


@pytest.fixture
def recent_git(monkeypatch):
    if folder := os.environ.get("FENCE_TEST_RECENT_GIT"):
        monkeypatch.setenv("PATH", f"{BIN}{os.pathsep}{folder}{os.pathsep}{os.environ['PATH']}")
    version = run("git", "--version").out.split()[2].split(".")
    if (int(version[0]), int(version[1])) < (2, 55):
        pytest.skip("needs git 2.55 or later; put its folder in FENCE_TEST_RECENT_GIT")


@pytest.fixture(scope="session")
def source_copy(tmp_path_factory):
    """This project as it stands, uncommitted edits included, as a git repository."""
    copy = Repo.init(tmp_path_factory.mktemp("source") / "git-fence")
    listing = run("git", "ls-files", "-z", "-co", "--exclude-standard", cwd=PROJECT).out
    for name in listing.split("\0")[:-1]:
        if (PROJECT / name).is_file():
            (copy.path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(PROJECT / name, copy.path / name)
    copy.commit()
    return copy


@pytest.fixture(scope="session")
def wheel(source_copy, tmp_path_factory):
    """Built from the sdist, as a release would be."""
    folder = tmp_path_factory.mktemp("dist")
    source = source_copy.clone(folder / "source")
    run(sys.executable, "-m", "build", "--installer=uv", "-o", folder, source.path)
    return next(folder.glob("*.whl"))


@pytest.fixture(scope="session")
def sandbox():
    try:
        return Sandbox(kind="bubblewrap")
    except SandboxError as error:
        pytest.skip(str(error))


@pytest.fixture
def podman(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PATH", rootless_podman(tmp_path_factory.mktemp("podman")))


@pytest.fixture
def new_packet(tmp_path, sandbox):
    def make(name):
        fence("packet", "new", name, tmp_path / "packet")
        return tmp_path / "packet"

    return make
