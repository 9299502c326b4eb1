"""Reads what a check claims, however it is written: `x > 0`, `assertGreater(x, 0)`, `0 < x`."""

import re
from functools import lru_cache
from typing import NamedTuple

from git_fence.weakening.records import BETWEEN_OPERANDS, Tokens
from git_fence.weakening.tokens import ends_with, is_parenthesised, split, starts_with, unwrap
from git_fence.weakening.truth import is_constant

# The relation with its sides swapped.
_MIRRORED = {
    "==": "==",
    "!=": "!=",
    "<": ">",
    ">": "<",
    "<=": ">=",
    ">=": "<=",
    "among": "has",
    "has": "among",
    "not among": "lacks",
}
_SIGNS = {
    "==": "==",
    "===": "==",
    "is": "==",
    "!=": "!=",
    "!==": "!=",
    "<": "<",
    ">": ">",
    "<=": "<=",
    ">=": ">=",
    "in": "among",
    "instanceof": "is a",
}
# The names of assertions, in lower case and without `assert`, `toBe` or `is`.
_RELATIONS = {
    "==": r"matchinlinesnapshot",
    "exists": r"not(none|null|nil|empty|zero|blank|undefined)|defined|exists?|present",
    "is a": r"instance(of)?|typeof|an?",
    "has": r"contains?(equal|string)?|includes?|match|(starts|ends)with",
    "among": r"in|anyof|oneof",
    "not among": r"notin",
    "length": r"len|(has|have)(length|size)|lengthof",
    ">": r"greater(than)?|above",
    ">=": r"atleast|least",
    "<": r"less(than)?|below",
    "<=": r"less(than)?(or)?equal(to)?|atmost|most",
}
_NAMES_OF_NOTHING = {"none": "None", "null": "null", "nil": "nil", "undefined": "undefined"}
_LENGTHS = ((".", "length"), (".", "len", "(", ")"), (".", "size", "(", ")"))
_TYPE_TESTS = (("isinstance", "("), ("callable", "("), ("Array", ".", "isArray", "("))
_MATCHES = ("matches", "!", "(")
_IS_ERROR = ("errors", ".", "Is", "(")
_NOTHING = (("None",), ("null",), ("undefined",), ("nil",))


class Claim(NamedTuple):
    subject: Tokens
    relation: str  # a sign, "exists", "is a", "has", "lacks", "among" or "not among"
    value: Tokens = ()


@lru_cache(maxsize=4096)
def claims_in(key: Tokens) -> tuple[Claim, ...]:
    """Return each way to read a check, since either side of a comparison may be its subject."""
    if not key:
        return ()
    claim = _of_assertion(key) or _of_expression(key)
    if claim is None or not claim.subject:
        return ()
    subject, relation, value = claim
    if subject[0] == "typeof":
        subject = subject[1:]
        relation = "is a"
    elif starts_with(subject, "type") and is_parenthesised(subject[1:]):
        subject = unwrap(subject[1:])
        relation = "is a"
    elif starts_with(value, "expect", ".", "any", "("):
        relation = "is a"
    claims = [Claim(_respelled(subject), relation, value)]
    if relation in _MIRRORED and value:
        claims.append(Claim(_respelled(value), _MIRRORED[relation], subject))
    return tuple(claims)


def equations_in(key: Tokens) -> list[Claim]:
    """Return the readings in which something that may vary is said to equal a value."""
    claims = [claim for claim in claims_in(key) if claim.relation == "=="]
    return [claim for claim in claims if not is_constant(claim.subject)]


def _of_assertion(key: Tokens) -> Claim | None:
    """Read an assertion whose name says what it claims, such as `toContain`."""
    prefix = ""
    name, operands = key[0], key[1:]
    if name == "not" and len(key) > 2:
        prefix = "not"
        name, operands = key[1], key[2:]
    if not operands or name == "typeof" or operands[0] in (".", *_SIGNS) or key[1] == "(":
        return None
    name = prefix + re.sub(r"^(assert)?(tobe|to|is)?", "", name.lower().replace("_", ""))
    subject, *values = split(operands, (BETWEEN_OPERANDS,))
    value = values[0] if values else ()
    if name == "haveproperty" and len(values) == 1 and value:
        return Claim((*subject, ".", _unquoted(value[0])), "exists")
    if name in _NAMES_OF_NOTHING:
        return Claim(subject, "==", (_NAMES_OF_NOTHING[name],))
    relation = _relation_named(name)
    if relation is None:
        return None
    if relation == "length":
        return Claim(("len", *subject), "==", value)
    if relation == "among" and name != "in" and len(values) > 1:  # isAnyOf(1, 2)
        value = ("(", *operands[len(subject) + 1 :], ")")
    return Claim(subject, relation, value)


def _relation_named(name: str) -> str | None:
    for relation, names in _RELATIONS.items():
        if re.fullmatch(names, name):
            return relation
    return None


def _of_expression(key: Tokens) -> Claim | None:
    """Read a plain expression."""
    for opening in _TYPE_TESTS:
        if starts_with(key, *opening) and ")" in key:
            return Claim(_arguments(key, opening)[0], "is a")
    if starts_with(key, *_MATCHES) and ")" in key:
        subject, *patterns = _arguments(key, _MATCHES)
        if patterns and "|" in patterns[0]:
            return Claim(subject, "among", patterns[0])
        return None
    if starts_with(key, *_IS_ERROR) and "," in key and key[-1] == ")":
        error, *kinds = _arguments(key, _IS_ERROR)
        return Claim(error, "==", kinds[0] if kinds else ())
    if key[-4:] in [(".", name, "(", ")") for name in ("is_some", "is_ok", "is_err")]:
        return Claim(key[:-4], "exists")
    if starts_with(key, "hasattr", "(") and key[-3:-2] == (",",):
        return Claim((*key[2:-3], ".", _unquoted(key[-2])), "exists")
    return _of_includes(key) or _of_comparison(key)


def _unquoted(name: str) -> str:
    return name.strip('"') or name  # no token is empty


def _arguments(key: Tokens, opening: Tokens) -> list[Tokens]:
    """Return what lies between the opening of a call and the last `)`, cut at commas."""
    end = len(key) - key[::-1].index(")") - 1
    return split(key[len(opening) : end], ",")


def _of_includes(key: Tokens) -> Claim | None:
    """Read `[1, 2].includes(x)`."""
    listed, *members = split(key, (".",))
    if not (starts_with(listed, "[") and members and starts_with(members[0], "includes", "(")):
        return None
    if ends_with(key, "==", "true"):
        key = key[:-2]
    if key[-1] != ")":
        return None
    return Claim(key[len(listed) + 3 : -1], "among", listed)


def _of_comparison(key: Tokens) -> Claim | None:
    """Read `a < b` and the like. An expression with no sign claims that something is there."""
    if key[0] == "not":
        return None
    sides = split(key, _SIGNS)
    if len(sides) == 1 and key[0] != "!":
        return Claim(key, "exists")
    if len(sides) != 2 or not all(sides):
        return None
    left, right = sides
    relation = _SIGNS[key[len(left)]]
    if left[-1] == "not" or right[0] == "not":  # `a not == b` from a matcher, or `a is not b`
        if relation == "among" and left[-1] == "not":
            return Claim(left[:-1], "not among", right)
        if relation != "==":
            return None
        relation = "!="
        if left[-1] == "not":
            left = left[:-1]
        if right[0] == "not":
            right = right[1:]
    if relation == "!=" and right in _NOTHING:
        return Claim(left, "exists")
    return Claim(left, relation, right)


def _respelled(subject: Tokens) -> Tokens:
    """Write every kind of length as `len` and its subject."""
    if starts_with(subject, "len") and is_parenthesised(subject[1:]):
        return ("len", *unwrap(subject[1:]))
    for ending in _LENGTHS:
        if ends_with(subject, *ending):
            return ("len", *subject[: -len(ending)])
    return subject
