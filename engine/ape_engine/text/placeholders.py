"""Finds what a translation must carry over untouched: inline codes, tags and variables typed as text."""

import re
from collections.abc import Iterator

from ape_engine.text.codes import CODE_RANGE

# HTML and OmegaT's <g0>, then Phrase's {b>, <b} and {1}.
TAG = (
    r"""</?[A-Za-z][\w:.-]*(?:\s+[\w:.-]+\s*=\s*(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*\s*/?>"""
    r"|\{[\w^]{1,4}>|<[\w^]{1,4}\}|\{\d+\}"
)
_PRINTF = (
    r"%#@\w+@|%%|%(?:\d+\$|\(\w+\))?[-+#0]?(?:\d+|\*)?(?:\.(?:\d+|\*))?(?:hh|h|ll|l|q|z|j|t|L)?"
    r"(?:@|[diuoxXfFeEgGcsSpr](?![^\W\d_a-zA-Z]|[a-z]{2}))|%\d+(?![\w$])|%[A-Z][A-Z_\d]+%"
)
_BRACES = r"\{\{[^{}]{1,80}\}\}|[$%#]?\{[\w.\[\]-]*(?:![rsa])?(?::[^{}\s]*|\s*,\s*(?:-?\d|number|date|time)[^{}]*)?\}"
_ESCAPE = r"&(?:[A-Za-z]\w{1,9}|#\d+|#x[\dA-Fa-f]+);|(?<![\\:])\\[nt](?![a-z]*\\)"

_SIMPLE = re.compile(f"[{CODE_RANGE}]|{TAG}|{_PRINTF}|{_BRACES}|{_ESCAPE}")
_POSSIBLE = re.compile(rf"[{CODE_RANGE}<{{%&\\]")
_ICU_HEAD = re.compile(
    r"\{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,\s*(?:offset:\s*\d+\s+)?=?[\w-]+\s*\{"
)
_ICU_JOINT = re.compile(r"\}\s*=?[\w-]+\s*\{")
_ICU_END = re.compile(r"\}\s*\}")
_ICU_STOP = re.compile(rf"[{CODE_RANGE}<{{}}%&\\#$]")


def placeholder_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each placeholder, in order.

    The skeleton of an ICU message counts piece by piece (`{n, plural, one {`, `#`, `} other {`, `}}`),
    which leaves the words of its branches open to correction.
    """
    if not _POSSIBLE.search(text):
        return []
    if "{" in text and _ICU_HEAD.search(text):
        return list(_icu_spans(text))
    return [found.span() for found in _SIMPLE.finditer(text)]


def placeholders(text: str) -> list[str]:
    return [text[start:end] for start, end in placeholder_spans(text)]


def _icu_spans(text: str) -> Iterator[tuple[int, int]]:
    depth = position = 0
    while stop := _ICU_STOP.search(text, position):
        start = stop.start()
        if found := _ICU_HEAD.match(text, start):
            depth += 1
        elif depth and (found := _ICU_END.match(text, start)):
            depth -= 1
        elif depth and stop[0] == "#":
            found = stop
        else:
            found = (_ICU_JOINT.match(text, start) if depth else None) or _SIMPLE.match(text, start)
        position = found.end() if found else start + 1
        if found:
            yield start, position
