"""What a project's settings demand of a run of its tests, whichever runner they are for."""

import re
from collections import defaultdict
from collections.abc import Sequence
from configparser import ConfigParser
from contextlib import suppress

from git_fence.weakening.runner import commands
from git_fence.weakening.runner.formats import Key, Setting

# Each pattern is matched against a setting's whole key, in lower case with dots between.
_SCRIPT = r"scripts\.[^.]*(\..*)?|.*\.(run|script|commands?|cmd)(\.#\d+)?|script"
_OPTIONS = r".*[._]addopts|addopts|.*\.goflags"
_EXCLUDES_ANYTHING = (
    r"collect_ignore|hook|(jest\.|test\.|mocha\.)?(testnamepattern|f?grep)|.*\.default-filter"
    r"|.*(surefire|failsafe).*\.(exclude|excludedgroups|groups|test)"
    r"|.*test.*\.(excludetestsmatching|includetestsmatching|excludetags)"
)
_EXCLUDES_PATHS = (
    r".*\bnorecursedirs|(jest\.)?(test|module)pathignorepatterns|test\.exclude|testignore"
    r"|(mocha\.)?(ignore|exclude)|(tasks.*)?test[^.]*\.exclude"
)
_SELECTS_PATHS = (
    r".*\b(testpaths|python_(files|functions|classes))|(jest\.)?(testmatch|testregex|roots)"
    r"|test\.include|(mocha\.)?spec|.*surefire.*\.include"
)
_OFF_IF_TRUE = (
    r".*\b(passwithnotests|dangerouslyignoreunhandlederrors|ignore_outcome|skiptests|skipits"
    r"|testfailureignore|maven\.test\.(skip|failure\.ignore))|.*(surefire|failsafe).*\.skip"
    r"|.*test.*\.ignorefailures"
)
_OFF_IF_FALSE = (
    r"package\.autotests|(lib|bin|test)(\.#\d+)?\.(doc)?test|(tasks.*)?test[^.]*\.enabled"
    r"|test\.typecheck\.enabled"
)
_RETRIES = r"test\.retry|mocha\.retries"
_STRICTNESS = r".*pytest.*\.(xfail_strict|filterwarnings)"
_FLOORS = (
    r".*\bfail_under|.*\b(coveragethreshold|thresholds|nyc|c8|coverage)\b.*"
    r"\b(lines|branches|functions|statements|target)|lines|branches|functions|statements"
    r"|.*(jacoco|coverageverification).*\.minimum"
)
_LETS_A_JOB_FAIL = {
    ("continue-on-error", "true"),
    ("allow_failure", "true"),
    ("continueOnError", "true"),
    ("if", "false"),
    ("when", "never"),
    ("when", "manual"),
}
_LOOKS_LIKE_TESTS = re.compile(r"(?i)test|spec|e2e|integration|unit")
_IS_NOT_TESTS = re.compile(r"(?i)node_modules|fixture|data|mock|helper|util|support|dist|build")


class Demands:
    """The settings of one file, by what they do."""

    def __init__(self, settings: Sequence[Setting]) -> None:
        self.restrictions: set[str] = set()  # each holds back every run
        self.runs: dict[str, list[frozenset[str]]] = defaultdict(list)  # by script, target or job
        self.scripts: dict[str, str] = defaultdict(str)
        self.delegates = False  # it calls a workflow or an action that may run the tests
        self.selections: dict[str, set[str]] = defaultdict(set)
        self.ignored_if: dict[str, set[str]] = defaultdict(set)  # files, by a machine's condition
        self.floors: dict[str, float] = {}
        self.strictness: set[str] = set()  # the settings that make more things a failure
        self.triggers: set[str] = set()  # what starts a workflow
        self._may_fail = {}
        for key, value in settings:
            if key and (key[-1], _as_switch(_decided(value))) in _LETS_A_JOB_FAIL:
                self._may_fail[key[:-1]] = f"{key[-1]}: {value}"
        for setting in settings:
            self._add(setting)

    def _add(self, setting: Setting) -> None:
        key, value = setting
        dotted = ".".join(key).lower()
        name = key[-1] if key else ""
        switch = _as_switch(value)
        if name == "uses" and re.search(r"^\./|workflows/|test|tox", value):
            self.delegates = True
        if key[:1] == ("on",):
            self.triggers.add(key[1] if len(key) > 1 else value)
        for floor in commands.coverage_floors(value):
            self._add_floor("fail_under", floor)
        if key[:1] == ("collect_ignore",) and len(key) > 1:
            self.ignored_if[name].add(value)
        elif re.fullmatch(_SCRIPT, dotted):
            self._add_script(key, value)
        elif re.fullmatch(_OPTIONS, dotted):
            self.restrictions.update(commands.restrictions(value))
        elif re.fullmatch(_EXCLUDES_ANYTHING, dotted):
            self.restrictions.add(f"{name} {value}")
        elif re.fullmatch(_RETRIES, dotted) and value != "0":
            self.restrictions.add(f"{name} = {value}")
        elif re.fullmatch(_STRICTNESS, dotted):
            if switch == "true" or value.split()[:1] == ["error"]:
                self.strictness.add(name)
        elif re.fullmatch(_EXCLUDES_PATHS, dotted):
            for path in value.split():
                if _LOOKS_LIKE_TESTS.search(path) and not _IS_NOT_TESTS.search(path):
                    self.restrictions.add(f"{name} {path}")
        elif re.fullmatch(_SELECTS_PATHS, dotted):
            self.selections[name].update(value.split())
        elif re.fullmatch(_OFF_IF_TRUE if switch == "true" else _OFF_IF_FALSE, dotted):
            if switch in ("true", "false"):
                self.restrictions.add(f"{name} = {switch}")
        elif re.fullmatch(_FLOORS, dotted):
            with suppress(ValueError):
                self._add_floor(name, float(value.rstrip("%")))

    def _add_floor(self, name: str, floor: float) -> None:
        self.floors[name] = max(floor, self.floors.get(name, 0))

    def _add_script(self, key: Key, script: str) -> None:
        names = [name for name in key if not name.startswith("#")]
        job = ".".join(names[:2]) if names[0] in ("jobs", "scripts") else names[0]
        self.scripts[job] += f"{script}\n"
        around = (key[:end] for end in range(len(key) + 1))
        excuses = {self._may_fail[outer] for outer in around if outer in self._may_fail}
        for held_back in commands.test_runs(script):
            self.runs[job].append(held_back | excuses)


def _as_switch(value: str) -> str:
    """Return "true" or "false" for any spelling of either. Other values stay."""
    state = ConfigParser.BOOLEAN_STATES.get(value.lower())
    return value if state is None else str(state).lower()


def _decided(value: str) -> str:
    """Return "false" for `${{ false }}` and for `${{ a && false }}`. Other values stay."""
    expression = value.removeprefix("${{").removesuffix("}}").strip()
    if "||" not in expression and "false" in map(str.strip, expression.split("&&")):
        return "false"
    return expression
