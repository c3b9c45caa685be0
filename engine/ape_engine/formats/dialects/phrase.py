"""Phrase's .mxliff, whose tags are typed as text and whose confirmations are workflow levels."""

import re
from dataclasses import replace
from functools import partial
from xml.etree.ElementTree import Element

from ape_engine.formats.dialects import xliff1
from ape_engine.formats.dialects.dialect import Dialect, Slot, whole_number
from ape_engine.formats.patch import Patch
from ape_engine.text.codes import CODE_RANGE
from ape_engine.text.segment import Status

_NAME = r"\d{1,4}|[biu_^]{1,4}"
_TAGS = re.compile(rf"\{{(?P<open>{_NAME})>|<(?P<close>{_NAME})\}}|\{{(?:\d{{1,4}}|j)\}}|[{CODE_RANGE}]")
_ORIGINS: dict[str | None, Status] = {"mt": Status.MT, "tm": Status.TM_MATCH, "nt": Status.TM_MATCH}


def status(level: int, slot: Slot) -> Status:
    get = slot.unit.get
    origin, confirmed = _ORIGINS.get(get("m:trans-origin"), Status.UNMARKED), whole_number(get("m:confirmed"))
    if get("m:locked") in ("true", "1"):
        return Status.LOCKED
    if confirmed >= level:
        origin = Status.CONFIRMED_TM if origin is Status.TM_MATCH else Status.CONFIRMED
    elif confirmed or get("m:level-edited") == "true" or _typed_over(slot):
        origin = Status.HUMAN_DRAFT
    return xliff1.vendor_status(slot, origin)


def _typed_over(slot: Slot) -> bool:
    """The origin stays `mt` while a person types, and only the time stamps part."""
    if not _modified(slot.unit) or slot.target is None:
        return False
    return bool(slot.target.text) and (slot.candidate is None or slot.candidate.text != slot.target.text)


def _modified(unit: Element) -> bool:
    return whole_number(unit.get("m:modified-at")) > whole_number(unit.get("m:created-at")) > 0


def mark_draft(patch: Patch, slot: Slot, needs_origin: bool) -> None:
    unit = slot.unit
    if "m:confirmed" not in unit.attrib:
        xliff1.mark_draft(patch, slot, needs_origin)
        return
    xliff1.clear_standard_state(patch, slot)
    patch.set(unit, "m:confirmed", "0")
    patch.set(unit, "m:trans-origin", "mt")
    if unit.get("m:level-edited") == "true":
        patch.set(unit, "m:level-edited", "false")
    if _modified(unit):
        patch.set(unit, "m:created-at", unit.get("m:modified-at"))


def mark_human(level: int, patch: Patch, slot: Slot, confirmed: bool) -> None:
    is_own = "m:confirmed" in slot.unit.attrib
    if not is_own or xliff1.has_standard_state(slot):
        xliff1.mark_human(patch, slot, confirmed)
    if is_own:
        patch.set(slot.unit, "m:confirmed", str(level if confirmed else 0))
        patch.set(slot.unit, "m:level-edited", "true")


def phrase(root: Element) -> Dialect:
    level = whole_number(root.get("m:level")) or 1
    return replace(
        xliff1.XLIFF_1,
        status=partial(status, level),
        mark_draft=mark_draft,
        mark_human=partial(mark_human, level),
        typed_codes=_TAGS,
    )
