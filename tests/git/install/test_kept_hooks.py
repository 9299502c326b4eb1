"""A hook from before behaves as it did, and lines added to ours outlive install and uninstall."""

import os
import sys

import pytest

from git_fence.atomic import Transaction
from git_fence.install import hook_files
from git_fence.install.script import Options
from support import (
    TEST,
    broken_fences,
    fence,
    guarded,
    project,
    require,
    run,
    snapshot,
    write_script,
)

SHELL = """\
echo "$(basename "$0") $(cat "$(dirname "$0")/neighbour" "$(dirname "$0")/../../top")"
echo "$# [$1] [$2] $(cat)"
echo new > "$(dirname "$0")/made"
exit 7
"""
KEPT = {
    "sh": f'#!/bin/sh\necho "$0"\n{SHELL}',
    "no shebang": f'echo "$0"\n{SHELL}',
    "bash guard": (
        f'#!/bin/bash\nmain() {{\necho "$0 ${{BASH_SOURCE[0]}}"\n{SHELL}}}\n'
        'if [[ "${BASH_SOURCE[0]}" == "$0" ]]; then main "$@"; fi\n'
    ),
    "return guard": f"#!/usr/bin/env bash\n(return 0 2>/dev/null) && exit 0\n{SHELL}",
    "bash -eu": "#!/bin/bash -eu\necho one\n(exit 7)\necho two\n",
    "set -e": "#!/bin/sh\nset -e\necho one\n(exit 7)\necho two\n",
    "exit trap": "#!/bin/sh\ntrap 'echo leaving; exit 7' EXIT\n",
    "dispatcher": '#!/bin/sh\nfind "$(dirname "$0")/pre-push.d" -type f\nexit 7\n',
    "wants bash": f'#!/bin/sh\n[ -n "$BASH_VERSION" ] || exec bash "$0" "$@"\n{SHELL}',
    "restarts": f'#!/bin/sh\n[ -n "$AGAIN" ] || {{ AGAIN=1 sh -e "$0" "$@"; exit; }}\n{SHELL}',
    "reads itself": f'#!/bin/sh\n# usage: this\nsed -n 2p "$0"\n{SHELL}',
    "python": (
        f"#!{sys.executable}\nimport pathlib, sys, helper\nme = pathlib.Path(__file__).resolve()\n"
        "print(me.name, (me.parent / 'neighbour').read_text(), (me.parents[2] / 'top').exists())\n"
        "print(sys.argv[1:], sys.stdin.read())\n(me.parent / 'made').write_text('new')\nexit(7)\n"
    ),
    "perl": (
        "#!/usr/bin/env perl\nuse File::Basename;\nopen my $f, '<', dirname($0) . '/neighbour';\n"
        'print basename($0), <$f>, "@ARGV", <STDIN>;\nexit 7;\n'
    ),
}


@pytest.mark.parametrize("kind", [*KEPT, "link"])
def test_a_kept_hook_sees_and_does_the_same(tmp_path, kind):
    if kind == "perl":
        require("perl")
    root = tmp_path / "a clone"
    hooks = root / ".git/hooks"
    for name in ("neighbour", "helper.py", "pre-push.d/lint", "../../top"):
        write_script(hooks / name, f"'{name}'")
    if kind == "link":
        write_script(root / "tools/run", f'#!/bin/sh\nreadlink -f "$0"\n{SHELL}')
        (hooks / "pre-push").symlink_to("../../tools/run")
    else:
        write_script(hooks / "pre-push", KEPT[kind])

    def behaviour():
        command = ("sh", "-c", '.git/hooks/pre-push origin "a url"')
        done = run(*command, cwd=root, stdin="one\ntwo\n", code=7)
        made = (hooks / "made").exists()
        (hooks / "made").unlink(missing_ok=True)
        return done.said, made, sorted(os.listdir(root / ".git"))

    before = behaviour()
    with Transaction(root) as changes:
        hook_files.plan_install(changes, hooks / "pre-push", "pre-push", Options("-I", ""), None)
    assert hook_files.is_ours(hooks / "pre-push")
    assert behaviour() == before


def test_a_kept_hook_that_commits_elsewhere_is_judged_there(tmp_path):
    outer, inner = project(tmp_path / "outer"), project(tmp_path / "inner")
    commit = f"cd {inner.path} && git commit -m x"
    write_script(
        outer.path / ".git/hooks/pre-commit", f"#!/bin/sh\nunset GIT_INDEX_FILE\n{commit}\n"
    )
    write_script(inner.path / ".git/hooks/pre-commit", "#!/bin/sh\n")
    for repo in (outer, inner):
        repo.fence("install")
    inner.stage({".env": "1"})
    assert "forbidden_globs" in broken_fences(outer.blocked("commit", "--allow-empty", "-m", "x"))


def test_a_push_that_a_kept_hook_starts_is_judged_too(tmp_path):
    repo = project(tmp_path / "repo")
    for name in ("origin", "mirror"):
        repo.git("remote", "add", name, repo.clone(tmp_path / name, "--bare").path)
    repo.git("fetch", "--all")
    write_script(
        repo.path / ".git/hooks/pre-push", '#!/bin/sh\n[ "$1" = mirror ] || git push mirror main\n'
    )
    repo.fence("install")
    secret = repo.commit({".env": "1"})
    assert "forbidden_globs" in broken_fences(repo.blocked("push", "origin", "main"))
    assert secret not in repo.git("ls-remote", "mirror")


@pytest.mark.parametrize(
    "script",
    [
        '#!/bin/sh\nbasename "$0"\n',
        f"#!{sys.executable}\nimport os\nprint(os.path.basename(__file__))\n",
    ],
    ids=["shell", "python"],
)
def test_one_script_that_serves_several_hooks(tmp_path, script):
    _, clone = guarded(tmp_path)
    hooks = clone.path / ".git/hooks"
    write_script(hooks / "pre-commit", script)
    for name in ("commit-msg", "pre-push"):
        (hooks / name).symlink_to("pre-commit")
    for _ in range(2):
        clone.fence("install")
    clone.stage(TEST)
    for command, ran in (("commit -qm x", ["pre-commit", "commit-msg"]), ("push -q", ["pre-push"])):
        said = clone.run("git", *command.split()).said.splitlines()
        words = [line.split(":")[0] for line in said if not line.startswith("remote:")]
        assert words == [ran[0], "git-fence", *ran[1:]]


def test_a_servers_guarded_bash_hook_still_refuses(tmp_path):
    remote, clone = guarded(tmp_path)
    fence("server", "uninstall", remote.path)
    main = 'main() { read -r _ _ ref; echo "frozen: $ref"; exit 1; }'
    script = f'#!/bin/bash\n{main}\n[[ "${{BASH_SOURCE[0]}}" != "$0" ]] || main\n'
    write_script(remote.path / "hooks/pre-receive", script)
    fence("server", "install", remote.path)
    clone.commit(TEST)
    assert "frozen: refs/heads/main" in clone.refused()


def test_added_lines_outlive_install_and_uninstall(repo):
    hook = repo.path / ".git/hooks/pre-commit"
    first, rest = hook.read_text().split("\n", 1)
    hook.write_text(f"{first}\necho above >&2\n{rest}echo below >&2\n")
    repo.fence("install")
    repo.stage(TEST)
    said = repo.run("git", "commit", "-qm", "x").said.splitlines()
    assert [line.split(":")[0] for line in said] == ["above", "git-fence", "below"]
    notes = repo.fence("uninstall").out.splitlines()[1:]
    assert len(notes) == 1
    assert "pre-commit" in notes[0]
    repo.stage({".env": "1"})
    assert repo.run("git", "commit", "-qm", "x").said == "above\nbelow\n"


@pytest.mark.parametrize("command", ["install", "uninstall"])
def test_a_change_to_our_own_lines_is_saved_and_said(repo, command):
    hook = repo.path / ".git/hooks/pre-commit"
    edited = hook.read_text().replace("hook pre-commit", "hook pre-commit --max-files 1")
    hook.write_text(edited)
    assert "pre-commit.edited-1" in repo.fence(command).out
    assert hook.with_name("pre-commit.edited-1").read_text() == edited


FORMAT_1 = """\
#!/bin/sh
# git-fence hook, format 1
python={python}
kept="$(dirname "$0")/pre-push.before-fence"
[ "$FENCE_KEPT" != "$kept" ] || exec "$kept" "$@"
input=$(cat)
if [ -x "$kept" ]; then
    {feed} | FENCE_KEPT="$kept" /bin/sh -c '. "$FENCE_KEPT"' "${{kept%.before-fence}}" "$@" || exit
fi
echo added
if [ ! -x "$python" ]; then
    echo "git-fence: cannot run $python; install git-fence and its hook again" >&2
    exit 2
fi
{feed} | "$python" -I -m git_fence hook pre-push "$1"
""".format(python=sys.executable, feed="""{ [ -z "$input" ] || printf '%s\\n' "$input"; }""")


@pytest.mark.parametrize("upgraded", [False, True])
def test_format_1_with_a_kept_hook_and_an_added_line(tmp_path, upgraded):
    _, clone = guarded(tmp_path)
    hooks = clone.path / ".git/hooks"
    write_script(hooks / "pre-push.before-fence", "#!/bin/sh\necho kept $(wc -l)\n")
    write_script(hooks / "pre-push", FORMAT_1)
    if upgraded:
        clone.fence("install")
        assert list(hooks.glob("*.edited-*")) == []
        assert "format 1" not in (hooks / "pre-push").read_text()
    clone.commit({".env": "1"})
    said = clone.blocked("push")
    assert "kept 1\n" in said
    assert "added\n" in said
    assert "forbidden_globs" in broken_fences(said)
    assert "pre-push.edited-1" in clone.fence("uninstall").out
    left = {str(p): text for p, text in snapshot(hooks).items() if p.suffix != ".sample"}
    assert left.pop("pre-push") == b"#!/bin/sh\necho kept $(wc -l)\n"
    assert b"echo added\n" in left.pop("pre-push.edited-1")
    assert not left
