"""Attaches a model to a profile, after trying it on that translator's own post-edits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ape_engine.errors import ApeError
from ape_engine.jobs.desk import Desk
from ape_engine.neural.folder import WEIGHTS, read_description, read_weights, save_model
from ape_engine.neural.proposer import load_proposer
from ape_engine.neural.training.averaging import vet
from ape_engine.profile.log import PairLog
from ape_engine.profile.models import shelf_for
from ape_engine.profile.pairs import Pair
from ape_engine.text.segment import Triplet

_FEWEST, _MOST = 200, 1_000  # post-edits in a trial


@dataclass(frozen=True, slots=True)
class Installed:
    pair: Pair
    number: int
    trial: tuple[int, float] | None  # segments, and the ΔTER on them


def install_model(desk: Desk, folders: Sequence[Path]) -> Installed:
    """The trial can only raise the model's bar, as the model may have been trained on these very segments."""
    proposer = load_proposer(folders)
    about = proposer.rewriter.description
    known = desk.known_pairs() or all(desk.asked)
    pair = desk.pair(folders[0], *(() if known else (about.source.language, about.target.language)))
    about.check_languages(folders[0], pair.source.tag, pair.target.tag)
    if not (bar := proposer.bar):
        raise ApeError(f"{folders[0]}: has not proved useful on its validation set. Train it further first.")
    with desk.profile.open_log() as database:
        log = PairLog(database, pair)
        with log.reading():
            entries = log.entries_after(log.nth_latest_triplet(0, _MOST))
    triplets = [Triplet(source, mt, pe) for _, source, mt, pe in entries if mt]
    trial = None
    if len(triplets) >= _FEWEST:
        raised, delta, _ = vet(proposer.rewriter, triplets, bar)
        if not raised:
            raise ApeError(
                f"{folders[0]}: does not improve the last {len(triplets):,} segments of the profile "
                f"{desk.name}, and is not installed. Fine-tune it on them with `ape train --from`."
            )
        bar, trial = raised, (len(triplets), delta)
    desk.editor(pair).add_terms(())  # the profile then knows the pair
    shelf = shelf_for(desk.profile, Pair(pair.source, log.variant.target))
    with shelf.adding() as draft:
        for number, folder in enumerate(folders, 1):
            description = replace(read_description(folder), bar=bar)
            save_model(draft / str(number), description, read_weights(folder / WEIGHTS))
    return Installed(pair, shelf.versions()[-1].number, trial)
