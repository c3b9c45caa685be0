"""Small random models, and a task that cannot be solved from the src or the mt alone."""

import random

import numpy as np
import torch

from ape_engine.formats.plain import write_triplets
from ape_engine.neural.architecture import END, Architecture
from ape_engine.neural.model import Model
from ape_engine.text.segment import Triplet

VOCABULARY = 14
NOUNS = ["Datei", "Ordner", "Ebene", "Farbe", "Seite", "Tabelle", "Vorlage", "Liste"]
VERBS = {"open": "öffnen", "close": "schließen", "print": "drucken", "save": "speichern"}


def random_model(uds=True, copy_head=False, seed=0, sharpness=1.0):
    """Every weight is random, so that every path through the model shows in its output."""
    torch.manual_seed(seed)
    model = Model(Architecture(VOCABULARY, 16, 32, 2, 2, 2, 2, uds, uds, uds, copy_head))
    model.initialise()
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.2 * sharpness * torch.randn_like(parameter)
    return model


def random_segments(chance, count, longest=7):
    return [
        [chance.randrange(END + 1, VOCABULARY) for _ in range(chance.randint(1, longest))]
        for _ in range(count)
    ]


def rows(*segments):
    return torch.from_numpy(np.array(segments))


def toy_triplets(count, seed):
    """Only the mt has the nouns, and only the src has the right verb. Half of the mt's verbs are wrong."""
    chance, triplets = random.Random(seed), []
    for _ in range(count):
        verb, nouns = chance.choice(list(VERBS)), " und ".join(chance.sample(NOUNS, chance.randint(1, 3)))
        given = VERBS[verb] if chance.random() < 0.33 else chance.choice(list(VERBS.values()))
        triplets.append(Triplet(f"Please {verb} it.", f"{nouns} {given}.", f"{nouns} {VERBS[verb]}."))
    return triplets


def write_toy_task(folder, count=1500):
    folder.mkdir(exist_ok=True)
    for name, size, seed in (("train", count, 1), ("valid", 60, 2), ("test", 100, 3)):
        write_triplets(folder / name, toy_triplets(size, seed))
    return folder
