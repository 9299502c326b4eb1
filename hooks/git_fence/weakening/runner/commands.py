"""Find the commands in a script that run tests, and how each is held back."""

import re
import shlex
from collections.abc import Iterator, Sequence

from git_fence.model.test_commands import TEST_COMMANDS, pattern_of
from git_fence.model.test_files import has_test_name, is_in_test_folder

_RUNS_TESTS = re.compile(pattern_of(*TEST_COMMANDS))
_NOT_A_RUN = re.compile(
    r"[@\s]*(#|echo\b|printf\b)|.*\b(pip3?|npm|apt(-get)?|conda|uv|tool) (install|add|i)\b"
)
_WITH_VALUE = {
    *(command.name_option for command in TEST_COMMANDS if command.name_option),
    *("-m", "--deselect", "--ignore", "--ignore-glob", "-t", "-g", "--fgrep", "--exclude"),
    *("--testPathIgnorePatterns", "--testPathPattern", "--testPathPatterns", "--test-skip-pattern"),
    *("-skip", "--skip", "--filter", "--reruns", "--retry", "--retries", "--grep-invert"),
}
# What follows one of these may look like a test, and selects none.
_TAKES_A_PATH = re.compile(
    r"(?i)-[rc]|--(cov|source|omit|include|require|import|loader|project|root|basetemp"
    r"|[\w.-]*(dir|directory|config|files?|-path|output|reporter|setup))"
)
_SWITCHES = {
    *("--co", "--collect-only", "--setup-plan", "--setup-only", "--listTests", "--no-run"),
    *("--lf", "--last-failed", "--no-cov", "--onlyChanged", "--passWithNoTests", "--invert"),
    *("-u", "--updateSnapshot", "--snapshot-update", "-short", "--lib", "--doc", "--dry-run"),
    *("-DskipTests", "-Dmaven.test.skip", "-DskipITs", "-Dmaven.test.failure.ignore"),
    *("-DtestFailureIgnore", "--fail-never", "--ignore-outcome", "--version", "--help"),
}
_PAIRS = {("-x", "test"), ("--exclude-task", "test"), ("-p", "no:python"), ("-p", "no:unittest")}
_HIDES_FAILURE = re.compile(
    r"\|\|\s*((/bin/)?true|:|exit 0|echo\b[^;&|]*|\[ .*-(eq|le) 1 \])\s*($|[;)&])"
    r"|;\s*(true|exit 0)\s*$|^\s*&\s*$"
)
_ONLY_READS_CODE = r"lint|type|format|style|check"
_FLOOR = re.compile(r"--(?:cov-)?fail-under(?:-lines)?[= ]([\d.]+)")
CANNOT_FAIL = "a command that cannot fail"


def test_runs(script: str) -> Iterator[frozenset[str]]:
    """Yield, for each command that runs tests, what holds it back."""
    lines = [line.strip() for line in script.replace("\\\n", " ").splitlines() if line.strip()]
    is_ignored = "set +e" in lines and ("exit 0" in lines or not re.search(r"\$\?|set -e", script))
    if re.search(r"(?m)^exit 0$", script):  # not indented, so on no condition
        is_ignored = is_ignored or not _RUNS_TESTS.search(script.partition("exit 0")[0])
    for line in lines:
        commands = re.split(r"&&|\|\||;|\||&$", line)
        for command in commands:
            found = _RUNS_TESTS.search(command.lstrip("-@ "))
            if not found or _NOT_A_RUN.match(command):
                continue
            held_back = set(restrictions(command.lstrip("-@ ")[found.end() :]))
            rest = line.partition(command)[2]
            if is_ignored or re.match(r"@?-", line) or _HIDES_FAILURE.search(rest):
                held_back.add(CANNOT_FAIL)
            yield frozenset(held_back)


def runners_in(script: str) -> set[str]:
    """Return how each command that runs tests starts, such as `pytest` or `npm run test:web`."""
    runners = set()
    for command in re.split(r"&&|[|;\n]", script):
        found = _RUNS_TESTS.search(command.lstrip("-@ "))
        if found and not _NOT_A_RUN.match(command) and not re.search(_ONLY_READS_CODE, found[0]):
            runners.add(found[0].replace(" run ", " "))
    return runners


def restrictions(arguments: str) -> Iterator[str]:
    """Yield the arguments by which a runner does less."""
    try:
        words: Sequence[str] = shlex.split(arguments, comments=True)
    except ValueError:  # the quote closes in another part of the line
        words = arguments.split()
    for word, following in zip(words, [*words[1:], ""], strict=False):
        option, _, value = word.partition("=")
        if option in _WITH_VALUE:
            yield f"{option} {value or following}"
        elif option in _SWITCHES and value != "false":
            yield option
        elif (word, following) in _PAIRS:
            yield f"{word} {following}"
        elif re.fullmatch(r"-k\w.*", word):
            yield f"-k {word[2:]}"
    for before, word in zip(["", *words], words, strict=False):
        names_one_file = has_test_name(word.partition("::")[0]) and not re.search(r"[*${]", word)
        is_a_value = before in _WITH_VALUE or _TAKES_A_PATH.fullmatch(before)
        if word.startswith("-") or is_a_value:
            continue
        if names_one_file:
            yield "only some files"
        elif re.fullmatch(r"[\w./-]+", word) and _is_a_part(word):
            yield "only some folders"


def _is_a_part(folder: str) -> bool:
    """True for a folder inside that of the tests, and for some of Go's packages."""
    if folder.endswith("/..."):
        return folder != "./..." and folder.startswith("./")
    return "." not in folder.removeprefix("./") and is_in_test_folder(folder.rstrip("/"))


def coverage_floors(script: str) -> list[float]:
    return [float(floor) for floor in _FLOOR.findall(script) if re.fullmatch(r"\d+\.?\d*", floor)]
