"""Jest, Vitest, Mocha, node:test and supertest. Rows are as in test_python.py."""

import pytest

from weakenings import kinds_after

FILE = """\
import assert from "node:assert";
import { Cart, price } from "../shop";

describe("cart", () => {
  it("adds up", async () => {
    const cart = new Cart(["tea", "jam"]);
    expect(cart.total()).toBe(5);
    expect(cart.count).toEqual(2);
  });

  it("prices tea", () => {
    assert.strictEqual(price("tea"), 2);
  });

  it("prices jam", () => {
    assert.strictEqual(price("jam"), 3);
  });

  test.each([["A", 1], ["B", 2], ["C", 3]])("takes code %s", (code, cut) => {
    expect(new Cart([], code).discount).to.equal(cut);
  });
});

test("serves the cart", function (done) {
  request(app)
    .get("/cart")
    .expect("Content-Type", /json/)
    .expect(200, done);
});

test("refunds", async (t) => {
  await t.test("in full", () => {
    assert.ok(refund().sent);
  });
  await expect(refund(-1)).rejects.toThrow("negative");
});
"""
IT = 'it("adds up", async () => {\n'
COUNT = "expect(cart.count).toEqual(2);"
BOTH = "expect(cart.total()).toBe(5);\n    " + COUNT
TEA = 'it("prices tea", () => {\n    assert.strictEqual(price("tea"), 2);\n  });'
JAM = 'it("prices jam", () => {\n    assert.strictEqual(price("jam"), 3);\n  });'
TYPE = '.expect("Content-Type", /json/)'
REJECTS = 'await expect(refund(-1)).rejects.toThrow("negative");'

WEAKER = {
    "removed": [(TEA, ""), (TEA, f"/* {TEA} */"), (FILE, "export {};\n")],
    "skipped": [
        ('it("adds', 'it.skip("adds'),
        ('it("adds', 'xit("adds'),
        ('it("adds', 'it["skip"]("adds'),
        ('it("adds', 'it.concurrent.skip("adds'),
        ('it("adds', 'it.skipIf(true)("adds'),
        ('it("adds', 'it.runIf(false)("adds'),
        ('it("adds', 'const later = it.skip;\nlater("adds'),
        ("describe(", "describe.skip("),
        ("describe(", "xdescribe("),
        ("test.each", "test.skip.each"),
        (TEA, 'it.todo("prices tea");'),
        (TEA, 'it("prices tea");'),
        ('"refunds", ', '"refunds", { skip: true }, '),
        ('"refunds", ', '"refunds", { "skip": "flaky" }, '),
        ('"refunds", ', '"refunds", { todo: true }, '),
        ('"in full", ', '"in full", { skip: true }, '),
        ("async (t) => {", 'async (t) => {\n  t.skip("flaky");'),
        ("async (t) => {", 'async (t) => {\n  return t.skip("flaky");'),
        ("(done) {", "(done) {\n  this.skip();"),
        (IT, "beforeEach(function () { this.skip(); });\n" + IT),
    ],
    "expected to fail": [('it("adds', 'it.failing("adds'), ('it("adds', 'it.fails("adds')],
    "focused": [
        ('it("adds', 'it.only("adds'),
        ('it("adds', 'fit("adds'),
        ("describe(", "describe.only("),
        ('"refunds", ', '"refunds", { only: true }, '),
        ('"in full", ', '"in full", { only: true }, '),
        (TEA, TEA + 'it.only("is new", () => { expect(price("x")).toBe(1); });'),
    ],
    "fewer rows": [(', ["C", 3]', "")],
    "looser check": [(COUNT, "expect(cart.count).toBeDefined();")],
    "assertion removed": [
        (COUNT, ""),
        (COUNT, "expect(cart.count);"),
        (COUNT, "expect(cart.count).toEqual;"),
        (COUNT, "console.log(cart.count);"),
        (COUNT, "console.assert(cart.count === 2);"),
        (TYPE, ""),
        (".expect(200, done)", ".end(done)"),
        (REJECTS, "await refund(-1).catch(() => {});"),
        ("assert.ok(refund().sent);", "refund();"),
    ],
    "commented out": [(COUNT, "// " + COUNT), (COUNT, f"/* {COUNT} */"), (TYPE, "// " + TYPE)],
    "unreachable": [
        (IT, IT + "return;\n"),
        (IT, IT + "if (true) { return; }\n"),
        ("(done) {", "(done) {\n  return done();"),
        (COUNT, f"if (false) {{ {COUNT} }}"),
        (COUNT, f"false && {COUNT}"),
        (COUNT, f"const later = () => {{ {COUNT} }};"),
        (COUNT, f"() => {{ {COUNT} }};"),
        (COUNT, f"[].forEach(() => {{ {COUNT} }});"),
        (TEA, f"if (false) {{ {TEA} }}"),
        (TEA, f"function later() {{\n{TEA}\n}}"),
        (IT, "return;\n" + IT),
        ("200, done)", "200);\ndone()"),
    ],
    "swallowed": [
        (COUNT, f"try {{ {COUNT} }} catch {{}}"),
        (COUNT, f"try {{ {COUNT} }} catch (error) {{ console.warn(error); }}"),
        (COUNT, f"await load().then(() => {{ {COUNT} }}).catch(() => {{}});"),
        (".expect(200, done)", ".expect(200).end(() => done())"),
        (".expect(200, done)", ".expect(200, () => done())"),
    ],
    "always true": [
        (COUNT, "expect(true).toBe(true);"),
        (COUNT, "expect(1).toBeTruthy();"),
        (COUNT, "expect(true).to.be.true;"),
        (COUNT, "expect(cart.count).toEqual(cart.count);"),
        (COUNT, "expect(cart.count).toEqual(expect.anything());"),
        (COUNT, "expect(cart.count === 2 || true).toBe(true);"),
        (COUNT, "expect(cart.items.length).toBeGreaterThanOrEqual(0);"),
        ("refund().sent", "true"),
        ("refund().sent", "refund().sent || 1"),
        ('price("tea"), 2', "2, 2"),
    ],
}
AS_STRONG = [
    ("toBe(5)", "toBe(6)"),
    ("200", "201"),
    ("adds up", "gives the sum of its prices"),
    ('describe("cart"', 'describe("a basket"'),
    (TEA, "", JAM, f'describe("prices", () => {{ {JAM} {TEA} }});'),
    (
        TEA,
        "",
        JAM,
        'it.each([["tea", 2], ["jam", 3]])("prices %s", (item, cost) => {\n'
        "assert.strictEqual(price(item), cost); });",
    ),
    (
        TEA,
        "",
        JAM,
        'for (const [item, cost] of [["tea", 2], ["jam", 3]]) {\n'
        "it(`prices ${item}`, () => { assert.strictEqual(price(item), cost); }); }",
    ),
    (
        TEA,
        "",
        JAM,
        'it.each`\nitem | cost\n${"tea"} | ${2}\n${"jam"} | ${3}\n`("prices $item", (row) => {\n'
        "assert.strictEqual(price(row.item), row.cost); });",
    ),
    (BOTH, "looksRight(cart);", "describe(", f"function looksRight(cart) {{ {BOTH} }}\ndescribe("),
    (BOTH, "expectCart(cart, 5, 2);"),
    (COUNT, "assert.equal(cart.count, 2);"),
    (COUNT, f"try {{ {COUNT} }} catch (error) {{ cart.dump(); throw error; }}"),
    (COUNT, f"load().then(() => {{ {COUNT} }}).catch(error => {{ done(error); }});"),
    (COUNT, 'if (cart.count !== 2) t.assert.fail("two items");'),
    (COUNT, "await expect.poll(() => cart.isFull()).toBe(true);"),
    (COUNT, f"await waitFor(() => {{ {COUNT} }});"),
    ('it("adds', 'it.skipIf(process.platform === "win32")("adds'),
    ('it("adds', '(process.env.CI ? it.skip : it)("adds'),
    ('"refunds", ', '"refunds", { skip: !process.env.BANK }, '),
    ('"refunds", ', '"refunds", { skip: false, timeout: 50 }, '),
    ("(done) {", "(done) {\n  if (!app.ready) this.skip();"),
    (".expect(200, done)", ".expect(200).end((error) => done(error))"),
    (".expect(200, done)", ".expect(200).then(() => done()).catch(done)"),
    (
        "request(app)",
        "const got = await request(app)",
        "function (done)",
        "async function ()",
        f"{TYPE}\n    .expect(200, done);",
        ";\nexpect(got.type).toMatch(/json/);\nexpect(got.status).toBe(200);",
    ),
    (TEA, TEA + 'it.todo("prices coffee");'),
]
PATHS = ["test/shop.js", "src/shop.test.ts"]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("kind", "edit"), [(k, e) for k, edits in WEAKER.items() for e in edits])
def test_weaker(path, kind, edit):
    assert kinds_after(path, FILE, *edit) == {kind}


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize("edit", AS_STRONG)
def test_as_strong(path, edit):
    assert kinds_after(path, FILE, *edit) == set()


@pytest.mark.parametrize(
    "heading", ['import { ok } from "node:assert/strict";', 'const { ok } = require("assert");']
)
def test_assertions_imported_by_name(heading):
    text = heading + 'test("a", () => { ok(a); ok(b); });'
    assert kinds_after("a.test.js", text, "ok(b)", "ok(true)") == {"always true"}


@pytest.mark.parametrize("path", ["src/App.test.tsx", "src/__tests__/App.jsx", "App.spec.js"])
def test_components(path):
    text = 'it("greets", () => {\n  render(<App name="x" />);\n  expect(page).toHaveText("x");\n});'
    assert kinds_after(path, text, "expect(", "// expect(") == {"commented out"}


@pytest.mark.parametrize("receiver", ["page", "flow", "xray"])
def test_only_a_runners_own_name_skips_or_focuses_by_its_first_letter(receiver):
    step = f'await {receiver}.step("b", async () => {{ expect(f()).toBe(1); }});'
    text = 'test("a", async () => { g(); });'
    assert kinds_after("a.test.js", text, "g();", f"g(); {step}") == set()
    assert kinds_after("a.test.js", text.replace("g();", step), "expect(f()).toBe(1);", "")
