"""Our own JSON API."""

from dataclasses import asdict
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import AfterValidator, BaseModel, Field

from ape_engine.profile.records import Learned
from ape_engine.profile.summary import summarise
from ape_engine.text.edits import Edit
from ape_plugins.fields import PathProfile, Served, whole_text
from ape_plugins.service import Correction, Wish

router = APIRouter(prefix="/api")
_VERSION = version("ape-desk")

Text = Annotated[str, AfterValidator(lambda text: whole_text(text, "Each text"))]


class Whose(BaseModel):
    profile: Text = Field("", description="By default the server's own.")
    source_lang: Text = Field("", description="Such as en. Needed unless the profile has a single pair.")
    target_lang: Text = Field("", description="Such as de or pt-BR.")

    def wish(self, in_path: str) -> Wish:
        return Wish(self.profile or in_path, self.source_lang, self.target_lang)


class Segment(BaseModel):
    source: Text
    mt: Text | None = Field(None, description="By default from the preloaded files or the upstream engine.")


class OneSegment(Segment, Whose):
    pass


class ManySegments(Whose):
    segments: list[Segment]


class Suggested(BaseModel):
    text: str = Field(description="Empty where no MT could be had.")
    mt: str
    edits: list[Edit] = Field(description="Spans of the MT, in characters, from left to right.")


class Suggestions(BaseModel):
    suggestions: list[Suggested]


class Confirmed(BaseModel):
    source: Text
    pe: Text = Field(description="The translator's final text.")
    mt: Text | None = Field(None, description="By default what was served. With none, it is a TM entry.")
    document: Text | None = None
    unit: Text | None = Field(
        None, description="With a document or a unit, a later revision replaces this one."
    )

    def correction(self) -> Correction:
        return Correction(self.source, self.pe, self.mt, self.document, self.unit)


class OneConfirmed(Confirmed, Whose):
    pass


class ManyConfirmed(Whose):
    segments: list[Confirmed]


@router.post("/suggest", summary="Post-edit one segment, or many")
def suggest(
    body: OneSegment | ManySegments, service: Served, profile: PathProfile
) -> Suggested | Suggestions:
    segments = body.segments if isinstance(body, ManySegments) else [body]
    answers = service.suggest(body.wish(profile), [(each.source, each.mt) for each in segments])
    found = [Suggested(text=each.text, mt=mt, edits=list(each.edits)) for mt, each in answers]
    return Suggestions(suggestions=found) if isinstance(body, ManySegments) else found[0]


@router.post("/learn", summary="Log one confirmed segment, or many. They are on the disk when it answers.")
def learn(body: OneConfirmed | ManyConfirmed, service: Served, profile: PathProfile) -> Learned:
    segments = body.segments if isinstance(body, ManyConfirmed) else [body]
    return service.learn(body.wish(profile), [each.correction() for each in segments])


@router.get("/profiles", summary="List the profiles, with their language pairs")
def profiles(service: Served) -> list[dict[str, Any]]:
    return [
        {"name": each.name, "pairs": list(map(asdict, summarise(each).pairs))} for each in service.profiles()
    ]


@router.get("/health", summary="Whether the server is up")
async def health() -> dict[str, str]:
    return {"status": "ok", "version": _VERSION}
