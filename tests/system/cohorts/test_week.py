"""The grader's guide, followed from a roster to feedback, behind a real sshd."""

import json
import re

import pytest

import servers
from rosters import roster
from support import Repo, broken_fences, fence, lines, run, snapshot


@pytest.mark.xdist_group("forges")
def test_a_cohort_pushes_over_ssh_before_and_after_its_deadline(wheel, sandbox, tmp_path):
    keys = {"one": "ed25519", "two": "ecdsa"}
    people = [(f"Número {n}", servers.new_key(tmp_path / n, kind)) for n, kind in keys.items()]
    with servers.hosting(wheel) as host:  # which has no `grade` extra
        packet, folder = host.root / "packet", host.root / "spring $term"
        fence("packet", "new", "contract-check", tmp_path / "packet")
        run("cp", "-R", tmp_path / "packet", packet)
        run("chown", "-R", host.account.pw_name, packet)
        host.write("roster.csv", roster(*people, delimiter=";").encode("utf-8-sig"))

        def cohort_new(*flags):
            command = ("cohort", "new", folder, "--packet", packet, "--roster", "roster.csv")
            host.run(host.fence, *command, *flags)

        def standings():
            return json.loads(host.run(host.fence, "cohort", "status", folder, "--format=json").out)

        with servers.sshd(host, f'"{folder}/authorized_keys"') as (url, env_for):
            cohort_new("--deadline", "2090-01-01T00:00Z", "--host", url.removeprefix("ssh://"))
            clones = {}
            for name in keys:
                invitation = (folder / f"invitations/Número-{name}.txt").read_text()
                assert run("ssh-keygen", "-lf", tmp_path / name).out.split()[1] in invitation
                desk, env = tmp_path / f"desk-{name}", env_for(tmp_path / name)
                desk.mkdir()
                run("sh", "-c", re.search("git clone .*", invitation)[0], cwd=desk, env=env)
                clones[name] = Repo(desk / "take-home")
                clones[name].git("config", "core.sshCommand", env["GIT_SSH_COMMAND"])
            one, two = clones.values()
            assert all(each["started"] for each in standings())
            in_time = one.commit(snapshot(tmp_path / "packet/grader/reference"))
            one.push()
            assert in_time not in two.git("ls-remote", one.git("remote", "get-url", "origin"))
            too_long = two.commit(
                {"contract_check.py": lines(121, "#"), "tests/test_it.py": "pass\n"}
            )
            assert "max_diff_lines" in broken_fences(two.refused())

            cohort_new("--deadline", "2020-01-01T00:00Z")
            one.commit({"TOOLS.md": "late\n"})
            assert "2020-01-01T00:00:00Z" in one.refused()

        pushed, never_accepted = standings()
        assert (pushed["last_push"]["commit"], never_accepted["last_push"]) == (in_time, None)
        (late,) = pushed["refusals"]
        assert "2020-01-01T00:00:00Z" in late["reason"]
        fence("grade", tmp_path / "packet", folder, "--out", tmp_path / "out")
    first, second = (
        json.loads((tmp_path / f"out/Número-{n}/score.json").read_text()) for n in keys
    )
    assert (first["total"], first["commit"], second["commit"]) == (10, in_time, too_long)
    assert first["pushed_at"] == pushed["last_push"]["time"]
    feedback = (tmp_path / "out/Número-two/feedback.html").read_text()
    assert "122 of 120" in feedback
    assert late["reason"] in (tmp_path / "out/index.html").read_text()
