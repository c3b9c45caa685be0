import random
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from ape_engine.neural.architecture import END, START
from ape_engine.neural.batches import padded, shifted
from ape_engine.neural.forks import Tree, weigh_trees
from ape_engine.neural.grove import Grove
from ape_engine.neural.reader import Ensemble, Reader
from ape_engine.neural.search import Search, beam_search, drafted, greedy, output_limits, search
from toy_models import random_model, random_segments

KINDS = pytest.mark.parametrize(("uds", "copy_head"), [(False, False), (True, False), (True, True)])


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def batch(seed, count):
    chance = random.Random(seed)
    return [padded(random_segments(chance, count)) for _ in range(3)]


def grove_of(ensemble, source, mt, penalty=0):
    return Grove(ensemble, mt, ensemble.encode(source, mt), penalty)


def hesitant(uds, copy_head, seed):
    """Copies at times and edits at times, and mostly ends."""
    model = random_model(uds, copy_head, seed, sharpness=2)
    model.output_bias[END] += 1
    if model.copy_head:
        model.copy_head.biases.bias.mul_(0.5)
    return model


@KINDS
def test_reading_piece_by_piece_with_the_cache_equals_reading_at_once(uds, copy_head):
    ensemble, (source, mt, pe) = Ensemble([random_model(uds, copy_head)]), batch(0, 4)
    inputs = shifted(pe)
    whole = Reader(ensemble, source, mt, edit_penalty=0.5).read(inputs)
    reader = Reader(ensemble, source, mt, edit_penalty=0.5)
    stepwise = torch.cat([reader.read(inputs[:, [n]]) for n in range(inputs.shape[1])], 1)
    torch.testing.assert_close(stepwise, whole)


@KINDS
def test_cached_greedy_equals_greedy_that_starts_afresh_for_each_piece(uds, copy_head):
    ensemble, (source, mt, _) = Ensemble([hesitant(uds, copy_head, 1)]), batch(1, 5)
    limits = output_limits(source, mt)
    for row, found in enumerate(greedy(Reader(ensemble, source, mt), limits)):
        output = [START]
        while len(output) <= limits[row]:
            piece = Reader(ensemble, source[[row]], mt[[row]]).read(np.array([output]))[0, -1].argmax().item()
            if piece == END:
                break
            output.append(piece)
        assert found == output[1:]


@settings(max_examples=40)
@given(
    st.integers(0, 10_000), st.booleans(), st.booleans(), st.integers(1, 16), st.sampled_from([0, 1.0, 3.0])
)
def test_drafted_decoding_equals_plain_greedy(seed, uds, copy_head, count, penalty):
    ensemble, (source, mt, _) = Ensemble([hesitant(uds, copy_head, seed)]), batch(seed, count)
    limits = output_limits(source, mt)
    plain = greedy(Reader(ensemble, source, mt, penalty), limits)
    assert drafted(grove_of(ensemble, source, mt, penalty), limits) == plain


def test_an_mt_that_needs_no_edit_is_checked_in_one_pass():
    model, (source, mt, _) = random_model(), batch(2, 1)
    passes = []
    model.decoder.register_forward_hook(lambda *_: passes.append(1))
    assert drafted(grove_of(Ensemble([model]), source, mt, 50), output_limits(source, mt)) == [
        mt[0, :-1].tolist()
    ]
    assert len(passes) == 1


@KINDS
@pytest.mark.parametrize("length_penalty", [0.0, 2.0])
def test_a_wide_beam_finds_the_best_of_all_outputs(uds, copy_head, length_penalty):
    model = hesitant(uds, copy_head, 3)
    model.writable[6:] = False
    model.output_bias[END] -= 2
    ensemble, segments = Ensemble([model]), [([7, 8], [4, 5]), ([9], [5, 5, 4]), ([6, 6, 6], [4])]
    outputs = [list(output) for length in range(4) for output in product((4, 5), repeat=length)]
    source, mt = (padded(column) for column in zip(*segments, strict=True))
    found = beam_search(Reader(ensemble, source, mt, copies=8), np.array([3, 3, 3]), 8, length_penalty)
    for segment, best in zip(segments, found, strict=True):
        grove = grove_of(ensemble, *(padded([side]) for side in segment))
        scores = [each.total for each in weigh_trees(grove, [Tree(0, o, []) for o in outputs])]
        scores = [
            s / ((6 + len(output)) / 6) ** length_penalty for s, output in zip(scores, outputs, strict=True)
        ]
        assert best == outputs[np.argmax(scores)]


@KINDS
def test_a_beam_gives_each_segment_the_same_output_alone_and_in_a_batch(uds, copy_head):
    ensemble, chance = Ensemble([hesitant(uds, copy_head, 4)]), random.Random(4)
    segments = list(zip(random_segments(chance, 8), random_segments(chance, 8), strict=True))
    how = Search(edit_penalty=6.0, length_penalty=1.0)
    together = search(ensemble, segments, how)
    assert together == [search(ensemble, [segment], how)[0] for segment in segments]
    assert len(set(map(tuple, together))) > 4


@pytest.mark.parametrize("beam", [1, 3])
def test_batches_side_by_side_give_the_same_outputs_and_leave_the_threads_as_they_were(monkeypatch, beam):
    ensemble, chance = Ensemble([hesitant(True, True, 0)]), random.Random(0)
    segments = list(zip(random_segments(chance, 12), random_segments(chance, 12), strict=True))
    expected, threads = search(ensemble, segments, Search(beam)), torch.get_num_threads()
    monkeypatch.setattr("ape_engine.neural.lanes._LEAST_WIDTH", 0)
    monkeypatch.setattr("ape_engine.neural.search._LANE_PIECES", 10)
    torch.set_num_threads(2)
    try:
        assert search(ensemble, segments, Search(beam)) == expected
        with ThreadPoolExecutor(1) as later:
            assert later.submit(torch.get_num_threads).result() == torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(threads)


def test_an_ensemble_averages_its_members_probabilities():
    models, (source, mt, pe) = [random_model(False), random_model(True, True, seed=1)], batch(5, 3)
    both, *each = (
        Reader(Ensemble(group), source, mt).read(shifted(pe)) for group in (models, models[:1], models[1:])
    )
    torch.testing.assert_close(both, sum(each) / 2)


@pytest.mark.parametrize("beam", [1, 4])
def test_a_high_edit_penalty_gives_back_the_mt(beam):
    ensemble, chance = Ensemble([random_model()]), random.Random(6)
    sources, mts = random_segments(chance, 6), random_segments(chance, 6)
    segments = list(zip(sources, mts, strict=True))
    assert search(ensemble, segments, Search(beam, edit_penalty=50)) == mts
    assert search(ensemble, segments, Search(beam)) != mts


def test_an_edit_pays_the_penalty_once_however_long_it_is():
    ensemble, source, mt, pe = (
        Ensemble([random_model()]),
        padded([[4]]),
        padded([[4, 5, 6]]),
        padded([[4, 9, 10, 11, 6]]),
    )
    free, fined = (
        Reader(ensemble, source, mt, penalty).read(shifted(pe))[0, range(6), pe[0]].log().sum()
        for penalty in (0, 1.5)
    )
    assert free - fined == pytest.approx(1.5, abs=1e-4)
