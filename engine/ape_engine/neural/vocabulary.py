"""Joint byte-pair encoding for src, mt and pe."""

import io
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

import sentencepiece

from ape_engine.neural.architecture import END, PAD, START, UNKNOWN

WORD_START = "▁"
_RESERVED = END + 1 + 256  # special pieces and bytes
_COVERAGE = 0.9999


class Vocabulary:
    """Changes nothing in a text but runs of spaces: a character that it lacks is spelled in bytes.

    The `rare` pieces are never used, and are spelled by the parts that they were merged from.
    """

    def __init__(self, model: bytes, rare: Collection[int] = ()) -> None:
        self.model, self.rare = model, sorted(rare)
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        rare = set(rare)
        self._splits = {piece: self._split(piece, rare) for piece in rare}

    def __len__(self) -> int:
        return int(self._processor.vocab_size())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and (self.model, self.rare) == (other.model, other.rare)

    def encode(self, text: str) -> list[int]:
        pieces: list[int] = self._processor.encode(text)
        if self._splits.keys().isdisjoint(pieces):
            return pieces
        return [part for piece in pieces for part in self._splits.get(piece, (piece,))]

    def decode(self, pieces: Sequence[int]) -> str:
        return str(self._processor.decode(list(pieces)))

    def knows(self, character: str) -> bool:
        return character == " " or (character != WORD_START and self._processor[character] != UNKNOWN)

    def without_rare(self, texts: Iterable[str], threshold: int) -> "Vocabulary":
        """Drops the pieces that `texts` hold fewer than `threshold` times (Sennrich et al. 2016)."""
        counts = Counter(chain.from_iterable(map(self._processor.encode, texts)))
        merged = (n for n in range(_RESERVED, len(self)) if len(self._processor.id_to_piece(n)) > 1)
        return Vocabulary(self.model, [piece for piece in merged if counts[piece] < threshold])

    def _split(self, piece: int, rare: Collection[int]) -> list[int]:
        if piece not in rare:
            return [piece]
        text = self._processor.id_to_piece(piece)
        halves = [(self._processor[text[:n]], self._processor[text[n:]]) for n in range(1, len(text))]
        earliest = min((pair for pair in halves if UNKNOWN not in pair), key=sum, default=None)
        return [part for half in earliest for part in self._split(half, rare)] if earliest else [piece]


def learn_vocabulary(texts: Sequence[str], size: int) -> Vocabulary:
    """At most `size` pieces, or as many as the characters need."""
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, _RESERVED + 2 * len(set(chain.from_iterable(texts))) + 2),
        hard_vocab_limit=False,
        character_coverage=_COVERAGE,
        byte_fallback=True,
        normalization_rule_name="identity",
        max_sentence_length=1 << 16,
        pad_id=PAD,
        unk_id=UNKNOWN,
        bos_id=START,
        eos_id=END,
        num_threads=1,
        minloglevel=2,
    )
    return Vocabulary(model.getvalue())
