"""Tags in whatever form a tool writes them, so that what was learned in one tool serves in another."""

import re
import unicodedata

from ape_engine.text.codes import CODE, CODE_RANGE, MAX_CODES, Kind, code, kind_of
from ape_engine.text.placeholders import TAG

ANY_TAG = re.compile(f"[{CODE_RANGE}]|{TAG}")


def tag_kind(tag: str) -> Kind:
    if CODE.match(tag):
        return kind_of(tag)
    if tag.startswith("</") or (tag[0], tag[-1]) == ("<", "}"):
        return Kind.CLOSE
    return Kind.OPEN if tag.endswith(">") and not tag.endswith("/>") else Kind.ALONE


def opens(word: str) -> bool:
    return bool(ANY_TAG.fullmatch(word)) and tag_kind(word) is Kind.OPEN


def closes(word: str) -> bool:
    return bool(ANY_TAG.fullmatch(word)) and tag_kind(word) is Kind.CLOSE


def tags(text: str) -> list[str]:
    return ANY_TAG.findall(text)


def neutral(source: str) -> str:
    """The source with each tag reduced to its kind: equal for one sentence as any tool tags it."""
    return ANY_TAG.sub(lambda tag: code(tag_kind(tag[0]), MAX_CODES), source)


def rebind(translation: str, its_source: str, source: str) -> str:
    """A past translation with the tags of `source`, which is `its_source` as another tool tags it."""
    counterparts: dict[str, list[str]] = {}
    for old, new in zip(tags(its_source), tags(source), strict=True):
        counterparts.setdefault(old, []).append(new)

    def bound(tag: re.Match[str]) -> str:
        waiting = counterparts.get(tag[0], [tag[0]])
        return waiting.pop(0) if len(waiting) > 1 else waiting[0]

    return ANY_TAG.sub(bound, translation)


def plain(text: str) -> str:
    """`text` as a person would type it: no tags, and single spaces."""
    return " ".join(unicodedata.normalize("NFC", ANY_TAG.sub("", text)).split())
