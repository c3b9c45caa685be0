"""Reads sources with their references, from two line files or from a TMX."""

from collections.abc import Iterator
from pathlib import Path

from ape_engine.errors import UsageError
from ape_engine.formats.dialects import dialect_of
from ape_engine.formats.dialects.dialect import Scope
from ape_engine.formats.dialects.tmx import check_pair
from ape_engine.formats.inline import InlineReader
from ape_engine.formats.language_tags import tags_match
from ape_engine.formats.plain import stream_aligned
from ape_engine.formats.xml_file import NestingError, XmlFile, load_xml, too_deep
from ape_engine.neural.corpus.streams import Progress, tracked
from ape_engine.neural.corpus.synthesis import Pair
from ape_engine.text.codes import without_codes
from ape_engine.text.segment import Status


def line_pairs(sources: Path, references: Path, progress: Progress | None = None) -> Iterator[Pair]:
    total = sum(1 for _ in stream_aligned(sources, references)) if progress else 0
    pairs = ((source, reference) for source, reference in stream_aligned(sources, references))
    return tracked(pairs, total, progress)


def tmx_pairs(
    path: Path, source_lang: str = "", target_lang: str = "", progress: Progress | None = None
) -> Iterator[Pair]:
    """The human translations of one language pair. The file's bytes are held, but not its segments."""
    xml = load_xml(path, ("tmx",), "a TMX file")
    total = sum(1 for _ in xml.spans("tu")) if progress else 0
    try:
        yield from _units(xml, source_lang, target_lang, total, progress)
    except NestingError:
        raise too_deep(path) from None


def _units(
    xml: XmlFile, source_lang: str, target_lang: str, total: int, progress: Progress | None
) -> Iterator[Pair]:
    dialect, first = dialect_of(xml, source_lang, target_lang), None
    for unit, scope in tracked(xml.walk(dialect.unit_tag, Scope(), dialect.enter), total, progress):
        for slot in dialect.slots(unit, scope):
            first = first or slot.scope
            if not (source_lang and target_lang):
                _check_one_pair(xml.path, first, slot.scope)
            if slot.target is not None and dialect.status(slot) is Status.CONFIRMED:
                reader = InlineReader(dialect)
                pair = reader.text(slot.source), reader.text(slot.target)
                if all(without_codes(text).strip() for text in pair):
                    yield pair
    if first is None:
        check_pair(xml, source_lang, target_lang)


def _check_one_pair(path: Path, one: Scope, other: Scope) -> None:
    if one == other or (
        tags_match(one.source_lang, other.source_lang) and tags_match(one.target_lang, other.target_lang)
    ):
        return
    raise UsageError(
        f"{path}: holds both {one.source_lang} → {one.target_lang} and {other.source_lang} → "
        f"{other.target_lang}. Choose a pair with --source-lang and --target-lang."
    )
