"""A backbone's own pieces, under our ids, with spare ones for the characters that it cannot spell."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ape_engine.neural.architecture import END, UNKNOWN
from ape_engine.neural.vocabulary import WORD_START, Vocabulary

FIRST_ROW = END + 1  # the id of a backbone's row 0
SPARES = 256
_STAND_IN = 0xF0000  # private characters, which no SentencePiece model knows or normalises
_UNSPELLABLE = "\u2047"
_MARK = re.compile("<.+>|>>.+<<")
_LOOSE_MARK = re.compile(r"(?<=[^ ]) ?[,.:;!?)](?=[ ,.:;!?)]|$)")


class Spelling(Vocabulary):
    """For one language. `rows` gives each piece's row among the backbone's `size` embeddings.

    A backbone learned from natural text. So where ours is `tokenised`, a mark that stands apart is spelled as
    if it were attached, and the other way round.
    """

    def __init__(
        self,
        model: bytes,
        rows: Mapping[str, int] | None,
        size: int,
        spares: str = "",
        prompt: Sequence[str] = (),
        tokenised: bool = False,
    ) -> None:
        """With no `rows`, they are SentencePiece's own ids. `prompt` holds pieces that open each segment."""
        super().__init__(model)
        if rows is None:
            rows = {self._processor.id_to_piece(row): row for row in range(self._processor.vocab_size())}
        self._ids = {piece: FIRST_ROW + row for piece, row in rows.items()}
        self._texts = {number: piece for piece, number in self._ids.items()}
        self._texts |= dict(enumerate(spares, FIRST_ROW + size))
        self._stand_ins = {ord(character): _STAND_IN + n for n, character in enumerate(spares)}
        self._spare_ids = {chr(_STAND_IN + n): FIRST_ROW + size + n for n in range(len(spares))}
        self._size, self._tokenised = FIRST_ROW + size + SPARES, tokenised
        self._prompt = [self._ids[piece] for piece in prompt]
        self._known: dict[str, bool] = dict.fromkeys(" " + spares, True)

    def __len__(self) -> int:
        return self._size

    def pieces(self, text: str) -> list[str]:
        pieces: list[str] = self._processor.encode(text, out_type=str)
        return pieces

    def encode(self, text: str) -> list[int]:
        ids = self._prompt.copy()
        for piece in self.pieces(self._swapped(text).translate(self._stand_ins)):
            if number := self._ids.get(piece):
                ids.append(number)
            else:
                ids += (self._spare_ids.get(character, UNKNOWN) for character in piece)
        return ids

    def decode(self, pieces: Sequence[int]) -> str:
        text = "".join(self._texts.get(piece, _UNSPELLABLE) for piece in pieces)
        return self._swapped(" ".join(filter(None, text.split(WORD_START))))

    def knows(self, character: str) -> bool:
        if character not in self._known:
            self._known[character] = character in self._ids and character != WORD_START
            self._known[character] &= "".join(self.pieces(character)) == WORD_START + character
        return self._known[character]

    def writable(self) -> list[int]:
        """All pieces but such marks as `<pad>` and `>>deu<<`."""
        return [number for piece, number in self._ids.items() if not _MARK.fullmatch(piece)]

    def lacking(self, texts: Iterable[str]) -> Counter[str]:
        counts = Counter("".join(texts))
        return Counter({character: n for character, n in counts.items() if not self.knows(character)})

    def _swapped(self, text: str) -> str:
        if not self._tokenised:
            return text
        return _LOOSE_MARK.sub(lambda mark: mark[0][1:] or f" {mark[0]}", text)
