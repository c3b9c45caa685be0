"""Tiny random checkpoints in the real layouts, and model-written post-edits for a real backbone."""

import io
import json
import random
from itertools import product

import sentencepiece
import torch

from ape_engine.text.segment import Triplet

# fmt: off
NOUNS = {
    "file": "die Datei", "page": "die Seite", "table": "die Tabelle", "list": "die Liste", "map": "die Karte",
    "message": "die Nachricht", "invoice": "die Rechnung", "address": "die Adresse", "letter": "den Brief",
    "report": "den Bericht", "contract": "den Vertrag", "text": "den Text", "plan": "den Plan",
    "folder": "den Ordner", "image": "das Bild", "book": "das Buch", "document": "das Dokument",
    "form": "das Formular", "chapter": "das Kapitel", "result": "das Ergebnis",
}
VERBS = {
    "Open": "Öffnen", "Close": "Schließen", "Print": "Drucken", "Save": "Speichern", "Delete": "Löschen",
    "Send": "Senden", "Check": "Prüfen", "Read": "Lesen", "Copy": "Kopieren",
}
TIMES = {"now": "jetzt", "today": "heute", "later": "später", "again": "erneut", "tomorrow": "morgen"}
# fmt: on


def orders(count, seed=1):
    """Up to 900 different triplets. Every second MT has a wrong noun, which only the source can put right."""
    chance, rows = random.Random(seed), list(product(VERBS, NOUNS, TIMES))
    chance.shuffle(rows)
    triplets = []
    for verb, noun, time in rows[:count]:
        given = chance.choice(list(NOUNS)) if chance.random() < 0.5 else noun
        mt, pe = (f"{VERBS[verb]} Sie {NOUNS[each]} {TIMES[time]}." for each in (given, noun))
        triplets.append(Triplet(f"{verb} the {noun} {time}.", mt, pe))
    return triplets


def _pieces(path, texts, **ids):
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts),
        model_writer=model,
        vocab_size=90,
        hard_vocab_limit=False,
        character_coverage=1.0,
        minloglevel=2,
        **ids,
    )
    path.write_bytes(model.getvalue())
    processor = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [processor.id_to_piece(n) for n in range(len(processor)) if not processor.is_control(n)][1:]


def _shaken(model):
    """Norms and biases start as ones and zeros, which would hide a mix-up."""
    with torch.no_grad():
        for name, weight in model.named_parameters():
            if "embed_positions" not in name:
                weight += 0.1 * torch.randn_like(weight)
    return model.eval()


def write_t5(folder, **options):
    from transformers import T5Config, T5ForConditionalGeneration

    folder.mkdir()
    texts = [text for triplet in orders(200) for text in triplet] + ["translate English to German:"] * 9
    _pieces(folder / "spiece.model", texts, pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    sizes = {"vocab_size": 100, "d_model": 24, "d_kv": 8, "d_ff": 40, "num_layers": 3, "num_heads": 4}
    torch.manual_seed(0)
    model = T5ForConditionalGeneration(T5Config(**sizes, decoder_start_token_id=0, **options))
    if options.get("tie_word_embeddings") is False:
        model.lm_head.weight = torch.nn.Parameter(torch.randn_like(model.lm_head.weight))
    _shaken(model).save_pretrained(folder)
    return model


def write_marian(folder, marks=(), pickled=False, separate=False):
    """As OPUS-MT's: `</s>` is first, `<pad>` is last and starts the decoder, and the ids are its own."""
    from transformers import MarianConfig, MarianMTModel

    folder.mkdir()
    source = _pieces(folder / "source.spm", [triplet.source for triplet in orders(200)])
    target = _pieces(folder / "target.spm", [triplet.pe for triplet in orders(200)])
    files = (
        {"vocab.json": source, "target_vocab.json": target} if separate else {"vocab.json": source + target}
    )
    sizes = []
    for name, pieces in files.items():
        pieces = ["</s>", "<unk>", *marks, *sorted(set(pieces)), "<pad>"]
        (folder / name).write_text(json.dumps({piece: n for n, piece in enumerate(pieces)}))
        sizes.append(len(pieces))
    sides = {
        f"{side}_{name}": size
        for side in ("encoder", "decoder")
        for name, size in (("layers", 3), ("attention_heads", 4), ("ffn_dim", 40))
    }
    config = MarianConfig(
        vocab_size=sizes[0],
        decoder_vocab_size=sizes[-1],
        share_encoder_decoder_embeddings=not separate,
        d_model=24,
        activation_function="swish",
        scale_embedding=True,
        max_position_embeddings=512,
        pad_token_id=min(sizes) - 1,
        decoder_start_token_id=sizes[-1] - 1,
        **sides,
    )
    torch.manual_seed(0)
    model = _shaken(MarianMTModel(config))
    model.final_logits_bias.normal_()
    model.save_pretrained(folder)
    if pickled:
        (folder / "model.safetensors").unlink()
        torch.save(model.state_dict(), folder / "pytorch_model.bin")
    return model
