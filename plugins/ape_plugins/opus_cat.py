"""OPUS-CAT's local API, which its Trados, memoQ and OmegaT connectors and Wordfast's custom MT speak."""

import re
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, BackgroundTasks
from rapidfuzz.distance import Indel

from ape_engine.errors import ApeError
from ape_engine.text.codes import CODE
from ape_plugins.fields import BODY, Fields, Given, PathProfile, Served, whole_text
from ape_plugins.service import MOST_SEGMENTS, Correction, Service, Wish
from ape_plugins.tags import as_words, from_words

router = APIRouter(prefix="/mtrestservice", include_in_schema=False)

_PIECE = re.compile(r"\s*(?:\w+|\S)(?:\s+$)?")


def _wish(given: Fields, profile: str) -> Wish:
    """A model's tag is a profile. memoQ's connector sends two quotation marks for none."""
    source, target = given.text("srcLangCode", "sourceCode"), given.text("trgLangCode", "targetCode")
    return Wish(given.text("modelTag").strip('" ') or profile, source, target)


def _translation(given: Fields, service: Service, profile: str) -> str:
    [answer] = service.suggest(_wish(given, profile), [(from_words(given.text("input")), None)])
    return as_words(answer.suggestion.text, CODE)


@router.api_route("/translate", methods=["GET", "POST"])
def translate(given: Given, service: Served, profile: PathProfile) -> str:
    return _translation(given, service, profile)


@router.api_route("/translatejson", methods=["GET", "POST"])
@router.api_route("/translatepost", methods=["GET", "POST"])
def translate_json(given: Given, service: Served, profile: PathProfile) -> dict[str, Any]:
    text = _translation(given, service, profile)
    return {"translation": text, "Translation": text, **_alignment(given.text("input"), text)}


def _alignment(source: str, text: str) -> dict[str, Any]:
    """A connector that sent no tags puts them back by this. It goes in step between shared words."""
    old, new = ([piece.replace(" ", "▁") for piece in _PIECE.findall(each)] for each in (source, text))
    if not old or not new:
        return {}
    blocks = Indel.opcodes(*([piece.strip("▁") for piece in side] for side in (old, new))).as_list()
    links = {n: c + (n - a) * (d - c) // (b - a) for _, a, b, c, d in _joined(blocks) for n in range(a, b)}
    return {
        "SegmentedSourceSentence": old,
        "SegmentedTranslation": new,
        "SegmentedAlignmentSourceToTarget": {
            n: [place] for n, place in (links | {len(old): len(new)}).items()
        },
        "AlignmentString": " ".join(f"{n}-{place}" for n, place in links.items()),
    }


def _joined(blocks: list[tuple[str, int, int, int, int]]) -> list[tuple[str, int, int, int, int]]:
    """A deletion and an insertion that touch are one stretch of translated words."""
    joined: list[tuple[str, int, int, int, int]] = []
    for kind, a, b, c, d in blocks:
        if joined and "equal" not in (kind, joined[-1][0]):
            _, a, _, c, _ = joined.pop()
        joined.append((kind, a, b, c, d))
    return joined


@router.get("/listsupportedlanguagepairs")
def list_pairs(service: Served, profile: PathProfile) -> list[str]:
    return list(dict.fromkeys(f"{pair.source.name}-{pair.target.name}" for pair in service.pairs(profile)))


@router.get("/getlanguagepairmodeltags")
def list_tags(service: Served) -> list[str]:
    return [profile.name for profile in service.profiles()]


@router.get("/checkmodelstatus")
def check_status(given: Given, service: Served, profile: PathProfile) -> str:
    try:
        return f"APE Desk uses the profile {service.profile(_wish(given, profile).profile).name}."
    except ApeError as error:
        return str(error)


@router.get("/login")
def login() -> str:
    """Older connectors ask for a code, and send it with each call."""
    return "0"


@router.post("/preorderbatch")
def order(given: Given, service: Served, profile: PathProfile, later: BackgroundTasks) -> str:
    sources = [
        from_words(whole_text(each, "Each segment")) for each in given.listed(BODY) or given.listed("input")
    ]

    def fetch() -> None:
        with suppress(ApeError):  # the request for that segment will say why
            service.suggest(_wish(given, profile), [(source, None) for source in sources[:MOST_SEGMENTS]])

    later.add_task(fetch)
    return "preorder received"


@router.post("/customize")
def customise(given: Given, service: Served, profile: PathProfile) -> str:
    corrections = list(map(_correction, given.listed("Input") + given.listed("Validation")))
    learned = service.learn(_wish(given, profile), corrections)
    return f"learned {learned.new + learned.revised} segments"


def _correction(item: object) -> Correction:
    if not isinstance(item, dict):
        raise ApeError("Input and Validation must list objects with a Source and a Target.")
    sides = Fields(item)
    source = from_words(sides.text("Source", "Item1"))
    return Correction(source, from_words(sides.text("Target", "Item2"), source))
