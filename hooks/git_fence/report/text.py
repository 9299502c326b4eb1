"""The report for a person."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from git_fence.fences import counting
from git_fence.fences.billing import bill
from git_fence.model.contract import Contract
from git_fence.model.prose import and_more, count, first_rows, listing
from git_fence.model.remedy import Remedy
from git_fence.model.size import Charge, Saving
from git_fence.model.verdict import Budget, Verdict, Violation
from git_fence.model.waivers import Waiver
from git_fence.report.escape import command_line
from git_fence.report.terminal import Line, Mark

_INDENT = " " * 8
_MOST_ROWS = 5
_WIDEST_NAME = 50


def full(verdict: Verdict, failed: str) -> list[str]:
    """Return the whole report, under the headline `failed` if the contract is broken."""
    if not verdict.ok:
        headline = failed
    elif verdict.base and not verdict.files and not verdict.violations:
        headline = "the change is empty"
    else:
        headline = "the contract holds"
    lines = [f"git-fence: {headline} ({source(verdict)})"]
    lines += violations(verdict)
    if verdict.files:
        for budget in held_budgets(verdict):
            lines.append(_fence_line("pass", budget.fence, budget_used(budget)))
    lines += [f"  {line}" for line in what_is_free(verdict)]
    return lines + remarks(verdict)


def brief(verdict: Verdict, subject: str = "") -> str:
    """Return all that a passing hook has to say, on one line."""
    parts = [f"git-fence: {subject}ok"]
    if verdict.files:
        spent = _own_budgets_spent(verdict)
        if spent:
            parts.append(", ".join(spent))
        parts += what_is_free(verdict)
    elif verdict.base:
        parts.append(f"no change since {verdict.base}")
    for group in _by_rule(verdict.violations):
        by_waiver: dict[Waiver | None, Violation] = {}  # each part has its own
        for found in group:
            by_waiver.setdefault(found.waiver, found)
        parts += map(_reminder, by_waiver.values())
    for edit in verdict.declared_edits:
        parts.append(f"{edit.path} edit declared")
    if verdict.changed_expectations:
        parts.append(count(len(verdict.changed_expectations), "new expected value"))
    parts += verdict.notices
    return "; ".join(parts)


def _reminder(found: Violation) -> str:
    """Word a violation that does not block, so that it gives no order."""
    problem = found.figures or found.message
    text = f"reminder: {found.fence}: {label(found.contract)}{problem}"
    if found.commit:
        text += f" in commit {found.commit[:10]}"
    if found.waiver and found.waiver.commit:
        return f"{text} ({found.reminder}; commit {found.waiver.commit[:10]})"
    return f"{text} ({found.reminder})"


def source(verdict: Verdict) -> str:
    """Say which contracts were applied, and from what the change was measured."""
    if verdict.base is None:
        return verdict.source
    parts = []
    for contract in verdict.contracts:
        if contract.revision == verdict.base:  # which is named once, at the end
            parts.append(contract.short_source)
        else:
            parts.append(contract.source)
    parts.append(f"measured from {verdict.base}")
    return ", ".join(parts)


def label(contract: Contract) -> str:
    """Return what goes before a line that is about an area, a policy or a task."""
    if contract.label:
        return f"{contract.label}: "
    return ""


def message(found: Violation) -> str:
    """Return a violation's message, with its commit and its reminder."""
    text = label(found.contract) + found.message
    if found.commit:
        text += f" (commit {found.commit[:10]})"
    if found.reminder:
        text += f"; {found.reminder}"
    if found.waiver and found.waiver.commit:
        text += f" (commit {found.waiver.commit[:10]})"
    return text


def held_budgets(verdict: Verdict) -> list[Budget]:
    """Return the budgets that have a limit, and are within it."""
    return [each for each in verdict.budgets if each.limit is not None and each.used <= each.limit]


def budget_used(budget: Budget) -> str:
    return f"{label(budget.contract)}{budget.used} of {budget.limit}"


def remedy_lines(remedy: Remedy) -> list[str]:
    lines = []
    if remedy.command:
        lines.append(f"{remedy.text}: {command_line(remedy.command)}")
    elif remedy.text:
        lines.append(remedy.text)
    hint = waiver_hint(remedy)
    if hint:
        lines.append(hint)
    return lines


def waiver_hint(remedy: Remedy) -> str | None:
    if remedy.waive is None:
        return remedy.waiver_terms or None
    offer = "or waive it"
    if remedy.waiver_terms:
        offer += f" ({remedy.waiver_terms})"
    return f"{offer}, with your own reason: {command_line(remedy.waive)}"


def violations(verdict: Verdict, *, list_files: bool = True) -> Iterator[str]:
    """Yield the lines for each broken rule, blocking ones first. No list or remedy is repeated."""
    lists_shown = set()
    remedies_shown = set()
    blocking_first = sorted(verdict.violations, key=lambda found: not found.blocking)
    for group in _by_rule(blocking_first):
        for found in group[:_MOST_ROWS]:
            mark: Mark = "fail" if found.blocking else "warn"
            yield _fence_line(mark, found.fence, message(found))
            rows = []
            if not found.figures and len(found.paths) > 1:
                rows = first_rows(found.paths, _MOST_ROWS)
            elif found.figures and list_files:
                rows = file_rows(_charges_behind(found), found.contract)
            if tuple(rows) not in lists_shown:
                lists_shown.add(tuple(rows))
                for row in rows:
                    yield _INDENT + row
        if len(group) > _MOST_ROWS:
            yield _INDENT + and_more(len(group) - _MOST_ROWS)
        for line in remedy_lines(group[0].remedy):
            if line not in remedies_shown:
                remedies_shown.add(line)
                yield _INDENT + line


def _charges_behind(found: Violation) -> list[Charge]:
    paths = set(found.paths)
    charges = bill(found.change, found.contract).heaviest_first()
    return [charge for charge in charges if charge.file.path in paths]


def file_rows(charges: Sequence[Charge], contract: Contract) -> list[str]:
    """Return a row for each of the first few files, with its added and deleted lines."""
    names = [" -> ".join(charge.file.paths) for charge in charges[:_MOST_ROWS]]
    longest = max(map(len, names), default=0)
    width = min(longest, _WIDEST_NAME)
    rows = []
    for name, charge in zip(names, charges, strict=False):
        rows.append(f"{name:<{width}}  {describe_charge(charge, contract)}")
    if len(charges) > _MOST_ROWS:
        rows.append(and_more(len(charges) - _MOST_ROWS))
    return rows


def what_is_free(verdict: Verdict) -> list[str]:
    """Say what each budget leaves out, and why; and which moves it does not."""
    lines = []
    for contract, own_bill in verdict.bills:
        savings = [f"free: {describe_saving(saving)}" for saving in own_bill.savings]
        rows = first_rows(savings, _MOST_ROWS, "free part")
        arrivals = [charge.file.path for charge in own_bill.charges if charge.is_new_here]
        if arrivals:
            names = listing(arrivals, _MOST_ROWS)
            rows.append(f"moved in from where it was not counted, so counted as new: {names}")
        lines += [label(contract) + row for row in rows]
    return lines


def describe_saving(saving: Saving) -> str:
    amounts = []
    if saving.files:
        amounts.append(count(saving.files, "file"))
    if saving.lines:
        amounts.append(count(saving.lines, "line"))
    amount = " and ".join(amounts)
    if saving.original is None:
        return f"{amount}, only moved"
    commit = f"commit {saving.commit[:10]}" if saving.commit else "the uncommitted work"
    return f"{amount}, as {commit} is a {saving.reason} of {saving.original[:10]}"


def remarks(verdict: Verdict) -> list[str]:
    """Return the lines that end a report: declared edits, binary files and notices."""
    lines = []
    for edit in verdict.declared_edits:
        declared = f'{edit.path} edit declared: "{edit.entry:.300}"'
        lines.append(_fence_line("pass", "prompt_globs", declared))
    counted = [charge.file for charge in verdict.bill.charges if not charge.is_free]
    binary = [file.path for file in counted if file.content.binary]
    if binary:
        names = listing(binary, _MOST_ROWS)
        lines.append(f"  binary, so counted as no lines: {names}")
    expectations = [each.describe() for each in verdict.changed_expectations]
    lines += [f"  to review: {row}" for row in first_rows(expectations, _MOST_ROWS)]
    for notice in verdict.notices:
        lines.append(f"  note: {notice}")
    return lines


def _fence_line(mark: Mark, fence: str, text: str) -> str:
    return Line.marked(mark, f"{fence:<15}  {text}")


def _by_rule(violations: Sequence[Violation]) -> list[list[Violation]]:
    """Group neighbouring violations of one fence in one contract."""
    groups = groupby(violations, lambda found: (found.fence, id(found.contract)))
    return [list(group) for _, group in groups]


def _own_budgets_spent(verdict: Verdict) -> list[str]:
    """Say how much of each budget is used. One over its limit is told as a violation instead."""
    spent = []
    for budget in verdict.budgets:
        if budget.contract is not verdict.contract:
            continue
        if budget.limit is None:
            spent.append(count(budget.used, budget.unit))
        elif budget.used <= budget.limit:
            spent.append(f"{budget.used} of {count(budget.limit, budget.unit)}")
    return spent


def describe_charge(charge: Charge, contract: Contract) -> str:
    if charge.file.content.binary:
        return "binary"
    added, deleted = counting.added_and_deleted(charge.file, contract)
    if charge.is_new_here:
        added = charge.lines + charge.free_lines
        deleted = 0
    lines = f"+{added}".rjust(4) + f" -{deleted}"
    if charge.free_lines:
        return f"{lines}, {charge.free_lines} free"
    return lines
