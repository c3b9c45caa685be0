"""Tells text that is plainly not in its language. In doubt the text passes: names and code have none."""

import re
from functools import cache
from typing import TYPE_CHECKING

import regex

from ape_engine.text.languages import language
from ape_engine.text.placeholders import prose
from ape_engine.text.tokens import UNSPACED_SCRIPTS

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier  # type: ignore[import-untyped]

_SCRIPTS = {"Hans": "Han", "Hant": "Han", "Hanb": "Han Bopo", "Jpan": "Han Hira Kana", "Kore": "Hang Han"}
_LABELS = {"nb": "no", "fil": "tl"}  # where the identifier's name differs
_LETTER = regex.compile(r"\p{L}")
_DENSE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
_DENSE_LETTERS = 3  # letters that one such character is worth
_FEWEST_FOREIGN = 4  # letters; fewer are symbols, such as μ and Ω

# Capitalised words are left out, since names and labels are often foreign by right.
_COMMON_WORD = regex.compile(
    rf"(?<!\S)[[\p{{Ll}}\p{{Lo}}\p{{M}}]--[{UNSPACED_SCRIPTS}]]{{2,}}+(?=[.,:;!?]?(?!\S))", regex.V1
)
_CODE = re.compile(r"[={}_\\|]|\w\(|\( \)|(?<!\S)--?[a-z]")
_FEWEST_WORDS = 5
_ODDS = 50  # how much likelier another language must be


class LanguageCheck:
    def __init__(self, tag: str) -> None:
        wanted = language(tag)
        self._label = _LABELS.get(wanted.name, wanted.name)
        self._latin = wanted.script == "Latn"
        own = "".join(rf"\p{{scx={name}}}" for name in _SCRIPTS.get(wanted.script, wanted.script).split())
        try:
            self._foreign = regex.compile(rf"[\p{{L}}--[\p{{Latin}}\p{{Common}}{own}]]", regex.V1)
        except regex.error:  # a script that Unicode does not tell apart, such as Fraktur
            self._foreign = regex.compile("(?!)")

    def wrong_script(self, text: str) -> bool:
        """Whether most of it is in a third script. Latin is at home in every language."""
        if text.isascii() or not (foreign := "".join(self._foreign.findall(text))):
            return False
        weight = _weight(foreign)
        return weight >= _FEWEST_FOREIGN and 2 * weight > _weight(prose(text))

    def wrong_language(self, text: str) -> bool:
        if text.count(" ") < _FEWEST_WORDS - 1 or _CODE.search(text := prose(text)):
            return False
        words = _COMMON_WORD.findall(text)
        if not self._latin and any(letter > "\u036f" for letter in _LETTER.findall(text)):
            words = [word for word in words if word[0] > "\u036f"]  # Latin words are quoted here
        if len(words) < _FEWEST_WORDS:
            return False
        common = " ".join(words)
        best, confidence = identifier().classify(common)
        if best == self._label:
            return False
        return bool(confidence > _ODDS * dict(identifier().rank(common)).get(self._label, 1.0))


def _weight(text: str) -> int:
    return len(_LETTER.findall(text)) + (_DENSE_LETTERS - 1) * len(_DENSE.findall(text))


@cache
def identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
