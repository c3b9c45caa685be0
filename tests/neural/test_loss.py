import random
from dataclasses import replace

import pytest
import torch
from torch.nn import functional

from ape_engine.neural.architecture import END, PAD
from ape_engine.neural.batches import Batch, shifted
from ape_engine.neural.dropout import Dropout
from ape_engine.neural.likelihood import likelihood
from ape_engine.neural.reader import Ensemble, Reader
from ape_engine.neural.training.objective import Objective, Share, draw_noise, with_noise
from ape_engine.neural.training.settings import NoiseKind, Settings
from toy_models import random_model, random_segments

_chance = random.Random(0)
BATCH = Batch.of(list(zip(*(random_segments(_chance, 5) for _ in range(3)), strict=True)))
CPU = torch.device("cpu")


def encoded(model, mt=BATCH.mt, noise=None):
    return model.encode_mt(
        model.encode_source(torch.from_numpy(BATCH.source)), torch.from_numpy(mt), noise=noise
    )


def gradients(model, loss):
    return torch.cat([part.flatten() for part in torch.autograd.grad(loss, list(model.parameters()))])


@pytest.mark.parametrize("uds", [False, True])
def test_the_loss_is_cross_entropy_smoothed_over_the_writable_pieces_alone(uds):
    model = random_model(uds)
    model.writable[[5, 9]] = False
    pe = BATCH.pe.copy()
    pe[(pe == 5) | (pe == 9)] = 4
    ours = likelihood(model, encoded(model), BATCH.mt, pe).loss(0.1)

    vectors = model.decode(encoded(model), torch.from_numpy(shifted(pe)), None).vectors
    bias = model.output_bias.masked_fill(~model.writable, -1e32)  # as the UdS paper does it
    rated = functional.linear(vectors, model.embedding("classifier"), bias).log_softmax(2)
    wanted = (
        0.9 * functional.one_hot(torch.from_numpy(pe), len(bias))
        + 0.1 * model.writable / model.writable.sum()
    )
    plain = -(wanted * rated)[torch.from_numpy(pe != PAD)].sum()

    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(gradients(model, ours), gradients(model, plain), atol=1e-4, rtol=1e-4)


def test_a_piece_outside_the_pe_vocabulary_is_never_written():
    model = random_model()
    model.writable[5] = False
    with torch.inference_mode():
        chances = Reader(Ensemble([model]), BATCH.source, BATCH.mt).read(shifted(BATCH.pe))
    assert chances[:, :, [*range(END), 5]].max() == 0
    torch.testing.assert_close(chances.sum(2), torch.ones(BATCH.pe.shape))


@pytest.mark.parametrize("copy_head", [False, True])
def test_training_and_decoding_agree_on_each_probability(copy_head):
    model, pe = random_model(copy_head=copy_head), torch.from_numpy(BATCH.pe)
    with torch.inference_mode():
        trained = likelihood(model, encoded(model), BATCH.mt, BATCH.pe).right
        rated = Reader(Ensemble([model]), BATCH.source, BATCH.mt).read(shifted(BATCH.pe))
    torch.testing.assert_close(
        trained, rated.gather(2, pe[:, :, None])[:, :, 0][pe != PAD].log(), atol=1e-4, rtol=1e-4
    )


def test_noise_follows_equation_1_and_ignores_padding():
    embeddings = torch.tensor([[[1.0, -3.0], [2.0, -2.0], [100.0, 100.0]]])
    draws = torch.tensor([[[1.0, -1.0], [0.5, 0.0], [0.0, 0.0]]])
    noisy = with_noise(embeddings, torch.tensor([[5, END, PAD]]), draws, strength=0.2)
    torch.testing.assert_close(noisy[0, :2], torch.tensor([[1.4, -3.4], [2.2, -2.0]]))


def test_the_noise_is_standard_gaussian_or_uniform_between_minus_one_and_one():
    gaussian, uniform = (
        draw_noise(kind, (50_000,), 1, CPU) for kind in (NoiseKind.GAUSSIAN, NoiseKind.UNIFORM)
    )
    assert [gaussian.mean(), gaussian.std(), uniform.mean()] == pytest.approx([0, 1, 0], abs=0.02)
    assert [uniform.min(), uniform.max(), uniform.std()] == pytest.approx([-1, 1, 3**-0.5], abs=0.01)


def test_noise_meets_the_sum_of_word_and_position():
    model, seen = random_model(), []
    encoded(model, noise=lambda x, _: seen.append(x) or x)
    words = model.embedding("target")[torch.from_numpy(BATCH.mt)] * model.shape.width**0.5
    torch.testing.assert_close(seen[0], words + model.positions[: BATCH.mt.shape[1]])


@pytest.mark.parametrize("kind", [NoiseKind.GAUSSIAN, NoiseKind.UNIFORM])
def test_the_joint_loss_follows_equation_2(kind):
    model, share = random_model(), Share(BATCH, range(5), seed=7)
    settings = Settings(noise=kind, dropout=0.0, ape_weight=0.3)
    draws = draw_noise(kind, (*BATCH.pe.shape, model.shape.width), 7, CPU)
    ape = likelihood(model, encoded(model), BATCH.mt, BATCH.pe).loss(0.1)
    noisy = encoded(model, BATCH.pe, lambda x, pieces: with_noise(x, pieces, draws, 0.2))
    denoising = likelihood(model, noisy, BATCH.pe, BATCH.pe).loss(0.1)

    torch.testing.assert_close(Objective(model, settings)(share), 0.3 * ape + 0.7 * denoising)
    torch.testing.assert_close(Objective(model, replace(settings, noise=NoiseKind.NONE))(share), ape)


def test_a_batch_in_two_shares_has_the_loss_of_the_whole_with_dropout_and_noise():
    objective = Objective(random_model(copy_head=True), Settings(noise=NoiseKind.GAUSSIAN))
    whole, *halves = (objective(Share(BATCH, rows, 3)) for rows in (range(5), range(2), range(2, 5)))
    torch.testing.assert_close(whole, sum(halves))
    assert whole != objective(Share(BATCH, range(5), 4))


def test_dropout_drops_its_rate_keeps_the_mean_and_differs_each_time():
    drop, ones = Dropout(0.1, seed=1), torch.ones(100, 1000)
    first, second = drop(ones), drop(ones)
    assert [(first == 0).float().mean(), first.mean()] == pytest.approx([0.1, 1], abs=0.005)
    assert ((first == 0) & (second == 0)).float().mean() == pytest.approx(0.01, abs=0.002)
