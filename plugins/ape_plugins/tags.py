"""Carries a segment's tags through clients and MT engines that each spell them their own way."""

import re
from collections import Counter
from html import escape
from html.parser import HTMLParser

from ape_engine.text.codes import MAX_CODES, Kind, code, number_of
from ape_engine.text.tags import ANY_TAG, tag_kind, tags

_WORDS = {Kind.OPEN: "TAGPAIRSTART", Kind.CLOSE: "TAGPAIREND", Kind.ALONE: "PLACEHOLDER"}
# The space inside a pair only parts the word from the text, and the connectors drop it again.
_WORD = re.compile(r"\b(?:TAGPAIRSTART\b ?|PLACEHOLDER\b)| ?\bTAGPAIREND\b")
_KINDS = {word: kind for kind, word in _WORDS.items()}
_LEADING = re.compile(f"(?:{ANY_TAG.pattern})*")


def from_words(text: str, source: str | None = None) -> str:
    """OPUS-CAT's words as inline codes. In a translation they stand for its `source`'s tags, in order."""
    waiting = {kind: [tag for tag in tags(source or "") if tag_kind(tag) is kind] for kind in Kind}
    closers, unclosed = _closers(tags(source or "")), list[str]()
    numbers = iter(range(1, MAX_CODES))

    def tag(found: re.Match[str]) -> str:
        kind = _KINDS[found[0].strip()]
        if kind is Kind.CLOSE and unclosed:
            return unclosed.pop()
        if source is None:
            made = code(kind, next(numbers, MAX_CODES))
            closer = code(Kind.CLOSE, number_of(made))
        else:
            made = waiting[kind].pop(0) if waiting[kind] else ""
            closer = closers.get(made, "")
        if kind is Kind.OPEN and (closer or source is None):
            unclosed.append(closer)
        return made

    return _WORD.sub(tag, text)


def as_words(text: str, pattern: re.Pattern[str] = ANY_TAG) -> str:
    """Each word must stand apart from letters, or the connector will not find it."""

    def word(found: re.Match[str]) -> str:
        kind, before, after = tag_kind(found[0]), text[: found.start()][-1:], text[found.end() :]
        is_tag_next = bool(pattern.match(after))
        left = kind is Kind.CLOSE or before.isalnum() or before == "_"
        right = kind is Kind.OPEN or after[:1].isalnum() or after[:1] == "_"
        right |= is_tag_next and tag_kind(pattern.findall(after)[0]) is not Kind.CLOSE
        return " " * left + _WORDS[kind] + " " * right

    return pattern.sub(word, text)


def _closers(own: list[str]) -> dict[str, str]:
    return {own[opening]: own[closing] for opening, closing in _pairs(own).items()}


def _pairs(own: list[str]) -> dict[int, int]:
    """The position of each opening tag that is closed, with that of its closing one."""
    pairs, unclosed = {}, []
    for position, tag in enumerate(own):
        if tag_kind(tag) is Kind.OPEN:
            unclosed.append(position)
        elif tag_kind(tag) is Kind.CLOSE and unclosed:
            pairs[unclosed.pop()] = position
    return pairs


def as_markup(source: str) -> str:
    """Well-formed both as XML and as HTML."""
    own = tags(source)
    pairs, texts = _pairs(own), ANY_TAG.split(source)
    marks = [
        f'<span id="{n}">' if n in pairs else "</span>" if n in pairs.values() else f'<img id="{n}"/>'
        for n in range(len(own))
    ]
    return "".join(escape(text, quote=False) + mark for text, mark in zip(texts, [*marks, ""], strict=True))


class _Unmarker(HTMLParser):
    def __init__(self, own: list[str]) -> None:
        super().__init__()
        self._tags = {str(n): tag for n, tag in enumerate(own)}
        self._closers = {str(opening): own[closing] for opening, closing in _pairs(own).items()}
        self._unclosed: list[str] = []
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        number = dict(attrs).get("id") or ""
        self.parts.append(self._tags.get(number, ""))
        if tag == "span":
            self._unclosed.append(self._closers.get(number, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag == "span" and self._unclosed:
            self.parts.append(self._unclosed.pop())

    def handle_data(self, data: str) -> None:
        self.parts.append(data)


def from_markup(markup: str, source: str) -> str:
    parser = _Unmarker(tags(source))
    parser.feed(markup)
    parser.close()
    return "".join(parser.parts)


def with_tags_of(source: str, mt: str) -> str:
    """Where an engine lost or doubled a tag, those that open the source open the MT, and the rest end it."""
    own = tags(source)
    if Counter(own) == Counter(tags(mt)):
        return mt
    leading = _LEADING.match(source)
    head = tags(leading[0] if leading else "")
    return "".join([*head, re.sub("  +", " ", ANY_TAG.sub("", mt)).strip(), *own[len(head) :]])


def numbered(source: str) -> str:
    """The source with a code of its own for each tag: the same whichever tool tagged it."""
    numbers = iter(range(1, MAX_CODES))
    return ANY_TAG.sub(lambda tag: code(tag_kind(tag[0]), next(numbers, MAX_CODES)), source)
