"""Runs a model or an ensemble on real segments, and weighs each edit that it makes."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch

from ape_engine.neural.architecture import MAX_PIECES, PAD
from ape_engine.neural.batches import Ids, by_length, padded, shifted
from ape_engine.neural.changes import edits_between
from ape_engine.neural.conventions import View
from ape_engine.neural.folder import Description
from ape_engine.neural.reader import Ensemble, Reader
from ape_engine.neural.search import Search, search
from ape_engine.neural.vetting import Proposal
from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.segment import LONGEST_SEGMENT

_SEGMENTS = 500  # between two reports of progress
_WEIGHED_PIECES = 1_500
_LEAST = 1e-30  # the probability of a piece that the model cannot write


class _Seen(NamedTuple):
    source: View
    mt: View


class Rewriter:
    def __init__(self, description: Description, ensemble: Ensemble) -> None:
        self.description, self._ensemble = description, ensemble

    def propose(
        self,
        pairs: Sequence[tuple[str, str]],
        how: Search,
        progress: Callable[[int, int], None] | None = None,
    ) -> list[list[Proposal]]:
        """The edits for each source and mt. A segment that is too long for the model gets none."""
        proposals: list[list[Proposal]] = []
        for start in range(0, len(pairs), _SEGMENTS):
            proposals += self._propose(pairs[start : start + _SEGMENTS], how)
            if progress:
                progress(len(proposals), len(pairs))
        return proposals

    def translate(self, sources: Sequence[str], how: Search) -> list[str]:
        """For a model that was trained with an empty mt. A source that is too long is cut."""
        views = [self._see(source[:LONGEST_SEGMENT], source[:LONGEST_SEGMENT]) for source in sources]
        outputs = search(self._ensemble, [(view.source.pieces[:MAX_PIECES], []) for view in views], how)
        return [view.mt.decode(output) for view, output in zip(views, outputs, strict=True)]

    def _propose(self, pairs: Sequence[tuple[str, str]], how: Search) -> list[list[Proposal]]:
        short = {
            n: self._see(*pair) for n, pair in enumerate(pairs) if max(map(len, pair)) <= LONGEST_SEGMENT
        }
        views = {n: seen for n, seen in short.items() if all(0 < len(v.pieces) <= MAX_PIECES for v in seen)}
        outputs = search(self._ensemble, [(source.pieces, mt.pieces) for source, mt in views.values()], how)
        knows = self.description.vocabulary.knows
        edits = {
            n: edits_between(*pairs[n], mt.decode(mt.pieces), mt.decode(output), knows)
            for (n, (_, mt)), output in zip(views.items(), outputs, strict=True)
            if output != mt.pieces
        }
        weighed = self._weigh([(views[n], pairs[n][1], found) for n, found in edits.items() if found])
        proposals = dict(zip((n for n in edits if edits[n]), weighed, strict=True))
        return [proposals.get(n, []) for n in range(len(pairs))]

    def _see(self, source: str, mt: str) -> _Seen:
        about = self.description
        return _Seen(View(source, about.source, about.vocabulary), View(mt, about.target, about.vocabulary))

    def _weigh(self, segments: Sequence[tuple[_Seen, str, list[Edit]]]) -> list[list[Proposal]]:
        """Compares the mt as it is with the mt after each edit alone."""
        rows = [
            (seen.source.pieces, seen.mt.pieces, seen.mt.encode(apply_edits(mt, made))[: 2 * MAX_PIECES])
            for seen, mt, edits in segments
            for made in ([], *([edit] for edit in edits))
        ]
        scores = iter(log_likelihoods(self._ensemble, rows))
        proposals = []
        for seen, _, edits in segments:
            unchanged = next(scores)
            found = [(edit, next(scores)) for edit in edits]
            length = len(seen.mt.pieces) + 1
            strangeness = (len(seen.source.pieces) + length) / (seen.source.characters + seen.mt.characters)
            proposals.append(
                [Proposal(edit, score - unchanged, -score / length, strangeness) for edit, score in found]
            )
        return proposals


@torch.inference_mode()
def log_likelihoods(ensemble: Ensemble, rows: Sequence[tuple[Ids, Ids, Ids]]) -> list[float]:
    """Of each output, given its src and mt. Rows that share those two share their encoding."""
    scores = np.zeros(len(rows))
    for group in by_length(rows, _WEIGHED_PIECES):
        inputs: dict[tuple[tuple[int, ...], ...], int] = {}
        owners = np.array([inputs.setdefault(tuple(map(tuple, rows[n][:2])), len(inputs)) for n in group])
        source, mt = (padded(column) for column in zip(*inputs, strict=True))
        reader, outputs = Reader(ensemble, source, mt), padded([rows[n][2] for n in group])
        reader.select(owners, owners)
        wanted = torch.from_numpy(outputs).to(ensemble.device)
        rated = reader.read(shifted(outputs)).gather(2, wanted[:, :, None])[:, :, 0].clamp(min=_LEAST).log()
        scores[group] = rated.masked_fill(wanted == PAD, 0).cpu().double().sum(1).numpy()
    found: list[float] = scores.tolist()
    return found
