"""Takes a Rust file apart into its source and the tests that it holds."""

import re
from typing import NamedTuple

from git_fence.model.languages import BY_NAME
from git_fence.model.parsing import parse

_FOR_TESTS = re.compile(rb"#\[\s*(cfg\(\s*(all\(\s*)?test\b|(\w+::)*test\b)")


class Parts(NamedTuple):
    source: bytes
    tests: bytes


def separate(content: bytes) -> Parts:
    """Take the top-level test items out of a file, each with its attributes and comments.

    A file that takes too long to parse counts as all source.
    """
    grammar = BY_NAME["rust"].grammar
    assert grammar
    tree = parse(grammar, content)
    if tree is None:
        return Parts(content, b"")
    source: list[bytes] = []
    tests: list[bytes] = []
    start = 0
    for_tests = False
    for item in tree.root_node.named_children:
        if item.type == "attribute_item":
            if _FOR_TESTS.match(content, item.start_byte):
                for_tests = True
        elif not item.is_extra:
            text = content[start : item.end_byte]
            if for_tests:
                tests.append(text)
            else:
                source.append(text)
            start = item.end_byte
            for_tests = False
    source.append(content[start:])
    return Parts(b"".join(source), b"".join(tests))
