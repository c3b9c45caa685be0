"""Scores a model on triplets that it is not trained on."""

from collections.abc import Sequence

import torch

from ape_engine.neural.batches import Batch, by_length
from ape_engine.neural.likelihood import IMPOSSIBLE, likelihood
from ape_engine.neural.model import Model
from ape_engine.neural.reader import Ensemble
from ape_engine.neural.search import Search, search
from ape_engine.neural.training.examples import encoded
from ape_engine.neural.training.settings import Measure
from ape_engine.neural.vocabulary import Vocabulary
from ape_engine.text.scores import looks_tokenised
from ape_engine.text.segment import Triplet
from ape_engine.text.ter import ter_edits

MOST_TRIPLETS = 5_000
_WATCHED = 500  # segments are decoded where TER decides nothing
_BATCH = 1_500  # pieces


class Validation:
    def __init__(self, triplets: Sequence[Triplet], vocabulary: Vocabulary, measure: Measure) -> None:
        pairs = [(triplet, example) for triplet in triplets if (example := encoded(triplet, vocabulary))]
        self.triplets, examples = [triplet for triplet, _ in pairs], [example for _, example in pairs]
        self._vocabulary, self._measure = vocabulary, measure
        self._batches = [Batch.of([examples[n] for n in group]) for group in by_length(examples, _BATCH)]
        self._decoded = [example[:2] for example in examples[: None if measure == Measure.TER else _WATCHED]]
        self._tokenised = looks_tokenised(triplet.pe for triplet in triplets)

    def measure(self, model: Model) -> float:
        return self.ter(model) if self._measure == Measure.TER else self.loss(model)

    @torch.no_grad()
    def loss(self, model: Model) -> float:
        """Leaves out the pieces that the model may not write: they are the same for all its checkpoints."""
        found = []
        for batch in self._batches:
            source, mt = (torch.from_numpy(column).to(model.device) for column in batch[:2])
            encoding = model.encode_mt(model.encode_source(source), mt)
            found.append(likelihood(model, encoding, batch.mt, batch.pe).right)
        right = torch.cat(found)
        return -right[~(right < IMPOSSIBLE / 2)].mean().item()

    def ter(self, model: Model) -> float:
        """Of the greedy output, with every edit that it makes."""
        outputs = search(Ensemble([model]), self._decoded, Search(beam=1))
        return self._ter([self._vocabulary.decode(output) for output in outputs])

    def raw_ter(self) -> float:
        return self._ter([triplet.mt for triplet in self.triplets[: len(self._decoded)]])

    def _ter(self, texts: Sequence[str]) -> float:
        counts = [
            ter_edits(text, t.pe, self._tokenised) for text, t in zip(texts, self.triplets, strict=False)
        ]
        return 100 * sum(edits for edits, _ in counts) / max(1, sum(words for _, words in counts))
