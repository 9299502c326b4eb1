"""Finds the expected values that a case has changed: in a check, a variable, or a table's row."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import chain
from typing import NamedTuple

from tree_sitter import Node

from git_fence.model.verdict import Expectation
from git_fence.weakening.absorbing import expects_error
from git_fence.weakening.bending import is_tightened, without_margin
from git_fence.weakening.claims import claims_in
from git_fence.weakening.numbers import number_in, worked_out
from git_fence.weakening.records import BETWEEN_OPERANDS, Check, Tokens
from git_fence.weakening.source import Source, Unit, descendants, line_of, parts
from git_fence.weakening.suite import Suite
from git_fence.weakening.tokens import is_literal, is_name, names_in, split, tokenize, unwrap
from git_fence.weakening.truth import NO_VALUE, is_constant

NAMED_AS_EXPECTED = r"(?i:expect|want|golden)"
_MAY_BE_EXPECTED = re.compile(rf"(?i).*{NAMED_AS_EXPECTED}.*|exp|out(put)?|result")
_LAST_PARAMETER = r"""parametrize\(\s*["'][\w, ]*, ?(\w+)["']"""
_DEFINITIONS = {
    *("assignment", "variable_declarator", "short_var_declaration", "let_declaration"),
    *("var_spec", "const_spec"),
}
_ROWS = {"tuple", "list", "array", "object", "dictionary", "literal_value", "tuple_expression"}
_TABLES = {*_ROWS, "literal_element", "array_expression"}
_ROW_CALLS = ("pytest.param", "param")
_TRUTHS = ("true", "false")
_FIELDS = ("pair", "keyed_element")
_NAMES_THE_ERROR_FIRST = r"assert(Raises|Warns)(Regex)?"
_TAKES_EXPECTED = r"(?i).*(snapshot|with$|closeto|almost|indelta|matchobject|exactly|^expect$).*"


class Changed(NamedTuple):
    expectation: Expectation
    has_same_input: bool  # nothing else in the case has a new value


class Row(NamedTuple):
    given: Tokens  # its other cells, or the name of the variable
    value: Tokens


class _Value(NamedTuple):
    tokens: Tokens
    line: int
    is_in_check: bool = False
    key: Tokens = ()  # of the check that expects it


_ByPlace = dict[Hashable, list[_Value]]  # expected values, each under what it is expected of


def changed_in(old: Unit, new: Unit, before: Suite, after: Suite) -> list[Changed]:
    """Compare the two versions of a case: as it is written, then with its names resolved."""
    pairs = _changed_values(_as_written(old, before), _as_written(new, after))
    known = {(was.tokens, now.tokens) for was, now in pairs}
    for was, now in _changed_values(_as_resolved(old, before), _as_resolved(new, after)):
        if (was.tokens, now.tokens) not in known and is_constant(was.tokens):
            pairs.append((was, now))
    if not pairs:
        return []
    lost = _literals(old, before) - _literals(new, after)
    for old_value, _ in pairs:
        if not old_value.is_in_check:
            lost -= Counter(old_value.tokens)
    changed = []
    for was, now in pairs:
        values = (written(was.tokens), written(now.tokens))
        changed.append(
            Changed(Expectation(new.source.path, now.line, new.title, *values), not lost)
        )
    return changed


def _changed_values(was: _ByPlace, now: _ByPlace) -> list[tuple[_Value, _Value]]:
    pairs = []
    for place, old_values in was.items():
        new_values = now.get(place, [])
        gone, fresh = _without(old_values, new_values), _without(new_values, old_values)
        for old_value, new_value in zip(gone, fresh, strict=False):
            if is_tightened(new_value.key, old_value.key):
                continue
            if is_another_value(old_value.tokens, new_value.tokens):
                pairs.append((old_value, new_value))
    return pairs


def _without(values: list[_Value], others: list[_Value]) -> list[_Value]:
    spare = Counter(value.tokens for value in others)
    kept = []
    for value in values:
        spare[value.tokens] -= 1
        if spare[value.tokens] < 0:
            kept.append(value)
    return kept


def _checks_of(case: Unit, suite: Suite) -> list[Check]:
    return [check for check in suite.checks(case) if check.role in ("assertion", "helper")]


def _as_written(case: Unit, suite: Suite) -> _ByPlace:
    values = defaultdict(list)
    checks = _checks_of(case, suite)
    for check in checks:
        line = check.line if check.path == case.source.path else case.line
        for place, tokens in _in_check(check, check.key):
            values[place].append(_Value(tokens, line, is_in_check=True, key=check.key))
    for place, node in _outside_checks(case, checks):
        values[place].append(_Value(case.source.tokens(node), line_of(node)))
    return values


def _as_resolved(case: Unit, suite: Suite) -> _ByPlace:
    values = defaultdict(list)
    for check in _checks_of(case, suite):
        if check.role == "assertion" and check.resolved:
            line = case.line if check.via else check.line
            for place, tokens in _in_check(check, check.resolved):
                values[place].append(_Value(tokens, line, key=check.resolved))
    return values


def _in_check(check: Check, key: Tokens) -> Iterator[tuple[Hashable, Tokens]]:
    """Yield the expected value of a check, under what it is expected of."""
    key = without_margin(key)
    claims = [claim for claim in claims_in(key) if not is_constant(claim.subject)]
    if any(claim.value for claim in claims):
        # Either side may be the expected one. It is the side that calls less.
        claim = min(claims, key=lambda claim: _calls_in(claim.value))
        if claim.relation[0] not in "<>":  # a bound that moves is either looser or stricter
            yield (claim.subject, claim.relation), claim.value
    elif check.role == "assertion" and (denied := _said_to_be_false(key)):
        yield (denied, "=="), ("False",)
    elif (
        check.role == "assertion"
        and claims
        and claims[0].subject == key
        and _is_one_expression(key)
    ):
        yield (key, "=="), ("True",)
    elif re.fullmatch(_NAMES_THE_ERROR_FIRST, key[0]):
        error, *rest = split(key[1:], (BETWEEN_OPERANDS,))
        yield key[:1], error
        if key[0].endswith("Regex") and rest:
            yield (key[0], "text"), rest[0]
    elif expects_error(key) or check.role == "helper" or re.fullmatch(_TAKES_EXPECTED, key[0]):
        *subject, value = split(key, (BETWEEN_OPERANDS,))
        if len(subject) > 1 and re.search(r"(?i)closeto|almost", key[0]):
            yield subject[0], subject[1]  # what follows is the tolerance
        elif subject:
            yield tuple(subject), value
        elif key[-1] == ")" and "(" in key:
            start = key.index("(") + 1
            *subject, value = split(key[start:-1], ",")
            if subject or expects_error(key) or check.role == "assertion":
                yield (key[:start], *subject), value


def _said_to_be_false(key: Tokens) -> Tokens:
    if key[0] in ("not", "!") and _is_one_expression(key[1:]):
        return unwrap(key[1:])
    return ()


def _is_one_expression(key: Tokens) -> bool:
    """True for `a.b(c)`. False for an assertion's name and its operands, and for `raises(...)`."""
    is_named = len(key) > 1 and key[1] not in ".(["
    return bool(key) and not is_named and not expects_error(key) and "assert" not in "".join(key)


def _calls_in(tokens: Tokens) -> tuple[bool, int]:
    is_approximate = "approx" in tokens
    return not (is_constant(tokens) or is_approximate), tokens.count("(")


def expected_outside_checks(case: Unit, suite: Suite) -> set[Row]:
    found = _outside_checks(case, _checks_of(case, suite))
    return {Row(place, case.source.tokens(node)) for place, node in found}


def _outside_checks(case: Unit, checks: list[Check]) -> Iterator[tuple[Tokens, Node]]:
    """Yield the expected values that the checks reach by name, or get from a table."""
    source = case.source
    has_table = case.context.times > 1 or any(check.context.times > 1 for check in checks)
    if source.language == "go":  # where a table is often handed to a helper that loops over it
        has_table = has_table or any(check.role == "helper" or check.via for check in checks)
    operands = {token for check in checks for token in check.key}
    used = names_in(case.text)
    has_labels = has_table and _rows_end_in_a_label(case, checks)
    shared = {name: node for name, node in source.values_at(case.node).items() if name in used}
    for name, node in shared.items():
        if name in operands and _MAY_BE_EXPECTED.fullmatch(name):
            yield (name,), node
    for root in (case.node, *shared.values()):
        for node in descendants(root):
            if node.type in _DEFINITIONS:
                name, value = source.text(parts(node)[0]), parts(node)[-1]
                is_expected = re.search(NAMED_AS_EXPECTED, name)
                if is_expected and name in operands:
                    yield (name,), value
            elif has_table and _is_row(node):
                yield from _in_row(source, parts(node), has_labels)
            elif has_table and source.field(node, "function") in _ROW_CALLS:
                cells = parts(node.child_by_field_name("arguments"))
                cells = [one for one in cells if one.type != "keyword_argument"]
                yield from _in_row(source, cells, has_labels)


def _rows_end_in_a_label(case: Unit, checks: list[Check]) -> bool:
    """True if the table's last parameter is one that no check looks at."""
    names = re.findall(_LAST_PARAMETER, case.text)
    if len(names) != 1 or _MAY_BE_EXPECTED.fullmatch(names[0]):
        return False
    for check in checks:
        if names[0] in (*check.key, *check.resolved, *names_in(check.context.condition)):
            return False
    return True


def _is_row(node: Node) -> bool:
    """True for a literal directly inside an outermost one."""
    around = []
    parent = node.parent
    while node.type in _ROWS and parent and parent.type in (*_TABLES, *_FIELDS):
        if parent.type != "literal_element":
            around.append(parent)
        parent = parent.parent
    return len(around) == 1


def _in_row(source: Source, cells: list[Node], has_labels: bool) -> Iterator[tuple[Tokens, Node]]:
    """Yield a row's expected cells: those named so, or else the last. The rest identify it."""
    if has_labels and cells and cells[-1].type == "string":
        cells = cells[:-1]
    if len(cells) < 2:
        return
    expected = {"": cells[-1]}
    if any(cell.type in _FIELDS for cell in cells):
        expected = {}
        for cell in cells:
            name = source.text(parts(cell)[0]).strip("'\"") if cell.type in _FIELDS else ""
            if _MAY_BE_EXPECTED.fullmatch(name):
                expected[name] = parts(cell)[-1]
    starts = [node.start_byte for node in expected.values()]
    given = [
        cell for cell in cells if not any(cell.start_byte <= at < cell.end_byte for at in starts)
    ]
    inputs = tuple(token for cell in given for token in source.tokens(cell))
    for name, node in expected.items():
        yield (*inputs, f"{name}:"), node


def is_another_value(old: Tokens, new: Tokens) -> bool:
    """False for the same value in other words, as when 404 becomes HTTPStatus.NOT_FOUND."""
    if number_in(old) is not None and number_in(new) is not None:
        return number_in(old) != number_in(new)
    if "{" in old and sorted(_fields(old)) == sorted(_fields(new)):
        return False
    if "=" in old and "=" in new:
        old, new = _with_keywords_sorted(old), _with_keywords_sorted(new)
    for one, other in ((old, new), (new, old)):
        if one in (("True",), ("False",)) and "".join(other[:1]).lower() not in _TRUTHS:
            return False  # `assert x` agrees with many an `x == 2`
    old_values, new_values = _values_in(old), _values_in(new)
    old_names, new_names = _other_names(old), _other_names(new)
    if old_names == new_names:
        return old_values != new_values
    if len(old) != len(new) or old[:-1] != new[:-1]:
        return False
    is_error = all(re.fullmatch(r"\w+(Error|Exception)", value[-1]) for value in (old, new))
    is_member = old[-2:-1] in ((".",), ("::",)) and old[-1][0].isupper()
    return is_error or is_member


def _fields(value: Tokens) -> list[Tokens]:
    """Return the fields of a mapping, whose order says nothing."""
    start = value.index("{") + 1 if "{" in value else 0
    return [value[:start], *split(value[start:-1], ",")]


def _with_keywords_sorted(call: Tokens) -> Tokens:
    """Return a call without its commas, and with its `name=value` arguments in one order."""
    start = call.index("(") + 1 if "(" in call else 0
    arguments = split(call[start:-1], ",")
    by_position = [one for one in arguments if one[1:2] != ("=",)]
    by_name = [one for one in arguments if one[1:2] == ("=",)]
    return (*call[:start], *chain(*by_position, *sorted(by_name)), call[-1])


def _values_in(tokens: Tokens) -> list[object]:
    """Return the literals, with any layout of a text and any spelling of a number made one."""
    values: list[object] = []
    text = ""
    for token in worked_out(tokens):
        if token[0] == '"':
            text += token.strip('"').replace("\\", "").replace("'", '"')
        elif token[0].isdigit() and number_in((token,)) is not None:
            values.append(number_in((token,)))
        elif _is_value(token) or token == "-":
            values.append(token.lower())
    return [*values, " ".join(text.split())]


def _is_value(token: str) -> bool:
    return is_literal(token) or token in NO_VALUE


def _other_names(tokens: Tokens) -> set[str]:
    return {token for token in tokens if is_name(token) and not _is_value(token)}


def _literals(case: Unit, suite: Suite) -> Counter[str]:
    """Count the values in a case and its set-up, apart from its title and its checks."""
    source = case.source
    tokens = tokenize(suite.with_set_up(case), source.language)
    found = Counter(token for token in tokens if _is_value(token) and not token.startswith('"""'))
    del found[f'"{case.name}"']
    checks = _checks_of(case, suite)
    for _, text in {(check.line, check.text) for check in checks}:
        found -= Counter(tokenize(text, source.language))
    for check in checks:
        if check.context.condition:  # as in Go, where the check is the `if` around a failure
            found -= Counter(check.key)
    return found


def written(tokens: Tokens) -> str:
    """Put tokens back together, much as people write them."""
    text = ""
    for token in tokens:
        if text[-1:] in (",", ":") or (text[-1:].isalnum() and is_name(token)):
            text += " "
        text += token
    return text
