"""Commands quoted for the shell that they will be pasted into."""

import re
import shlex
import sys
from collections.abc import Iterable

ON_WINDOWS = sys.platform == "win32"
_BARE = re.compile(r"[\w+=:./\\-]+", re.ASCII)
_EXPANDED_IN_DOUBLE_QUOTES = re.compile(r'["“”„$`%]|\\$')
_SINGLE_QUOTE = re.compile("['‘’‚‛]")


def join(words: Iterable[str]) -> str:
    return " ".join(map(quote, words))


def quote(word: str) -> str:
    """On Windows, double quotes suit both shells. Where they would not do, it is PowerShell's."""
    if not ON_WINDOWS:
        return shlex.quote(word)
    if _BARE.fullmatch(word):
        return word
    if not _EXPANDED_IN_DOUBLE_QUOTES.search(word):
        return f'"{word}"'
    return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", word) + "'"
