"""The guard under a stand-in for Gitaly, and the choice of forge."""

import shutil

import pytest

from manual import blocks, page
from support import TEST, broken_fences, fence, project, run, snapshot

CLUSTER = "@cluster/repositories/6f/96/54771"
# As Gitaly does: the repository's hooks/ is ignored, and custom hooks get a bare environment.
GITALY = """#!/bin/sh
input=$(cat)
for hook in custom_hooks/pre-receive custom_hooks/pre-receive.d/*; do
    case $hook in *~) continue;; esac
    [ -f "$hook" ] && [ -x "$hook" ] || continue
    echo "$input" | env -i PATH="$PATH" GIT_DIR="$PWD" GL_ID=user-1 GL_USERNAME=dev \\
        GL_PROTOCOL="${PROTOCOL:-http}" GIT_OBJECT_DIRECTORY="$GIT_OBJECT_DIRECTORY" \\
        GIT_ALTERNATE_OBJECT_DIRECTORIES="$GIT_ALTERNATE_OBJECT_DIRECTORIES" \\
        GIT_PUSH_OPTION_COUNT="$GIT_PUSH_OPTION_COUNT" GIT_PUSH_OPTION_0="$GIT_PUSH_OPTION_0" \\
        "$PWD/$hook" || exit
done
"""
BYPASS = ("-o", "fence.bypass=hot fix")


@pytest.fixture
def through_gitaly(tmp_path):
    script = tmp_path / "gitaly-hooks/pre-receive"
    script.parent.mkdir()
    script.write_text(GITALY)
    script.chmod(0o755)

    def clone_of(remote):
        clone = remote.clone(tmp_path / "clone")
        config = f"-c core.hooksPath={script.parent} -c receive.advertisePushOptions=true"
        clone.git("config", "remote.origin.receivepack", f"git {config} receive-pack")
        return clone

    return clone_of


def bare(tmp_path, name):
    return project(tmp_path / "source").clone(tmp_path / name, "--bare")


@pytest.mark.parametrize(
    ("name", "flags"), [("@hashed/ab/one.git", ()), (CLUSTER, ()), ("odd", ("--forge", "gitlab"))]
)
def test_gitlab_runs_the_guard_and_shows_its_words(tmp_path, through_gitaly, name, flags):
    remote = bare(tmp_path, name)
    fence("server", "install", remote.path, *flags)
    clone = through_gitaly(remote)
    clone.commit({".env": "1"})
    ours = [line for line in clone.refused().splitlines() if line.startswith("remote: ")]
    assert len(ours) > 3
    assert all(line.startswith("remote: GL-HOOK-ERR: ") for line in ours)
    fence("server", "uninstall", remote.path)
    clone.push()
    assert [each["pusher"] for each in remote.decisions()] == ["dev"]


def test_an_earlier_layout_is_read_then_moved_and_survives_a_backup(tmp_path, through_gitaly):
    remote = bare(tmp_path, CLUSTER)
    (tmp_path / "one.yaml").write_text("max_files: 1\n")
    fence("server", "install", remote.path, "--contract", tmp_path / "one.yaml", "--base", "main")
    (remote.path / "custom_hooks/fence").rename(remote.path / "fence")
    shutil.copy(
        remote.path / "custom_hooks/pre-receive.d/git-fence", remote.path / "hooks/pre-receive"
    )
    clone = through_gitaly(remote)
    clone.commit({"a": "1", "b": "2"})
    assert "max_files" in broken_fences(clone.refused())

    fence("server", "install", remote.path)
    assert not (remote.path / "hooks/pre-receive").exists()
    remote.git("config", "--file", "custom_hooks/fence/config", "fence.bypasser", "dev")
    # A backup is a bundle and an archive of custom_hooks.
    remote.git("bundle", "create", tmp_path / "bundle", "--all")
    remote.run("tar", "-cf", tmp_path / "hooks.tar", "custom_hooks")
    shutil.rmtree(remote.path)
    run("git", "clone", "--bare", tmp_path / "bundle", remote.path)
    remote.run("tar", "-xf", tmp_path / "hooks.tar")
    assert "max_files" in broken_fences(clone.refused())
    clone.push(*BYPASS)
    assert [each["decision"] for each in remote.decisions()] == ["refused", "refused", "bypassed"]


def test_the_manuals_steps_for_gitaly_hooks_set(tmp_path, through_gitaly):
    remote = bare(tmp_path, CLUSTER)
    remote.write({"custom_hooks/post-receive": "#!/bin/sh\n"})
    (steps,) = [block for block in blocks(page("docs/server.md")) if "gitaly hooks set" in block]
    # Gitaly replaces the whole folder with the archive's.
    gitaly = 'gitaly() { rm -r "$REPO/custom_hooks"; tar -xf - -C "$REPO" custom_hooks; }\n'
    run("bash", "-ec", gitaly + steps, cwd=tmp_path, env={"REPO": str(remote.path)})
    assert (remote.path / "custom_hooks/post-receive").exists()
    clone = through_gitaly(remote)
    clone.commit(TEST)
    clone.push()
    clone.commit({".env": "1"})
    assert "forbidden_globs" in broken_fences(clone.refused())


def test_over_ssh_a_name_may_be_a_deploy_keys(tmp_path, through_gitaly):
    remote = bare(tmp_path, CLUSTER)
    fence("server", "install", remote.path)
    remote.git("config", "fence.bypasser", "dev")
    clone = through_gitaly(remote)
    clone.commit({".env": "1"})
    assert "HTTPS" in clone.refused(*BYPASS, env={"PROTOCOL": "ssh"})
    remote.git("config", "--add", "fence.bypasser", "ssh:dev")
    clone.push(*BYPASS, env={"PROTOCOL": "ssh"})
    last = remote.decisions()[-1]
    assert (last["decision"], last["pusher"]) == ("bypassed", "dev")


def test_a_named_forge_is_remembered_and_must_be_able_to_run_the_hook(tmp_path):
    remote = bare(tmp_path, "@hashed/plain.git")
    before = snapshot(remote.path)
    said = fence("server", "install", remote.path, "--forge", "gitea", code=2).said
    assert "gitea admin regenerate hooks" in said
    assert snapshot(remote.path) == before
    for flags in (("--forge", "git"), ()):
        said = fence("server", "install", remote.path, *flags).out
        assert f"{remote.path}/hooks/pre-receive" in said.split()
