"""What real MT gets wrong, read off the TER alignments of a sample of post-edits."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from ape_engine.neural.corpus.shield import Shield
from ape_engine.neural.corpus.streams import sample
from ape_engine.neural.corpus.words import cut
from ape_engine.text.scores import looks_tokenised
from ape_engine.text.segment import Triplet
from ape_engine.text.ter import Operation, Step, align_words

EDIT_SAMPLE = 20_000  # triplets


class Damage(NamedTuple):
    """One real segment's errors, named from the MT's side."""

    words: int  # in the post-edit
    wrong: int
    missing: int
    extra: int
    moved: int


@dataclass(frozen=True, slots=True)
class EditStatistics:
    """A list holds a value as often as it was seen, so a uniform draw follows the real distribution."""

    segments: list[Damage] = field(default_factory=list)  # from short to long
    seen: Counter[str] = field(default_factory=Counter)  # the post-edits' words
    missing: Counter[str] = field(default_factory=Counter)
    confusions: dict[str, list[str]] = field(default_factory=dict)  # what the MT had for a word
    stand_ins: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # the same by `shape`
    extra: list[str] = field(default_factory=list)
    moves: list[tuple[int, int]] = field(default_factory=list)  # a phrase's words, and how far off it stood


def learn_edits(triplets: Iterable[Triplet], seed: int = 0) -> EditStatistics:
    chosen = sample((each for each in triplets if each.mt.strip() and each.pe.strip()), EDIT_SAMPLE, seed)
    tokenised, statistics = looks_tokenised(triplet.pe for triplet in chosen), EditStatistics()
    for triplet in chosen:
        _learn_segment(statistics, _plain_words(triplet.mt, tokenised), _plain_words(triplet.pe, tokenised))
    statistics.segments.sort(key=lambda damage: damage.words)
    return statistics


def shape(word: str) -> str:
    return "A" if word[0].isupper() else "a" if word[0].isalpha() else "0" if word[0].isdigit() else "."


def _plain_words(text: str, tokenised: bool) -> list[str]:
    """Without placeholders, which noise must never bring into another segment."""
    shield = Shield(text)
    return [word.text for word in cut(shield.text, tokenised) if not shield.covers(word.text)]


def _learn_segment(statistics: EditStatistics, mt: list[str], pe: list[str]) -> None:
    if not pe:
        return
    steps, _ = align_words(mt, pe)
    made = Counter(step.operation for step in steps)
    order = Operation.SUBSTITUTE, Operation.INSERT, Operation.DELETE, Operation.SHIFT
    statistics.segments.append(Damage(len(pe), *(made[operation] for operation in order)))
    statistics.seen.update(pe)
    for step in steps:
        _learn_step(statistics, step, mt, pe)


def _learn_step(statistics: EditStatistics, step: Step, mt: list[str], pe: list[str]) -> None:
    match step.operation:
        case Operation.SUBSTITUTE:
            right, wrong = pe[step.reference[0]], mt[step.hypothesis[0]]
            statistics.confusions.setdefault(right, []).append(wrong)
            statistics.stand_ins[shape(right)].append(wrong)
        case Operation.INSERT:
            statistics.missing[pe[step.reference[0]]] += 1
        case Operation.DELETE:
            statistics.extra.append(mt[step.hypothesis[0]])
        case Operation.SHIFT if step.reference:
            statistics.moves.append((len(step.hypothesis), step.hypothesis[0] - step.reference[0] or 1))
