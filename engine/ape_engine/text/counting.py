"""Numbers in messages."""

from collections import Counter


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def breakdown(reasons: Counter[str]) -> str:
    """`5 (3 locked, 2 TM match)`"""
    parts = ", ".join(f"{number:,} {reason}" for reason, number in reasons.most_common())
    return f"{reasons.total():,} ({parts})" if parts else "0"
