"""Finds what a translation must carry over untouched: inline codes, tags and variables typed as text."""

import re
from collections.abc import Container, Iterable, Iterator

from ape_engine.text.addresses import address_spans
from ape_engine.text.codes import CODE_RANGE

BLANK = "\0"  # stands for a masked character; XML cannot hold it

# HTML, OmegaT's <g0> and i18next's <0>, then Phrase's {b>, <b} and {1}.
TAG = (
    r"""</?(?a:[A-Za-z][\w:.-]*+|\d{1,2})"""
    r"""(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"<>]*+"|'[^'<>]*+'|[^\s"'<>]++))*+\s*+/?>"""
    r"|\{(?a:[\w^]{1,4})>|<(?a:[\w^]{1,4})\}|\{\d++\}"
)

_SIZE = r"(?:\d{1,3}|\*)?(?:\.(?:\d{1,3}|\*))?(?:hh|h|ll|l|q|z|j|t|L)?"
_CONVERSION = "[@diuoxXfFeEgGcsSp]"
_LOWER = "[a-zß-öø-ž]"
_PRINTF = "|".join(
    (
        r"%#@\w++@|%%",
        rf"%(?:\d{{1,2}}\$|\([\w.-]++\))[-+#0,]?{_SIZE}(?:{_CONVERSION}|r)",
        r"%(?:[A-Z][A-Z_\d]++|[A-Za-z][A-Za-z_\d]{3,}+)%",
        # After a number a percent sign often takes an ending: 100%ig, 10%-os, 5 %de. A unit may follow %d.
        rf"(?<!\d)(?<!\d\s)%[-+#0,]?{_SIZE}{_CONVERSION}(?!{_LOWER}{{3}})",
        rf"%{_SIZE}[@dsf](?!{_LOWER})",
        r"%L?[1-9](?![\d$]|[.,]\d|['’](?!s\b)\w)",  # Qt's %1, but not Turkish for 5 percent: %5'i, %5,5
    )
)
_BRACES = (
    r"\{\{\{[^{}]{1,200}+\}\}\}|\{\{[^{}]{1,200}+\}\}|\{%[^{}%]{1,200}+%\}|\{ *+\$[\w-]++ *+\}"
    r"|\{\d++:[^{}]++\}"
    r"|[$%#]?\{(?:\w[\w.\[\]-]*+)?(?:![rsa])?(?::[^{}\s]*+|\s*+,\s*+(?:-?\d|number|date|time)[^{}]*+)?\}"
    r"|\$[A-Z][A-Z_\d]++\$"
)
_ENTITY = r"&(?:[A-Za-z][A-Za-z\d]{1,9}|#\d{1,7}|#x[\dA-Fa-f]{1,6});"

_START = rf"[{CODE_RANGE}<{{%&\\$#]"
_POSSIBLE = re.compile(_START)
_SIMPLE = re.compile(rf"(?={_START})(?:[{CODE_RANGE}]|{_BRACES}|{TAG}|{_PRINTF}|{_ENTITY}|\\[nrt])")
_WINDOWS_PATH = re.compile(r"(?<![\w%$])[A-Za-z]:\\|\\\\\w|\\(?![nrtu])[^\W\d]|%\w++%\\|(?<!\S)\.\.?\\")
_URL_ESCAPE = re.compile(r"%[\dA-Fa-f]{2}")
_ONE_WORD_TAG = re.compile(r"<([A-Za-z_-]+)>")
_UNPAIRED_TAGS = frozenset({"br", "hr", "li", "p"})

_ICU_HEAD = re.compile(
    r"\{\s*+[\w.]++\s*+,\s*+(?:plural|select|selectordinal)\s*+,\s*+(?:offset:\s*+\d++\s++)?=?[\w-]++\s*+\{"
)
_ICU_JOINT = re.compile(r"\}\s*+=?[\w-]++\s*+\{")
_ICU_END = re.compile(r"\}\s*+\}")
_ICU_STOP = re.compile(f"{_START}|}}")

PLURAL_FORMS = frozenset({"zero", "one", "two", "few", "many", "other"})


def placeholder_spans(text: str) -> list[tuple[int, int]]:
    """The start and end of each placeholder, in order.

    The skeleton of an ICU message counts piece by piece (`{n, plural, one {`, `#`, `} other {`, `}}`),
    which leaves the words of its branches open to correction.
    """
    if not _POSSIBLE.search(text):
        return []
    text = _without_lookalikes(text)
    if is_icu_message(text):
        return list(_icu_spans(text))
    return [found.span() for found in _SIMPLE.finditer(text)]


def placeholders(text: str) -> list[str]:
    return [text[start:end] for start, end in placeholder_spans(text)]


def is_icu_message(text: str) -> bool:
    """Whether `text` chooses among branches, by plural form or by keyword."""
    return "{" in text and bool(_ICU_HEAD.search(text))


def is_icu_skeleton(placeholder: str) -> bool:
    return placeholder == "#" or placeholder[0] == "}" or placeholder[-1] == "{"


def may_be_prose(placeholder: str, others: Container[str]) -> bool:
    """`<name>` and `<Enter>` are words in brackets, open to translation, unless `others` closes them."""
    tag = _ONE_WORD_TAG.fullmatch(placeholder)
    return bool(tag and tag[1].lower() not in _UNPAIRED_TAGS and f"</{tag[1]}>" not in others)


def prose(text: str) -> str:
    """`text` with its placeholders and addresses masked by `BLANK`, so that positions still hold."""
    return masked(masked(text, address_spans(text)), placeholder_spans(text))


def masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`text` with `BLANK` over the spans, which are in order and apart."""
    pieces: list[str] = []
    position = 0
    for start, end in spans:
        pieces += text[position:start], BLANK * (end - start)
        position = end
    return "".join(pieces) + text[position:]


def _without_lookalikes(text: str) -> str:
    r"""Masks the `\n` of `C:\new` and the `%20s` of `https://example.com/my%20site`."""
    if "\\" in text and _WINDOWS_PATH.search(text):
        text = text.replace("\\", BLANK)
    if "%" in text:
        escapes = (found for span in address_spans(text) for found in _URL_ESCAPE.finditer(text, *span))
        text = masked(text, (found.span() for found in escapes))
    return text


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
