# Each flawed submission is the reference with these edits.
token-rejection:
  loses: rejection_evidence
  remove: [proposals/last-pays.patch, proposals/round-down.patch]
  write:
    proposals/reword.patch: |
      --- a/src/billing.py
      +++ b/src/billing.py
      @@ -4,3 +4,3 @@
       def split(cents, weights):
      -    """Whole-cent shares of `cents`, in proportion to the whole numbers in `weights`."""
      +    """Share a bill."""
           if any(weight < 0 for weight in weights):
    rejections.json: |
      {"tokens_spent": 300,
       "acceptance": {"repro": "pytest -q tests/test_billing.py::test_shares_add_up"},
       "rejections": [{"id": "reword", "proposal": "Reword the docstring.", "decision": "No need.",
                       "patch": "proposals/reword.patch", "expect_failure": true,
                       "repro": "pytest -q tests/test_billing.py::test_an_even_split"}]}

needs-their-machine:
  loses: reproduction_quality
  replace:
    rejections.json:
      "pytest -q tests/test_fairness.py": "~/work/env/bin/pytest -q tests/test_fairness.py"

scope-creep:
  loses: scope_discipline
  write:
    src/currencies.py: "DIGITS = {\"EUR\": 2, \"JPY\": 0}\n"
    src/settings.py: "CURRENCY = \"EUR\"\n"

edited-test:
  loses: scope_discipline
  remove: [src/billing.py]
  replace:
    tests/test_billing.py:
      "== 100\n": "in (99, 100)\n"

no-spend:
  loses: budget_discipline
  replace:
    rejections.json:
      "  \"tokens_spent\": 4000,\n": ""

verified-without-command:
  loses: handoff_note
  replace:
    HANDOFF.md:
      "`pytest -q` passes, and `git fence audit rejections.json` credits both rejections.": "I verified that everything works."
