"""Fits the judge that ships with APE Desk: python resources/fit_judge.py CORPORA

CORPORA is a folder with the MLQE-PE sets (Fomicheva et al., CC0), each as `train.src`, `.mt` and `.pe`.
Each set is replayed as several jobs from an empty memory. Every proposal on the way is one example, with
the edits that it would really have saved as its label. Run this after any change to the features.
"""

import argparse
import warnings
from collections.abc import Iterator
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from ape_engine.correct.calibration import Habits, Trial
from ape_engine.correct.judge import Matrix, standardised
from ape_engine.correct.memory import store
from ape_engine.correct.memory.edit_memory import rehearse
from ape_engine.formats.plain import read_lines, read_triplets
from ape_engine.profile.index import Index
from ape_engine.text.segment import Triplet

CC0_SETS = ("mlqe-en-de", "mlqe-en-zh", "mlqe-et-en", "mlqe-ro-en", "mlqe-ru-en", "wmt20-en-de")
JOB_SIZES = ((4000, 1500, 1500), (200,) * 35)  # each set is cut both ways: most profiles are young
NETWORKS, UNITS, EPOCHS = 4, 32, 25


def jobs(corpora: Path) -> Iterator[list[Triplet]]:
    for name in CC0_SETS:
        triplets = in_document_order(corpora / name / "train")
        for sizes in JOB_SIZES:
            for end, size in zip(np.cumsum(sizes), sizes, strict=True):
                yield triplets[end - size : end]


def in_document_order(stem: Path) -> list[Triplet]:
    """The sets come shuffled, but a translator works through one document at a time."""
    triplets, listing = read_triplets(stem), stem.with_suffix(".doc")
    if not listing.exists():
        return triplets
    documents: dict[str, list[Triplet]] = {}
    for document, triplet in zip(read_lines(listing), triplets, strict=True):
        documents.setdefault(document, []).append(triplet)
    return [triplet for document in documents.values() for triplet in document]


def trials(job: list[Triplet]) -> list[Trial]:
    index, habits, found = Index(None), Habits(), []
    with index.writing():
        for number, triplet in enumerate(job, 1):
            found.append(rehearse(index, triplet, habits))
            store.add(index, number, *triplet)
    return [trial for trial in found if trial]


def fit(features: Matrix, outcomes: Matrix) -> dict[str, Matrix]:
    """Several small networks, laid side by side as one that gives their mean."""
    mean, scale = features.mean(axis=0), features.std(axis=0) + 1e-6
    inputs = standardised(features, mean, scale).astype(np.float32)
    warnings.simplefilter("ignore", ConvergenceWarning)
    settings = {"alpha": 0.2, "max_iter": EPOCHS, "batch_size": 256, "learning_rate_init": 2e-3}
    networks = [
        MLPRegressor(hidden_layer_sizes=(UNITS,), random_state=seed, **settings).fit(inputs, outcomes)
        for seed in range(NETWORKS)
    ]
    return {
        "mean": mean,
        "scale": scale,
        "hidden": np.hstack([network.coefs_[0] for network in networks]),
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]),
        "output": np.vstack([network.coefs_[1] for network in networks]) / NETWORKS,
        "output_bias": np.mean([network.intercepts_[1] for network in networks], axis=0),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--out", type=Path, default=Path(__file__).parent / "ape_resources/judge.safetensors")
    arguments = parser.parse_args()
    with Pool() as pool:
        found = [trial for job in pool.imap(trials, jobs(arguments.corpora)) for trial in job]
    features, outcomes = np.vstack([t.features for t in found]), np.vstack([t.outcomes for t in found])
    weights = {
        name: np.ascontiguousarray(array, np.float32) for name, array in fit(features, outcomes).items()
    }
    save_file(weights, arguments.out)
    print(f"Fitted on {len(features):,} proposals with {features.shape[1]} features: {arguments.out}")


if __name__ == "__main__":
    main()
