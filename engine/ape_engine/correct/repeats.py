"""A source that was confirmed before gets its confirmed text again."""

from collections import Counter
from collections.abc import Sequence

from ape_engine.profile.records import Translation
from ape_engine.text.alignment import Alignment
from ape_engine.text.codes import CODE
from ape_engine.text.differences import Difference, changed_spans
from ape_engine.text.edits import Edit
from ape_engine.text.segment import LONGEST_SEGMENT
from ape_engine.text.tags import rebind, tags
from ape_engine.text.tokens import Tokens

_SENTENCE = 3  # words in small letters
_MOST_EDITS = 50  # nobody refuses more than that one by one


def usable(source: str, mt: str, history: Sequence[Translation]) -> list[Translation]:
    """The past translations that could serve this segment. The others are no evidence against any edit."""
    return [
        past
        for past in history
        if not _is_untranslated(past) and _has_right_tags(_fitted(past, source, mt), past.source, source, mt)
    ]


def past_texts(source: str, mt: str, history: Sequence[Translation]) -> list[str]:
    """The past translations of a source, newest first, each with this segment's tags and outer spaces."""
    return [_fitted(past, source, mt) for past in history]


def repeat_edits(source: str, mt: str, history: Sequence[Translation]) -> list[Edit] | None:
    """The edits that lead to the confirmed text. None if there is none, or if the latest two disagree."""
    texts = past_texts(source, mt, history[:2])
    if len(set(texts)) != 1:
        return None
    reason = (
        "You confirmed this translation before." if history[0].edited else "Your TM has this translation."
    )
    evidence = (history[0].entry,)
    return [
        Edit(start, end, mt[start:end], replacement, reason, "repeat", 0.99, evidence)
        for start, end, replacement in _differences(mt, texts[0])
    ]


def _fitted(past: Translation, source: str, mt: str) -> str:
    """Formatting that only the past target had is left out: this segment has no markup for it."""
    text = past.pe if past.source == source else rebind(past.pe, past.source, source)
    text = CODE.sub(lambda found: found[0] if found[0] in source or found[0] in mt else "", text)
    if past.source == source:
        return text
    model = mt if mt.strip() else source
    return model[: len(model) - len(model.lstrip())] + text.strip() + model[len(model.rstrip()) :]


def _is_untranslated(past: Translation) -> bool:
    """Memories hold sentences that nobody translated. A name or a short label may well stay as it is."""
    words = [word for word in past.pe.split() if word[0].islower()]
    return not past.edited and past.pe == past.source and len(words) >= _SENTENCE


def _has_right_tags(text: str, its_source: str, source: str, mt: str) -> bool:
    return its_source == source or Counter(tags(text)) in (Counter(tags(mt)), Counter(tags(source)))


def _differences(mt: str, text: str) -> list[tuple[int, int, str]]:
    """One span for each change, so that each can be refused alone. Changes that move a tag make one."""
    if mt == text:
        return []
    if max(len(mt), len(text)) > LONGEST_SEGMENT:
        return [(0, len(mt), text)]
    alignment = Alignment(Tokens(mt), Tokens(text))
    spans = list(changed_spans(alignment))
    moves_a_tag = any(tags(mt[span[0] : span[1]] + text[span[2] : span[3]]) for span in spans)
    if moves_a_tag or len(spans) > _MOST_EDITS:
        spans = [Difference(spans[0].start, spans[-1].end, spans[0].new_start, spans[-1].new_end)]
    return [(start, end, text[new_start:new_end]) for start, end, new_start, new_end in spans]
