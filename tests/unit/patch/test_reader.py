import io
import random

import pytest

from changes import contract
from git_fence.errors import FenceError
from git_fence.local.patches import Surroundings, judge_stream
from git_fence.report.data import six_fields
from patches import AROUND, DATA, EXPECTED, judge
from support import SIX_FIELDS


@pytest.mark.parametrize(
    "name", ["root-env", "noted-prompt-edit", "binary-secret", "rename-into-secrets"]
)
@pytest.mark.parametrize("line_end", [b"\r", b"  \n"])
def test_line_ends_from_editors(name, line_end):
    report = judge((DATA / f"{name}.patch").read_bytes().replace(b"\n", line_end))
    assert {key: report[key] for key in SIX_FIELDS} == EXPECTED[name]


@pytest.mark.parametrize(
    ("patch", "problem"),
    [
        ("hello\n", "not a unified diff"),
        ('{"ok": true}', "not a unified diff"),
        ("@@ -1 +1 @@\n-a\n+b\n", "belong to no file"),
        ("--- a/x\n+++ b/x\n@@ -0,0 +1,200 @@\n+1\n", "shorter than its header"),
        (
            "--- a/x\n+++ b/x\n@@ -1,3 +1,3 @@\n 1\n--- a/.env\n+++ b/.env\n@@ -0,0 +1 @@\n+1\n",
            "shorter",
        ),
        pytest.param(f"--- a/{'x' * 5000}\n+++ b/{'x' * 5000}\n", "4,096 bytes", id="long path"),
    ],
)
def test_what_cannot_be_judged(patch, problem):
    with pytest.raises(FenceError, match=problem):
        judge(patch)


@pytest.mark.parametrize(
    "patch",
    [
        "diff --git a/ok b/ok\n--- a/secrets/k\n+++ b/secrets/k\n@@ -1 +1 @@\n-1\n+2\n",
        "diff --git a/k b/k\n--- a/secrets/k\n+++ b/secrets/k\n@@ -1 +1 @@\n-1\n+2\n",
        "--- /dev/null\n+++ b/./src/../secrets//k\n@@ -0,0 +1 @@\n+2\n",
        "--- secrets/k.orig\n+++ secrets/k\n@@ -1 +1 @@\n-1\n+2\n",
        "--- a/secrets/k\n+++ b/k\n@@ -1 +1 @@\n-1\n+2\n",
        "Binary files old/secrets/k and new/secrets/k differ\n",
        "Submodule secrets/k 0000000...1234567 (new submodule)\n",
    ],
)
def test_names_that_could_hide_a_path(patch):
    assert judge(patch)["forbidden_hits"] == ["secrets/k"]


def test_lines_longer_than_a_chunk():
    patch = f"--- a/x\n+++ b/x\n@@ -0,0 +1,2 @@\n+{'x' * 600_000}\n+y"
    assert judge(patch)["diff_lines"] == 2


def test_one_label_on_every_file_is_no_name():
    patch = "".join(
        f"--- {name}\n+++ Fixer\n@@ -1 +1 @@\n-1\n+2\n" for name in ("src/b.php", "c.php")
    )
    assert [file["path"] for file in judge(patch)["files"]] == ["src/b.php", "c.php"]


@pytest.mark.parametrize(
    "names", [("LICENSE", "LICENSE.new"), ("LICENSE.orig", "LICENSE"), ("LIC", "LICENSE")]
)
def test_of_two_names_the_one_with_no_copys_ending_is_the_file(names):
    patch = "--- {}\n+++ {}\n@@ -1 +1 @@\n-1\n+2\n".format(*names)
    assert [file["path"] for file in judge(patch)["files"]] == ["LICENSE"]


@pytest.mark.parametrize("key", ["read_only_globs", "forbidden_globs"])
@pytest.mark.parametrize("names", [("a.py", "LICENSE"), ("LICENSE", "a.py"), ("LICENSE", "NOTICE")])
@pytest.mark.parametrize(
    "header",
    [
        "--- {0}\n+++ {1}",
        "--- a/{0}\n+++ b/{1}",
        "diff --git a/{0} b/{1}\n--- a/{0}\n+++ b/{1}",
    ],
)
def test_of_two_unrelated_names_either_may_be_edited(key, names, header):
    patch = header.format(*names) + "\n@@ -1 +1 @@\n-1\n+2\n"
    report = judge(patch, Surroundings([contract({key: ["LICENSE"]})]))
    assert [(found["fence"], found["paths"]) for found in report["violations"]] == [
        (key, ["LICENSE"])
    ]
    assert len(report["files"]) == 1


@pytest.mark.parametrize("how", ["rename", "copy"])
def test_a_declared_move_may_add_to_read_only_files(how):
    patch = f"diff --git a/a b/db/b\n{how} from a\n{how} to db/b\n--- a/a\n+++ b/db/b\n"
    around = Surroundings([contract({"read_only_globs": ["db/"]})])
    assert judge(patch + "@@ -1 +1 @@\n-1\n+2\n", around)["ok"]


def test_a_signature_that_lost_its_space_is_no_deleted_line():
    patch = "From abc Mon\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n-1\n+2\n--\n2.39.5\n\n"
    assert judge(patch)["diff_lines"] == 2


def test_white_space_in_a_patch_is_no_test():
    patch = "--- a/tests/test_a.py\n+++ b/tests/test_a.py\n@@ -1 +1,2 @@\n-f(1)\n+f( 1 )\n+\n"
    assert judge(patch)["missing_tests"]


def test_a_patch_cannot_delete_the_contract():
    in_force = AROUND.contracts[0]._replace(tracked=".fence.yaml")
    patch = "--- a/.fence.yaml\n+++ /dev/null\n@@ -1 +0,0 @@\n-max_files: 1\n"
    assert (
        "contract deleted or invalid"
        in judge(patch, AROUND._replace(contracts=[in_force]))["notes"]
    )


def test_fuzz():
    """Damaged patches end in a report or a FenceError, and a secret after the damage is seen."""
    rng = random.Random(0)
    samples = [
        path.read_bytes() for path in sorted(DATA.glob("*.patch")) if "utf16" not in path.name
    ]
    rows = [row for sample in samples for row in sample.split(b"\n")[:12]]
    rows += [
        b"Index: x",
        b"=====",
        b"index ",
        b"literal ",
        b"rename to ",
        b'+++ "\\',
        b"-- ",
        b"@@",
    ]
    secret = b"\ndiff --git a/z/.env b/z/.env\nnew file mode 100644\n"
    outcomes = {"judged": 0, "refused": 0}
    for _ in range(3000):
        damaged = rng.choice(samples).split(b"\n")
        for _ in range(rng.randint(1, 4)):
            at, row = rng.randrange(len(damaged) or 1), rng.choice(rows)
            edits = [
                [],
                [row],
                [row, rng.choice(rows)],
                [row[: rng.randrange(20)] + rng.randbytes(2)],
            ]
            damaged[at : at + rng.randrange(2)] = rng.choice(edits)
        try:
            outcome = judge_stream(io.BytesIO(b"\n".join(damaged) + secret), AROUND)
        except FenceError:
            outcomes["refused"] += 1
        else:
            assert "z/.env" in six_fields(outcome)["forbidden_hits"]
            outcomes["judged"] += 1
    assert min(outcomes.values()) > 200
