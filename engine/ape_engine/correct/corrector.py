"""Asks each proposer, in order of authority, and makes one suggestion of their edits."""

from collections.abc import Sequence

from ape_engine.correct.attached import AttachedModel
from ape_engine.correct.decisions import Decisions
from ape_engine.correct.gain import Gain
from ape_engine.correct.glossary import Glossary
from ape_engine.correct.memory.edit_memory import EditMemory, Offer
from ape_engine.correct.repairs import repair
from ape_engine.correct.repeats import past_texts, repeat_edits, usable
from ape_engine.correct.selection import compatible, fits, keeps_placeholders, with_pairs_whole
from ape_engine.profile.log import PairLog
from ape_engine.profile.records import Translation
from ape_engine.text.edits import Edit, Suggestion, apply_edits


def correct(
    pairs: Sequence[tuple[str, str]],
    log: PairLog,
    memory: EditMemory,
    model: AttachedModel,
    glossary: Glossary,
) -> list[Suggestion]:
    logged = log.histories([source for source, _ in pairs])
    histories = [usable(*pair, past) if past else past for pair, past in zip(pairs, logged, strict=True)]
    edits = [repeat_edits(*pair, past) if past else None for pair, past in zip(pairs, histories, strict=True)]
    fresh = [position for position, found in enumerate(edits) if found is None]
    decisions = Decisions(log)
    asked = [pairs[position] for position in fresh]
    for position, remembered, modelled in zip(fresh, memory.offers(asked), model.propose(asked), strict=True):
        # The memory knows this translator, so where the two clash it goes first.
        offers = remembered + [Offer(edit, edit.confidence) for edit in modelled]
        edits[position] = _edits(*pairs[position], histories[position], offers, glossary, decisions)
    return [suggestion(mt, found or ()) for (_, mt), found in zip(pairs, edits, strict=True)]


def suggestion(mt: str, edits: Sequence[Edit]) -> Suggestion:
    if not edits:
        return Suggestion(mt)
    return Suggestion(apply_edits(mt, edits), tuple(sorted(edits, key=lambda edit: (edit.start, edit.end))))


def _edits(
    source: str,
    mt: str,
    history: Sequence[Translation],
    offers: list[Offer],
    glossary: Glossary,
    decisions: Decisions,
) -> list[Edit]:
    certain = compatible(mt, filter(decisions.allow, repair(source, mt) + glossary.propose(source, mt)))
    if not offers:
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

    safe = [offer for offer in offers if is_safe(offer.edit)]
    chosen = compatible(mt, certain + [offer.edit for offer in safe if offer.margin > 0])
    partners = [o.edit for o in safe if o.margin <= 0 and fits(mt, o.edit, certain)]
    learned = with_pairs_whole(mt, chosen[len(certain) :], partners)
    return certain + learned if keeps_placeholders(mt, learned) else certain
