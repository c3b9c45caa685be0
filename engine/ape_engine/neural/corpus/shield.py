"""Hides what no step may change behind made-up words, and brings it back."""

import re
from collections.abc import Iterable

from ape_engine.text.addresses import address_spans
from ape_engine.text.placeholders import placeholder_spans


class Shield:
    """`text` has a capitalised word in place of each code, placeholder, address and span of `more`."""

    def __init__(self, text: str, more: Iterable[tuple[int, int]] = ()) -> None:
        self.text = text
        self.hidden: dict[str, str] = {}
        self._stem = "QZ"
        if spans := [*placeholder_spans(text), *address_spans(text), *more]:
            self._hide(text, spans)

    def _hide(self, text: str, spans: list[tuple[int, int]]) -> None:
        while self._stem in text:
            self._stem += "Z" * len(self._stem)
        pieces, reached = list[str](), 0
        for start, end in sorted(spans):
            if end > reached:
                word = f"{self._stem}{len(self.hidden)}X"
                self.hidden[word] = text[max(start, reached) : end]
                pieces += text[reached:start], word
                reached = end
        self.text = "".join(pieces) + text[reached:]

    def covers(self, word: str) -> bool:
        """Whether a word of `text` hides anything."""
        return bool(self.hidden) and self._stem in word

    def lifted(self, text: str) -> str:
        """What a step made of `text`, with all that was hidden back in place."""
        return self.replaced(text, self.hidden)

    def replaced(self, text: str, replacements: dict[str, str]) -> str:
        if not replacements:
            return text
        return re.sub(rf"{self._stem}\d+X", lambda found: replacements.get(found[0], found[0]), text)
