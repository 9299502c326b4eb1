"""A stand-in for GitHub and for a model, on loopback, that records what it is asked.

Runs inside the sandbox as well, so it uses the standard library alone.
"""

import json
import re
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qs, urlsplit

REPO = "acme/shop"
PULL = 7
BOT = "github-actions[bot]"
TOKEN = "stand-in-token-8d41"
MODEL_KEY = "stand-in-key-77c2"
BASE_SHA = "b" * 40
HEAD_SHA = "c" * 40
Reply = tuple[int, Any, dict[str, str]]  # the status, text or JSON data, and more headers


class StandIn(ThreadingHTTPServer):
    """Answers as GitHub and a model would. Its settings, all optional:

    files, upstream  path -> hunks: the pull request's, and those that a two-dot compare adds
    title, body      the pull request's text
    comments         (author, text) pairs that are already there
    contents         path -> text at the base
    reply            what the model says; `model` can be "hang" or an HTTP status instead
    diff_status      an error status for every route that gives the diff
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.settings = settings
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.requests: list[dict[str, Any]] = []
        self.comments: list[dict[str, Any]] = []
        self.closing = threading.Event()
        for author, text in settings.get("comments", []):
            self.add_comment(author, text)

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.closing.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """Ignore the error: a client that hangs up is part of the test."""

    def environment(self) -> dict[str, str]:
        """Return the variables that point a bot at this server."""
        return {
            "GITHUB_API_URL": self.url,
            "GITHUB_TOKEN": TOKEN,
            "FENCE_MODEL_URL": f"{self.url}/v1",
            "FENCE_MODEL": "stand-in",
            "FENCE_MODEL_KEY": MODEL_KEY,
        }

    def model_requests(self) -> list[Any]:
        """Return what the model was asked. A look at its list of models has no body."""
        bodies = [each["body"] for each in self.requests if each["path"].startswith("/v1/")]
        return [body for body in bodies if isinstance(body, dict)]

    def add_comment(self, author: str, text: str) -> dict[str, Any]:
        number = len(self.comments) + 1
        self.comments.append(
            {
                "id": number,
                "body": text,
                "user": {"login": author, "type": "Bot" if author.endswith("[bot]") else "User"},
                "url": f"{self.url}/repos/{REPO}/issues/comments/{number}",
                "html_url": f"{self.url}/{REPO}/pull/{PULL}#issuecomment-{number}",
            }
        )
        return self.comments[-1]

    def answer(self, method: str, target: str, headers: dict[str, str], body: Any) -> Reply:
        path = urlsplit(target).path
        if path == "/v1/chat/completions":
            return self._complete()
        if TOKEN not in headers.get("authorization", ""):
            return 401, {"message": "Bad credentials"}, {}
        if path == "/user":
            return 403, {"message": "Resource not accessible by integration"}, {}
        path = path.removeprefix(f"/repos/{REPO}/")
        if path == f"issues/{PULL}/comments":
            if method == "POST":
                return 201, self.add_comment(BOT, body["body"]), {}
            return self._page(self.comments, target)
        for comment in self.comments:
            if path == f"issues/comments/{comment['id']}" and method == "PATCH":
                comment["body"] = body["body"]
                return 200, comment, {}
        text = self.settings.get("contents", {}).get(path.removeprefix("contents/"))
        if text:
            return 200, {"encoding": "base64", "content": b64encode(text.encode()).decode()}, {}
        return self._pull_request(path, target, "diff" in headers.get("accept", ""))

    def _pull_request(self, path: str, target: str, as_diff: bool) -> Reply:
        """Answer the routes that describe the pull request or give its diff."""
        files = self.settings.get("files", {})
        compare = re.fullmatch(r"compare/[^.]+(\.{2,3})[^.]+", path)
        if not compare and path not in (f"pulls/{PULL}", f"pulls/{PULL}/files"):
            return 404, {"message": "Not Found"}, {}
        if compare and compare[1] == "..":
            files = {**self.settings.get("upstream", {}), **files}
        listed = [_listed(name, hunks) for name, hunks in files.items()]
        if path == f"pulls/{PULL}" and not as_diff:
            return 200, self._summary(listed), {}
        if self.settings.get("diff_status"):
            return self.settings["diff_status"], {"message": "Server Error"}, {}
        if path.endswith("/files"):
            return self._page(listed, target)
        if not as_diff:
            return 200, {"files": listed[:300]}, {}
        if len(files) > 300:
            return 406, {"message": "The diff exceeded the maximum number of files (300)."}, {}
        header = "diff --git a/{0} b/{0}\n--- a/{0}\n+++ b/{0}\n"
        return 200, "".join(header.format(name) + hunks for name, hunks in files.items()), {}

    def _summary(self, listed: list[dict[str, Any]]) -> dict[str, Any]:
        return {
            "number": PULL,
            "changed_files": len(listed),
            "title": self.settings.get("title", ""),
            "body": self.settings.get("body", ""),
            "additions": sum(file["additions"] for file in listed),
            "deletions": sum(file["deletions"] for file in listed),
            "base": {"ref": "main", "sha": BASE_SHA},
            "head": {"ref": "work", "sha": HEAD_SHA},
        }

    def _page(self, items: list[Any], target: str) -> Reply:
        """Answer with one page of a list, and a link to the next."""
        address = urlsplit(target)
        query = parse_qs(address.query)
        size = min(int(query.get("per_page", ["30"])[0]), 100)
        page = int(query.get("page", ["1"])[0])
        headers = {}
        if page * size < len(items):
            following = f"{self.url}{address.path}?per_page={size}&page={page + 1}"
            headers["Link"] = f'<{following}>; rel="next"'
        return 200, items[(page - 1) * size : page * size], headers

    def _complete(self) -> Reply:
        """Answer as the model."""
        mode = self.settings.get("model")
        if mode == "hang":
            self.closing.wait()
        if isinstance(mode, int):
            return mode, {"error": {"message": "try later"}}, {"Retry-After": "1"}
        message = {"role": "assistant", "content": self.settings.get("reply", "")}
        return 200, {"choices": [{"message": message}], "usage": {"prompt_tokens": 321}}, {}


def _listed(name: str, hunks: str) -> dict[str, Any]:
    """Describe a changed file as GitHub does, which leaves a large patch out."""
    signs = [line[:1] for line in hunks.split("\n")]
    file = {
        "filename": name,
        "status": "modified",
        "additions": signs.count("+"),
        "deletions": signs.count("-"),
    }
    if len(hunks) < 100_000:
        file["patch"] = hunks.removesuffix("\n")
    return file


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_GET(self) -> None:
        raw = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        body = json.loads(raw) if raw else None
        headers = {key.lower(): value for key, value in self.headers.items()}
        request = {"method": self.command, "path": self.path, "headers": headers, "body": body}
        self.server.requests.append(request)
        self._send(*self.server.answer(self.command, self.path, headers, body))

    do_POST = do_PATCH = do_GET

    def _send(self, status: int, payload: Any, headers: dict[str, str]) -> None:
        if isinstance(payload, str):
            kind = "text/plain; charset=utf-8"
            data = payload.encode()
        else:
            kind = "application/json"
            data = json.dumps(payload).encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        for key, value in headers.items():
            self.send_header(key, value)
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format: str, *args: Any) -> None:
        """Log nothing: the requests are recorded instead."""
