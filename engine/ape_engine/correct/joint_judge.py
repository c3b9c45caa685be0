"""One judge for the edits of the model, the memory and the glossary, fitted to held-back work."""

import json
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from ape_engine.correct.candidates import Candidate, Docket, Offers
from ape_engine.correct.joint_features import features
from ape_engine.correct.judge import Matrix, standardised
from ape_engine.correct.memory.edit_memory import Offer
from ape_engine.correct.memory.traces import Novelty
from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.neural.regression import chances, logistic, ridge
from ape_engine.profile.records import edit_key
from ape_engine.text.edits import Edit

VERSION = 1
_FILE = "judge.json"
_AGREEMENT = "The neural model finds that it fits here."
_CHANCE_PULL, _SIZE_PULL, _LARGEST = 50.0, 200.0, 5
_CONSTANT = 10.0  # an input so large that the pull towards zero barely touches its weight
_TRUST = 0.5  # edits that a wrong one costs the translator, over and above its words
_HELPING_FOR_EACH_HARMING = 3.6  # among the held-back edits that clear the bar
_BARS = np.arange(-0.12, 0.8, 0.02)  # edits
_SCANT = 30.0  # divided by the number of candidates, it adds to the bar: a fit to few of them flatters itself
_TRIED = 3  # held-back cases of a glossary's edit, before the judge may overrule it
_FAMILIAR = 0.99  # the share of held-back segments that are not too strange for the model
_CLUMP = 4.0  # adds to their variance, since one new word also makes two new pairs
_NEWER = 0.2  # more than the usual share of new words is too strange, however short the segment
_USUAL = 2.5  # standard deviations that are never too strange


@dataclass(frozen=True, slots=True)
class JointJudge:
    """Four regressions: whether an edit helps, whether it harms, and by how many words in each case."""

    mean: Sequence[float]  # of each feature
    scale: Sequence[float]
    weights: Sequence[Sequence[float]]  # (1 + features, 4)
    bar: float  # edits that a candidate must be worth
    new_share: float  # of a held-back segment's words, how many the profile had never met
    most_strangeness: float
    tried_terms: Sequence[int]  # the keys of glossary edits
    last_entry: int  # that the model was trained on

    def offers(self, docket: Docket, bar: float = 0.0) -> Offers:
        """`bar` adds to the judge's own. Where the model is out of its depth, the others' verdicts stand."""
        terms = {edit: edit for edit in docket.unweighed.terms}
        learned = {offer.edit: offer.against(bar) for offer in docket.unweighed.learned}
        is_familiar = docket.candidates and self.is_familiar(docket.novelty)
        for (proposal, offer, term, _), gain, chance in self._rated(docket.candidates) if is_familiar else ():
            edit = term or (offer.edit if offer else proposal.edit)
            rated, margin = replace(edit, confidence=round(chance, 2)), gain - self.bar - bar
            if not term:
                if offer and learned[edit].margin <= 0:  # it takes the model's word to make this one
                    rated = replace(rated, proposer="model", reason=f"{edit.reason} {_AGREEMENT}")
                if margin > 0 or not (
                    offer and self._is_beyond_the_model(offer) and learned[edit].margin > 0
                ):
                    learned[edit] = Offer(rated, margin, gain)
            elif _key(term) in self.tried_terms:
                terms[term] = rated
                if gain < 0:
                    del terms[term]
        return Offers(list(terms.values()), sorted(learned.values(), key=lambda offer: -offer.margin))

    def is_familiar(self, novelty: Novelty) -> bool:
        is_mostly_known = novelty.new <= max(_CLUMP, (self.new_share + _NEWER) * novelty.words)
        return is_mostly_known and _strangeness(novelty, self.new_share) <= self.most_strangeness

    def _rated(self, candidates: Sequence[Candidate]) -> Iterator[tuple[Candidate, float, float]]:
        inputs = _inputs(_rows(candidates), np.array(self.mean), np.array(self.scale))
        gains, helps = _verdicts(inputs, np.array(self.weights))
        return zip(candidates, gains.tolist(), helps.clip(0.01, 0.99).tolist(), strict=True)

    def _is_beyond_the_model(self, offer: Offer) -> bool:
        """No model vetoes a rule that has never failed, or that comes mostly from work it never saw."""
        return offer.is_steady or offer.middle_case > self.last_entry

    def write(self, folder: Path) -> None:
        write_atomically(folder / _FILE, [json.dumps({"version": VERSION, **asdict(self)}).encode()])


def fit_judge(
    dockets: Sequence[Docket], savings: Sequence[Sequence[int]], last_entry: int
) -> JointJudge | None:
    """`savings` are the edits that each candidate saved. None if there are no candidates."""
    candidates = [candidate for docket in dockets for candidate in docket.candidates]
    if not candidates:
        return None
    rows, saved = _rows(candidates), np.array([saving for own in savings for saving in own])
    mean, scale = rows.mean(0), rows.std(0) + 0.05
    inputs, outcomes = _inputs(rows, mean, scale), (saved > 0, saved < 0)
    weights = np.column_stack(
        [logistic(inputs, happened, _CHANCE_PULL) for happened in outcomes]
        + [ridge(inputs[own], np.abs(saved[own]).clip(1, _LARGEST) - 1, _SIZE_PULL) for own in outcomes]
    )
    bar = _lowest_bar(_verdicts(inputs, weights)[0], saved) + _SCANT / len(saved)
    novelties = [docket.novelty for docket in dockets]
    new_share = (sum(each.new for each in novelties) + 1) / (sum(each.words for each in novelties) + 2)
    most = max(_USUAL, float(np.quantile([_strangeness(each, new_share) for each in novelties], _FAMILIAR)))
    terms = Counter(_key(candidate.term) for candidate in candidates if candidate.term)
    tried = [key for key, count in terms.items() if count >= _TRIED]
    return JointJudge(
        mean.tolist(), scale.tolist(), weights.tolist(), bar, new_share, most, tried, last_entry
    )


def read_judge(folder: Path) -> JointJudge:
    try:
        stored = json.loads((folder / _FILE).read_bytes())
        if stored.pop("version") > VERSION:
            raise ApeError(f"{folder}: was made by a newer APE Desk. Upgrade to use it.")
        return JointJudge(**stored)
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise ApeError(f"{folder / _FILE}: is missing or damaged ({error}). Run `ape retrain`.") from error


def _rows(candidates: Sequence[Candidate]) -> Matrix:
    return np.array([features(candidate) for candidate in candidates])


def _inputs(rows: Matrix, mean: Matrix, scale: Matrix) -> Matrix:
    return np.column_stack([np.full(len(rows), _CONSTANT), standardised(rows, mean, scale)])


def _verdicts(inputs: Matrix, weights: Matrix) -> tuple[Matrix, Matrix]:
    """What each is worth, in edits, and the chance that it saves any."""
    outputs = inputs @ weights
    helps, harms = chances(outputs[:, :2]).T
    saved, added = (1 + outputs[:, 2:]).clip(1, _LARGEST).T
    return helps * saved - harms * (added + _TRUST), helps


def _lowest_bar(gains: Matrix, saved: Matrix) -> float:
    for bar in _BARS:
        if (saved[gains > bar] > 0).sum() >= _HELPING_FOR_EACH_HARMING * (saved[gains > bar] < 0).sum():
            break
    return float(bar)


def _strangeness(novelty: Novelty, new_share: float) -> float:
    """By how many standard deviations a segment has more new words than is usual."""
    usual = new_share * novelty.words
    return (novelty.new - usual) / math.sqrt(_CLUMP + usual * (1 - new_share))


def _key(edit: Edit) -> int:
    return edit_key(edit.original, edit.replacement)
