"""Asks each proposer, in order of authority, and makes one suggestion of their edits."""

from collections.abc import Sequence

from ape_engine.correct.attached import AttachedModel
from ape_engine.correct.candidates import Offers
from ape_engine.correct.decisions import Decisions
from ape_engine.correct.gain import Gain
from ape_engine.correct.glossary import Glossary
from ape_engine.correct.memory.edit_memory import EditMemory
from ape_engine.correct.repairs import repair
from ape_engine.correct.repeats import past_texts, repeat_edits, usable
from ape_engine.correct.selection import compatible, fits, is_partner, keeps_placeholders, with_pairs_whole
from ape_engine.profile.log import PairLog
from ape_engine.profile.records import Translation
from ape_engine.text.edits import Edit, Suggestion, apply_edits
from ape_engine.text.segment import LONGEST_CHECKED


def correct(
    pairs: Sequence[tuple[str, str]],
    log: PairLog,
    memory: EditMemory,
    model: AttachedModel,
    glossary: Glossary,
    bar: float,
) -> list[Suggestion]:
    """`bar` is how many more edits than usual a learned one must be expected to save."""
    logged = log.histories([source for source, _ in pairs])
    histories = [usable(*pair, past) if past else past for pair, past in zip(pairs, logged, strict=True)]
    edits = [repeat_edits(*pair, past) if past else None for pair, past in zip(pairs, histories, strict=True)]
    fresh = [
        n for n, found in enumerate(edits) if found is None and max(map(len, pairs[n])) <= LONGEST_CHECKED
    ]
    decisions = Decisions(log)
    asked = [pairs[position] for position in fresh]
    for position, offers in zip(fresh, model.offers(asked, memory, glossary, bar), strict=True):
        edits[position] = settled(*pairs[position], histories[position], offers, glossary, decisions)
    return [suggestion(mt, found or ()) for (_, mt), found in zip(pairs, edits, strict=True)]


def suggestion(mt: str, edits: Sequence[Edit]) -> Suggestion:
    if not edits:
        return Suggestion(mt)
    return Suggestion(apply_edits(mt, edits), tuple(sorted(edits, key=lambda edit: (edit.start, edit.end))))


def settled(
    source: str,
    mt: str,
    history: Sequence[Translation],
    offers: Offers,
    glossary: Glossary,
    decisions: Decisions,
) -> list[Edit]:
    """The edits that are made: those that clear the bar, are allowed, and fit together."""
    certain = compatible(mt, filter(decisions.allow, repair(source, mt) + offers.terms))
    if not any(offer.margin > 0 for offer in offers.learned):
        return certain
    rivals = [Gain(mt, text) for text in past_texts(source, mt, history)]
    breaches = len(glossary.breaches(source, mt))

    def is_safe(edit: Edit) -> bool:
        """Where past translations disagree, only what they all have in common is safe."""
        text = apply_edits(mt, [edit])
        return (
            decisions.allow(edit)
            and all(rival.of(text) > 0 for rival in rivals)
            and len(glossary.breaches(source, text)) <= breaches
        )

    safe = [o for o in offers.learned if (o.margin > 0 or is_partner(o.edit)) and is_safe(o.edit)]
    chosen = compatible(mt, certain + [offer.edit for offer in safe if offer.margin > 0])
    partners = [o.edit for o in safe if o.margin <= 0 and fits(mt, o.edit, certain)]
    learned = with_pairs_whole(mt, chosen[len(certain) :], partners)
    return certain + learned if keeps_placeholders(mt, learned) else certain
