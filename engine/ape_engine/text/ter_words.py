"""TER's words, cut where Tercom's normaliser cuts them, and their places in the original string."""

import re

Span = tuple[int, int]

# Order matters: `&amp;lt;` is read as `<`, but `&amp;quot;` stays an entity.
_REWRITES = (("\n-", ""), ("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))
_SYMBOL = re.compile(r"""([!"#$%&()*+/:;<=>?@\[\\\]^_`{|}~])""")
_STOPS = re.compile(r"[.,]+")
_LAST_TO_SPLIT = re.compile(
    r"((?<=[0-9])-"
    r"|[\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"  # Han, but no kana
    r"\u3001\u3002\u3008-\u3011\u3014-\u301f\u30fb\uff01\uff02\uff08\uff09\uff0c\uff0e\uff1a\uff1b\uff1f"
    r"\uff61-\uff65])"
)
_SPLITS_AGAIN = re.compile(r"'s| [.,][0-9]")
_DIGITS = frozenset("0123456789")


def ter_words(text: str, tokenised: bool = False) -> list[str]:
    if tokenised:
        return text.split()
    text = text.rstrip()
    for old, new in _REWRITES:
        text = text.replace(old, new)
    text = " ".join(_SYMBOL.split(text.replace("\n", " ") + " ")).replace("'s ", " 's ")
    return " ".join(_LAST_TO_SPLIT.split(_STOPS.sub(_space_stops, text))).split()


def reference_words(text: str, tokenised: bool = False) -> list[str]:
    """sacrebleu normalises a reference twice, so `Ann's.` is three words there and two in a hypothesis."""
    words = ter_words(text, tokenised)
    if not tokenised and _SPLITS_AGAIN.search(once := " ".join(words)):
        return ter_words(once)
    return words


def _space_stops(run: re.Match[str]) -> str:
    """Sets full stops and commas apart, except inside a number.

    Tercom reads a run of them in pairs, so the last of `a..5` also stays with its digit.
    """
    stops, start, end = run[0], run.start(), run.end()
    apart = " ".join(stops)
    after_digit = run.string[start - 1 : start] in _DIGITS
    if run.string[end : end + 1] not in _DIGITS or after_digit != len(stops) % 2:
        return f" {apart} "
    return stops if len(stops) == 1 else f" {apart}"


def word_spans(text: str, words: list[str], tokenised: bool = False) -> tuple[Span, ...]:
    """Where each of `words`, which were cut from `text`, stands in it."""
    origins = None
    if not tokenised and ("&" in text or "\n-" in text):
        text, origins = _rewrite(text)
    spans, end = [], 0
    for word in words:
        start = text.index(word, end)
        end = start + len(word)
        spans.append((start, end))
    if origins is None:
        return tuple(spans)
    return tuple((origins[start][0], origins[end - 1][1]) for start, end in spans)


def _rewrite(text: str) -> tuple[str, list[Span]]:
    """The text as the normaliser reads it, and the original span of each of its characters."""
    origins = [(index, index + 1) for index in range(len(text))]
    for old, new in _REWRITES:
        kept, position = [], 0
        for found in re.finditer(re.escape(old), text):
            kept += origins[position : found.start()]
            position = found.end()
            kept += [(origins[found.start()][0], origins[position - 1][1])] * len(new)
        text, origins = text.replace(old, new), kept + origins[position:]
    return text, origins
