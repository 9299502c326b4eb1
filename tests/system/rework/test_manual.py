"""The commands of docs/rework.md work as written, and print what the page shows."""

import re

from manual import blocks, page
from support import Repo, lines

CONTRACT = "max_files: 3\nmax_diff_lines: 60\nuncounted_globs: ['*.lock']\n"


def module(count, imported=None):
    return (f"from shop import {imported}\n\n" if imported else "") + lines(count, "#")


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{12}\b", "ID", text)


def test_the_page(tmp_path):
    repo = Repo.init(tmp_path)
    repo.commit({".fence.yaml": CONTRACT})
    repo.git("switch", "-qc", "billing")
    files = {
        "shop/money.py": module(24),
        "shop/invoice.py": module(30, "money"),
        "shop/api.py": module(20, "invoice"),
        "tests/test_money.py": module(12, "money"),
        "tests/test_invoice.py": module(18, "invoice"),
    }
    repo.commit(files | {"pyproject.toml": lines(2), "uv.lock": lines(90)}, "Add invoices")
    text = page("docs/rework.md")
    *splitting, dropping = blocks(text)
    plan, dropped = blocks(text, "text")
    assert plan in repo.run("bash", "-ec", "".join(splitting)).out

    repo.git("switch", "-qc", "login", "main")
    repo.commit({".env": "secret", "a": "1"})
    repo.commit({"a": "2"})
    assert without_ids(repo.run("bash", "-ec", dropping).out) == without_ids(dropped)
