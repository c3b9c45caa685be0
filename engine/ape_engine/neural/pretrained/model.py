"""The model's three stacks, started from a backbone.

    src ──► its encoder ──────────► its decoder's lower layers ─┬─► its top layers ──► a translation
                   │                                            │                          │
    mt ───► its decoder's first layers, unmasked ───────────────┴─► its top layers ──► pe ◄┘

The top layers run twice. Blind to the mt, they learn the client's language from every piece of the pe, where
a copier would learn only from the few that were changed. How likely they find an mt piece then tells the copy
head whether to keep it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ape_engine.neural.architecture import END, Build
from ape_engine.neural.copy_head import Bearings, CopyHead
from ape_engine.neural.dropout import NO_DROPOUT, Dropout
from ape_engine.neural.layers import CrossAttention, Past, Stack, States
from ape_engine.neural.likelihood import log_total
from ape_engine.neural.model import (
    Classifier,
    Decoded,
    Encoding,
    Layout,
    Model,
    Noise,
    Translation,
    padding_mask,
)
from ape_engine.neural.pretrained.families import Family, Tensors, intact, read_family
from ape_engine.neural.pretrained.frozen import Distances, Norm, Projection
from ape_engine.neural.pretrained.quantised import Quantised, can_quantise
from ape_engine.neural.pretrained.spelling import SPARES
from ape_engine.neural.pretrained.store import Backbone

_MT_HEADS, _MT_ATTENTION = 2, 128
_KEEPING, _JUMPING = 4.5, -1.5  # the copy head's first biases: at the pointer, and elsewhere
_AHEAD = -1.0  # the mt encoder's first bias against later pieces, which a decoder has never seen
_RARELY_CHANGED = -2.0  # the tagger's first log-odds
_LEAST = -30.0  # nats
# One learning rate serves all weights, so those that have far to go count several times.
_BIAS_PACE, _HINT_PACE, _TRUST_PACE = 5.0, 0.5, 0.3


class AdaptedModel(Model):
    """Before training, its decoder gives the backbone's logits, and its copy head keeps most of the mt."""

    copy_head: CopyHead
    fixed_bias: Tensor

    def __init__(self, family: Family, tensors: Tensors, rank: int, kind: torch.dtype) -> None:
        """`kind` is the type in which the backbone's matrices are held and multiplied."""
        shape = family.shape
        with torch.device("meta"):
            super().__init__(replace(shape, decoder_reads_source=False), family.build)
        self.shape, self._family, self._kind = shape, family, kind
        self.entry = shape.decoder_layers - min(max(2, shape.decoder_layers // 4), shape.decoder_layers - 1)
        self._fill(self.source_encoder, "encoder", tensors, rank, frozen=shape.source_layers * 2 // 3)
        self._fill(self.decoder, "decoder", tensors, rank)
        self._fill(self.mt_encoder, "decoder", tensors, rank)
        self._take_embeddings(tensors)
        self._take_positions(tensors)
        self._add_new_layers()
        self._written: tuple[Tensor, Tensor] | None = None
        self._quick_classifier: list[nn.Module] = []  # in a list, so that it is no part of the state
        self._is_blind = False

    @torch.no_grad()
    def fix(self) -> None:
        """Ends training for good: each adapter joins its matrix, in this device's quickest type."""
        is_quantised = can_quantise(self.device)
        for name in [
            name for name, layer in self.named_modules() if isinstance(layer, Projection | nn.Linear)
        ]:
            layer = self.get_submodule(name)
            if isinstance(layer, Projection):
                merged = layer.merged()
                self.set_submodule(
                    name, Quantised(*merged) if is_quantised else Projection(*merged, 0, self._kind)
                )
            elif is_quantised and isinstance(layer, nn.Linear) and ".others." in name:
                self.set_submodule(name, Quantised(layer.weight, layer.bias))
        if is_quantised:
            _, weight, bias, _ = self.classifier()
            self._kind, self._quick_classifier = torch.float32, [Quantised(weight.float(), bias)]

    @contextmanager
    def translating(self) -> Iterator[None]:
        """Meanwhile the model writes its translation, whatever the mt."""
        self._is_blind = True
        try:
            yield
        finally:
            self._is_blind = False

    def _fill(self, stack: Stack, theirs: str, tensors: Tensors, rank: int, frozen: int = 0) -> None:
        """The first `frozen` layers get no adapter, so training need not go back through them."""
        names, epsilon = self._family.names, self._family.epsilon
        for number, block in enumerate(stack.blocks):
            for ours, parts in names.parts.items():
                if theirs == "encoder" and ours.startswith("others"):
                    continue
                place = {"stack": theirs, "number": number, "last": 1 + (theirs == "decoder")}
                full = [(names.block + part).format_map(place) for part in parts]
                weight = torch.cat([tensors[f"{name}.weight"] for name in full])
                bias = None if self._family.is_t5 else torch.cat([tensors[f"{name}.bias"] for name in full])
                is_norm = ours.endswith("norm")
                layer = (
                    Norm(weight, bias, epsilon)
                    if is_norm
                    else Projection(weight, bias, rank * (number >= frozen), self._kind)
                )
                block.set_submodule(ours, layer)
        if stack is self.mt_encoder:
            following = self.decoder.get_submodule(f"blocks.{len(stack.blocks)}.own.norm")
            stack.norm = self._standardising(following)
        elif self._family.is_t5:
            stack.norm = Norm(tensors[f"{theirs}.final_layer_norm.weight"], None, epsilon)

    def _standardising(self, norm: nn.Module) -> nn.Module:
        """For what new layers read. Only T5's own `norm` tames the few huge features in its stream."""
        plain = nn.LayerNorm(self.shape.width, elementwise_affine=False)
        return nn.Sequential(norm, plain) if self._family.is_t5 else plain

    def _take_embeddings(self, tensors: Tensors) -> None:
        family, tables = self._family, {}
        del self.embeddings
        for role in ("source", "target", "classifier"):
            name = next(name for name in getattr(family.names, role) if f"{name}.weight" in tensors)
            if name not in tables:
                tables[name] = self._with_our_rows(tensors[f"{name}.weight"]).to(self._kind)
            self.register_buffer(f"{role}_rows", tables[name], persistent=False)
        bias = tensors["final_logits_bias"].T if "final_logits_bias" in tensors else None
        fixed = torch.zeros(self.shape.vocabulary) if bias is None else self._with_our_rows(bias)[:, 0]
        self.register_buffer("fixed_bias", fixed, persistent=False)
        self.output_bias = nn.Parameter(torch.zeros(self.shape.vocabulary))

    def _with_our_rows(self, table: Tensor) -> Tensor:
        """The unknown piece and the spare ones get rows that are as large as any, and like no other."""
        if len(table) not in self._family.rows:
            raise ValueError("its embeddings are not of the size that its config gives")
        numbers, mean = torch.arange(1 + SPARES) * 2 + len(table) // 4, table.mean(0)
        new = mean + (table[numbers % len(table)] - table[(numbers + 1) % len(table)]) * 0.5**0.5
        start, end = table[[min(self._family.start, len(table) - 1), self._family.end]]
        return torch.cat([torch.stack([start, new[0], start, end]), table, new[1:]])

    def _take_positions(self, tensors: Tensors) -> None:
        self.positions = torch.cat([self.positions[:, ::2], self.positions[:, 1::2]], 1)
        self.distances = nn.ModuleDict()
        for stack in ("encoder", "decoder") if self._family.is_t5 else ():
            buckets = tensors[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
            self.distances[stack] = Distances(buckets, self._family.farthest, stack == "encoder")

    def _add_new_layers(self) -> None:
        width = self.shape.width
        for number in range(self.entry, self.shape.decoder_layers):
            block = self.decoder.blocks[number]
            block.get_submodule("others").append(  # type: ignore[operator]
                _MtAttention(width, self._standardising(block.get_submodule("others.0.norm")))
            )
        self.copy_head = CopyHead(width)
        self.trust, self.tagger = nn.Linear(width, 1), nn.Linear(width, 1)
        for layer in (self.copy_head, self.trust, self.tagger):
            for weight in layer.parameters():
                nn.init.zeros_(weight)
        self.copy_head.start_as_copier(_KEEPING, _JUMPING)
        nn.init.constant_(self.tagger.bias, _RARELY_CHANGED)

    def embedding(self, role: str) -> Tensor:
        return self.get_buffer(f"{role}_rows")

    def embed(self, pieces: Tensor, role: str, positions: Tensor | None = None) -> Tensor:
        words = functional.embedding(pieces, self.embedding(role)).float()
        if self._family.is_t5:
            return words
        places = self.positions[: pieces.shape[1]] if positions is None else self.positions[positions]
        return torch.add(places, words, alpha=self._family.embedding_scale)

    def _biased(self, mask: Tensor | None, stack: str, layout: Layout) -> Tensor | None:
        if not self._family.is_t5:
            return mask
        bias: Tensor = self.distances[stack](layout.positions, layout.key_positions)
        return bias if mask is None else bias + mask

    def encode_source(self, source: Tensor, drop: Dropout = NO_DROPOUT) -> States:
        mask, stack = padding_mask(source), self.source_encoder
        biased = self._biased(mask, "encoder", Layout.in_turn(0, source.shape[1], self.device))
        vectors = stack(self.embed(source, "source"), biased, stack.remember(), NO_DROPOUT)
        return States(vectors.to(self._kind), mask)

    def encode_mt(
        self, source: States, mt: Tensor, drop: Dropout = NO_DROPOUT, noise: Noise | None = None
    ) -> Encoding:
        x, mask = self.embed(mt, "target"), padding_mask(mt)
        layout = Layout.in_turn(0, mt.shape[1], self.device)
        biased = self._biased(
            mask if layout.mask is None else mask + layout.mask.clamp(_AHEAD), "decoder", layout
        )
        x = self.mt_encoder(noise(x, mt) if noise else x, biased, self.mt_encoder.remember(source), drop)
        states = States(x, mask)
        return Encoding(states, mt, self.decoder.remember(source, states))

    @property
    def past_layers(self) -> int:
        """The last ones are the blind layers'."""
        return 2 * self.shape.decoder_layers - self.entry

    def decode(
        self,
        encoding: Encoding,
        output: Tensor,
        bearings: Bearings | None,
        drop: Dropout = NO_DROPOUT,
        pasts: Sequence[Past] | None = None,
        layout: Layout | None = None,
    ) -> Decoded:
        assert bearings
        layout = layout or Layout.in_turn(0, output.shape[1], self.device)
        mask, memories = self._biased(layout.mask, "decoder", layout), encoding.memories
        lower, top = slice(self.entry), slice(self.entry, None)
        x = self.decoder(self.embed(output, "target", layout.positions), mask, memories, drop, pasts, lower)
        blind_pasts = pasts and pasts[-self.shape.decoder_layers :]
        blind = self.decoder(x, mask, [block[:1] for block in memories], drop, blind_pasts, top)
        if self._is_blind:
            return Decoded(blind, None)
        translation = Translation(blind, log_total(blind, self.classifier()))
        hint = self.copy_head.hint(encoding.mt, bearings)
        x = self.decoder(x + _HINT_PACE * _size(x) * hint, mask, memories, drop, pasts, top)

        plain = functional.layer_norm(x, x.shape[2:])
        logits = self.logits_of(blind.view(len(encoding.pieces), -1, blind.shape[2]), encoding.pieces)
        chances = (logits.view(bearings.kinds.shape) - translation.totals[:, :, None]).clamp(_LEAST, 0)
        trust = (_TRUST_PACE * self.trust(plain)).float().sigmoid()
        return Decoded(x, self.copy_head(plain, encoding.mt, bearings) + trust * chances, translation)

    def _biases(self, pieces: Tensor) -> Tensor:
        return self.fixed_bias[pieces] + _BIAS_PACE * self.output_bias[pieces]

    def logits_of(self, vectors: Tensor, pieces: Tensor) -> Tensor:
        rows = self.embedding("classifier")[pieces].float()
        with torch.autocast(self.device.type, enabled=False):
            return torch.baddbmm(
                self._biases(pieces)[:, None], vectors, rows.mT, alpha=self._family.output_scale
            )

    def write_only(self, pieces: Iterable[int]) -> None:
        """The output layer then covers these alone, which makes it several times as quick."""
        self.writable[:] = False
        self.writable[[END, *{piece for piece in pieces if piece > END}]] = True
        self._written = None

    def classifier(self) -> Classifier:
        if self._written is None:
            with torch.inference_mode(False):
                pieces = self.writable.nonzero()[:, 0]
                rows = self.embedding("classifier")[pieces].float() * self._family.output_scale
                self._written = pieces, rows.to(self._kind)
        return Classifier(*self._written, self._biases(self._written[0]), *self._quick_classifier)

    def suspicions(self, encoding: Encoding) -> Tensor:
        odds: Tensor = self.tagger(encoding.mt.vectors)[:, :, 0].float()
        return odds


class _MtAttention(CrossAttention):
    """UdS's second attention, narrow and silent at first."""

    def __init__(self, width: int, norm: nn.Module) -> None:
        super().__init__(width, _MT_HEADS, Build(attention_width=_MT_ATTENTION))
        self.norm = norm
        for weight in self.output.parameters():
            nn.init.zeros_(weight)

    def added_to(self, x: Tensor, drop: Dropout, *context: object) -> Tensor:
        return drop.add(x, _size(x) * self(self.norm(x), *context))


def _size(x: Tensor) -> Tensor:
    """What is added to a backbone's stream is scaled to it: T5's grows a thousandfold from layer to layer."""
    return x.detach().abs().mean(2, keepdim=True)


def adapted_model(backbone: Backbone, rank: int, kind: torch.dtype, seed: int = 0) -> AdaptedModel:
    family = read_family(backbone)
    with intact(backbone), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        return AdaptedModel(family, Tensors(backbone.folder), rank, kind)
