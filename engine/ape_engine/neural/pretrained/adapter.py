"""An adapter on disk: the few weights that were trained, and what it takes to join them to their backbone."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch

from ape_engine.errors import ApeError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.reading import read_bytes
from ape_engine.neural.conventions import Conventions
from ape_engine.neural.devices import number_type
from ape_engine.neural.folder import Description, Weights, read_weights, save_weights, undamaged
from ape_engine.neural.pretrained.families import read_family, spelling_of
from ape_engine.neural.pretrained.model import AdaptedModel, adapted_model
from ape_engine.neural.pretrained.store import Backbone
from ape_engine.neural.reader import Ensemble
from ape_engine.neural.rewriter import Rewriter
from ape_engine.profile.models import ADAPTER

VERSION = 1
_WEIGHTS = "adapter.safetensors"
_REACH = 4  # pieces


@dataclass(frozen=True, slots=True)
class Adapter:
    """All of an adapter but its weights."""

    backbone: Backbone
    rank: int
    source: Conventions
    target: Conventions
    spares: tuple[str, str]  # the characters of each language that the backbone lacks

    def description(self) -> Description:
        languages, sides = (self.source.language, self.target.language), (self.source, self.target)
        source, target = (
            spelling_of(self.backbone, side, languages, self.spares[side], sides[side].tokenised)
            for side in (0, 1)
        )
        return Description(read_family(self.backbone).shape, target, *sides, source_vocabulary=source)

    def fresh_model(self, device: torch.device, precision: str = "auto") -> AdaptedModel:
        return adapted_model(self.backbone, self.rank, backbone_type(device, precision)).to(device)

    def rewriter(self, model: AdaptedModel) -> Rewriter:
        """The model can then no longer be trained."""
        model.fix()
        return Rewriter(self.description(), Ensemble([model]), _REACH)

    def write(self, folder: Path) -> None:
        config = {"format": "ape-desk adapter", "version": VERSION, **asdict(self)}
        write_atomically(folder / ADAPTER, [json.dumps(config, indent=1).encode()])


def backbone_type(device: torch.device, precision: str = "auto") -> torch.dtype:
    """T5 overflows in float16."""
    kind = number_type(device, precision)
    return torch.float32 if kind == torch.float16 else kind


def read_adapter(folder: Path) -> Adapter:
    with undamaged(folder / ADAPTER):
        config = json.loads(read_bytes(folder / ADAPTER))
        if config["version"] > VERSION:
            raise ApeError(f"{folder}: was made by a newer APE Desk. Upgrade to use it.")
        sides = Conventions(**config["source"]), Conventions(**config["target"])
        source_spares, target_spares = config["spares"]
        return Adapter(Backbone(**config["backbone"]), config["rank"], *sides, (source_spares, target_spares))


def halved(weights: Weights) -> Weights:
    """As they are stored."""
    return {name: value.bfloat16() if value.is_floating_point() else value for name, value in weights.items()}


def save_adapter(folder: Path, adapter: Adapter, weights: Weights) -> None:
    save_weights(folder / _WEIGHTS, halved(weights))
    adapter.write(folder)


def load_adapter(folder: Path, device: torch.device) -> Rewriter:
    adapter = read_adapter(folder)
    model = adapter.fresh_model(device)
    with undamaged(folder / _WEIGHTS):
        model.load_state_dict(read_weights(folder / _WEIGHTS))
    return adapter.rewriter(model)
