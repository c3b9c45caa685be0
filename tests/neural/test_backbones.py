import json
import pickle
from functools import partial

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ape_engine.errors import ApeError
from ape_engine.neural.architecture import END, PAD, START, UNKNOWN
from ape_engine.neural.batches import padded, shifted
from ape_engine.neural.copy_head import Bearings
from ape_engine.neural.likelihood import likelihood
from ape_engine.neural.pointer import follow
from ape_engine.neural.pretrained import quantised
from ape_engine.neural.pretrained.families import read_family, spelling_of
from ape_engine.neural.pretrained.model import adapted_model
from ape_engine.neural.pretrained.spelling import FIRST_ROW, Spelling
from ape_engine.neural.pretrained.store import obtain
from ape_engine.neural.reader import Ensemble, Reader
from toy_backbones import orders, write_marian, write_t5

LANGUAGES = "en-GB", "de"
KINDS = {
    "t5": write_t5,
    "t5 1.1": partial(
        write_t5, feed_forward_proj="gated-gelu", tie_word_embeddings=False, num_decoder_layers=4
    ),
    "marian": write_marian,
    "marian, pickled": partial(write_marian, pickled=True),
    "marian, two vocabularies": partial(write_marian, separate=True),
}


def kept(folder):
    return obtain(str(folder), consent=None)


def batch(backbone):
    """Of unlike lengths, the longest beyond T5's exact distances."""
    source, target = (spelling_of(backbone, side, LANGUAGES) for side in (0, 1))
    triplets = [
        [" ".join([text] * times) for text in row] for row, times in zip(orders(3), (1, 2, 9), strict=True)
    ]
    return [
        padded([each.encode(row[n]) for row in triplets]) for n, each in enumerate((source, target, target))
    ]


def assert_equal_logits(backbone, theirs):
    family, (source, mt, pe) = read_family(backbone), batch(backbone)
    model, inputs = adapted_model(backbone, 4, torch.float32), shifted(pe)
    with torch.no_grad():
        [encoding] = Ensemble([model]).encode(source, mt)
        decoded = model.decode(encoding, torch.from_numpy(inputs), Bearings.of(follow(mt, inputs), "cpu"))
        every = FIRST_ROW + torch.arange(family.rows[1]).expand(len(pe), -1)
        rows = (
            np.select([ids == START, ids <= END], [family.start, family.end], ids - FIRST_ROW)
            for ids in (source, inputs)
        )
        source_rows, input_rows = map(torch.from_numpy, rows)
        wanted = theirs(source_rows, torch.from_numpy(source != PAD), decoder_input_ids=input_rows).logits
        for vectors in (decoded.vectors, decoded.translation.vectors):
            ours = model.logits_of(vectors, every)
            torch.testing.assert_close(ours[pe != PAD], wanted[pe != PAD], atol=1e-3, rtol=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_an_untrained_adapter_gives_the_logits_of_transformers(kind, tmp_path):
    theirs = KINDS[kind](tmp_path / "b")
    assert_equal_logits(kept(tmp_path / "b"), theirs)


def test_the_real_t5_small_gives_the_logits_of_transformers(t5_small):
    from transformers import T5ForConditionalGeneration

    theirs = T5ForConditionalGeneration.from_pretrained(t5_small)
    backbone = kept(t5_small)
    # Its vocabulary lacks Ö, for which our ids and theirs differ by design.
    assert UNKNOWN not in np.concatenate([rows.ravel() for rows in batch(backbone)])
    assert_equal_logits(backbone, theirs)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_marian_is_spelled_as_by_transformers_with_the_mark_of_its_target(tmp_path):
    from transformers import MarianTokenizer

    write_marian(tmp_path / "b", marks=[">>nld<<", ">>deu<<"])
    theirs = MarianTokenizer(
        *(str(tmp_path / "b" / name) for name in ("source.spm", "target.spm", "vocab.json"))
    )
    backbone, (source, _, pe) = kept(tmp_path / "b"), orders(1)[0]
    wanted = theirs(f">>deu<< {source}", text_target=pe)
    for side, (text, name) in enumerate(((source, "input_ids"), (pe, "labels"))):
        assert [n - FIRST_ROW for n in spelling_of(backbone, side, LANGUAGES).encode(text)] == wanted[name][
            :-1
        ]
    with pytest.raises(ApeError, match="does not translate into fi"):
        spelling_of(backbone, 0, ("en", "fi"))


@pytest.mark.parametrize("kind", ["t5", "marian"])
def test_an_untrained_adapter_holds_no_backbone_and_decodes_as_it_trains(kind, tmp_path):
    KINDS[kind](tmp_path / "b")
    backbone = kept(tmp_path / "b")
    model, (source, mt, pe) = adapted_model(backbone, 4, torch.float32), batch(backbone)
    assert not [name for name in model.state_dict() if name.endswith((".own.inputs.weight", "_rows"))]
    with torch.no_grad():
        for weight in model.parameters():
            weight += 0.05 * torch.randn_like(weight)
        ensemble = Ensemble([model])
        trained = likelihood(model, ensemble.encode(source, mt)[0], mt, pe).right
        reader, inputs = Reader(ensemble, source, mt), shifted(pe)
        chances = torch.cat(
            [reader.read(inputs[:, :3]), reader.read(inputs[:, 3:4]), reader.read(inputs[:, 4:])], 1
        )
    rated = chances.gather(2, torch.from_numpy(pe)[:, :, None])[:, :, 0][pe != PAD].log()
    torch.testing.assert_close(trained, rated, atol=1e-3, rtol=1e-3)


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pieces") / "b"
    write_t5(folder)
    return (folder / "spiece.model").read_bytes()


@pytest.mark.parametrize("tokenised", [False, True])
@given(
    words=st.lists(
        st.sampled_from(["Sie", "Datei", ".", "Plan.", "\u00a0:", "m²", "…", "{", "ﬁ"]), min_size=1
    )
)
def test_spare_pieces_spell_what_a_backbone_lacks_or_would_normalise(tokenised, pieces, words):
    text = " ".join(words)
    spares = "".join(Spelling(pieces, None, 100).lacking([text]))
    spelling = Spelling(pieces, None, 100, spares, tokenised=tokenised)
    assert spelling.decode(spelling.encode(text)) == text
    assert all(map(spelling.knows, text))


def test_tokenised_text_reaches_the_backbone_as_natural_text(pieces):
    natural, tokenised = (Spelling(pieces, None, 100, tokenised=flag) for flag in (False, True))
    assert tokenised.encode("Lesen Sie den Plan .") == natural.encode("Lesen Sie den Plan.")
    assert not natural.knows("字")
    assert UNKNOWN in natural.encode("den 字")


class Unsafe:
    def __reduce__(self):
        return print, ("ran",)


def _config(**changes):
    return lambda data: json.dumps(json.loads(data) | changes).encode()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("config.json", _config(model_type="bert"), "Name a T5 or Marian model"),
        ("config.json", _config(activation_function="tanh"), "unknown activation"),
        ("config.json", _config(vocab_size=9), "not of the size"),
        ("config.json", _config(decoder_layers=9), "unknown layout"),
        ("config.json", lambda data: data[:20], "damaged"),
        ("pytorch_model.bin", lambda data: data[:2000], "damaged"),
        ("pytorch_model.bin", lambda data: pickle.dumps(Unsafe(), 2), "damaged"),
    ],
)
def test_a_backbone_that_we_cannot_use_is_refused_by_name(name, damage, message, tmp_path, capsys):
    write_marian(tmp_path / "b", pickled=True)
    (tmp_path / "b" / name).write_bytes(damage((tmp_path / "b" / name).read_bytes()))
    with pytest.raises(ApeError, match=message):
        adapted_model(kept(tmp_path / "b"), 4, torch.float32)
    assert "ran" not in capsys.readouterr().out


@pytest.mark.parametrize("largest_weight", [0, 63, 127])
@pytest.mark.parametrize("kind", ["t5", "t5 1.1", "marian"])
def test_a_fixed_model_rates_as_it_did_in_training_and_alike_in_any_batch(
    kind, largest_weight, tmp_path, monkeypatch
):
    if largest_weight > quantised._largest_weight():
        pytest.skip("this processor lacks the instructions")
    monkeypatch.setattr(quantised, "_largest_weight", lambda: largest_weight)
    KINDS[kind](tmp_path / "b")
    backbone = kept(tmp_path / "b")
    model, (source, mt, pe) = adapted_model(backbone, 4, torch.float32), batch(backbone)

    def rated(rows):
        chances = Reader(Ensemble([model]), source[rows], mt[rows]).read(shifted(pe[rows]))
        return chances.gather(2, torch.from_numpy(pe[rows])[:, :, None])[:, :, 0][pe[rows] != PAD].log()

    with torch.no_grad():
        untrained, _ = rated([0, 1, 2]), torch.manual_seed(0)
        for weight in model.parameters():
            weight += 0.05 * torch.randn_like(weight)
        trained = rated([0, 1, 2])
        model.fix()
        fixed, alone = rated([0, 1, 2]), rated([0])
    allowed = (0.25 if largest_weight else 0.001) * (trained - untrained).abs().mean()
    assert (fixed - trained).abs().mean() < allowed
    assert (fixed[: len(alone)] - alone).abs().mean() < allowed
