"""Ask an OpenAI-compatible server for advice. Its failure is a warning, never an error."""

import json
import queue
import re
import threading
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import requests

from git_fence.review import http
from git_fence.review.prompt import REPLY_TOKENS

_ATTEMPTS = 3
_MOST_FINDINGS = 10
_SCHEMA: dict[str, Any] = {
    "type": "object",
    "required": ["summary", "findings"],
    "additionalProperties": False,
    "properties": {
        "summary": {"type": "string"},
        "findings": {
            "type": "array",
            "items": {
                "type": "object",
                "required": ["path", "message"],
                "additionalProperties": False,
                "properties": {"path": {"type": "string"}, "message": {"type": "string"}},
            },
        },
    },
}


class Advice(NamedTuple):
    summary: str
    findings: list[tuple[str, str]]
    prompt_tokens: int | None  # as the server counted them


class NoAdvice(Exception):
    """Says why in our own words: the server's could quote the diff or the key."""

    def __init__(self, why: str, wait: float | None = 0.5) -> None:
        super().__init__(why)
        self.wait = wait  # None: asking again is pointless


class Model:
    def __init__(self, env: Mapping[str, str], seconds: float) -> None:
        url = http.setting(env, "FENCE_MODEL_URL", "an OpenAI-compatible API, ending in /v1")
        self._url = http.base_url(url, "FENCE_MODEL_URL") + "/chat/completions"
        self._name = http.setting(env, "FENCE_MODEL", "the model's name on that server")
        self._session = http.session(env.get("FENCE_MODEL_KEY", "").strip(), "FENCE_MODEL_KEY")
        self._seconds = seconds

    def advise(self, messages: list[dict[str, str]]) -> Advice:
        schema = {"name": "review", "strict": True, "schema": _SCHEMA}
        body = {
            "model": self._name,
            "messages": messages,
            "max_tokens": REPLY_TOKENS,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        for _ in range(_ATTEMPTS - 1):
            try:
                return self._attempt(body)
            except NoAdvice as failure:
                if failure.wait is None or failure.wait > http.LONGEST_WAIT:
                    raise
                time.sleep(failure.wait)
        return self._attempt(body)

    def _attempt(self, body: dict[str, Any]) -> Advice:
        answer = self._post(body)
        status = answer.status_code
        # Not every server can be held to a schema; the system message asks for it too.
        if status in (400, 422) and body.pop("response_format", None):
            raise NoAdvice(f"HTTP {status}", 0)
        if status in (408, 429) or status >= 500:
            raise NoAdvice(f"HTTP {status}", http.retry_after(answer) or 1)
        if status != 200:
            raise NoAdvice(f"HTTP {status}", None)
        try:
            return _parse(answer.json())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise NoAdvice("its reply was not the JSON that was asked for") from None

    def _post(self, body: dict[str, Any]) -> requests.Response:
        """In a thread, because requests times each read, and a server can drip bytes for ever."""
        result: queue.Queue[requests.Response | Exception] = queue.Queue()

        def post() -> None:
            try:
                result.put(self._session.post(self._url, json=body, timeout=self._seconds + 1))
            except Exception as error:
                result.put(error)

        threading.Thread(target=post, daemon=True).start()
        try:
            answer = result.get(timeout=self._seconds)
        except queue.Empty:
            raise NoAdvice(f"it timed out after {self._seconds:g} s") from None
        if isinstance(answer, Exception):
            raise NoAdvice(f"it could not be reached ({type(answer).__name__})")
        return answer


def _parse(answer: Any) -> Advice:
    content = answer["choices"][0]["message"]["content"].strip()
    reply = json.loads(re.sub(r"\A```(?:json)?|```\Z", "", content))
    if not _conforms(reply, _SCHEMA):
        raise ValueError
    findings = [(each["path"], each["message"]) for each in reply["findings"][:_MOST_FINDINGS]]
    counted = (answer.get("usage") or {}).get("prompt_tokens")
    return Advice(reply["summary"], findings, counted if isinstance(counted, int) else None)


def _conforms(value: Any, schema: dict[str, Any]) -> bool:
    if schema["type"] == "object":
        wanted = schema["properties"].items()
        return isinstance(value, dict) and all(_conforms(value.get(k), s) for k, s in wanted)
    if schema["type"] == "array":
        return isinstance(value, list) and all(_conforms(item, schema["items"]) for item in value)
    return isinstance(value, str)
