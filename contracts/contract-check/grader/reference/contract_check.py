"""Check the patch on standard input against a contract."""

import argparse
import json
import sys
from fnmatch import fnmatchcase


def matches(path, patterns):
    return any(fnmatchcase(path, p) or fnmatchcase(path, p.removeprefix("**/")) for p in patterns)


def read_patch(lines):
    paths, deleted, changed, in_hunk = [], set(), 0, False
    for line in lines:
        # Content always starts with +, - or a space, so these two cannot be content.
        if line.startswith("diff --git "):
            paths.append(line.split()[-1].removeprefix("b/"))
            in_hunk = False
        elif line.startswith("@@"):
            in_hunk = True
        elif in_hunk:
            changed += line.startswith(("+", "-"))
        elif line.startswith("deleted file mode"):
            deleted.add(paths[-1])
    return paths, deleted, changed


def check(contract, lines):
    paths, deleted, changed = read_patch(lines)
    hits = [path for path in paths if matches(path, contract["forbidden_globs"])]
    tested = any(matches(path, contract["required_test_globs"]) for path in set(paths) - deleted)
    broken = {
        "too many files": len(paths) > contract["max_files"],
        "diff too large": changed > contract["max_diff_lines"],
        "forbidden path": bool(hits),
        "no test file in diff": not tested,
    }
    notes = [note for note, applies in broken.items() if applies]
    return {
        "ok": not notes,
        "files_touched": len(paths),
        "diff_lines": changed,
        "forbidden_hits": hits,
        "missing_tests": not tested,
        "notes": notes,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--contract", required=True)
    with open(parser.parse_args().contract, encoding="utf-8") as file:
        contract = json.load(file)
    report = check(contract, sys.stdin.buffer.read().decode(errors="replace").split("\n"))
    print(json.dumps(report))
    return 0 if report["ok"] else 1


if __name__ == "__main__":
    sys.exit(main())
