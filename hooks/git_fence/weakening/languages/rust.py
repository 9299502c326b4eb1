"""Rust's `#[test]` and its relatives, inline modules, and cases that a macro defines."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

from tree_sitter import Node, Parser, Range

from git_fence.model.parsing import parser_for
from git_fence.weakening.calls import Chain
from git_fence.weakening.paths import is_test_support
from git_fence.weakening.reader import Reader
from git_fence.weakening.records import BETWEEN_OPERANDS, Context, Kind, Off
from git_fence.weakening.source import Unit, line_of, parent_type, parts
from git_fence.weakening.tokens import split, without_spaces

_TEST = r"(\w+::)*(\w*test|test_case|quickcheck)(\(.*)?"
_ROW = r"(case(::\w+)?|test_case)\(.*"
_CASE_FOR_EACH_ROW = r"\$\(\s*(#\[.*\]\s*)*#\[(\w+::)*test\b"
_NEVER = r"(any\(\)|false|FALSE|not\(test\)|not\(all\(\)\)|never|ignore|disabled|skip)"
_OFF = rf"ignore(=.*)?|cfg\((all\((.*,)?)?{_NEVER}[,)].*|cfg_attr\((all\(\)|test|true),ignore.*"
_OF_ROOTS = ("tests", "benches", "examples", "bin")  # any file in these may be a crate's root
_FAILURES = ("panic", "unreachable", "bail")
_HARMLESS = (
    r"e?print(ln)?|write(ln)?|dbg|vec|format|log|trace|debug|info|warn|error|todo|matches|.*pin.*"
)


class Attribute(NamedTuple):
    text: str  # what is between the brackets, without white space
    line: int


class Body(Reader):
    on_else_clause = on_unsafe_block = Reader.in_order
    on_return_expression = on_break_expression = on_continue_expression = Reader.leave
    on_if_expression = Reader.branch
    on_closure_expression = Reader.function
    on_call_expression = Reader.call
    on_assignment_expression = on_compound_assignment_expr = Reader.reassign

    def read_unit(self, unit: Unit) -> None:
        if unit.node.type == "macro_invocation":
            self._read_macro_case(unit.node)
        elif unit.node.type == "macro_definition":
            self.search(parts(unit.node), Context())
        elif unit.node.type == "mod_item":
            self.record("run", unit.node, Context())
        else:
            super().read_unit(unit)
        if unit.expects_panic:
            text = re.search(r'should_panic\(expected=(".*?")\)\]', unit.text)
            key = ("should_panic", BETWEEN_OPERANDS, text[1]) if text else ("should_panic",)
            self.record("assertion", unit.node, Context(), key=key)

    def _read_macro_case(self, node: Node) -> None:
        self.read(self.parse_within(parts(node)[-1], margin=0), Context())
        if all(check.role == "call" for check in self.checks):
            self.record("assertion", node, Context())

    def parse_within(self, tokens: Node, margin: int) -> Node:
        """Parse a macro's arguments as Rust. `margin` is 1 to leave out their brackets."""
        top, left = tokens.start_point
        bottom, right = tokens.end_point
        start = tokens.start_byte + margin
        end = tokens.end_byte - margin
        stretch = Range((top, left + margin), (bottom, right - margin), start, end)
        parser = Parser(parser_for(self.source.grammar).language, included_ranges=[stretch])
        return parser.parse(self.source.data).root_node

    def on_block(self, node: Node, at: Context) -> Off | None:
        off = None
        attributes = []
        for statement in parts(node):
            if statement.type == "attribute_item":
                attributes.append(self.attribute(statement))
                continue
            context = at
            if statement.type != "function_item":  # a function can be called from above
                context = at.unless(off)
            stop = self.read(statement, _switched(context, attributes, "unreachable"))
            if off is None and not attributes:  # under a `cfg`, a `return` may not be built
                off = stop
            attributes = []
        return off

    def attribute(self, item: Node) -> Attribute:
        return Attribute(without_spaces(self.source.text(parts(item)[0])), line_of(item))

    def on_function_item(self, node: Node, at: Context) -> None:
        if parent_type(node) == "declaration_list":
            self.function(node, at)  # a method may be called without its name
        else:
            self.function(node, at, self.source.field(node, "name"))

    def on_let_declaration(self, node: Node, at: Context) -> None:
        name = node.child_by_field_name("pattern") or node.child_by_field_name("name")
        value = node.child_by_field_name("value")
        if self.source.field(node, "pattern") == "_" and "catch_unwind" in self.source.text(value):
            at = at.unless(Off("swallowed", line_of(node)))
        self.assign(name, value, at)
        otherwise = node.child_by_field_name("alternative")
        if name and otherwise:
            self._take_apart(name, value, at)
            stop = self.read(otherwise, at.maybe())
            if stop and self.leaves_quietly(otherwise, stop):
                self.rest_depends_on(name, node)

    def on_let_condition(self, node: Node, at: Context) -> None:
        value = node.child_by_field_name("value")
        self.read(value, at)
        self._take_apart(parts(node)[0], value, at)

    def _take_apart(self, pattern: Node, value: Node | None, at: Context) -> None:
        """Let `x` in `Ok(x) = f()` stand for `f().unwrap()`."""
        if value and self.source.field(pattern, "type") in ("Ok", "Some"):
            inner = parts(pattern)[-1]
            self.bind(inner, value)
            unwrapped = (*self.source.tokens(value), ".", "unwrap", "(", ")")
            self.variables.assign(self.source.text(inner), unwrapped, is_certain=True)

    def on_async_block(self, node: Node, at: Context) -> None:
        if parent_type(node) == "expression_statement":  # so nothing polls it
            at = at.unless(Off("unreachable", line_of(node)))
        self.search(parts(node), at)

    on_const_item = on_static_item = on_let_declaration

    def on_for_expression(self, node: Node, at: Context) -> None:
        self.loop(node, node.child_by_field_name("value"), at)

    on_while_expression = on_for_expression

    def on_match_arm(self, node: Node, at: Context) -> None:
        first = len(self.checks)
        self.search(parts(node), at.without_condition())
        if self.source.tokens(parts(node)[0])[:1] in (("Err",), ("None",)):
            # A panic in such an arm says no more than an `unwrap`, which is no check either.
            kept = [one for one in self.checks[first:] if not one.text.startswith(_FAILURES)]
            self.checks[first:] = kept

    def on_macro_invocation(self, node: Node, at: Context) -> None:
        name = self.source.field(node, "macro").rpartition("::")[2]
        is_statement = parent_type(node) in ("block", "expression_statement")
        self._macro(node, name, parts(node)[-1], at, is_statement=is_statement)

    def on_token_tree(self, node: Node, at: Context) -> None:
        """Read text that only a macro understands. Macros called within it still count."""
        children = node.children
        for index, child in enumerate(children):
            if child.type == "token_tree" and index > 1 and children[index - 1].type == "!":
                name = self.source.text(children[index - 2])
                self._macro(child, name, child, at, is_statement=False)
            elif child.type in ("token_tree", "token_repetition"):
                self.read(child, at)

    on_token_repetition = on_token_tree

    def _macro(
        self, node: Node, name: str, tokens: Node, at: Context, *, is_statement: bool
    ) -> None:
        if re.fullmatch(r"(debug_|prop_)?assert(_eq|_ne)?", name):
            values = split(self.source.tokens(tokens)[1:-1], ",")
            self.assertion(node, name.removeprefix("prop_"), values, at)
        elif name in _FAILURES:
            self.failure(node, at)
        elif "assert" in name or (is_statement and not re.fullmatch(_HARMLESS, name)):
            values = split(self.source.tokens(tokens)[1:-1], ",")
            if "eq" in name and len(values) == 2 and values[0] == values[1]:
                at = at.unless(Off("always true", line_of(node)))
            self.record("helper", node, at, callee=f"{name}!")
        self.read(tokens, at)

    def recognise(self, chain: Chain, at: Context) -> None:
        if self.is_statement(chain.node):
            if chain.last in ("unwrap_err", "expect_err"):
                self.record("assertion", chain.node, at)
            elif "catch_unwind" in chain.names and chain.last in ("catch_unwind", "ok"):
                at = at.unless(Off("swallowed", line_of(chain.node)))
        if "assert" in chain.names[1:-1]:  # assert_cmd's `.assert().success().stdout(...)`
            for link in chain.links[chain.names.index("assert") + 1 :]:
                self.record_link(chain, link, at)
        elif chain.first == "self" and len(chain.links) > 2 and not chain.links[1].called:
            self.read_arguments(chain, at)  # a field's method, whatever helper shares its name
        else:
            self.plain_call(chain, at)


class Outline(Body):
    def imports(self, folder: str, text: str) -> Iterator[str]:
        for name in re.findall(r"\b(?:mod |crate::|super::)(\w+)", text):
            yield join(folder, f"{name}.rs")
            yield join(folder, name, "mod.rs")

    def list_units(self) -> None:
        in_tests = is_test_support(self.source.path)
        self._items(self.source.tree.root_node, Context(), in_tests, depth=0)

    def _items(self, block: Node, at: Context, in_tests: bool, depth: int) -> None:
        """Read a module. `in_tests` says that it is built only for the tests."""
        self.check_depth(depth, block)
        attributes: list[Attribute] = []
        for item in parts(block):
            if item.type == "expression_statement":
                item = item.named_children[0]
            if item.type == "attribute_item":  # about the next item
                attributes.append(self.attribute(item))
            elif item.type == "inner_attribute_item":  # about this module
                attribute = self.attribute(item)
                at = _switched(at, [attribute])
                in_tests = in_tests or attribute.text == "cfg(test)"
            else:
                self._item(item, attributes, at, in_tests, depth + 1)
                attributes = []

    def _item(
        self, item: Node, attributes: list[Attribute], at: Context, in_tests: bool, depth: int
    ) -> None:
        at = _switched(at, attributes)
        in_tests = in_tests or _count(r"cfg\((all\()?test\b.*", attributes) > 0
        name = self.source.field(item, "name")
        body = item.child_by_field_name("body")
        if item.type == "function_item" and _count(_TEST, attributes):
            self._add_case(item, name, attributes, at)
        elif item.type in ("mod_item", "impl_item") and body:
            if name:
                at = at.inside(name)
            self._items(body, at, in_tests or name == "tests", depth)
        elif item.type == "macro_invocation":
            self._macro_item(item, at, in_tests, depth)
        elif item.type in ("const_item", "static_item"):
            self.bind(item.child_by_field_name("name"), item.child_by_field_name("value"))
        elif item.type == "mod_item" and (in_tests or name == "tests"):
            self._add_module(item, name, attributes, at)
        elif in_tests:
            self._add_helper(item, name, at)

    def _add_case(self, item: Node, name: str, attributes: list[Attribute], at: Context) -> None:
        rows = max(_count(_ROW, attributes), 1)
        unit = self.source.add(item, name, "case", at.repeated(rows, line_of(item)))
        unit.expects_panic = _count(r"should_panic.*", attributes) > 0
        unit.text = "".join(f"#[{attribute.text}]" for attribute in attributes) + unit.text

    def _add_module(self, item: Node, name: str, attributes: list[Attribute], at: Context) -> None:
        """Add a `mod x;`, which stands for the cases in its file."""
        if not re.search("util|common|help|support", name):
            unit = self.source.add(item, f"mod {name}", "case", at)
            unit.stands_for = _files_of_module(self.source.path, at.scope, name, attributes)

    def _add_helper(self, item: Node, name: str, at: Context) -> None:
        if item.type == "function_item":
            self.source.add(item, name, "helper", Context(scope=at.scope))
        elif item.type == "macro_definition":
            self.source.add(item, f"{name}!", "helper", Context(scope=at.scope))

    def _macro_item(self, item: Node, at: Context, in_tests: bool, depth: int) -> None:
        """Read a macro that holds cases, or that makes one whose name is its first argument."""
        tokens = parts(item)[-1]
        text = self.source.text(tokens)
        if re.search(r"#\[(\w+::)*test\b", text):  # such as proptest!
            self._items(self.parse_within(tokens, margin=1), at, in_tests, depth)
            return
        named = re.match(r".\s*([a-z_]\w*)\s*[,:]", text)
        if not (in_tests and named):
            return
        macro = self.source.field(item, "macro") + "!"
        for unit in self.source.units:
            if unit.name == macro and re.search(r"(?m)^\s*#\[ignore", unit.text):
                at = at.unless(Off("skipped", unit.line))
            if unit.name == macro and re.search(_CASE_FOR_EACH_ROW, unit.text):
                rows = split(self.source.tokens(tokens)[1:-1], ",")
                count = sum(row[1:2] == (":",) for row in rows)
                at = at.repeated(max(count, 1), line_of(item))
        self.source.add(item, named[1], "case", at)


def _files_of_module(
    parent: str, scope: tuple[str, ...], name: str, attributes: list[Attribute]
) -> list[str]:
    """Return the paths at which Rust would look for a module that the file `parent` declares."""
    folder = dirname(parent)
    stem = name.removeprefix("r#")  # which lets a keyword be a name
    endings = [f"{stem}.rs", f"{stem}/mod.rs"]
    homes = [parent.removesuffix(".rs")]
    for attribute in attributes:
        if given := re.fullmatch(r'path="(.*)"', attribute.text):
            endings = [given[1]]
            homes = homes if scope else [folder]
    if basename(parent) in ("lib.rs", "main.rs", "mod.rs") or basename(folder) in _OF_ROOTS:
        homes.append(folder)
    inline = [each.removeprefix("r#") for each in scope]
    return [normpath(join(home, *inline, ending)) for home in homes for ending in endings]


def _count(pattern: str, attributes: list[Attribute]) -> int:
    return sum(1 for attribute in attributes if re.fullmatch(pattern, attribute.text))


def _switched(at: Context, attributes: list[Attribute], kind: Kind = "skipped") -> Context:
    """Return the context of an item that has these attributes."""
    for attribute in attributes:
        if re.fullmatch(_OFF, attribute.text):
            return at.unless(Off(kind, attribute.line))
    return at
