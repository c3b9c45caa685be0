"""Finds what an edit left unchanged, so that its bytes can be kept."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel, Levenshtein, Opcodes


def align(old: Sequence[str], new: Sequence[str]) -> Opcodes:
    """Indel keeps the most of `old`, but its memory grows with the product of the lengths."""
    if len(old) * len(new) < 1 << 28:
        return Indel.opcodes(old, new)
    return Levenshtein.opcodes(old, new, score_hint=64)
