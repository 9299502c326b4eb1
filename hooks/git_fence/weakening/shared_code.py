"""What changes in code that tests share, whose callers may be in files that did not change."""

import re
from collections.abc import Iterator

from git_fence.model.verdict import Expectation
from git_fence.weakening.claims import equations_in
from git_fence.weakening.expectations import NAMED_AS_EXPECTED, Changed, is_another_value, written
from git_fence.weakening.loosening import is_looser
from git_fence.weakening.records import Tokens, Weakening
from git_fence.weakening.source import Source, Unit, line_of
from git_fence.weakening.suite import Suite
from git_fence.weakening.truth import is_constant, truth


def looser_comparison(old: Unit, new: Unit, before: Suite, after: Suite) -> Weakening | None:
    """Report a helper such as `same(a, b)` that now says yes to more."""
    was, now = before.result_of(old), after.result_of(new)
    compares_two = len(equations_in(was)) == 2  # so neither side is a constant
    if compares_two and now and (truth(now) or is_looser(now, was)):
        detail = f"now returns {written(now):.60}, in place of {written(was):.60}"
        return Weakening(new.source.path, new.line, new.title, "looser check", detail)
    return None


def changed_constants(old: Source, new: Source) -> Iterator[Changed]:
    """Compare the constants and fixtures that are named as expected values."""
    if new.cases():  # which show what is expected of what
        return
    was = _constants(old)
    for name, (line, value) in _constants(new).items():
        if name in was and is_another_value(was[name][1], value):
            expectation = Expectation(new.path, line, name, written(was[name][1]), written(value))
            yield Changed(expectation, has_same_input=True)


def _constants(source: Source) -> dict[str, tuple[int, Tokens]]:
    """Return the line and the value of each."""
    found = {}
    for name, node in source.bindings:
        if re.search(NAMED_AS_EXPECTED, name):
            found[name] = (line_of(node), source.tokens(node))
    suite = Suite([source])
    for unit in source.units:
        if re.search(NAMED_AS_EXPECTED, unit.name):
            found[unit.name] = (unit.line, suite.result_of(unit))
    return {name: place for name, place in found.items() if is_constant(place[1])}
