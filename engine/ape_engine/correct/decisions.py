"""The translator's word on our edits: which were kept, and which are never to be made again."""

from collections.abc import Collection
from functools import cached_property

from ape_engine.correct.gain import Gain
from ape_engine.profile.log import PairLog, bans
from ape_engine.text.edits import Edit, Suggestion, Verdict, apply_edits
from ape_engine.text.tokens import Tokens

_REFUSALS = 3  # in a row; then an edit stops until the translator makes it again


def verdicts(mt: str, suggestion: Suggestion, pe: str, refused: Collection[Edit] = ()) -> tuple[Verdict, ...]:
    """An edit was accepted if the suggestion is nearer to the final text with it than without it."""
    turned_down = {(edit.start, edit.end, edit.replacement): edit for edit in refused}
    others = (
        edit for edit in suggestion.edits if (edit.start, edit.end, edit.replacement) not in turned_down
    )
    answers = [Verdict(edit, _was_kept(mt, suggestion, edit, pe)) for edit in others]
    answers += (Verdict(edit, False) for edit in turned_down.values())
    return tuple(sorted(answers, key=lambda verdict: verdict.edit.start))


def _was_kept(mt: str, suggestion: Suggestion, edit: Edit, pe: str) -> bool:
    if suggestion.text == pe:
        return True
    without = apply_edits(mt, (other for other in suggestion.edits if other is not edit))
    return Gain(without, pe).of(suggestion.text) > 0


class Decisions:
    def __init__(self, log: PairLog) -> None:
        self._log = log

    def allow(self, edit: Edit) -> bool:
        if any(is_banned(edit.original, edit.replacement, ban) for ban in self._bans):
            return False
        refusals = self._log.refusals(edit, _REFUSALS)
        return len(refusals) < _REFUSALS or max(edit.evidence, default=0) > refusals[0]

    @cached_property
    def _bans(self) -> list[tuple[str, str]]:
        return bans(self._log.database)


def is_banned(original: str, replacement: str, ban: tuple[str, str]) -> bool:
    """Whether an edit makes the banned change, alone or as part of a larger one."""
    mind_case = ban[0].lower() == ban[1].lower()
    old, new = _changed_words(original, replacement, mind_case)
    banned_old, banned_new = _changed_words(*ban, mind_case)
    if banned_old.strip() and banned_new.strip():
        return banned_old in old and banned_new in new
    return (old, new) == (banned_old, banned_new) if (old + new).strip() else (original, replacement) == ban


def _changed_words(old: str, new: str, mind_case: bool) -> tuple[str, str]:
    """Both sides without the words that they start or end with alike, and with a space around each word."""
    before, after = (Tokens(text if mind_case else text.lower()).words for text in (old, new))
    for end in (0, -1):
        while before and after and before[end] == after[end]:
            del before[end], after[end]
    return " ".join(["", *before, ""]), " ".join(["", *after, ""])
