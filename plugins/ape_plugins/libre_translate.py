"""LibreTranslate's API, which Weblate and others speak."""

from typing import Any

from babel import Locale
from fastapi import APIRouter

from ape_engine.errors import ApeError
from ape_engine.neural.corpus.wrong_language import identifier
from ape_plugins.fields import Fields, Given, PathProfile, Served, whole_text
from ape_plugins.service import Correction, Wish

router = APIRouter(include_in_schema=False)

_OWN_CODES = {"zt": "zh-Hant", "pb": "pt-BR"}


def _wish(given: Fields, profile: str, *needed: str) -> Wish:
    for name in (*needed, "source", "target"):
        if given.value(name) is None:
            raise ApeError(f"Invalid request: missing {name} parameter")
    return Wish(
        profile, *(_OWN_CODES.get(code, code) for code in (given.text("source"), given.text("target")))
    )


@router.api_route("/languages", methods=["GET", "POST"])
def languages(service: Served, profile: PathProfile) -> list[dict[str, Any]]:
    """Weblate looks for both of a pair's codes among those listed."""
    targets: dict[str, dict[str, None]] = {}
    for pair in service.pairs(profile):
        source, target = ((side.name, side.tag) for side in pair)
        for code in source + target:
            targets.setdefault(code, {}).update(dict.fromkeys(target if code in source else ()))
    names = Locale("en").languages
    return [
        {"code": code, "name": names.get(code.partition("-")[0], code), "targets": list(own)}
        for code, own in targets.items()
    ]


@router.api_route("/translate", methods=["GET", "POST"])
def translate(given: Given, service: Served, profile: PathProfile) -> dict[str, Any]:
    wish, asked = _wish(given, profile, "q"), given.value("q")
    sources = [whole_text(each, "q") for each in (asked if isinstance(asked, list) else [asked])]
    texts = [
        answer.suggestion.text for answer in service.suggest(wish, [(source, None) for source in sources])
    ]
    return {"translatedText": texts if isinstance(asked, list) else texts[0]}


@router.post("/suggest")
def suggest(given: Given, service: Served, profile: PathProfile) -> dict[str, bool]:
    learned = service.learn(_wish(given, profile, "q", "s"), [Correction(given.text("q"), given.text("s"))])
    return {"success": not learned.empty}


@router.post("/detect")
def detect(given: Given) -> list[dict[str, Any]]:
    language, chance = identifier().classify(given.text("q"))
    return [{"language": language, "confidence": round(100 * float(chance))}]
