import random

import pytest
import torch

from ape_engine.neural.architecture import END
from ape_engine.neural.batches import padded, shifted
from ape_engine.neural.forks import Tree, weigh_trees
from ape_engine.neural.grove import Grove
from ape_engine.neural.pretrained.model import adapted_model
from ape_engine.neural.pretrained.store import obtain
from ape_engine.neural.reader import Ensemble, Reader
from toy_backbones import write_marian, write_t5
from toy_models import random_model, random_segments


@pytest.fixture(params=["papers", "ensemble", "t5", "marian"])
def ensemble(request, tmp_path):
    if request.param in ("papers", "ensemble"):
        return Ensemble([random_model(), random_model(copy_head=True)][: 1 + (request.param == "ensemble")])
    {"t5": write_t5, "marian": write_marian}[request.param](tmp_path / "b")
    model = adapted_model(obtain(str(tmp_path / "b"), None), 4, torch.float32)
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.05 * torch.randn_like(weight)
    return Ensemble([model])


def scores(ensemble, source, mt, output):
    row = padded([output])
    with torch.inference_mode():
        chances = Reader(ensemble, padded([source]), padded([mt])).read(shifted(row))[0]
    return chances[range(row.shape[1]), row[0]].log()


def test_one_pass_gives_what_reading_each_variant_alone_gives(ensemble):
    chance = random.Random(1)
    sources, mts = random_segments(chance, 3), random_segments(chance, 3)
    trees = [
        Tree(row, mt, [mt, mt[1:], mt[:-1], [*mt, 5], [6, *mt], [], *random_segments(chance, many)])
        for row, (mt, many) in enumerate(zip(mts, (0, 3, 120), strict=True))
    ]
    grove = Grove(ensemble, padded(mts), ensemble.encode(padded(sources), padded(mts)))
    for source, tree, weighed in zip(sources, trees, weigh_trees(grove, trees), strict=True):
        totals = [scores(ensemble, source, tree.output, each).sum().item() for each in tree.variants]
        assert weighed.total == pytest.approx(totals[0], abs=1e-3)
        assert [fork.gain for fork in weighed.forks] == pytest.approx(
            [t - totals[0] for t in totals], abs=2e-3
        )


def test_a_fork_is_scored_up_to_where_it_rejoins_and_then_within_reach(ensemble):
    source, mt, variant = [4, 5], [4, 5, 6, 7, 8, 9, 10], [4, 11, 12, 6, 7, 8, 9, 10]
    grove = Grove(ensemble, padded([mt]), ensemble.encode(padded([source]), padded([mt])))
    [(_, [fork])] = weigh_trees(grove, [Tree(0, mt, [variant])], reach=3)
    old, new = (scores(ensemble, source, mt, output) for output in (mt, variant))
    wanted = 1, 2, new[1:4].sum(), old[1:3].sum(), new[1], old[1], new[4:6].sum() - old[3:5].sum()
    assert fork[:7] == pytest.approx(list(map(float, wanted)), abs=1e-3)
    assert fork.reversed().gain == pytest.approx(-fork.gain)


def test_what_outputs_have_in_common_is_read_once_and_a_later_branch_reads_as_if_alone(ensemble):
    sources, mts = [[4, 5], [6]], [[4, 5, 6, 7, 8], [9, 10]]
    grove, read = Grove(ensemble, padded(mts), ensemble.encode(padded(sources), padded(mts))), []
    grove.read(list(enumerate(mts)))
    ensemble.models[0].decoder.register_forward_pre_hook(lambda _, given: read.append(given[0].shape[1]))
    later = [(0, [4, 5, 6, 11, END]), (1, [9, 10, END]), (0, mts[0])]
    readings = grove.read(later)
    assert set(read) == {2}
    for (row, output), reading in zip(later, readings, strict=True):
        wanted = scores(ensemble, sources[row], mts[row], output)[: len(output)]
        assert reading.scores[0] == pytest.approx(wanted.tolist(), abs=1e-3)
