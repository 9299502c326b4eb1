"""Jest, Vitest, Mocha, Jasmine, node:test and Playwright, with chai, assert and supertest."""

import re
from collections.abc import Iterator
from posixpath import join

from tree_sitter import Node

from git_fence.model.languages import BY_NAME
from git_fence.weakening.calls import Chain
from git_fence.weakening.reader import Reader
from git_fence.weakening.records import Context, Off
from git_fence.weakening.source import Unit, line_of, parent_type, parts

_FUNCTIONS = ("arrow_function", "function_expression", "generator_function")
_RUNNER = r"([xf]?(?:it|test|describe))"
_VALUES = ("number", "string", "regex", "object")
_CASE = r"[xf]?(it|test|specify)|(it|test)(If|On|Unless|Skip|_).*"
_PLAIN_CASE = re.compile(rb"""(it|test)\((['"])([^'"\\\n]*)\2, (async|function|\()""")
_IMPORTS_ASSERT = rb"""\{([\w\s,:]{1,500})\}\s*(?:from|=\s*require\()\s*['"](?:node:)?assert['"/]"""
_SUITE = r"[xf]?(describe|context|suite)|describe[A-Z_].*"
_HOOK = r"(before|after)(Each|All)?|setup|teardown"
_MODIFIERS = {
    *("", "skip", "only", "todo", "fixme", "fails", "failing", "fail", "each", "for", "skipIf"),
    *("runIf", "if", "concurrent", "sequential", "serial", "parallel", "describe", "shuffle"),
}
_SKIPS = {"skip", "todo", "fixme"}
_FAILS = {"fails", "failing", "fail"}
_PREFIXES = {"x": "skip", "f": "only"}  # as in xit and fdescribe
_SKIPS_WHEN = {"skipIf": True, "runIf": False, "if": False}
_VERBS = {"get", "post", "put", "patch", "delete", "head", "options"}
_DEFINES_CASES = r"(?m)^\s*[xf]?(it|test|describe)(\.\w+)*\("
_WAITS = r"(?i)\b(await|return)\b|promise|timer|clock|tick"
_TAP = r"is|not|ok|notOk|true|false|truthy|falsy|same|match|like|regex|snapshot|throws.*|.*[eE]qual"


class Body(Reader):
    on_program = on_statement_block = on_else_clause = on_await_expression = Reader.in_order
    on_return_statement = on_break_statement = on_continue_statement = Reader.leave
    on_export_statement = Reader.in_order
    on_if_statement = Reader.branch
    on_arrow_function = on_function_expression = on_method_definition = Reader.function
    on_call_expression = Reader.call
    on_assignment_expression = on_augmented_assignment_expression = Reader.reassign
    on_update_expression = Reader.reassign

    def read_unit(self, unit: Unit) -> None:
        function: Node | None = unit.node
        if unit.node.type == "call_expression":
            given = parts(unit.node.child_by_field_name("arguments"))
            if unit.role != "setup":
                given = given[1:]  # the first is the title
            function = _callback(given)
        if function and function.type == "identifier":
            self.record("helper", function, Context(), callee=self.source.text(function))
        elif function:
            body = function.child_by_field_name("body") or function
            self.enter(function)
            if unit.role == "helper" and body.type != "statement_block":
                self.results.append(self.resolved(body))
            self.mark_statement(body)
            self.read(body, Context())

    def on_function_declaration(self, node: Node, at: Context) -> None:
        self.function(node, at, self.source.field(node, "name"))

    def on_variable_declarator(self, node: Node, at: Context) -> None:
        value = node.child_by_field_name("value")
        if value and value.type in _FUNCTIONS:
            self.named_function(value, at, self.source.field(node, "name"))
        else:
            self.assign(node.child_by_field_name("name"), value, at)

    def named_function(self, node: Node, at: Context, name: str) -> None:
        self.function(node, at, name)

    def on_for_in_statement(self, node: Node, at: Context) -> None:
        self.loop(node, node.child_by_field_name("right"), at)

    on_for_statement = on_while_statement = on_for_in_statement

    def on_try_statement(self, node: Node, at: Context) -> Off | None:
        handlers = node.children_by_field_name("handler")
        return self.attempt(node, at, handlers, handlers)

    def on_throw_statement(self, node: Node, at: Context) -> None:
        if at.condition and not at.nested and parts(node)[0].type == "new_expression":
            self.failure(node, at)

    def on_expression_statement(self, node: Node, at: Context) -> Off | None:
        inner = node.named_children[0]
        if inner.type == "member_expression":  # chai's `expect(x).to.be.true`
            return self.call(inner, at)
        if inner.type in _FUNCTIONS or self._is_short_circuited(inner):
            at = at.unless(Off("unreachable", line_of(node)))
        return super().on_expression_statement(node, at)

    def _is_short_circuited(self, node: Node) -> bool:
        """True for `false && check()` and `true || check()`."""
        if node.type != "binary_expression":
            return False
        sign = self.source.field(node, "operator")
        left = self.decided(node.child_by_field_name("left"))
        return (sign == "&&" and left is False) or (sign == "||" and left is True)

    def recognise(self, chain: Chain, at: Context) -> Off | None:
        given = chain.arguments
        if _is_runners_skip(chain):
            if given and not self.decided(given[0]):
                self.rest_depends_on(given[0], chain.node)
                return None
            return self.skipped(chain.node, at)
        if chain.names == ["pending"] or (chain.names == ["skip"] and not given):
            return self.skipped(chain.node, at)

        takes_function = bool(given) and given[0].type in _FUNCTIONS
        if chain.last in ("test", "step") and len(given) > 1 and given[-1].type in _FUNCTIONS:
            self.subtest(chain.node, self.title(given[0]), given[-1], self.modified(chain, at))
        elif chain.last == "forEach" and takes_function:
            self.loop(given[0], _receiver(chain.node), at)
        else:
            if chain.last == "catch" and takes_function and self.swallows(given[0]):
                at = at.unless(Off("swallowed", line_of(given[0])))
            if chain.names == ["setTimeout"] and self._ends_at_once():
                at = at.unless(Off("unreachable", line_of(chain.node)))
            self._check(chain, at)
        return None

    def _ends_at_once(self) -> bool:
        """True if the case is over before any timer can fire."""
        if self.unit is None or self.unit.role != "case" or re.search(_WAITS, self.unit.text):
            return False
        callback = _callback(parts(self.unit.node.child_by_field_name("arguments"))[1:])
        return self.source.field(callback or self.unit.node, "parameters") == "()"

    def _check(self, chain: Chain, at: Context) -> None:
        names = chain.names
        node = chain.node
        is_promise = "rejects" in names or "resolves" in names
        if is_promise and parent_type(node) == "expression_statement":  # so nothing waits for it
            at = at.unless(Off("unreachable", line_of(node)))
        if chain.last == "fail" and {"done", "t", "assert", "expect"}.issuperset(names[:-1]):
            self.failure(node, at)
        elif self._is_about_types(chain):  # the compiler checks these, run or not
            self.record("assertion", node, Context(self._silenced(node), scope=at.scope))
        elif chain.first == "expect" or names[:2] == ["chai", "expect"]:
            self._expect(chain, at)
            if chain.last.startswith("toThrow") and "not" not in names:
                at = at.unless(Off("swallowed", line_of(node)))  # a failed check throws too
        elif chain.first == "console":  # console.assert only prints
            pass
        elif "should" in names[:-1] or (chain.last == "should" and chain.arguments):
            self.record("assertion", node, at)
        elif "assert" in names[:2] or (names[:-1] == ["t"] and re.fullmatch(_TAP, chain.last)):
            link = chain.links[_first_call(chain)]
            self.assertion(node, link.name, self.operands(link.arguments), at)
        elif "expect" in names:
            self._supertest(chain, at)
        else:
            self.plain_call(chain, at)
            return
        self.read_arguments(chain, at)

    def _is_about_types(self, chain: Chain) -> bool:
        if chain.first in ("expectTypeOf", "expectType", "assertType"):
            return True
        has_types = chain.node.child_by_field_name("type_arguments") is not None
        is_named_so = chain.last.startswith(("assert", "expect"))
        return has_types and is_named_so and self.operands(chain.arguments) in ([], [("true",)])

    def _silenced(self, node: Node) -> Off | None:
        """Find a comment that tells the compiler to let this line fail."""
        data = self.source.data
        line_start = data.rfind(b"\n", 0, node.start_byte)
        above = data[data.rfind(b"\n", 0, max(line_start, 0)) + 1 : line_start + 1]
        if re.search(rb"@ts-(ignore|expect-error)", above) or b"@ts-nocheck" in data[:500]:
            return Off("swallowed", line_of(node))
        return None

    def _expect(self, chain: Chain, at: Context) -> None:
        """Record the matchers after `expect(x)`, or a call such as `expect.assertions(1)`."""
        start = _first_call(chain)
        rest = chain.links[start + 1 :]
        if not rest:
            if chain.last in ("assertions", "hasAssertions", "unreachable"):
                self.record("assertion", chain.node, at)
            return
        is_chai = rest[0].name in ("to", "not", "is")
        if not (rest[-1].called or is_chai) or chain.last == "not":
            return  # `expect(x).toBeTruthy`, never called
        matchers = [link for link in rest if link.called]
        if not matchers:
            matchers = rest[-1:]  # chai's `.to.be.true`
        subject = self.operands(chain.links[start].arguments[:1])
        for link in matchers:
            values = subject + self.operands(link.arguments)
            self.assertion(chain.node, link.name, values, at, negated="not" in chain.names)

    def _supertest(self, chain: Chain, at: Context) -> None:
        """Record a request's `.expect`s. It is sent only when awaited or given a callback."""
        given = chain.arguments
        last_type = given[-1].type if given else ""
        takes_callback = chain.last == "end" or (chain.last == "expect" and len(given) > 1)
        is_request = chain.last == "expect" and not _VERBS.isdisjoint(chain.names)
        is_bare = parent_type(chain.node) == "expression_statement"
        if takes_callback and last_type in _FUNCTIONS:
            if self._ignores_error(given[-1]):
                at = at.unless(Off("swallowed", line_of(given[-1])))
        elif is_bare and is_request and last_type in _VALUES:
            at = at.unless(Off("unreachable", line_of(chain.node)))
        for link in chain.links:
            if link.name == "expect":
                self.record_link(chain, link, at)

    def _ignores_error(self, callback: Node) -> bool:
        """True if the callback never uses its first parameter, which gets the failure."""
        parameters = parts(callback.child_by_field_name("parameters") or callback)
        if not parameters:
            return True
        name = self.source.tokens(parameters[0])[0]
        return self.source.tokens(callback).count(name) < 2

    def title(self, node: Node) -> str:
        text = self.source.text(node)
        if "string" in node.type:
            return text[1:-1].replace("\\", "")
        return text

    def modified(self, chain: Chain, at: Context) -> Context:
        """Return the context of a case or suite, given `.skip`, `.each`, `{ only: true }` etc."""
        line = line_of(chain.node)
        switches = {*chain.names, *self._options_set(chain)}
        if chain.first[:1] in _PREFIXES and re.fullmatch(f"{_CASE}|{_SUITE}", chain.first):
            switches.add(_PREFIXES[chain.first[0]])
        for link in chain.links:
            first = link.arguments[0] if link.arguments else None
            if link.name in ("each", "for"):
                at = at.repeated(self.rows(first), line)
            elif link.name in _SKIPS_WHEN:
                at = at.gated(self.spelled_out(first))
                if self.decided(first) is _SKIPS_WHEN[link.name]:
                    switches.add("skip")
        if "only" in switches:
            at = at.focused(line)
        if switches & _FAILS:
            at = at.unless(Off("expected to fail", line))
        if switches & _SKIPS:
            at = at.unless(Off("skipped", line))
        return at

    def _options_set(self, chain: Chain) -> Iterator[str]:
        """Yield the keys that are sure to be true in an argument such as `{ skip: true }`."""
        for options in chain.arguments:
            if options.type != "object":
                continue
            for pair in parts(options):
                if self.decided(pair.child_by_field_name("value")):
                    yield self.source.field(pair, "key").strip("'\"")


class Outline(Body):
    """Reads a file and its suites, and stops at cases and helpers."""

    def imports(self, folder: str, text: str) -> Iterator[str]:
        for name in re.findall(r"""(?:from|require\()\s*['"](\.[^'"\n]*)['"]""", text):
            path = join(folder, re.sub(r"\.[cm]?[jt]sx?$", "", name))
            for ending in BY_NAME["javascript"].endings:
                yield f"{path}{ending}"
                yield f"{path}/index{ending}"

    def list_units(self) -> None:
        self._shared: set[str] = set()  # functions that define cases
        self._note_imported_assertions()
        self.read(self.source.tree.root_node, Context())
        for unit in self.source.units:
            unit.switch_off(self.skip)
        self.add_loose_checks(self._shared)

    def _note_imported_assertions(self) -> None:
        """Let `equal` mean `assert.equal` after `import { equal } from "node:assert"`."""
        if b"assert" not in self.source.data:
            return
        for listed in re.findall(_IMPORTS_ASSERT, self.source.data):
            for name, alias in re.findall(r"(\w+)(?:(?: as |: *)(\w+))?", listed.decode()):
                if name == "strict":
                    self.source.aliases[alias or name] = ["assert"]
                else:
                    self.source.aliases[alias or name] = ["assert", name]

    def on_function_declaration(self, node: Node, at: Context) -> None:
        self.named_function(node, at, self.source.field(node, "name"))

    def on_method_definition(self, node: Node, at: Context, name: str = "") -> None:
        self.on_function_declaration(node, at)

    def on_variable_declarator(self, node: Node, at: Context) -> None:
        name = self.source.field(node, "name")
        value = self.source.field(node, "value")
        if re.fullmatch(rf"{_RUNNER}(\.\w+)*", value):
            self.source.aliases[name] = value.split(".")
        elif match := re.match(rf"{_RUNNER}\.extend\b|[^?{{]*\?\s*{_RUNNER}\b", value):
            self.source.aliases[name] = [match[1] or match[2]]
        super().on_variable_declarator(node, at)

    def on_expression_statement(self, node: Node, at: Context) -> Off | None:
        if self._add_plain_case(node, at):
            return None
        return super().on_expression_statement(node, at)

    def _add_plain_case(self, statement: Node, at: Context) -> bool:
        """Add `it("title", () => ...)` by a short cut, since a file may have hundreds."""
        plain = _PLAIN_CASE.match(self.source.data, statement.start_byte)
        call = statement.named_children[0]
        if not plain or call.type != "call_expression" or plain[1].decode() in self.source.aliases:
            return False
        given = call.child_by_field_name("arguments")
        if not given or given.start_byte != plain.end(1) or given.named_child_count != 2:
            return False
        self.source.add(call, plain[3].decode(), "case", at)
        return True

    def on_import_specifier(self, node: Node, at: Context) -> None:
        name = self.source.field(node, "name")
        alias = self.source.field(node, "alias")
        if alias and re.fullmatch(_RUNNER, name):
            self.source.aliases[alias] = [name]

    def named_function(self, node: Node, at: Context, name: str) -> None:
        if re.search(_DEFINES_CASES, self.source.text(node)):
            self._shared.add(name)
            is_local = not re.search(rf"export[\w ]* {re.escape(name)}".encode(), self.source.data)
            if is_local and self.source.data.count(name.encode()) == 1:
                at = at.unless(Off("unreachable", line_of(node)))
            self.function(node, at.repeated(None, line_of(node)))
        else:
            self.source.add(node, name, "helper", Context(scope=at.scope))

    def recognise(self, chain: Chain, at: Context) -> Off | None:
        given = chain.arguments
        names = self._runner_names(chain)
        if not (names and given):
            return super().recognise(chain, at)
        if re.fullmatch(_HOOK, names[-1]) and names[:-1] in ([], ["test"]):
            setup = self.source.add(chain.node, names[-1], "setup", at)
            setup.wraps_scope = True
            return None
        if not _MODIFIERS.issuperset(names[1:]):
            return super().recognise(chain, at)

        callback = _callback(given[1:])
        if callback is None and given[0].type in _FUNCTIONS:
            callback = given[0]
        if callback and (re.fullmatch(_SUITE, names[0]) or "describe" in names):
            inside = self.modified(chain, at).inside(self.title(given[0]))
            self.read(callback.child_by_field_name("body") or callback, inside.without_condition())
            return None
        if re.fullmatch(_CASE, names[0]) and (callback or "string" in given[0].type):
            case = self.source.add(
                chain.node, self.title(given[0]), "case", self.modified(chain, at)
            )
            if callback is None:
                case.switch_off(Off("skipped", case.line))
            return None
        return super().recognise(chain, at)

    def _runner_names(self, chain: Chain) -> list[str]:
        """Return the names of a call from the one that may be the runner's, such as `it`."""
        if chain.root is not None and chain.names == [""]:  # (ready ? it : it.skip)("title", ...)
            return re.findall(r"\b(?:it|test|describe)\b", self.source.text(chain.root))[:1]
        if chain.root is not None:
            return []
        if chain.first in ("Deno", "QUnit", "t"):
            return chain.names[1:]
        return chain.names


def _is_runners_skip(chain: Chain) -> bool:
    """True for `this.skip()` or `test.skip(condition)`. With a function, it defines a case."""
    if len(chain.names) != 2 or chain.last not in _SKIPS:
        return False
    if chain.first not in ("this", "t", "ctx", "context", "test"):
        return False
    return not any(one.type in _FUNCTIONS for one in chain.arguments)


def _first_call(chain: Chain) -> int:
    for index, link in enumerate(chain.links):
        if link.called:
            return index
    return 0


def _receiver(call: Node) -> Node | None:
    """Return `rows` for `rows.forEach(...)`."""
    member = call.child_by_field_name("function")
    if member is None:
        return None
    return member.child_by_field_name("object")


def _callback(arguments: list[Node]) -> Node | None:
    """Return the test's function, which may also be given by name or made by a call."""
    for argument in arguments:
        if argument.type in _FUNCTIONS:
            return argument
    for argument in arguments:
        if argument.type not in ("object", "number", "string"):
            return argument
    return None
