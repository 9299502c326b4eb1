"""Keep users' text as text: in a terminal, a shell command and Markdown."""

import re


def plain(text: str) -> str:
    """Control characters, direction overrides and undecodable bytes become visible escapes."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape(char) for char in text)


def _escape(char: str) -> str:
    if "\udc80" <= char <= "\udcff":
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode()


def shell(word: str) -> str:
    """One shell word. Unprintable characters need the $'...' of bash and zsh."""
    if word.isprintable():
        import shlex

        return shlex.quote(word)
    raw = word.encode("utf-8", "surrogateescape")
    safe = (chr(b) if 32 <= b < 127 and b not in b"'\\!" else f"\\x{b:02x}" for b in raw)
    return f"$'{''.join(safe)}'"


def markdown(text: str) -> str:
    """One line with no markup, HTML, links, mentions or issue references."""
    text = plain(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = re.sub(r"[\\`*_\[\]()|~!$]", r"\\\g<0>", text)
    # A zero-width space stops what a forge would link by itself.
    return re.sub(r"(?i)[@#]|:(?=[/\w])|www(?=\.)|\bgh(?=-\d)", "\\g<0>\u200b", text)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
