"""Runs a model or an ensemble on real segments, and weighs each edit: its own, and other proposers'."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ape_engine.neural.architecture import MAX_PIECES
from ape_engine.neural.changes import edits_between
from ape_engine.neural.conventions import View
from ape_engine.neural.folder import Description
from ape_engine.neural.forks import Tree, Weighed, weigh_trees
from ape_engine.neural.grove import Grove
from ape_engine.neural.model import LONGEST_OUTPUT
from ape_engine.neural.proposal import Proposal
from ape_engine.neural.reader import Ensemble
from ape_engine.neural.search import Search, search, searched
from ape_engine.text.edits import Edit, apply_edits
from ape_engine.text.segment import LONGEST_SEGMENT

_SEGMENTS = 500  # between two reports of progress


@dataclass(slots=True)
class _Segment:
    source: View
    mt: View
    text: str  # of the mt
    others: Sequence[Edit]
    own: list[Edit] = field(default_factory=list)  # they overlap where a move comes whole and in parts
    parts: list[Edit] = field(default_factory=list)  # the model's edits with no moves joined

    def take(self, source: str, output: list[int], knows: Callable[[str], bool], in_parts: bool) -> None:
        texts = source, self.text, self.mt.decode(self.mt.pieces), self.mt.decode(output)
        self.parts = edits_between(*texts, knows, join_moves=False) if in_parts else []
        self.own = list(dict.fromkeys(edits_between(*texts, knows) + self.parts))

    def with_edits(self, edits: Iterable[Edit]) -> list[int]:
        return self.mt.encode(apply_edits(self.text, edits))

    def trees(self, row: int) -> list[Tree]:
        """The mt against each edit alone. Then all of the model's against all but each."""
        every, parts = [*self.own, *self.others], self.parts
        trees = [Tree(row, self.mt.pieces, [self.with_edits([edit]) for edit in every])] if every else []
        if len(parts) > 1:
            rests = ([p for p in parts if p.start < edit.start or p.end > edit.end] for edit in self.own)
            trees.append(Tree(row, self.with_edits(parts), list(map(self.with_edits, rests))))
        return trees

    def proposals(self, weighed: Sequence[Weighed], odds: np.ndarray) -> list[Proposal]:
        """`odds` are the tagger's for each piece of the mt, and for its end."""
        (total, forks), *together = weighed
        among = [fork.reversed() for each in together for fork in each.forks]
        length, expected = len(odds), float(0.5 + 0.5 * np.tanh(odds / 2).mean())
        strangeness = (len(self.source.pieces) + length) / (self.source.characters + self.mt.characters)
        return [
            Proposal(
                edit,
                fork.gain,
                -(total + fork.gain) / length,
                strangeness,
                fork,
                among[number] if number < len(among) else fork,
                float(odds[fork.start : max(fork.stop, fork.start + 1)].mean()),
                expected,
                is_own=number < len(self.own),
                neighbours=sum(other.start <= edit.end and edit.start <= other.end for other in self.own) - 1,
            )
            for number, (edit, fork) in enumerate(zip([*self.own, *self.others], forks, strict=True))
        ]


class Rewriter:
    def __init__(self, description: Description, ensemble: Ensemble, reach: int | None = None) -> None:
        """A `reach` is for a joint judge: an edit is then weighed by only so many pieces after it, but also
        among the others, and a move is proposed in its parts too."""
        self.description, self._ensemble, self._reach = description, ensemble, reach

    def propose(
        self,
        pairs: Sequence[tuple[str, str]],
        how: Search,
        progress: Callable[[int, int], None] | None = None,
        others: Sequence[Sequence[Edit]] = (),
    ) -> list[list[Proposal]]:
        """For each source and mt, the model's edits and then its `others`. One that is too long gets none."""
        proposals: list[list[Proposal]] = []
        others = others or [()] * len(pairs)
        for start in range(0, len(pairs), _SEGMENTS):
            batch = slice(start, start + _SEGMENTS)
            proposals += self._propose(pairs[batch], others[batch], how)
            if progress:
                progress(len(proposals), len(pairs))
        return proposals

    def translate(self, sources: Sequence[str], how: Search) -> list[str]:
        """For a model that was trained with an empty mt. A source that is too long is cut."""
        views = [
            self.description.see(source[:LONGEST_SEGMENT], source[:LONGEST_SEGMENT]) for source in sources
        ]
        outputs = search(self._ensemble, [(source.pieces[:MAX_PIECES], []) for source, _ in views], how)
        return [target.decode(output) for (_, target), output in zip(views, outputs, strict=True)]

    def _propose(
        self, pairs: Sequence[tuple[str, str]], others: Sequence[Sequence[Edit]], how: Search
    ) -> list[list[Proposal]]:
        segments = {}
        for number, (source, mt) in enumerate(pairs):
            if source.strip() and max(len(source), len(mt)) <= LONGEST_SEGMENT:
                views = self.description.see(source, mt)
                if all(0 < len(view.pieces) <= MAX_PIECES for view in views):
                    segments[number] = _Segment(*views, mt, others[number])
        numbers, knows = list(segments), self.description.vocabulary.knows
        inputs = [(each.source.pieces, each.mt.pieces) for each in segments.values()]

        def weighed(group: list[int], grove: Grove, outputs: list[list[int]]) -> list[list[Proposal]]:
            batch = [numbers[position] for position in group]
            for number, output in zip(batch, outputs, strict=True):
                if output != segments[number].mt.pieces:
                    segments[number].take(pairs[number][0], output, knows, in_parts=bool(self._reach))
            return self._weigh([segments[number] for number in batch], grove)

        found = dict(zip(numbers, searched(self._ensemble, inputs, how, weighed), strict=True))
        return [found.get(number, []) for number in range(len(pairs))]

    def _weigh(self, segments: Sequence[_Segment], grove: Grove) -> list[list[Proposal]]:
        trees = [segment.trees(row) for row, segment in enumerate(segments)]
        every = [tree for own in trees for tree in own]
        weighed = iter(weigh_trees(grove, every, self._reach or LONGEST_OUTPUT))
        tagged = self._ensemble.models[0].suspicions(grove.encodings[0])
        odds = np.zeros(grove.mt.shape) if tagged is None else tagged.cpu().numpy()
        return [
            segment.proposals([next(weighed) for _ in own], row[: len(segment.mt.pieces) + 1]) if own else []
            for segment, own, row in zip(segments, trees, odds, strict=True)
        ]
