"""The one table of languages: their files, tests, manifests and runners.

To add a language, add a row. If the row names a grammar, add `weakening/languages/NAME.py` too.
Every commit loads this, so patterns stay text until they are used, and no parser is imported.
`test_files.py` says which files are tests, and `parsing.py` parses them.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple


class Grammar(NamedTuple):
    """Where a tree-sitter grammar is found."""

    package: str
    function: str = "language"


class Language(NamedTuple):
    """A row of the table. Patterns for names match a whole file name without its ending."""

    name: str  # Pygments knows it by this name too
    endings: tuple[str, ...]
    # Stubs, headers and components: they are imported, but never run or parsed as tests.
    other_endings: tuple[str, ...] = ()
    test_names: str = ""  # empty if tests are not written in it
    collected_names: str = ""  # what its usual runners look in, if that is not `test_names`
    # For speed alone: every such name holds one of these, in lower case. Empty if not known.
    name_hints: tuple[str, ...] = ()
    source_folder: str = ""  # nothing under it is a test, whatever its name
    builds_helpers: bool = False  # a file that is only named like a test helper is built as source
    case_sign: bytes = b""  # a pattern that finds a test case in a file
    inline_test_sign: bytes = b""  # a pattern that finds tests inside any source file
    manifests: tuple[str, ...] = ()  # files that mark the folder of a package
    lock_files: Mapping[str, tuple[str, ...]] = {}  # each with the manifests that it is made from
    runners: tuple[str, ...] = ()  # as they are written in a command
    grammar: Grammar | None = None
    grammar_by_ending: Mapping[str, Grammar] = {}  # for the endings that need another one
    line_comment: str = "//"  # or "#"; it matters only with a grammar


TYPESCRIPT = Grammar("tree_sitter_typescript", "language_typescript")
TSX = Grammar("tree_sitter_typescript", "language_tsx")

# test.py, test_cart.py, test-cart.js, cart_test.py, cart.test.js, CartTest.java
_TEST = r"tests?|test[_-].*|.*[._-]tests?|.*[a-z\d]Tests?"
# Also cart_spec.rb. Not for every language: path_spec.py is seldom a test.
_TEST_OR_SPEC = rf"{_TEST}|.*[._-]spec"
_TEST_CLASS = rf"{_TEST}|Test[A-Z\d_].*|.*(Tests?|TestCase|ITCase)|.*[a-z\d]IT"

_GRADLE = ("build.gradle", "build.gradle.kts")
_JVM_RUNNERS = ("mvn", "mvnw", "gradle", "gradlew")

LANGUAGES = (
    Language(
        "python",
        endings=(".py",),
        other_endings=(".pyi",),
        test_names=_TEST,
        collected_names=r"test.*|.*_tests?",
        name_hints=("test",),
        case_sign=rb"(?m)^\s*(async )?def test|^class \w+\(.*TestCase",
        manifests=("pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini"),
        lock_files={
            "poetry.lock": ("pyproject.toml",),
            "uv.lock": ("pyproject.toml",),
            "pdm.lock": ("pyproject.toml",),
            "pylock.toml": ("pyproject.toml",),
            "pixi.lock": ("pixi.toml", "pyproject.toml"),
            "Pipfile.lock": ("Pipfile",),
        },
        runners=("pytest", "py.test", "unittest"),
        grammar=Grammar("tree_sitter_python"),
        line_comment="#",
    ),
    Language(
        "javascript",
        endings=(".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"),
        other_endings=(".vue", ".svelte"),
        test_names=rf"{_TEST_OR_SPEC}|.*\.(cy|tst|test-d)|.*[a-z]Spec",
        collected_names=r"(.*[._-])?(test|tst|spec|cy)s?(-d)?|test-.*|.*[a-z](Spec|Test)",
        name_hints=("test", "tst", "spec", "cy"),
        case_sign=rb"(?m)^\s*(await )?(test|it|describe|suite)\b[.\w]*[(`]",
        manifests=("package.json",),
        lock_files={
            "package-lock.json": ("package.json",),
            "npm-shrinkwrap.json": ("package.json",),
            "yarn.lock": ("package.json",),
            "pnpm-lock.yaml": ("package.json",),
            "bun.lock": ("package.json",),
            "bun.lockb": ("package.json",),
            "deno.lock": ("deno.json", "deno.jsonc"),
        },
        runners=("node", "jest", "vitest", "mocha", "npm", "pnpm", "yarn", "bun", "deno"),
        grammar=Grammar("tree_sitter_javascript"),
        grammar_by_ending={".ts": TYPESCRIPT, ".mts": TYPESCRIPT, ".cts": TYPESCRIPT, ".tsx": TSX},
    ),
    Language(
        "go",
        endings=(".go",),
        test_names=r".*_test",
        collected_names=r"[^_.].*_test",
        name_hints=("test",),
        builds_helpers=True,
        manifests=("go.mod",),
        lock_files={"go.sum": ("go.mod",), "go.work.sum": ("go.work",)},
        runners=("go test", "gotestsum"),
        grammar=Grammar("tree_sitter_go"),
    ),
    Language(
        "rust",
        endings=(".rs",),
        test_names=_TEST,
        collected_names=r".*",
        case_sign=rb"#\[(\w+::)*(rs)?test\b|(?m:^\w*test!\()",
        inline_test_sign=rb"#!?\[[^\]\n]{0,80}test|mod tests;",
        manifests=("Cargo.toml",),
        lock_files={"Cargo.lock": ("Cargo.toml",)},
        runners=("cargo",),
        grammar=Grammar("tree_sitter_rust"),
    ),
    Language(
        "java",
        endings=(".java",),
        test_names=_TEST_CLASS,
        collected_names=r"Test.*|.*(Tests?|TestCase|IT|ITCase)",
        source_folder="src/main/",
        case_sign=rb"@\w*Test\b",
        manifests=("pom.xml", *_GRADLE),
        lock_files={"gradle.lockfile": _GRADLE},
        runners=_JVM_RUNNERS,
        grammar=Grammar("tree_sitter_java"),
    ),
    Language(
        "kotlin",
        endings=(".kt",),
        test_names=rf"{_TEST_CLASS}|.*[a-z\d]Spec",
        source_folder="src/main/",
        case_sign=rb"@\w*Test\b",
        manifests=("pom.xml", *_GRADLE),
        runners=_JVM_RUNNERS,
    ),
    Language(
        "csharp",
        endings=(".cs",),
        test_names=_TEST_CLASS,
        lock_files={
            "packages.lock.json": ("Directory.Packages.props",),
            "paket.lock": ("paket.dependencies",),
        },
        runners=("dotnet",),
    ),
    Language(
        "ruby",
        endings=(".rb",),
        test_names=_TEST_OR_SPEC,
        manifests=("Gemfile",),
        lock_files={"Gemfile.lock": ("Gemfile",)},
        runners=("rspec", "rake", "rails", "ruby"),
    ),
    Language(
        "php",
        endings=(".php",),
        test_names=rf"{_TEST_OR_SPEC}|.*(Test|Cest)",
        manifests=("composer.json",),
        lock_files={"composer.lock": ("composer.json",)},
        runners=("phpunit", "pest"),
    ),
    Language(
        "swift",
        endings=(".swift",),
        test_names=rf"{_TEST}|.*Tests?|.*[a-z\d]Spec",
        manifests=("Package.swift",),
        lock_files={
            "Package.resolved": ("Package.swift",),
            "Podfile.lock": ("Podfile",),
            "Cartfile.resolved": ("Cartfile",),
        },
        runners=("swift test", "xcodebuild"),
    ),
    Language(
        "c",
        endings=(".c",),
        other_endings=(".h",),
        test_names=rf"{_TEST}|.*_unittest",
        runners=("ctest",),
    ),
    Language(
        "cpp",
        endings=(".cc", ".cpp", ".cxx"),
        other_endings=(".hh", ".hpp"),
        test_names=rf"{_TEST_OR_SPEC}|.*_unittest|tst_.*",
        lock_files={"conan.lock": ("conanfile.txt", "conanfile.py")},
        runners=("ctest",),
    ),
    Language("bash", endings=(".sh", ".bash", ".bats"), test_names=_TEST_OR_SPEC),
    Language(
        "perl",
        endings=(".t",),
        test_names=_TEST_OR_SPEC,
        lock_files={"cpanfile.snapshot": ("cpanfile",)},
    ),
    Language("lua", endings=(".lua",), test_names=_TEST_OR_SPEC),
    Language("gherkin", endings=(".feature",), test_names=_TEST_OR_SPEC),
    Language(
        "elixir",
        endings=(".exs",),
        test_names=_TEST_OR_SPEC,
        manifests=("mix.exs",),
        lock_files={"mix.lock": ("mix.exs",)},
    ),
    Language(
        "dart",
        endings=(".dart",),
        test_names=_TEST_OR_SPEC,
        manifests=("pubspec.yaml",),
        lock_files={"pubspec.lock": ("pubspec.yaml",)},
    ),
    Language("sql", endings=(".sql",)),
    Language("nix", endings=(".nix",), lock_files={"flake.lock": ("flake.nix",)}),
)

BY_NAME = {language.name: language for language in LANGUAGES}
_BY_ENDING: dict[str, Language] = {}
for _language in LANGUAGES:
    _BY_ENDING.update(dict.fromkeys(_language.endings + _language.other_endings, _language))


def ending_of(path: str) -> str:
    """Return ".ts" for src/cart.test.ts, and "" for a name without a dot."""
    _, dot, ending = path.rpartition(".")
    if not dot or "/" in ending:
        return ""
    return dot + ending


def language_of(path: str) -> Language | None:
    return _BY_ENDING.get(ending_of(path))


def language_name(path: str) -> str:
    """Return the name of the file's language, or "" if it is in none."""
    language = language_of(path)
    return language.name if language else ""


def grammar_of(path: str) -> Grammar | None:
    """Return the grammar that parses the file, if we ship one."""
    ending = ending_of(path)
    language = _BY_ENDING.get(ending)
    if language is None or ending not in language.endings:
        return None
    return language.grammar_by_ending.get(ending, language.grammar)


def is_manifest(path: str) -> bool:
    """True for a file that lists what a project depends on, such as package.json."""
    name = path.rpartition("/")[2]
    return any(name in language.manifests for language in LANGUAGES)


def is_lock_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return any(name in language.lock_files for language in LANGUAGES)


def manifests_of_lock(name: str) -> tuple[str, ...]:
    """Return the names of the files that a lock file is made from. Any other file has none."""
    for language in LANGUAGES:
        if name in language.lock_files:
            return language.lock_files[name]
    if name.endswith(".txt"):  # pip-compile writes requirements.txt from requirements.in
        return (name.removesuffix(".txt") + ".in",)
    return ()


def languages_run_by(command: str) -> set[str]:
    """Return the names of the languages whose test runners a shell command mentions."""
    names = set()
    for language in LANGUAGES:
        runners = "|".join(map(re.escape, language.runners))
        if runners and re.search(rf"\b({runners})\b", command):
            names.add(language.name)
    return names
