"""Reads the checkpoints of T5 and Marian, in the layouts that transformers saves."""

import json
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import langcodes
import torch
from babel import Locale
from safetensors import SafetensorError, safe_open
from torch import Tensor

from ape_engine.errors import ApeError
from ape_engine.neural.architecture import Architecture, Build
from ape_engine.neural.layers import ACTIVATIONS
from ape_engine.neural.pretrained.spelling import FIRST_ROW, SPARES, Spelling
from ape_engine.neural.pretrained.store import WEIGHTS, Backbone
from ape_engine.text.languages import primary_subtag

_MT_LAYERS = 2


class Names(NamedTuple):
    """Where a family keeps each part. `{stack}` is "encoder" or "decoder"."""

    block: str
    parts: Mapping[str, tuple[str, ...]]  # our name in a block, and the matrices that are joined in it
    source: tuple[str, ...]  # the embeddings: the first of these names that the checkpoint holds
    target: tuple[str, ...]
    classifier: tuple[str, ...]


def _t5_names(gated: bool) -> Names:
    own, other, feed = "0.SelfAttention.", "1.EncDecAttention.", "{last}.DenseReluDense."
    parts = {
        "own.norm": ("0.layer_norm",),
        "own.inputs": (own + "q", own + "k", own + "v"),
        "own.output": (own + "o",),
        "others.0.norm": ("1.layer_norm",),
        "others.0.queries": (other + "q",),
        "others.0.pairs": (other + "k", other + "v"),
        "others.0.output": (other + "o",),
        "feed.norm": ("{last}.layer_norm",),
        "feed.inner": (feed + "wi_0", feed + "wi_1") if gated else (feed + "wi",),
        "feed.output": (feed + "wo",),
    }
    shared = "shared", "encoder.embed_tokens"
    return Names("{stack}.block.{number}.layer.", parts, shared, shared, ("lm_head", *shared))


_MARIAN_NAMES = Names(
    "model.{stack}.layers.{number}.",
    {
        "own.norm": ("self_attn_layer_norm",),
        "own.inputs": ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
        "own.output": ("self_attn.out_proj",),
        "others.0.norm": ("encoder_attn_layer_norm",),
        "others.0.queries": ("encoder_attn.q_proj",),
        "others.0.pairs": ("encoder_attn.k_proj", "encoder_attn.v_proj"),
        "others.0.output": ("encoder_attn.out_proj",),
        "feed.norm": ("final_layer_norm",),
        "feed.inner": ("fc1",),
        "feed.output": ("fc2",),
    },
    ("model.encoder.embed_tokens", "model.shared"),
    ("model.decoder.embed_tokens", "model.shared", "lm_head"),
    ("lm_head", "model.decoder.embed_tokens", "model.shared"),
)


@dataclass(frozen=True, slots=True)
class Family:
    """What a backbone's config says."""

    is_t5: bool  # it has relative positions and RMS norms; Marian has sinusoids and layer norms
    shape: Architecture
    build: Build
    names: Names
    rows: tuple[int, int]  # of the source's and the target's embeddings
    start: int  # the row that the decoder reads first
    end: int
    epsilon: float
    embedding_scale: float = 1.0
    output_scale: float = 1.0
    farthest: int = 0  # T5 tells no greater distances apart


def read_family(backbone: Backbone) -> Family:
    with intact(backbone):
        config = json.loads((backbone.folder / "config.json").read_bytes())
        family = {"t5": _t5, "marian": _marian}[config["model_type"]](config)
    if family.build.activation not in ACTIVATIONS:
        raise ApeError(f"{backbone.name}: has the unknown activation {family.build.activation!r}.")
    return family


def _t5(config: Mapping[str, Any]) -> Family:
    projection, width, heads = config.get("feed_forward_proj", "relu"), config["d_model"], config["num_heads"]
    gated = projection.startswith("gated-")
    activation = "gelu_new" if projection == "gated-gelu" else projection.removeprefix("gated-")
    layers = config["num_layers"], config.get("num_decoder_layers") or config["num_layers"]
    is_scaled = config.get("scale_decoder_outputs", config.get("tie_word_embeddings", True))
    return Family(
        True,
        _shape(config["vocab_size"], width, config["d_ff"], heads, *layers),
        Build(True, heads * config["d_kv"], 1.0, activation, gated),
        _t5_names(gated),
        (config["vocab_size"], config["vocab_size"]),
        config.get("decoder_start_token_id", 0),
        config.get("eos_token_id", 1),
        config.get("layer_norm_epsilon", 1e-6),
        output_scale=width**-0.5 if is_scaled else 1.0,
        farthest=config.get("relative_attention_max_distance", 128),
    )


def _marian(config: Mapping[str, Any]) -> Family:
    width, heads, size = config["d_model"], config["decoder_attention_heads"], config["vocab_size"]
    if heads != config["encoder_attention_heads"]:
        raise ValueError("its encoder and decoder differ in their number of heads")
    rows = (
        size,
        size if config.get("share_encoder_decoder_embeddings", True) else config["decoder_vocab_size"],
    )
    layers = config["encoder_layers"], config["decoder_layers"]
    return Family(
        False,
        _shape(rows[1], width, config["decoder_ffn_dim"], heads, *layers),
        Build(norm_first=False, activation=config["activation_function"]),
        _MARIAN_NAMES,
        rows,
        config["decoder_start_token_id"],
        config["eos_token_id"],
        1e-5,
        embedding_scale=width**0.5 if config.get("scale_embedding") else 1.0,
    )


def _shape(rows: int, width: int, hidden: int, heads: int, encoder: int, decoder: int) -> Architecture:
    if decoder < 2:
        raise ValueError("its decoder has only one layer")
    layers = encoder, min(_MT_LAYERS, decoder - 1), decoder
    size = FIRST_ROW + rows + SPARES
    return Architecture(size, width, hidden, heads, *layers, True, False, only_pe_pieces=True, copy_head=True)


def spelling_of(
    backbone: Backbone, side: int, languages: tuple[str, str], spares: str = "", tokenised: bool = False
) -> Spelling:
    """For the source (`side` 0), which opens with what the backbone needs to know its task, or the target."""
    family, folder = read_family(backbone), backbone.folder
    source, target = map(primary_subtag, languages)
    with intact(backbone):
        if family.is_t5:
            model, rows, names = (folder / "spiece.model").read_bytes(), None, Locale("en").languages
            task = f"translate {names.get(source, source)} to {names.get(target, target)}:"
            prompt = Spelling(model, rows, 0).pieces(task)
        else:
            model = (folder / ("source.spm", "target.spm")[side]).read_bytes()
            apart = side and (folder / "target_vocab.json").exists()
            rows = json.loads((folder / ("target_vocab.json" if apart else "vocab.json")).read_bytes())
            prompt = [] if side else _target_mark(backbone, rows, target)
        return Spelling(model, rows, family.rows[side], spares, () if side else prompt, tokenised)


def _target_mark(backbone: Backbone, rows: Mapping[str, int], target: str) -> list[str]:
    """A Marian model with several target languages is told which to write."""
    marks = [piece for piece in rows if piece.startswith(">>") and piece.endswith("<<")]
    fitting = [mark for mark in marks if _names_language(mark[2:-2], target)]
    if marks and not fitting:
        raise ApeError(f"{backbone.name}: does not translate into {target}. Choose another --backbone.")
    return sorted(fitting, key=len)[:1]


def _names_language(code: str, target: str) -> bool:
    tag = primary_subtag(code)
    return langcodes.tag_is_valid(tag) and langcodes.standardize_tag(tag, macro=True) == target


class Tensors:
    """A checkpoint's tensors by name. Each is read when it is asked for, so that no second copy is held."""

    def __init__(self, folder: Path) -> None:
        self._path = next(folder / name for name in WEIGHTS if (folder / name).exists())
        self._pickled: Mapping[str, Tensor] = {}
        if self._path.suffix == ".bin":  # `weights_only` runs no code
            self._pickled = torch.load(self._path, "cpu", weights_only=True)
            self._names = set(self._pickled)
        else:
            with safe_open(self._path, "pt") as file:
                self._names = set(file.keys())

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Tensor:
        if self._pickled:
            return self._pickled[name].float()
        with safe_open(self._path, "pt") as file:
            tensor: Tensor = file.get_tensor(name).to(torch.float32, copy=True)
        return tensor


@contextmanager
def intact(backbone: Backbone) -> Iterator[None]:
    try:
        yield
    except (
        *(OSError, EOFError, StopIteration, ValueError, LookupError, TypeError, AttributeError, RuntimeError),
        *(SafetensorError, pickle.UnpicklingError),
    ) as error:
        cause = str(error).partition("\n")[0][:200]
        raise ApeError(
            f"{backbone.name}: its copy is missing, damaged or of an unknown layout ({cause}). "
            f"Delete {backbone.folder}, and run `ape retrain` to fetch it again."
        ) from error
