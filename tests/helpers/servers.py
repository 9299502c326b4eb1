"""Real servers on loopback, run by a user who is not root."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import requests

from support import require, run, unix_module


class Host:
    """A folder that the server's user owns, with git-fence installed where that user can run it."""

    def __init__(self, root, wheel):
        pwd = unix_module("pwd")
        self.root = root
        name = os.environ.get("FENCE_TEST_USER") if os.geteuid() == 0 else None
        if os.geteuid() == 0 and not name:
            pytest.skip("as root, name an ordinary account with a shell in FENCE_TEST_USER")
        self.account = pwd.getpwnam(name) if name else pwd.getpwuid(os.geteuid())
        self.as_user = {}
        if name:
            self.as_user = {"user": name, "group": self.account.pw_gid, "extra_groups": []}
            os.chown(root, self.account.pw_uid, self.account.pw_gid)
        root.chmod(0o755)
        self.env = {"HOME": str(root), "USER": self.account.pw_name, "PATH": "/usr/bin:/bin"}
        run(self._interpreter(), "-m", "venv", "--without-pip", root / "venv")
        pip = (sys.executable, "-m", "pip", "--python", root / "venv/bin/python")
        run(*pip, "install", "--compile", wheel)  # the server's user may not write bytecode there
        self.fence = root / "venv/bin/git-fence"

    def _interpreter(self):
        for python in (os.path.realpath(sys.executable), "/usr/bin/python3"):
            with contextlib.suppress(OSError):
                check = "import sys; sys.exit(sys.version_info < (3, 11))"
                if self.run(python, "-c", check, code=None).returncode == 0:
                    return python
        pytest.skip(f"{self.account.pw_name} can run no Python 3.11")

    def run(self, *command, env=(), **options):
        settings = [f"{key}={value}" for key, value in {**self.env, **dict(env)}.items()]
        return run("env", "-i", *settings, *command, cwd=self.root, **self.as_user, **options)

    def write(self, name, text):
        self.run("sh", "-c", 'umask 077; cat > "$0"', name, stdin=text)
        return self.root / name

    @contextlib.contextmanager
    def serving(self, port, *command):
        with open(self.root / f"{port}.log", "w+") as log:
            server = subprocess.Popen(
                command, cwd=self.root, env=self.env, stdout=log, stderr=log, **self.as_user
            )
            try:
                wait_for_port(server, port, Path(log.name))
                yield
            finally:
                server.kill()
                server.wait()


@contextlib.contextmanager
def hosting(wheel):
    with tempfile.TemporaryDirectory(prefix="fence-host-", dir="/tmp") as root:
        yield Host(Path(root), wheel)


def wait_for_port(server, port, log=None):
    for _ in range(600):
        assert server.poll() is None, log and log.read_text()
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.1)
    pytest.fail(f"nothing listens on port {port}")


def new_key(path, kind="ed25519"):
    run(require("ssh-keygen"), "-q", "-t", kind, "-N", "", "-f", path)
    return path.with_suffix(".pub").read_text()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def sshd(host, authorized_keys):
    """Yields the URL prefix, and a function from a private key to git's environment."""
    program, port = require("sshd"), free_port()
    host.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", f"host-{port}")
    config = host.write(
        f"sshd-{port}",
        f"ListenAddress 127.0.0.1:{port}\nHostKey {host.root}/host-{port}\nPidFile none\n"
        f"AuthorizedKeysFile {authorized_keys}\nStrictModes no\nUsePAM no\n"
        "PasswordAuthentication no\n",
    )
    known = host.root / f"known-{port}"
    known.write_text(f"[127.0.0.1]:{port} {(host.root / f'host-{port}.pub').read_text()}")
    with host.serving(port, program, "-D", "-e", "-f", config):
        url = f"ssh://{host.account.pw_name}@127.0.0.1:{port}"
        yield url, lambda key: _ssh_environment(known, key)


def _ssh_environment(known, key):
    options = f"-F /dev/null -o BatchMode=yes -o IdentitiesOnly=yes -o UserKnownHostsFile={known}"
    return {"GIT_SSH_COMMAND": f"ssh {options} -i {key}"}


class Gitea:
    def __init__(self, host, port, ssh_port, token):
        self.host, self.token, self._ssh_port = host, token, ssh_port
        self.api_url = f"http://127.0.0.1:{port}/api/v1"
        self._git_url = f"http://owner:{token}@127.0.0.1:{port}/owner"

    def api(self, method, path, token=None, **body):
        headers = {"Authorization": f"token {token or self.token}"}
        return requests.request(method, self.api_url + path, json=body, headers=headers, timeout=60)

    def publish(self, repo, name):
        """Pushes main to a new repository there, and returns the path of its bare copy."""
        assert self.api("POST", "/user/repos", name=name, default_branch="main").status_code == 201
        repo.git("remote", "add", "origin", f"{self._git_url}/{name}.git")
        repo.push("main")
        return self.host.root / f"gitea/repos/owner/{name}.git"

    def add_member(self, user, name):
        """Makes an account that may write to a repository. Returns its token and its git URL."""
        account = {"username": user, "email": f"{user}@example.invalid", "password": "a-Test-pw-1"}
        self.api("POST", "/admin/users", **account, must_change_password=False)
        self.api("PUT", f"/repos/owner/{name}/collaborators/{user}", permission="write")
        made = requests.post(
            f"{self.api_url}/users/{user}/tokens",
            json={"name": name, "scopes": ["all"]},
            auth=(user, account["password"]),
            timeout=60,
        )
        token = made.json()["sha1"]
        url = self._git_url.replace(f"owner:{self.token}", f"{user}:{token}")
        return token, f"{url}/{name}.git"

    def over_ssh(self, name, key):
        """The repository's URL, and git's environment for using this private key."""
        known = key.with_name("known_hosts")
        host_key = next(self.host.root.glob("gitea/data/ssh/*.pub")).read_text()
        known.write_text(f"[127.0.0.1]:{self._ssh_port} {host_key}")
        url = f"ssh://{self.host.account.pw_name}@127.0.0.1:{self._ssh_port}/owner/{name}.git"
        return url, _ssh_environment(known, key)

    def merge(self, name, number, style="merge", **fields):
        path = f"/repos/owner/{name}/pulls/{number}/merge"
        return self.when_ready("POST", path, Do=style, **fields)

    def open_pull(self, name, branch, base="main", token=None):
        opened = self.when_ready(
            "POST", f"/repos/owner/{name}/pulls", head=branch, base=base, title="x", token=token
        )
        assert opened.status_code == 201, opened.text
        return opened.json()["number"]

    def wait_for(self, name, commit, *routes):
        """Gitea records a push in the background."""
        for _ in range(600):
            if any(commit in self.api("GET", f"/repos/owner/{name}/{r}").text for r in routes):
                return
            time.sleep(0.1)
        pytest.fail(f"Gitea did not record the push in {routes}")

    def when_ready(self, method, path, **body):
        """Gitea notices branches and tests mergeability in the background."""
        for _ in range(100):
            reply = self.api(method, path, **body)
            if reply.status_code not in (404, 405):
                break
            time.sleep(0.2)
        return reply


@contextlib.contextmanager
def running_gitea(host):
    port, ssh_port, home = free_port(), free_port(), host.root / "gitea"
    host.run("mkdir", home)
    program = shutil.copy(require("gitea"), home)  # the original may be under root's home
    config = host.write(
        "gitea/app.ini",
        f"WORK_PATH = {home}\n"
        f"[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\nROOT_URL = http://localhost:{port}/\n"
        "START_SSH_SERVER = true\nSSH_LISTEN_HOST = 127.0.0.1\n"
        "SSH_SERVER_HOST_KEYS = ssh/gitea.rsa\n"
        f"SSH_PORT = {ssh_port}\nOFFLINE_MODE = true\n"
        f"[database]\nDB_TYPE = sqlite3\nPATH = {home}/gitea.db\n"
        f"[repository]\nROOT = {home}/repos\n"
        "[api]\nMAX_RESPONSE_ITEMS = 2\n"  # with ROOT_URL, so that lists have pages elsewhere
        "[security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n",
    )
    command = (program, "--config", config)
    host.run(*command, "migrate")
    host.run(
        *(*command, "admin", "user", "create", "--admin", "--username", "owner"),
        *("--email", "owner@example.invalid", "--random-password", "--must-change-password=false"),
    )
    make_token = ("generate-access-token", "--username", "owner", "--scopes", "all", "--raw")
    token = host.run(*command, "admin", "user", *make_token).out.split()[-1]
    with host.serving(port, *command, "web"):
        yield Gitea(host, port, ssh_port, token)
