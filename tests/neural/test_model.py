import random

import numpy as np
import pytest
import torch

from ape_engine.neural.architecture import END, PAD, START
from ape_engine.neural.batches import padded, shifted
from ape_engine.neural.layers import States
from ape_engine.neural.model import Model
from ape_engine.neural.reader import Ensemble, Reader
from ape_engine.neural.training.settings import Preset, Settings, Size
from toy_models import VOCABULARY, random_model, random_segments, rows

SOURCE, MT, OUTPUT = rows([4, 5, 6, END]), rows([7, 8, 9, END]), rows([START, 7, 8, 9])
KINDS = pytest.mark.parametrize(
    ("uds", "copy_head"), [(False, False), (True, False), (False, True), (True, True)]
)


def differs(one, other):
    return not torch.allclose(one, other, atol=1e-5)


def test_the_source_encoder_sees_later_words():
    model = random_model()
    first, other = (model.encode_source(source).vectors[0, 0] for source in (SOURCE, rows([4, 5, 9, END])))
    assert differs(first, other)


@pytest.mark.parametrize("uds", [False, True])
def test_the_mt_encoder_is_unmasked_and_reads_the_source(uds):
    model = random_model(uds)

    def first_state(source, mt):
        return model.encode_mt(model.encode_source(source), mt).mt.vectors[0, 0]

    assert differs(first_state(SOURCE, MT), first_state(SOURCE, rows([7, 8, 4, END])))
    assert differs(first_state(SOURCE, MT), first_state(rows([4, 5, 9, END]), MT))


@pytest.mark.parametrize("uds", [False, True])
def test_only_the_uds_decoder_reads_the_source_encoder(uds):
    model = random_model(uds)
    for block in model.mt_encoder.blocks:  # cuts the way through the mt encoder
        torch.nn.init.zeros_(block.others[0].output.weight)
    source = model.encode_source(SOURCE)
    other = States(torch.randn_like(source.vectors), source.mask)

    def output(states, mt):
        return model.decode(model.encode_mt(states, mt), OUTPUT, None).vectors

    assert differs(output(source, MT), output(other, MT)) == uds
    assert differs(output(source, MT), output(source, rows([4, 4, 4, END])))


@KINDS
def test_the_decoder_cannot_see_ahead(uds, copy_head):
    ensemble = Ensemble([random_model(uds, copy_head)])
    with torch.inference_mode():
        one, other = (
            Reader(ensemble, SOURCE.numpy(), MT.numpy()).read(np.array([output]))
            for output in ([START, 7, 8, 9], [START, 7, 5, 4])
        )
    assert not differs(one[:, :2], other[:, :2])
    assert differs(one[:, 2], other[:, 2])


@KINDS
def test_a_segment_is_rated_alike_alone_and_padded_in_a_batch(uds, copy_head):
    ensemble, chance = Ensemble([random_model(uds, copy_head)]), random.Random(1)
    columns = [random_segments(chance, 6) for _ in range(3)]

    def rated(source, mt, pe):
        with torch.inference_mode():
            return Reader(ensemble, padded(source), padded(mt)).read(shifted(padded(pe)))

    together = rated(*columns)
    for row, segment in enumerate(zip(*columns, strict=True)):
        alone = rated(*([part] for part in segment))[0]
        assert not differs(alone, together[row, : len(alone)])


def test_uds_ties_all_embeddings_to_the_classifier():
    model = Model(Settings(Preset.UDS).architecture(VOCABULARY))
    assert model.embedding("source") is model.embedding("target") is model.embedding("classifier")


def test_transference_shares_only_the_embeddings_of_mt_and_pe():
    model = random_model(uds=False)
    assert len({id(model.embedding(role)) for role in ("source", "target", "classifier")}) == 3
    encoding = model.encode_mt(model.encode_source(SOURCE), rows([7, END]))
    (model.decode(encoding, rows([START, 8]), None).vectors ** 3).sum().backward()
    used = model.embedding("target").grad.abs().sum(1).nonzero().flatten().tolist()
    assert used == [START, END, 7, 8]


@pytest.mark.parametrize(
    ("preset", "attentions", "pieces"), [("transference", 1, (28_000, 0)), ("uds", 2, (40_000, 50))]
)
def test_base_has_the_papers_size_and_settings(preset, attentions, pieces):
    settings = Settings(Preset(preset), Size.BASE)
    with torch.device("meta"):
        model = Model(settings.architecture(100))
    block = model.decoder.blocks[0]
    assert [len(stack.blocks) for stack in (model.source_encoder, model.mt_encoder, model.decoder)] == [
        6,
        6,
        6,
    ]
    assert (block.feed.inner.weight.shape, block.own.heads, len(block.others)) == ((2048, 512), 8, attentions)
    assert model.copy_head is None
    assert settings.vocabulary_for(words=400_000_000) == pieces
    assert (settings.dropout, settings.smoothing, settings.noise_strength, settings.ape_weight) == (
        0.1,
        0.1,
        0.2,
        0.5,
    )
    schedule = settings.schedule_for(pieces=300_000, fine_tuning=False)
    assert (schedule.batch, schedule.warmup, schedule.interval) == (25_000, 8_000, 1_500)
    for step in (1, 500, 8_000, 100_000):
        assert schedule.rate(step) == pytest.approx(512**-0.5 * min(step**-0.5, step * 8_000**-1.5))


@pytest.mark.parametrize("size", [Size.TINY, Size.SMALL])
def test_the_smaller_sizes_scale_batch_and_warm_up_to_small_data(size):
    small, large = (Settings(size=size).schedule_for(pieces, False) for pieces in (20_000, 100_000_000))
    assert small.batch < large.batch
    assert small.warmup < large.warmup


def test_an_untrained_model_with_a_copy_head_copies_the_mt():
    model = Model(Settings(Preset.UDS, copy_head=True).architecture(500))
    torch.manual_seed(0)
    model.initialise()
    mt = padded([[10, 20, 10, 30, 10, 20, 40]])
    with torch.inference_mode():
        chosen = Reader(Ensemble([model]), SOURCE.numpy(), mt).read(shifted(mt)).argmax(2)
    assert chosen.tolist() == mt.tolist()
    assert PAD not in model.classifier().pieces
