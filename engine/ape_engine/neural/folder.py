"""A model on disk: a versioned config, safetensors and a vocabulary. Nothing in it can run code."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from ape_engine.errors import ApeError, UsageError
from ape_engine.formats.atomic import write_atomically
from ape_engine.formats.reading import read_bytes
from ape_engine.neural.architecture import Architecture
from ape_engine.neural.conventions import Conventions, View
from ape_engine.neural.model import Model
from ape_engine.neural.vetting import Bar
from ape_engine.neural.vocabulary import Vocabulary
from ape_engine.text.languages import same_language

VERSION = 1
CONFIG, WEIGHTS, VOCABULARY = "config.json", "model.safetensors", "vocabulary.model"

Weights = Mapping[str, Tensor]


@dataclass(frozen=True, slots=True)
class Description:
    """All of a model but its weights."""

    architecture: Architecture
    vocabulary: Vocabulary
    source: Conventions
    target: Conventions
    translates: bool = False  # it was trained with an empty mt
    bar: Bar | None = None  # None until the model's edits have proved useful on its validation set
    source_vocabulary: Vocabulary | None = None  # where a backbone has one for each language

    def see(self, source: str, mt: str) -> tuple[View, View]:
        spelling = self.source_vocabulary or self.vocabulary
        return View(source, self.source, spelling), View(mt, self.target, self.vocabulary)

    def check_languages(self, folder: Path, source_lang: str | None, target_lang: str | None) -> None:
        """As far as both sides name theirs."""
        for own, asked in ((self.source.language, source_lang), (self.target.language, target_lang)):
            if own and asked and not same_language(own, asked):
                raise ApeError(f"{folder}: was trained for {own}, not for {asked}. Choose another model.")


def save_model(folder: Path, description: Description, weights: Weights) -> None:
    config = {
        "format": "ape-desk model",
        "version": VERSION,
        "architecture": asdict(description.architecture),
        "source": asdict(description.source),
        "target": asdict(description.target),
        "translates": description.translates,
        "bar": description.bar and asdict(description.bar),
        "rare_pieces": description.vocabulary.rare,
    }
    make_folder(folder)
    write_atomically(folder / VOCABULARY, [description.vocabulary.model])
    save_weights(folder / WEIGHTS, weights)
    write_atomically(folder / CONFIG, [json.dumps(config, indent=1).encode()])


def save_weights(path: Path, weights: Weights, notes: dict[str, str] | None = None) -> None:
    write_atomically(path, [save({name: value.detach().cpu() for name, value in weights.items()}, notes)])


def check_free(folder: Path) -> None:
    if any((folder / name).exists() for name in (CONFIG, WEIGHTS, VOCABULARY)):
        raise UsageError(f"{folder}: holds a model already. Choose another --out.")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ApeError(f"{folder}: cannot be made ({error.strerror}). Choose another place.") from error


def read_description(folder: Path) -> Description:
    if not (folder / CONFIG).is_file():
        raise ApeError(f"{folder}: is not a model, as it has no {CONFIG}. Give a folder from `ape train`.")
    with undamaged(folder / CONFIG):
        config = json.loads(read_bytes(folder / CONFIG))
        if config["version"] > VERSION:
            raise ApeError(f"{folder}: was made by a newer APE Desk. Upgrade to use it.")
        architecture = Architecture(**config["architecture"])
        source, target = Conventions(**config["source"]), Conventions(**config["target"])
        bar, rare = config["bar"] and Bar(**config["bar"]), config["rare_pieces"]
        translates = config["translates"]
    with undamaged(folder / VOCABULARY):
        vocabulary = Vocabulary(read_bytes(folder / VOCABULARY), rare)
        if len(vocabulary) != architecture.vocabulary:
            raise ValueError("it belongs to another model")
    return Description(architecture, vocabulary, source, target, translates, bar)


def read_weights(path: Path) -> dict[str, Tensor]:
    """Copies, because Windows can neither replace nor delete a file that is still mapped."""
    with undamaged(path):
        return {name: value.clone() for name, value in load_file(path).items()}


def load_model(folder: Path, device: torch.device) -> tuple[Description, Model]:
    description = read_description(folder)
    with undamaged(folder / WEIGHTS):
        return description, model_with(description.architecture, read_weights(folder / WEIGHTS), device)


def model_with(architecture: Architecture, weights: Weights, device: torch.device) -> Model:
    with torch.device("meta"):  # so that a config which overstates its size allocates nothing
        model = Model(architecture)
    model.load_state_dict(weights, assign=True)
    return model.to(device)


@contextmanager
def undamaged(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, RuntimeError, SafetensorError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise ApeError(
            f"{path}: is missing, damaged or not ours ({cause}). Copy the model again, or train it anew."
        ) from error
