"""One judge for the edits of the model, the memory and the glossary, fitted to held-back work."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ape_engine.correct.candidates import Candidate, Docket, Offers
from ape_engine.correct.joint_features import features
from ape_engine.correct.judge import GAIN, HELPS, LOSS, Matrix, observed, standardised
from ape_engine.correct.memory.edit_memory import Offer
from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.neural.regression import chances, logistic, ridge
from ape_engine.profile.records import edit_key
from ape_engine.text.edits import Edit

VERSION = 1
_FILE = "judge.json"
_RIDGE, _LOGISTIC_RIDGE = 60.0, 20.0
_RISK, _BAR = 0.4, 0.1  # as in `calibration`
_TRIED = 3  # held-back cases of a glossary's edit, before the judge may overrule it
_FAMILIAR = 0.98  # the share of held-back segments that are not too strange for the model


@dataclass(frozen=True, slots=True)
class JointJudge:
    mean: Sequence[float]  # of each feature
    scale: Sequence[float]
    weights: Sequence[Sequence[float]]  # (1 + features, 3): to a verdict, whose chance is in log-odds
    new_share: float  # of a held-back segment's words, how many the profile had never met
    most_strangeness: float
    tried_terms: Sequence[int]  # the keys of glossary edits
    last_entry: int  # that the model was trained on

    def offers(self, docket: Docket, bar: float = 0.0) -> Offers:
        """Where the model is out of its depth, the other proposers' own verdicts stand."""
        terms = {edit: edit for edit in docket.unweighed.terms}
        learned = {offer.edit: offer.against(bar) for offer in docket.unweighed.learned}
        if docket.candidates and _strangeness(docket, self.new_share) <= self.most_strangeness:
            for (proposal, offer, term, _), verdict in zip(
                docket.candidates, self.verdicts(docket), strict=True
            ):
                edit = term or (offer.edit if offer else proposal.edit)
                rated = replace(edit, confidence=round(float(np.clip(verdict[HELPS], 0.01, 0.99)), 2))
                margin = float(verdict[GAIN] - _RISK * max(verdict[LOSS], 0)) - _BAR - bar
                if not term:
                    is_unopposed = offer and self._is_beyond_the_model(offer) and learned[edit].margin > 0
                    learned[edit] = learned[edit] if is_unopposed and margin <= 0 else Offer(rated, margin)
                elif _key(term) in self.tried_terms:
                    terms[term] = rated
                    if verdict[GAIN] < 0:
                        del terms[term]
        return Offers(list(terms.values()), sorted(learned.values(), key=lambda offer: -offer.margin))

    def _is_beyond_the_model(self, offer: Offer) -> bool:
        """No model vetoes a rule that has never failed, or that comes mostly from work it never saw."""
        return offer.is_steady or offer.middle_case > self.last_entry

    def verdicts(self, docket: Docket) -> Matrix:
        verdicts: Matrix = (
            _inputs(docket.candidates, np.array(self.mean), np.array(self.scale)) @ self.weights
        )
        verdicts[:, HELPS] = chances(verdicts[:, HELPS])
        return verdicts

    def write(self, folder: Path) -> None:
        write_atomically(folder / _FILE, [json.dumps({"version": VERSION, **asdict(self)}).encode()])


def fit_judge(
    dockets: Sequence[Docket], savings: Sequence[Sequence[int]], last_entry: int
) -> JointJudge | None:
    """`savings` are the edits that each candidate saved. None if there are no candidates."""
    candidates = [candidate for docket in dockets for candidate in docket.candidates]
    if not candidates:
        return None
    rows = np.array([features(candidate) for candidate in candidates])
    mean, scale = rows.mean(0), rows.std(0) + 0.05
    inputs, outcomes = (
        _with_constant(standardised(rows, mean, scale)),
        observed([n for s in savings for n in s]),
    )
    weights = ridge(inputs, outcomes, _RIDGE)
    weights[:, HELPS] = logistic(inputs, outcomes[:, HELPS], _LOGISTIC_RIDGE)
    weighed = [docket for docket in dockets if docket.candidates]
    new_share = (sum(each.new_words for each in weighed) + 1) / (sum(each.words for each in weighed) + 2)
    most = float(np.quantile([_strangeness(docket, new_share) for docket in weighed], _FAMILIAR))
    terms = Counter(_key(candidate.term) for candidate in candidates if candidate.term)
    tried = [key for key, count in terms.items() if count >= _TRIED]
    return JointJudge(mean.tolist(), scale.tolist(), weights.tolist(), new_share, most, tried, last_entry)


def read_judge(folder: Path) -> JointJudge:
    try:
        stored = json.loads((folder / _FILE).read_bytes())
        if stored.pop("version") > VERSION:
            raise ApeError(f"{folder}: was made by a newer APE Desk. Upgrade to use it.")
        return JointJudge(**stored)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ApeError(f"{folder / _FILE}: is missing or damaged ({error}). Run `ape retrain`.") from error


def _inputs(candidates: Sequence[Candidate], mean: Matrix, scale: Matrix) -> Matrix:
    return _with_constant(standardised(np.array([features(each) for each in candidates]), mean, scale))


def _with_constant(rows: Matrix) -> Matrix:
    """So large that the pull towards zero barely touches its weight."""
    return np.column_stack([np.full(len(rows), 10.0), rows])


def _strangeness(docket: Docket, new_share: float) -> float:
    """By how many standard deviations a segment has more new words than is usual."""
    return (docket.new_words - new_share * docket.words) / math.sqrt(
        docket.words * new_share * (1 - new_share)
    )


def _key(edit: Edit) -> int:
    return edit_key(edit.original, edit.replacement)
