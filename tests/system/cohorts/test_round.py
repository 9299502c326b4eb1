"""A whole round by link, behind nginx as the guide sets it up, with real git, uv and Chromium."""

import contextlib
import json
import os
import re
import subprocess

import pytest
from playwright.sync_api import expect, sync_playwright

from cohorts import clone_of, invitations, serving
from graders import with_three_cases
from manual import blocks, page
from servers import free_port, wait_for_port
from support import BIN, Repo, broken_fences, fence, lines, require, run, snapshot, write_files

pytestmark = pytest.mark.xdist_group("chromium")
GUIDE = page("docs/grader.md")
PHONE = {"viewport": {"width": 360, "height": 740}, "ignore_https_errors": True}
ROSTER = (
    "First name,Last name,Email\n"
    "Zuleika,Quartz,zq@example.com\nSam,Lee,a@example.com\nSam,Lee,b@example.com\n"
)


@contextlib.contextmanager
def proxy(folder, port, behind):
    """Runs the guide's recipe, with only its ports and its certificate's place changed."""
    folder.mkdir()
    run(
        *(require("openssl"), "req", "-x509", "-nodes", "-subj", "/CN=take-home"),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
        *("-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"),
        *("-keyout", folder / "privkey.pem", "-out", folder / "fullchain.pem"),
    )
    (recipe,) = blocks(GUIDE, "nginx")
    recipe = recipe.replace("/etc/letsencrypt/live/take-home.example.com", str(folder))
    recipe = recipe.replace(":8000", f":{behind}").replace(" 443 ", f" 127.0.0.1:{port} ")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    scratch = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    # As a stock nginx.conf does, this logs everything that the recipe does not turn off.
    (folder / "nginx.conf").write_text(
        "daemon off; master_process off; pid pid; error_log error.log; events {}\n"
        f"http {{ access_log access.log; {scratch}\n{recipe} }}"
    )
    nginx = subprocess.Popen([require("nginx"), "-p", folder, "-e", "stderr", "-c", "nginx.conf"])
    try:
        wait_for_port(nginx, port)
        yield folder / "fullchain.pem"
    finally:
        nginx.kill()
        nginx.wait()


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        program = require("chromium")
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def own_machine(home, certificate):
    """The environment of a candidate who has git and uv, and no git-fence."""
    write_files(home, {"trusted.pem": certificate.read_bytes() + trusted_already()})
    (home / "bin").mkdir()
    (home / "bin/uv").symlink_to(BIN / "uv")
    return {
        "PATH": f"{home}/bin:/usr/bin:/bin",
        "SSL_CERT_FILE": str(home / "trusted.pem"),
        "UV_TOOL_DIR": str(home / "tools"),
        "UV_TOOL_BIN_DIR": str(home / "bin"),
        "UV_PYTHON_DOWNLOADS": "never",
    }


def trusted_already():
    with open(os.environ.get("SSL_CERT_FILE", "/etc/ssl/certs/ca-certificates.crt"), "rb") as file:
        return file.read()


def fits_the_screen(tab):
    return tab.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def test_a_whole_round(new_packet, browser, tmp_path, monkeypatch):
    packet = with_three_cases(new_packet("contract-check"))
    folder, home = tmp_path / "spring", tmp_path / "home"
    port, behind = free_port(), free_port()
    write_files(tmp_path, {"roster.csv": ROSTER})
    monkeypatch.chdir(tmp_path)
    flags = ("--packet", packet, "--roster", "roster.csv", "--url", f"https://127.0.0.1:{port}")
    fence("cohort", "new", folder, *flags, "--time-box", "4h")
    zuleika, sam, namesake = invitations(folder)
    solution = snapshot(packet / "grader/reference")
    tab = browser.new_page(**PHONE, timezone_id="Asia/Tokyo", locale="en-GB")
    complaints = []
    tab.on("pageerror", lambda error: complaints.append(str(error)))
    tab.on("console", lambda message: complaints.append(message.text))

    with proxy(tmp_path / "nginx", port, behind) as certificate:
        monkeypatch.setenv("GIT_SSL_CAINFO", str(certificate))
        with serving(behind, folder) as server:
            # With only the link, and no script.
            plain = browser.new_page(**PHONE, java_script_enabled=False)
            plain.goto(zuleika["link"])
            expect(plain.locator("#time")).to_contain_text("You have 4h")
            install, clone, hooks, commit, push = plain.locator("pre").all_inner_texts()
            env = own_machine(home, certificate)
            run("bash", "-ec", f"{install}\n{clone}\n{hooks}", cwd=home, env=env)
            work = Repo(home / "take-home")
            work.write(solution)
            said = work.run("bash", "-ec", f"{commit}\n{push}", env=env).said
            in_time = work.rev()
            assert f"handed in {in_time[:10]}" in said
            work.commit({"big.py": lines(121, "#")})
            assert "max_diff_lines" in broken_fences(work.refused())

            tab.goto(zuleika["link"])
            expect(tab.locator("#time")).to_contain_text(re.compile(r"3h 5\dm.*GMT\+9", re.S))
            expect(tab.locator("#work")).to_contain_text(in_time[:10])
            expect(tab.locator("#refusals")).to_contain_text("diff too large")
            assert fits_the_screen(tab)
            work.git("reset", "--hard", in_time)
            in_time = work.commit(message="Trimmed")
            work.push()

            copier = clone_of(sam["clone"], tmp_path / "copier")
            copier.commit(solution, "mine")
            copier.push()
            fence("grade", packet, folder, "--out", "scores")
            assert "shown" not in fence("cohort", "feedback", folder, "--from", "scores").out
            fence("cohort", "new", folder, "--deadline", "2020-01-01T00:00Z")
            copier.commit({"TOOLS.md": "late\n"})
            assert "2020-01-01T00:00:00Z" in copier.refused()

            publish_feedback(tab, folder, zuleika, sam, in_time)
            assert complaints == []
            erase(tmp_path, folder)
            assert tab.goto(zuleika["link"]).status == 404
            work.push(code=128)
            assert tab.goto(namesake["link"]).status == 200
        assert tab.goto(sam["link"]).status == 502  # which nginx would log, with its path
    logs = [path.read_text() for path in (tmp_path / "nginx").glob("*.log")]
    assert "/for/" not in "".join([*logs, server.said])


def publish_feedback(tab, folder, zuleika, sam, in_time):
    """From blind scores, in which one card has pending points."""
    fence("grade", "packet", folder, "--out", "blind", "--blind")
    (sams,) = (
        path
        for path in folder.parent.glob("blind/*/score.json")
        if json.loads(path.read_text())["commit"] == Repo(folder / "Sam-Lee.git").rev()
    )
    card = json.loads(sams.read_text())
    card["rows"][0] |= {"points": None, "status": "pending"}
    sams.write_text(json.dumps(card))
    said = fence("cohort", "feedback", folder, "--from", "blind").out
    assert re.search(r"(?m)^Sam-Lee +held back +pending", said)
    tab.goto(zuleika["link"])
    expect(tab.locator(".score")).to_have_text("10 / 10")
    expect(tab.locator("header")).to_contain_text(in_time[:10])
    tab.goto(sam["link"])
    expect(tab.locator("#time")).to_contain_text("Time is up")


def erase(root, folder):
    """Zuleika goes, though Sam's cards show her code, and points were saved for her."""
    alias = re.search(r"(candidate-\d+),Zuleika", (root / "blind-names.csv").read_text())[1]
    mark = {"name": "Zuleika-Quartz", "row": "", "comment": "x", "time": "2020-01-01T00:00:00Z"}
    saved = {"format": 1, "packet": Repo(root / "packet/handout").rev(), "marks": [mark]}
    write_files(root, {"scores/points (1).json": json.dumps(saved)})
    assert "Zuleika" in (root / "scores/Sam-Lee/score.json").read_text()

    def ours():
        found = {"list": (root / "blind-names.csv").read_bytes()}
        for name in ("spring", "scores", "blind"):
            found |= {f"{name}/{path}": data for path, data in snapshot(root / name).items()}
        return found

    before = ours()
    command = ("cohort", "remove", folder, "Zuleika Quartz", "--scores=scores", "--scores=blind")
    assert "Sam-Lee/score.json" in fence(*command).out
    assert ours() == before
    fence(*command, "--yes")
    assert "left out: Zuleika-Quartz" in fence("cohort", "new", folder).out
    trace = re.compile(f"zuleika|quartz|zq@|{alias}|\\.erased-".encode(), re.I)
    assert [path for path, data in ours().items() if trace.search(path.encode() + data)] == []
    concerns = json.loads((root / "scores/Sam-Lee/score.json").read_text())["concerns"]
    assert [concern["kind"] for concern in concerns] == ["reference"]
    assert "Sam-Lee-2" in (root / "scores/index.html").read_text()
    assert "nobody" in fence(*command, code=2).said


def test_the_guides_service_is_valid(tmp_path):
    (unit,) = blocks(GUIDE, "ini")
    (tmp_path / "take-home.service").write_text(unit.replace("/opt/git-fence/bin", str(BIN)))
    assert run(require("systemd-analyze"), "verify", tmp_path / "take-home.service").said == ""
