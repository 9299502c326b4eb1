"""A packet, with submissions beside it and a folder of scores."""

import json
import zipfile

import yaml

from support import Repo, fence, snapshot

_ONLY_READ = ("contract", "imports", "mentions", "prompt_edit")


class Cohort:
    def __init__(self, packet):
        self.packet, self.root, self.out = packet, packet.parent, packet.parent / "out"

    def clone(self, name, files=None):
        """Commit the reference, with `files` changed, in a new clone of the handout."""
        repo = Repo(self.packet / "handout").clone(self.root / name)
        repo.write(snapshot(self.packet / "grader/reference"))
        repo.commit(files)
        return repo

    def zip(self, name, files):
        with zipfile.ZipFile(self.root / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, data in files.items():
                archive.writestr(member, data)

    def grade(self, *args, code=0):
        """Run `grade`, keep its output in `said`, and return every stored card by name."""
        self.said = fence(
            "grade", self.packet, *args, "--out", self.out, cwd=self.root, code=code
        ).said
        return {
            path.parent.name: json.loads(path.read_text()) for path in self.out.glob("*/score.json")
        }


def with_three_cases(packet):
    """Keep the fewest cases that score in contract-check. Each is a run for every submission."""
    for name, count in (("cases.yaml", 3), ("basics.yaml", 1)):
        path = packet / "grader" / name
        held_back = yaml.safe_load(path.read_text())
        held_back["cases"] = dict(list(held_back["cases"].items())[:count])
        path.write_text(json.dumps(held_back))
    return packet


def with_no_runs(packet, but=()):
    """Keep the rubric's rows and points, but none of the checks that run a submission."""
    path = packet / "handout/rubric.yaml"
    rubric = yaml.safe_load(path.read_text())
    for name in rubric.keys() - {"debrief"}:
        checks = rubric[name]["checks"]
        checks[:] = [check for check in checks if check["check"] in (*_ONLY_READ, *but)]
    path.write_text(json.dumps(rubric))
    return packet


def totals(cards):
    return {name: card["total"] for name, card in cards.items()}


def concern_kinds(card):
    return {concern["kind"] for concern in card["concerns"]}


def row(card, row_id):
    return next(each for each in card["rows"] if each["id"] == row_id)
