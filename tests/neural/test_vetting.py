import random
from dataclasses import replace

import pytest

from ape_engine.neural.proposal import Proposal
from ape_engine.neural.vetting import fit_bar, joint_bar, raised
from ape_engine.text.edits import Edit


def proposal(gain, original="der", replacement="die", strangeness=0.3):
    return Proposal(Edit(0, len(original), original, replacement, "", "model"), gain, 0.3, strangeness)


def trial(chance_at, count=3000):
    """Edits whose chance to help follows from their gain."""
    chance = random.Random(0)
    gains = [chance.uniform(-4, 8) for _ in range(count)]
    return list(map(proposal, gains)), [1 if chance.random() < chance_at(gain) else -1 for gain in gains]


BAR = fit_bar(*trial(lambda gain: (gain + 4) / 12))


def test_the_bar_stands_where_edits_start_to_help_and_confidence_is_their_chance():
    assert not BAR.passing([proposal(-2), proposal(0.5)])
    edits = BAR.passing([proposal(3.5), proposal(5)])
    assert [edit.confidence for edit in edits] == pytest.approx([7.5 / 12, 9 / 12], abs=0.07)


@pytest.mark.parametrize("found", [([], []), trial(lambda _: 0.4), ([proposal(9)], [1])])
def test_edits_that_have_not_clearly_helped_give_no_bar(found):
    assert fit_bar(*found) is None


def test_a_dropped_clause_or_a_strange_segment_is_stopped_however_sure_the_model_is():
    clause = " , wo Arbeitnehmer viele Unternehmen gemeinsam führen"
    assert not BAR.passing([proposal(40, clause, ""), proposal(40, "", clause), proposal(8, strangeness=0.5)])
    assert BAR.passing([proposal(8, f"{clause} können", f" können{clause}")])


def test_large_edits_pass_where_they_are_what_helps():
    large = proposal(5, "a b c d e f g", "h i j k l m n")
    assert fit_bar([large] * 20, [7] * 20).passing([large])


def test_a_second_trial_can_raise_a_bar_but_not_lower_it():
    assert raised(BAR, *trial(lambda _: 1)) == BAR
    assert not raised(BAR, *trial(lambda gain: gain > 6)).passing([proposal(5)])


def test_an_ensemble_has_a_bar_if_half_of_its_members_do():
    higher = replace(BAR, least_worth=BAR.least_worth + 2)
    assert joint_bar([BAR, higher, None]).least_worth == pytest.approx(BAR.least_worth + 1)
    assert joint_bar([BAR, None, None]) is None
    assert joint_bar([BAR]) == BAR
