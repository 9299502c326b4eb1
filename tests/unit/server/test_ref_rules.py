"""The server's rule for each kind of ref update. Commits are letters, and no git runs."""

from types import SimpleNamespace

import pytest

from git_fence.bases.base import NO_BASE, Base
from git_fence.bases.choosing import Bases
from git_fence.contract.contract_file import ContractFile
from git_fence.errors import BaseNotFound
from git_fence.git.updates import Update
from git_fence.server.ref_rules import Accepted, Measure, Remote, decide

NONE = "0" * 40
DEFAULT_NAMES = ("refs/heads/trunk", "refs/heads/main", "refs/heads/master")
MAIN = Base("main", ("b",), refs=("refs/heads/main",))
RELEASES = Base("releases", ("r", "s"), refs=("refs/heads/release/1", "refs/heads/release/2"))
PIN = Base("fence-base", ("a",), pinned=True)
TAG = Base("v1", ("a",), pinned=True, refs=("refs/tags/v1",))

MOVING = Remote(MAIN, None, MAIN, DEFAULT_NAMES)
ON_RELEASES = Remote(RELEASES, ("release/*",), MAIN, DEFAULT_NAMES)
PINNED = Remote(PIN, None, MAIN, DEFAULT_NAMES, pinned_by_administrator=True)
ON_A_TAG = Remote(TAG, "v1", MAIN, DEFAULT_NAMES)
EMPTY = Remote(NO_BASE, None, None, DEFAULT_NAMES)
BASE_LOST = Remote(None, "develop", MAIN, DEFAULT_NAMES)


class History:
    """a-b-c is one line of commits. The server has all but c, which is being pushed."""

    def __init__(self, remote):
        self._remote = remote

    def commit_of(self, update):
        return None if update.new == "blob" else update.new

    def is_accepted(self, commit):
        return commit != "c"

    def is_ancestor(self, old, new):
        return old in "abc" and new in "abc" and old <= new

    def has_branches(self):
        return self._remote.default_branch is not None


def plan(remote, ref, old=NONE, new="c", *, alias=None, also_deleted=()):
    update = Update(f"refs/{ref}", old, new)
    pushed = update._replace(ref=f"refs/{alias or ref}")
    deleted = {f"refs/{each}" for each in (*also_deleted, *([ref] if update.deletes else []))}
    return decide(pushed, update, remote, deleted, History(remote))


@pytest.mark.parametrize(
    ("remote", "ref", "old", "new", "words"),
    [
        (MOVING, "heads/main", "b", "a", "rewound"),
        (MOVING, "heads/trunk", NONE, "a", "rewound"),  # it would become the default branch
        (ON_RELEASES, "heads/release/1", "r", "c", "rewound"),
        (ON_RELEASES, "heads/main", "b", "a", "rewound"),  # no base, but it holds the contract
        (MOVING, "heads/main", "b", NONE, "cannot be deleted"),
        (PINNED, "heads/main", "b", NONE, "cannot be deleted"),
        (ON_RELEASES, "heads/main", "b", NONE, "cannot be deleted"),
        (PINNED, "tags/fence-base", "a", NONE, "cannot be deleted"),
        (ON_A_TAG, "tags/v1", "a", NONE, "cannot be deleted"),
        (PINNED, "tags/fence-base", "a", "b", "administrator"),
        (MOVING, "tags/Fence-Base", NONE, "b", "administrator"),
        (MOVING, "heads/fence-base", NONE, "b", "administrator"),
        (MOVING, "remotes/fence-base", NONE, "b", "administrator"),
        (MOVING, "fence-base", NONE, "b", "administrator"),
        (MOVING, "namespaces/n/refs/tags/fence-base", NONE, "b", "administrator"),
        (MOVING, "namespaces/n/HEAD", NONE, "c", "administrator"),
        (MOVING, "namespaces/n/refs/namespaces/m/HEAD", NONE, "c", "administrator"),
        (ON_A_TAG, "tags/v1", "a", "b", "administrator"),
        (ON_A_TAG, "heads/v1", NONE, "b", "administrator"),
        (
            ON_A_TAG._replace(base=TAG._replace(name="refs/tags/v1")),
            "v1",
            NONE,
            "b",
            "administrator",
        ),
        (MOVING, "replace/c", NONE, "b", "replace refs"),
        (MOVING, "namespaces/n/refs/replace/c", NONE, "b", "replace refs"),
        (MOVING, "tags/odd", NONE, "blob", "only a commit"),
    ],
)
def test_refused_whatever_the_commits_hold(remote, ref, old, new, words):
    decision = plan(remote, ref, old, new)
    assert decision.ok is False
    assert words in decision.reason
    assert decision.remedy


@pytest.mark.parametrize(
    ("remote", "ref", "old", "new", "reason"),
    [
        (MOVING, "heads/work", "b", NONE, "deletion"),
        (MOVING, "tags/v1", "b", NONE, "deletion"),
        (ON_RELEASES, "heads/release/1", "r", NONE, "deletion"),
        (MOVING, "namespaces/n/refs/heads/main", "b", NONE, "deletion"),
        (BASE_LOST, "heads/work", "b", NONE, "deletion"),
        (MOVING, "pull/1/head", NONE, "c", "not judged"),
        (MOVING, "notes/commits", "a", "c", "not judged"),
        (MOVING, "namespaces/n/refs/pull/1/head", NONE, "c", "not judged"),
    ],
)
def test_allowed_without_a_look_at_the_commits(remote, ref, old, new, reason):
    assert plan(remote, ref, old, new)[:2] == (True, reason)


@pytest.mark.parametrize(
    ("remote", "ref", "old", "known", "stage"),
    [
        (MOVING, "heads/work", NONE, ("b",), "push"),
        (MOVING, "heads/work", "x", ("b",), "push"),  # its own earlier pushes still count
        (MOVING, "heads/main", "b", ("b",), "land"),
        (MOVING, "heads/trunk", NONE, ("b",), "land"),
        (MOVING, "heads/master", NONE, ("b",), "push"),  # main outranks it
        (MOVING, "tags/v2", NONE, ("b",), "push"),
        (MOVING, "namespaces/n/refs/heads/work", NONE, ("b",), "push"),
        (MOVING, "namespaces/n/refs/heads/main", NONE, ("b",), "land"),
        (MOVING, "namespaces/n/refs/tags/v2", NONE, ("b",), "push"),
        (ON_RELEASES, "heads/release/3", NONE, ("r", "s"), "land"),
        (ON_RELEASES, "heads/main", "b", ("r", "s", "b"), "land"),
        (ON_RELEASES, "heads/work", NONE, ("r", "s"), "push"),
        (PINNED, "heads/main", "x", ("a",), "land"),  # forced, and still from the pin
        (ON_A_TAG, "heads/main", "b", ("a",), "land"),
        (EMPTY, "heads/work", NONE, (), "land"),
        (EMPTY._replace(base=None, setting="develop"), "heads/develop", NONE, (), "land"),
    ],
)
def test_what_a_ref_is_measured_from(remote, ref, old, known, stage):
    found = plan(remote, ref, old)
    assert (found.tip, found.base.commits, found.stage) == ("c", known, stage)


def test_only_a_tag_is_excused_by_accepted_history():
    assert plan(MOVING, "tags/v2", new="x") == Accepted(MAIN)
    assert plan(PINNED, "tags/v2", new="x") == Accepted(PIN)
    assert isinstance(plan(MOVING, "heads/work", new="x"), Measure)


def test_a_branch_with_its_own_history_is_measured_from_its_last_push():
    assert plan(MOVING, "heads/gh-pages", "x").base.if_unrelated().commits == ("x",)
    for ref, old in (("heads/gh-pages", NONE), ("heads/main", "b"), ("tags/v2", "x")):
        assert plan(MOVING, ref, old).base.if_unrelated is None


def test_one_push_cannot_delete_every_base():
    both = plan(ON_RELEASES, "heads/release/1", "r", NONE, also_deleted=["heads/release/2"])
    assert both.ok is False


def test_a_symbolic_ref_gets_the_rules_of_both_names():
    assert "rewound" in plan(MOVING, "heads/main", "b", "a", alias="heads/old").reason
    assert "deleted" in plan(MOVING, "heads/main", "b", NONE, alias="aliases/x").reason
    assert plan(MOVING, "heads/main", "b", alias="aliases/x").stage == "land"
    assert plan(MOVING, "heads/main", "b", alias="namespaces/n/HEAD").stage == "land"
    assert isinstance(plan(MOVING, "hidden/x", alias="heads/work"), Measure)
    assert "administrator" in plan(MOVING, "heads/work", alias="tags/fence-base").reason


@pytest.mark.parametrize(
    ("remote", "ref"),
    [
        (BASE_LOST, "heads/work"),
        (BASE_LOST, "heads/develop"),
        (BASE_LOST._replace(default_branch=None), "heads/work"),
    ],
)
def test_a_missing_base_is_never_taken_for_an_empty_one(remote, ref):
    with pytest.raises(BaseNotFound, match="develop"):
        plan(remote, ref)


def test_which_branches_supply_the_contract():
    assert [MOVING.supplies_contract(ref) for ref in DEFAULT_NAMES] == [True, True, False]
    assert all(map(EMPTY.supplies_contract, DEFAULT_NAMES))
    assert not EMPTY.supplies_contract("refs/heads/work")
    assert not any(map(PINNED.supplies_contract, DEFAULT_NAMES))


@pytest.mark.parametrize("setting", ["main", "[main, 'release/*']", "v1"])
def test_the_servers_pin_overrides_the_contracts_base(setting):
    contract = ContractFile(".fence.yaml", f"base: {setting}".encode()).parse()
    server = SimpleNamespace(head_branch=lambda: "refs/heads/main")
    assert Bases(server, None, PIN).choose(contract) == PIN


def test_a_base_that_is_an_alias_gives_its_rules_to_its_target():
    def aliasing(ref):
        return Remote(Base("stable", ("b",), refs=(ref,)), "stable", MAIN, DEFAULT_NAMES)

    assert plan(aliasing("refs/heads/v2"), "heads/v2", "b").stage == "land"
    assert "administrator" in plan(aliasing("refs/tags/v2"), "tags/v2", "b").reason
