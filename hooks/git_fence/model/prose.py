"""Put numbers and lists into words."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """Return "1 file" or "2 files"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number} {noun}s"


def and_more(left_out: int, noun: str = "") -> str:
    """Return "and 2 more", or with a noun "and 2 more files"."""
    if noun:
        return f"and {count(left_out, f'more {noun}')}"
    return f"and {left_out} more"


def listing(names: Sequence[str], most: int) -> str:
    """Return "a, b, c", or "a, b and 3 more" if there are more than `most`."""
    shown = ", ".join(names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} {and_more(len(names) - most)}"


def first_rows(rows: Sequence[str], most: int, noun: str = "", indent: str = "") -> list[str]:
    """Return at most `most` rows, and then one that counts the rest."""
    shown = list(rows[:most])
    if len(rows) > most:
        shown.append(indent + and_more(len(rows) - most, noun))
    return shown


def joined(names: Sequence[str], word: str = "and") -> str:
    """Return "a", "a and b" or "a, b and c"."""
    *others, last = names
    if others:
        return f"{', '.join(others)} {word} {last}"
    return last
