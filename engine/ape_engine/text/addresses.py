"""Web and e-mail addresses in running text."""

import re

# ASCII only: where words have no spaces, nothing else shows where an address ends.
_ADDRESS = re.compile(
    r"(?:\b(?:https?|ftps?|file)://|\bwww\.)[\w~:/?#@!$&*+,;=.%-]*[\w/=#]"
    r"|(?<![\w.+-])[\w.+-]++@[A-Za-z\d-]+(?:\.[A-Za-z\d-]+)+",
    re.ASCII | re.IGNORECASE,
)


def address_spans(text: str) -> list[tuple[int, int]]:
    if "://" not in text and "@" not in text and "ww." not in text.lower():
        return []
    return [found.span() for found in _ADDRESS.finditer(text)]
