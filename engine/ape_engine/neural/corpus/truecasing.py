"""Gives the first word of each sentence the case that it has elsewhere, and takes that back.

Moses also recases rare forms inside a sentence, which no detruecaser can undo and which would hide
a post-editor's corrections of case. Here only a capital that `detruecase` puts back is ever lowered.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from sacremoses import MosesDetruecaser, MosesTruecaser

from ape_engine.errors import ApeError
from ape_engine.formats.plain import write_lines
from ape_engine.formats.reading import explained
from ape_engine.neural.corpus.shield import Shield

_DETRUECASER = MosesDetruecaser()
_ENDS = frozenset(".?!")  # Moses adds the colon, and so would capitalise every list
_OPENERS = frozenset({*_DETRUECASER.DELAYED_SENT_START, *"„“‚‘«»¿¡"})


class Truecaser:
    def __init__(self, path: Path) -> None:
        """`path` is a model in Moses' format."""
        try:
            with explained(path):
                self._moses = MosesTruecaser(str(path))
        except ValueError as error:
            raise ApeError(f"{path}: is not a truecaser ({error}). Delete it to train a new one.") from error
        self._usual = lru_cache(maxsize=1 << 14)(self._usual_form)

    def truecase(self, text: str) -> str:
        return _at_sentence_starts(text, self._usual)

    def _usual_form(self, word: str) -> str:
        usual: str = self._moses.truecase(word, return_str=True)
        return usual if _capitalised(usual) == word else word


def train_truecaser(lines: Iterable[str], path: Path) -> None:
    """Counts the forms of tokenised `lines` one line at a time, where sacremoses would hold every token."""
    weigh = MosesTruecaser().learn_truecase_weights
    forms = Counter(form for line in lines for _, form, _ in weigh(line.split()))
    write_lines(path, _model_lines(forms))


def detruecase(text: str) -> str:
    return _at_sentence_starts(text, _capitalised)


def _capitalised(word: str) -> str:
    """Leaves `iPhone` alone."""
    return str(_DETRUECASER.detruecase(word, return_str=True)) if word.islower() else word


def _at_sentence_starts(text: str, recase: Callable[[str], str]) -> str:
    shield = Shield(text)
    words, starts = shield.text.split(" "), True
    for place, word in enumerate(words):
        if not word or word in _OPENERS:
            continue
        if starts and word.isprintable() and not shield.covers(word):
            words[place] = recase(word)
        starts = word in _ENDS
    return shield.lifted(" ".join(words))


def _model_lines(forms: Counter[str]) -> Iterator[str]:
    """`the (7/9) The (2)`"""
    words: dict[str, list[str]] = {}
    for form, _ in forms.most_common():
        words.setdefault(form.lower(), []).append(form)
    for best, *others in words.values():
        total = forms[best] + sum(forms[form] for form in others)
        yield " ".join([f"{best} ({forms[best]}/{total})", *(f"{form} ({forms[form]})" for form in others)])
