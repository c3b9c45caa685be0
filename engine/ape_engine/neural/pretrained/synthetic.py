"""Makes post-edits of a translation memory: the backbone translates each source, and lends its errors."""

from collections.abc import Sequence
from random import Random

from ape_engine.neural.changes import edits_between
from ape_engine.neural.folder import Description
from ape_engine.neural.pretrained.model import AdaptedModel
from ape_engine.neural.reader import Ensemble
from ape_engine.neural.rewriter import Rewriter
from ape_engine.neural.search import Search
from ape_engine.text.edits import apply_edits
from ape_engine.text.segment import Triplet


def synthesised(
    model: AdaptedModel, description: Description, pairs: Sequence[tuple[str, str]], most: float
) -> list[Triplet]:
    """Each MT is the translation with up to the share `most` of the changes that lead to the backbone's.

    The MT engines that translators use are far better than a backbone, and a model that had met only the
    backbone's own output would rewrite theirs wholesale.
    """
    with model.translating():
        drafts = Rewriter(description, Ensemble([model])).translate(
            [source for source, _ in pairs], Search(1)
        )
    triplets = []
    for (source, translation), draft in zip(pairs, drafts, strict=True):
        view, chance = description.see(source, translation)[1], Random(source)
        errors = edits_between(
            source, translation, view.decode(view.pieces), draft, description.vocabulary.knows
        )
        share = chance.uniform(0, most)
        made = [error for error in errors if chance.random() < share]
        triplets.append(Triplet(source, apply_edits(translation, made), translation))
    return triplets
