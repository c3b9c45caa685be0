"""QA checks of a target against its source. A new check is one function and one row of `CHECKS`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from ape_engine.correct.glossary import Glossary
from ape_engine.correct.qa import markup, numbers, typography, wording
from ape_engine.correct.qa.subject import Fault, Subject
from ape_engine.text.placeholders import prose
from ape_engine.text.segment import LONGEST_CHECKED, Segment


@dataclass(frozen=True, slots=True)
class Finding:
    check: str
    message: str
    span: tuple[int, int] | None = None  # in the target; None where the fault has no one place


CHECKS: Mapping[str, Callable[[Subject], Iterable[Fault]]] = {
    "empty": wording.empty,
    "copied": wording.copied,
    "tags": markup.tags,
    "placeholders": markup.variables,
    "URLs": markup.addresses,
    "numbers": numbers.numbers,
    "outer spaces": typography.outer_spaces,
    "doubled spaces": typography.doubled_spaces,
    "doubled words": wording.doubled_words,
    "final punctuation": typography.final_punctuation,
    "initial case": typography.initial_case,
    "length": wording.length,
    "glossary": wording.terms,
    "consistency": wording.consistency,
}


def check_segment(segment: Segment, glossary: Glossary, other_targets: Sequence[str] = ()) -> list[Finding]:
    """`other_targets` are the translations that the same source has elsewhere."""
    source, target = segment.source, segment.target
    if max(len(source), len(target)) > LONGEST_CHECKED:
        return [
            Finding(
                "length", f"This segment has more than {LONGEST_CHECKED:,} characters, and is not checked."
            )
        ]
    subject = Subject(segment, source, target, prose(source), prose(target), glossary, other_targets)
    names = CHECKS if target.strip() else ("empty",)  # every other check would only repeat it
    return [Finding(name, *fault) for name in names for fault in CHECKS[name](subject)]


def check_segments(segments: Sequence[Segment], glossary: Glossary) -> list[list[Finding]]:
    """The findings for each of `segments`, which share one language pair."""
    versions: dict[str, dict[str, str]] = {}
    for segment in segments:
        if words := wording.words_of(segment.target):
            versions.setdefault(segment.source, {}).setdefault(words, segment.target)
    targets = {source: list(found.values()) for source, found in versions.items() if len(found) > 1}
    return [check_segment(segment, glossary, targets.get(segment.source, ())) for segment in segments]
