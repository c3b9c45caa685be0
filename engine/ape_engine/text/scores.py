"""TER and BLEU before and after post-editing, and whether the difference could be chance."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from ape_engine.errors import ApeError
from ape_engine.text.ter import ter_edits
from ape_engine.text.tokens import UNSPACED

_TRIALS = 10_000
_SEED = 12345
_SAMPLE = 2000  # lines that are enough to tell what kind of text a corpus is

# French sets a space before ! ? : and ; so only full stops and commas tell.
_STOP = regex.compile(r"(\s)?[.,。，、।](?=\s|$)|[。，、]")
_KANA_OR_THAI = regex.compile(r"(?!\p{Han})" + UNSPACED.pattern)
_LETTER = regex.compile(r"\p{L}")


@dataclass(frozen=True, slots=True)
class Comparison:
    """The raw MT ("before") and our version ("after"), each scored against the post-edit, in points."""

    segments: int
    changed: int
    ter_before: float
    ter_after: float
    ter_delta: float  # lower is better
    bleu_before: float
    bleu_after: float
    better: int
    worse: int
    p_value: float
    signature: str
    edits_before: tuple[int, ...]
    edits_after: tuple[int, ...]
    words: tuple[int, ...]


def looks_tokenised(lines: Iterable[str]) -> bool:
    """Whether most full stops and commas stand apart from the word before them."""
    spaces = [stop[1] for line in islice(lines, _SAMPLE) for stop in _STOP.finditer(line)]
    return spaces.count(None) * 2 < len(spaces)


def compare(mt: Sequence[str], ape: Sequence[str], pe: Sequence[str], tokenised: bool) -> Comparison:
    if not len(mt) == len(ape) == len(pe):
        raise ApeError(
            f"The MT has {len(mt)} lines, the APE {len(ape)} and the post-edit {len(pe)}. "
            "Give three texts with one line for each segment."
        )
    counts = [ter_edits(raw, final, tokenised) for raw, final in zip(mt, pe, strict=True)]
    before, words = tuple(edits for edits, _ in counts), tuple(length for _, length in counts)
    after = tuple(
        edits if ours == raw else ter_edits(ours, final, tokenised)[0]
        for raw, ours, final, edits in zip(mt, ape, pe, before, strict=True)
    )
    gains = [old - new for old, new in zip(before, after, strict=True) if old != new]
    ter_before, ter_after = ter_points(sum(before), sum(words)), ter_points(sum(after), sum(words))
    tokeniser = "none" if tokenised else _bleu_tokeniser(pe)
    bleu_before, bleu_after = _bleu((mt, ape), pe, tokeniser)
    return Comparison(
        segments=len(mt),
        changed=sum(raw != ours for raw, ours in zip(mt, ape, strict=True)),
        ter_before=ter_before,
        ter_after=ter_after,
        ter_delta=ter_after - ter_before,
        bleu_before=bleu_before,
        bleu_after=bleu_after,
        better=sum(gain > 0 for gain in gains),
        worse=sum(gain < 0 for gain in gains),
        p_value=_p_value(gains),
        signature=_signature(tokenised, tokeniser),
        edits_before=before,
        edits_after=after,
        words=words,
    )


def ter_points(edits: int, words: int) -> float:
    return 100 * edits / words if words else 100.0 * bool(edits)


def _p_value(gains: list[int]) -> float:
    """Two-sided approximate randomisation: how often swapping segments at random gives as large a gap.

    Swapping a segment flips the sign of its gain, so gains of one size need only one binomial draw.
    """
    import numpy as np

    sizes, counts = np.unique(np.abs(np.array(gains, dtype=np.int64)), return_counts=True)
    flipped = np.random.default_rng(_SEED).binomial(counts, 0.5, size=(_TRIALS, len(counts)))
    gaps = np.abs((counts - 2 * flipped) @ sizes)
    return (int((gaps >= abs(sum(gains))).sum()) + 1) / (_TRIALS + 1)


def _bleu_tokeniser(pe: Sequence[str]) -> str:
    """Characters stand in for words in Japanese and Thai, whose word breakers need dictionaries."""
    sample = "".join(pe[:_SAMPLE])
    unspaced = len(UNSPACED.findall(sample))
    if unspaced * 4 <= len(_LETTER.findall(sample)):
        return "13a"
    return "char" if len(_KANA_OR_THAI.findall(sample)) * 10 > unspaced else "zh"


def _bleu(systems: Sequence[Sequence[str]], pe: Sequence[str], tokeniser: str) -> list[float]:
    if not pe:
        return [0.0] * len(systems)
    from sacrebleu.metrics.bleu import BLEU

    metric = BLEU(tokenize=tokeniser, force=True, references=[pe])
    return [metric.corpus_score(system, None).score for system in systems]


def _signature(tokenised: bool, tokeniser: str) -> str:
    from sacrebleu import __version__

    normalised = "no" if tokenised else "yes"
    return (
        f"TER case:mixed|norm:{normalised}|asian:{normalised}|ar:{_TRIALS}|seed:{_SEED} "
        f"BLEU case:mixed|tok:{tokeniser}|smooth:exp|sacrebleu:{__version__}"
    )
