"""The papers' preprocessing, from natural text to truecased tokens, and the way back."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ape_engine.errors import ApeError
from ape_engine.formats.plain import stream_triplets
from ape_engine.neural.corpus.moses import join_hyphens, moses, split_hyphens
from ape_engine.neural.corpus.streams import Progress, look_ahead, sample, tracked
from ape_engine.neural.corpus.truecasing import Truecaser, detruecase, train_truecaser
from ape_engine.text.languages import primary_subtag
from ape_engine.text.scores import looks_tokenised
from ape_engine.text.segment import Triplet

TRUECASER_SAMPLE = 50_000  # triplets

Step = Callable[[str], str]


@dataclass(frozen=True, slots=True)
class Preparation:
    source_lang: str = ""
    target_lang: str = ""
    normalise: bool = True
    tokenise: bool = True
    aggressive: bool = False
    tokenised: bool | None = None  # whether the input is; by default each column's first lines decide


class Truecasers(NamedTuple):
    source: Truecaser
    target: Truecaser


def prepared(
    triplets: Iterable[Triplet], preparation: Preparation, casers: Truecasers | None = None
) -> Iterator[Triplet]:
    """Text that is tokenised already keeps its tokens."""
    head, triplets = look_ahead(triplets)
    source, mt, pe = _steps(head, preparation)
    for triplet in triplets:
        texts = source(triplet.source), mt(triplet.mt), pe(triplet.pe)
        if casers:
            truecase = casers.target.truecase
            texts = casers.source.truecase(texts[0]), truecase(texts[1]), truecase(texts[2])
        yield Triplet(*texts)


def truecasers(
    stem: Path,
    preparation: Preparation,
    folder: Path,
    retrain: bool = False,
    progress: Progress | None = None,
) -> Truecasers:
    """Those in `folder`. One that is not there yet is trained on a sample of the src or pe of `stem`."""
    paths = truecaser_paths(preparation, folder)
    if missing := {column: path for column, path in paths.items() if retrain or not path.exists()}:
        head, triplets = look_ahead(stream_triplets(stem))
        steps, chosen = _steps(head, preparation), sample(triplets, TRUECASER_SAMPLE)
        _make_folder(folder)
        for column, path in missing.items():
            lines = (steps[column](triplet[column]) for triplet in tracked(chosen, len(chosen), progress))
            train_truecaser(lines, path)
    return Truecasers(*map(Truecaser, paths.values()))


def truecaser_paths(preparation: Preparation, folder: Path) -> dict[int, Path]:
    """By the column that each is trained on."""
    names = primary_subtag(preparation.source_lang) or "src", primary_subtag(preparation.target_lang) or "pe"
    return {column: folder / f"{name}.truecase" for column, name in zip((0, 2), names, strict=True)}


def restore(text: str, language: str, recase: bool = True, detokenise: bool = True) -> str:
    """Split hyphens are always joined. Without `detokenise`, the result is tokenised as the WMT sets are."""
    text = join_hyphens(detruecase(text) if recase else text)
    return moses(language).detokenise(text) if detokenise else text


def restored(
    triplets: Iterable[Triplet],
    source_lang: str,
    target_lang: str,
    recase: bool = True,
    detokenise: bool = True,
) -> Iterator[Triplet]:
    step = partial(restore, recase=recase, detokenise=detokenise)
    for source, mt, pe in triplets:
        yield Triplet(step(source, source_lang), step(mt, target_lang), step(pe, target_lang))


def _steps(head: list[Triplet], preparation: Preparation) -> list[Step]:
    steps: list[Step] = []
    for column, tag in enumerate((preparation.source_lang, preparation.target_lang, preparation.target_lang)):
        tokenised = preparation.tokenised
        if tokenised is None:
            tokenised = looks_tokenised(triplet[column] for triplet in head)
        steps.append(partial(_from_tokens if tokenised else _from_natural, preparation, tag))
    return steps


def _from_natural(preparation: Preparation, language: str, text: str) -> str:
    if preparation.normalise:
        text = moses(language).normalise(text)
    if preparation.tokenise:
        return moses(language).tokenise(text, preparation.aggressive)
    return split_hyphens(text) if preparation.aggressive else text


def _from_tokens(preparation: Preparation, language: str, text: str) -> str:
    """Normalises token by token, because on a whole line Moses moves brackets up to their words."""
    if preparation.normalise and not text.isascii():
        text = " ".join(_normal_token(token, language) for token in text.split(" "))
    return split_hyphens(text) if preparation.aggressive else text


def _normal_token(token: str, language: str) -> str:
    """Only a mark that stands alone is changed, so that no token is cut or lost."""
    if len(token) != 1 or token.isascii() or token.isalnum():
        return token
    return moses(language).normalise(token) or token


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise ApeError(
            f"{folder}: cannot be made a folder for truecasers ({error.strerror}). Choose another place."
        ) from error
