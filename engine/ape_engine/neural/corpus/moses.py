"""Moses' punctuation normaliser and tokeniser with their inverses. Codes and addresses stay whole."""

import re
from collections.abc import Iterator
from functools import cache

import regex

from ape_engine.neural.corpus.shield import Shield
from ape_engine.text.codes import show_codes
from ape_engine.text.languages import primary_subtag

_HYPHEN = regex.compile(r"(?<=[\p{L}\p{M}\p{N}])-(?=[\p{L}\p{N}])")
_SPLIT_HYPHEN = re.compile(r" ?(?<!\S)@-@(?!\S) ?")
_MARK = regex.compile(r"[\p{M}\u00ad\u200c\u200d]")
_TAG = re.compile(r"<(/?)([\w:.-]+)[^<>]*(?<!/)>")

# Moses' own tokens, which it would cut again in a second run.
_ELISION = r"(?<!\S)[^\W\d_]+'(?= [^\W\d_])"
_CLITICS = {"en": r"(?<=\w )'(?i:s|t|d|m|re|ve|ll)(?!\S)", "fr": _ELISION, "it": _ELISION}

# sacremoses' Czech detokeniser joins numbers that stand apart, and raises on `' - li`.
_DETOKENISED_AS = {"cs": "sk"}


class Moses:
    def __init__(self, language: str) -> None:
        """`language` is any BCP 47 tag. An empty one gets the English rules."""
        from sacremoses import MosesDetokenizer, MosesPunctNormalizer, MosesTokenizer

        name = primary_subtag(language) or "en"
        # Its rule for numbers would turn a German thousand, 1 000, into the decimal 1,000.
        rules = MosesPunctNormalizer(name, norm_numbers=False).substitutions
        self._rules = [(re.compile(pattern), replacement) for pattern, replacement in rules]
        self._tokeniser = MosesTokenizer(name)
        self._detokeniser = MosesDetokenizer(_DETOKENISED_AS.get(name, name))
        self._letters = frozenset(self._tokeniser.IsAlnum)
        self._finished = re.compile(_CLITICS.get(name, "(?!)") + r"|(?<!\S)@-@(?!\S)")

    def normalise(self, text: str) -> str:
        shield = Shield(text)
        text = shield.text
        for pattern, replacement in self._rules:
            text = pattern.sub(replacement, text)
        return shield.lifted(text.strip())

    def tokenise(self, text: str, aggressive: bool = False) -> str:
        """Nothing is escaped. Paired codes become tokens, and other placeholders stay with their word."""
        shield = Shield(text, self._uncut(text))
        apart = shield.replaced(shield.text, {word: f" {word} " for word in _paired(shield)})
        tokens = " ".join(self._tokeniser.tokenize(apart, escape=False))
        return shield.lifted(_HYPHEN.sub(" @-@ ", tokens) if aggressive else tokens)

    def detokenise(self, text: str) -> str:
        shield = Shield(join_hyphens(text))
        text = self._detokeniser.detokenize(shield.text.split(), unescape=False)
        for word, closes in _paired(shield).items():
            text = text.replace(f" {word}" if closes else f"{word} ", word)
        return shield.lifted(text)

    def _uncut(self, text: str) -> Iterator[tuple[int, int]]:
        if "'" in text or "@" in text:
            yield from (found.span() for found in self._finished.finditer(text))
        if not text.isascii():  # Moses takes most combining marks and joiners for punctuation
            yield from (found.span() for found in _MARK.finditer(text) if found[0] not in self._letters)


@cache
def moses(language: str) -> Moses:
    return Moses(language)


def split_hyphens(text: str) -> str:
    """The aggressive step alone, for text that is tokenised already."""
    if "-" not in text:
        return text
    shield = Shield(text)
    return shield.lifted(_HYPHEN.sub(" @-@ ", shield.text))


def join_hyphens(text: str) -> str:
    return _SPLIT_HYPHEN.sub("-", text) if "@-@" in text else text


def _paired(shield: Shield) -> dict[str, bool]:
    """The words that hide half of a pair of codes or tags, and whether that is the closing half."""
    tags = {word: tag for word, text in shield.hidden.items() if (tag := _TAG.fullmatch(show_codes(text)))}
    closed = {tag[2] for tag in tags.values() if tag[1]}
    return {word: bool(tag[1]) for word, tag in tags.items() if tag[2] in closed}
