"""A retrained profile beside its peers, which get the same backbone.

Suggesting stands against CTranslate2 translating the same sources afresh in int8, and training against
transformers with a LoRA from PEFT.
"""

import os
import random
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import mean

import ctranslate2
import torch
from peft import LoraConfig, get_peft_model
from sentencepiece import SentencePieceProcessor
from transformers import T5ForConditionalGeneration

from ape_engine import PostEditor, Triplet
from ape_engine.errors import Interrupted
from ape_engine.jobs.retraining import Companion, Request, retrain
from ape_engine.neural.devices import number_type
from ape_engine.neural.pretrained.adapter import read_adapter
from ape_engine.neural.pretrained.store import Backbone
from ape_engine.neural.training.run_folder import RunFolder
from ape_engine.profile.home import ensure_profile
from ape_engine.profile.models import shelf_for
from ape_engine.profile.pairs import Pair
from workloads import Row, seconds

PAIR, TASK = Pair.of("en", "de"), "translate English to German: "
SINGLES, WARM_UP, STEPS = 100, 3, 40


def backbone_of(profile: str) -> Backbone:
    return read_adapter(shelf_for(ensure_profile(profile), PAIR).current().folder).backbone


def suggesting(profile: str, unseen: list[Triplet]) -> Iterator[Row]:
    """CTranslate2 gets its quickest use of the cores: a batch to each, or all for one segment."""
    backbone, cores = backbone_of(profile).folder, torch.get_num_threads()
    spelling = SentencePieceProcessor(str(backbone / "spiece.model"))
    sources = [[*spelling.encode(TASK + source, out_type=str), "</s>"] for source, _, _ in unseen]
    pairs = [(source, mt) for source, mt, _ in unseen]
    with tempfile.TemporaryDirectory() as folder, PostEditor.open(profile, "en", "de") as editor:
        ctranslate2.converters.TransformersConverter(str(backbone)).convert(
            folder, quantization="int8", force=True
        )
        editor.suggest(*pairs[-1])
        ours = len(pairs[SINGLES:-1]) / seconds(editor.suggest_many, pairs[SINGLES:-1])
        peer = ctranslate2.Translator(folder, compute_type="int8", inter_threads=cores, intra_threads=1)
        for beam, name, target in ((1, "greedy", 2), (4, "beam 4", 3)):
            start = time.perf_counter()
            found = peer.translate_batch(sources[SINGLES:-1], beam_size=beam, max_batch_size=64 // beam)
            theirs = len(found) / (time.perf_counter() - start)
            yield Row.of_rates("`suggest_many` with a model", f"CTranslate2, {name}", ours, theirs, target)
        peer = ctranslate2.Translator(folder, compute_type="int8", intra_threads=cores)
        # Not in turns: each one's idle threads spin for a while, and would slow the other.
        ours = 1e3 * mean(seconds(editor.suggest, *pair) for pair in pairs[:SINGLES])
        translate = partial(peer.translate_batch, beam_size=1)
        theirs = 1e3 * mean(seconds(translate, [source]) for source in sources[:SINGLES])
    yield Row(
        "`suggest` with a model", "CTranslate2, greedy", f"{ours:.0f} : {theirs:.0f} ms", theirs / ours, 5
    )


class Stopwatch(Companion):
    """Ends a real `ape retrain` after so many steps."""

    def stepped(self, history, seconds_left, is_firm) -> None:
        if history.step == WARM_UP:
            self._start = time.perf_counter(), history.pieces
        if history.step == WARM_UP + STEPS:
            self.pace = (history.pieces - self._start[1]) / (time.perf_counter() - self._start[0])
            raise KeyboardInterrupt


def training(profile: str, triplets: list[Triplet]) -> Iterator[Row]:
    """Both learn from batches of like lengths, in the processor's quickest type, at rank 16."""
    backbone, scratch = backbone_of(profile).folder, ensure_profile(f"scratch-{os.getpid()}")
    spelling = SentencePieceProcessor(str(backbone / "spiece.model"))
    try:
        with PostEditor(scratch, PAIR) as editor:
            editor.learn_many(triplets)
        with suppress(Interrupted):
            retrain(scratch, PAIR, Request(40, str(backbone), device="cpu"), watch := Stopwatch())
        census = RunFolder(shelf_for(scratch, PAIR).folder).read_plan().census
    finally:
        shutil.rmtree(scratch.folder)
    ours = watch.pace * census.triplets / census.pe_pieces
    examples = [
        (spelling.encode(f"{TASK}{s} MT: {mt}", add_eos=True), spelling.encode(pe, add_eos=True))
        for s, mt, pe in triplets
    ]
    yield Row.of_rates("`ape retrain`", "transformers with PEFT", ours, peft_rate(backbone, examples), 2)


def peft_rate(backbone: Path, examples: list[tuple[list[int], list[int]]], rows: int = 28) -> float:
    kind = number_type(torch.device("cpu"))
    model = T5ForConditionalGeneration.from_pretrained(backbone, dtype=kind)
    model = get_peft_model(
        model, LoraConfig(r=16, target_modules="all-linear", task_type="SEQ_2_SEQ_LM")
    ).train()
    adam = torch.optim.AdamW([weight for weight in model.parameters() if weight.requires_grad], fused=True)
    examples = sorted(examples, key=lambda example: len(example[0]))
    starts = [(len(examples) - rows) * (2 * n + 1) // STEPS for n in range(STEPS // 2)]

    def step(start: int) -> None:
        inputs, labels = (
            torch.nn.utils.rnn.pad_sequence(
                list(map(torch.tensor, side)), batch_first=True, padding_value=pad
            )
            for side, pad in zip(zip(*examples[start : start + rows], strict=True), (0, -100), strict=True)
        )
        with torch.autocast("cpu", kind, enabled=kind != torch.float32):
            loss = model(inputs, inputs != 0, labels=labels, use_cache=False).loss
        loss.backward()
        adam.step()
        adam.zero_grad()

    step(0)
    return (
        rows
        * len(starts)
        / sum(seconds(step, start) for start in random.Random(0).sample(starts, len(starts)))
    )
