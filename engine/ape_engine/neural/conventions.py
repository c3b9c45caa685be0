"""How a model's training text was written, and how to write any segment that way and back."""

from collections.abc import Sequence
from dataclasses import dataclass

from ape_engine.neural.corpus.moses import join_hyphens, moses, split_hyphens
from ape_engine.neural.vocabulary import Vocabulary
from ape_engine.text.codes import CODE, Kind, kind_of
from ape_engine.text.scores import looks_tokenised

_TRUECASED = 0.25  # the share of sentences that open with a small letter


@dataclass(frozen=True, slots=True)
class Conventions:
    """Of one language's side of a corpus."""

    language: str = ""  # where it is known
    tokenised: bool = False
    hyphens_split: bool = False
    truecased: bool = False

    @classmethod
    def of(cls, lines: Sequence[str], language: str) -> "Conventions":
        if not looks_tokenised(lines):
            return cls(language)
        sentences = [line for line in lines if line.endswith(" .")]
        small = sum(line[0].islower() for line in sentences)
        return cls(
            language, True, any(" @-@ " in line for line in lines), small > _TRUECASED * len(sentences)
        )


class View:
    """One segment as a model sees it: without inline codes, and in the conventions of its training text."""

    def __init__(self, text: str, conventions: Conventions, vocabulary: Vocabulary) -> None:
        self._conventions, self._vocabulary = conventions, vocabulary
        bare = _bare(text)
        self._is_natural = conventions.tokenised and not _is_tokenised(bare, conventions.language)
        self._has_split_hyphens = " @-@ " in bare
        self._is_recased = conventions.truecased and self._is_natural and bare[:1].isupper()
        self.pieces, self.characters = self.encode(text), len(bare.replace(" ", "")) + 1

    def encode(self, text: str) -> list[int]:
        """`text` is this segment or a variant of it."""
        text = _bare(text)
        if self._is_natural:
            text = moses(self._conventions.language).tokenise(text)
        if self._conventions.hyphens_split:
            text = split_hyphens(text)
        if self._is_recased and text[:1].isupper():
            first, space, rest = text.partition(" ")
            text = min(first, first[0].lower() + first[1:], key=self._rarity) + space + rest
        return self._vocabulary.encode(text)

    def decode(self, pieces: Sequence[int]) -> str:
        text = self._vocabulary.decode(pieces)
        if self._conventions.hyphens_split and not self._has_split_hyphens:
            text = join_hyphens(text)
        if self._is_natural:
            text = moses(self._conventions.language).detokenise(text)
        return text[:1].upper() + text[1:] if self._is_recased else text

    def _rarity(self, word: str) -> tuple[int, int]:
        """A frequent word is merged into few pieces, and early."""
        pieces = self._vocabulary.encode(word)
        return len(pieces), sum(pieces)


def _bare(text: str) -> str:
    spaced = CODE.sub(lambda found: " " if kind_of(found[0]) == Kind.ALONE else "", text)
    return " ".join(
        word for line in spaced.splitlines() for word in line.replace("\t", " ").split(" ") if word
    )


def _is_tokenised(text: str, language: str) -> bool:
    """With no full stop or comma to go by, a sentence that opens with a capital is taken to be natural."""
    if looks_tokenised([text]):
        return True
    return not text[:1].isupper() and moses(language).tokenise(text) == text
