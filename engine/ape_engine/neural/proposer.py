"""Model folders as a proposer of edits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.neural.devices import find_device
from ape_engine.neural.folder import load_model
from ape_engine.neural.proposal import Proposal
from ape_engine.neural.reader import Ensemble
from ape_engine.neural.rewriter import Rewriter
from ape_engine.neural.search import Search
from ape_engine.neural.vetting import Bar, joint_bar
from ape_engine.text.edits import Edit


@dataclass(frozen=True, slots=True)
class Proposer:
    rewriter: Rewriter
    how: Search
    bar: Bar | None  # with none, the model has never been of use, and is not even asked
    all_edits: bool = False

    def propose(
        self, pairs: Sequence[tuple[str, str]], progress: Callable[[int, int], None] | None = None
    ) -> list[list[Edit]]:
        if not self.bar and not self.all_edits:
            return [[] for _ in pairs]
        return list(map(self.passing, self.rewriter.propose(pairs, self.how, progress)))

    def passing(self, proposals: Sequence[Proposal]) -> list[Edit]:
        if self.all_edits:
            return [proposal.edit for proposal in proposals]
        return self.bar.passing(proposals) if self.bar else []


def load_proposer(
    folders: Sequence[Path], how: Search | None = None, device: str = "auto", all_edits: bool = False
) -> Proposer:
    """Several folders form an ensemble."""
    descriptions, models = zip(*(load_model(folder, find_device(device)) for folder in folders), strict=True)
    for folder, description in zip(folders, descriptions, strict=True):
        if description.vocabulary != descriptions[0].vocabulary:
            raise ApeError(
                f"{folder}: has another vocabulary than {folders[0]}, so they cannot form an ensemble. "
                "Train its members with --vocabulary-from."
            )
    bar = joint_bar([description.bar for description in descriptions])
    return Proposer(Rewriter(descriptions[0], Ensemble(models)), how or Search(), bar, all_edits)
