"""Wordfast's .txlf: the standard's states, and a lock and a length limit of its own."""

from dataclasses import replace
from xml.etree.ElementTree import Element

from ape_engine.formats.dialects import xliff1
from ape_engine.formats.dialects.dialect import Scope, Slot, whole_number


def slots(unit: Element, scope: Scope) -> list[Slot]:
    found = xliff1.slots(unit, scope)
    for slot in found:
        if unit.get("gs4tr:locked") in ("true", "1"):
            slot.scope = slot.scope._replace(locked=True)
        if limit := whole_number(unit.get("gs4tr:maxlen")):
            slot.scope = slot.scope._replace(max_length=limit)
    return found


WORDFAST = replace(xliff1.XLIFF_1, slots=slots)
