import random
from dataclasses import replace

import numpy as np
import pytest

from ape_engine import PostEditor
from ape_engine.correct.candidates import Candidate, Docket, Offers
from ape_engine.correct.joint_judge import fit_judge, read_judge
from ape_engine.correct.memory.edit_memory import Offer
from ape_engine.correct.memory.traces import Novelty
from ape_engine.errors import UsageError
from ape_engine.formats.plain import read_triplets
from ape_engine.neural.proposal import Fork, Proposal
from ape_engine.profile.home import ensure_profile
from ape_engine.profile.settings import Caution, set_caution
from ape_engine.text.edits import Edit

LAST_TRAINED = 100
EDIT = Edit(0, 4, "Akte", "Datei", "", "model")
TERM = replace(EDIT, proposer="glossary")


def docket(lead, offer=None, term=None, new_words=4):
    """One candidate, which the model prefers to the MT by `lead` nats."""
    fork = Fork(0, 1, -np.logaddexp(0, -lead), -np.logaddexp(0, lead))
    candidate = Candidate(Proposal(EDIT, lead, 0.3, 0.3, fork, fork), offer, term, [0.0] * 16)
    return Docket(
        Offers([term] if term else [], [offer] if offer else []), [candidate], Novelty(40, new_words)
    )


def remembered(**details):
    return Offer(replace(EDIT, proposer="memory", confidence=0.6), 0.3, 0.5, **details)


def cases(seed, count=3000):
    """The model is far too sure: its lead must be divided by three to give the true log-odds."""
    chance = random.Random(seed)
    leads = [chance.gauss(0, 5) for _ in range(count)]
    found = [
        docket(lead, chance.choice([None, remembered()]), new_words=chance.randint(0, 8)) for lead in leads
    ]
    return found, [[1 if chance.random() < 1 / (1 + np.exp(-lead / 3)) else -1] for lead in leads]


@pytest.fixture(scope="module")
def judge():
    return fit_judge(*cases(1), LAST_TRAINED)


def made(judge, found, bar=0.0):
    return [offer.edit for offer in judge.offers(found, bar).learned if offer.margin > 0]


def test_a_confidence_is_the_share_of_such_edits_that_help(judge):
    found, savings = cases(2)
    rated = np.array(
        [
            (edit.confidence, saved > 0)
            for d, [saved] in zip(found, savings, strict=True)
            for edit in made(judge, d)
        ]
    )
    for band in np.array_split(rated[rated[:, 0].argsort()], 3):
        assert band[:, 1].mean() == pytest.approx(band[:, 0].mean(), abs=0.05)
    assert rated[:, 1].mean() > 0.72


def test_each_level_of_caution_makes_the_edits_of_the_one_before_and_more(judge):
    found = cases(3, 400)[0]
    careful, balanced, eager = (
        {n for n, d in enumerate(found) if made(judge, d, level.bar)} for level in Caution
    )
    assert set() < careful < balanced < eager


def test_the_model_vetoes_the_memory_unless_its_rule_is_steady_or_newer(judge):
    assert made(judge, docket(-9, remembered(middle_case=LAST_TRAINED))) == []
    assert made(judge, docket(-9, remembered(middle_case=LAST_TRAINED + 1))) == [remembered().edit]
    assert made(judge, docket(-9, remembered(is_steady=True))) == [remembered().edit]


def test_an_edit_that_the_memory_would_withhold_is_the_models(judge):
    assert [edit.proposer for edit in made(judge, docket(9, remembered()))] == ["memory"]
    assert [edit.proposer for edit in made(judge, docket(9, replace(remembered(), margin=-1)))] == ["model"]


def test_in_a_strange_segment_only_the_memory_speaks(judge):
    assert made(judge, docket(9))
    assert made(judge, docket(9, new_words=20)) == []
    assert made(judge, docket(-9, remembered(), new_words=20)) == [remembered().edit]


def test_a_glossary_edit_is_overruled_only_after_it_was_tried(judge):
    assert judge.offers(docket(-9, term=TERM)).terms == [TERM]
    found, savings = cases(1)
    tried = fit_judge(found + [docket(-9, term=TERM)] * 3, savings + [[-1]] * 3, LAST_TRAINED)
    assert tried.offers(docket(-9, term=TERM)).terms == []
    assert 0.5 < tried.offers(docket(9, term=TERM)).terms[0].confidence < 1


def test_a_judge_whose_candidates_never_helped_passes_none():
    found, savings = cases(1, 200)
    judge = fit_judge(found, [[-1]] * len(savings), LAST_TRAINED)
    assert not any(made(judge, docket(lead), Caution.EAGER.bar) for lead in range(-20, 20))


def test_a_stored_judge_is_the_same_judge(judge, tmp_path):
    judge.write(tmp_path)
    assert read_judge(tmp_path) == judge


def test_caution_holds_without_a_model_and_an_editor_may_override_the_profile(shared):
    triplets = read_triplets(shared / "postedits/sap-en-de/stream")

    def edits(editor):
        return sum(len(each.edits) for each in editor.suggest_many(t[:2] for t in triplets[1::2]))

    with PostEditor.open("acme", "en", "de") as editor:
        editor.learn_many(triplets[::2])
        counts = []
        for level in Caution:
            set_caution(ensure_profile("acme"), level)
            counts.append(edits(editor))
    assert counts[0] < counts[1] < counts[2]
    with PostEditor.open("acme", "en", "de", caution="careful") as editor:
        assert edits(editor) == counts[0]
    with pytest.raises(UsageError, match="careful, balanced, eager"):
        PostEditor.open("acme", "en", "de", caution="bold")
