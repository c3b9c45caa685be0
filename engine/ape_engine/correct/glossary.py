"""Checks a translation against a glossary, and corrects it where that is safe."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import regex

from ape_engine.correct.phrases import Hit, PhraseIndex, mentions, searchable
from ape_engine.text.codes import CODE, without_codes
from ape_engine.text.edits import Edit
from ape_engine.text.placeholders import BLANK, masked
from ape_engine.text.segment import Term
from ape_engine.text.tokens import UNSPACED

# These search backwards from a position.
_SENTENCE_START = regex.compile(r"(?r)(?:^|[.!?…]\s)[^\w\0]*")
_JOINED_BEFORE = regex.compile(r"(?r)\w[-‑./\\'’]|[#@$\\\xad&]")
_WORD_BEFORE = regex.compile(r"(?r)(\p{L}[\p{L}\p{M}]*) ")
_JOINED_AFTER = regex.compile(r"[-‑\xad]|[./\\'’(&]\w")
_WORD_AFTER = regex.compile(r" (\p{L}[\p{L}\p{M}]*)")

_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_JAPANESE_COMPOUND = regex.compile(r"\p{Han}{2}|[\p{Katakana}ー]{2}|\p{Hiragana}{2}")
_NEARBY = 100  # characters within which kana show that a text is Japanese
_SHORTEST_COPY = 4  # a shorter word, such as "die" or "art", may well belong to the target language


@dataclass(frozen=True, slots=True)
class Breach:
    """A forbidden term at `span` of the target, or a required term that the target lacks."""

    term: Term
    allowed: tuple[str, ...]
    span: tuple[int, int] | None = None


@dataclass(slots=True, eq=False)
class _Concept:
    """A source term of the segment at hand: its entries, and where each side has it."""

    terms: tuple[Term, ...]
    hits: list[Hit[Term]]
    uses: list[Hit["_Reading"]] = field(default_factory=list)
    is_obeyed: bool = False

    @property
    def allowed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term.target for term in self.terms if not term.forbidden))


# What a phrase of the target would be: an entry's target, or with no entry, the source term left as it was.
_Reading = tuple[_Concept, Term | None]


class Glossary:
    """Of several allowed targets for a source term any will do, and the first is the one proposed."""

    def __init__(self, terms: Iterable[Term]) -> None:
        usable = [term for term in terms if term.target.strip()]
        self._sources = PhraseIndex((term.source, term) for term in usable if term.source)
        self._banned = PhraseIndex(
            (term.target, term) for term in usable if term.forbidden and not term.source
        )

    def terms_in(self, source: str) -> list[Term]:
        """The entries whose source term is in `source`. A term inside a longer one does not count."""
        return [term for concept in self._concepts(source) for term in concept.terms]

    def breaches(self, source: str, target: str) -> list[Breach]:
        concepts = _trace(self._concepts(source), target)
        breaches = [breach for concept in concepts for breach in _breaches(concept, target)]
        if banned := self._banned.find(target):
            listed = masked(target, sorted({hit.span for c in concepts for hit in c.uses if _entries(hit)}))
            breaches += [Breach(hit.values[0], (), hit.span) for hit in banned if listed[hit.start] != BLANK]
        return breaches

    def propose(self, source: str, mt: str) -> list[Edit]:
        """Replaces forbidden and untranslated terms, left to right."""
        concepts = _trace(self._concepts(source), mt)
        edits = [edit for concept in concepts for edit in _corrections(concept, source, mt)]
        return sorted(edits, key=lambda edit: edit.start)

    def _concepts(self, source: str) -> list[_Concept]:
        hits: dict[tuple[Term, ...], list[Hit[Term]]] = {}
        for hit in self._sources.find(source):
            has_capitals = source[hit.start : hit.end][:2].isupper()  # "IT" is not "it"
            terms = (term for term in hit.values if has_capitals or not _is_acronym(term.source))
            hits.setdefault(tuple(dict.fromkeys(terms)), []).append(hit)
        return [_Concept(terms, places) for terms, places in hits.items() if terms]


def _is_acronym(term: str) -> bool:
    return term.isupper() and term[:2].isupper() and 1 < len(term) <= 5


def _trace(concepts: list[_Concept], target: str) -> list[_Concept]:
    """Finds the concepts in `target` in one search, so an allowed phrase hides a forbidden part of it."""
    if not concepts:
        return concepts
    haystack = searchable(target)
    phrases: list[tuple[str, _Reading]] = []
    for concept in concepts:
        concept.is_obeyed = any(mentions(haystack, allowed) for allowed in concept.allowed)
        phrases += [(term.target, (concept, term)) for term in concept.terms]
        phrases.append((concept.terms[0].source, (concept, None)))
    for hit in PhraseIndex(phrases).find(target):
        for concept in {owner for owner, _ in hit.values}:
            concept.uses.append(hit)
    return concepts


def _entries(hit: Hit[_Reading]) -> list[Term]:
    return [term for _, term in hit.values if term]


def _breaches(concept: _Concept, target: str) -> list[Breach]:
    used = [Breach(term, concept.allowed, hit.span) for hit, term in _misuses(concept, target) if term]
    if used or concept.is_obeyed:
        return used
    return [Breach(term, concept.allowed) for term in concept.terms if not term.forbidden][:1]


def _misuses(concept: _Concept, target: str) -> Iterator[tuple[Hit[_Reading], Term | None]]:
    """Where `target` has a forbidden term of `concept` or its source term, and no entry allows that."""
    for hit in concept.uses:
        terms = [term for owner, term in hit.values if owner is concept and (not term or term.forbidden)]
        if not terms:
            continue
        text = target[hit.start : hit.end]
        allowed = [_recased(term.target, target, hit, text) for term in _entries(hit) if not term.forbidden]
        # "Iphone" can be forbidden where "iPhone" is required.
        if not allowed or (terms[0] and terms[0].target == text and text not in allowed):
            yield hit, terms[0]


def _corrections(concept: _Concept, source: str, mt: str) -> Iterator[Edit]:
    """Nothing where the term is inflected, or where the MT has more candidates than the source has terms."""
    crowded = len(concept.uses) > len(concept.hits)
    if not (concept.allowed and concept.uses) or crowded or any(hit.inflected for hit in concept.hits):
        return
    name, required = concept.terms[0].source, concept.allowed[0]
    needs_translating = _needs_translating(concept, source)
    # A term that the MT copied together with a neighbour is part of a quotation.
    context = {word for place in concept.hits for word in _neighbours(source, *place.span)}
    for hit, term in _misuses(concept, mt):
        text = mt[hit.start : hit.end]
        contested = any(owner is not concept for owner, _ in hit.values)
        if hit.inflected or contested or CODE.search(text) or not _is_whole_word(mt, hit):
            continue
        if term:
            reason = f"The glossary forbids “{term.target}” for “{name}” and requires “{required}”."
        elif needs_translating and context.isdisjoint(_neighbours(mt, *hit.span)):
            reason = f"The MT left “{name}” untranslated, and the glossary requires “{required}”."
        else:
            continue
        replacement = _recased(required, mt, hit, term.target if term else name)
        yield Edit(hit.start, hit.end, text, replacement, reason, "glossary")


def _is_whole_word(text: str, hit: Hit[_Reading]) -> bool:
    """False in `File-Manager`, `file.txt` and `l'outil`, and in a Japanese compound."""
    start, end = hit.start, hit.end
    if UNSPACED.match(text, start) and end - start < 2:
        return False
    edges = text[max(start - 1, 0) : start + 1], text[end - 1 : end + 1]
    if _KANA.search(text, max(start - _NEARBY, 0), end + _NEARBY) and any(
        _JAPANESE_COMPOUND.match(edge) for edge in edges
    ):
        return False
    before, after = without_codes(text[max(start - 8, 0) : start]), without_codes(text[end : end + 8])
    glued = not UNSPACED.match(text, start) and any(
        char.isalnum() and not UNSPACED.match(char) for char in before[-1:] + after[:1]
    )
    return not (glued or _JOINED_BEFORE.match(before) or _JOINED_AFTER.match(after))


def _needs_translating(concept: _Concept, source: str) -> bool:
    """False where the term may stay as it is in the MT, as the name `Adobe Bridge` does."""
    name = concept.terms[0].source
    distinctive = len(name) >= _SHORTEST_COPY or _is_acronym(name) or UNSPACED.match(name)
    is_name = name.islower() and any(
        source[place.start].isupper() and not _starts_sentence(source, place.start) for place in concept.hits
    )
    return bool(distinctive) and not is_name and not concept.is_obeyed


def _neighbours(text: str, start: int, end: int) -> set[tuple[int, str]]:
    sides = _WORD_BEFORE.match(text, 0, start), _WORD_AFTER.match(text, end)
    return {(side, word[1].casefold()) for side, word in enumerate(sides) if word}


def _starts_sentence(text: str, position: int) -> bool:
    return bool(_SENTENCE_START.match(text, 0, position))


def _recased(term: str, text: str, hit: Hit[_Reading], listed: str) -> str:
    """`term` in the case that its place in `text` calls for. `listed` is the glossary's form of the hit."""
    found = text[hit.start : hit.end]
    if found.isupper() and len(found) > 1 and not listed.isupper():
        return term.upper()
    if found[0].isupper() and term.split()[0].islower() and _starts_sentence(text, hit.start):
        return term[0].title() + term[1:]
    return term
