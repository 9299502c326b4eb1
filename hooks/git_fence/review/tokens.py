"""An estimate of tokens that errs high. The model is unknown, so its tokenizer is too."""

import re

# Hashes and base64 cost up to a token a character; words and indentation cost far less.
_PIECES = re.compile(r"([A-Za-z0-9]*[0-9][A-Za-z0-9]*)|( ?[A-Z]?[a-z]+)|(.)", re.DOTALL)


def estimate(text: str) -> int:
    total = 0
    for mixed, word, other in _PIECES.findall(text):
        if word:
            total += (len(word) * 2 + 2) // 3 if len(word) > 12 else (len(word) + 1) // 2
        else:
            total += len((mixed or other).encode(errors="replace"))
    return total
