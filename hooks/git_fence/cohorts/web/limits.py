"""How much the server takes on at once. docs/grading.md states these figures."""

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from werkzeug.exceptions import ServiceUnavailable, TooManyRequests

from git_fence import systems
from git_fence.model.limits import MEGABYTE

PUSH_MB = 50
# Git shows no refusal unless its whole push was read, so more is read than is taken.
BODY_BYTES = 4 * PUSH_MB * MEGABYTE
REQUESTS = 250
REQUESTS_OF_ONE_PERSON = 16
CONNECTIONS = 300
IDLE_SECONDS = 60
GIT_SECONDS = 300


class Turns:
    """Counts the requests under way, and makes the costly ones wait for a processor."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._under_way: Counter[Path] = Counter()
        self._pushing: dict[Path, threading.Lock] = {}
        cores = systems.usable_cores() or 1
        # Apart, so that a queue of pushes holds up neither a clone nor the start of another push.
        self._judges = threading.Semaphore(cores + 1)
        self.readers = threading.Semaphore(4 * cores)

    @contextmanager
    def admitted(self, remote: Path) -> Iterator[None]:
        """Count one request for this remote, or refuse it."""
        with self._lock:
            if self._under_way[remote] >= REQUESTS_OF_ONE_PERSON:
                raise TooManyRequests(
                    f"you have {REQUESTS_OF_ONE_PERSON} requests under way; let them finish"
                )
            if self._under_way.total() >= REQUESTS:
                raise ServiceUnavailable(f"the server has {REQUESTS} requests under way; try again")
            self._under_way[remote] += 1
        try:
            yield
        finally:
            with self._lock:
                self._under_way[remote] -= 1

    @contextmanager
    def to_push(self, remote: Path) -> Iterator[None]:
        """Wait until no other push to this remote is under way, and a processor is free."""
        with self._lock:
            one_at_a_time = self._pushing.setdefault(remote, threading.Lock())
        with one_at_a_time, self._judges:
            yield
