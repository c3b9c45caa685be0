"""How many edits a change to the MT saved the translator: what the judge predicts."""

import re

from rapidfuzz.distance import Levenshtein

# Words much as TER counts them: hyphens and apostrophes stay inside, Chinese goes by character.
_APART = r"!-&(-,./:-@\[-`{-~\u3000-\u303f\u3400-\u9fff\uff01-\uff0f\uff1a-\uff20"
_WORD = re.compile(rf"[^\s{_APART}]+|\S")


class Gain:
    def __init__(self, mt: str, pe: str) -> None:
        self._mt, self._pe, self._pe_words = mt, pe, _WORD.findall(pe)
        self._mt_words = _WORD.findall(mt)
        self._before = Levenshtein.distance(self._mt_words, self._pe_words)

    def of(self, text: str) -> int:
        """Words saved by `text` in the MT's place. A change of spacing alone counts as one."""
        words = _WORD.findall(text)
        if words != self._mt_words:
            return self._before - Levenshtein.distance(words, self._pe_words)
        saved = Levenshtein.distance(self._mt, self._pe) - Levenshtein.distance(text, self._pe)
        return (saved > 0) - (saved < 0)
