"""Rows as aligned columns."""

from collections.abc import Sequence

from git_fence.report.escape import plain


def table(rows: Sequence[Sequence[object]], indent: str = "") -> list[str]:
    cells = [["-" if cell is None else plain(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return [indent + "  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]
