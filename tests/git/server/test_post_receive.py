"""The post-receive hook that `server install` adds."""

import subprocess

import pytest

from git_fence.server import settings
from support import fence, guarded, project, snapshot, write_script

# Holds each push until all have been told where the branch is, and have been judged.
BARRIER = """#!/bin/sh
touch "arrived-$$"
for _ in $(seq 1200); do [ "$(ls arrived-* | wc -l)" -ge 8 ] && break; sleep 0.1; done
"""


def test_of_eight_racing_pushes_the_log_says_that_one_landed(tmp_path):
    remote, clone = guarded(tmp_path, {"max_files": 5})
    write_script(remote.path / "hooks/update", BARRIER)
    tips = [clone.git("commit-tree", "-p", "HEAD", "-m", str(n), "HEAD^{tree}") for n in range(8)]
    pushes = [
        subprocess.Popen(["git", "push", "-q", "origin", f"{tip}:refs/heads/work"], cwd=clone.path)
        for tip in tips
    ]
    assert sorted(push.wait() for push in pushes) == [0] + [1] * 7
    landed = {record["new"]: record["landed"] for record in remote.decisions()}
    assert landed == {tip: tip == remote.rev("work") for tip in tips}


def test_a_hook_that_was_there_gets_its_input_and_neither_stops_the_other(tmp_path):
    remote = project(tmp_path / "source", {"max_files": 5}).clone(tmp_path / "r.git", "--bare")
    write_script(remote.path / "hooks/post-receive", "#!/bin/sh\ncat >> heard\nexit 1\n")
    before = snapshot(remote.path / "hooks")
    for _ in range(2):
        fence("server", "install", remote.path)
    clone = remote.clone(tmp_path / "clone")
    clone.push("HEAD:refs/heads/one")
    assert [record["landed"] for record in remote.decisions()] == [True]
    hook = remote.path / "hooks/post-receive"
    hook.write_text(hook.read_text().replace("python=/", "python=/gone/"))
    clone.push("HEAD:refs/heads/two")
    assert (remote.path / "heard").read_text().split()[2::3] == ["refs/heads/one", "refs/heads/two"]
    fence("server", "uninstall", remote.path)
    assert snapshot(remote.path / "hooks") == before


@pytest.mark.parametrize(
    ("forge", "dispatchers", "place"),
    [
        ("gitlab", [], "custom_hooks/post-receive.d/git-fence"),
        ("gitea", ["pre-receive", "post-receive"], "hooks/post-receive.d/git-fence"),
        ("gitea", ["pre-receive"], None),
    ],
)
def test_the_settings_promise_it_only_where_a_forge_runs_it(tmp_path, forge, dispatchers, place):
    remote = project(tmp_path / "source").clone(tmp_path / "r.git", "--bare")
    for name in dispatchers:
        write_script(remote.path / f"hooks/{name}", "#!/bin/sh\n")
    fence("server", "install", remote.path, "--forge", forge)
    hooks = list(remote.path.glob("*/post-receive.d/*"))
    assert hooks == ([remote.path / place] if place else [])
    assert settings.load(remote.path).marks_landings == bool(place)
    fence("server", "uninstall", remote.path)
    assert not list(remote.path.glob("*/post-receive.d/*"))


def test_doctor_misses_it(tmp_path):
    remote, _ = guarded(tmp_path, {"max_files": 5})
    remote.fence("doctor")
    (remote.path / "hooks/post-receive").unlink()
    assert "post-receive" in remote.fence("doctor", code=1).out
